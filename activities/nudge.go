package activities

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/starter"
)

const (
	firstNudge = 200 * time.Millisecond
	nudgeGap   = time.Second
	// nudgeRounds lets a change outlast the lag of visibility and the age of the Directory's lists.
	nudgeRounds  = 3
	nudgeTimeout = time.Minute
)

// nudges wakes the Compute resources that wait for one that has changed. However many change, it costs one
// visibility query a second. It is only a short cut: a resource that waits also polls.
type nudges struct {
	resources *starter.Client
	mutex     sync.Mutex
	// rounds gives, for the name of each changed resource, how many more rounds look for those who wait for it.
	rounds  map[string]int
	running bool
}

// changed notes that a resource came to exist, was written, or is gone.
func (n *nudges) changed(resource api.Resource) {
	if resource.Service() != api.Compute {
		return
	}
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if !n.running {
		n.running, n.rounds = true, map[string]int{}
		go n.run()
	}
	n.rounds[resource.Object.String()], n.rounds[resource.Path.String()] = nudgeRounds, nudgeRounds
}

// observed notes the changes that no write reports: an operation that ended later, and an acquisition.
func (n *nudges) observed(input api.ObserveInput, object *api.CloudObject) {
	if object == nil || object.Busy || object.OperationFailed != nil || object.Unresolved != nil {
		return
	}
	if input.Memory.Operation != "" || object.Exists && object.UID != input.Memory.UID {
		n.changed(input.Resource)
	}
}

func (n *nudges) run() {
	for gap := firstNudge; ; gap = nudgeGap {
		time.Sleep(gap)
		names := n.nextRound()
		if len(names) == 0 {
			return
		}
		if err := n.wakeThoseNaming(names); err != nil {
			slog.Debug("cannot wake the resources that wait; they will poll", "error", err)
		}
	}
}

func (n *nudges) nextRound() map[string]int {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	names := maps.Clone(n.rounds)
	for name := range names {
		if n.rounds[name]--; n.rounds[name] == 0 {
			delete(n.rounds, name)
		}
	}
	n.running = len(names) > 0
	return names
}

// wakeThoseNaming relies on every wait being explained: the message names the object or the path that is in the way.
func (n *nudges) wakeThoseNaming(names map[string]int) error {
	ctx, cancel := context.WithTimeout(context.Background(), nudgeTimeout)
	defer cancel()
	waiting, err := n.resources.List(ctx, starter.Filter{Phases: []api.Phase{api.PhaseWaiting, api.PhaseDeleting}})
	for _, summary := range waiting {
		words := strings.FieldsFunc(summary.Message, func(r rune) bool { return strings.ContainsRune(` '",;()`, r) })
		if slices.ContainsFunc(words, func(word string) bool {
			name := word[max(0, strings.Index(word, "projects/")):]
			return names[word]+names[name] > 0 && name != summary.ID
		}) {
			_ = n.resources.Wake(ctx, summary.ID) // one that is missed polls
			time.Sleep(wakeGap)
		}
	}
	return err
}
