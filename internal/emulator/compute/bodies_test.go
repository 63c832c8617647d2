package compute_test

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hawser-dev/hawser/internal/emulator"
	"github.com/hawser-dev/hawser/internal/emulator/compute"
)

func withBase(t *testing.T, switches compute.Switches) *rig {
	r := newRig(t, emulator.Config{Compute: switches})
	r.seed(global+"healthChecks/base", global+"backendServices/base", global+"urlMaps/base",
		global+"targetHttpProxies/base", global+"targetTcpProxies/base", zone+"networkEndpointGroups/base")
	return r
}

func backends(entries ...object) object {
	return object{"backends": entries, "healthChecks": []string{global + "healthChecks/base"}}
}

func TestBadInsertsAreRefusedAndStoreNothing(t *testing.T) {
	const group = v1 + zone + "networkEndpointGroups/base"
	r := withBase(t, compute.Switches{})
	r.seed(global + "targetGrpcProxies/proxyless")
	require.NoError(t, r.Compute.Edit(global+"targetGrpcProxies/proxyless", func(o object) { o["validateForProxyless"] = true }))
	require.NoError(t, r.Compute.Seed(global+"backendServices/http", nil))
	require.NoError(t, r.Compute.Seed(global+"urlMaps/http", object{"defaultService": global + "backendServices/http"}))
	before := r.Compute.Paths("")
	for _, c := range []struct {
		collection, says string
		body             object
	}{
		{"healthChecks", "Cannot find field", object{"timeoutsec": 1}},
		{"healthChecks", "resource.tcpHealthCheck.port", object{"tcpHealthCheck": object{"port": 1.5}}},
		{"healthChecks", "int32", object{"timeoutSec": 1 << 40}},
		{"healthChecks", "one of", object{"type": "tcp"}},
		{"healthChecks", "match the type", object{"type": "HTTP"}},
		{"healthChecks", "match the type", object{"httpHealthCheck": object{}}},
		{"healthChecks", "resource.timeoutSec", object{"checkIntervalSec": 4}},
		{"healthChecks", "regex", object{"name": "Upper"}},
		{"healthChecks", "Required field", object{"name": nil}},
		{"firewalls", "boolean", object{"disabled": "yes"}},
		{"firewalls", "array", object{"sourceTags": "a"}},
		{"firewalls", "sourceTags[0]", object{"sourceTags": []any{nil}}},
		{"backendServices", "connectTimeout", object{"circuitBreakers": object{"connectTimeout": object{"seconds": "1"}}}},
		{"backendServices", "At most one", object{"healthChecks": []string{global + "healthChecks/base", global + "httpHealthChecks/x"}}},
		{"backendServices", "At least one", object{"backends": []object{{"group": group}}}},
		{"backendServices", "malformed", backends(object{"group": zone + "networkEndpointGroups/base"})},
		{"backendServices", "Required field", backends(object{})},
		{"backendServices", "Duplicate", backends(object{"group": group}, object{"group": group})},
		{"backendServices", "0.1 to 1", backends(object{"group": group, "capacityScaler": 0.05})},
		{"backendServices", "only backend", backends(object{"group": group, "capacityScaler": 0})},
		{"backendServices", "maxUtilization", backends(object{"group": group, "maxUtilization": 0.8})},
		{"urlMaps", "No path matcher", object{"hostRules": []object{{"pathMatcher": "x"}}}},
		{"urlMaps", "Unexpected resource collection", object{"defaultService": global + "healthChecks/base"}},
		{"targetHttpProxies", "Required field", object{"urlMap": ""}},
		{"targetHttpProxies", "malformed", object{"urlMap": "base"}},
		{"targetGrpcProxies", "protocol GRPC", object{"urlMap": global + "urlMaps/http"}},
		{"forwardingRules", "0.0.0.0", object{"target": global + "targetGrpcProxies/proxyless"}},
		{"forwardingRules", "portRange", object{"portRange": "90-80"}},
		{"forwardingRules", "Exactly one", object{"target": nil}},
		{"forwardingRules", "rule's scope", object{"IPAddress": region + "addresses/x"}},
		{"addresses", "valid IP", object{"address": "1.2.3"}},
		{"addresses", "format constraints", object{"labels": object{"owner": "DataTeam"}}},
	} {
		body := named("new", c.collection)
		maps.Copy(body, c.body)
		r.refused(400, c.says, "POST", global+c.collection, body)
	}
	for _, body := range []string{"{", "[]", "null"} {
		r.refused(400, "Invalid JSON", "POST", global+"firewalls", body)
	}
	require.Equal(t, before, r.Compute.Paths(""))
}

