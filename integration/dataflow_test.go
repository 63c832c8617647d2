package integration

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/internal/emulator"
	"github.com/hawser-dev/hawser/internal/emulator/dataflow"
)

func TestParametersAreSentAsTyped(t *testing.T) {
	w := sharedOnly(t)
	w.expect(api.OutcomeCreated, w.apply(`
apiVersion: dataflow.cnrm.cloud.google.com/v1beta1
kind: DataflowFlexTemplateJob
metadata: {name: typed}
spec:
  region: europe-west1
  containerSpecGcsPath: gs://templates/stream
  parameters: {zip: 01234, version: 1.10, country: NO, maxNumWorkers: 7}
`))
	launched := w.cloud.Dataflow.Jobs("typed")[0]
	assert.Equal(t, map[string]string{"zip": "01234", "version": "1.10", "country": "NO"}, launched.Parameters)
	assert.EqualValues(t, 7, launched.Environment.MaxWorkers)
}

func TestWorkerLimitChangesInFlight(t *testing.T) {
	inEveryWorld(t, func(t *testing.T, w *world) {
		j := classic("engine").set("enableStreamingEngine", true)
		created := w.create(j.set("maxWorkers", 3))
		w.expect(api.OutcomeUpdate, w.with("plan", j.set("maxWorkers", 9).yaml()))
		w.expect(api.OutcomeUpdated, w.apply(j.set("maxWorkers", 9).yaml()))
		assert.Equal(t, created.ID, w.newest(j).ID)
		assert.EqualValues(t, 9, w.newest(j).Tuning.MaxWorkers)

		// A limit set in flight carries over to a replacement, and must be set again there.
		w.expect(api.OutcomeUpdated, w.apply(j.topic("b").set("maxWorkers", 5).yaml()))
		assert.EqualValues(t, 5, w.newest(j).Tuning.MaxWorkers)
		w.quiet(j.id())
		assert.Equal(t, 4, w.cloud.Writes())

		plain := classic("no-engine")
		w.create(plain.set("maxWorkers", 3))
		w.expect(api.OutcomeUpdated, w.apply(plain.set("maxWorkers", 9).yaml()))
		assert.Len(t, w.cloud.Dataflow.Jobs(plain.name), 2)
	})
}

func TestAcquireByJobID(t *testing.T) {
	inEveryWorld(t, func(t *testing.T, w *world) {
		j := flex("pinned")
		first, other := w.seed(j.byHand(), dataflow.Running), w.seed(flex("other").byHand(), dataflow.Running)
		for id, cause := range map[string]string{other.ID: `is named "other"`, "2020-01-01_00_00_00-1": "there is no job"} {
			assert.Contains(t, w.expect(api.OutcomeFailed, w.apply(j.annotate(api.AnnotationJobID, id).yaml())).Message, cause)
		}
		update := j.byHand()
		update.Update = true
		_, err := w.cloud.Dataflow.Launch(update)
		require.NoError(t, err)
		successor := w.untilJobs(j, 2, dataflow.Running)

		w.expect(api.OutcomeAcquired, w.apply(j.annotate(api.AnnotationJobID, first.ID).yaml()))
		assert.Equal(t, successor.ID, w.status(j.id()).JobID)
		w.quiet(j.id())
		assert.Zero(t, w.cloud.Writes())
	})
}

func TestIfExistsReplaceStopsTheJobAsOnDeleteSays(t *testing.T) {
	inEveryWorld(t, func(t *testing.T, w *world) {
		j := classic("taken").annotate(api.AnnotationIfExists, "replace")
		foreign := w.seed(j.byHand(), dataflow.Running)
		w.expect(api.OutcomeReplace, w.with("plan", j.yaml()))
		w.expect(api.OutcomeUpdated, w.apply(j.yaml()))
		assert.Equal(t, dataflow.Drained, w.stateOf(foreign.ID))
		assert.Equal(t, 1, w.cloud.Dataflow.PeakLive(j.name))

		time.Sleep(contrary.ListLag)
		w.loseDatabase()
		w.expect(api.OutcomeAcquired, w.apply(j.yaml()))
		assert.Equal(t, 2, w.cloud.Writes())
	})
}

func TestAJobThatListsLateIsAcquiredAndNotDoubled(t *testing.T) {
	inEveryWorld(t, func(t *testing.T, w *world) {
		j := classic("unlisted")
		running := w.seed(j.byHand(), dataflow.Running)
		w.cloud.Inject(emulator.Fault{Kind: emulator.ListLag, Delay: time.Hour, Count: 1})
		w.expect(api.OutcomeAcquired, w.apply(j.yaml()))
		assert.Equal(t, running.ID, w.status(j.id()).JobID)
		assert.Len(t, w.cloud.Dataflow.Jobs(j.name), 1)
	})
}

