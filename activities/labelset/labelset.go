// Package labelset is the one label policy, for every resource whose labels can change in place.
package labelset

import (
	"maps"
	"slices"
	"strings"

	"github.com/hawser-dev/hawser/api"
)

const (
	pathPrefix = "metadata.labels."
	// servicePrefix starts the keys that Google's services add for themselves.
	servicePrefix = "goog-"
)

// Plan is what to do about one resource's labels.
type Plan struct {
	// Changes is in order of key, and empty when nothing need be sent.
	Changes []api.Change
	// Send is the whole set that the resource should carry, with the labels of the service and of other writers.
	Send map[string]string
	// Declared is the keys to remember: those of the manifest, and those that it dropped but that are still live.
	Declared []string
	// Foreign is the paths of other writers' labels. It leaves out the service's own.
	Foreign []string
}

// Compare takes the manifest's cloud labels, the keys that it once declared, and the live labels.
// A key that the manifest never declared is not Hawser's to remove.
func Compare(desired map[string]string, declared []string, live map[string]string) Plan {
	plan := Plan{Send: make(map[string]string, len(live)+len(desired))}
	maps.Copy(plan.Send, live)
	maps.Copy(plan.Send, desired)
	for _, key := range slices.Sorted(maps.Keys(plan.Send)) {
		_, wanted := desired[key]
		if !wanted && !slices.Contains(declared, key) {
			if !strings.HasPrefix(key, servicePrefix) {
				plan.Foreign = append(plan.Foreign, pathPrefix+key)
			}
			continue
		}
		if !wanted {
			delete(plan.Send, key)
		}
		plan.Declared = append(plan.Declared, key)
		if from, to := shown(live, key), shown(desired, key); from != to {
			plan.Changes = append(plan.Changes, api.Change{Path: pathPrefix + key, Live: from, Desired: to})
		}
	}
	return plan
}

// For is Compare for a resource. An unlabelled one declares nothing and forgets what it once did.
func For(resource api.Resource, unlabelled bool, declared []string, live map[string]string) Plan {
	if unlabelled {
		return Compare(nil, nil, live)
	}
	return Compare(resource.CloudLabels(), declared, live)
}

// shown tells an empty value from a missing label.
func shown(labels map[string]string, key string) string {
	if value, found := labels[key]; !found || value != "" {
		return value
	}
	return `""`
}