func TestMethodsThatDoNotExist(t *testing.T) {
	r := withBase(t, compute.Switches{})
	r.seed(region+"targetHttpProxies/a", region+"targetTcpProxies/a", global+"addresses/a")
	for _, call := range [][2]string{
		{"POST", global + "targetHttpProxies/base/setUrlMap"}, {"PATCH", region + "targetHttpProxies/a"},
		{"POST", region + "targetTcpProxies/a/setProxyHeader"}, {"PATCH", global + "addresses/a"},
		{"PUT", global + "targetHttpProxies/base"}, {"GET", region + "firewalls"}, {"GET", "projects/p/aggregated/firewalls"},
		{"GET", "/compute/alpha/" + global + "healthChecks/base"},
	} {
		r.refused(404, "The emulator", call[0], call[1], nil)
	}
}

func TestPatchMergesAndPutResets(t *testing.T) {
	const path = global + "backendServices/base"
	r := withBase(t, compute.Switches{})
	r.ok("PATCH", path, object{"timeoutSec": "9", "customRequestHeaders": []string{"a:1", "b:2"}, "logConfig": object{"enable": true}})
	r.ok("PATCH", path, object{
		"customRequestHeaders": []string{"c:3"}, "logConfig": object{"sampleRate": 0}, "protocol": nil,
		"maxStreamDuration": object{"seconds": 4}, "securityPolicy": "ignored",
	})
	live := r.ok("GET", path, nil)
	require.Subset(t, live, object{
		"timeoutSec": 9.0, "customRequestHeaders": []any{"c:3"}, "logConfig": object{"enable": true, "sampleRate": 0.0},
		"protocol": "HTTP", "maxStreamDuration": object{"seconds": "4", "nanos": 0.0},
	})
	require.NotContains(t, live, "securityPolicy")

	r.refused(400, "resource.fingerprint", "PUT", path, object{})
	r.refused(412, "Invalid fingerprint.", "PUT", path, object{"fingerprint": "c3RhbGU="})
	r.ok("PUT", path, object{"fingerprint": live["fingerprint"]})
	reset := r.ok("GET", path, nil)
	require.Subset(t, reset, object{"timeoutSec": 30.0, "id": live["id"], "name": "base", "selfLink": v1 + path})
	require.NotContains(t, reset, "logConfig")

	withBase(t, compute.Switches{PatchNeedsFingerprint: true}).refused(400, "resource.fingerprint", "PATCH", path, object{})
}

func TestFixedFields(t *testing.T) {
	for collection, change := range map[string]object{
		"backendServices": {"loadBalancingScheme": "INTERNAL_MANAGED"}, "firewalls": {"direction": "EGRESS"},
		"forwardingRules": {"portRange": "81"}, "targetHttpProxies": {"proxyBind": true},
		"targetHttpsProxies": {"description": "x"}, "targetGrpcProxies": {"validateForProxyless": true},
	} {
		for _, ignore := range []bool{false, true} {
			r, path := withBase(t, compute.Switches{IgnoreFixedFields: ignore}), global+collection+"/a"
			r.seed(path)
			before := r.ok("GET", path, nil)
			r.ok("PATCH", path, before)
			if ignore {
				r.ok("PATCH", path, change)
			} else {
				r.refused(400, "cannot be changed", "PATCH", path, change)
			}
			require.Equal(t, before, r.ok("GET", path, nil))
		}
	}
	r := withBase(t, compute.Switches{})
	r.seed(global + "forwardingRules/a")
	r.refused(400, "same type", "POST", global+"forwardingRules/a/setTarget", object{"target": global + "targetTcpProxies/base"})
}

func TestBetaFieldsAndLinks(t *testing.T) {
	const path, beta = global + "backendServices/base", "https://www.googleapis.com/compute/beta/"
	r := withBase(t, compute.Switches{})
	breakers := object{"connectTimeout": object{"seconds": "1", "nanos": 0.0}}
	r.ok("PATCH", "/compute/beta/"+path, object{"circuitBreakers": breakers, "healthChecks": []string{beta + global + "healthChecks/base"}})
	r.ok("PATCH", path, object{"circuitBreakers": object{"maxRetries": 2}})
	require.Subset(t, r.ok("GET", path, nil),
		object{"circuitBreakers": object{"maxRetries": 2.0}, "healthChecks": []any{v1 + global + "healthChecks/base"}})
	breakers["maxRetries"] = 2.0
	require.Subset(t, r.ok("GET", "/compute/beta/"+path, nil),
		object{"circuitBreakers": breakers, "selfLink": beta + path, "healthChecks": []any{beta + global + "healthChecks/base"}})

	require.Equal(t, beta+path, withBase(t, compute.Switches{BetaLinks: true}).ok("GET", global+"urlMaps/base", nil)["defaultService"])
}