func TestAJobLaunchedByConfigConnectorIsComparedOnItsRecord(t *testing.T) {
	w := sharedOnly(t)
	j := classic("from-kcc").label("team", "data")
	w.seed(j.byHand(), dataflow.Running)
	planned := w.expect(api.OutcomeAcquire, w.with("plan", j.topic("b").yaml()))
	assert.Equal(t, []string{"spec.parameters.topic"}, planned.Unverified)

	planned = w.expect(api.OutcomeReplace, w.with("plan", j.set("serviceAccountRef", map[string]string{"external": "own@p.iam.gserviceaccount.com"}).yaml()))
	assert.Equal(t, "spec.serviceAccountRef", planned.Changes[0].Path, "it runs as the default account")

	recorded := j.annotate(api.AnnotationUnreadableFields, `{"spec":{"parameters":{"topic":"a"}}}`)
	planned = w.expect(api.OutcomeReplace, w.with("plan", recorded.topic("b").yaml()))
	assert.Equal(t, []api.Change{{Path: "spec.parameters.topic", Live: "a", Desired: "b"}}, planned.Changes)

	w.expect(api.OutcomeAcquired, w.apply(j.yaml()))
	assert.Zero(t, w.cloud.Writes())
	w.expect(api.OutcomeUpdated, w.apply(j.topic("b").yaml()))
	assert.Equal(t, "b", w.newest(j).Parameters["topic"])
}

func TestEveryLaunchReplyLost(t *testing.T) {
	inEveryWorld(t, func(t *testing.T, w *world) {
		w.cloud.Inject(emulator.Fault{Kind: emulator.LoseReply, Match: emulator.Match{Verb: dataflow.VerbLaunch}})
		manifests := fleet(4, asIs) + classic("short").from("batch").yaml() + flex("short-flex").from("batch").yaml() +
			classic("bare").from("batch").annotate(api.AnnotationLabels, "none").yaml()
		w.expect(api.OutcomeCreated, w.apply(manifests))
		assert.Len(t, w.cloud.Dataflow.Jobs(""), 7)
		assert.Equal(t, 7, w.cloud.Writes())
		assert.Empty(t, w.cloud.Dataflow.Jobs("bare")[0].Environment.AdditionalUserLabels)
	})
}

func TestALaunchThatNeverLanded(t *testing.T) {
	w := sharedOnly(t)
	labelled, bare := classic("labelled"), classic("bare").annotate(api.AnnotationLabels, "none")
	for _, j := range []job{labelled, bare} {
		w.cloud.Inject(emulator.Fault{Kind: emulator.Refuse, Match: emulator.Match{Verb: dataflow.VerbLaunch, Name: j.name}, Count: 1})
	}
	w.create(labelled)
	launches := w.cloud.Calls(emulator.Match{Verb: dataflow.VerbLaunch})
	require.Len(t, launches, 2)
	assert.GreaterOrEqual(t, launches[1].Time.Sub(launches[0].Time), w.config.Settle)

	assert.Contains(t, w.expect(api.OutcomeFailed, w.apply(bare.yaml())).Message, "rerun")
	w.resync(bare.id())
	w.expect(api.OutcomeUpdated, w.with("rerun", bare.yaml()))
	assert.Len(t, w.cloud.Dataflow.Jobs(bare.name), 1)
}

func TestALastingErrorIsExplainedAndNotHammered(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		j := classic("denied")
		denial := w.cloud.Inject(emulator.Fault{Kind: emulator.Refuse, Match: emulator.Match{Class: emulator.Write}, Status: http.StatusForbidden, Message: "no actAs"})
		result := w.expect(api.OutcomeFailed, w.apply(j.yaml()))
		assert.Contains(t, result.Message, "no actAs")
		assert.Contains(t, result.Message, "permission")
		w.resync(j.id())
		assert.Equal(t, api.PhaseFailed, w.status(j.id()).Phase)

		denial.Release()
		w.create(j)
	})
}

func TestAChangedPathIsRefused(t *testing.T) {
	w := sharedOnly(t)
	j := classic("moved")
	w.create(j)
	w.untilListed(1)
	moved := j.set("region", "us-central1").yaml()
	assert.Equal(t, api.ReasonPathChanged, w.expect(api.OutcomeRefused, w.with("plan", moved)).Reason)
	assert.Equal(t, api.ReasonPathChanged, w.expect(api.OutcomeFailed, w.apply(moved)).Reason)
	assert.Equal(t, 1, w.cloud.Writes())
}

