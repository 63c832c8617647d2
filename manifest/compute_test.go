package manifest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hawser-dev/hawser/api"
)

func computeDoc(kind, name, spec string) string {
	return fmt.Sprintf("---\napiVersion: compute.cnrm.cloud.google.com/v1beta1\nkind: Compute%s\nmetadata: {name: %s}\nspec: {%s}\n", kind, name, spec)
}

func loadCompute(documents ...string) Loaded {
	return Load([]Source{{Name: "lb.yaml", Data: []byte(strings.Join(documents, ""))}}, Options{Project: "demo"})
}

func TestBadComputeManifestsAreNamedByField(t *testing.T) {
	const here, neg = "location: global, ", "{group: {networkEndpointGroupRef: {name: g}}}"
	for _, c := range []struct{ kind, spec, want string }{
		{"HealthCheck", here, "spec: this needs one of grpcHealthCheck"},
		{"HealthCheck", here + "tcpHealthCheck: {}, httpHealthCheck: {}", "spec.tcpHealthCheck: this cannot stand beside httpHealthCheck"},
		{"HealthCheck", here + "tcpHealthcheck: {}", `did you mean "tcpHealthCheck"?`},
		{"HealthCheck", "tcpHealthCheck: {}", "spec.location: this is required"},
		{"HealthCheck", "location: europe-west1-b, tcpHealthCheck: {}", "write global, or a region"},
		{"HealthCheck", here + "tcpHealthCheck: {}, resourceID: Ping_1", "spec.resourceID: \"Ping_1\" is not a Compute resource's name"},
		{"NetworkEndpointGroup", here + "networkRef: {external: n}", "write a zone"},
		{"BackendService", here + "protocol: HTPP", `did you mean "HTTP"?`},
		{"BackendService", here + "backend: [{group: {}}]", "spec.backend[0].group: this needs one of instanceGroupRef"},
		{"BackendService", here + "backend: [{group: {instanceGroupRef: {name: g}}}]", "nothing says where ComputeInstanceGroup"},
		{"BackendService", here + "backend: [" + neg + ", " + neg + "]", "names the same group"},
		{"BackendService", here + "logConfig: {sampleRate: .nan}", "spec.logConfig.sampleRate: \".nan\" is not a number"},
		{"BackendService", here + "securityPolicy: a, securityPolicyRef: {external: b}", "cannot stand beside securityPolicy"},
		{"BackendService", here + "iap: {oauth2ClientSecret: {valueFrom: {secretKeyRef: {name: a, key: ../b}}}}", "is not a Secret's key"},
		{"BackendService", here + "healthCheckRef: {name: a}", "spec.healthCheckRef: unknown field"},
		{"URLMap", here + "hostRule: [{hosts: [a], pathMatcher: b}], pathMatcher: [{name: c}]", "spec.hostRule[0].pathMatcher: no path matcher is named"},
		{"URLMap", here + "defaultService: {backendServiceRef: {name: a}, backendBucketRef: {name: b}}", "cannot stand beside backendBucketRef"},
		{"ForwardingRule", here + "target: {redisClusterServiceAttachment: {redisClusterRef: {name: r}}}", "redisClusterServiceAttachment: Hawser does not read"},
		{"ForwardingRule", here + "portRange: eighty", `spec.portRange: "eighty" is not a port`},
		{"ForwardingRule", here + "portRange: 90-80", "is not a port"},
		{"ForwardingRule", here + "ports: [80, 65536]", "spec.ports[1]: "},
		{"ForwardingRule", here + "sourceIpRanges: [10.0.0/8]", "spec.sourceIpRanges[0]: "},
		{"Firewall", "networkRef: {external: n}, deny: [{protocol: tcp, ports: ['80,443']}]", "spec.deny[0].ports[0]: "},
		{"Firewall", "networkRef: {external: n}, allow: [{protocol: tcp}], sourceRanges: ['::/0', 10.0.0.1, 10.0.0.0/33]", "spec.sourceRanges[2]: "},
		{"Firewall", "networkRef: {external: n}, allow: [{protocol: tcp}], destinationRanges: [any]", "is not an IP address or a CIDR range"},
		{"Address", here + "address: 10.0.0.256", "spec.address: "},
		{"HealthChek", here, `did you mean "ComputeHealthCheck"?`},
	} {
		loaded := loadCompute(computeDoc(c.kind, "x", c.spec))
		if assert.Len(t, loaded.Problems, 1, c.spec) {
			assert.Contains(t, loaded.Problems[0].String(), c.want)
			assert.Positive(t, loaded.Problems[0].Line)
		}
	}
}

