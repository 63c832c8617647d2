package dataproc

import (
	"context"
	"path"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	sdk "google.golang.org/api/dataproc/v1"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/internal/inventory"
	"github.com/hawser-dev/hawser/manifest"
)

const parallelLists = 16

// Export lists the clusters in some regions. The API has no list of all.
func (s *Service) Export(ctx context.Context, project string, regions []string) inventory.Listing {
	items, gaps := make([][]inventory.Item, len(regions)), make([][]inventory.Gap, len(regions))
	var lists errgroup.Group
	lists.SetLimit(parallelLists)
	for i, region := range regions {
		lists.Go(func() error {
			scope := api.Path{Project: project, Level: "regions", Location: region, Collection: "clusters"}
			if err := s.each(ctx, scope, func(live *sdk.Cluster) { items[i] = append(items[i], itemOf(scope, live)) }); err != nil {
				gaps[i] = []inventory.Gap{{What: api.KindDataprocCluster, Location: region, Err: err}}
			}
			return nil
		})
	}
	_ = lists.Wait() // failures are gaps
	return inventory.Listing{Items: slices.Concat(items...), Gaps: slices.Concat(gaps...)}
}

func itemOf(at api.Path, live *sdk.Cluster) inventory.Item {
	at.Name = live.ClusterName
	item := inventory.Item{Kind: api.KindDataprocCluster, Path: at, Labels: live.Labels}
	if isVirtual(live) {
		item.Labels = nil
	}
	item.Describe = func(names inventory.Names) (inventory.Draft, error) {
		d := &drafter{path: at, live: live, names: names}
		declarable := sdk.Cluster{Config: live.Config}
		if isVirtual(live) {
			declarable = sdk.Cluster{VirtualClusterConfig: live.VirtualClusterConfig}
			d.Notef("nodePoolConfig cannot be read back; to create the cluster anew, add it or create the node pools first")
		}
		d.Spec = d.object(reflect.ValueOf(declarable), "spec")
		d.Spec["location"] = at.Location
		if state := steadyState(live); state != running {
			d.Notef("the cluster is %s", state)
		}
		return d.Draft, nil
	}
	return item
}

// drafter turns one live cluster into a spec. It is the reverse of desire.
type drafter struct {
	inventory.Draft
	path  api.Path
	live  *sdk.Cluster
	names inventory.Names
}

// outputOnly is the fields of the client's structs that only the service sets.
var outputOnly = []string{
	"HttpPorts", "IdleStartTime", "InstanceMachineTypes", "InstanceNames", "InstanceReferences", "InstanceSelectionResults",
	"IsPreemptible", "ManagedGroupConfig",
}

func (d *drafter) object(live reflect.Value, within string) map[string]any {
	spec, covered := map[string]any{}, slices.Clone(outputOnly)
	for _, key := range manifest.FieldsAt(api.KindDataprocCluster, within) {
		name := fieldFor(live.Type(), key)
		if name == "" {
			continue
		}
		covered = append(covered, name)
		here, field := within+"."+key, live.FieldByName(name)
		if isUnset(field) && !d.needsZero(here) || d.isDefault(here, field.Interface()) {
			continue
		}
		if value := d.value(field, here); value != nil {
			spec[key] = value
		}
	}
	for field, value := range live.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "-" && !isUnset(value) && !slices.Contains(covered, field.Name) {
			d.Notef("%s.%s is left out: a manifest has no such field", within, name)
		}
	}
	return spec
}

func isUnset(field reflect.Value) bool {
	return field.IsZero() || (field.Kind() == reflect.Slice || field.Kind() == reflect.Map) && field.Len() == 0
}

// value gives nil when nothing is left to say.
func (d *drafter) value(live reflect.Value, here string) any {
	switch value := live.Interface().(type) {
	case string:
		return d.text(value, here)
	case map[string]string:
		return unlessEmpty(d.entries(value, here))
	case []string, bool, int64:
		return value
	}
	if live.Kind() == reflect.Pointer {
		return unlessEmpty(d.object(live.Elem(), here))
	}
	var entries []any
	for _, entry := range live.Seq2() {
		entries = append(entries, d.object(entry.Elem(), here))
	}
	return entries
}

func unlessEmpty(values map[string]any) any {
	if len(values) == 0 {
		return nil
	}
	return values
}

func (d *drafter) text(live, here string) any {
	switch key := strings.TrimPrefix(path.Ext(here), "."); {
	case key == "zone", key == "machineType", key == "acceleratorType":
		return path.Base(live)
	case strings.HasSuffix(key, "Ref"):
		return d.names.Reference(linkHost.ReplaceAllString(live, "projects/"))
	}
	return live
}
