package integration

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/internal/emulator/dataflow"
	"github.com/hawser-dev/hawser/worker"
)

const region = "europe-west1"

// job describes a Dataflow job, both as a manifest and as somebody else's launch. Its methods give changed copies.
type job struct {
	name        string
	flex        bool
	template    string
	namespace   string
	parameters  map[string]string
	labels      map[string]string
	annotations map[string]string
	spec        map[string]any
}

func classic(name string) job {
	return job{name: name, template: "gs://templates/stream", parameters: map[string]string{"topic": "a"}}
}

func flex(name string) job {
	j := classic(name)
	j.flex = true
	return j
}

func withEntry[V any](entries map[string]V, key string, value V) map[string]V {
	changed := map[string]V{}
	maps.Copy(changed, entries)
	changed[key] = value
	return changed
}

func (j job) from(template string) job { j.template = "gs://templates/" + template; return j }
func (j job) topic(topic string) job {
	j.parameters = withEntry(j.parameters, "topic", topic)
	return j
}
func (j job) label(key, value string) job   { j.labels = withEntry(j.labels, key, value); return j }
func (j job) set(key string, value any) job { j.spec = withEntry(j.spec, key, value); return j }
func (j job) annotate(key, value string) job {
	j.annotations = withEntry(j.annotations, key, value)
	return j
}

func (j job) id() string { return "projects/" + project + "/locations/" + region + "/jobs/" + j.name }

func (j job) yaml() string {
	kind, spec := api.KindDataflowJob, map[string]any{"templateGcsPath": j.template, "tempGcsLocation": "gs://bucket/tmp"}
	if j.flex {
		kind, spec = api.KindDataflowFlexJob, map[string]any{"containerSpecGcsPath": j.template, "tempLocation": "gs://bucket/tmp"}
	}
	spec["region"], spec["parameters"] = region, j.parameters
	maps.Copy(spec, j.spec)
	text, err := yaml.Marshal(map[string]any{
		"apiVersion": "dataflow.cnrm.cloud.google.com/v1beta1", "kind": kind, "spec": spec,
		"metadata": map[string]any{"name": j.name, "namespace": cmp.Or(j.namespace, "data"), "labels": j.labels, "annotations": j.annotations},
	})
	if err != nil {
		panic(err)
	}
	return "---\n" + string(text)
}

func (j job) byHand() dataflow.Launch {
	return dataflow.Launch{
		Project: project, Region: region, Name: j.name, Flex: j.flex, Template: j.template, Parameters: j.parameters,
		Environment: dataflow.Environment{TempLocation: "gs://bucket/tmp"},
	}
}

// fleet is the manifests of that many jobs of both kinds in turn, each changed by vary.
func fleet(count int, vary func(job) job) string {
	var manifests strings.Builder
	for i := range count {
		j := classic(fmt.Sprintf("job-%03d", i))
		j.flex = i%2 == 1
		manifests.WriteString(vary(j).yaml())
	}
	return manifests.String()
}

func asIs(j job) job { return j }

func (w *world) seed(launch dataflow.Launch, state dataflow.State) dataflow.Job {
	w.t.Helper()
	seeded, err := w.cloud.Dataflow.Seed(launch, state)
	require.NoError(w.t, err)
	return seeded
}

// create applies a new job and gives it as the cloud holds it.
func (w *world) create(j job) dataflow.Job {
	w.t.Helper()
	w.expect(api.OutcomeCreated, w.apply(j.yaml()))
	return w.newest(j)
}

func (w *world) newest(j job) dataflow.Job {
	w.t.Helper()
	jobs := w.cloud.Dataflow.Jobs(j.name)
	require.NotEmpty(w.t, jobs)
	return jobs[len(jobs)-1]
}

// untilJobs waits until the name has had that many jobs and the newest is in a state, and gives it.
func (w *world) untilJobs(j job, count int, state dataflow.State) dataflow.Job {
	w.t.Helper()
	w.eventually(fmt.Sprintf("job %d of %s is %s", count, j.name, state), func() bool {
		jobs := w.cloud.Dataflow.Jobs(j.name)
		return len(jobs) == count && jobs[count-1].State == state
	})
	return w.newest(j)
}

func (w *world) stateOf(id string) dataflow.State {
	found, _ := w.cloud.Dataflow.Job(id)
	return found.State
}

// contrary turns every switch of the emulator the other way. ListLag is within the tests' settle window.
var contrary = dataflow.Switches{
	ClashReturnsExisting: true, RacingFlexLaunchFailsLater: true, RareStatesFreeName: true, JobQuotaIs429: true, FlexFailsWhileQueued: true,
	RefuseRepeatedUpdate: true, ReplacementSkipsJobQuota: true, OrphanedReplacementFails: true,
	RefuseCancelWhileQueued: true, EarlyDrainIsInvalid: true, AcceptDrainWhileCancelling: true, DrainDeadline: time.Hour,
	ListLag: 700 * time.Millisecond, LooseNameFilter: true, OldestFirst: true, UnknownRegionIsDefault: true,
	SummaryOmitsLabels: true, NoLabelsBeforeRunning: true, NoPipelineOptions: true, DisplayData: true, LabelCustomTemplates: true,
}

// inEveryWorld runs a Dataflow scenario under each way of polling, and under both settings of the emulator's switches.
func inEveryWorld(t *testing.T, scenario func(*testing.T, *world)) {
	t.Parallel()
	for name, switches := range map[string]dataflow.Switches{"usual": {}, "contrary": contrary} {
		t.Run(name, func(t *testing.T) {
			inBothModes(t, scenario, func(s *setup) { s.Emulator.Dataflow = switches })
		})
	}
}

// sharedOnly is for tests that are not about polling.
func sharedOnly(t *testing.T, options ...func(*setup)) *world {
	t.Parallel()
	return newWorld(t, append(options, func(s *setup) { s.Worker.Polling = worker.PollingShared })...)
}
