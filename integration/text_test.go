package integration

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	enumspb "go.temporal.io/api/enums/v1"
	sdkpb "go.temporal.io/api/sdk/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/converter"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/internal/emulator"
	"github.com/hawser-dev/hawser/internal/emulator/dataflow"
	"github.com/hawser-dev/hawser/starter"
)

// awkward holds text that means something in a query, a URL, Markdown or a terminal.
var awkward = []string{
	`x' OR HawserName != 'x`, `x" OR HawserName != "x`, `x\' OR HawserName != \'x`, `x\`, `x') OR HawserName IN ('plain`, `%`, `plai_%`,
	"../plain", "plain?x=1#y", "plain%2F..", "plain:cancel",
	"`![x](http://ui.invalid/x.png)`", "<img src=x> **bold** [x](y)",
	"x\nFORGED line", "x\rFORGED", "\x1b[2J\x1b]0;title\x07", "\u009b31m\u202eexe",
}

// slot marks where in a manifest filled puts text.
const slot = "SLOT"

func filled(j job, text string) string {
	return strings.ReplaceAll(j.yaml(), slot, strconv.QuoteToASCII(text))
}

func requirePlainScreen(t *testing.T, ran outcome) {
	t.Helper()
	screen := ran.out + "\n" + ran.err
	require.False(t, strings.ContainsFunc(screen, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }), "%q", screen)
	require.NotRegexp(t, `(?m)^FORGED`, screen)
}

var (
	codeSpanOrEscape = regexp.MustCompile("\\\\.|`[^`\n]*`")
	liveMarkdown     = regexp.MustCompile("[\\[\\]<>`\x1b\r\u009b\u202e]|\\*\\*bold|(?m)^FORGED")
)

// markdownShown gathers every summary and all details that the web UI would render for the namespace.
func (w *world) markdownShown() (texts []string) {
	note := func(metadata *sdkpb.UserMetadata) {
		var summary string
		if metadata.GetSummary() != nil {
			require.NoError(w.t, converter.GetDefaultDataConverter().FromPayload(metadata.GetSummary(), &summary))
			texts = append(texts, summary)
		}
	}
	listed, err := w.temporal.ListWorkflow(w.t.Context(), &workflowservice.ListWorkflowExecutionsRequest{})
	require.NoError(w.t, err)
	for _, run := range listed.GetExecutions() {
		id := run.GetExecution().GetWorkflowId()
		for events := w.temporal.GetWorkflowHistory(w.t.Context(), id, "", false, enumspb.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
			event, err := events.Next()
			require.NoError(w.t, err)
			note(event.GetUserMetadata())
		}
		if run.GetStatus() == enumspb.WORKFLOW_EXECUTION_STATUS_RUNNING {
			answer, err := w.temporal.QueryWorkflow(w.t.Context(), id, "", "__temporal_workflow_metadata")
			require.NoError(w.t, err)
			var metadata sdkpb.WorkflowMetadata
			require.NoError(w.t, answer.Get(&metadata))
			texts = append(texts, metadata.GetCurrentDetails())
		}
	}
	return texts
}

func TestTextStaysTextInQueriesAndOnScreen(t *testing.T) {
	w := sharedOnly(t)
	plain := classic("plain").label("team", "data")
	w.create(plain)
	w.untilListed(1)
	for _, text := range awkward {
		for _, filter := range []starter.Filter{{Set: text}, {Names: []string{text, text}}} {
			listed, err := w.resources.List(t.Context(), filter)
			require.NoError(t, err, "%+q", filter)
			require.Empty(t, listed, "%+q", filter)
		}
		for _, args := range [][]string{
			{"get", "dataflowjob/" + text}, {"get", "-n", text}, {"get", "-l", "team=" + text}, {"get", text}, {"describe", "dataflowjob/" + text},
			{"drain", "dataflowjob/" + text}, {"delete", "--yes", "-l", "team in (" + text + ")"},
			{"label", "dataflowjob/plain", "team=" + text}, {"label", "dataflowjob/plain", text + "=x"},
		} {
			ran := w.plain("", args...)
			requirePlainScreen(t, ran)
			require.NotContains(t, ran.out, "Ready", "%q", args)
		}
		for _, j := range []job{classic(slot), plain.label("team", slot), plain.label(slot, "x"), plain.set("region", slot), plain.set(slot, 1)} {
			ran := w.plain(filled(j, text), "apply", "-f", "-", "--project", project)
			requirePlainScreen(t, ran)
			require.Equal(t, 2, ran.code, "%s%s", filled(j, text), ran)
		}
	}
	assert.Equal(t, 1, w.cloud.Count(emulator.Match{Class: emulator.Write}))
	assert.Equal(t, map[string]string{"team": "data"}, w.status(plain.id()).Labels)
}

