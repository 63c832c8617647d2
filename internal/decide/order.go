package decide

import (
	"slices"
	"time"

	"github.com/hawser-dev/hawser/api"
)

const (
	// keptClaims bounds the Order's state. A claim matters only to an older request that has started and not yet entered.
	keptClaims = 20_000
	// namedOlder bounds a Turn, and so the work of finding out which requests have ended.
	namedOlder = 100
)

// Order lets an apply pass over unchanged resources, which then never learn its stamp. Every request enters before
// it acts. So of an older request and that apply, one always learns of the other: either the apply is refused its
// claims and hands off as usual, or the older request is told of them.
type Order struct {
	Open   []api.Ticket `json:"open,omitempty"`
	Claims []api.Claim  `json:"claims,omitempty"`
	// Forgotten is the newest stamp among the claims that were dropped.
	Forgotten time.Time `json:"forgotten,omitzero"`
}

// Enter records an entry, and says where it stands.
func (o *Order) Enter(entry api.Entry) api.Turn {
	o.Open = slices.DeleteFunc(o.Open, func(open api.Ticket) bool {
		return open.Run == entry.Run || slices.Contains(entry.Ended, open.Run)
	})
	turn := api.Turn{TooLate: entry.Stamp.Before(o.Forgotten)}
	for _, open := range o.Open {
		if !open.Stamp.After(entry.Stamp) && len(turn.Older) < namedOlder {
			turn.Older = append(turn.Older, open)
		}
	}
	for _, claim := range o.Claims {
		if claim.Stamp.After(entry.Stamp) {
			turn.Newer = append(turn.Newer, claim)
		}
	}
	o.Open = append(o.Open, entry.Ticket)
	if len(entry.Claims) > 0 && len(turn.Older) == 0 {
		o.keep(api.Claim{Stamp: entry.Stamp, Keys: entry.Claims})
	}
	return turn
}

func (o *Order) keep(claim api.Claim) {
	o.Claims = append(o.Claims, claim)
	kept := 0
	for _, claim := range o.Claims {
		kept += len(claim.Keys)
	}
	for kept > keptClaims {
		oldest := o.Claims[0]
		o.Claims, kept = o.Claims[1:], kept-len(oldest.Keys)
		if oldest.Stamp.After(o.Forgotten) {
			o.Forgotten = oldest.Stamp
		}
	}
}
