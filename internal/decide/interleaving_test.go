package decide_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/internal/emulator"
	"github.com/hawser-dev/hawser/internal/emulator/dataflow"
)

const while = 5 * time.Minute

var (
	drainedOnDelete = map[string]string{api.AnnotationOnDelete: "drain"}
	writes          = emulator.Match{Class: emulator.Write}
)

func running(t *testing.T, j job) *world {
	w := newWorld(t, true, dataflow.Switches{})
	w.apply(j)
	w.run(while)
	return w
}

func TestAForgottenJobIsComparedAsItWasBefore(t *testing.T) {
	ignoring := map[string]string{api.AnnotationIgnoreFields: "spec.parameters.topic"}
	w := running(t, job{template: "batch", annotations: ignoring})
	w.apply(job{template: "batch", topic: "b", annotations: ignoring})
	w.run(while)
	w.clock.Advance(month)
	w.run(while)
	assert.Len(t, w.writes, 1, "an ignored field is no reason to run again")

	w.apply(job{template: "batch2", annotations: ignoring})
	w.run(while)
	assert.Len(t, w.writes, 2)
}

func TestAnHourOfRunningStartsTheCountOfRestartsAgain(t *testing.T) {
	inBothModes(t, dataflow.Switches{}, func(t *testing.T, w *world) {
		w.apply(job{annotations: map[string]string{api.AnnotationRestart: "on-failure"}})
		for range 7 {
			w.run(80 * time.Minute)
			require.Len(t, w.live(), 1)
			require.NoError(t, w.google.Dataflow.Fail(w.live()[0].ID, "boom"))
		}
	})
}

func TestAStopThatNeverLandedIsForgottenInTime(t *testing.T) {
	inBothModes(t, dataflow.Switches{}, func(t *testing.T, w *world) {
		w.apply(job{})
		w.run(while)
		w.refuse(writes, http.StatusServiceUnavailable, 1)
		w.ask(api.VerbDrain)
		w.run(0)
		w.ask(api.VerbResume)
		w.run(time.Hour)
		require.NoError(t, w.google.Dataflow.Cancel(w.live()[0].ID))
		w.run(while)
		assert.Empty(t, w.live())
		assert.Equal(t, api.PhaseFailed, w.phase())
	})
}

func TestAnUnansweredLaunchIsFollowedWhileItsJobShowsNoLabels(t *testing.T) {
	w := newWorld(t, true, dataflow.Switches{NoLabelsBeforeRunning: true})
	w.google.Dataflow.ScriptNext(jobName, dataflow.Script{HoldIn: dataflow.Queued})
	w.loseReplies = 1
	w.apply(job{})
	w.run(while)
	deletion := w.ask(api.VerbDelete)
	w.run(while)
	require.NoError(t, w.google.Dataflow.Release(w.live()[0].ID))
	w.run(while)
	assert.Empty(t, w.live())
	assert.Equal(t, api.OutcomeDeleted, w.answer(deletion).Outcome)
}

func TestAnApplyThatWaitsForADelete(t *testing.T) {
	deleting := func(t *testing.T) *world {
		w := running(t, job{annotations: drainedOnDelete})
		w.ask(api.VerbDelete)
		return w
	}
	t.Run("obeys a later pause", func(t *testing.T) {
		w := deleting(t)
		w.run(time.Second)
		w.apply(job{})
		w.ask(api.VerbPause)
		w.run(while)
		assert.Empty(t, w.live())
		assert.Equal(t, api.PhasePaused, w.phase())
	})
	t.Run("is answered when the delete needs a person", func(t *testing.T) {
		w := deleting(t)
		w.refuse(writes, http.StatusForbidden, 0)
		apply := w.apply(job{})
		w.run(while)
		assert.Equal(t, api.ReasonDeleteFailed, w.answer(apply).Reason)
		assert.Equal(t, api.OutcomeFailed, w.answer(apply).Outcome)
	})
	t.Run("can be deleted under its own name", func(t *testing.T) {
		w := deleting(t)
		renamed := job{name: "renamed"}
		w.apply(renamed)
		w.send(api.VerbDelete, api.Command{Owner: &renamed.resource().Object})
		w.run(while)
		assert.Empty(t, w.live())
	})
	t.Run("is not credited with the delete's writes", func(t *testing.T) {
		w := deleting(t)
		apply := w.apply(job{annotations: map[string]string{api.AnnotationStopped: "true"}})
		w.run(while)
		assert.Equal(t, api.OutcomeUnchanged, w.answer(apply).Outcome)
	})
	t.Run("does not pile up", func(t *testing.T) {
		w := deleting(t)
		for range 500 {
			w.apply(job{})
		}
		assert.Less(t, len(w.state.Requests.Open), 100)
	})
}

