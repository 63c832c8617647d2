package activities

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"golang.org/x/sync/singleflight"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/starter"
)

const (
	// wakeGap bounds the rate of wakes, and so of the reads that they cause, when a whole scope changes at once.
	wakeGap = 10 * time.Millisecond
	// listGap is a namespace's share of time for one page of visibility: half of Temporal's default of ten a second.
	listGap        = 200 * time.Millisecond
	visibilityPage = 1000
	// longestAgreement is how many ticks in a row may skip the resources, in case word of a change went astray.
	longestAgreement = 9
)

// watches is what this worker knows of the Watch workflows.
type watches struct {
	joining singleflight.Group
	// joined has the time of the last signal of each kind for each scope.
	joined sync.Map

	mutex sync.Mutex
	pages map[string]int
}

// joinWatch makes sure that a scope is polled, and that its Watch hears of news. One signal serves for a poll interval.
// If it fails, the resource polls for itself.
func (a *activities) joinWatch(ctx context.Context, scope string, news bool) bool {
	key := fmt.Sprint(scope, " ", news)
	_, err, _ := a.watches.joining.Do(key, func() (any, error) {
		if sent, ok := a.watches.joined.Load(key); ok && time.Since(sent.(time.Time)) < time.Duration(a.Tuning.PollInterval) {
			return nil, nil
		}
		began := time.Now()
		_, err := a.Temporal.SignalWithStartWorkflow(ctx, api.WatchID(scope), api.SignalJoin, news,
			client.StartWorkflowOptions{TaskQueue: api.TaskQueue, StaticSummary: "Polls one collection for all its resources"},
			api.WorkflowWatch, api.WatchInput{Scope: scope})
		if err == nil {
			a.watches.joined.Store(key, began)
		}
		return nil, err
	})
	return err == nil
}

// shortestTick notes how many pages a scope takes, and gives the interval at which all scopes together stay within their share.
func (w *watches) shortestTick(scope string, resources int) time.Duration {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.pages == nil {
		w.pages = map[string]int{}
	}
	w.pages[scope] = resources/visibilityPage + 1
	if resources == 0 {
		delete(w.pages, scope)
	}
	total := 0
	for _, pages := range w.pages {
		total += pages
	}
	return time.Duration(total) * listGap
}

// poll is one tick of a Watch. It compares the cloud with what the resources last saw, and so also finds what changed
// while no worker ran.
func (a *activities) poll(ctx context.Context, input api.WatchInput) (api.Tick, error) {
	defer keepAlive(ctx)()
	listCloud := sync.OnceValues(func() (map[string]string, *api.Problem) { return a.Cloud.List(ctx, input.Scope, false) })
	if agreed := input.Agreed; agreed.Digest != "" && agreed.Ticks < longestAgreement && a.Tuning.Watched {
		if live, problem := listCloud(); problem == nil && api.DigestOf(live) == agreed.Digest {
			agreed.Ticks++
			return api.Tick{Watched: agreed.Watched, Listed: len(live), Agreed: agreed, Interval: a.tickInterval(input.Scope, agreed.Watched)}, nil
		}
	}
	resources, err := a.Resources.List(ctx, starter.Filter{Scope: input.Scope})
	if err != nil {
		return api.Tick{}, err
	}
	tick := api.Tick{Interval: a.tickInterval(input.Scope, len(resources))}
	resources = slices.DeleteFunc(resources, func(summary api.Summary) bool { return !summary.Watched })
	if tick.Watched = len(resources); tick.Watched == 0 {
		return tick, nil
	}
	live, problem := listCloud()
	if tick.Listed, tick.Problem = len(live), problem; problem != nil {
		return tick, nil
	}
	if !slices.ContainsFunc(resources, func(summary api.Summary) bool { return live[summary.ID] != summary.CloudDigest }) {
		tick.Agreed = api.Agreement{Digest: api.DigestOf(live), Watched: tick.Watched}
	}
	tick.Woken = a.wakeChanged(ctx, resources, live)
	return tick, nil
}

func (a *activities) tickInterval(scope string, resources int) api.Duration {
	return max(a.Tuning.PollInterval, api.Duration(a.watches.shortestTick(scope, resources)))
}

func (a *activities) wakeChanged(ctx context.Context, resources []api.Summary, live map[string]string) (woken int) {
	for _, resource := range resources {
		// A worker that polls per resource wakes everybody, so that they take up their own timers.
		if a.Tuning.Watched && (live[resource.ID] == resource.CloudDigest || pollsForItself(resource.Phase)) {
			continue
		}
		if err := a.Resources.Wake(ctx, resource.ID); err != nil {
			// The next tick finds the same difference and tries again.
			activity.GetLogger(ctx).Warn("cannot wake a resource", "resource", resource.ID, "error", err)
			continue
		}
		woken++
		if !pause(ctx, wakeGap) {
			break
		}
	}
	return woken
}

// pollsForItself is true in the phases in which a resource looks again within one poll interval anyway.
func pollsForItself(phase api.Phase) bool {
	return phase == api.PhaseCreating || phase == api.PhaseUpdating || phase == api.PhaseStopping || phase == api.PhaseDeleting
}
