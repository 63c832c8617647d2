package kueue

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hawser-dev/hawser/api"
)

const namedPods = 5

// tie is one way in which a Pod and a Workload may belong together.
type tie struct{ by, value string }

const (
	tieByUID      = "uid"
	tieByWorkload = "workload"
	// tieByJobName has the value kind-name, which is also how Kueue begins a Workload's name.
	tieByJobName = "job"
)

// livePods indexes the Pods of one namespace that have not ended. With err it is incomplete.
type livePods struct {
	err  error
	tied map[tie][]string
}

func newLivePods() *livePods { return &livePods{tied: map[tie][]string{}} }

func (p *livePods) add(pod *metav1.ObjectMeta) {
	record := func(by, value string) { p.tied[tie{by, value}] = append(p.tied[tie{by, value}], pod.Name) }
	record(tieByUID, string(pod.UID))
	for _, owner := range pod.OwnerReferences {
		record(tieByUID, string(owner.UID))
	}
	// Each controller has its own label for its job's UID, and a UID means the same under any key.
	for _, value := range pod.Labels {
		record(tieByUID, value)
	}
	for _, name := range valuesOf(pod, keyWorkload, keySlice, keyPodGroup, keyPrebuilt) {
		record(tieByWorkload, name)
	}
	if pod.Annotations[keyWorkload] != "" {
		return
	}
	// A job's name proves nothing, but where the Pod does not name its Workload it is reason enough to wait.
	for _, job := range jobKinds {
		if name := pod.Labels[job.podLabel]; name != "" {
			record(tieByJobName, strings.ToLower(job.kind)+"-"+name)
		}
	}
}

// sparePods keeps an orphan whose Pods may still run: its quota would be given out twice. It is pure.
func sparePods(w *workload, orphan verdict, pods *livePods) verdict {
	ties := []tie{{tieByWorkload, w.Name}, {tieByWorkload, w.Annotations[keySlice]}}
	for _, uid := range ownerUIDs(w) {
		ties = append(ties, tie{tieByUID, string(uid)})
	}
	for _, owner := range w.OwnerReferences {
		ties = append(ties, tie{tieByJobName, strings.ToLower(owner.Kind) + "-" + owner.Name})
	}
	if hash := strings.LastIndex(w.Name, "-"); hash > 0 {
		ties = append(ties, tie{tieByJobName, w.Name[:hash]})
	}
	var names []string
	for _, tie := range ties {
		names = append(names, pods.tied[tie]...)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	if more := len(names) - namedPods; more > 0 {
		names = append(names[:namedPods], fmt.Sprintf("and %d more", more))
	}
	switch {
	case len(names) > 0:
		return keep(api.ReasonLivePods, "its owner is gone, but these Pods have not ended: %s", strings.Join(names, ", "))
	case pods.err != nil:
		return keep(api.ReasonPodsUnknown, "%v", pods.err)
	}
	return orphan
}
