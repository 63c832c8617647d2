package integration

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/internal/emulator/dataflow"
)

func TestABrokenTemplateReachesAtMostTwoJobs(t *testing.T) {
	w := newWorld(t)
	w.expect(api.OutcomeCreated, w.apply(fleet(100, asIs)))
	originals := w.cloud.Dataflow.Live("")

	result := w.apply(fleet(100, func(j job) job { return j.from("fails") }), "--max-in-flight", "2", "--max-failures", "1")
	assert.Equal(t, 1, result.code)
	assert.Equal(t, map[api.Outcome]int{api.OutcomeFailed: 2, api.OutcomeSkipped: 98}, result.tally())
	assert.Equal(t, api.ReasonNotReached, result.Results[99].Reason)
	assert.Equal(t, 2, w.writes(dataflow.VerbReplace))
	for _, original := range originals {
		assert.Equal(t, dataflow.Running, w.stateOf(original.ID))
	}
}

func TestARolloutOutlivesItsTerminalAndItsWorker(t *testing.T) {
	w := sharedOnly(t)
	w.expect(api.OutcomeCreated, w.apply(fleet(3, asIs)))
	w.cloud.Dataflow.ScriptNext("job-001", dataflow.Script{HoldIn: dataflow.Pending})
	w.apply(fleet(3, func(j job) job { return j.topic("b") }), "--max-in-flight", "1", "--timeout", "1s")
	held := w.untilJobs(flex("job-001"), 2, dataflow.Pending)
	w.restartWorker()
	assert.Len(t, w.cloud.Dataflow.Jobs("job-002"), 1)

	require.NoError(t, w.cloud.Dataflow.Release(held.ID))
	w.untilJobs(classic("job-002"), 2, dataflow.Running)
	assert.Equal(t, 6, w.cloud.Writes())
}

func TestCancellingARolloutStartsNothingFurther(t *testing.T) {
	w := sharedOnly(t)
	w.cloud.Dataflow.ScriptNext("job-001", dataflow.Script{HoldIn: dataflow.Pending})
	manifests, err := json.Marshal(fleet(4, asIs))
	require.NoError(t, err)
	request, err := w.resources.Apply(t.Context(), api.ApplyRequest{Input: api.Input{Manifests: manifests, Project: project}, Pace: api.Pace{MaxInFlight: 1}})
	require.NoError(t, err)
	w.untilJobs(flex("job-001"), 1, dataflow.Pending)
	require.NoError(t, w.temporal.CancelWorkflow(t.Context(), request.ID(), ""))

	report, err := request.Wait(t.Context())
	require.NoError(t, err)
	assert.Equal(t, map[string]api.Outcome{
		"job-000": api.OutcomeCreated, "job-001": api.OutcomePending, "job-002": api.OutcomeSkipped, "job-003": api.OutcomeSkipped,
	}, outcome{Report: report}.outcomes())
	assert.Equal(t, 2, w.cloud.Writes())
}

func TestAJobThatDiesInItsSoakEndsTheRollout(t *testing.T) {
	w := sharedOnly(t)
	applied := w.later(func() outcome { return w.apply(fleet(3, asIs), "--soak", "4s", "--max-failures", "1") })
	second := flex("job-001")
	require.NoError(t, w.cloud.Dataflow.Fail(w.untilPhase(second.id(), api.PhaseReady).JobID, "out of memory"))

	result := applied()
	assert.Equal(t, map[string]api.Outcome{"job-000": api.OutcomeCreated, "job-001": api.OutcomeFailed, "job-002": api.OutcomeSkipped}, result.outcomes())
	assert.Contains(t, result.Results[1].Message, "out of memory")
	assert.Equal(t, 2, w.cloud.Writes())
}

func TestARequestLargerThanAPayload(t *testing.T) {
	w := sharedOnly(t)
	manifests := fleet(60, func(j job) job { return j.topic(strings.Repeat("x", 50_000)) })
	require.Greater(t, len(manifests), 2<<20)
	w.expect(api.OutcomeCreated, w.apply(manifests))
	assert.Len(t, w.cloud.Dataflow.Live(""), 60)
}
