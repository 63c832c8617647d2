package emulator_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	df "google.golang.org/api/dataflow/v1b3"

	"github.com/hawser-dev/hawser/internal/emulator"
	"github.com/hawser-dev/hawser/internal/emulator/dataflow"
)

func TestStopping(t *testing.T) {
	const cancel, drain = dataflow.Cancelled, dataflow.Drained
	for _, c := range []struct {
		switches                dataflow.Switches
		from, request, now, end dataflow.State
		refusal                 string
	}{
		{from: dataflow.Running, request: cancel, now: dataflow.Cancelling, end: cancel},
		{from: dataflow.Running, request: drain, now: dataflow.Draining, end: drain},
		{from: dataflow.Running, request: dataflow.Draining, now: dataflow.Draining, end: drain},
		{from: dataflow.Queued, request: cancel, now: cancel, end: cancel},
		{from: dataflow.Draining, request: cancel, now: dataflow.Cancelling, end: cancel},
		{from: dataflow.Draining, request: drain, now: dataflow.Draining, end: drain},
		{from: dataflow.Cancelling, request: cancel, now: dataflow.Cancelling, end: cancel},
		{from: dataflow.Pending, request: cancel, refusal: "not yet ready for canceling"},
		{from: dataflow.Queued, request: drain, refusal: "FAILED_PRECONDITION"},
		{from: dataflow.Cancelling, request: drain, refusal: "FAILED_PRECONDITION"},
		{from: dataflow.Failed, request: cancel, refusal: "Job has terminated"},
		{from: dataflow.Updated, request: drain, refusal: "Job has terminated"},
		{from: dataflow.Running, request: dataflow.Done, refusal: "INVALID_ARGUMENT"},
		{switches: dataflow.Switches{RefuseCancelWhileQueued: true}, from: dataflow.Queued, request: cancel, refusal: "not yet ready"},
		{switches: dataflow.Switches{EarlyDrainIsInvalid: true}, from: dataflow.Pending, request: drain, refusal: "INVALID_ARGUMENT"},
		{
			switches: dataflow.Switches{AcceptDrainWhileCancelling: true},
			from:     dataflow.Cancelling, request: drain, now: dataflow.Cancelling, end: cancel,
		},
	} {
		t.Run(fmt.Sprint(c.from, " to ", c.request), func(t *testing.T) {
			r := withSwitches(t, c.switches)
			id := r.seed("a", streaming, c.from)
			err := r.request(id, c.request)
			if c.refusal != "" {
				requireRefusal(t, err, 400, c.refusal)
				r.requireState(id, c.from)
				return
			}
			require.NoError(t, err)
			require.Equal(t, c.now != c.from, r.Calls(emulator.Match{Class: emulator.Write})[0].Effect)
			r.requireState(id, c.now)
			r.steps(1)
			r.requireState(id, c.end)
		})
	}
}

func TestStoppingQuirks(t *testing.T) {
	r := plainRig(t)
	requireRefusal(t, r.request(r.seed("b", batch, dataflow.Running), dataflow.Drained), 400, "INVALID_ARGUMENT", "not a streaming workflow")
	id, body := r.seed("a", streaming, dataflow.Running), `{"requestedState":"JOB_STATE_CANCELLED"}`
	status, answer := r.raw(http.MethodPut, "/v1b3/projects/acme/jobs/"+id, body)
	require.Equal(t, 404, status, "the wrong region")
	require.Contains(t, answer, "Could not cancel workflow")
	_, answer = r.raw(http.MethodPut, "/v1b3/projects/acme/locations/europe-west1/jobs/"+id, body)
	require.JSONEq(t, `{"type":"JOB_TYPE_BATCH"}`, answer)
}

func TestStuckDrain(t *testing.T) {
	for deadline, want := range map[time.Duration]dataflow.State{0: dataflow.Draining, time.Hour: dataflow.Cancelled} {
		r := withSwitches(t, dataflow.Switches{DrainDeadline: deadline})
		id := r.seed("a", "gs://b/stuck", dataflow.Running)
		require.NoError(t, r.Dataflow.Drain(id))
		r.clock.Advance(24 * time.Hour)
		r.requireState(id, want)
	}
}

