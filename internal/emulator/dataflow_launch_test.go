package emulator_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	df "google.golang.org/api/dataflow/v1b3"

	"github.com/hawser-dev/hawser/internal/emulator"
	"github.com/hawser-dev/hawser/internal/emulator/dataflow"
)

func TestClassicBatchJobRunsItsCourse(t *testing.T) {
	r := plainRig(t)
	job := r.must(r.classic("rollup", batch))
	require.Regexp(t, `^\d{4}-\d\d-\d\d_\d\d_\d\d_\d\d-\d+$`, job.Id)
	require.Equal(t, "JOB_TYPE_BATCH", job.Type)
	require.EqualValues(t, dataflow.Pending, job.CurrentState)
	r.steps(1)
	r.requireState(job.Id, dataflow.Running)
	r.clock.Advance(29 * 24 * time.Hour)
	r.requireState(job.Id, dataflow.Done)
	require.Equal(t, "2026-01-01T00:00:02.000000Z", r.get(job.Id).CurrentStateTime, "when it ended, not when it was read")
	require.NotEqual(t, job.Id, r.must(r.classic("rollup", batch)).Id, "an ended job frees its name")
	r.clock.Advance(2 * 24 * time.Hour)
	requireRefusal(t, errOf(r.jobs.Get(project, region, job.Id).Do()), 404)
}

func TestFlexJobHasNoTypeAtFirst(t *testing.T) {
	r := plainRig(t)
	job := r.must(r.flex("clicks", streaming))
	require.Empty(t, job.CurrentState)
	queued := r.describe(job.Id)
	require.EqualValues(t, dataflow.Queued, queued.CurrentState)
	require.Empty(t, job.Type+queued.Type)
	require.Empty(t, queued.Environment.SdkPipelineOptions)
	r.steps(100)
	r.requireState(job.Id, dataflow.Running)
	require.Equal(t, "JOB_TYPE_STREAMING", r.get(job.Id).Type)
}

func TestLiveJobsHoldTheirName(t *testing.T) {
	for _, state := range []dataflow.State{
		dataflow.Stopped, dataflow.Queued, dataflow.Pending, dataflow.Running,
		dataflow.Draining, dataflow.Cancelling, dataflow.Paused,
	} {
		r := plainRig(t)
		r.seed("clicks", streaming, state)
		err := errOf(r.flex("clicks", streaming))
		requireRefusal(t, err, 409, "ALREADY_EXISTS", "alreadyExists", "There is already an active job named clicks.")
		require.Regexp(t, `\([0-9a-f]{16}\): The workflow could not be created`, err.Error())
		require.Equal(t, 1, r.Dataflow.PeakLive("clicks"))
	}
}

func TestClashSwitches(t *testing.T) {
	r := withSwitches(t, dataflow.Switches{ClashReturnsExisting: true})
	id := r.seed("clicks", streaming, dataflow.Running)
	require.Equal(t, id, r.must(r.classic("clicks", streaming)).Id)
	require.Zero(t, r.Count(emulator.Match{Effect: true}))

	r = withSwitches(t, dataflow.Switches{RacingFlexLaunchFailsLater: true})
	first, second := r.must(r.flex("clicks", streaming)), r.must(r.flex("clicks", streaming))
	r.steps(2)
	r.requireState(first.Id, dataflow.Running)
	r.requireState(second.Id, dataflow.Failed)
	require.Equal(t, 2, r.Dataflow.PeakLive("clicks"))

	r = withSwitches(t, dataflow.Switches{RareStatesFreeName: true})
	id = r.seed("clicks", streaming, dataflow.Paused)
	require.NotEqual(t, id, r.must(r.classic("clicks", streaming)).Id)
}

