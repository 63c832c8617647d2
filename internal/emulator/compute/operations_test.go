package compute_test

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/hawser-dev/hawser/internal/emulator"
	"github.com/hawser-dev/hawser/internal/emulator/compute"
)

const (
	check   = global + "healthChecks/a"
	service = global + "backendServices/a"
)

var usesCheck = object{"name": "a", "healthChecks": []string{check}}

func stepped(t *testing.T, switches compute.Switches) *rig {
	return newRig(t, emulator.Config{Step: time.Minute, Compute: switches})
}

func (r *rig) poll(op object) object { return r.ok("GET", fmt.Sprint(op["selfLink"]), nil) }

func TestAnOperationKeepsItsResourceBusyForOneStep(t *testing.T) {
	r := stepped(t, compute.Switches{WaitLimit: time.Millisecond})
	op := r.ok("POST", global+"healthChecks", named("a", "healthChecks"))
	require.Equal(t, "RUNNING", r.ok("POST", fmt.Sprint(op["selfLink"], "/wait"), nil)["status"], "a wait may return early")
	require.Equal(t, op["targetId"], r.ok("GET", check, nil)["id"])
	r.refused(400, "resourceNotReady", "DELETE", check, nil)
	r.refused(400, "resourceNotReady", "POST", global+"backendServices", usesCheck)
	r.refused(404, "notFound", "GET", region+"operations/"+fmt.Sprint(op["name"]), nil)
	r.clock.Advance(time.Minute)
	require.Equal(t, "DONE", r.poll(op)["status"])

	r.seed(service)
	r.ok("PATCH", service, usesCheck)
	require.NotContains(t, r.ok("GET", service, nil), "healthChecks")
	r.refused(400, "resourceInUseByAnotherResource", "DELETE", check, nil)
	r.clock.Advance(time.Hour)
	require.Contains(t, r.ok("GET", service, nil), "healthChecks")
	r.refused(404, "notFound", "GET", fmt.Sprint(op["selfLink"]), nil)
	require.Equal(t, 1, r.Count(emulator.Match{Verb: compute.VerbWait, Name: "a"}))
}

func TestWaitBlocksUntilTheOperationIsOver(t *testing.T) {
	r := newRig(t, emulator.Config{Step: 30 * time.Millisecond, Now: time.Now})
	op := r.ok("POST", global+"firewalls", object{"name": "a"})
	require.Equal(t, "DONE", r.ok("POST", fmt.Sprint(op["selfLink"], "/wait"), nil)["status"])
}

func TestOtherReadingsOfARunningOperation(t *testing.T) {
	r := stepped(t, compute.Switches{HiddenUntilCreated: true, ChangesShowAtOnce: true, NeverNotReady: true})
	r.ok("POST", global+"healthChecks", named("a", "healthChecks"))
	r.refused(404, "notFound", "GET", check, nil)
	require.NotContains(t, r.ok("GET", global+"healthChecks", nil), "items")
	r.ok("POST", global+"backendServices", usesCheck)
	r.ok("PATCH", check, object{"timeoutSec": 1})
	require.EqualValues(t, 1, r.ok("GET", check, nil)["timeoutSec"])

	r = newRig(t, emulator.Config{Compute: compute.Switches{FirstAnswerIsRunning: true, ListLag: time.Second}})
	op := r.ok("POST", global+"firewalls", object{"name": "a"})
	require.Equal(t, []any{"RUNNING", "DONE"}, []any{op["status"], r.poll(op)["status"]})
	require.NotContains(t, r.ok("GET", global+"firewalls", nil), "items")
	r.clock.Advance(time.Second)
	require.Len(t, r.ok("GET", global+"firewalls?filter=name%3Da", nil)["items"], 1)
	r.refused(400, "filter", "GET", global+"firewalls?filter=priority%3D1", nil)
}

func TestRefusalsInsideOperations(t *testing.T) {
	r := newRig(t, emulator.Config{
		Limits: map[string]int{"compute.backendServices": 1}, Compute: compute.Switches{RefuseInOperation: true},
	})
	r.seed(check)
	r.ok("POST", global+"backendServices", usesCheck)
	require.Contains(t, fmt.Sprint(r.ok("DELETE", check, nil)["error"]), "RESOURCE_IN_USE_BY_ANOTHER_RESOURCE")
	require.Contains(t, fmt.Sprint(r.ok("POST", global+"backendServices", object{"name": "b"})["error"]), "'BACKEND_SERVICES' exceeded")
	require.Equal(t, []string{service, check}, r.Compute.Paths(""))
}

