// Package contract_test drives the emulator with Google's typed Compute client, which is slow to compile and so is
// imported nowhere else.
package contract_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	gce "google.golang.org/api/compute/v1"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"

	"github.com/hawser-dev/hawser/internal/emulator"
	"github.com/hawser-dev/hawser/internal/emulator/compute"
)

const (
	project = "p"
	region  = "us-east1"
	zone    = "us-east1-b"
	global  = "projects/p/global/"
	v1      = "https://www.googleapis.com/compute/v1/"
)

type client struct {
	*gce.Service
	t   *testing.T
	emu *emulator.Server
}

func newClient(t *testing.T, cfg emulator.Config) client {
	emu, err := emulator.New(cfg)
	require.NoError(t, err)
	server := httptest.NewServer(emu)
	t.Cleanup(func() {
		require.NoError(t, emu.Close())
		server.Close()
	})
	service, err := gce.NewService(t.Context(), option.WithEndpoint(server.URL+"/compute/v1/"), option.WithoutAuthentication())
	require.NoError(t, err)
	return client{service, t, emu}
}

// done waits for an operation in its own scope, and returns its target's link.
func (c client) done(op *gce.Operation, err error) string {
	c.t.Helper()
	for err == nil && op.Status != "DONE" {
		switch {
		case op.Zone != "":
			op, err = c.ZoneOperations.Wait(project, zone, op.Name).Do()
		case op.Region != "":
			op, err = c.RegionOperations.Wait(project, region, op.Name).Do()
		default:
			op, err = c.GlobalOperations.Wait(project, op.Name).Do()
		}
	}
	require.NoError(c.t, err)
	require.Nil(c.t, op.Error)
	return op.TargetLink
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func requireRefusal(t *testing.T, err error, status int, reason string) {
	t.Helper()
	var refusal *googleapi.Error
	require.ErrorAs(t, err, &refusal)
	require.Equal(t, status, refusal.Code)
	require.Equal(t, reason, refusal.Errors[0].Reason)
}

func tcpCheck(name string) *gce.HealthCheck {
	return &gce.HealthCheck{Name: name, Type: "TCP", TcpHealthCheck: &gce.TCPHealthCheck{Port: 80}}
}

func TestGlobalLoadBalancerFromCreationToDeletion(t *testing.T) {
	c := newClient(t, emulator.Config{Step: 2 * time.Millisecond})
	check := c.done(c.HealthChecks.Insert(project, tcpCheck("a")).Do())
	group := c.done(c.NetworkEndpointGroups.Insert(project, zone, &gce.NetworkEndpointGroup{Name: "a"}).Do())
	service := c.done(c.BackendServices.Insert(project, &gce.BackendService{
		Name: "a", Protocol: "GRPC", HealthChecks: []string{check},
		Backends: []*gce.Backend{{Group: group, BalancingMode: "RATE", MaxRate: 5}},
	}).Do())
	other := c.done(c.BackendServices.Insert(project, &gce.BackendService{Name: "b"}).Do())
	first := c.done(c.UrlMaps.Insert(project, &gce.UrlMap{Name: "a", DefaultService: service}).Do())
	second := c.done(c.UrlMaps.Insert(project, &gce.UrlMap{Name: "b", DefaultService: other}).Do())
	plain := c.done(c.TargetHttpProxies.Insert(project, &gce.TargetHttpProxy{Name: "a", UrlMap: first}).Do())
	spare := c.done(c.TargetHttpProxies.Insert(project, &gce.TargetHttpProxy{Name: "b", UrlMap: first}).Do())
	c.done(c.TargetHttpsProxies.Insert(project, &gce.TargetHttpsProxy{Name: "a", UrlMap: first}).Do())
	c.done(c.TargetGrpcProxies.Insert(project, &gce.TargetGrpcProxy{Name: "a", UrlMap: first}).Do())
	c.done(c.TargetTcpProxies.Insert(project, &gce.TargetTcpProxy{Name: "a", Service: service}).Do())
	address := c.done(c.GlobalAddresses.Insert(project, &gce.Address{Name: "a"}).Do())
	c.done(c.GlobalForwardingRules.Insert(project, &gce.ForwardingRule{Name: "a", Target: plain, IPAddress: address, PortRange: "80"}).Do())
	c.done(c.Firewalls.Insert(project, &gce.Firewall{Name: "a", Allowed: []*gce.FirewallAllowed{{IPProtocol: "tcp"}}}).Do())

	policy, certificate := global+"securityPolicies/x", global+"sslCertificates/x"
	c.done(c.BackendServices.SetSecurityPolicy(project, "a", &gce.SecurityPolicyReference{SecurityPolicy: policy}).Do())
	c.done(c.BackendServices.SetEdgeSecurityPolicy(project, "a", &gce.SecurityPolicyReference{SecurityPolicy: policy}).Do())
	live := must(c.BackendServices.Get(project, "a").Do())
	live.TimeoutSec = 7
	c.done(c.BackendServices.Update(project, "a", live).Do())
	live = must(c.BackendServices.Get(project, "a").Do())
	require.Equal(t, []any{int64(7), v1 + policy, v1 + policy}, []any{live.TimeoutSec, live.SecurityPolicy, live.EdgeSecurityPolicy})

	c.done(c.TargetHttpProxies.SetUrlMap(project, "a", &gce.UrlMapReference{UrlMap: second}).Do())
	require.Equal(t, second, must(c.TargetHttpProxies.Get(project, "a").Do()).UrlMap)

	tls := c.TargetHttpsProxies
	c.done(tls.SetUrlMap(project, "a", &gce.UrlMapReference{UrlMap: second}).Do())
	c.done(tls.SetSslCertificates(project, "a", &gce.TargetHttpsProxiesSetSslCertificatesRequest{SslCertificates: []string{certificate}}).Do())
	c.done(tls.SetSslPolicy(project, "a", &gce.SslPolicyReference{SslPolicy: "global/sslPolicies/x"}).Do())
	c.done(tls.SetQuicOverride(project, "a", &gce.TargetHttpsProxiesSetQuicOverrideRequest{QuicOverride: "ENABLE"}).Do())
	c.done(tls.SetCertificateMap(project, "a", &gce.TargetHttpsProxiesSetCertificateMapRequest{CertificateMap: "//maps/x"}).Do())
	secure := must(tls.Get(project, "a").Do())
	require.Equal(t, []string{second, v1 + certificate, v1 + global + "sslPolicies/x", "ENABLE", "//maps/x"},
		[]string{secure.UrlMap, secure.SslCertificates[0], secure.SslPolicy, secure.QuicOverride, secure.CertificateMap})

	c.done(c.TargetTcpProxies.SetBackendService(project, "a", &gce.TargetTcpProxiesSetBackendServiceRequest{Service: other}).Do())
	c.done(c.TargetTcpProxies.SetProxyHeader(project, "a", &gce.TargetTcpProxiesSetProxyHeaderRequest{ProxyHeader: "PROXY_V1"}).Do())
	tcp := must(c.TargetTcpProxies.Get(project, "a").Do())
	require.Equal(t, []string{other, "PROXY_V1"}, []string{tcp.Service, tcp.ProxyHeader})

	labels := map[string]string{"team": "edge"}
	rule := must(c.GlobalForwardingRules.Get(project, "a").Do())
	c.done(c.GlobalForwardingRules.SetLabels(project, "a", &gce.GlobalSetLabelsRequest{Labels: labels, LabelFingerprint: rule.LabelFingerprint}).Do())
	c.done(c.GlobalForwardingRules.SetTarget(project, "a", &gce.TargetReference{Target: spare}).Do())
	rule, reserved := must(c.GlobalForwardingRules.Get(project, "a").Do()), must(c.GlobalAddresses.Get(project, "a").Do())
	require.Equal(t, []any{labels, spare, "80-80", reserved.Address}, []any{rule.Labels, rule.Target, rule.PortRange, rule.IPAddress})
	require.Equal(t, []string{rule.SelfLink}, reserved.Users)

	endpoints := []*gce.NetworkEndpoint{{IpAddress: "10.0.0.1", Port: 80}, {IpAddress: "10.0.0.2", Port: 80}}
	groups := c.NetworkEndpointGroups
	c.done(groups.AttachNetworkEndpoints(project, zone, "a", &gce.NetworkEndpointGroupsAttachEndpointsRequest{NetworkEndpoints: endpoints}).Do())
	c.done(groups.DetachNetworkEndpoints(project, zone, "a", &gce.NetworkEndpointGroupsDetachEndpointsRequest{NetworkEndpoints: endpoints[:1]}).Do())
	require.EqualValues(t, 1, must(groups.Get(project, zone, "a").Do()).Size)

	require.True(t, must(c.UrlMaps.Validate(project, "a", &gce.UrlMapsValidateRequest{Resource: &gce.UrlMap{DefaultService: other}}).Do()).Result.LoadSucceeded)
	require.Len(t, must(c.UrlMaps.Validate(project, "a", &gce.UrlMapsValidateRequest{Resource: &gce.UrlMap{DefaultService: other + "x"}}).Do()).Result.LoadErrors, 1)

	_, err := c.HealthChecks.Delete(project, "a").Do()
	requireRefusal(t, err, http.StatusBadRequest, "resourceInUseByAnotherResource")
	c.done(c.Firewalls.Delete(project, "a").Do())
	c.done(c.GlobalForwardingRules.Delete(project, "a").Do())
	c.done(c.GlobalAddresses.Delete(project, "a").Do())
	c.done(c.TargetTcpProxies.Delete(project, "a").Do())
	c.done(c.TargetGrpcProxies.Delete(project, "a").Do())
	c.done(tls.Delete(project, "a").Do())
	for _, name := range []string{"a", "b"} {
		c.done(c.TargetHttpProxies.Delete(project, name).Do())
	}
	for _, name := range []string{"a", "b"} {
		c.done(c.UrlMaps.Delete(project, name).Do())
		c.done(c.BackendServices.Delete(project, name).Do())
	}
	c.done(groups.Delete(project, zone, "a").Do())
	c.done(c.HealthChecks.Delete(project, "a").Do())
	require.Empty(t, c.emu.Compute.Paths(""))
}

func TestRegionalLoadBalancer(t *testing.T) {
	c := newClient(t, emulator.Config{Step: 2 * time.Millisecond})
	check := c.done(c.RegionHealthChecks.Insert(project, region, tcpCheck("a")).Do())
	service := c.done(c.RegionBackendServices.Insert(project, region, &gce.BackendService{Name: "a", HealthChecks: []string{check}}).Do())
	first := c.done(c.RegionUrlMaps.Insert(project, region, &gce.UrlMap{Name: "a", DefaultService: service}).Do())
	second := c.done(c.RegionUrlMaps.Insert(project, region, &gce.UrlMap{Name: "b", DefaultService: service}).Do())
	proxy := c.done(c.RegionTargetHttpProxies.Insert(project, region, &gce.TargetHttpProxy{Name: "a", UrlMap: first}).Do())
	c.done(c.RegionTargetHttpsProxies.Insert(project, region, &gce.TargetHttpsProxy{Name: "a", UrlMap: first}).Do())
	c.done(c.RegionTargetTcpProxies.Insert(project, region, &gce.TargetTcpProxy{Name: "a", Service: service}).Do())
	c.done(c.Addresses.Insert(project, region, &gce.Address{Name: "a", AddressType: "INTERNAL"}).Do())
	c.done(c.ForwardingRules.Insert(project, region, &gce.ForwardingRule{Name: "a", Target: proxy, IPAddress: "a"}).Do())

	c.done(c.RegionTargetHttpProxies.SetUrlMap(project, region, "a", &gce.UrlMapReference{UrlMap: second}).Do())
	c.done(c.RegionTargetHttpsProxies.Patch(project, region, "a", &gce.TargetHttpsProxy{UrlMap: second}).Do())
	c.done(c.RegionUrlMaps.Delete(project, region, "a").Do())
	c.done(c.ForwardingRules.Patch(project, region, "a", &gce.ForwardingRule{AllowGlobalAccess: true}).Do())
	address := must(c.Addresses.Get(project, region, "a").Do())
	c.done(c.Addresses.SetLabels(project, region, "a", &gce.RegionSetLabelsRequest{
		Labels: map[string]string{"a": "b"}, LabelFingerprint: address.LabelFingerprint,
	}).Do())
	_, err := c.Addresses.SetLabels(project, region, "a", &gce.RegionSetLabelsRequest{LabelFingerprint: address.LabelFingerprint}).Do()
	requireRefusal(t, err, http.StatusPreconditionFailed, "conditionNotMet")
	rule := must(c.ForwardingRules.Get(project, region, "a").Do())
	require.Equal(t, []any{true, address.Address, v1 + "projects/p/regions/" + region}, []any{rule.AllowGlobalAccess, rule.IPAddress, rule.Region})
}

func TestPagesAndAggregatedLists(t *testing.T) {
	c := newClient(t, emulator.Config{})
	for i := range 1001 {
		require.NoError(t, c.emu.Compute.Seed(fmt.Sprintf("%shealthChecks/c%04d", global, i), tcpCheck("")))
	}
	c.done(c.RegionHealthChecks.Insert(project, region, tcpCheck("a")).Do())
	var sizes []int
	var names []string
	require.NoError(t, c.HealthChecks.List(project).MaxResults(900).Pages(t.Context(), func(page *gce.HealthCheckList) error {
		sizes = append(sizes, len(page.Items))
		for _, item := range page.Items {
			names = append(names, item.Name)
		}
		return nil
	}))
	require.Equal(t, []int{500, 500, 1}, sizes)
	require.IsIncreasing(t, names)

	counts := map[string]int{}
	require.NoError(t, c.HealthChecks.AggregatedList(project).Pages(t.Context(), func(page *gce.HealthChecksAggregatedList) error {
		for scope, list := range page.Items {
			counts[scope] += len(list.HealthChecks)
		}
		return nil
	}))
	require.Equal(t, map[string]int{"global": 1001, "regions/" + region: 1}, counts)

	c.emu.Inject(emulator.Fault{Kind: emulator.PartialList, Location: "global"})
	partial := must(c.HealthChecks.AggregatedList(project).Do())
	require.Equal(t, []string{"global"}, partial.Unreachables)
	require.Equal(t, "UNREACHABLE", partial.Items["global"].Warning.Code)
}

func TestTypedRoundTripUndrainsABackend(t *testing.T) {
	c := newClient(t, emulator.Config{Compute: compute.Switches{KeepOrder: true}})
	groups := v1 + "projects/p/zones/" + zone + "/instanceGroups/"
	c.done(c.BackendServices.Insert(project, &gce.BackendService{Name: "a", Backends: []*gce.Backend{
		{Group: groups + "drained", ForceSendFields: []string{"CapacityScaler"}}, {Group: groups + "serving"},
	}}).Do())
	read := must(c.BackendServices.Get(project, "a").Do())
	require.Zero(t, read.Backends[0].CapacityScaler)
	c.done(c.BackendServices.Patch(project, "a", read).Do())
	require.EqualValues(t, 1, must(c.BackendServices.Get(project, "a").Do()).Backends[0].CapacityScaler)
	_, err := c.BackendServices.Patch(project, "a", read).Do()
	requireRefusal(t, err, http.StatusPreconditionFailed, "conditionNotMet")
}

func TestErrorsAsTheClientSeesThem(t *testing.T) {
	clock := &emulator.Clock{}
	c := newClient(t, emulator.Config{Now: clock.Now, Limits: map[string]int{compute.QuotaReads: 1}})
	_, err := c.HealthChecks.Get(project, "a").Do()
	requireRefusal(t, err, http.StatusNotFound, "notFound")
	_, err = c.HealthChecks.Get(project, "a").Do()
	requireRefusal(t, err, http.StatusForbidden, "rateLimitExceeded")

	id := uuid.NewString()
	c.emu.Compute.ScriptNext("a", compute.Script{Fail: &compute.Failure{Code: "QUOTA_EXCEEDED", Status: http.StatusForbidden}})
	op := must(c.HealthChecks.Insert(project, tcpCheck("a")).RequestId(id).Do())
	op = must(c.GlobalOperations.Get(project, op.Name).Do())
	require.Equal(t, []any{"DONE", id, "QUOTA_EXCEEDED", int64(403)},
		[]any{op.Status, op.ClientOperationId, op.Error.Errors[0].Code, op.HttpErrorStatusCode})

	c.done(c.HealthChecks.Insert(project, tcpCheck("a")).Do())
	_, err = c.HealthChecks.Insert(project, tcpCheck("a")).Do()
	requireRefusal(t, err, http.StatusConflict, "alreadyExists")
}