func TestARunningBatchJobIsNotChangedOrDrained(t *testing.T) {
	w := sharedOnly(t)
	j := classic("long").from("batch")
	w.cloud.Dataflow.ScriptNext(j.name, dataflow.Script{HoldIn: dataflow.Running})
	created := w.create(j)
	assert.Contains(t, w.expect(api.OutcomeFailed, w.apply(j.topic("b").yaml())).Message, "spec.parameters.topic")
	w.expect(api.OutcomeDeleted, w.with("delete", j.yaml()))
	assert.Equal(t, dataflow.Cancelled, w.stateOf(created.ID))
	assert.Equal(t, 2, w.cloud.Writes())
}

func TestAnOlderApplyCannotUndoADelete(t *testing.T) {
	w := sharedOnly(t)
	j := flex("gone")
	w.create(j)
	status, stamp := w.status(j.id()), time.Now()
	w.expect(api.OutcomeDeleted, w.with("delete", j.yaml()))
	late, err := w.resources.Send(t.Context(), j.id(), api.VerbApply, api.Command{Resource: status.Resource, Stamp: stamp})
	require.NoError(t, err)
	assert.Equal(t, api.ReasonSuperseded, late.Reason)
	assert.Empty(t, w.cloud.Dataflow.Live(j.name))
}

func TestEndingOrResettingAWorkflowLeavesTheCloudAlone(t *testing.T) {
	w := sharedOnly(t)
	cancelled, terminated, reset := classic("cancelled"), classic("terminated"), flex("reset")
	all := cancelled.yaml() + terminated.yaml() + reset.yaml()
	w.expect(api.OutcomeCreated, w.apply(all))
	w.expect(api.OutcomeDeleted, w.with("delete", reset.yaml()))
	w.create(reset.topic("b"))
	writes := w.cloud.Writes()

	require.NoError(t, w.temporal.CancelWorkflow(t.Context(), cancelled.id(), ""))
	require.NoError(t, w.temporal.TerminateWorkflow(t.Context(), terminated.id(), "", "test"))
	// Every point in turn: before the first launch, with the launch scheduled, and with the delete to be replayed.
	for _, eventID := range w.taskEnds(reset.id()) {
		_, err := w.temporal.ResetWorkflowExecution(t.Context(), &workflowservice.ResetWorkflowExecutionRequest{
			Namespace: w.config.Namespace, Reason: "test", WorkflowTaskFinishEventId: eventID.id,
			WorkflowExecution: &common.WorkflowExecution{WorkflowId: reset.id(), RunId: eventID.run},
		})
		require.NoError(t, err)
		require.NoError(t, w.resources.Wake(t.Context(), reset.id()))
		w.status(reset.id())
		time.Sleep(200 * time.Millisecond)
	}
	assert.Equal(t, writes, w.cloud.Writes())

	result := w.apply(cancelled.yaml() + terminated.yaml() + reset.topic("b").yaml())
	assert.True(t, result.Succeeded(), result)
	assert.Equal(t, writes, w.cloud.Writes())
	assert.Len(t, w.cloud.Dataflow.Live(""), 3)
}

type eventRef struct {
	run string
	id  int64
}

// taskEnds lists the points to which a workflow can be reset.
func (w *world) taskEnds(id string) (events []eventRef) {
	run := w.temporal.GetWorkflow(w.t.Context(), id, "").GetRunID()
	for history := w.temporal.GetWorkflowHistory(w.t.Context(), id, run, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); history.HasNext(); {
		event, err := history.Next()
		require.NoError(w.t, err)
		if event.GetEventType() == enums.EVENT_TYPE_WORKFLOW_TASK_COMPLETED {
			events = append(events, eventRef{run, event.GetEventId()})
		}
	}
	return events
}

func TestGetCanBeFedBackToApply(t *testing.T) {
	w := sharedOnly(t)
	w.expect(api.OutcomeCreated, w.apply(fleet(2, func(j job) job { return j.topic("01234").label("team", "a") })))
	w.untilListed(2)
	dump := w.plain("", "get", "-o", "json")
	var list struct {
		Items []struct {
			Status struct{ JobID, State, Phase, ID string }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(dump.out), &list), dump)
	require.Len(t, list.Items, 2)
	for _, item := range list.Items {
		assert.Equal(t, dataflow.Running, w.stateOf(item.Status.JobID))
		assert.Equal(t, "Ready", item.Status.Phase)
	}
	w.expect(api.OutcomeUnchanged, w.run(w.plain("", "get", "-o", "yaml").out, "apply", "-f", "-"))
	assert.Equal(t, 2, w.cloud.Writes())
}
