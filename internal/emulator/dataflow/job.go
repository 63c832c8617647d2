package dataflow

import (
	"maps"
	"slices"
	"strings"
	"time"

	df "google.golang.org/api/dataflow/v1b3"
)

// State is a job's currentState.
type State string

// States of a job. Only Service.SetState and Service.Seed lead to the last five.
const (
	Queued     State = "JOB_STATE_QUEUED"
	Pending    State = "JOB_STATE_PENDING"
	Running    State = "JOB_STATE_RUNNING"
	Draining   State = "JOB_STATE_DRAINING"
	Cancelling State = "JOB_STATE_CANCELLING"
	Done       State = "JOB_STATE_DONE"
	Failed     State = "JOB_STATE_FAILED"
	Cancelled  State = "JOB_STATE_CANCELLED"
	Updated    State = "JOB_STATE_UPDATED"
	Drained    State = "JOB_STATE_DRAINED"
	Stopped    State = "JOB_STATE_STOPPED"
	Unknown    State = "JOB_STATE_UNKNOWN"
	Pausing    State = "JOB_STATE_PAUSING"
	Paused     State = "JOB_STATE_PAUSED"
	CleaningUp State = "JOB_STATE_RESOURCE_CLEANING_UP"
)

// Terminal reports whether a job in this state has ended.
func (s State) Terminal() bool { return s.oneOf(Done, Failed, Cancelled, Updated, Drained) }

func (s State) starting() bool             { return s.oneOf(Stopped, Queued, Pending) }
func (s State) oneOf(states ...State) bool { return slices.Contains(states, s) }

// Environment serves for both kinds of template, as a classic one's adds only bypassTempDirValidation.
// Labels go in its AdditionalUserLabels.
type Environment = df.FlexTemplateRuntimeEnvironment

// Launch is what a job was asked to be, whichever method launched it.
type Launch struct {
	Project              string
	Region               string
	Name                 string
	Flex                 bool
	Template             string
	Parameters           map[string]string `json:",omitempty"`
	Environment          Environment
	Update               bool              `json:",omitempty"`
	TransformNameMapping map[string]string `json:",omitempty"`
	// Body is the request as it was received; empty for a seeded job.
	Body string `json:",omitempty"`
}

// Streaming reports whether the template is a streaming one, which its path decides.
func (l Launch) Streaming() bool {
	return !l.templateSays("batch") && !l.templateSays("word_count") && !l.templateSays("file_format_conversion")
}

func (l Launch) templateSays(word string) bool {
	return strings.Contains(strings.ToLower(l.Template), word)
}

func (l Launch) isIn(project, region string) bool { return l.Project == project && l.Region == region }

func (l Launch) usesStreamingEngine() bool {
	return l.Environment.EnableStreamingEngine || l.Parameters["enableStreamingEngine"] == "true" ||
		slices.Contains(l.Environment.AdditionalExperiments, "enable_streaming_engine")
}

func (l Launch) clone() Launch {
	l.Parameters = maps.Clone(l.Parameters)
	l.TransformNameMapping = maps.Clone(l.TransformNameMapping)
	l.Environment.AdditionalUserLabels = maps.Clone(l.Environment.AdditionalUserLabels)
	l.Environment.AdditionalExperiments = slices.Clone(l.Environment.AdditionalExperiments)
	l.Environment.AdditionalPipelineOptions = slices.Clone(l.Environment.AdditionalPipelineOptions)
	return l
}

// Script makes a job depart from its usual course.
type Script struct {
	// HoldIn keeps the job in this state until Release. Requests to stop it still work where the state allows.
	HoldIn State `json:",omitempty"`
	// FailIn makes the job go from this state to FAILED, after a step and any hold.
	FailIn State `json:",omitempty"`
	// Error is the message that a failed job reports.
	Error string `json:",omitempty"`
}

// Tuning holds the runtimeUpdatableParams. Zero is unset.
type Tuning struct {
	MinWorkers      int64   `json:",omitempty"`
	MaxWorkers      int64   `json:",omitempty"`
	UtilizationHint float64 `json:",omitempty"`
}

// Transition is a job's entry into a state.
type Transition struct {
	State State
	Time  time.Time
}

// Job is all that the emulator knows of a job, which is more than the API tells.
type Job struct {
	Launch
	ID      string
	State   State
	Created time.Time
	// History ends with the present state.
	History []Transition
	// Labels include those that the service adds.
	Labels         map[string]string
	RequestedState State  `json:",omitempty"`
	Replaces       string `json:",omitempty"`
	ReplacedBy     string `json:",omitempty"`
	Tuning         Tuning `json:",omitzero"`
	Archived       bool   `json:",omitempty"`
	Script         Script `json:",omitzero"`
	Seeded         bool   `json:",omitempty"`

	// plan counts calls of schedule, so that an outdated timer can tell.
	plan int
}

func (j *Job) since() time.Time { return j.History[len(j.History)-1].Time }

func (j *Job) neverRan() bool {
	return !slices.ContainsFunc(j.History, func(t Transition) bool { return t.State == Running })
}

func (j *Job) snapshot() Job {
	copied := *j
	copied.Launch = j.clone()
	copied.History = slices.Clone(j.History)
	copied.Labels = maps.Clone(j.Labels)
	copied.plan = 0
	return copied
}

func byAge(a, b *Job) int { return a.Created.Compare(b.Created) }