func TestEverySpellingOfALinkReadsBackAlike(t *testing.T) {
	const path = global + "backendServices/base"
	r := withBase(t, compute.Switches{})
	for _, link := range []string{
		path, "/" + path, "global/backendServices/base",
		"https://compute.googleapis.com/compute/beta/" + path, "http://127.0.0.1:8085/compute/v1/" + path,
	} {
		r.ok("PATCH", global+"urlMaps/base", object{"defaultService": link})
		require.Equal(t, v1+path, r.ok("GET", global+"urlMaps/base", nil)["defaultService"], link)
	}
}

func TestIAPSecretIsWriteOnly(t *testing.T) {
	const path = global + "backendServices/base"
	stored := object{"enabled": true, "oauth2ClientSecretSha256": fmt.Sprintf("%x", sha256.Sum256([]byte("hush")))}
	for keeps, afterPut := range map[bool]object{true: stored, false: {"enabled": true}} {
		r := withBase(t, compute.Switches{PutKeepsIAPSecret: keeps})
		r.ok("PATCH", path, object{"iap": object{"oauth2ClientSecret": "hush"}})
		r.ok("PATCH", path, object{"iap": object{"enabled": true}})
		live := r.ok("GET", path, nil)
		require.Equal(t, stored, live["iap"])
		r.ok("PUT", path, live)
		require.Equal(t, afterPut, r.ok("GET", path, nil)["iap"])
	}
}

func TestRuleLabelsAndAddresses(t *testing.T) {
	for _, keep := range []bool{false, true} {
		r := withBase(t, compute.Switches{KeepRuleLabelsOnInsert: keep})
		require.NoError(t, r.Compute.Seed(global+"addresses/fixed", object{"address": "198.18.0.1"}))
		r.ok("POST", global+"addresses", object{"name": "auto"})
		ip := r.ok("GET", global+"addresses/auto", nil)["address"]
		require.Equal(t, "198.18.0.2", ip)

		rule := named("a", "forwardingRules")
		rule["IPAddress"], rule["labels"] = ip, object{"target": "x"}
		r.ok("GET", global+"addresses", nil)
		r.ok("POST", global+"forwardingRules", rule)
		require.Equal(t, keep, r.ok("GET", global+"forwardingRules/a", nil)["labels"] != nil)
		require.Contains(t, fmt.Sprint(r.ok("GET", global+"addresses", nil)), "IN_USE")
		r.refused(400, "The address resource", "DELETE", global+"addresses/auto", nil)
		r.ok("DELETE", global+"forwardingRules/a", nil)
		require.NotContains(t, fmt.Sprint(r.ok("GET", global+"addresses", nil)), "IN_USE")
	}
}

func TestOnlyUnorderedListsAreShuffled(t *testing.T) {
	for keep, orders := range map[bool]int{false: 2, true: 1} {
		r := withBase(t, compute.Switches{KeepOrder: keep})
		rules := []any{object{"priority": 2.0}, object{"priority": 1.0}}
		a, b := object{"name": "a", "routeRules": rules}, object{"name": "b", "routeRules": rules}
		r.ok("PATCH", global+"urlMaps/base", object{"pathMatchers": []object{a, b}})
		seen := map[string]bool{}
		for range 30 {
			matchers := r.ok("GET", global+"urlMaps/base", nil)["pathMatchers"]
			require.ElementsMatch(t, []object{a, b}, matchers)
			seen[fmt.Sprint(matchers)] = true
		}
		require.Len(t, seen, orders)
	}
}

func TestMissingReferences(t *testing.T) {
	body := object{"name": "a", "pathMatchers": []object{{"routeRules": []object{{"service": global + "backendServices/gone"}}}}}
	withBase(t, compute.Switches{MissingReferenceIs400: true}).refused(400, "backendServices/gone", "POST", global+"urlMaps", body)
	r := withBase(t, compute.Switches{})
	r.refused(404, "backendServices/gone", "POST", global+"urlMaps", body)
	r.ok("POST", global+"urlMaps", object{"name": "a", "defaultService": global + "backendBuckets/unknown"})
}
