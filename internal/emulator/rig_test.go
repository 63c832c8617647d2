package emulator_test

import (
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	df "google.golang.org/api/dataflow/v1b3"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"

	"github.com/hawser-dev/hawser/internal/emulator"
	"github.com/hawser-dev/hawser/internal/emulator/dataflow"
)

const (
	project   = "acme"
	region    = "europe-west1"
	streaming = "gs://acme/templates/stream"
	batch     = "gs://acme/templates/Word_Count"
	step      = time.Second
	patience  = 30 * time.Second
)

// rig is an emulator on a clock that stands still, and Google's own client for it.
type rig struct {
	*emulator.Server
	t     testing.TB
	clock *emulator.Clock
	url   string
	api   *df.Service
	jobs  *df.ProjectsLocationsJobsService
}

func newRig(t testing.TB, cfg emulator.Config) *rig {
	t.Helper()
	clock := &emulator.Clock{}
	cfg.Step = step
	if cfg.Now == nil {
		cfg.Now = clock.Now
	}
	emu, err := emulator.New(cfg)
	require.NoError(t, err)
	server := httptest.NewServer(emu)
	t.Cleanup(func() {
		require.NoError(t, emu.Close())
		server.Close()
	})
	r := connect(t, server.URL)
	r.Server, r.clock = emu, clock
	return r
}

func connect(t testing.TB, url string) *rig {
	t.Helper()
	api, err := df.NewService(t.Context(), option.WithEndpoint(url+"/"), option.WithoutAuthentication())
	require.NoError(t, err)
	return &rig{t: t, url: url, api: api, jobs: api.Projects.Locations.Jobs}
}

func withSwitches(t testing.TB, switches dataflow.Switches) *rig {
	return newRig(t, emulator.Config{NoQuota: true, Dataflow: switches})
}

func plainRig(t testing.TB) *rig { return withSwitches(t, dataflow.Switches{}) }

func (r *rig) steps(n int) { r.clock.Advance(time.Duration(n) * step) }

func (r *rig) classic(name, template string) (*df.Job, error) {
	return r.api.Projects.Locations.Templates.Create(project, region,
		&df.CreateJobFromTemplateRequest{JobName: name, GcsPath: template}).Do()
}

func (r *rig) flexWith(p *df.LaunchFlexTemplateParameter) (*df.Job, error) {
	answer, err := r.api.Projects.Locations.FlexTemplates.Launch(project, region,
		&df.LaunchFlexTemplateRequest{LaunchParameter: p}).Do()
	if err != nil {
		return nil, err
	}
	return answer.Job, nil
}

func (r *rig) flex(name, template string) (*df.Job, error) {
	return r.flexWith(&df.LaunchFlexTemplateParameter{JobName: name, ContainerSpecGcsPath: template})
}

func (r *rig) replace(name, template string) (*df.Job, error) {
	return r.flexWith(&df.LaunchFlexTemplateParameter{JobName: name, ContainerSpecGcsPath: template, Update: true})
}

func (r *rig) must(job *df.Job, err error) *df.Job {
	r.t.Helper()
	require.NoError(r.t, err)
	return job
}

func (r *rig) seed(name, template string, state dataflow.State) string {
	r.t.Helper()
	return r.seedLaunch(dataflow.Launch{Project: project, Region: region, Name: name, Template: template}, state)
}

func (r *rig) seedLaunch(l dataflow.Launch, state dataflow.State) string {
	r.t.Helper()
	job, err := r.Dataflow.Seed(l, state)
	require.NoError(r.t, err)
	return job.ID
}

func (r *rig) get(id string) *df.Job {
	r.t.Helper()
	return r.must(r.jobs.Get(project, region, id).Do())
}

func (r *rig) describe(id string) *df.Job {
	r.t.Helper()
	return r.must(r.jobs.Get(project, region, id).View("JOB_VIEW_DESCRIPTION").Do())
}

func (r *rig) requireState(id string, want dataflow.State) {
	r.t.Helper()
	require.Equal(r.t, string(want), r.get(id).CurrentState)
}

func (r *rig) request(id string, state dataflow.State) error {
	_, err := r.jobs.Update(project, region, id, &df.Job{RequestedState: string(state)}).Do()
	return err
}

func (r *rig) list() *df.ProjectsLocationsJobsListCall { return r.jobs.List(project, region) }

func (r *rig) ids(call *df.ProjectsLocationsJobsListCall) (ids []string) {
	r.t.Helper()
	require.NoError(r.t, call.Pages(r.t.Context(), func(page *df.ListJobsResponse) error {
		for _, job := range page.Jobs {
			ids = append(ids, job.Id)
		}
		return nil
	}))
	return ids
}

func errOf[T any](_ T, err error) error { return err }

func requireRefusal(t testing.TB, err error, code int, texts ...string) {
	t.Helper()
	var refusal *googleapi.Error
	require.ErrorAs(t, err, &refusal)
	require.Equal(t, code, refusal.Code, refusal.Body)
	for _, text := range texts {
		require.Contains(t, refusal.Body, text)
	}
}
