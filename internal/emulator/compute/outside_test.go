package compute_test

import (
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hawser-dev/hawser/internal/emulator"
	"github.com/hawser-dev/hawser/internal/emulator/compute"
)

func TestChangesFromOutside(t *testing.T) {
	r := newRig(t, emulator.Config{})
	require.NoError(t, r.Compute.Seed(service, usesCheck))
	r.seed(check)
	before := r.ok("GET", global+"backendServices", nil)
	stale := r.Compute.Get(service)
	require.NoError(t, r.Compute.Edit(service, func(o object) { o["timeoutSec"] = 3 }))
	require.NotEqual(t, before, r.ok("GET", global+"backendServices", nil))
	require.Zero(t, r.Writes())
	r.refused(412, "conditionNotMet", "PATCH", service, stale)
	require.ErrorContains(t, r.Compute.Edit(service, func(o object) { o["nonsense"] = 3 }), "Cannot find field")
	require.ErrorContains(t, r.Compute.Delete(check), "already being used")
	require.ErrorContains(t, r.Compute.Seed("healthChecks/a", nil), "not the path")
	require.NoError(t, r.Compute.Delete(service))
	require.NoError(t, r.Compute.Delete(v1+check))
	require.Empty(t, r.Compute.Paths(""))
}

func TestAnIgnoredFieldNeverChanges(t *testing.T) {
	r := newRig(t, emulator.Config{})
	require.NoError(t, r.Compute.Ignore(check, "httpHealthCheck.host", "timeoutSec"))
	body := object{"name": "a", "type": "HTTP", "timeoutSec": 1, "httpHealthCheck": object{"host": "x", "port": 1}}
	r.ok("POST", global+"healthChecks", body)
	r.ok("PUT", check, body)
	require.Subset(t, r.Compute.Get(check),
		object{"timeoutSec": 5.0, "httpHealthCheck": object{"port": 1.0, "requestPath": "/", "proxyHeader": "NONE"}})
	require.NoError(t, r.Compute.Ignore(check))
	r.ok("PUT", check, body)
	require.EqualValues(t, 1, r.Compute.Get(check)["timeoutSec"])
}

func TestAutonegKeepsItsOwnEntriesAndRereadsOnAStaleFingerprint(t *testing.T) {
	const own = zone + "networkEndpointGroups/own"
	r := newRig(t, emulator.Config{Step: time.Millisecond, Now: time.Now})
	r.seed(check, own)
	require.NoError(t, r.Compute.Seed(service, usesCheck))
	writer := &compute.Autoneg{Endpoint: r.serve(), Service: service}
	pass := func() bool {
		wrote, err := writer.Pass(t.Context())
		require.NoError(t, err)
		return wrote
	}
	require.False(t, pass())

	writer.Attach(own)
	drained := object{"group": v1 + zone + "instanceGroups/drained", "capacityScaler": 0.0}
	serving := object{"group": v1 + zone + "instanceGroups/serving", "capacityScaler": 1.0}
	held := r.Inject(emulator.Fault{Kind: emulator.Hold, Match: emulator.Match{Verb: compute.VerbPatch}})
	edited := make(chan error, 1)
	go func() {
		for held.Hits() == 0 && t.Context().Err() == nil {
			time.Sleep(time.Millisecond)
		}
		edited <- r.Compute.Edit(service, func(o object) { o["backends"] = []any{drained, serving} })
		held.Release()
	}()
	require.True(t, pass())
	require.NoError(t, <-edited)
	require.Equal(t, 1, r.Count(emulator.Match{Status: 412}))
	entry := object{"group": v1 + own, "balancingMode": "RATE", "maxRatePerEndpoint": 100.0, "capacityScaler": 1.0}
	require.ElementsMatch(t, []object{drained, serving, entry}, r.Compute.Get(service)["backends"])
	require.False(t, pass())

	writer.Capacity = new(0.5)
	require.False(t, pass(), "capacity is only initial")
	writer.SyncCapacity = true
	require.True(t, pass())
	writer.Detach(own)
	require.True(t, pass())
	require.ElementsMatch(t, []object{drained, serving}, r.Compute.Get(service)["backends"])
}

func TestRandomWritesNeverLeaveADanglingReferenceOrAnUndeletableResource(t *testing.T) {
	for seed := range uint64(16) {
		dice := rand.New(rand.NewPCG(seed, 0))
		r := stepped(t, compute.Switches{
			RefuseInOperation: seed&1 != 0, NeverNotReady: seed&2 != 0, ChangesShowAtOnce: seed&4 != 0, HiddenUntilCreated: seed&8 != 0,
		})
		pick := func() string { return fmt.Sprint("n", dice.IntN(3)) }
		for range 300 {
			name := pick()
			if dice.IntN(6) == 0 {
				r.Compute.ScriptNext(name, compute.Script{Fail: &compute.Failure{Code: "BROKEN"}})
			}
			collection, body := "healthChecks", named(name, "healthChecks")
			if dice.IntN(2) == 0 {
				collection, body = "backendServices", object{"name": name, "healthChecks": []string{global + "healthChecks/" + pick()}}
			}
			if method := []string{"POST", "PATCH", "DELETE"}[dice.IntN(3)]; method == "POST" {
				r.request(method, global+collection, body)
			} else {
				r.request(method, global+collection+"/"+name, body)
			}
			r.clock.Advance(time.Duration(dice.IntN(30)) * time.Second)
			for _, path := range r.Compute.Paths("backendServices") {
				link := strings.Trim(fmt.Sprint(r.Compute.Get(path)["healthChecks"]), "[]")
				require.NotNil(t, r.Compute.Get(link), "seed %d: %s uses %s", seed, path, link)
			}
		}
		r.clock.Advance(time.Minute)
		for _, path := range r.Compute.Paths("") {
			require.NoError(t, r.Compute.Delete(path), "seed %d", seed)
		}
	}
}

func BenchmarkAmongTenThousand(b *testing.B) {
	r := newRig(b, emulator.Config{NoQuota: true})
	for i := range 10_000 {
		r.seed(fmt.Sprint(check, i))
	}
	for name, call := range map[string][3]string{
		"get": {"GET", check + "1"}, "page": {"GET", global + "healthChecks"}, "patch": {"PATCH", check + "1", `{"timeoutSec":1}`},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				recorder := httptest.NewRecorder()
				r.ServeHTTP(recorder, httptest.NewRequest(call[0], "/compute/v1/"+call[1], strings.NewReader(call[2])))
				require.Equal(b, 200, recorder.Code)
			}
		})
	}
}
