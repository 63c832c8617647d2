package integration

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	enumspb "go.temporal.io/api/enums/v1"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/internal/emulator"
	"github.com/hawser-dev/hawser/internal/emulator/compute"
)

func TestTheTrafficDirectorExampleInEitherOrder(t *testing.T) {
	t.Parallel()
	example, err := os.ReadFile("../examples/traffic-director/mesh.yaml")
	require.NoError(t, err)
	documents := strings.Split(string(example), "---\n")
	slices.Reverse(documents)
	reversed := strings.Join(documents, "---\n")

	w := newWorld(t, func(s *setup) { s.Emulator.Compute.RefuseInOperation = true })
	w.expect(api.OutcomeCreate, w.with("plan", reversed))
	w.expect(api.OutcomeCreated, w.apply(reversed))
	w.untilListed(len(documents))
	w.expect(api.OutcomeUpdated, w.run("", "label", "ComputeForwardingRule/shop-mesh", "tier=gold", "team-"))
	assert.Equal(t, map[string]string{"tier": "gold"}, w.computeAt("projects/demo-project/global/forwardingRules/shop-mesh").Labels)

	writes := w.cloud.Writes()
	listed := w.plain("", "get", "-o", "yaml")
	w.loseDatabase()
	w.expect(api.OutcomeAcquired, w.apply(listed.out))
	assert.Equal(t, writes, w.cloud.Writes())
	w.expect(api.OutcomeDeleted, w.with("delete", string(example)))
	assert.Empty(t, w.cloud.Compute.Paths(""))

	w.expect(api.OutcomeCreated, w.apply(reversed, "--max-in-flight", "1"))
}

func TestEveryComputeSampleEndToEnd(t *testing.T) {
	t.Parallel()
	const root = "../../shared/kcc/samples/"
	folders, _ := filepath.Glob(root + "compute*")
	if len(folders) == 0 {
		t.Skip("Config Connector's samples are not beside the repository")
	}
	// The two samples of URL maps use the same names, so they cannot share an input.
	folders[slices.Index(folders, root+"computeurlmap")] += "/global-compute-url-map"
	w := newWorld(t, instantOperations)
	w.livesAndDies(folders...)
	w.livesAndDies(root + "computeurlmap/regional-compute-url-map-l7-ilb-path")
}

func (w *world) livesAndDies(folders ...string) {
	t, flags := w.t, []string{"--project", project, "--var", "PROJECT_ID=" + project}
	for _, folder := range folders {
		flags = append(flags, "-f", folder)
	}
	all := func(command string, want api.Outcome) int {
		got := w.run("", append([]string{command}, flags...)...)
		got.Results = slices.DeleteFunc(got.Results, func(result api.Result) bool { return result.Outcome == api.OutcomeSkipped })
		w.expect(want, got)
		return len(got.Results)
	}
	w.untilListed(all("apply", api.OutcomeCreated))
	writes := w.cloud.Writes()
	all("plan", api.OutcomeUnchanged)
	all("apply", api.OutcomeUnchanged)
	assert.Equal(t, writes, w.cloud.Writes())
	all("delete", api.OutcomeDeleted)
	assert.Empty(t, w.cloud.Compute.Paths(""))
}

// A young wait polls quickly anyway, so this asserts on the wake itself.
func TestAChangeWakesThoseWhoWaitForIt(t *testing.T) {
	t.Parallel()
	const serviceID, checkID = globalScope + "backendServices/svc", globalScope + "healthChecks/real"
	w := newWorld(t, neverPolled, func(s *setup) { s.Worker.Polling = "per-resource" })
	check := globalDoc("HealthCheck", "ping", "resourceID: real, tcpHealthCheck: {}")
	service := globalDoc("BackendService", "svc", "healthChecks: [{healthCheckRef: {name: ping}}]")
	// The waiter's own look is held back, so that it cannot go on before it is woken.
	wokenBy := func(id, waitsFor string, change func()) {
		w.until(id, "waits", func(summary api.Summary) bool { return strings.Contains(summary.Message, waitsFor) })
		path, err := api.ParsePath(id)
		require.NoError(t, err)
		before := strings.Count(w.historyText(id), api.SignalWake)
		held := w.cloud.Inject(emulator.Fault{Kind: emulator.Hold, Match: emulator.Match{Verb: compute.VerbGet, Name: path.Name}})
		change()
		w.eventually(id+" is woken", func() bool { return strings.Count(w.historyText(id), api.SignalWake) > before })
		held.Release()
	}
	w.apply(service, "--no-wait")
	wokenBy(serviceID, "ComputeHealthCheck/default/ping", func() { w.expect(api.OutcomeCreated, w.apply(check)) })
	w.untilPhase(serviceID, api.PhaseReady)
	w.with("delete", check, "--no-wait")
	wokenBy(checkID, serviceID, func() { w.expect(api.OutcomeDeleted, w.with("delete", service)) })
	w.untilPhase(checkID, api.PhaseDeleted)
}

