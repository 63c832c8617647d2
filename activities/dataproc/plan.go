package dataproc

import (
	"reflect"
	"slices"

	sdk "google.golang.org/api/dataproc/v1"

	"github.com/hawser-dev/hawser/activities/labelset"
	"github.com/hawser-dev/hawser/api"
)

const (
	lifecyclePath = "spec.config.lifecycleConfig"
	ttlPath       = lifecyclePath + ".autoDeleteTtl"
	mappingPath   = "spec.config.securityConfig.identityConfig.userServiceAccountMapping"
	policyPath    = "spec.config.autoscalingConfig.policyRef"
	workersPath   = "spec.config.workerConfig.numInstances"
	secondaryPath = "spec.config.secondaryWorkerConfig.numInstances"
)

// mutable is a field that a patch can change.
type mutable struct {
	path, mask string
	// only gives the part of the desired config that goes with the mask.
	only func(*sdk.ClusterConfig) sdk.ClusterConfig
	// size is set for a group of workers.
	size func(sdk.ClusterConfig) int64
}

// MutableFields gives the manifest paths that change in place, in the order of patching.
func MutableFields() (paths []string) {
	for _, field := range mutables {
		paths = append(paths, field.path)
	}
	return paths
}

// mutables is in the order of patching: first what keeps the cluster alive, and last what may take an hour.
var mutables = []mutable{
	{path: lifecyclePath + ".autoDeleteTime", mask: "config.lifecycle_config.auto_delete_time", only: onlyLifecycle},
	{path: ttlPath, mask: "config.lifecycle_config.auto_delete_ttl", only: onlyLifecycle},
	{path: lifecyclePath + ".idleDeleteTtl", mask: "config.lifecycle_config.idle_delete_ttl", only: onlyLifecycle},
	{
		path: mappingPath, mask: "config.security_config.identity_config.user_service_account_mapping",
		only: func(c *sdk.ClusterConfig) sdk.ClusterConfig {
			return sdk.ClusterConfig{SecurityConfig: &sdk.SecurityConfig{IdentityConfig: c.SecurityConfig.IdentityConfig}}
		},
	},
	{
		path: policyPath, mask: "config.autoscaling_config.policy_uri",
		only: func(c *sdk.ClusterConfig) sdk.ClusterConfig {
			return sdk.ClusterConfig{AutoscalingConfig: c.AutoscalingConfig}
		},
	},
	{
		path: workersPath, mask: "config.worker_config.num_instances",
		only: func(c *sdk.ClusterConfig) sdk.ClusterConfig {
			return sdk.ClusterConfig{WorkerConfig: onlySize(c.WorkerConfig)}
		},
		size: func(c sdk.ClusterConfig) int64 { return orZero(c.WorkerConfig).NumInstances },
	},
	{
		path: secondaryPath, mask: "config.secondary_worker_config.num_instances",
		only: func(c *sdk.ClusterConfig) sdk.ClusterConfig {
			return sdk.ClusterConfig{SecondaryWorkerConfig: onlySize(c.SecondaryWorkerConfig)}
		},
		size: func(c sdk.ClusterConfig) int64 { return orZero(c.SecondaryWorkerConfig).NumInstances },
	},
}

func onlyLifecycle(c *sdk.ClusterConfig) sdk.ClusterConfig {
	return sdk.ClusterConfig{LifecycleConfig: c.LifecycleConfig}
}

func onlySize(group *sdk.InstanceGroupConfig) *sdk.InstanceGroupConfig {
	return &sdk.InstanceGroupConfig{NumInstances: group.NumInstances, ForceSendFields: []string{"NumInstances"}}
}

// plan is everything that separates a live cluster from its manifest.
type plan struct {
	labels labelset.Plan
	// changes can be patched, and next is the first of them to patch. fixed cannot.
	changes, fixed []api.Change
	next           *mutable
	unverified     []string
	declared       api.Declared
	// autoscaled is true when worker counts are the autoscaler's.
	autoscaled bool
}

func planFor(resource api.Resource, want desired, live *sdk.Cluster, memory api.Declared, unlabelled bool) plan {
	found := comparison{policy: resource.Policy(), known: memory.Unread}
	found.compare(want.declared, reflect.ValueOf(live))
	p := plan{
		labels:     labelset.For(resource, unlabelled, memory.Labels, live.Labels),
		autoscaled: policyOf(live) != "" || policyOf(want.cluster) != "" && !found.policy.Ignores(policyPath),
	}
	p.declared = api.Declared{Labels: p.labels.Declared, Lifetime: found.settleLifetime(want.cluster, live, memory.Lifetime)}
	if p.declared.Unread = memory.Unread; len(memory.Unread) == 0 {
		p.declared.Unread = found.unread
	}
	p.fixed, p.unverified = found.changes, found.unverified
	for i, field := range mutables {
		at := slices.IndexFunc(p.fixed, func(change api.Change) bool { return change.Path == field.path })
		if at < 0 {
			continue
		}
		if field.size == nil || !p.autoscaled {
			if p.changes = append(p.changes, p.fixed[at]); p.next == nil {
				p.next = &mutables[i]
			}
		}
		p.fixed = slices.Delete(p.fixed, at, at+1)
	}
	return p
}

// settleLifetime handles an autoDeleteTtl that reads back only as a time. Each patch starts the period again, so
// it is a change only when the manifest's value has changed and the time has not. It gives what to remember.
func (c *comparison) settleLifetime(want, live *sdk.Cluster, known api.Lifetime) api.Lifetime {
	lifecycle := lifecycleOf(live)
	at := slices.IndexFunc(c.changes, func(change api.Change) bool { return change.Path == ttlPath })
	if at < 0 || lifecycle.AutoDeleteTtl != "" || lifecycle.AutoDeleteTime == "" {
		return api.Lifetime{}
	}
	ttl := lifecycleOf(want).AutoDeleteTtl
	unmoved := known.Until == "" || known.Until == lifecycle.AutoDeleteTime
	if known.TTL != "" && !sameText("autoDeleteTtl", ttl, known.TTL) && unmoved {
		c.changes[at].Live = known.TTL
		return api.Lifetime{TTL: known.TTL, Until: lifecycle.AutoDeleteTime}
	}
	c.changes, c.unverified = slices.Delete(c.changes, at, at+1), append(c.unverified, ttlPath)
	return api.Lifetime{TTL: ttl, Until: lifecycle.AutoDeleteTime}
}

func lifecycleOf(cluster *sdk.Cluster) sdk.LifecycleConfig {
	return orZero(orZero(cluster.Config).LifecycleConfig)
}

func expires(cluster *sdk.Cluster) bool {
	lifecycle := lifecycleOf(cluster)
	return lifecycle.AutoDeleteTime+lifecycle.AutoDeleteTtl+lifecycle.IdleDeleteTtl != ""
}

func isVirtual(cluster *sdk.Cluster) bool {
	return cluster != nil && cluster.VirtualClusterConfig != nil
}