func TestScripts(t *testing.T) {
	r := newRig(t, emulator.Config{Limits: map[string]int{compute.QuotaConcurrent: 1}})
	r.seed(check)
	before := r.Compute.Get(check)
	r.Compute.ScriptNext("a", compute.Script{Verb: compute.VerbDelete, Hold: true}, compute.Script{Fail: &compute.Failure{Code: "BROKEN"}})
	require.Contains(t, fmt.Sprint(r.ok("PATCH", check, object{"timeoutSec": 1})["error"]), "BROKEN")
	require.Equal(t, before, r.Compute.Get(check))
	op := r.ok("DELETE", check, nil)
	r.clock.Advance(24 * time.Hour)
	require.Equal(t, "RUNNING", r.poll(op)["status"])
	r.refused(403, "CONCURRENT_OPERATIONS_QUOTA_EXCEEDED", "POST", global+"firewalls", object{"name": "b"})
	require.NoError(t, r.Compute.Release(check))
	require.Nil(t, r.Compute.Get(check))
	r.ok("POST", global+"firewalls", object{"name": "b"})
}

func TestRequestIDs(t *testing.T) {
	insert := global + "firewalls?requestId=" + uuid.NewString()
	for name, c := range map[string]struct {
		switches compute.Switches
		repeats  bool
	}{
		"remembered": {compute.Switches{}, true},
		"failed":     {compute.Switches{ForgetFailedRequestIDs: true}, false},
		"old":        {compute.Switches{RequestIDLifetime: time.Second}, false},
		"expired":    {compute.Switches{OperationLifetime: time.Second}, false},
	} {
		r := newRig(t, emulator.Config{Compute: c.switches})
		r.Compute.ScriptNext("a", compute.Script{Fail: &compute.Failure{Code: "BROKEN"}})
		first := r.ok("POST", insert, object{"name": "a"})
		r.clock.Advance(time.Second)
		require.Equal(t, c.repeats, first["name"] == r.ok("POST", insert, object{"name": "b"})["name"], name)
		require.Equal(t, c.repeats, len(r.Compute.Paths("")) == 0, name)
	}
	r := newRig(t, emulator.Config{Compute: compute.Switches{RefuseReusedRequestID: true}})
	require.Equal(t, r.ok("POST", insert, object{"name": "a"}), r.ok("POST", insert, object{"name": "a"}))
	r.refused(400, "another request", "POST", insert, object{"name": "b"})
	for _, id := range []string{"x", uuid.Nil.String()} {
		r.refused(400, "UUID", "POST", global+"firewalls?requestId="+id, object{"name": "b"})
	}
}

func TestRateQuotaRefillsOnTheMinute(t *testing.T) {
	r := newRig(t, emulator.Config{})
	r.seed(check)
	for range 1500 {
		r.ok("GET", check, nil)
	}
	r.refused(403, `"domain":"usageLimits"`, "GET", check, nil)
	r.ok("PATCH", check, object{})
	r.clock.Advance(time.Minute)
	r.ok("GET", check, nil)
}

func TestPartialListNeedsOptIn(t *testing.T) {
	r := newRig(t, emulator.Config{Compute: compute.Switches{PartialListNeedsOptIn: true}})
	r.seed(check, region+"healthChecks/a")
	r.Inject(emulator.Fault{Kind: emulator.PartialList, Location: "us-east1"})
	r.refused(503, "unreachable", "GET", "projects/p/aggregated/healthChecks", nil)
	answer := r.ok("GET", "projects/p/aggregated/healthChecks?returnPartialSuccess=true", nil)
	require.Equal(t, []any{"regions/us-east1"}, answer["unreachables"])
	require.Contains(t, fmt.Sprint(answer), check)
	require.NotContains(t, fmt.Sprint(answer), region+"healthChecks/a")
}

func TestARestartKeepsResourcesOperationsAndCounters(t *testing.T) {
	clock := &emulator.Clock{}
	cfg := emulator.Config{Step: time.Minute, Now: clock.Now, StateFile: filepath.Join(t.TempDir(), "state")}
	r := newRig(t, cfg)
	r.seed(check, service, global+"addresses/a")
	patch := service + "?requestId=" + uuid.NewString()
	op, address := r.ok("PATCH", patch, usesCheck), r.Compute.Get(global+"addresses/a")
	require.NoError(t, r.Close())

	r = newRig(t, cfg)
	require.Equal(t, op, r.ok("PATCH", patch, usesCheck))
	r.refused(400, "already being used", "DELETE", check, nil)
	clock.Advance(time.Minute)
	require.Equal(t, []any{v1 + check}, r.ok("GET", service, nil)["healthChecks"])
	r.seed(global + "addresses/b")
	require.Equal(t, address, r.Compute.Get(global+"addresses/a"))
	require.NotEqual(t, address["address"], r.Compute.Get(global + "addresses/b")["address"])
	require.Greater(t, r.Compute.Get(global + "addresses/b")["id"], op["id"])
}
