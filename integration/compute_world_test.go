package integration

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hawser-dev/hawser/internal/emulator/compute"
)

const (
	globalScope = "projects/" + project + "/global/"
	groupScope  = "projects/" + project + "/zones/europe-west1-b/networkEndpointGroups/"
	linkPrefix  = "https://www.googleapis.com/compute/v1/"
)

// globalDoc makes a manifest of a global Compute resource from a spec in YAML's flow style, as is any metadata.
func globalDoc(kind, name, spec string, metadata ...string) string {
	return fmt.Sprintf("---\n{apiVersion: compute.cnrm.cloud.google.com/v1beta1, kind: Compute%s, metadata: {%s}, spec: {location: global, %s}}\n",
		kind, strings.Join(append(metadata, "name: "+name), ", "), spec)
}

func meshService(name, spec string) string {
	return globalDoc("BackendService", name, "loadBalancingScheme: INTERNAL_SELF_MANAGED, healthChecks: [{healthCheckRef: {external: ping}}], "+spec)
}

func rateBackend(group string, capacity float64) string {
	return fmt.Sprintf("{group: {networkEndpointGroupRef: {name: %s}}, balancingMode: RATE, maxRatePerEndpoint: 5, capacityScaler: %v}", group, capacity)
}

// hostRoutes makes a URL map that sends each host to the backend service of the same name.
func hostRoutes(name, fallback string, hosts ...string) string {
	var rules, matchers []string
	for _, host := range hosts {
		rules = append(rules, fmt.Sprintf("{hosts: [%s], pathMatcher: %[1]s}", host))
		matchers = append(matchers, fmt.Sprintf("{name: %s, defaultService: {backendServiceRef: {name: %[1]s}}}", host))
	}
	return globalDoc("URLMap", name, fmt.Sprintf("defaultService: {backendServiceRef: {name: %s}}, hostRule: [%s], pathMatcher: [%s]",
		fallback, strings.Join(rules, ", "), strings.Join(matchers, ", ")))
}

func (w *world) seedCompute(path, body string) {
	w.t.Helper()
	require.NoError(w.t, w.cloud.Compute.Seed(path, json.RawMessage(body)))
}

// seedMesh makes the health check that meshService uses, and endpoint groups as GKE would.
func (w *world) seedMesh(groups ...string) {
	w.seedCompute(globalScope+"healthChecks/ping", `{"type": "TCP", "tcpHealthCheck": {"port": 80}}`)
	for _, group := range groups {
		w.seedCompute(groupScope+group, `{}`)
	}
}

func (w *world) autonegAttaches(service string, capacity float64, groups ...string) {
	w.t.Helper()
	controller := compute.Autoneg{Endpoint: w.cloudURL, Service: service, Capacity: &capacity}
	for _, group := range groups {
		controller.Attach(groupScope + group)
	}
	_, err := controller.Pass(w.t.Context())
	require.NoError(w.t, err)
}

// liveCompute is what the tests look at in a Compute resource.
type liveCompute struct {
	ID, Address, IPAddress, Description string
	TimeoutSec                          int
	Labels                              map[string]string
	IAP                                 struct{ OAuth2ClientSecretSha256 string }
	Backends                            []struct {
		Group          string
		CapacityScaler *float64
	}
	HostRules []struct {
		Hosts       []string
		PathMatcher string
	}
	PathMatchers []struct{ Name, DefaultService string }
}

func (w *world) computeAt(path string) (live liveCompute) {
	encoded, err := json.Marshal(w.cloud.Compute.Get(path))
	require.NoError(w.t, err)
	require.NoError(w.t, json.Unmarshal(encoded, &live))
	return live
}

func (l liveCompute) capacities() map[string]float64 {
	byGroup := map[string]float64{}
	for _, backend := range l.Backends {
		byGroup[strings.TrimPrefix(backend.Group, linkPrefix+groupScope)] = *backend.CapacityScaler
	}
	return byGroup
}

// routes gives the name of the backend service that each host leads to.
func (l liveCompute) routes() map[string]string {
	byHost := map[string]string{}
	for _, rule := range l.HostRules {
		for _, matcher := range l.PathMatchers {
			if matcher.Name == rule.PathMatcher {
				byHost[rule.Hosts[0]] = strings.TrimPrefix(matcher.DefaultService, linkPrefix+globalScope+"backendServices/")
			}
		}
	}
	return byHost
}

func instantOperations(s *setup) { s.Emulator.Step = 0 }

func neverPolled(s *setup) { s.Worker.PollInterval = time.Hour }
