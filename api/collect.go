package api

import (
	"errors"
	"fmt"
	"regexp"
	"time"
)

// WorkflowCollectWorkloads takes a CollectRequest and gives a CollectReport.
const WorkflowCollectWorkloads = "CollectWorkloads"

// The activities of a sweep.
const (
	// ActivityFindOrphans takes a CollectRequest and gives a Survey.
	ActivityFindOrphans = "FindOrphanedWorkloads"
	// ActivityReleaseWorkloads takes a Release and gives a Released.
	ActivityReleaseWorkloads = "ReleaseWorkloads"
)

// ErrorCluster is the type of the error that ends a sweep which cannot use the cluster.
const ErrorCluster = "ClusterUnusable"

// CollectAction is what is done to an orphaned Workload.
type CollectAction string

// The actions. Both release the Workload's quota.
const (
	CollectFinish CollectAction = "finish"
	CollectDelete CollectAction = "delete"
)

// Outcome is the outcome of a Workload that the action was taken on.
func (a CollectAction) Outcome() Outcome {
	if a == CollectDelete {
		return OutcomeDeleted
	}
	return OutcomeFinished
}

// Outcomes of a sweep, besides OutcomeDeleted.
const (
	OutcomeFinished Outcome = "finished"
	OutcomeKept     Outcome = "kept"
)

// Why a Workload is an orphan.
const (
	ReasonOwnerGone     Reason = "OwnerGone"
	ReasonOwnerReplaced Reason = "OwnerReplaced"
	ReasonPodGroupGone  Reason = "PodGroupGone"
)

// Why a Workload is kept.
const (
	ReasonOwnerAlive     Reason = "OwnerAlive"
	ReasonOwnerUnknown   Reason = "OwnerUnknown"
	ReasonLivePods       Reason = "LivePods"
	ReasonPodsUnknown    Reason = "PodsUnknown"
	ReasonUnclaimed      Reason = "Unclaimed"
	ReasonClaimed        Reason = "Claimed"
	ReasonMultiKueue     Reason = "MultiKueue"
	ReasonChanged        Reason = "Changed"
	ReasonTooManyOrphans Reason = "TooManyOrphans"
	ReasonDryRun         Reason = "DryRun"
)

// ReasonGrace is the reason of a pending Workload between the two looks.
const ReasonGrace Reason = "Grace"

// The defaults and the limit of a CollectRequest.
const (
	DefaultGrace      = 5 * time.Minute
	DefaultMaxCollect = 100
	// LargestMaxCollect keeps a sweep's payloads under Temporal's limit.
	LargestMaxCollect = 1000
)

// CollectRequest asks for one sweep. The zero value finishes orphans in every namespace.
type CollectRequest struct {
	// Namespace is a Kubernetes namespace.
	Namespace string `json:"namespace,omitempty"`
	// Grace is the time between the two looks. Nil means DefaultGrace.
	Grace  *Duration     `json:"grace,omitempty"`
	Action CollectAction `json:"action,omitempty"`
	// DryRun reports the first look, and changes nothing.
	DryRun bool `json:"dryRun,omitempty"`
	// MaxCollect is how many Workloads the sweep may collect. Zero means DefaultMaxCollect.
	MaxCollect int `json:"maxCollect,omitempty"`
}

var namespaceName = regexp.MustCompile(`^([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?)?$`)

// Check reports the first field that is wrong.
func (r CollectRequest) Check() error {
	switch {
	case !namespaceName.MatchString(r.Namespace):
		return fmt.Errorf("namespace %.80q is not a Kubernetes namespace: use at most 63 lower-case letters, digits and hyphens", r.Namespace)
	case r.Action != "" && r.Action != CollectFinish && r.Action != CollectDelete:
		return fmt.Errorf("action is %.80q; it must be %s or %s", r.Action, CollectFinish, CollectDelete)
	case r.Grace != nil && *r.Grace < 0:
		return errors.New("grace cannot be negative")
	case r.MaxCollect < 0 || r.MaxCollect > LargestMaxCollect:
		return fmt.Errorf("one sweep may collect from 1 to %d Workloads, not %d; for more, sweep again", LargestMaxCollect, r.MaxCollect)
	}
	return nil
}

// CollectReport is the result of a sweep. A Workload whose owner lives, or that has finished, is only counted.
type CollectReport struct {
	Report
	// Cluster is the API server's URL.
	Cluster  string `json:"cluster"`
	Examined int    `json:"examined"`
	// Freed has one entry for each ClusterQueue. After a dry run it is what would be freed.
	Freed []Quota `json:"freed"`
}

// Quota is what some Workloads hold in a ClusterQueue.
type Quota struct {
	ClusterQueue string `json:"clusterQueue"`
	Workloads    int    `json:"workloads"`
	// Resources holds Kubernetes quantities by resource name.
	Resources map[string]string `json:"resources"`
}

// Survey is a sweep's first look.
type Survey struct {
	Cluster string `json:"cluster"`
	// ClusterID changes when the cluster is replaced.
	ClusterID string `json:"clusterId"`
	ReadOnly  bool   `json:"readOnly,omitempty"`
	Examined  int    `json:"examined"`
	// Orphans has at most MaxCollect entries.
	Orphans  []Orphan `json:"orphans,omitempty"`
	Kept     []Result `json:"kept,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// Orphan is a Workload that the first look found to have no owner and no Pods.
type Orphan struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Identity is a digest of the Workload's UID and of whom it names as its owner.
	Identity string `json:"identity"`
	Evidence string `json:"evidence"`
	// Quota is nil if it holds none.
	Quota *Quota `json:"quota,omitempty"`
}

// Result says what became of the orphan.
func (o Orphan) Result(outcome Outcome, reason Reason, message string) Result {
	return Result{
		ID: "namespaces/" + o.Namespace + "/workloads/" + o.Name, Object: Object{Kind: "Workload", Namespace: o.Namespace, Name: o.Name},
		Outcome: outcome, Reason: reason, Message: message,
	}
}

// Release asks for the second look at some orphans of one namespace, and for the action on those that still are.
type Release struct {
	ClusterID string        `json:"clusterId"`
	Action    CollectAction `json:"action"`
	Orphans   []Orphan      `json:"orphans"`
}

// Released is the answer to a Release.
type Released struct {
	// Replaced says that the cluster is not the one of the first look, so orphans with no result were left alone.
	Replaced bool     `json:"replaced,omitempty"`
	Results  []Result `json:"results,omitempty"`
	// Freed has one entry for each Workload that held quota.
	Freed []Quota `json:"freed,omitempty"`
}