func (w *world) historyText(id string) string {
	var text strings.Builder
	for events := w.temporal.GetWorkflowHistory(w.t.Context(), id, "", false, enumspb.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		event, err := events.Next()
		require.NoError(w.t, err)
		text.WriteString(event.String())
	}
	return text.String()
}

func TestSecretsStayOutOfHistoryAndOutput(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	file := filepath.Join(folder, "default", "iap", "secret")
	require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o700))
	require.NoError(t, os.WriteFile(file, []byte("first-s3cret\n"), 0o600))
	w := newWorld(t, func(s *setup) { s.Worker.SecretsDir = folder })
	hashOf := func(value string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(value))) }
	guarded := func(name, secret string) string {
		return globalDoc("BackendService", name, "iap: {oauth2ClientId: id, oauth2ClientSecret: "+secret+"}")
	}

	id := w.expect(api.OutcomeCreated, w.apply(guarded("mounted", "{valueFrom: {secretKeyRef: {name: iap, key: secret}}}"))).ID
	require.NoError(t, os.WriteFile(file, []byte("second-s3cret\n"), 0o600))
	w.eventually("the rotation is noticed", func() bool { return w.computeAt(id).IAP.OAuth2ClientSecretSha256 == hashOf("second-s3cret") })
	history := w.historyText(id)
	require.Contains(t, history, "secretKeyRef")
	for _, hidden := range []string{"s3cret", hashOf("first-s3cret"), hashOf("second-s3cret")} {
		assert.NotContains(t, history, hidden)
	}

	applied := w.apply(guarded("inline", "{value: inline-s3cret}"))
	id = w.expect(api.OutcomeCreated, applied).ID
	assert.Contains(t, applied.err, "use valueFrom.secretKeyRef")
	w.untilListed(2)
	listed := w.plain("", "get", "-o", "yaml")
	planned := w.with("plan", guarded("inline", "{value: other-s3cret}"))
	w.expect(api.OutcomeUpdate, planned)
	for _, output := range []outcome{applied, listed, planned, w.plain("", "describe", "ComputeBackendService/inline", "-o", "json")} {
		assert.NotContains(t, output.out+output.err, "s3cret")
	}
	w.expect(api.OutcomeUnchanged, w.apply(listed.out))
	assert.Equal(t, hashOf("inline-s3cret"), w.computeAt(id).IAP.OAuth2ClientSecretSha256, "the mask is not written")
}

func TestHealthChecksCostThreeCallsEachAndThenOnlyLists(t *testing.T) {
	t.Parallel()
	const count = 30
	var checks string
	for i := range count {
		checks += globalDoc("HealthCheck", fmt.Sprint("ping-", i), "tcpHealthCheck: {port: 80}")
	}
	w := newWorld(t, instantOperations, neverPolled)
	w.expect(api.OutcomeCreated, w.apply(checks))
	assert.LessOrEqual(t, w.cloud.Count(emulator.Match{})-w.cloud.Count(emulator.Match{Class: emulator.List}), 3*count)
	w.untilListed(count)
	w.cloud.ResetCalls()
	w.expect(api.OutcomeUnchanged, w.with("plan", checks))
	assert.Equal(t, w.cloud.Count(emulator.Match{Class: emulator.List}), w.cloud.Count(emulator.Match{}))
}
