package integration

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/internal/emulator"
	"github.com/hawser-dev/hawser/internal/emulator/dataflow"
	"github.com/hawser-dev/hawser/manifest"
)

func TestS01AdoptByName(t *testing.T) {
	inEveryWorld(t, func(t *testing.T, w *world) {
		for _, j := range []job{classic("clicks-enrich"), flex("clicks-enrich-flex")} {
			elsewhere := j.byHand()
			elsewhere.Region = "us-central1"
			w.seed(j.byHand(), dataflow.Cancelled)
			running := w.seed(j.byHand(), dataflow.Running)
			w.seed(elsewhere, dataflow.Running)

			w.expect(api.OutcomeAcquire, w.with("plan", j.yaml()))
			w.expect(api.OutcomeAcquired, w.apply(j.yaml()))
			assert.Equal(t, running.ID, w.status(j.id()).JobID)
			w.quiet(j.id())
		}
		assert.Zero(t, w.cloud.Writes())
	})
}

func TestS02SlowReplacement(t *testing.T) {
	inEveryWorld(t, func(t *testing.T, w *world) {
		j := flex("ledger-stream")
		original := w.create(j)
		w.cloud.Dataflow.ScriptNext(j.name, dataflow.Script{HoldIn: dataflow.Pending})
		applied := w.later(func() outcome { return w.apply(j.topic("b").yaml()) })
		replacement := w.untilJobs(j, 2, dataflow.Pending)
		for range 2 {
			w.resync(j.id())
			status := w.status(j.id())
			assert.Equal(t, api.ReasonUpdating, status.Reason)
			assert.Equal(t, original.ID, status.JobID)
			w.restartWorker()
		}
		require.NoError(t, w.cloud.Dataflow.Release(replacement.ID))

		w.expect(api.OutcomeUpdated, applied())
		assert.Equal(t, replacement.ID, w.status(j.id()).JobID)
		assert.Equal(t, 2, w.cloud.Writes())
		w.expect(api.OutcomeDeleted, w.with("delete", j.yaml()))
		assert.Equal(t, dataflow.Cancelled, w.stateOf(replacement.ID))
	})
}

func TestS03LaunchAcceptedAnswerLost(t *testing.T) {
	inEveryWorld(t, func(t *testing.T, w *world) {
		for name, fault := range map[string]emulator.Fault{
			"lost":   {Kind: emulator.LoseReply, Match: emulator.Match{Verb: dataflow.VerbLaunch}},
			"late":   {Kind: emulator.LandLate, Match: emulator.Match{Verb: dataflow.VerbLaunch}, Delay: 500 * time.Millisecond},
			"failed": {Kind: emulator.FailAfter, Match: emulator.Match{Verb: dataflow.VerbLaunch}, Status: http.StatusBadGateway},
			"hidden": {Kind: emulator.Refuse, Match: emulator.Match{Verb: dataflow.VerbGet}, Status: http.StatusNotFound},
		} {
			j := flex("fraud-score-" + name)
			fault.Count = 1
			injected := w.cloud.Inject(fault)
			created := w.create(j)
			assert.Equal(t, 1, injected.Hits())
			assert.Len(t, w.cloud.Dataflow.Jobs(j.name), 1, name)
			assert.Equal(t, created.ID, w.status(j.id()).JobID)
		}
		assert.Equal(t, 4, w.cloud.Writes())
	})
}

func TestS04ReplacementFails(t *testing.T) {
	inEveryWorld(t, func(t *testing.T, w *world) {
		j := classic("geo-join")
		original := w.create(j)
		for range 2 {
			result := w.expect(api.OutcomeFailed, w.apply(j.from("fails").yaml()))
			assert.Equal(t, api.ReasonUpdateFailed, result.Reason)
			assert.Contains(t, result.Message, w.newest(j).ID)
		}
		w.resync(j.id())
		assert.Equal(t, original.ID, w.status(j.id()).JobID)
		assert.Equal(t, dataflow.Running, w.stateOf(original.ID))
		assert.Equal(t, 2, w.cloud.Writes())

		w.expect(api.OutcomeUpdated, w.apply(j.from("mended").yaml()))
		assert.Equal(t, 3, w.cloud.Writes())
	})
}

