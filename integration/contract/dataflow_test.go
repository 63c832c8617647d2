package contract

import (
	"cmp"
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	df "google.golang.org/api/dataflow/v1b3"
)

func TestDataflowJobHoldsItsNameUntilItEnds(t *testing.T) {
	if *googleProject != "" && *bucket == "" {
		t.Skip("a real job needs -bucket")
	}
	c := newCloud(t)
	service, err := df.NewService(t.Context(), c.Options("dataflow")...)
	require.NoError(t, err)
	jobs := service.Projects.Locations.Jobs
	list := func(name, filter string) (found []*df.Job) {
		require.NoError(t, jobs.List(c.project, *region).Name(name).Filter(filter).Pages(c.ctx, func(page *df.ListJobsResponse) error {
			found = append(found, page.Jobs...)
			return nil
		}))
		return slices.DeleteFunc(found, func(job *df.Job) bool { return job.Name != name })
	}
	request := func(id, state string) error {
		return errOf(jobs.Update(c.project, *region, id, &df.Job{RequestedState: state}).Do())
	}
	// A job refuses a cancel while it starts, so it is asked again and again.
	cancel := func(name string) {
		c.until(name+" has ended", func() bool {
			active := list(name, "ACTIVE")
			for _, job := range active {
				_ = request(job.Id, "JOB_STATE_CANCELLED")
			}
			return len(active) == 0
		})
	}
	name := c.name(cancel)
	folder := "gs://" + cmp.Or(*bucket, "contract") + "/" + name
	launch := func() (*df.LaunchTemplateResponse, error) {
		return service.Projects.Locations.Templates.Launch(c.project, *region, &df.LaunchTemplateParameters{
			JobName:     name,
			Parameters:  map[string]string{"inputFile": "gs://dataflow-samples/shakespeare/kinglear.txt", "output": folder + "/counts"},
			Environment: &df.RuntimeEnvironment{TempLocation: folder + "/temp", MaxWorkers: 1, AdditionalUserLabels: map[string]string{"contract": "yes"}},
		}).GcsPath("gs://dataflow-templates-" + *region + "/latest/Word_Count").Do()
	}

	launched, err := launch()
	require.NoError(t, err)
	id := launched.Job.Id
	c.requireRefusal(errOf(launch()), http.StatusConflict, "already an active job")
	c.requireRefusal(request(id, "JOB_STATE_DRAINED"), http.StatusBadRequest, "not a streaming workflow")
	c.until("the job is listed", func() bool { return len(list(name, "ALL")) == 1 })
	assert.Empty(t, list(name, "ALL")[0].Labels, "a list holds summaries")
	job, err := jobs.Get(c.project, *region, id).View("JOB_VIEW_DESCRIPTION").Do()
	require.NoError(t, err)
	assert.Equal(t, "yes", job.Labels["contract"])

	cancel(name)
	c.until("the job is listed as ended", func() bool { return len(list(name, "TERMINATED")) == 1 })
	c.requireRefusal(request(id, "JOB_STATE_CANCELLED"), http.StatusBadRequest, "Job has terminated")
	again, err := launch()
	require.NoError(t, err)
	assert.NotEqual(t, id, again.Job.Id)
	c.until("the second job is listed", func() bool { return len(list(name, "ALL")) == 2 })
}
