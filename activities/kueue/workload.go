package kueue

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/hawser-dev/hawser/api"
)

// Kueue's labels, annotations and finalizer.
const (
	keyJobUID       = group + "/job-uid"
	keyOwnerKind    = group + "/job-owner-gvk"
	keyIsGroup      = group + "/is-group-workload"
	keyMultiKueue   = group + "/multikueue-origin"
	keyPrebuilt     = group + "/prebuilt-workload-name"
	keyPodGroup     = group + "/pod-group-name"
	keyWorkload     = group + "/workload"
	keySlice        = group + "/workload-slice-name"
	finalizerInUse  = group + "/resource-in-use"
	conditionFinish = "Finished"
)

// workload is what the collector reads of a Workload. It is the same in v1beta1 and v1beta2.
type workload struct {
	metav1.ObjectMeta `json:"metadata"`
	Status            struct {
		Conditions      []metav1.Condition `json:"conditions"`
		Admission       *admission         `json:"admission"`
		ReclaimablePods []podSetCount      `json:"reclaimablePods"`
	} `json:"status"`
}

type admission struct {
	ClusterQueue      string `json:"clusterQueue"`
	PodSetAssignments []struct {
		Name          string                       `json:"name"`
		Count         int64                        `json:"count"`
		ResourceUsage map[string]resource.Quantity `json:"resourceUsage"`
	} `json:"podSetAssignments"`
}

type podSetCount struct {
	Name  string `json:"name"`
	Count int64  `json:"count"`
}

func readWorkload(object *unstructured.Unstructured) (*workload, error) {
	w := &workload{}
	object.SetManagedFields(nil)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, w); err != nil {
		return nil, fmt.Errorf("Workload %s/%s cannot be read: %w", object.GetNamespace(), object.GetName(), err)
	}
	return w, nil
}

func (w *workload) jobUID() types.UID { return types.UID(w.Labels[keyJobUID]) }

// isPodGroup leaves out the Workloads of StatefulSets and LeaderWorkerSets, which are groups with a job-uid.
func (w *workload) isPodGroup() bool { return w.Annotations[keyIsGroup] == "true" && w.jobUID() == "" }

func (w *workload) finished() bool {
	return meta.IsStatusConditionTrue(w.Status.Conditions, conditionFinish)
}

func (w *workload) inUse() bool { return slices.Contains(w.Finalizers, finalizerInUse) }

// spent says that the action has nothing left to do, whoever owns the Workload.
func (w *workload) spent(action api.CollectAction) bool {
	stuck := w.DeletionTimestamp != nil && w.inUse()
	return action != api.CollectDelete && w.finished() && !stuck
}

// identity changes when the name comes to mean another Workload, or the Workload names other owners.
func (w *workload) identity() string {
	uids := []types.UID{w.UID, w.jobUID()}
	for _, owner := range w.OwnerReferences {
		uids = append(uids, owner.UID)
	}
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q", uids)))
}

// quota is what the Workload holds now, or nil.
func (w *workload) quota() *api.Quota {
	if w.Status.Admission == nil || w.finished() {
		return nil
	}
	totals := map[string]resource.Quantity{}
	for _, set := range w.Status.Admission.PodSetAssignments {
		returned := w.reclaimed(set.Name)
		for name, used := range set.ResourceUsage {
			if returned > 0 && set.Count > 0 {
				used = *resource.NewMilliQuantity(used.MilliValue()/set.Count*max(set.Count-returned, 0), used.Format)
			}
			total := totals[name]
			total.Add(used)
			totals[name] = total
		}
	}
	quota := &api.Quota{ClusterQueue: w.Status.Admission.ClusterQueue, Workloads: 1, Resources: map[string]string{}}
	for name, total := range totals {
		quota.Resources[name] = total.String()
	}
	return quota
}

// reclaimed counts the Pods of a set whose quota Kueue has taken back already.
func (w *workload) reclaimed(podSet string) int64 {
	for _, set := range w.Status.ReclaimablePods {
		if set.Name == podSet {
			return set.Count
		}
	}
	return 0
}

func (w *workload) orphan(evidence string) api.Orphan {
	return api.Orphan{Namespace: w.Namespace, Name: w.Name, Identity: w.identity(), Evidence: evidence, Quota: w.quota()}
}

func kindOf(owner metav1.OwnerReference) schema.GroupKind {
	return schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind()
}
