package integration

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/internal/emulator"
	"github.com/hawser-dev/hawser/internal/emulator/dataflow"
	"github.com/hawser-dev/hawser/worker"
)

// launchLimits sets Google's limit on launches in a window, and the limit that the workers believe in.
func launchLimits(actual, believed int, window time.Duration) func(*setup) {
	return func(s *setup) {
		s.Emulator.QuotaWindow = window
		s.Emulator.Limits = map[string]int{dataflow.QuotaCreates: actual, dataflow.QuotaTemplates: actual}
		s.Worker.Quota = worker.Quota{Window: window, Limits: map[string]int{"dataflow.creates": believed, "dataflow.templates": believed}}
	}
}

func (w *world) addWorker() {
	second, err := worker.Start(w.t.Context(), w.temporal, w.config)
	require.NoError(w.t, err)
	w.t.Cleanup(second.Stop)
}

func (w *world) launchCalls(status int) int {
	return w.cloud.Count(emulator.Match{Verb: dataflow.VerbLaunch, Status: status})
}

func waitsFor(quota string) func(api.Summary) bool {
	return func(summary api.Summary) bool {
		return summary.Phase == api.PhaseWaiting && summary.Reason == api.ReasonQuota && strings.Contains(summary.Message, quota)
	}
}

// HAWSER_TEST_FULL=1 runs this with 500 launches at Google's limit, in a window of ten seconds.
func TestQuotaHoldsAcrossTwoWorkers(t *testing.T) {
	launches, limit, window := 100, 20, 5*time.Second
	if os.Getenv("HAWSER_TEST_FULL") != "" {
		launches, limit, window = 500, 60, 10*time.Second
	}
	w := sharedOnly(t, launchLimits(limit, limit, window), func(s *setup) { s.Worker.PollInterval = 5 * time.Second })
	w.addWorker()

	w.expect(api.OutcomeCreated, w.apply(fleet(launches, asIs)))

	assert.Equal(t, launches, w.writes(dataflow.VerbLaunch))
	refused, sent := w.launchCalls(http.StatusTooManyRequests), w.launchCalls(0)
	t.Logf("%d of %d launch calls were refused; %d calls in all", refused, sent, w.cloud.Count(emulator.Match{}))
	assert.Less(t, refused*20, sent)
	assert.NotContains(t, w.logs.String(), "cannot reach the shared quota budget")
}

func TestQuotaWaitIsNamedAndCanBeDeleted(t *testing.T) {
	// A window of a year does not refill during the test.
	w := sharedOnly(t, launchLimits(1, 1, 365*24*time.Hour))
	w.create(classic("first"))
	w.restartWorker()
	second := flex("second")

	w.apply(second.yaml(), "--no-wait")

	w.until(second.id(), "waits for the budget", waitsFor("dataflow.creates"))
	deleted := w.with("delete", second.yaml(), "--yes")
	assert.Zero(t, deleted.code, deleted)
	assert.Equal(t, 1, w.launchCalls(0), "the second launch was never sent")
}

func TestQuotaRefusalPausesEveryWorker(t *testing.T) {
	w := sharedOnly(t, launchLimits(1, 60, 365*24*time.Hour))
	w.create(classic("first"))
	refused, spared := classic("refused"), classic("spared")
	w.apply(refused.yaml(), "--no-wait")
	w.until(refused.id(), "waits for the pause", waitsFor("is paused"))
	w.restartWorker()
	sent := w.launchCalls(0)

	w.apply(spared.yaml(), "--no-wait")

	w.until(spared.id(), "waits for the pause", waitsFor("is paused"))
	assert.Equal(t, sent, w.launchCalls(0))
}

func TestQuotaOnConcurrentJobsIsWaitedOut(t *testing.T) {
	t.Parallel()
	for name, is429 := range map[string]bool{"400": false, "429": true} {
		t.Run(name, func(t *testing.T) {
			const waiters, window = 6, 4 * time.Second
			w := sharedOnly(t, launchLimits(10, 10, window), func(s *setup) {
				s.Emulator.Limits[dataflow.QuotaJobs] = 1
				s.Emulator.Dataflow = dataflow.Switches{JobQuotaIs429: is429, ReplacementSkipsJobQuota: true}
			})
			running := classic("running")
			w.create(running)
			w.apply(fleet(waiters, asIs), "--no-wait")
			for _, name := range []string{"job-000", "job-005"} {
				w.until(classic(name).id(), "waits for a place", waitsFor("jobs-per-project"))
			}

			w.cloud.ResetCalls()
			w.eventually("three more launches are tried", func() bool { return w.launchCalls(0) >= 3 })
			var tries []emulator.Call
			w.eventually("the tries have slowed to one a window", func() bool {
				tries = w.cloud.Calls(emulator.Match{Verb: dataflow.VerbLaunch})
				return tries[len(tries)-1].Time.Sub(tries[len(tries)-2].Time) > window*3/4
			})
			assert.LessOrEqual(t, len(tries), waiters+3)
			w.expect(api.OutcomeUpdated, w.apply(running.topic("b").yaml()))

			w.expect(api.OutcomeDeleted, w.with("delete", running.yaml(), "--yes"))
			w.eventually("a waiter takes the place", func() bool { return w.writes(dataflow.VerbLaunch) == 1 })
			launched := w.cloud.Calls(emulator.Match{Verb: dataflow.VerbLaunch, Effect: true})[0].Name
			w.untilPhase(classic(launched).id(), api.PhaseReady)
			for _, name := range slices.DeleteFunc([]string{"job-000", "job-005"}, func(name string) bool { return name == launched }) {
				w.until(classic(name).id(), "still waits", waitsFor("jobs-per-project"))
			}
		})
	}
}
