package activities

import (
	"context"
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
	// joinTicks is how many ticks a join is trusted for. A Watch outlives its last join by ten.
	joinTicks = 3
)

// watches is what this worker knows of the Watch workflows.
type watches struct {
	joining singleflight.Group
	mutex   sync.Mutex
	joined  map[string]time.Time
	pages   map[string]int
}

// joinWatch makes sure that a scope is polled. If that fails, the resource polls for itself.
func (a *activities) joinWatch(ctx context.Context, scope string) bool {
	_, err, _ := a.watches.joining.Do(scope, func() (any, error) {
		if a.watches.joinedWithin(scope, joinTicks*time.Duration(a.Tuning.PollInterval)) {
			return nil, nil
		}
		_, err := a.Temporal.SignalWithStartWorkflow(ctx, api.WatchID(scope), api.SignalJoin, nil,
			client.StartWorkflowOptions{TaskQueue: api.TaskQueue, StaticSummary: "Polls one collection for all its resources"},
			api.WorkflowWatch, api.WatchInput{Scope: scope})
		if err == nil {
			a.watches.noteJoin(scope)
		}
		return nil, err
	})
	return err == nil
}

func (w *watches) joinedWithin(scope string, period time.Duration) bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return time.Since(w.joined[scope]) < period
}

func (w *watches) noteJoin(scope string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.joined == nil {
		w.joined = map[string]time.Time{}
	}
	w.joined[scope] = time.Now()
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

// poll is one tick of a Watch. It holds no cache, so every tick also finds what changed while no worker ran.
func (a *activities) poll(ctx context.Context, input api.WatchInput) (api.Tick, error) {
	defer keepAlive(ctx)()
	scope, err := api.ParsePath(input.Scope)
	if err != nil {
		return api.Tick{}, failure(&api.Problem{Class: api.ProblemRefused, Message: err.Error()}, false)
	}
	resources, err := a.Resources.List(ctx, starter.Filter{Scope: input.Scope})
	if err != nil {
		return api.Tick{}, err
	}
	interval := max(time.Duration(a.Tuning.PollInterval), a.watches.shortestTick(input.Scope, len(resources)))
	resources = slices.DeleteFunc(resources, func(summary api.Summary) bool { return !summary.Watched })
	tick := api.Tick{Watched: len(resources), Interval: api.Duration(interval)}
	if len(resources) == 0 {
		return tick, nil
	}
	byName, problem := a.Cloud.List(ctx, scope)
	if problem != nil {
		tick.Problem = problem
		return tick, nil
	}
	live := make(map[string]string, len(byName))
	for name, digest := range byName {
		scope.Name = name
		live[scope.ID()] = digest
	}
	tick.Listed, tick.Woken = len(live), a.wakeChanged(ctx, resources, live)
	return tick, nil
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
