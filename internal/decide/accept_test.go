package decide

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hawser-dev/hawser/api"
)

func TestAcceptRefuses(t *testing.T) {
	inSet := owning()
	inSet.Set = "blue"
	later := epoch.Add(time.Hour)
	for name, test := range map[string]struct {
		state   State
		verb    api.Verb
		command api.Command
		outcome api.Outcome
		reason  api.Reason
	}{
		"another object":      {owning(), api.VerbApply, api.Command{Resource: jobManifest("b")}, api.OutcomeFailed, api.ReasonManagementConflict},
		"another set":         {inSet, api.VerbApply, api.Command{Resource: jobManifest("a"), Set: "green"}, api.OutcomeFailed, api.ReasonManagementConflict},
		"another set's prune": {inSet, api.VerbDelete, api.Command{Set: "green"}, api.OutcomeSkipped, api.ReasonNotSelected},
		"another's delete":    {owning(), api.VerbDelete, api.Command{Owner: &jobManifest("b").Object}, api.OutcomeAbsent, api.ReasonUnmanaged},
		"an older request":    {owning(), api.VerbDelete, api.Command{Stamp: epoch.Add(-time.Second)}, api.OutcomeFailed, api.ReasonSuperseded},
		"an expired request":  {State{}, api.VerbApply, api.Command{Resource: jobManifest("a"), Stamp: later.Add(-8 * 24 * time.Hour)}, api.OutcomeFailed, api.ReasonSuperseded},
		"nothing to pause":    {State{}, api.VerbPause, api.Command{}, api.OutcomeFailed, api.ReasonUnmanaged},
	} {
		t.Run(name, func(t *testing.T) {
			test.command.Request = "second"
			after, result := Accept(test.state, test.verb, test.command, later)
			assert.Equal(t, test.outcome, result.Outcome)
			assert.Equal(t, test.reason, result.Reason)
			assert.Equal(t, test.state, after)
		})
	}
}

func TestARequestDeliveredTwiceCountsOnce(t *testing.T) {
	state := owning()
	after, result := Accept(state, api.VerbApply, api.Command{Request: "first", Resource: jobManifest("a")}, epoch)
	assert.Equal(t, api.OutcomeAcquired, result.Outcome)
	assert.Equal(t, state, after)
}

func TestTheNewestRequestWinsInAnyOrderOfDelivery(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		type request struct {
			verb    api.Verb
			command api.Command
		}
		requests := make([]request, 2+random.IntN(5))
		for i := range requests {
			requests[i] = request{api.VerbDelete, api.Command{Request: fmt.Sprint(i), Stamp: epoch.Add(time.Duration(i) * time.Second)}}
			if random.IntN(3) > 0 {
				requests[i].verb, requests[i].command.Resource = api.VerbApply, jobManifest("a")
				requests[i].command.Resource.Spec = fmt.Appendf(nil, `{"n":%d}`, random.IntN(3))
			}
		}
		state, now := State{}, epoch.Add(time.Minute)
		for _, i := range append(random.Perm(len(requests)), random.Perm(len(requests))...) {
			state, _ = Accept(state, requests[i].verb, requests[i].command, now)
			if state.Intent.Delete && random.IntN(2) == 0 {
				state, _ = Next(state, sawJobs(), now)
			}
			// As continue-as-new would.
			stored, err := json.Marshal(state)
			require.NoError(t, err)
			state = State{}
			require.NoError(t, json.Unmarshal(stored, &state))
		}
		if state.Intent.Delete {
			state, _ = Next(state, sawJobs(), now)
		}
		assert.Equal(t, api.DigestOf(requests[len(requests)-1].command.Resource), api.DigestOf(state.Resource), "seed %d", seed)
	}
}
