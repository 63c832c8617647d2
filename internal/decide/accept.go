package decide

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hawser-dev/hawser/api"
)

// Accept records a command, or refuses it. The result is pending when the workflow has yet to act on it.
// The command must have a request ID, and for an apply a Resource. Its selector is the caller's to check.
func Accept(state State, verb api.Verb, command api.Command, now time.Time) (State, api.Result) {
	if answer, ok := state.answerTo(command.Request); ok {
		return state, answer.Result
	}
	unstamped := command.Stamp.IsZero()
	if unstamped {
		command.Stamp = now
	}
	if refusal, refused := state.refuse(verb, command, now); refused {
		return state, refusal
	}
	if !command.Stamp.Before(state.Requests.Stamp) {
		state.Requests.Stamp, state.Requests.Unstamped = command.Stamp, unstamped
	}
	if state.Resource == nil && verb == api.VerbDelete {
		// The stamp is kept all the same, so that an older apply that is still on its way creates nothing.
		state.Requests.LastVerb = verb
		return state, api.Unmanaged(state.ID, verb)
	}
	outcome := state.take(verb, command, now)
	if verb == api.VerbHold {
		return state, state.result(outcome)
	}
	// A person has asked, so whatever failed is worth another try at once. Quota is not theirs to waive.
	if problem := state.Retry.Problem; problem == nil || problem.Class != api.ProblemQuota {
		state.Retry = Retry{}
	}
	state.View.Stirred = now
	state.Requests.Last, state.Requests.LastVerb = command.Request, verb
	state.Requests.Open = append(slices.Clone(state.Requests.Open), Request{ID: command.Request, Verb: verb, Outcome: outcome})
	return state, state.resultOf(api.OutcomePending, "", "")
}

// Preview says what Accept would lead to, as far as is known without a look at the cloud.
func Preview(state State, verb api.Verb, command api.Command, now time.Time) api.Result {
	command.Request = "preview"
	after, result := Accept(state, verb, command, now)
	if result.Outcome != api.OutcomePending {
		return result
	}
	outcome := after.Requests.Open[len(after.Requests.Open)-1].Outcome
	outcome, message := after.foresee(verb, outcome, state)
	return after.resultOf(outcome, "", message)
}

func (s State) refuse(verb api.Verb, command api.Command, now time.Time) (api.Result, bool) {
	fail := func(reason api.Reason, format string, args ...any) (api.Result, bool) {
		return s.resultOf(api.OutcomeFailed, reason, fmt.Sprintf(format, args...)), true
	}
	managed := s.Resource != nil
	switch {
	case managed && command.Owner != nil && !s.answersTo(*command.Owner):
		result := api.Unmanaged(s.ID, verb)
		result.Message = fmt.Sprintf("this cloud resource belongs to %s, so nothing was touched", s.Resource.Object)
		return result, true
	case !managed && verb != api.VerbApply && verb != api.VerbDelete:
		return api.Unmanaged(s.ID, verb), true
	case verb == api.VerbApply:
		if conflict := s.conflict(command); conflict != "" {
			return fail(api.ReasonManagementConflict, "%s", conflict)
		}
	case managed && command.Set != "" && command.Set != s.Set:
		return s.resultOf(api.OutcomeSkipped, api.ReasonNotSelected, fmt.Sprintf("it is no longer in set %q", command.Set)), true
	}
	switch {
	case now.Sub(command.Stamp) > api.RequestLifetime:
		return fail(api.ReasonSuperseded, "the request is more than seven days old; make it again")
	case command.Stamp.Before(s.Requests.Stamp) && !s.repeats(verb, command):
		return fail(api.ReasonSuperseded, "a newer request, made at %s, has already been accepted", s.Requests.Stamp.UTC().Format(time.RFC3339))
	case len(s.Requests.Open) >= maxOpen && verb == s.Requests.LastVerb && verb != api.VerbApply:
		return fail(api.ReasonNotApplicable, "%d requests are already waiting for this resource", maxOpen)
	case managed && verb == api.VerbLabel && s.View.Unlabelled && isVirtualCluster(*s.Resource):
		return s.resultOf(api.OutcomeSkipped, api.ReasonNotApplicable, "Dataproc takes no labels on a virtual cluster, so it is left as it is"), true
	case managed && s.senseless(verb) != "":
		return fail(api.ReasonNotApplicable, "%s", s.senseless(verb))
	}
	return api.Result{}, false
}

