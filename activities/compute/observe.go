package compute

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/hawser-dev/hawser/activities/labelset"
	"github.com/hawser-dev/hawser/api"
)

// mostChanges bounds the differences that one look reports, and so the size of a history.
const mostChanges = 100

func (s *Service) observe(ctx context.Context, input api.ObserveInput, get getter) (api.Observation, error) {
	w, err := prepare(input.Resource)
	if err != nil && !input.Deleting || w == nil {
		return api.Observation{}, err
	}
	found := &api.CloudObject{Declared: input.Memory.Declared}
	// The operation comes first, so that the read shows whatever an ended one did.
	if err := s.follow(ctx, w, input.Memory.Operation, found); err != nil {
		return api.Observation{}, err
	}
	live, err := get(ctx, w.version, input.Resource.Path)
	if err != nil {
		return api.Observation{}, err
	}
	describe(w, live, found)
	seen := api.Observation{Object: found, Digest: digest(w.kind, live), Unlisted: w.rotates(), Summarised: w.version == stable && len(w.declaredSecrets) == 0}
	if input.Deleting || found.Busy {
		seen.References = input.Memory.References
		return seen, nil
	}
	seen.References, err = s.compare(ctx, w, input, live, get, found)
	if found.Unresolved = asDependency(err); found.Unresolved != nil {
		// Nothing that the scope's list shows would end an invalid reference, which is not polled as a wait is.
		seen.Unlisted = true
		return seen, nil
	}
	return seen, err
}

func describe(w *wanted, live object, found *api.CloudObject) {
	if live == nil {
		return
	}
	found.Exists, found.UID, found.State = true, text(live["id"]), text(live["status"])
	found.Busy = found.Busy || found.State == "RESERVING"
	fields := object{"selfLink": live["selfLink"]}
	for path, name := range w.kind.Status {
		value := live[name]
		if name == "id" && value != nil {
			value = json.Number(text(value))
		}
		if value != nil {
			setAt(fields, path, value)
		}
	}
	found.Fields, _ = json.Marshal(fields) // without them, status only says less
}

// compare fills in the differences, and gives the references that it used. Those of the last look serve for as long
// as they show no difference.
func (s *Service) compare(ctx context.Context, w *wanted, input api.ObserveInput, live object, get getter, found *api.CloudObject) ([]api.Reference, error) {
	if err := s.readSecrets(ctx, w, live != nil); err != nil {
		return nil, err
	}
	owned := input.Memory.Declared
	if input.Memory.UID != "" && input.Memory.UID != found.UID {
		owned = api.Declared{}
	}
	if remembered := input.Memory.References; remembered != nil && live != nil {
		w.use(remembered)
		if _, noticed := w.merge(live, owned.Backends); len(noticed.changes) == 0 {
			report(w, input.Unlabelled, owned, live, noticed, found)
			return remembered, nil
		}
	}
	references, err := s.resolve(ctx, w, live, get)
	if err != nil {
		return nil, err
	}
	if references != nil {
		w.use(references)
	}
	_, noticed := w.merge(live, owned.Backends)
	report(w, input.Unlabelled, owned, live, noticed, found)
	return references, nil
}

func report(w *wanted, unlabelled bool, owned api.Declared, live object, noticed findings, found *api.CloudObject) {
	labels := w.labels(unlabelled, owned.Labels, live)
	slices.Sort(noticed.declared)
	slices.Sort(noticed.foreign)
	found.Declared = api.Declared{Backends: noticed.declared, Labels: labels.Declared}
	if live == nil {
		return
	}
	found.Unverified, found.Foreign = noticed.unverified, slices.Concat(noticed.foreign, labels.Foreign)
	for _, difference := range noticed.changes {
		list := &found.Fixed
		if _, changeable := w.kind.MethodFor(w.resource.Path.Level, difference.field); changeable {
			list = &found.Changes
		}
		if len(*list) < mostChanges {
			*list = append(*list, difference.Change)
		}
	}
	if len(found.Changes) > 0 {
		found.Action = api.ActionUpdate
	} else if len(labels.Changes) > 0 {
		found.Action = api.ActionSetLabels
	}
	found.Changes = append(found.Changes, labels.Changes...)
}

func (w *wanted) labels(unlabelled bool, declared []string, live object) labelset.Plan {
	if !w.kind.Labelled {
		return labelset.Plan{}
	}
	labels := map[string]string{}
	for key, value := range objectOf(live["labels"]) {
		labels[key] = text(value)
	}
	return labelset.For(w.resource, unlabelled, declared, labels)
}
