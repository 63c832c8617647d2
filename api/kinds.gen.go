// Code generated from manifest/computekind/table.go by go generate. DO NOT EDIT.

package api

var computeKinds = []Kind{
	{"ComputeHealthCheck", Compute, "healthChecks", false},
	{"ComputeNetworkEndpointGroup", Compute, "networkEndpointGroups", false},
	{"ComputeAddress", Compute, "addresses", true},
	{"ComputeFirewall", Compute, "firewalls", false},
	{"ComputeBackendService", Compute, "backendServices", false},
	{"ComputeURLMap", Compute, "urlMaps", false},
	{"ComputeTargetHTTPProxy", Compute, "targetHttpProxies", false},
	{"ComputeTargetHTTPSProxy", Compute, "targetHttpsProxies", false},
	{"ComputeTargetGRPCProxy", Compute, "targetGrpcProxies", false},
	{"ComputeTargetTCPProxy", Compute, "targetTcpProxies", false},
	{"ComputeForwardingRule", Compute, "forwardingRules", true},
}