func TestTextStaysTextInStatusSummariesAndURLs(t *testing.T) {
	w := sharedOnly(t)
	all := strings.Join(awkward, " ")
	good, refused := classic("good").topic(slot).annotate("example.com/note", slot), classic("refused")
	w.cloud.Inject(emulator.Fault{
		Kind: emulator.Refuse, Status: http.StatusBadRequest, Message: all, Match: emulator.Match{Verb: dataflow.VerbLaunch, Name: refused.name},
	})
	requirePlainScreen(t, w.plain(filled(good, all)+refused.yaml(), "apply", "-f", "-", "--project", project))
	assert.Equal(t, all, w.newest(good).Parameters["topic"])
	w.untilListed(1)
	for _, format := range []string{"table", "json", "yaml"} {
		for _, args := range [][]string{{"get"}, {"describe", "dataflowjob/good"}, {"describe", "dataflowjob/refused"}, {"plan", "-f", "-", "--project", project}} {
			requirePlainScreen(t, w.plain(filled(good, all+"!"), append(args, "-o", format)...))
		}
	}
	w.expect(api.OutcomeUnchanged, w.apply(w.plain("", "get", "dataflowjob/good", "-o", "yaml").out))

	// The Go client and the Temporal CLI can send what no manifest would pass.
	spec, err := json.Marshal(map[string]string{"templateGcsPath": "gs://templates/stream", "region": region})
	require.NoError(t, err)
	for i, text := range awkward {
		request, err := w.resources.Pause(t.Context(), api.TargetRequest{Selector: text, IDs: []string{text}})
		require.NoError(t, err)
		_, _ = request.Wait(t.Context())
		resource := api.Resource{
			Object: api.Object{Kind: api.KindDataflowJob, Namespace: text, Name: text}, Spec: spec,
			Path: api.Path{Project: project, Level: "locations", Location: region, Collection: "jobs", Name: fmt.Sprint("raw-", i)},
		}
		_, err = w.resources.Send(t.Context(), resource.ID(), api.VerbApply, api.Command{Resource: &resource, AcquireOnly: true})
		require.NoError(t, err)
	}
	w.eventually("all are listed", func() bool {
		listed, _ := w.resources.List(t.Context(), starter.Filter{})
		return len(listed) == len(awkward)+2
	})
	found := 0
	for _, text := range awkward {
		listed, err := w.resources.List(t.Context(), starter.Filter{Namespace: text})
		require.NoError(t, err)
		// Temporal's SQL store finds nothing for some text that no valid name holds, such as a double quote.
		for _, summary := range listed {
			assert.Equal(t, text, summary.Namespace)
			found++
		}
	}
	assert.Greater(t, found, len(awkward)/2)
	requirePlainScreen(t, w.plain("", "get"))

	shown := w.markdownShown()
	assert.Contains(t, strings.Join(shown, "\n"), "ui.invalid")
	for _, text := range shown {
		assert.NotRegexp(t, liveMarkdown, codeSpanOrEscape.ReplaceAllString(text, ""), "%q", text)
	}
	for _, call := range w.cloud.Calls(emulator.Match{}) {
		assert.Regexp(t, "^/v1b3/projects/"+project+"/locations/"+region+`/(jobs(/[\w-]+)?|templates(:launch)?)$`, call.Path)
	}
}

func TestTextStaysTextInAComputeURL(t *testing.T) {
	w := sharedOnly(t)
	check := `{apiVersion: compute.cnrm.cloud.google.com/v1beta1, kind: ComputeHealthCheck, metadata: {name: plain}, spec: {location: global, tcpHealthCheck: {port: 80}}}`
	applied := w.expect(api.OutcomeCreated, w.apply(check))
	send := func(name string) (string, error) {
		resource := *w.status(applied.ID).Resource
		resource.Name, resource.Path.Name = "raw", name
		_, err := w.resources.Send(t.Context(), resource.ID(), api.VerbApply, api.Command{Resource: &resource})
		return resource.ID(), err
	}
	// None of these may become a second owner of the resource named plain.
	for _, name := range []string{"../healthChecks/plain", "plain/", ".."} {
		_, err := send(name)
		require.ErrorContains(t, err, "cloud path", name)
	}
	for _, name := range []string{"plain?x=1", "plain#y", "plai%6E"} {
		id, err := send(name)
		require.NoError(t, err)
		assert.Contains(t, w.untilPhase(id, api.PhaseFailed).Message, name)
	}
	assert.Equal(t, 1, w.cloud.Count(emulator.Match{Class: emulator.Write, Effect: true}))
}
