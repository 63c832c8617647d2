package integration

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/internal/emulator"
	"github.com/hawser-dev/hawser/internal/emulator/compute"
	"github.com/hawser-dev/hawser/worker"
)

func TestS13BackendsOwnedByAutoneg(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		w.seedMesh("a", "b", "c")
		id := w.expect(api.OutcomeCreated, w.apply(meshService("checkout-svc", ""))).ID
		w.autonegAttaches(id, 1, "a", "b")
		w.quiet(id)
		assert.Len(t, w.expect(api.OutcomeUnchanged, w.with("plan", meshService("checkout-svc", ""))).Foreign, 2)
		w.untilListed(1)
		assert.Contains(t, w.plain("", "describe", "ComputeBackendService/checkout-svc").out, groupScope+"a")

		held := w.cloud.Inject(emulator.Fault{Kind: emulator.Hold, Match: emulator.Match{Verb: compute.VerbPatch}, Count: 1})
		edit := w.later(func() outcome { return w.apply(meshService("checkout-svc", "timeoutSec: 45")) })
		w.eventually("the write is on its way", func() bool { return held.Hits() == 1 })
		w.autonegAttaches(id, 1, "c")
		held.Release()
		w.expect(api.OutcomeUpdated, edit())
		assert.Equal(t, 1, w.cloud.Count(emulator.Match{Status: http.StatusPreconditionFailed}))
		assert.Equal(t, 45, w.computeAt(id).TimeoutSec)
		assert.Equal(t, map[string]float64{"a": 1, "b": 1, "c": 1}, w.computeAt(id).capacities())
		w.quiet(id)
	})
}

func TestS14ZeroCapacity(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		w.seedMesh("a", "b")
		both := func(description string) string {
			return meshService("search-svc", "description: "+description+", backend: ["+rateBackend("a", 1)+"]") +
				meshService("canary-svc", "description: "+description+", backend: ["+rateBackend("a", 1)+", "+rateBackend("b", 0)+"]")
		}
		ids := []string{globalScope + "backendServices/search-svc", globalScope + "backendServices/canary-svc"}
		w.expect(api.OutcomeCreated, w.apply(both("old")))
		w.autonegAttaches(ids[0], 0, "b")
		w.expect(api.OutcomeUpdated, w.apply(both("new")))
		for _, id := range ids {
			assert.Equal(t, "new", w.computeAt(id).Description)
			assert.Equal(t, map[string]float64{"a": 1, "b": 0}, w.computeAt(id).capacities())
		}
		w.quiet(ids...)
	})
}

func TestS15ListsReturnedInAnotherOrder(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		w.seedMesh("a", "b", "c")
		for _, name := range []string{"one", "two", "three", "four"} {
			w.seedCompute(globalScope+"backendServices/"+name, `{}`)
		}
		service := meshService("edge-svc", "backend: ["+rateBackend("a", 1)+", "+rateBackend("b", 0.5)+", "+rateBackend("c", 0.2)+"]")
		w.expect(api.OutcomeCreated, w.apply(hostRoutes("edge-routes", "edge-svc", "one", "two", "three")+service))
		w.quiet(globalScope+"urlMaps/edge-routes", globalScope+"backendServices/edge-svc")
		writes := w.cloud.Writes()
		routes := w.expect(api.OutcomeUpdated, w.apply(hostRoutes("edge-routes", "edge-svc", "one", "four", "two", "three")))
		assert.Equal(t, writes+1, w.cloud.Writes())
		assert.Equal(t, map[string]string{"one": "one", "two": "two", "three": "three", "four": "four"}, w.computeAt(routes.ID).routes())
	})
}

// The ceiling over hours is checked on a clock of its own, in package compute.
func TestS16NoUpdateStorm(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		w.quiet(w.expect(api.OutcomeCreated, w.apply(globalDoc("HealthCheck", "ping-grpc", "grpcHealthCheck: {port: 50051}"))).ID)
		require.NoError(t, w.cloud.Compute.Ignore(globalScope+"healthChecks/ping-http", "httpHealthCheck.host"))
		failed := w.expect(api.OutcomeFailed, w.apply(globalDoc("HealthCheck", "ping-http", "httpHealthCheck: {port: 80, host: shop}")))
		assert.Contains(t, failed.Message, "spec.httpHealthCheck.host")
		assert.Contains(t, failed.Message, "one an hour")
		w.resync(failed.ID)
		assert.Equal(t, 2, w.cloud.Count(emulator.Match{Verb: compute.VerbPatch}))
		assert.False(t, w.status(failed.ID).Ready)
	})
}

func TestS17AllocatedAddress(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		const ruleID = globalScope + "forwardingRules/front-rule"
		rule := globalDoc("ForwardingRule", "front-rule", "portRange: 443, ipAddress: {addressRef: {name: front-ip}}, target: {targetSSLProxyRef: {external: front}}")
		applied := w.later(func() outcome { return w.apply(rule) })
		w.until(ruleID, "waits", func(summary api.Summary) bool { return summary.Reason == api.ReasonDependencyNotFound })
		address := w.expect(api.OutcomeCreated, w.apply(globalDoc("Address", "front-ip", "resourceID: front"))).ID
		w.expect(api.OutcomeCreated, applied())
		ip := w.computeAt(address).Address
		require.NotEmpty(t, ip)
		assert.Equal(t, ip, w.computeAt(ruleID).IPAddress)
		assert.Contains(t, string(w.status(address).Fields), `"observedState":{"address":"`+ip+`"}`)
		w.quiet(address, ruleID)
		assert.Equal(t, 2, w.cloud.Writes())
		w.untilListed(2)
		w.expect(api.OutcomeUnchanged, w.with("plan", rule))
	})
}