func TestS05DrainThenReuseTheName(t *testing.T) {
	inEveryWorld(t, func(t *testing.T, w *world) {
		for _, skip := range []string{"false", "true"} {
			j := flex("audit-tail-"+skip).annotate(api.AnnotationOnDelete, "drain").annotate(api.AnnotationSkipWait, skip)
			original := w.create(j)
			require.NoError(t, w.cloud.Dataflow.Script(original.ID, dataflow.Script{HoldIn: dataflow.Draining}))
			deleted := w.later(func() outcome { return w.with("delete", j.yaml()) })
			w.untilJobs(j, 1, dataflow.Draining)
			phase := api.PhaseDeleting
			if skip == "true" {
				w.expect(api.OutcomeDeleted, deleted())
				phase = api.PhaseWaiting
			}
			before := w.status(j.id()).Request
			applied := w.later(func() outcome { return w.apply(j.yaml()) })
			w.until(j.id(), "has the apply", func(s api.Summary) bool { return s.Request != "" && s.Request != before && s.Phase == phase })
			w.resync(j.id())
			require.NoError(t, w.cloud.Dataflow.Release(original.ID))

			if skip == "false" {
				w.expect(api.OutcomeDeleted, deleted())
			}
			w.expect(api.OutcomeCreated, applied())
			assert.Equal(t, dataflow.Drained, w.stateOf(original.ID))
			assert.Equal(t, 1, w.cloud.Dataflow.PeakLive(j.name))
		}
		assert.Equal(t, 2, w.writes(dataflow.VerbDrain))
		assert.Equal(t, 6, w.cloud.Writes(), "two launches and a drain, twice")
	})
}

func TestS06ExperimentsAddedByTheService(t *testing.T) {
	inEveryWorld(t, func(t *testing.T, w *world) {
		j := flex("cart-events").set("additionalExperiments", []string{"one"})
		launch := j.byHand()
		launch.Environment.AdditionalExperiments = []string{"use_runner_v2", "one", "beam_fn_api", "use_unified_worker"}
		w.seed(launch, dataflow.Running)
		w.expect(api.OutcomeAcquired, w.apply(j.yaml()))
		w.quiet(j.id())

		w.expect(api.OutcomeUpdated, w.apply(j.set("additionalExperiments", []string{"one", "two"}).yaml()))
		w.quiet(j.id())
		assert.Equal(t, 1, w.writes(dataflow.VerbReplace))
		assert.Equal(t, 1, w.cloud.Writes())
		assert.Contains(t, string(w.status(j.id()).Resource.Spec), `"additionalExperiments":["one","two"]`)
	})
}

func TestS07FinishedBatchJobStaysFinished(t *testing.T) {
	inEveryWorld(t, func(t *testing.T, w *world) {
		j := classic("nightly-rollup").from("batch")
		w.create(j)
		w.untilPhase(j.id(), api.PhaseDone)
		w.quiet(j.id())
		w.restartWorker()
		w.expect(api.OutcomeUnchanged, w.apply(j.yaml()))
		w.expect(api.OutcomeUnchanged, w.apply(j.label("team", "new").yaml()))
		assert.Equal(t, string(api.JobDone), w.status(j.id()).State)

		time.Sleep(contrary.ListLag)
		w.loseDatabase()
		w.expect(api.OutcomeAcquired, w.apply(j.label("team", "new").yaml()))
		assert.Equal(t, 1, w.cloud.Writes())
	})
}

func TestS08JobLabelsAddedByTheService(t *testing.T) {
	inEveryWorld(t, func(t *testing.T, w *world) {
		j := classic("sensor-fanout").label("team", "iot")
		j.template = "gs://dataflow-templates/latest/PubSub_to_BigQuery"
		created := w.create(j)
		require.Contains(t, created.Labels, "goog-dataflow-provided-template-name")
		assert.Equal(t, "iot", created.Labels["team"])
		w.quiet(j.id())

		w.expect(api.OutcomeUnchanged, w.apply(j.label("example.com/release", "v2").yaml()))
		w.quiet(j.id())
		assert.Equal(t, created.ID, w.status(j.id()).JobID)
		assert.Equal(t, 1, w.cloud.Writes())
	})
}

func TestS20TwoObjectsOneJob(t *testing.T) {
	inEveryWorld(t, func(t *testing.T, w *world) {
		blue, green := classic("api"), classic("api").topic("b")
		blue.namespace, green.namespace = "blue", "green"
		both := w.apply(blue.yaml() + green.yaml())
		require.Len(t, both.Results, 2, both)
		assert.Equal(t, map[api.Outcome]int{api.OutcomeCreated: 1, api.OutcomeFailed: 1}, both.tally())

		result := w.expect(api.OutcomeFailed, w.apply(green.yaml()))
		assert.Equal(t, api.ReasonManagementConflict, result.Reason)
		assert.Equal(t, "green", result.Namespace)
		assert.Contains(t, result.Message, "DataflowJob/blue/api")
		w.expect(api.OutcomeAbsent, w.with("delete", green.yaml()))
		w.quiet(blue.id())
		assert.Equal(t, 1, w.cloud.Writes())
	})
}