func TestADrainNeverCancelsABatchJob(t *testing.T) {
	w := newWorld(t, true, dataflow.Switches{})
	w.google.Dataflow.ScriptNext(jobName, dataflow.Script{HoldIn: dataflow.Running})
	w.apply(job{template: "batch"})
	w.run(time.Second)
	w.ask(api.VerbDrain)
	w.refuse(emulator.Match{Class: emulator.Read}, http.StatusForbidden, 1)
	w.run(while)
	assert.Equal(t, []api.Action{api.ActionLaunchJob}, w.writes)
	assert.Equal(t, api.PhaseReady, w.phase())
}

func TestAFailedAcquireOnlyDoesNotStandInTheWayOfACancel(t *testing.T) {
	w := running(t, job{})
	w.send(api.VerbApply, api.Command{Resource: job{topic: "b"}.resource(), AcquireOnly: true})
	w.run(while)
	w.ask(api.VerbCancel)
	w.run(while)
	assert.Equal(t, []api.Action{api.ActionLaunchJob, api.ActionCancelJob}, w.writes)
}

func TestAStopByAnnotationSupersedesARerun(t *testing.T) {
	w := running(t, job{template: "batch"})
	rerun := w.ask(api.VerbRerun)
	w.apply(job{template: "batch", annotations: map[string]string{api.AnnotationStopped: "true"}})
	w.run(while)
	assert.Equal(t, api.ReasonSuperseded, w.answer(rerun).Reason)
}

func TestAWorkerLimitThatDoesNotShowIsNotHammered(t *testing.T) {
	w := running(t, job{})
	w.apply(job{maxWorkers: 3})
	w.run(while)
	w.swallow = 1 << 20
	apply := w.apply(job{maxWorkers: 4})
	w.run(6 * time.Hour)
	assert.Less(t, len(w.writes), 20)
	assert.Equal(t, api.OutcomeFailed, w.answer(apply).Outcome)
	assert.Contains(t, w.answer(apply).Message, "spec.maxWorkers")

	w.swallow = 0
	w.run(2 * time.Hour)
	assert.Equal(t, api.PhaseReady, w.phase())
}

func TestIfExistsReplaceSurvivesAStopThatNeverLanded(t *testing.T) {
	w := newWorld(t, true, dataflow.Switches{})
	theirs, err := w.google.Dataflow.Seed(dataflow.Launch{
		Project: jobPath.Project, Region: jobPath.Location, Name: jobName, Flex: true, Template: "gs://b/old",
	}, dataflow.Running)
	require.NoError(t, err)
	w.refuse(writes, http.StatusServiceUnavailable, 1)
	w.apply(job{annotations: map[string]string{api.AnnotationIfExists: "replace"}})
	w.run(while)
	theirs, _ = w.google.Dataflow.Job(theirs.ID)
	assert.Equal(t, dataflow.Cancelled, theirs.State)
	assert.Len(t, w.live(), 1)
}

func TestABatchJobThatFinishesDespiteACancelIsNotRunAgain(t *testing.T) {
	w := newWorld(t, true, dataflow.Switches{})
	w.google.Dataflow.ScriptNext(jobName, dataflow.Script{HoldIn: dataflow.Running})
	w.apply(job{template: "batch"})
	w.run(while)
	w.ask(api.VerbCancel)
	w.run(time.Second)
	w.ask(api.VerbResume)
	require.NoError(t, w.google.Dataflow.SetState(w.live()[0].ID, dataflow.Done))
	w.run(while)
	assert.Len(t, w.google.Dataflow.Jobs(jobName), 1)
}
