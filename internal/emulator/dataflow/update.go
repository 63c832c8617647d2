package dataflow

import (
	"cmp"
	"strings"

	df "google.golang.org/api/dataflow/v1b3"

	"github.com/hawser-dev/hawser/internal/emulator/core"
)

func (s *Service) describeUpdate(r *core.Request, call *core.Call) {
	s.describeJob(r, call)
	var body df.Job
	if core.Decode(r.Body, &body) == nil {
		call.Verb = cmp.Or(stopVerbs[State(body.RequestedState)], call.Verb)
	}
}

var stopVerbs = map[State]string{Cancelled: VerbCancel, Drained: VerbDrain, Draining: VerbDrain}

func (s *Service) update(r *core.Request) (any, error) {
	var body df.Job
	if err := core.Decode(r.Body, &body); err != nil {
		return nil, err
	}
	mask, verb, job := r.Query.Get("updateMask"), stopVerbs[State(body.RequestedState)], s.find(r)
	var err error
	switch {
	case mask != "" && body.RequestedState != "":
		err = core.Errorf(core.InvalidArgument, "Cannot update both state and mask.")
	case job == nil:
		err = core.Errorf(core.NotFound, "Could not cancel workflow; user does not have sufficient permissions "+
			"on project: %s, or the job does not exist in the project.", r.PathValue("project"))
	case mask != "":
		err = s.applyMask(job, mask, &body)
	case verb == VerbCancel:
		err = s.cancel(job)
	case verb == VerbDrain:
		err = s.drain(job)
	default:
		err = core.Errorf(core.InvalidArgument, "Invalid requested state %q.", body.RequestedState)
	}
	// This is all that production answers, for streaming jobs too.
	return &df.Job{Type: typeBatch}, err
}

func (s *Service) cancel(job *Job) error {
	switch {
	case job.State.Terminal():
		return terminated(job)
	case job.State == Cancelling:
	case job.State == Pending, job.State == Queued && s.switches.RefuseCancelWhileQueued:
		return core.Errorf(core.FailedPrecondition, "Job is not yet ready for canceling. Please retry in a few minutes.")
	case job.State == Queued:
		s.stop(job, Cancelled, Cancelled)
	default:
		s.stop(job, Cancelled, Cancelling)
	}
	return nil
}

func (s *Service) drain(job *Job) error {
	switch {
	case !job.Streaming():
		return core.Errorf(core.InvalidArgument,
			"Job %s is not a streaming workflow. Only streaming workflows can be drained.", job.ID)
	case job.State.Terminal():
		return terminated(job)
	case job.State == Running:
		s.stop(job, Drained, Draining)
	case job.State == Draining, job.State == Cancelling && s.switches.AcceptDrainWhileCancelling:
	case job.State.starting() && s.switches.EarlyDrainIsInvalid:
		return core.Errorf(core.InvalidArgument, "Invalid state transition from %s to %s.", job.State, Draining)
	case job.State.starting():
		return core.Errorf(core.FailedPrecondition, "Job is not yet ready for draining. Please retry in a few minutes.")
	default:
		return core.Errorf(core.FailedPrecondition, "Cannot drain a job in state %s.", job.State)
	}
	return nil
}

func (s *Service) stop(job *Job, requested, next State) {
	job.RequestedState = requested
	s.enter(job, next)
}

func terminated(job *Job) error {
	return core.Errorf(core.FailedPrecondition,
		"Workflow modification failed. Causes: Job has terminated in state %s.", strings.TrimPrefix(string(job.State), "JOB_STATE_"))
}

// applyMask changes all that the mask names, or nothing.
func (s *Service) applyMask(job *Job, mask string, body *df.Job) error {
	tuning, archived := job.Tuning, job.Archived
	params := cmp.Or(body.RuntimeUpdatableParams, &df.RuntimeUpdatableParams{})
	for path := range strings.SplitSeq(mask, ",") {
		allowed := job.State == Running && job.Streaming() && job.usesStreamingEngine()
		need := "a running Streaming Engine job"
		// Google takes a path in snake case or camel case.
		switch strings.ToLower(strings.ReplaceAll(path, "_", "")) {
		case "runtimeupdatableparams.maxnumworkers":
			tuning.MaxWorkers = params.MaxNumWorkers
		case "runtimeupdatableparams.minnumworkers":
			tuning.MinWorkers = params.MinNumWorkers
		case "runtimeupdatableparams.workerutilizationhint":
			tuning.UtilizationHint = params.WorkerUtilizationHint
		case "jobmetadata.userdisplayproperties.archived":
			archived = body.JobMetadata != nil && body.JobMetadata.UserDisplayProperties["archived"] == "true"
			allowed, need = job.State.Terminal(), "a job that has ended"
		default:
			return core.Errorf(core.InvalidArgument, "Invalid update mask path %q.", path)
		}
		if !allowed {
			return core.Errorf(core.FailedPrecondition, "%s can be updated only on %s.", path, need)
		}
	}
	if err := tuning.validate(); err != nil {
		return err
	}
	if tuning != job.Tuning || archived != job.Archived {
		job.Tuning, job.Archived = tuning, archived
		s.save(job)
	}
	return nil
}

func (t Tuning) validate() error {
	switch {
	case t.MinWorkers < 0 || t.MaxWorkers < 0 || t.MaxWorkers > 0 && t.MinWorkers > t.MaxWorkers:
		return core.Errorf(core.InvalidArgument, "Invalid range of workers: %d to %d.", t.MinWorkers, t.MaxWorkers)
	case t.UtilizationHint != 0 && (t.UtilizationHint < 0.1 || t.UtilizationHint > 0.9):
		return core.Errorf(core.InvalidArgument, "worker_utilization_hint must be from 0.1 to 0.9.")
	}
	return nil
}
