package compute

import (
	"context"
	"sync"
	"time"

	"github.com/hawser-dev/hawser/api"
)

const (
	// A scope is crowded once crowd newcomers for each page of its list have asked, with no gap of crowdGap.
	crowd    = 8
	crowdGap = 2 * time.Second
	// gathering is how long a list waits for more who want it, for each of its pages.
	gathering = 150 * time.Millisecond
)

// pools lets resources that arrive in a crowd share lists, in place of their first read and the read after their creation.
type pools struct {
	rest   rest
	mutex  sync.Mutex
	scopes map[string]*pool
}

type pool struct {
	asked   int
	lastAsk time.Time
	pages   int
	// vacant counts the latest first looks in a row that found nothing.
	vacant int
	// next is the list that has yet to begin, so nobody is answered from one that is older than the question.
	next func() (map[string]object, error)
}

// getterFor gives a getter that answers for a newcomer itself from a list, where that is safe and saves calls.
func (p *pools) getterFor(input api.ObserveInput) getter {
	return func(ctx context.Context, v version, path api.Path) (object, error) {
		if !input.Newcomer || path != input.Resource.Path {
			return p.rest.get(ctx, v, path)
		}
		created := input.Memory.UID
		shared, list := p.join(ctx, v, path)
		live, known := p.fromList(shared, list, path.Name, created)
		var err error
		if !known {
			live, err = p.rest.get(ctx, v, path)
		}
		if created == "" && err == nil {
			p.noteFirstLook(shared, live != nil)
		}
		return live, err
	}
}

// join gives the scope's next list, or nil while single reads are cheaper.
func (p *pools) join(ctx context.Context, v version, path api.Path) (*pool, func() (map[string]object, error)) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	key := string(v) + path.Scope()
	if p.scopes[key] == nil {
		p.scopes[key] = &pool{pages: 1}
	}
	shared := p.scopes[key]
	if time.Since(shared.lastAsk) > crowdGap {
		shared.asked, shared.vacant = 0, 0
	}
	shared.asked, shared.lastAsk = shared.asked+1, time.Now()
	if shared.asked <= crowd*shared.pages {
		return shared, nil
	}
	if shared.next == nil {
		delay := gathering * time.Duration(shared.pages)
		shared.next = sync.OnceValues(func() (map[string]object, error) {
			time.Sleep(delay)
			return p.list(ctx, shared, v, path)
		})
	}
	return shared, shared.next
}

func (p *pools) list(ctx context.Context, shared *pool, v version, scope api.Path) (map[string]object, error) {
	p.mutex.Lock()
	shared.next = nil
	p.mutex.Unlock()
	byName, err := p.rest.byName(ctx, v, scope)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	shared.pages = max(shared.pages, (len(byName)+pageSize-1)/pageSize)
	return byName, err
}

// fromList says what a list shows of a name, and whether to believe it. A list may lag, so a resource that was just
// created must show by its ID, and an absence counts only in a crowd that is plainly new to the cloud.
func (p *pools) fromList(shared *pool, list func() (map[string]object, error), name, created string) (object, bool) {
	if list == nil {
		return nil, false
	}
	byName, err := list()
	live := byName[name]
	switch {
	case err != nil:
		return nil, false
	case created != "":
		return live, text(live["id"]) == created
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return live, live != nil || shared.vacant >= crowd
}

func (p *pools) noteFirstLook(shared *pool, found bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if shared.vacant++; found {
		shared.vacant = 0
	}
}
