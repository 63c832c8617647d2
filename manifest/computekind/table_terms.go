package computekind

import (
	"maps"
	"slices"
	"strings"
)

const (
	balancerPage = "net-services/loadbalancing/"
	proxiesPage  = balancerPage + "advanced/targetProxies/list"
)

const useServiceAttachment = "Hawser does not read that service; write its attachment's path under serviceAttachmentRef.external"

var (
	probes = []string{
		"grpcHealthCheck", "grpcTlsHealthCheck", "http2HealthCheck", "httpHealthCheck", "httpsHealthCheck", "sslHealthCheck", "tcpHealthCheck",
	}
	probeObjects = []string{
		"GRPCHealthCheck", "GRPCTLSHealthCheck", "HTTP2HealthCheck", "HTTPHealthCheck", "HTTPSHealthCheck", "SSLHealthCheck", "TCPHealthCheck",
	}
	backendLimits = []string{
		"maxConnections", "maxConnectionsPerEndpoint", "maxConnectionsPerInstance", "maxRate", "maxRatePerEndpoint", "maxRatePerInstance",
	}
	serviceOrBucket = union(named("backendBucketRef", "ComputeBackendBucket"), named("backendServiceRef", "ComputeBackendService"))
)

func reference(kind string) Field { return Field{Type: Reference, Target: kind} }

func named(name, kind string) Field { return Field{Name: name, Type: Reference, Target: kind} }

func required(field Field) Field {
	field.Required = true
	return field
}

func union(alternatives ...Field) Field {
	field := Field{Type: Union}
	for _, alternative := range alternatives {
		field.Fields = append(field.Fields, &alternative)
	}
	return field
}

func everywhere(value any) map[string]any {
	return map[string]any{Global: value, Regional: value, Zonal: value}
}

// exclusive makes each member drop the others.
func exclusive(members ...string) (rivals []Rival) {
	for i, member := range members {
		rivals = append(rivals, Rival{member, slices.Delete(slices.Clone(members), i, i+1)})
	}
	return rivals
}

// status takes pairs of a status path and the API's field.
func status(pairs ...string) map[string]string {
	fields := map[string]string{"creationTimestamp": "creationTimestamp"}
	for pair := range slices.Chunk(pairs, 2) {
		fields[pair[0]] = pair[1]
	}
	return fields
}

func with[T any](base, more map[string]T) map[string]T {
	maps.Copy(base, more)
	return base
}

func probeDefaults() map[string]Field {
	edits := map[string]Field{}
	for _, object := range probeObjects {
		if !strings.HasPrefix(object, "GRPC") {
			edits[object+".proxyHeader"] = Field{Defaults: everywhere("NONE"), Implied: "NONE"}
		}
		if strings.HasPrefix(object, "HTTP") {
			edits[object+".requestPath"] = Field{Defaults: everywhere("/"), Implied: "/"}
		}
	}
	return edits
}

func probeRivals() map[string][]Rival {
	rivals := map[string][]Rival{}
	for _, object := range probeObjects {
		rivals[object] = exclusive("port", "portName", "portSpecification")
	}
	rivals["GRPCTLSHealthCheck"] = exclusive("port", "portSpecification")
	return rivals
}
