package workflows

import (
	"context"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/mock"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"

	"github.com/hawser-dev/hawser/api"
)

func TestARolloutThatRunsOutOfTimeSaysSo(t *testing.T) {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	env := suite.NewTestWorkflowEnvironment()
	Register(env)
	env.RegisterActivityWithOptions(func(context.Context, api.HandOffInput) (api.Replies, error) {
		return api.Replies{Replies: []api.Reply{{Result: api.Result{Outcome: api.OutcomePending}}}}, nil
	}, activity.RegisterOptions{Name: api.ActivityHandOff})
	env.RegisterActivityWithOptions(func(context.Context, api.AwaitInput) (api.Replies, error) {
		return api.Replies{}, nil
	}, activity.RegisterOptions{Name: api.ActivityAwait})
	env.OnActivity(api.ActivityAwait, mock.Anything, mock.Anything).After(longestWait).Return(api.Replies{}, nil)

	request := api.TargetRequest{IDs: []string{"projects/p/locations/r/jobs/a", "projects/p/locations/r/jobs/b"}}
	request.MaxInFlight = 1
	env.ExecuteWorkflow(api.WorkflowDrain, request)
	var report api.Report
	require.NoError(t, env.GetWorkflowResult(&report))
	require.Len(t, report.Results, 2)
	assert.Equal(t, api.OutcomePending, report.Results[0].Outcome)
	assert.Equal(t, api.ReasonNotReached, report.Results[1].Reason)
	assert.Contains(t, report.Results[1].Message, "seven days")
}
