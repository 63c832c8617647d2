package kueue

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/hawser-dev/hawser/api"
)

// Evidence is cut to these lengths in bytes, which bound a sweep's payloads.
const (
	longestProof = 300
	longestDoubt = 600
)

// verdict is a judgement of one Workload. The zero value keeps it.
type verdict struct {
	orphan   bool
	reason   api.Reason
	evidence string
}

func keep(reason api.Reason, format string, args ...any) verdict {
	return verdict{reason: reason, evidence: cut(fmt.Sprintf(format, args...), longestDoubt)}
}

func orphaned(reason api.Reason, format string, args ...any) verdict {
	return verdict{orphan: true, reason: reason, evidence: cut(fmt.Sprintf(format, args...), longestProof)}
}

func cut(text string, longest int) string {
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "") + "…"
}

// roster is what a read showed of one kind. With err it is incomplete: it can prove presence but not absence.
type roster struct {
	err   error
	names map[types.UID]string
	uids  map[types.NamespacedName]types.UID
	// claims has, for a Workload's name, an object that asks for that Workload.
	claims map[types.NamespacedName]string
}

func newRoster() *roster {
	return &roster{names: map[types.UID]string{}, uids: map[types.NamespacedName]types.UID{}, claims: map[types.NamespacedName]string{}}
}

func (r *roster) add(object *metav1.ObjectMeta) {
	r.names[object.UID] = object.Name
	r.uids[types.NamespacedName{Namespace: object.Namespace, Name: object.Name}] = object.UID
	for _, name := range valuesOf(object, keyPrebuilt, keyPodGroup) {
		r.claims[types.NamespacedName{Namespace: object.Namespace, Name: name}] = object.Name
	}
}

// valuesOf reads keys that Kueue keeps in a label or an annotation, depending on its release.
func valuesOf(object *metav1.ObjectMeta, keys ...string) []string {
	var values []string
	for _, key := range keys {
		values = append(values, object.Labels[key], object.Annotations[key])
	}
	return slices.DeleteFunc(values, func(value string) bool { return value == "" })
}

// kindsToRead gives the kinds whose rosters classify needs.
func kindsToRead(w *workload, served catalog) []schema.GroupKind {
	var kinds []schema.GroupKind
	for _, owner := range w.OwnerReferences {
		kinds = append(kinds, kindOf(owner))
	}
	switch {
	case w.isPodGroup():
		kinds = append(kinds, podKind)
	case len(kinds) == 0 && w.jobUID() != "" && w.Labels[keyMultiKueue] == "":
		return served.suspects(w)
	}
	return distinct(kinds)
}

// classify says whether a Workload's owner is provably gone. It is pure. An orphan must still pass sparePods.
func classify(w *workload, served catalog, rosters map[schema.GroupKind]*roster) verdict {
	kinds := kindsToRead(w, served)
	if alive, found := signOfLife(w, kinds, rosters); found {
		return alive
	}
	prefix := namePrefix(w.Name)
	switch {
	case w.Labels[keyMultiKueue] != "":
		return keep(api.ReasonMultiKueue, "it is a copy that the MultiKueue manager %s looks after", w.Labels[keyMultiKueue])
	case w.isPodGroup() && (prefix == "statefulset" || prefix == "leaderworkerset"):
		return keep(api.ReasonOwnerUnknown, "it has no job-uid, and may belong to a %s that is scaled to zero", prefix)
	case len(w.OwnerReferences) == 0 && w.jobUID() == "" && !w.isPodGroup():
		return keep(api.ReasonUnclaimed, "it has neither an owner nor a job-uid, so it may be prebuilt and waiting for its job")
	case len(kinds) == 0:
		return keep(api.ReasonOwnerUnknown, "the cluster shows no kind of job to look among")
	}
	for _, kind := range kinds {
		if read := rosters[kind]; read == nil {
			return keep(api.ReasonOwnerUnknown, "the cluster does not serve %s, so nothing shows that its owner is gone", kind)
		} else if read.err != nil {
			return keep(api.ReasonOwnerUnknown, "%v", read.err)
		}
	}
	return proofOfDeath(w, kinds, rosters)
}

func signOfLife(w *workload, kinds []schema.GroupKind, rosters map[schema.GroupKind]*roster) (verdict, bool) {
	uids := ownerUIDs(w)
	var claimed verdict
	for _, kind := range kinds {
		read := rosters[kind]
		if read == nil {
			continue
		}
		for _, uid := range uids {
			if name, alive := read.names[uid]; alive {
				return keep(api.ReasonOwnerAlive, "%s %s has its owner's UID %s", kind.Kind, name, uid), true
			}
		}
		if name, asks := read.claims[types.NamespacedName{Namespace: w.Namespace, Name: w.Name}]; asks {
			claimed = keep(api.ReasonClaimed, "%s %s names it as its Workload", kind.Kind, name)
		}
	}
	return claimed, claimed.reason != ""
}

func ownerUIDs(w *workload) []types.UID {
	var uids []types.UID
	for _, owner := range w.OwnerReferences {
		uids = append(uids, owner.UID)
	}
	if uid := w.jobUID(); uid != "" {
		uids = append(uids, uid)
	}
	return uids
}

func proofOfDeath(w *workload, kinds []schema.GroupKind, rosters map[schema.GroupKind]*roster) verdict {
	if w.isPodGroup() {
		return orphaned(api.ReasonPodGroupGone, "no Pod of its group is left")
	}
	if len(w.OwnerReferences) == 0 {
		names := make([]string, len(kinds))
		for i, kind := range kinds {
			names[i] = kind.Kind
		}
		return orphaned(api.ReasonOwnerGone, "it has no owner, and its job-uid %s belongs to no %s", w.jobUID(), strings.Join(slices.Compact(names), " or "))
	}
	owner, others := w.OwnerReferences[0], ""
	if more := len(w.OwnerReferences) - 1; more > 0 {
		others = fmt.Sprintf("; its %d other owners are gone too", more)
	}
	if uid, taken := rosters[kindOf(owner)].uids[types.NamespacedName{Namespace: w.Namespace, Name: owner.Name}]; taken {
		return orphaned(api.ReasonOwnerReplaced, "its owner had UID %s, but %s %s now has %s%s", owner.UID, owner.Kind, owner.Name, uid, others)
	}
	return orphaned(api.ReasonOwnerGone, "its owner with UID %s, %s %s, is gone%s", owner.UID, owner.Kind, owner.Name, others)
}