// answersTo reports whether an object owns the resource, or will once the delete under way has ended.
func (s State) answersTo(object api.Object) bool {
	return object == s.Resource.Object || s.Intent.Queued != nil && object == s.Intent.Queued.Resource.Object
}

// repeats reports whether an older command asks for just what the newest one did, so that their order cannot matter.
func (s State) repeats(verb api.Verb, command api.Command) bool {
	if verb != s.Requests.LastVerb {
		return false
	}
	if verb == api.VerbDelete {
		return s.Resource == nil
	}
	return verb == api.VerbApply && s.Resource != nil && !s.Intent.Delete && command.Resource.Digest() == s.Resource.Digest() &&
		command.AcquireOnly == s.Intent.AcquireOnly && (command.Set == "" || command.Set == s.Set)
}

// conflict says why an apply may not have this cloud resource.
func (s State) conflict(command api.Command) string {
	owner, set := s.Resource, s.Set
	if s.Intent.Queued != nil {
		owner, set = s.Intent.Queued.Resource, s.Intent.Queued.Set
	} else if s.Intent.Delete && !s.Intent.DeleteBlocked {
		return ""
	}
	switch {
	case owner == nil:
		return ""
	case owner.Object != command.Resource.Object:
		return fmt.Sprintf("%s already manages %s; give this object another cloud name, or release that one with `hawser delete --abandon`", owner.Object, s.ID)
	case set != "" && command.Set != "" && set != command.Set && !command.TakeOver:
		return fmt.Sprintf("it belongs to set %q; apply with --take-over to move it to set %q", set, command.Set)
	}
	return ""
}

// senseless says why a verb cannot apply to this resource.
func (s State) senseless(verb api.Verb) string {
	kind, _ := api.KindNamed(s.Resource.Kind)
	batch := s.Job.Last.Type == api.JobTypeBatch
	switch {
	case (verb == api.VerbDrain || verb == api.VerbCancel) && kind.Service != api.Dataflow,
		verb == api.VerbRerun && kind.Service == api.Compute:
		return fmt.Sprintf("%s is for jobs, and this is a %s", verb, kind.Name)
	case verb == api.VerbDrain && batch:
		return cannotDrainBatch
	case s.Intent.Delete && (verb == api.VerbRerun || verb == api.VerbLabel):
		return "it is being deleted"
	case verb != api.VerbLabel:
		return ""
	case !kind.Labelled:
		return fmt.Sprintf("a %s has no labels in the cloud", kind.Name)
	case s.View.Unlabelled:
		return "Hawser sends no labels for it: labels are set to none"
	case batch:
		return "a batch job's labels are fixed at launch; change them in its manifest for the next run"
	}
	return ""
}

const cannotDrainBatch = "a batch job cannot be drained; let it finish, or use `hawser cancel`"

// take changes the intent, and gives the outcome so far.
func (s *State) take(verb api.Verb, command api.Command, now time.Time) api.Outcome {
	before, generation := s.Intent, s.Generation
	switch verb {
	case api.VerbApply:
		s.takeApply(command, now)
		return api.OutcomeUnchanged
	case api.VerbDelete:
		s.takeDelete(command)
	case api.VerbDrain, api.VerbCancel:
		s.takeStop(api.StopMode(verb))
	case api.VerbPause:
		s.Intent.Paused = true
	case api.VerbResume:
		s.takeResume()
	case api.VerbRerun:
		s.supersede(verb, api.VerbApply, api.VerbRerun, api.VerbResume, api.VerbLabel)
		s.Intent.Stop, s.Intent.Relaunch, s.Job.Rejected, s.Job.Restarts = "", true, nil, 0
		s.note(now, "rerun requested")
		return api.OutcomeUnchanged
	case api.VerbHold:
		s.Intent.Held = true
	case api.VerbLabel:
		s.takeLabels(command)
	}
	if s.Intent == before && s.Generation == generation {
		return api.OutcomeUnchanged
	}
	s.note(now, "%s requested", verb)
	return api.OutcomeUpdated
}