func TestOtherComputeKindsAreSkipped(t *testing.T) {
	for _, kind := range []string{"HTTPHealthCheck", "HTTPSHealthCheck", "TargetSSLProxy", "FirewallPolicy", "NetworkEndpoint", "RegionNetworkEndpointGroup"} {
		assert.Len(t, loadCompute(computeDoc(kind, "x", "")).Skipped, 1, kind)
	}
}

func TestACycleIsNamed(t *testing.T) {
	rule := func(name, attachment string) string {
		return computeDoc("ForwardingRule", name, "location: europe-west1, target: {serviceAttachmentRef: {name: "+attachment+"}}")
	}
	attachment := func(name, rule string) string {
		return computeDoc("ServiceAttachment", name, "location: europe-west1, targetServiceRef: {name: "+rule+"}")
	}
	loaded := loadCompute(rule("a", "p"), attachment("p", "b"), rule("b", "q"), attachment("q", "a"), rule("outside", "p"))
	assert.ErrorContains(t, loaded.Err(), "ComputeForwardingRule/default/a -> ComputeServiceAttachment/default/p -> "+
		"ComputeForwardingRule/default/b -> ComputeServiceAttachment/default/q -> ComputeForwardingRule/default/a")
	assert.Len(t, loaded.Invalid, 2)
}

func TestAnOlderBackendServiceEqualsItsCurrentForm(t *testing.T) {
	older := loadCompute(strings.Replace(computeDoc("BackendService", "x", "healthCheckRef: {name: ping}"), "v1beta1", "v1alpha3", 1))
	require.NoError(t, older.Err())
	assert.Equal(t, loadCompute(computeDoc("BackendService", "x", "location: global, healthChecks: [{healthCheckRef: {name: ping}}]")).Resources, older.Resources)
}

func TestComputeReferencesTakeTheirPlace(t *testing.T) {
	loaded := loadCompute(
		computeDoc("NetworkEndpointGroup", "g", "location: europe-west1-b, resourceID: real, networkRef: {external: n}, subnetworkRef: {external: s}"),
		computeDoc("BackendService", "x", "location: europe-west1, healthChecks: [{healthCheckRef: {external: h}}], "+
			"backend: [{group: {networkEndpointGroupRef: {name: g}}}, {group: {networkEndpointGroupRef: {name: elsewhere}}}]"))
	require.NoError(t, loaded.Err())
	assert.Empty(t, loaded.Warnings)
	assert.Equal(t, "projects/demo/regions/europe-west1/subnetworks/s", loaded.Resources[0].Referenced("spec.subnetworkRef"))
	service := loaded.Resources[1]
	assert.Equal(t, "projects/demo/regions/europe-west1/healthChecks/h", service.Referenced("spec.healthChecks[0].healthCheckRef"))
	assert.Equal(t, loaded.Resources[0].ID(), service.Referenced("spec.backend[0].group.networkEndpointGroupRef"))
	assert.Empty(t, service.Referenced("spec.backend[1].group.networkEndpointGroupRef"))
}

func TestAnInlineSecretDrawsAWarningAndIsMasked(t *testing.T) {
	dump := strings.Replace(computeDoc("BackendService", "x", "location: global, iap: {oauth2ClientSecret: {value: s3cret}, oauth2ClientSecretSha256: s3cret-hash}"),
		"{name: x}", `{name: x, annotations: {`+api.AnnotationUnreadableFields+`: '{"spec": "s3cret"}'}}`, 1)
	loaded := loadCompute(dump)
	require.NoError(t, loaded.Err())
	require.Len(t, loaded.Warnings, 1)
	masked := Mask(loaded.Resources[0])
	assert.JSONEq(t, `{"location": "global", "iap": {"oauth2ClientSecret": {"value": "(hidden)"}}}`, string(masked.Spec))
	assert.NotContains(t, fmt.Sprint(masked.Annotations, loaded.Warnings), "s3cret")
	assert.Contains(t, string(loaded.Resources[0].Spec), "s3cret")
}