func TestEndingFromOutside(t *testing.T) {
	r := plainRig(t)
	a, b := r.seed("a", streaming, dataflow.Running), r.seed("b", streaming, dataflow.Cancelling)
	require.NoError(t, r.Dataflow.Fail(a, "Out of memory."))
	messages, err := r.jobs.Messages.List(project, region, a).Do()
	require.NoError(t, err)
	require.Len(t, messages.JobMessages, 2)
	require.Equal(t, "Out of memory.", messages.JobMessages[1].MessageText)
	require.ErrorContains(t, r.Dataflow.SetState(a, dataflow.Running), "terminated")

	require.NoError(t, r.Dataflow.Script(b, dataflow.Script{HoldIn: dataflow.Cancelling}))
	r.steps(9)
	require.NoError(t, r.Dataflow.SetState(b, dataflow.Done))
	r.requireState(b, dataflow.Done)
}

func TestChangesInFlight(t *testing.T) {
	r := plainRig(t)
	const maxWorkers = "runtime_updatable_params.max_num_workers"
	tune := func(id, mask string, p df.RuntimeUpdatableParams) error {
		return errOf(r.jobs.Update(project, region, id, &df.Job{RuntimeUpdatableParams: &p}).UpdateMask(mask).Do())
	}
	id := r.must(r.flexWith(&df.LaunchFlexTemplateParameter{
		JobName: "a", ContainerSpecGcsPath: streaming, Environment: &dataflow.Environment{EnableStreamingEngine: true},
	})).Id
	nine := df.RuntimeUpdatableParams{MaxNumWorkers: 9, MinNumWorkers: 2, WorkerUtilizationHint: 0.95}
	requireRefusal(t, tune(id, maxWorkers, nine), 400, "FAILED_PRECONDITION")
	requireRefusal(t, tune(r.seed("plain", streaming, dataflow.Running), maxWorkers, nine), 400, "Streaming Engine")
	r.steps(2)
	requireRefusal(t, tune(id, maxWorkers+",labels", nine), 400, "labels")
	requireRefusal(t, tune(id, maxWorkers+",runtime_updatable_params.worker_utilization_hint", nine), 400, "0.1 to 0.9")
	requireRefusal(t, errOf(r.jobs.Update(project, region, id, &df.Job{RequestedState: string(dataflow.Cancelled)}).
		UpdateMask(maxWorkers).Do()), 400, "Cannot update both state and mask.")
	require.Nil(t, r.get(id).RuntimeUpdatableParams)

	require.NoError(t, tune(id, maxWorkers, nine))
	want := &df.RuntimeUpdatableParams{MaxNumWorkers: 9}
	require.Equal(t, want, r.get(id).RuntimeUpdatableParams)
	require.Equal(t, want, r.get(r.must(r.replace("a", streaming)).Id).RuntimeUpdatableParams)
}

func TestRandomRequestsKeepTheRules(t *testing.T) {
	for seed := range uint64(5) {
		r, dice := plainRig(t), rand.New(rand.NewPCG(seed, 0))
		ended := map[string]dataflow.State{}
		for range 150 {
			template := []string{streaming, streaming, batch, "gs://b/fails"}[dice.IntN(4)]
			live := r.Dataflow.Live("a")
			switch move := dice.IntN(6); {
			case move == 0:
				require.Equal(t, len(live) == 0, errOf(r.flex("a", template)) == nil)
			case move <= 2:
				_, _ = r.replace("a", template)
			case move == 3 && len(live) > 0:
				_ = r.request(live[dice.IntN(len(live))].ID, []dataflow.State{dataflow.Cancelled, dataflow.Drained}[dice.IntN(2)])
			default:
				r.steps(1)
			}
			running := 0
			for _, job := range r.Dataflow.Jobs("a") {
				if was, ok := ended[job.ID]; ok {
					require.Equal(t, was, job.State, "seed %d", seed)
				} else if job.State.Terminal() {
					ended[job.ID] = job.State
				} else if job.State == dataflow.Running {
					running++
				}
				require.Equal(t, job.State == dataflow.Updated, job.ReplacedBy != "", "seed %d", seed)
			}
			require.LessOrEqual(t, running, 1, "seed %d", seed)
		}
		require.NotEmpty(t, ended)
	}
}
