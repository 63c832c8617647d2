package integration

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/internal/emulator/dataflow"
)

func TestDrainBySelectorKeepsJobsStoppedUntilResumed(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		stream, batch, other := flex("stream").label("team", "a"), classic("batch").from("batch").label("team", "a"), classic("other").label("team", "b")
		w.cloud.Dataflow.ScriptNext(batch.name, dataflow.Script{HoldIn: dataflow.Running})
		w.expect(api.OutcomeCreated, w.apply(stream.yaml()+batch.yaml()+other.yaml()))
		w.untilListed(3)

		assert.NotZero(t, w.run("", "drain", "-l", "team=a").code, "a selector needs --yes without a terminal")
		assert.Equal(t, 2, w.run("", "drain", "-l", "team in (a", "--yes").code)
		assert.Contains(t, w.plain("", "drain", "-l", "team=none", "--yes").err, "match")
		want := map[string]api.Outcome{"stream": api.OutcomeUpdated, "batch": api.OutcomeFailed}
		assert.Equal(t, want, w.run("", "drain", "-l", "team=a", "--dry-run").outcomes())
		require.Equal(t, 3, w.cloud.Writes())

		assert.Equal(t, want, w.run("", "drain", "-l", "team=a", "--yes").outcomes())
		assert.Equal(t, dataflow.Drained, w.newest(stream).State)
		w.expect(api.OutcomeUnchanged, w.with("drain", stream.yaml()))
		w.expect(api.OutcomeUnchanged, w.apply(stream.topic("b").yaml()))
		w.quiet(stream.id())
		assert.Equal(t, "true", w.status(stream.id()).Resource.Annotations[api.AnnotationStopped])

		w.expect(api.OutcomeUpdated, w.run("", "resume", "dataflowflextemplatejobs/stream"))
		assert.Equal(t, "b", w.untilJobs(stream, 2, dataflow.Running).Parameters["topic"])
		assert.Equal(t, 5, w.cloud.Writes())
	})
}

func TestCancelAndDrainTimeoutCutADrainShort(t *testing.T) {
	inEveryWorld(t, func(t *testing.T, w *world) {
		j := classic("stuck").from("stuck")
		w.create(j)
		drained := w.later(func() outcome { return w.with("drain", j.yaml()) })
		w.until(j.id(), "is draining", func(s api.Summary) bool { return s.State == string(api.JobDraining) })
		assert.False(t, w.status(j.id()).DrainingSince.IsZero())
		w.expect(api.OutcomeUpdated, w.with("cancel", j.yaml()))
		w.expect(api.OutcomeUpdated, drained())
		assert.Equal(t, dataflow.Cancelled, w.newest(j).State)

		timed := classic("timed").from("stuck").annotate(api.AnnotationDrainTimeout, "1s")
		w.create(timed)
		w.expect(api.OutcomeDeleted, w.with("delete", timed.yaml()))
		assert.Equal(t, dataflow.Cancelled, w.newest(timed).State)
		assert.Equal(t, 6, w.cloud.Writes())
	})
}

func TestPausedReportsDriftAndNeverWrites(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		j := classic("paused")
		w.create(j)
		w.expect(api.OutcomeUpdated, w.with("pause", j.yaml()))
		w.quiet(j.id())
		assert.Equal(t, api.ReasonPaused, w.expect(api.OutcomeFailed, w.apply(j.topic("b").yaml())).Reason)
		status := w.status(j.id())
		assert.Equal(t, api.PhasePaused, status.Phase)
		assert.Equal(t, []api.Change{{Path: "spec.parameters.topic", Live: "a", Desired: "b"}}, status.Drift)

		w.expect(api.OutcomePending, w.with("delete", j.yaml(), "--timeout", "2s"))
		w.resync(j.id())
		require.Equal(t, 1, w.cloud.Writes())
		w.expect(api.OutcomeUpdated, w.with("resume", j.yaml()))
		w.untilPhase(j.id(), api.PhaseDeleted)
		assert.Equal(t, dataflow.Drained, w.newest(j).State)
		assert.Equal(t, 2, w.cloud.Writes())
	})
}

func TestAnnotationsSteerAJob(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		relaunched := flex("relaunched").annotate(api.AnnotationUpdateStrategy, "drain-and-relaunch")
		first := w.create(relaunched)
		w.expect(api.OutcomeUpdated, w.apply(relaunched.topic("b").yaml()))
		assert.Equal(t, dataflow.Drained, w.stateOf(first.ID))
		assert.Equal(t, 1, w.cloud.Dataflow.PeakLive(relaunched.name))

		ignoring := flex("ignoring")
		w.create(ignoring)
		w.expect(api.OutcomeUnchanged, w.apply(ignoring.annotate(api.AnnotationIgnoreFields, "parameters.topic").topic("b").yaml()))

		stopped := classic("stopped")
		w.expect(api.OutcomeUnchanged, w.apply(stopped.annotate(api.AnnotationStopped, "true").yaml()))
		w.expect(api.OutcomeUnchanged, w.apply(stopped.yaml()))
		assert.Empty(t, w.cloud.Dataflow.Jobs(stopped.name))
		w.create(stopped.annotate(api.AnnotationStopped, "false"))
		assert.Equal(t, 5, w.cloud.Writes())
	})
}

func TestRestartsHaveALimit(t *testing.T) {
	w := sharedOnly(t, func(s *setup) { s.Worker.PollInterval /= 10 })
	j := classic("crashing").from("fails").annotate(api.AnnotationRestart, "on-failure")
	assert.Contains(t, w.expect(api.OutcomeFailed, w.apply(j.yaml())).Message, "restarted 5 times")
	w.resync(j.id())
	assert.Len(t, w.cloud.Dataflow.Jobs(j.name), 6)
	assert.NotEmpty(t, w.status(j.id()).LastError)
}
