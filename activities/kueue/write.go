package kueue

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/internal/kube"
)

const (
	// fieldManager must not be Kueue's: an apply under that name erases the rest of the status.
	fieldManager = "hawser"
	signature    = "Collected by Hawser: "
)

type fields = map[string]any

func (r *releasing) apiVersion() string {
	return r.served.kinds[workloadKind].resource.GroupVersion().String()
}

// finish is guarded by the resourceVersion, since an apply to status ignores a wrong UID.
func (r *releasing) finish(ctx context.Context, w *workload) error {
	if w.finished() {
		return nil
	}
	_, err := r.workloads(w.Namespace).ApplyStatus(ctx, w.Name, &unstructured.Unstructured{Object: fields{
		"apiVersion": r.apiVersion(), "kind": workloadKind.Kind,
		"metadata": fields{"namespace": w.Namespace, "name": w.Name, "resourceVersion": w.ResourceVersion},
		"status": fields{"conditions": []any{fields{
			"type": conditionFinish, "status": string(metav1.ConditionTrue), "reason": "OwnerNotFound",
			"message": signature + r.proof.evidence, "lastTransitionTime": now(),
		}}},
	}}, metav1.ApplyOptions{FieldManager: fieldManager})
	return r.Explain("patch the status of Workloads", err)
}

func finishedByHawser(w *workload) bool {
	return w.finished() && strings.HasPrefix(meta.FindStatusCondition(w.Status.Conditions, conditionFinish).Message, signature)
}

func (r *releasing) delete(ctx context.Context, w *workload) error {
	guard := &metav1.Preconditions{UID: &w.UID, ResourceVersion: &w.ResourceVersion}
	return r.Explain("delete Workloads", r.workloads(w.Namespace).Delete(ctx, w.Name, metav1.DeleteOptions{Preconditions: guard}))
}

// clearFinalizer removes Kueue's finalizer if Kueue has not, and gives the finalizers that are left.
// Kueue's own removal is the job's reconciler's, which may never run again once the job is gone.
func (r *releasing) clearFinalizer(ctx context.Context, judged *workload) (left []string, err error) {
	if !judged.inUse() {
		return judged.Finalizers, nil
	}
	again := func(err error) bool { return apierrors.IsConflict(err) || kube.Passing(err) }
	err = retry.OnError(retry.DefaultBackoff, again, func() error {
		left = nil
		w, err := r.read(ctx)
		if err != nil || w == nil || w.identity() != judged.identity() {
			return err
		}
		left = slices.DeleteFunc(slices.Clone(w.Finalizers), func(name string) bool { return name == finalizerInUse })
		if !w.inUse() {
			return nil
		}
		patch, err := json.Marshal(fields{"metadata": fields{"resourceVersion": w.ResourceVersion, "finalizers": left}})
		if err == nil {
			_, err = r.workloads(w.Namespace).Patch(ctx, w.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: fieldManager})
		}
		if kube.Absent(err, w.Name) {
			return nil
		}
		return r.Explain("patch Workloads", err)
	})
	return left, err
}

// announce names the Event after the Workload's UID and the action, so that a repeat adds no second one.
func (r *releasing) announce(ctx context.Context, w *workload) error {
	reason := "OrphanFinished"
	if r.action == api.CollectDelete {
		reason = "OrphanDeleted"
	}
	events := r.Dynamic.Resource(schema.GroupVersionResource{Version: "v1", Resource: "events"}).Namespace(w.Namespace)
	_, err := events.Create(ctx, &unstructured.Unstructured{Object: fields{
		"apiVersion": "v1", "kind": "Event", "metadata": fields{"name": fmt.Sprintf("hawser-%s.%s", r.action, w.UID)},
		"involvedObject": fields{"apiVersion": r.apiVersion(), "kind": workloadKind.Kind, "namespace": w.Namespace, "name": w.Name, "uid": string(w.UID)},
		"type":           "Normal", "reason": reason, "message": signature + r.proof.evidence, "source": fields{"component": fieldManager},
		"count": int64(1), "firstTimestamp": now(), "lastTimestamp": now(),
	}}, metav1.CreateOptions{FieldManager: fieldManager})
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return r.Explain("create Events", err)
}

func now() string { return time.Now().UTC().Format(time.RFC3339) }
