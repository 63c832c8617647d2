package workflows

import (
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/hawser-dev/hawser/api"
)

const (
	// idleTicks is how many ticks in a row a Watch may find no resource, with no join, before it ends.
	idleTicks = 10
	// alertTicks is how many ticks list the resources after news. A worker sends news once in an interval at most, and
	// what it stands for takes a moment to reach visibility.
	alertTicks = 3
	// A list that keeps failing stretches the interval to at most 1<<longestStretch times its length.
	longestStretch = 3
	pollTimeout    = 15 * time.Minute
)

// watchWorkflow polls one scope for all the resources in it.
func watchWorkflow(ctx workflow.Context, watch api.WatchInput) error {
	if watch.LastGood.IsZero() {
		watch.LastGood = workflow.Now(ctx)
	}
	if err := workflow.SetQueryHandler(ctx, api.QueryLastGoodPoll, func() (time.Time, error) { return watch.LastGood, nil }); err != nil {
		return err
	}
	joins := workflow.GetSignalChannel(ctx, api.SignalJoin)
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: pollTimeout, HeartbeatTimeout: heartbeatTimeout, Summary: "List the collection and wake what has changed",
		RetryPolicy: &temporal.RetryPolicy{MaximumInterval: 30 * time.Second},
	})
	for {
		var tick api.Tick
		if err := workflow.ExecuteActivity(ctx, api.ActivityPoll, watch).Get(ctx, &tick); err != nil {
			return err
		}
		watch = afterTick(watch, tick, workflow.Now(ctx))
		summary := fmt.Sprintf("%d watched, %d listed, %d woken", tick.Watched, tick.Listed, tick.Woken)
		if tick.Problem != nil {
			summary = "the list failed, so nobody was woken: " + tick.Problem.Message
		}
		interval := time.Duration(tick.Interval) << min(watch.FailedTicks, longestStretch)
		if err := workflow.NewTimerWithOptions(ctx, interval, workflow.TimerOptions{Summary: summaryOf(summary)}).Get(ctx, nil); err != nil {
			return err
		}
		for news := false; joins.ReceiveAsync(&news); {
			if watch.EmptyTicks = 0; news {
				watch.Alert, watch.Agreed = alertTicks, api.Agreement{}
			}
		}
		switch {
		case watch.EmptyTicks >= idleTicks:
			return nil
		case dueToRollOver(ctx):
			return workflow.NewContinueAsNewError(ctx, api.WorkflowWatch, watch)
		}
	}
}

func afterTick(watch api.WatchInput, tick api.Tick, now time.Time) api.WatchInput {
	next := api.WatchInput{Scope: watch.Scope, LastGood: now, Alert: max(watch.Alert-1, 0)}
	if next.Alert == 0 {
		next.Agreed = tick.Agreed
	}
	if tick.Watched == 0 {
		next.EmptyTicks = watch.EmptyTicks + 1
	}
	if tick.Problem != nil {
		next.FailedTicks, next.LastGood = watch.FailedTicks+1, watch.LastGood
	}
	return next
}
