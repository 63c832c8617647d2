package workflows

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/internal/decide"
)

const month = 30 * 24 * time.Hour

// eventsPerRound is more than one pass or tick adds to a history: an activity, two workflow tasks, a timer and two upserts.
const eventsPerRound = 16

// simulation runs one workflow through its continue-as-new chain in skipped time.
type simulation struct {
	t      *testing.T
	now    time.Time
	env    *testsuite.TestWorkflowEnvironment
	rounds int
	// longestRun and largestState are the most rounds in one run, and the most bytes carried between two.
	longestRun, largestState int
}

// round counts one activity. The test environment keeps no history, so its length is worked out.
func (s *simulation) round() {
	s.rounds++
	s.longestRun = max(s.longestRun, s.rounds)
	s.env.SetCurrentHistoryLength(s.rounds * eventsPerRound)
}

// run gives true if the chain is still going at the end.
func (s *simulation) run(length time.Duration, workflowType string, input any, name string, function any) bool {
	s.now = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for end := s.now.Add(length); s.now.Before(end); s.now = s.env.Now() {
		var suite testsuite.WorkflowTestSuite
		suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
		s.env, s.rounds = suite.NewTestWorkflowEnvironment(), 0
		s.env.SetStartTime(s.now)
		Register(s.env)
		s.env.RegisterActivityWithOptions(function, activity.RegisterOptions{Name: name})
		s.env.ExecuteWorkflow(workflowType, input)
		next, continued := errors.AsType[*workflow.ContinueAsNewError](s.env.GetWorkflowError())
		if !continued {
			require.NoError(s.t, s.env.GetWorkflowError())
			s.now = s.env.Now()
			return false
		}
		var carried json.RawMessage
		require.NoError(s.t, converter.GetDefaultDataConverter().FromPayloads(next.Input, &carried))
		input, s.largestState = carried, max(s.largestState, len(carried))
	}
	return true
}

func (s *simulation) requireBounded() {
	assert.LessOrEqual(s.t, s.longestRun*eventsPerRound, longestHistory+3*eventsPerRound)
	assert.Less(s.t, s.largestState, 8<<10)
}

func TestAMonthLeavesAResourcesHistoryBounded(t *testing.T) {
	for name, test := range map[string]struct {
		watched   bool
		state     api.JobState
		mostReads int
	}{
		"watched":            {true, api.JobRunning, 200},
		"polling for itself": {false, api.JobRunning, 3500},
		"an endless drain":   {true, api.JobDraining, 3500},
	} {
		t.Run(name, func(t *testing.T) {
			resource := &api.Resource{Object: api.Object{Kind: api.KindDataflowJob, Name: "a"}, Spec: json.RawMessage(`{}`)}
			state := decide.State{Resource: resource, Memory: api.Memory{JobID: "1"}}
			s, reads := &simulation{t: t}, 0
			assert.True(t, s.run(month, api.WorkflowResource, state, api.ActivityObserve, func(context.Context, api.ObserveInput) (api.Observation, error) {
				s.round()
				reads++
				return api.Observation{
					Jobs:   &api.Jobs{Seen: []api.Job{{ID: "1", State: test.state}}},
					Tuning: api.Tuning{PollInterval: api.Duration(15 * time.Minute), Watched: test.watched},
				}, nil
			}))
			s.requireBounded()
			assert.Less(t, reads, test.mostReads)
		})
	}
}

func TestAMonthLeavesAWatchsHistoryBounded(t *testing.T) {
	s := &simulation{t: t}
	assert.True(t, s.run(month, api.WorkflowWatch, api.WatchInput{Scope: "s"}, api.ActivityPoll, func(context.Context, api.WatchInput) (api.Tick, error) {
		s.round()
		return api.Tick{Watched: 1, Interval: api.Duration(15 * time.Minute)}, nil
	}))
	s.requireBounded()
}

func TestAWatchEndsAfterTenEmptyTicks(t *testing.T) {
	s := &simulation{t: t}
	assert.False(t, s.run(month, api.WorkflowWatch, api.WatchInput{Scope: "s"}, api.ActivityPoll, func(context.Context, api.WatchInput) (api.Tick, error) {
		s.round()
		return api.Tick{Interval: api.Duration(time.Minute)}, nil
	}))
	assert.Equal(t, 10, s.rounds)
}

func TestAResourceThatManagesNothingEndsByItself(t *testing.T) {
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for stamp, life := range map[time.Time]time.Duration{{}: emptyLife, start: api.RequestLifetime} {
		s := &simulation{t: t}
		assert.False(t, s.run(month, api.WorkflowResource, decide.State{Requests: decide.Requests{Stamp: stamp}}, api.ActivityObserve, func() error { return nil }))
		assert.Equal(t, life, s.now.Sub(start))
	}
}

func TestMarkdownKeepsTextAsText(t *testing.T) {
	assert.Equal(t, `\[a\](b) \<img\>  \[31m \*x\*`, markdown("[a](b) <img>\n\x1b[31m *x*", 100))
	assert.LessOrEqual(t, len(summaryOf(string(make([]byte, 1000))+"é")), 200)
}

func TestAResetIsCarriedOverARollOver(t *testing.T) {
	state := decide.State{Resource: &api.Resource{Object: api.Object{Kind: api.KindDataflowJob, Name: "a"}, Spec: json.RawMessage(`{}`)}}
	var suite testsuite.WorkflowTestSuite
	env := suite.NewTestWorkflowEnvironment()
	Register(env)
	env.SetContinueAsNewSuggested(true)
	env.RegisterActivityWithOptions(func(_ context.Context, input api.ObserveInput) (api.Observation, error) {
		seen := api.Observation{Jobs: &api.Jobs{}, Tuning: fallbackTuning}
		if input.Run != "after" {
			seen.Reset = &api.Reset{Run: "after", At: time.Now()}
		}
		return seen, nil
	}, activity.RegisterOptions{Name: api.ActivityObserve})
	env.ExecuteWorkflow(api.WorkflowResource, state)

	next, continued := errors.AsType[*workflow.ContinueAsNewError](env.GetWorkflowError())
	require.True(t, continued)
	require.NoError(t, converter.GetDefaultDataConverter().FromPayloads(next.Input, &state))
	assert.Equal(t, api.ReasonReset, state.View.Condition.Reason)
}

func TestAPreviewOfAnApplyWithoutAManifestIsRefused(t *testing.T) {
	_, err := (&resource{}).preview(nil, api.Preview{Verb: api.VerbApply})
	assert.ErrorContains(t, err, "apply needs a manifest")
}