func (s *State) takeApply(command api.Command, now time.Time) {
	if s.Intent.Delete && !s.Intent.DeleteBlocked {
		if queued := s.Intent.Queued; queued != nil && (queued.Resource.Digest() != command.Resource.Digest() || len(s.Requests.Open) >= maxOpen) {
			s.supersede(api.VerbApply, api.VerbDelete, api.VerbCancel, api.VerbDrain)
		}
		s.Intent.Queued = &command
		return
	}
	if s.Resource == nil {
		s.Created = now
		s.show(api.Condition{Phase: api.PhaseWaiting, Reason: api.ReasonUpdating, Message: "looking for it in the cloud"}, now)
	}
	if s.Intent.Delete || len(s.Requests.Open) >= maxOpen {
		s.supersede(api.VerbApply)
	}
	if s.Resource == nil || s.Resource.Digest() != command.Resource.Digest() {
		if s.Resource != nil {
			s.supersede(api.VerbApply, api.VerbDrain, api.VerbCancel, api.VerbResume, api.VerbRerun)
		}
		s.Resource = command.Resource
		s.Generation++
		s.Job.Restarts = 0
		s.note(now, "generation %d applied", s.Generation)
	}
	s.Memory.References = nil
	if command.Set != "" {
		s.Set = command.Set
	}
	if s.Job.Rejected != nil && s.Job.Rejected.UntilApply {
		s.Job.Rejected = nil
	}
	s.Intent.Delete, s.Intent.Abandon, s.Intent.DeleteBlocked, s.Intent.Queued = false, false, false, nil
	s.Intent.Held, s.Intent.AcquireOnly = false, command.AcquireOnly
	s.takeSwitches()
}

// takeSwitches acts on the stopped and paused annotations. One that the manifest omits stays as it was.
func (s *State) takeSwitches() {
	if paused := s.Resource.Annotations[api.AnnotationPaused]; paused != "" {
		s.Intent.Paused = paused == "true"
	}
	switch stopped := s.Resource.Annotations[api.AnnotationStopped]; {
	case stopped == "true" && s.Intent.Stop == "":
		s.supersede(api.VerbApply, api.VerbApply, api.VerbLabel)
		s.Intent.Stop, s.Intent.StopDeclared, s.Intent.Relaunch = s.Resource.Policy().OnDelete, true, false
	case stopped == "false":
		s.endStop(api.VerbApply)
	}
}

func (s *State) takeDelete(command api.Command) {
	s.supersede(api.VerbDelete, api.VerbDelete, api.VerbDrain, api.VerbCancel)
	if command.Owner != nil && *command.Owner != s.Resource.Object {
		// It only withdraws the apply that waits. Its annotations are not for the job that is being deleted.
		s.Intent.Queued = nil
		return
	}
	resource := *s.Resource
	resource.Annotations = overlay(resource.Annotations, command.Annotations)
	s.Resource = &resource
	s.Intent.Delete, s.Intent.Queued, s.Intent.Relaunch, s.Intent.Held = true, nil, false, false
	s.Intent.Abandon = s.Intent.Abandon || command.Abandon || resource.Policy().Abandon
}

func (s *State) takeStop(mode api.StopMode) {
	if !s.Intent.Delete {
		s.supersede(api.Verb(mode), api.VerbDrain, api.VerbCancel)
	}
	s.Intent.StopDeclared = s.Intent.StopDeclared && s.Intent.Stop != ""
	stopped := s.Intent.Stop != "" && s.View.Condition.Phase == api.PhaseStopped
	if !stopped && s.Intent.Stop != api.StopCancel {
		s.Intent.Stop = mode
	}
	s.Intent.Relaunch = false
}

func (s *State) takeResume() {
	if s.Intent.Paused {
		s.Intent.Paused = false
	} else if !s.Intent.Delete {
		s.endStop(api.VerbResume)
	}
}

func (s *State) endStop(by api.Verb) {
	if s.Intent.Stop == "" {
		return
	}
	s.supersede(by, api.VerbApply, api.VerbLabel)
	s.Intent.Stop, s.Intent.Relaunch = "", !finished(s.Job.Last)
}

func (s *State) takeLabels(command api.Command) {
	resource := *s.Resource
	resource.Labels = overlay(resource.Labels, command.Labels)
	for _, key := range command.Remove {
		delete(resource.Labels, key)
	}
	if resource.Digest() != s.Resource.Digest() {
		s.Resource = &resource
		s.Generation++
	}
}

func overlay(base, over map[string]string) map[string]string {
	merged := map[string]string{}
	maps.Copy(merged, base)
	maps.Copy(merged, over)
	return merged
}
