package workflows

import (
	"cmp"
	"slices"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/hawser-dev/hawser/api"
)

const (
	// largestWait is how many resources one activity waits for. More take turns.
	largestWait = 1000
	longestWait = 6 * time.Hour
)

// patience says how long to wait for news, and whether there is anything left to wait for.
// The timeout runs only once nothing more can start, so that it never cuts a staged rollout short.
func (r *rollout) patience(ctx workflow.Context) (time.Duration, bool) {
	now := workflow.Now(ctx)
	deadline := workflow.GetInfo(ctx).WorkflowStartTime.Add(api.RequestLifetime)
	if len(r.queued) == 0 || r.halted() {
		if r.pace.NoWait {
			return 0, false
		}
		deadline = r.lastStart.Add(cmp.Or(time.Duration(r.pace.Timeout), api.DefaultTimeout))
	}
	if len(r.soaking) > 0 {
		return min(r.soaking[0].soak.until.Sub(now), longestWait), true
	}
	return min(deadline.Sub(now), longestWait), len(r.awaited) > 0 && deadline.After(now)
}

func (r *rollout) await(ctx workflow.Context, limit time.Duration) error {
	if len(r.awaited) == 0 {
		return workflow.NewTimerWithOptions(ctx, limit, workflow.TimerOptions{Summary: summaryOf("soak: " + describeItems(r.soaking))}).Get(ctx, nil)
	}
	// Reports come ever more rarely, so that a long wait makes a short history.
	reportAfter := max(workflow.Now(ctx).Sub(r.began)/8, time.Second)
	turn := r.awaited[:min(len(r.awaited), largestWait)]
	others := r.awaited[len(turn):]
	if len(others) > 0 {
		limit = min(limit, reportAfter)
	}
	input := api.AwaitInput{
		Limit: api.Duration(limit), ReportAfter: api.Duration(reportAfter),
		First: r.pace.MaxInFlight > 0 && (len(r.queued) > 0 || r.pace.Soak > 0) && !inWaves(ctx),
	}
	for _, item := range turn {
		input.Awaited = append(input.Awaited, api.Awaited{ID: item.ID, Request: item.command.Request, Known: item.known})
	}
	var replies api.Replies
	if err := workflow.ExecuteActivity(messaging(ctx, "wait for "+describeItems(turn), limit), api.ActivityAwait, input).Get(ctx, &replies); err != nil {
		return err
	}
	answered := map[*item]bool{}
	for _, reply := range replies.Replies {
		answered[turn[reply.Index]] = !r.record(ctx, turn[reply.Index], reply)
	}
	r.awaited = slices.DeleteFunc(slices.Concat(others, turn), func(item *item) bool { return answered[item] })
	return nil
}
