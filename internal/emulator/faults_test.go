package emulator_test

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	df "google.golang.org/api/dataflow/v1b3"

	"github.com/hawser-dev/hawser/internal/emulator"
	"github.com/hawser-dev/hawser/internal/emulator/dataflow"
)

var launches = emulator.Match{Verb: dataflow.VerbLaunch}

func (r *rig) raw(method, path, body string) (int, string) {
	r.t.Helper()
	req, err := http.NewRequestWithContext(r.t.Context(), method, r.url+path, strings.NewReader(body))
	require.NoError(r.t, err)
	resp, err := http.DefaultClient.Do(req)
	require.NoError(r.t, err)
	answer, err := io.ReadAll(resp.Body)
	require.NoError(r.t, err)
	require.NoError(r.t, resp.Body.Close())
	return resp.StatusCode, string(answer)
}

func requireDropped(t *testing.T, err error) {
	t.Helper()
	var dropped *url.Error
	require.ErrorAs(t, err, &dropped)
}

func TestLostReplyTakesEffect(t *testing.T) {
	r := plainRig(t)
	r.Inject(emulator.Fault{Kind: emulator.LoseReply, Match: launches, Count: 1})
	requireDropped(t, errOf(r.classic("a", streaming)))
	requireRefusal(t, errOf(r.classic("a", streaming)), 409)

	calls := r.Calls(emulator.Match{Service: "dataflow", Class: emulator.Write, Name: "a", Project: project})
	require.Len(t, calls, 2)
	require.Equal(t, []any{200, true, 409, false}, []any{calls[0].Status, calls[0].Effect, calls[1].Status, calls[1].Effect})
	require.Contains(t, calls[0].Body, streaming)
}

func TestErrorAfterTheEffect(t *testing.T) {
	r := plainRig(t)
	r.Inject(emulator.Fault{Kind: emulator.FailAfter, Status: 502})
	requireRefusal(t, errOf(r.classic("a", streaming)), 502)
	require.Len(t, r.Dataflow.Live("a"), 1)
}

func TestLateRequests(t *testing.T) {
	r := plainRig(t)
	r.Inject(emulator.Fault{Kind: emulator.LandLate, Match: emulator.Match{Name: "timed"}, Delay: time.Minute})
	held := r.Inject(emulator.Fault{Kind: emulator.LandLate, Match: emulator.Match{Name: "held"}})
	requireDropped(t, errOf(r.classic("timed", streaming)))
	requireDropped(t, errOf(r.flex("held", streaming)))
	r.steps(59)
	require.Empty(t, r.Dataflow.Jobs(""))
	r.steps(2)
	require.Equal(t, dataflow.Running, r.Dataflow.Jobs("timed")[0].State)
	require.Empty(t, r.Dataflow.Jobs("held"))
	held.Release()
	require.Equal(t, region, r.Dataflow.Jobs("held")[0].Region)
}

func TestHeldCalls(t *testing.T) {
	for fault, jobsMeanwhile := range map[*emulator.Fault]int{{Kind: emulator.Hold}: 0, {Kind: emulator.HoldReply}: 1} {
		r := plainRig(t)
		held, done := r.Inject(*fault), make(chan error, 1)
		go func() { done <- errOf(r.classic("a", streaming)) }()
		require.Eventually(t, func() bool { return held.Hits() == 1 }, patience, time.Millisecond)
		require.Len(t, r.Dataflow.Jobs("a"), jobsMeanwhile)
		require.Empty(t, done)
		held.Release()
		require.NoError(t, <-done)
		require.Len(t, r.Dataflow.Jobs("a"), 1)
	}
}

func TestHeldCallLandsAfterItsClientLeft(t *testing.T) {
	r := plainRig(t)
	held, done := r.Inject(emulator.Fault{Kind: emulator.Hold}), make(chan error, 1)
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	go func() {
		done <- errOf(r.api.Projects.Templates.Create(project,
			&df.CreateJobFromTemplateRequest{JobName: "a", GcsPath: streaming}).Context(ctx).Do())
	}()
	require.Eventually(t, func() bool { return held.Hits() == 1 }, patience, time.Millisecond)
	leave()
	require.ErrorIs(t, <-done, context.Canceled)
	r.ClearFaults()
	require.Len(t, r.Dataflow.Jobs("a"), 1)
}