func TestS18ReferenceToSomethingManagedElsewhere(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		const legacy = globalScope + "backendServices/legacy-svc"
		w.seedCompute(legacy, `{}`)
		routes := func(link string) string {
			return globalDoc("URLMap", "partner-routes", "defaultService: {backendServiceRef: {external: '"+link+"'}}")
		}
		w.expect(api.OutcomeCreated, w.apply(routes(linkPrefix+legacy)))
		w.expect(api.OutcomeUnchanged, w.apply(routes(legacy)))
		w.expect(api.OutcomeDeleted, w.with("delete", routes(legacy)))
		assert.Equal(t, 2, w.cloud.Writes())
		assert.Zero(t, w.cloud.Count(emulator.Match{Name: "legacy-svc"}))
	})
}

func TestS19StillInUse(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		promo := globalDoc("BackendService", "promo-svc", "")
		w.expect(api.OutcomeCreated, w.apply(hostRoutes("shop-routes", "shop-svc", "shop-svc", "promo-svc")+promo+globalDoc("BackendService", "shop-svc", "")))
		deleted := w.later(func() outcome { return w.with("delete", promo) })
		w.until(globalScope+"backendServices/promo-svc", "names the map", func(summary api.Summary) bool {
			return summary.Phase == api.PhaseDeleting && strings.Contains(summary.Message, "urlMaps/shop-routes")
		})
		routes := w.expect(api.OutcomeUpdated, w.apply(hostRoutes("shop-routes", "shop-svc", "shop-svc")))
		w.expect(api.OutcomeDeleted, deleted())
		assert.Equal(t, []string{globalScope + "backendServices/shop-svc"}, w.cloud.Compute.Paths("backendServices"))
		assert.Equal(t, map[string]string{"shop-svc": "shop-svc"}, w.computeAt(routes.ID).routes())
	})
}

func TestS20TwoObjectsOneResource(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		id := w.expect(api.OutcomeCreated, w.apply(globalDoc("Address", "api-ip", "", "namespace: blue"))).ID
		green := globalDoc("Address", "api-ip", "", "namespace: green")
		conflict := w.expect(api.OutcomeFailed, w.apply(green))
		assert.Equal(t, api.ReasonManagementConflict, conflict.Reason)
		assert.Contains(t, conflict.Message, "ComputeAddress/blue/api-ip")
		w.expect(api.OutcomeAbsent, w.with("delete", green))
		w.quiet(id)
		assert.Equal(t, 1, w.cloud.Writes())
	})
}

func TestS22ColdAndStaleCaches(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		const id, other = globalScope + "healthChecks/ping-tcp", globalScope + "healthChecks/other"
		w.expect(api.OutcomeCreated, w.apply(globalDoc("HealthCheck", "ping-tcp", "tcpHealthCheck: {}")+globalDoc("HealthCheck", "other", "tcpHealthCheck: {}")))
		w.untilListed(2)
		w.stopWorker()
		require.NoError(t, w.cloud.Compute.Delete(id))
		insert := w.cloud.Inject(emulator.Fault{Kind: emulator.Hold, Match: emulator.Match{Verb: compute.VerbInsert}})
		w.startWorker()
		w.eventually("it is being created again", func() bool { return insert.Hits() == 1 })
		stale := w.cloud.Inject(emulator.Fault{Kind: emulator.HoldReply, Match: emulator.Match{Class: emulator.List}, Count: 1})
		if w.config.Polling == worker.PollingShared {
			w.eventually("a list without it is on its way", func() bool { return stale.Hits() == 1 })
		}
		insert.Release()
		w.untilPhase(id, api.PhaseReady)
		stale.Release()
		w.quiet(id, other)
		assert.Equal(t, 2, w.cloud.Count(emulator.Match{Verb: compute.VerbInsert, Name: "ping-tcp"}))
		assert.Equal(t, 3, w.cloud.Writes())
	})
}

func TestS26LabelsTheCloudWouldRefuse(t *testing.T) {
	inBothModes(t, func(t *testing.T, w *world) {
		address := func(owner string) string {
			return globalDoc("Address", "metrics-ip", "", "labels: {app.kubernetes.io/name: metrics, owner: "+owner+"}")
		}
		refused := w.plain(address("DataTeam"), "apply", "-f", "-", "--project", project)
		assert.Equal(t, 2, refused.code)
		assert.Regexp(t, "owner.*lower-case", refused.err+refused.out)
		assert.Zero(t, w.cloud.Writes())
		id := w.expect(api.OutcomeCreated, w.apply(address("datateam"))).ID
		assert.Equal(t, map[string]string{"owner": "datateam"}, w.computeAt(id).Labels)
	})
}
