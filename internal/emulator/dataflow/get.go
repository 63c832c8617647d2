package dataflow

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	df "google.golang.org/api/dataflow/v1b3"

	"github.com/hawser-dev/hawser/internal/emulator/core"
)

const (
	typeBatch     = "JOB_TYPE_BATCH"
	typeStreaming = "JOB_TYPE_STREAMING"

	viewAll         = "JOB_VIEW_ALL"
	viewDescription = "JOB_VIEW_DESCRIPTION"
)

func timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000000Z") }

// hasGraph reports whether the service knows the pipeline, which a Flex launcher builds while the job is queued.
func (j *Job) hasGraph() bool {
	return !j.Flex || !j.neverRan() ||
		slices.ContainsFunc(j.History, func(t Transition) bool { return t.State == Pending })
}

// summary is a job as lists show it.
func summary(job *Job) *df.Job {
	out := &df.Job{
		Id: job.ID, Name: job.Name, ProjectId: job.Project, Location: job.Region,
		CurrentState: string(job.State), CurrentStateTime: timestamp(job.since()),
		CreateTime: timestamp(job.Created), StartTime: timestamp(job.Created),
	}
	if job.since().Before(job.Created) {
		out.CurrentStateTime = out.CreateTime
	}
	if job.hasGraph() {
		out.Type = typeBatch
		if job.Streaming() {
			out.Type = typeStreaming
		}
	}
	if job.Archived {
		out.JobMetadata = &df.JobMetadata{UserDisplayProperties: map[string]string{"archived": "true"}}
	}
	return out
}

func (s *Service) mustFind(r *core.Request) (*Job, error) {
	if job := s.find(r); job != nil {
		return job, nil
	}
	return nil, core.Errorf(core.NotFound, "Information about job %s could not be found in our system. "+
		"Please double check that the API being used is projects.locations.jobs.get.", r.PathValue("id"))
}

func (s *Service) get(r *core.Request) (any, error) {
	view := r.Query.Get("view")
	full := view == viewAll || view == viewDescription
	if !full && !slices.Contains([]string{"", "JOB_VIEW_UNKNOWN", "JOB_VIEW_SUMMARY"}, view) {
		return nil, core.Errorf(core.InvalidArgument, "Invalid value at 'view': %q", view)
	}
	job, err := s.mustFind(r)
	if err != nil {
		return nil, err
	}
	if view == viewAll && job.State == Failed && job.neverRan() {
		return nil, core.Errorf(core.FailedPrecondition, "Job %s failed to start, so it has no steps to show.", job.ID)
	}
	out := summary(job)
	out.RequestedState, out.ReplaceJobId, out.ReplacedByJobId = string(job.RequestedState), job.Replaces, job.ReplacedBy
	if t := job.Tuning; t != (Tuning{}) {
		out.RuntimeUpdatableParams = &df.RuntimeUpdatableParams{
			MinNumWorkers: t.MinWorkers, MaxNumWorkers: t.MaxWorkers, WorkerUtilizationHint: t.UtilizationHint,
		}
	}
	hidden := s.switches.SummaryOmitsLabels && !full || s.switches.NoLabelsBeforeRunning && job.State.starting()
	if !hidden {
		out.Labels = job.Labels
	}
	if view == viewAll && !job.neverRan() {
		out.Steps = []*df.Step{{Kind: "ParallelRead", Name: "s1"}, {Kind: "ParallelDo", Name: "s2"}}
	}
	if full {
		out.Environment, err = s.environment(job)
	}
	return out, err
}

// importances ascend.
var importances = []string{
	"JOB_MESSAGE_IMPORTANCE_UNKNOWN", "JOB_MESSAGE_DEBUG", "JOB_MESSAGE_DETAILED",
	"JOB_MESSAGE_BASIC", "JOB_MESSAGE_WARNING", "JOB_MESSAGE_ERROR",
}

// messages gives one message for each state that the job has entered, oldest first.
func (s *Service) messages(r *core.Request) (any, error) {
	job, err := s.mustFind(r)
	if err != nil {
		return nil, err
	}
	least := slices.Index(importances, cmp.Or(r.Query.Get("minimumImportance"), importances[0]))
	if least < 0 {
		return nil, core.Errorf(core.InvalidArgument,
			"Invalid value at 'minimum_importance': %q", r.Query.Get("minimumImportance"))
	}
	period, err := parseSpan(r, "")
	if err != nil {
		return nil, err
	}
	var found []*df.JobMessage
	for i, t := range job.History {
		m := &df.JobMessage{
			Id: fmt.Sprintf("%s-%06d", job.ID, i), Time: timestamp(t.Time),
			MessageImportance: "JOB_MESSAGE_BASIC", MessageText: fmt.Sprintf("The job entered %s.", t.State),
		}
		if t.State == Failed {
			m.MessageImportance, m.MessageText = "JOB_MESSAGE_ERROR", job.failure()
		}
		if slices.Index(importances, m.MessageImportance) >= least && period.holds(t.Time) {
			found = append(found, m)
		}
	}
	page, next, err := core.Page(r, paging, found, func(m *df.JobMessage) core.Key { return core.Key{Name: m.Id} })
	return &df.ListJobMessagesResponse{JobMessages: page, NextPageToken: next}, err
}

func (j *Job) failure() string {
	switch {
	case j.Script.Error != "":
		return j.Script.Error
	case j.Replaces != "" && j.neverRan():
		return "Workflow failed. Causes: The new job is not compatible with " + j.Replaces +
			". The original job has not been aborted."
	}
	return "Workflow failed. Causes: The pipeline of " + j.Template + " raised an exception."
}
