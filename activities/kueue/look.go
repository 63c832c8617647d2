// Package kueue finds Kueue Workloads that have outlived their owners, and releases their quota.
// Only a complete, uncached read counts as proof that something is gone; any doubt keeps the Workload.
package kueue

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/tools/pager"

	"github.com/hawser-dev/hawser/internal/kube"
)

// Collector works on the cluster that a source names at the time of each call.
type Collector struct{ source kube.Source }

// New reads nothing, so a worker with no cluster starts all the same.
func New(source kube.Source) *Collector { return &Collector{source: source} }

// Passing reports whether a call that failed with err is worth repeating.
func Passing(err error) bool { return kube.Passing(err) }

// look is one visit to a cluster, or to one namespace of it. It lists each thing once, until forget.
type look struct {
	*kube.Cluster
	id        string
	served    catalog
	namespace string
	lists     map[schema.GroupKind]*roster
	pods      map[string]*livePods
	// listed is when the first of the remembered lists was complete.
	listed time.Time
}

func (c *Collector) look(ctx context.Context, namespace string) (*look, error) {
	cluster, err := c.source.Connect()
	if err != nil {
		return nil, err
	}
	l := &look{Cluster: cluster, namespace: namespace}
	l.forget()
	if l.served, err = discover(ctx, cluster); err != nil {
		return nil, err
	}
	l.id, err = cluster.ID(ctx)
	return l, err
}

func (l *look) forget() {
	l.lists, l.pods, l.listed = map[schema.GroupKind]*roster{}, map[string]*livePods{}, time.Time{}
}

func (l *look) workloads(namespace string) dynamic.ResourceInterface {
	return l.Dynamic.Resource(l.served.kinds[workloadKind].resource).Namespace(namespace)
}

func (l *look) objects(kind servedKind, namespace string) metadata.ResourceInterface {
	if !kind.namespaced {
		namespace = ""
	}
	return l.Metadata.Resource(kind.resource).Namespace(namespace)
}

// each pages through a list. With no resourceVersion asked for, the API server answers with what is true now.
func each[Item, List runtime.Object](
	ctx context.Context, list func(context.Context, metav1.ListOptions) (List, error), fields string, visit func(Item) error,
) error {
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return list(ctx, options)
	})
	pages.PageBufferSize = 1
	return pages.EachListItem(ctx, metav1.ListOptions{FieldSelector: fields}, func(item runtime.Object) error { return visit(item.(Item)) })
}

func (l *look) listWorkloads(ctx context.Context) ([]*workload, error) {
	var all []*workload
	var unreadable error
	err := each(ctx, l.workloads(l.namespace).List, "", func(object *unstructured.Unstructured) error {
		var w *workload
		w, unreadable = readWorkload(object)
		all = append(all, w)
		return unreadable
	})
	if unreadable != nil {
		return nil, unreadable
	}
	return all, l.Explain("list Workloads", err)
}

func (l *look) listMetadata(ctx context.Context, kind servedKind, namespace, fields string, add func(*metav1.ObjectMeta)) error {
	err := each(ctx, l.objects(kind, namespace).List, fields, func(object *metav1.PartialObjectMetadata) error {
		add(&object.ObjectMeta)
		return nil
	})
	return l.Explain("list "+kind.resource.GroupResource().String(), err)
}

// list gives every object of a kind, or nil if the cluster does not serve it.
func (l *look) list(ctx context.Context, kind schema.GroupKind) *roster {
	if served, ok := l.served.kinds[kind]; ok && l.lists[kind] == nil {
		all := newRoster()
		all.err = l.listMetadata(ctx, served, l.namespace, "", all.add)
		l.lists[kind] = all
	}
	return l.lists[kind]
}

// get reads a Workload's owners of one kind by name, or gives nil if the cluster does not serve it.
func (l *look) get(ctx context.Context, kind schema.GroupKind, w *workload) *roster {
	served, ok := l.served.kinds[kind]
	if !ok {
		return nil
	}
	found := newRoster()
	for _, owner := range w.OwnerReferences {
		if kindOf(owner) != kind || found.err != nil {
			continue
		}
		object, err := l.objects(served, w.Namespace).Get(ctx, owner.Name, metav1.GetOptions{})
		if err == nil {
			found.add(&object.ObjectMeta)
		} else if !kube.Absent(err, owner.Name) {
			found.err = l.Explain("get "+served.resource.GroupResource().String(), err)
		}
	}
	return found
}

func (l *look) livePods(ctx context.Context, namespace string) *livePods {
	if l.pods[namespace] == nil {
		pods, kind := newLivePods(), servedKind{schema.GroupVersionResource{Version: "v1", Resource: "pods"}, true}
		pods.err = l.listMetadata(ctx, kind, namespace, "status.phase!=Succeeded,status.phase!=Failed", pods.add)
		l.pods[namespace] = pods
	}
	return l.pods[namespace]
}

// judge reads what the classifier needs. With direct, an owner that has a name is asked for by it.
func (l *look) judge(ctx context.Context, w *workload, direct bool) verdict {
	rosters := map[schema.GroupKind]*roster{}
	for _, kind := range kindsToRead(w, l.served) {
		if direct && len(w.OwnerReferences) > 0 && !w.isPodGroup() {
			rosters[kind] = l.get(ctx, kind, w)
		} else {
			rosters[kind] = l.list(ctx, kind)
		}
	}
	judged := classify(w, l.served, rosters)
	if judged.orphan {
		judged = sparePods(w, judged, l.livePods(ctx, w.Namespace))
	}
	if l.listed.IsZero() {
		l.listed = time.Now()
	}
	return judged
}