func TestBadLaunchesAreRefused(t *testing.T) {
	r := plainRig(t)
	const good = `"jobName":"a","gcsPath":"gs://b/t"`
	var many []string
	for i := range 65 {
		many = append(many, fmt.Sprintf(`"k%d":""`, i))
	}
	labels := func(pairs string) string {
		return `{` + good + `,"environment":{"additionalUserLabels":{` + pairs + `}}}`
	}
	for body, want := range map[string]string{
		`{"jobName":"Upper","gcsPath":"gs://b/t"}`:                   "Invalid job name",
		`{"jobName":"a","gcsPath":"/tmp/t"}`:                         "gs://",
		`{` + good + `,"update":true}`:                               `Unknown name \"update\"`,
		`{` + good + `,"environment":{"maxworkers":1}}`:              `Unknown name \"maxworkers\" at 'environment'`,
		`{` + good + `,"environment":{"ipConfiguration":"PRIVATE"}}`: "ipConfiguration",
		`{` + good + `,"parameters":{"n":1}}`:                        "Invalid JSON",
		`{` + good:                                                   "Invalid JSON",
		labels(`"a/b":"c"`):                                          "Invalid label",
		labels(`"a":"C"`):                                            "Invalid label",
		labels(`"a":"` + strings.Repeat("c", 64) + `"`):              "Invalid label",
		labels(strings.Join(many, ",")):                              "Too many labels",
	} {
		status, answer := r.raw(http.MethodPost, "/v1b3/projects/acme/templates", body)
		require.Equal(t, 400, status, body)
		require.Contains(t, answer, want)
	}
	require.Empty(t, r.Dataflow.Jobs(""))

	status, answer := r.raw(http.MethodPost, "/v1b3/projects/acme/templates", `{`+good+`}`)
	require.Equal(t, 200, status)
	require.Contains(t, answer, `"location":"us-central1"`)
}

func TestValidateOnlyMakesNoJob(t *testing.T) {
	r := plainRig(t)
	answer, err := r.api.Projects.Locations.Templates.Launch(project, region, &df.LaunchTemplateParameters{JobName: "a"}).
		GcsPath(streaming).ValidateOnly(true).Do()
	require.NoError(t, err)
	require.Nil(t, answer.Job)
	require.Empty(t, r.Dataflow.Jobs(""))
	require.Zero(t, r.Writes())
}

func TestFailingTemplate(t *testing.T) {
	for whileQueued, after := range map[bool]dataflow.State{false: dataflow.Pending, true: dataflow.Failed} {
		r := withSwitches(t, dataflow.Switches{FlexFailsWhileQueued: whileQueued})
		id := r.must(r.flex("a", "gs://b/FAILS")).Id
		r.steps(1)
		r.requireState(id, after)
		r.steps(1)
		r.requireState(id, dataflow.Failed)
		requireRefusal(t, errOf(r.jobs.Get(project, region, id).View("JOB_VIEW_ALL").Do()), 400, "FAILED_PRECONDITION")
		errs, err := r.jobs.Messages.List(project, region, id).MinimumImportance("JOB_MESSAGE_ERROR").Do()
		require.NoError(t, err)
		require.Len(t, errs.JobMessages, 1)
		require.Contains(t, errs.JobMessages[0].MessageText, "gs://b/FAILS")
	}
}

func TestHeldReplacementTakesOverOnRelease(t *testing.T) {
	r := plainRig(t)
	old := r.seed("ledger", streaming, dataflow.Running)
	r.Dataflow.ScriptNext("ledger", dataflow.Script{HoldIn: dataflow.Pending})
	answer, err := r.api.Projects.Locations.Templates.Launch(project, region, &df.LaunchTemplateParameters{
		JobName: "ledger", Update: true, TransformNameMapping: map[string]string{"old": ""},
	}).GcsPath(streaming).Do()
	require.NoError(t, err)
	require.Empty(t, answer.Job.ReplaceJobId)
	id := answer.Job.Id
	r.clock.Advance(45 * time.Minute)
	r.requireState(old, dataflow.Running)
	require.Equal(t, old, r.get(id).ReplaceJobId)

	require.NoError(t, r.Dataflow.Release(id))
	r.requireState(id, dataflow.Running)
	r.requireState(old, dataflow.Updated)
	require.Equal(t, id, r.get(old).ReplacedByJobId)
	require.Equal(t, "2026-01-01T00:45:00.000000Z", r.get(old).CurrentStateTime)
	require.Equal(t, 2, r.Dataflow.PeakLive("ledger"))
	require.Contains(t, r.Dataflow.Live("ledger")[0].Body, `"transformNameMapping":{"old":""}`)
}

