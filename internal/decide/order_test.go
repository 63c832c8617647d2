package decide

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hawser-dev/hawser/api"
)

// contested is one resource and the requests for it, each of which takes its steps as the activities do.
type contested struct {
	order Order
	// stamp and spec are the resource's own.
	stamp, spec int
	ended       []string
	passedOver  int
}

func (c *contested) request(stamp, spec int, yield func(struct{}) bool) {
	step := func() { yield(struct{}{}) }
	entry := api.Entry{Ticket: api.Ticket{Run: fmt.Sprint(stamp), Stamp: secondsIn(stamp)}}
	defer func() { c.ended = append(c.ended, entry.Run) }()
	if c.spec == spec {
		step()
		turn := c.order.Enter(api.Entry{Ticket: entry.Ticket, Claims: []string{"it"}, Ended: c.ended})
		step()
		if len(turn.Older) == 0 && c.spec == spec {
			c.passedOver++
			return
		}
	}
	step()
	turn := c.order.Enter(entry)
	step()
	if len(turn.Newer) == 0 && stamp > c.stamp {
		c.stamp, c.spec = stamp, spec
	}
}

func TestTheNewestRequestWinsWhateverIsPassedOver(t *testing.T) {
	passedOver := 0
	for seed := range uint64(3000) {
		random, c := rand.New(rand.NewPCG(seed, 0)), &contested{}
		var running []func() (struct{}, bool)
		newest := 0
		for stamp := range 2 + random.IntN(3) {
			spec := random.IntN(2)
			next, _ := iter.Pull(func(yield func(struct{}) bool) { c.request(stamp+1, spec, yield) })
			running, newest = append(running, next), spec
		}
		for len(running) > 0 {
			i := random.IntN(len(running))
			if _, more := running[i](); !more {
				running = slices.Delete(running, i, i+1)
			}
		}
		require.Equal(t, newest, c.spec, "seed %d", seed)
		passedOver += c.passedOver
	}
	assert.Greater(t, passedOver, 1000)
}

func TestARequestOlderThanForgottenClaimsIsTooLate(t *testing.T) {
	var order Order
	enter := func(second, claims int, ended ...string) api.Turn {
		return order.Enter(api.Entry{Ticket: api.Ticket{Run: fmt.Sprint(second), Stamp: secondsIn(second)}, Claims: make([]string, claims), Ended: ended})
	}
	enter(10, keptClaims)
	assert.False(t, enter(10, 1).TooLate, "a request outlives its own claims")
	enter(20, keptClaims, "10")
	assert.Len(t, order.Claims, 1)
	assert.True(t, enter(5, 0).TooLate)
	between := enter(15, 0)
	assert.False(t, between.TooLate)
	assert.Len(t, between.Newer, 1)
}
