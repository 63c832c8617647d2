package core

import (
	"container/heap"
	"sync/atomic"
	"time"
)

// Clock stands still until it is advanced. Its zero value reads 2026-01-01 UTC.
type Clock struct{ elapsed atomic.Int64 }

// Now returns the clock's time.
func (c *Clock) Now() time.Time {
	return time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(c.elapsed.Load()))
}

// Advance moves the clock on.
func (c *Clock) Advance(d time.Duration) { c.elapsed.Add(int64(d)) }

// catchUp fires due timers in order, each at its own time, so the outcome does not depend on when anyone looks.
func (c *Core) catchUp() {
	present := c.opts.Now().UTC()
	for c.timers.Len() > 0 && !c.timers.queue[0].due.After(present) {
		next, _ := heap.Pop(&c.timers).(timer)
		c.now = next.due
		next.fire()
	}
	c.now = present
}

type timer struct {
	due    time.Time
	serial int
	fire   func()
}

// timers is a heap, earliest first, and first come first served among equals.
type timers struct {
	queue []timer
	added int
}

func (t *timers) add(due time.Time, fire func()) {
	t.added++
	heap.Push(t, timer{due, t.added, fire})
}

func (t *timers) Len() int      { return len(t.queue) }
func (t *timers) Swap(i, j int) { t.queue[i], t.queue[j] = t.queue[j], t.queue[i] }

func (t *timers) Less(i, j int) bool {
	a, b := t.queue[i], t.queue[j]
	return a.due.Before(b.due) || a.due.Equal(b.due) && a.serial < b.serial
}

func (t *timers) Push(x any) {
	next, _ := x.(timer)
	t.queue = append(t.queue, next)
}

func (t *timers) Pop() any {
	last := t.queue[len(t.queue)-1]
	t.queue = t.queue[:len(t.queue)-1]
	return last
}