func TestS27AbandonAndComeBack(t *testing.T) {
	inEveryWorld(t, func(t *testing.T, w *world) {
		j := flex("orders-stream")
		created := w.create(j)
		j = j.annotate(api.AnnotationDeletionPolicy, "abandon")
		w.expect(api.OutcomeUnchanged, w.apply(j.yaml()))
		w.expect(api.OutcomeAbandoned, w.with("delete", j.yaml()))
		time.Sleep(contrary.ListLag)
		w.expect(api.OutcomeAcquired, w.apply(j.yaml()))
		assert.Equal(t, created.ID, w.status(j.id()).JobID)

		foreign := classic("by-hand").annotate(api.AnnotationIfExists, "fail")
		running := w.seed(foreign.byHand(), dataflow.Running)
		assert.Equal(t, api.ReasonAlreadyExists, w.expect(api.OutcomeFailed, w.apply(foreign.yaml())).Reason)
		w.expect(api.OutcomeAbsent, w.with("delete", foreign.yaml()))
		assert.Equal(t, dataflow.Running, w.stateOf(running.ID))
		assert.Equal(t, 1, w.cloud.Writes())
	})
}

func TestS28DatabaseLostMidReplacement(t *testing.T) {
	inEveryWorld(t, func(t *testing.T, w *world) {
		good, bad := flex("ledger-stream"), flex("ledger-stream-bad")
		w.create(good)
		original := w.create(bad)
		w.cloud.Dataflow.ScriptNext(good.name, dataflow.Script{HoldIn: dataflow.Pending})
		w.cloud.Dataflow.ScriptNext(bad.name, dataflow.Script{HoldIn: dataflow.Pending, FailIn: dataflow.Pending})
		changed := good.topic("b").yaml() + bad.topic("b").yaml()
		w.apply(changed, "--no-wait")
		replacements := []dataflow.Job{w.untilJobs(good, 2, dataflow.Pending), w.untilJobs(bad, 2, dataflow.Pending)}
		time.Sleep(contrary.ListLag)

		w.loseDatabase()
		applied := w.later(func() outcome { return w.apply(changed) })
		for i, j := range []job{good, bad} {
			w.until(j.id(), "has looked", func(s api.Summary) bool { return s.ObservedGeneration == 1 })
			w.resync(j.id())
			require.NoError(t, w.cloud.Dataflow.Release(replacements[i].ID))
		}
		result := applied()
		assert.Equal(t, api.OutcomeFailed, result.outcomes()[bad.name], result)
		w.quiet(good.id())
		w.resync(bad.id())
		assert.Equal(t, replacements[0].ID, w.status(good.id()).JobID)
		status := w.status(bad.id())
		assert.Equal(t, original.ID, status.JobID)
		assert.Equal(t, api.ReasonUpdateFailed, status.Reason)
		assert.Equal(t, 4, w.cloud.Writes())
	})
}

func TestS29BackToTheFirstSpec(t *testing.T) {
	inEveryWorld(t, func(t *testing.T, w *world) {
		j := flex("geo-join")
		w.create(j)
		w.cloud.Dataflow.ScriptNext(j.name, dataflow.Script{HoldIn: dataflow.Queued})
		second := w.later(func() outcome { return w.apply(j.topic("b").yaml()) })
		queued := w.untilJobs(j, 2, dataflow.Queued)
		delayedStamp := time.Now()
		first := w.later(func() outcome { return w.apply(j.yaml()) })
		assert.Equal(t, api.ReasonSuperseded, w.expect(api.OutcomeFailed, second()).Reason)

		loaded := manifest.Load([]manifest.Source{{Name: "b", Data: []byte(j.topic("b").yaml())}}, manifest.Options{Project: project})
		late, err := w.resources.Send(t.Context(), j.id(), api.VerbApply, api.Command{Resource: &loaded.Resources[0], Stamp: delayedStamp})
		require.NoError(t, err)
		assert.Equal(t, api.ReasonSuperseded, late.Reason)

		require.NoError(t, w.cloud.Dataflow.Release(queued.ID))
		w.expect(api.OutcomeUpdated, first())
		w.quiet(j.id())
		live := w.cloud.Dataflow.Live(j.name)
		require.Len(t, live, 1)
		assert.Equal(t, "a", live[0].Parameters["topic"])
	})
}

func TestS30StoppedDuringDowntime(t *testing.T) {
	inEveryWorld(t, func(t *testing.T, w *world) {
		plain, always := classic("audit-tail"), flex("audit-always").annotate(api.AnnotationRestart, "always")
		ids := []string{w.create(plain).ID, w.create(always).ID}
		w.stopWorker()
		for _, id := range ids {
			require.NoError(t, w.cloud.Dataflow.Cancel(id))
		}
		w.untilJobs(always, 1, dataflow.Cancelled)
		w.startWorker()

		assert.Contains(t, w.untilPhase(plain.id(), api.PhaseFailed).Message, "rerun")
		restarted := w.untilJobs(always, 2, dataflow.Running)
		w.until(always.id(), "is Ready again", func(s api.Summary) bool { return s.Ready && s.JobID == restarted.ID })
		w.resync(plain.id(), always.id())
		assert.Equal(t, 3, w.cloud.Writes())

		w.expect(api.OutcomeUpdated, w.with("rerun", plain.yaml()))
		assert.Len(t, w.cloud.Dataflow.Live(plain.name), 1)
	})
}