func TestFailedReplacementLeavesTheOriginal(t *testing.T) {
	r := plainRig(t)
	old := r.seed("geo", streaming, dataflow.Running)
	r.Dataflow.ScriptNext("geo", dataflow.Script{FailIn: dataflow.Pending})
	id := r.must(r.replace("geo", streaming)).Id
	r.steps(5)
	r.requireState(id, dataflow.Failed)
	r.requireState(old, dataflow.Running)
	require.Empty(t, r.get(old).ReplacedByJobId)
}

func TestReplacementNeedsARunningStreamingJob(t *testing.T) {
	r := plainRig(t)
	r.seed("early", streaming, dataflow.Pending)
	r.seed("rollup", batch, dataflow.Running)
	requireRefusal(t, errOf(r.replace("none", streaming)), 404, "in RUNNING OR DRAINING state")
	requireRefusal(t, errOf(r.replace("early", streaming)), 404, "in RUNNING OR DRAINING state")
	requireRefusal(t, errOf(r.replace("rollup", batch)), 400, "streaming")
}

func TestRepeatedReplacement(t *testing.T) {
	r := plainRig(t)
	r.seed("geo", streaming, dataflow.Running)
	second, third := r.must(r.replace("geo", streaming)), r.must(r.replace("geo", streaming))
	r.steps(5)
	require.Equal(t, third.Id, r.get(second.Id).ReplacedByJobId)
	require.Equal(t, []string{third.Id}, r.ids(r.list().Filter("ACTIVE")))

	r = withSwitches(t, dataflow.Switches{RefuseRepeatedUpdate: true})
	r.seed("geo", streaming, dataflow.Running)
	r.must(r.replace("geo", streaming))
	requireRefusal(t, errOf(r.replace("geo", streaming)), 409)
}

func TestReplacementWhoseOriginalEnded(t *testing.T) {
	for fails, want := range map[bool]dataflow.State{false: dataflow.Running, true: dataflow.Failed} {
		r := withSwitches(t, dataflow.Switches{OrphanedReplacementFails: fails})
		old := r.seed("geo", streaming, dataflow.Running)
		job, err := r.Dataflow.Launch(dataflow.Launch{
			Project: project, Region: region, Name: "geo", Template: streaming, Update: true,
		})
		require.NoError(t, err)
		require.NoError(t, r.Dataflow.Cancel(old))
		require.Zero(t, r.Count(emulator.Match{}), "changes from outside are not calls")
		r.steps(5)
		r.requireState(old, dataflow.Cancelled)
		r.requireState(job.ID, want)
	}
}

func TestPublishedQuotas(t *testing.T) {
	r := newRig(t, emulator.Config{})
	for i := range 60 {
		err := errOf(r.classic(fmt.Sprint("job-", i), batch))
		if i < 25 {
			require.NoError(t, err)
		} else {
			requireRefusal(t, err, 400, "jobs-per-project quota. Project acme is running 25 jobs.")
		}
	}
	r.steps(59)
	requireRefusal(t, errOf(r.classic("late", batch)), 429, "RESOURCE_EXHAUSTED", "Job creation requests")
	r.steps(1)
	r.must(r.classic("late", batch))
}

func TestAdjustedQuotas(t *testing.T) {
	r := newRig(t, emulator.Config{
		NoQuota: true, QuotaWindow: step, Limits: map[string]int{dataflow.QuotaJobs: 1, dataflow.QuotaMonitoring: 1},
		Dataflow: dataflow.Switches{JobQuotaIs429: true, ReplacementSkipsJobQuota: true},
	})
	id := r.seed("a", streaming, dataflow.Running)
	requireRefusal(t, errOf(r.classic("b", streaming)), 429, "jobs-per-project")
	r.must(r.replace("a", streaming))
	r.get(id)
	requireRefusal(t, errOf(r.list().Do()), 429, "Monitoring requests")
	require.NoError(t, errOf(r.jobs.List("other", region).Do()), "each project has its own")
	r.steps(1)
	r.get(id)

	_, err := emulator.New(emulator.Config{Limits: map[string]int{"jobs": 1}})
	require.ErrorContains(t, err, dataflow.QuotaJobs)
}