func TestCloseFreesHeldCalls(t *testing.T) {
	r := plainRig(t)
	held, done := r.Inject(emulator.Fault{Kind: emulator.Hold}), make(chan error, 1)
	go func() { done <- errOf(r.classic("a", streaming)) }()
	require.Eventually(t, func() bool { return held.Hits() == 1 }, patience, time.Millisecond)
	require.NoError(t, r.Close())
	requireRefusal(t, <-done, 503)
	held.Release()
	require.Empty(t, r.Dataflow.Jobs("a"))
}

func TestDelayAddsToLatency(t *testing.T) {
	r := newRig(t, emulator.Config{Latency: 10 * time.Millisecond})
	r.Inject(emulator.Fault{Kind: emulator.Delay, Delay: 20 * time.Millisecond})
	start := time.Now()
	r.must(r.classic("a", streaming))
	require.GreaterOrEqual(t, time.Since(start), 30*time.Millisecond)
}

func TestRefusalsTakeTurns(t *testing.T) {
	r := plainRig(t)
	id := r.seed("a", streaming, dataflow.Running)
	statuses := []int{404, 429, 403, 500}
	for _, status := range statuses {
		r.Inject(emulator.Fault{Kind: emulator.Refuse, Match: emulator.Match{Name: "a"}, Status: status, Count: 1})
	}
	r.must(r.classic("other", streaming))
	for _, status := range statuses {
		requireRefusal(t, r.request(id, dataflow.Cancelled), status)
	}
	r.Inject(emulator.Fault{Kind: emulator.Refuse, Skip: 1})
	r.requireState(id, dataflow.Running)
	requireRefusal(t, errOf(r.list().Do()), 503)
}

func TestSeedFixesTheDice(t *testing.T) {
	run := func(seed int64) (struck []bool) {
		r := newRig(t, emulator.Config{Seed: seed})
		r.Inject(emulator.Fault{Kind: emulator.Refuse, Probability: 0.5})
		for range 30 {
			struck = append(struck, errOf(r.list().Do()) != nil)
		}
		return struck
	}
	require.Equal(t, run(1), run(1))
	require.NotEqual(t, run(1), run(2))
}

func TestControlSurface(t *testing.T) {
	r := newRig(t, emulator.Config{MaxCalls: 2})
	for _, bad := range []string{
		``, `{"kind":"explode"}`, `{"kind":"refuse","status":200}`, `{"kind":"delay"}`, `{"kind":"delay","delay":"soon"}`,
		`{"kind":"refuse","match":{"nmae":"a"}}`, `{"kind":"refuse","probability":2}`,
	} {
		status, _ := r.raw(http.MethodPost, "/emulator/faults", bad)
		require.Equal(t, 400, status, bad)
	}
	status, _ := r.raw(http.MethodPost, "/emulator/faults", `{"kind":"refuse","status":429,"match":{"verb":"launch"}}`)
	require.Equal(t, 200, status)
	requireRefusal(t, errOf(r.classic("a", streaming)), 429)
	_, faults := r.raw(http.MethodGet, "/emulator/faults", "")
	require.Contains(t, faults, `"hits":1`)
	r.raw(http.MethodDelete, "/emulator/faults", "")
	r.get(r.must(r.classic("a", streaming)).Id)

	_, counts := r.raw(http.MethodGet, "/emulator/counts", "")
	require.Contains(t, counts, `"list":0,"read":1,"write":2`, "totals outlast the log")
	_, calls := r.raw(http.MethodGet, "/emulator/calls?class=write", "")
	require.Equal(t, 1, strings.Count(calls, `"method"`))
	r.raw(http.MethodDelete, "/emulator/calls", "")
	require.Zero(t, r.Count(emulator.Match{}))
}
