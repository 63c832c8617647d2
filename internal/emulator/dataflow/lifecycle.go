package dataflow

import (
	"fmt"
	"time"
)

const retention = 30 * 24 * time.Hour

// newJob returns a job that is not yet part of the service.
func (s *Service) newJob(l Launch, state State) *Job {
	// Creation times never tie, even on a clock that stands still, so "the newest job" always has a meaning.
	created := s.host.Now().Truncate(time.Microsecond)
	if !created.After(s.lastCreated) {
		created = s.lastCreated.Add(time.Microsecond)
	}
	job := &Job{
		Launch: l, State: state, Created: created, Labels: s.labels(l),
		History: []Transition{{state, s.host.Now()}},
	}
	for job.ID == "" || s.jobs[job.ID] != nil {
		job.ID = fmt.Sprintf("%s-%d", created.Format("2006-01-02_15_04_05"), 1e18+s.host.Rand().Int64N(8e18))
	}
	return job
}

func (s *Service) add(job *Job) {
	s.index(job)
	s.save(job)
}

func (s *Service) save(job *Job) {
	s.host.Put(job.ID, job)
	s.schedule(job)
}

func (s *Service) enter(job *Job, state State) {
	if state == Running && job.neverRan() && job.Replaces != "" && !s.takeOver(job) && s.switches.OrphanedReplacementFails {
		state, job.Script.Error = Failed, "The job that this one was to replace has ended."
	}
	job.State = state
	job.History = append(job.History, Transition{state, s.host.Now()})
	if state.Terminal() {
		s.liveJobs[job.Project]--
	}
	s.save(job)
}

// takeOver ends the jobs that a replacement stands in for, and reports whether there were any.
func (s *Service) takeOver(job *Job) bool {
	successor := job
	for old := s.jobs[job.Replaces]; old != nil; old = s.jobs[old.Replaces] {
		if !old.State.Terminal() && old.State != Cancelling {
			old.ReplacedBy, successor = successor.ID, old
			s.enter(old, Updated)
		}
	}
	return successor != job
}

// schedule sets the timer for what the job does next by itself.
func (s *Service) schedule(job *Job) {
	job.plan++
	plan := job.plan
	after := func(d time.Duration, act func()) {
		// A hold may have kept the job past its time, and history must not be backdated.
		due := job.since().Add(d)
		if plan > 1 && due.Before(s.host.Now()) {
			due = s.host.Now()
		}
		s.host.At(due, func() {
			if job.plan == plan {
				act()
			}
		})
	}
	if job.State.Terminal() {
		after(retention, func() { s.forget(job) })
	} else if next, wait := s.next(job); next != "" {
		after(wait, func() { s.enter(job, next) })
	}
}

// next returns the state that a live job reaches unasked, if any, and how long its present one lasts.
func (s *Service) next(job *Job) (State, time.Duration) {
	step := s.host.Step()
	switch {
	case job.State == job.Script.HoldIn:
		return "", 0
	case job.State == job.Script.FailIn, job.templateSays("fails") && job.State == s.failingState(job):
		return Failed, step
	case job.State == Running && job.Streaming():
		return "", 0
	case job.State == Draining && job.templateSays("stuck"):
		if s.switches.DrainDeadline > 0 {
			return Cancelled, s.switches.DrainDeadline
		}
		return "", 0
	}
	return usualMoves[job.State], step
}

var usualMoves = map[State]State{
	Queued: Pending, Pending: Running, Running: Done, Draining: Drained, Cancelling: Cancelled,
}

func (s *Service) failingState(job *Job) State {
	if job.Flex && s.switches.FlexFailsWhileQueued {
		return Queued
	}
	return Pending
}
