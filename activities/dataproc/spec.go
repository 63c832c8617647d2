package dataproc

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	sdk "google.golang.org/api/dataproc/v1"

	"github.com/hawser-dev/hawser/api"
)

// value is one value that a manifest declares, in the API's terms.
type value struct {
	// path is its place in the manifest, key its name there, and field its name in the client's struct.
	path, key, field string
	// One of these is set: fields for an object, items for a list of objects, and leaf for everything else.
	fields, items []value
	leaf          any
}

// digest covers what a value says, and not where it stands.
func (v *value) digest() string {
	parts := []any{v.key, v.leaf}
	for _, part := range slices.Concat(v.fields, v.items) {
		parts = append(parts, part.digest())
	}
	return api.DigestOf(parts)
}

// desired is a manifest in two forms: the cluster to send, and which of its values were declared.
type desired struct {
	cluster  *sdk.Cluster
	declared value
}

func desire(resource api.Resource) (desired, error) {
	var spec map[string]any
	if err := json.Unmarshal(resource.Spec, &spec); err != nil {
		return desired{}, refusal("the spec is not a JSON object: %v", err)
	}
	delete(spec, "location")
	delete(spec, "resourceID")
	want := desired{
		cluster:  &sdk.Cluster{ProjectId: resource.Path.Project, ClusterName: resource.Path.Name},
		declared: value{path: "spec"},
	}
	if err := want.declared.fill(reflect.ValueOf(want.cluster).Elem(), spec, resource); err != nil {
		return desired{}, err
	}
	if want.cluster.Config == nil && want.cluster.VirtualClusterConfig == nil {
		want.cluster.Config = &sdk.ClusterConfig{}
	}
	return want, nil
}

// fill stores a piece of the spec in the client's value, and notes what it declared.
func (v *value) fill(into reflect.Value, from any, resource api.Resource) error {
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	object, isObject := from.(map[string]any)
	list, isList := from.([]any)
	switch {
	case isObject && into.Kind() == reflect.Struct:
		return v.fillStruct(into, object, resource)
	case isList && into.Kind() == reflect.Slice && into.Type().Elem().Kind() == reflect.Pointer:
		into.Set(reflect.MakeSlice(into.Type(), len(list), len(list)))
		v.items = make([]value, len(list))
		for i, item := range list {
			v.items[i] = value{path: fmt.Sprintf("%s[%d]", v.path, i), key: v.key}
			if err := v.items[i].fill(into.Index(i), item, resource); err != nil {
				return err
			}
		}
		return nil
	case strings.HasSuffix(v.key, "Ref"):
		from = resource.Referenced(v.path)
	}
	encoded, _ := json.Marshal(from) // it was JSON a moment ago
	if err := json.Unmarshal(encoded, into.Addr().Interface()); err != nil {
		return refusal("%s has the wrong type: %v", v.path, err)
	}
	v.leaf = into.Interface()
	return nil
}

func (v *value) fillStruct(into reflect.Value, from map[string]any, resource api.Resource) error {
	for _, key := range slices.Sorted(maps.Keys(from)) {
		child := value{path: v.path + "." + key, key: key, field: fieldFor(into.Type(), key)}
		if child.field == "" {
			return refusal("%s is not a field of Dataproc's API; remove it", child.path)
		}
		if err := child.fill(into.FieldByName(child.field), from[key], resource); err != nil {
			return err
		}
		// The client would leave out a false or a 0, and the service would put its default there.
		forced := into.FieldByName("ForceSendFields")
		forced.Set(reflect.Append(forced, reflect.ValueOf(child.field)))
		v.fields = append(v.fields, child)
	}
	return nil
}

// fieldFor finds the field that a manifest's key means. The API drops Ref, and may add Uri or Name.
func fieldFor(parent reflect.Type, key string) string {
	if key == "stagingBucketRef" && parent == reflect.TypeFor[sdk.ClusterConfig]() {
		return "ConfigBucket"
	}
	for _, suffix := range []string{"", "Uri", "Name"} {
		wanted := strings.TrimSuffix(key, "Ref") + suffix
		if field, found := parent.FieldByNameFunc(func(name string) bool { return strings.EqualFold(name, wanted) }); found {
			return field.Name
		}
	}
	return ""
}

func refusal(format string, args ...any) error {
	return &api.Problem{Class: api.ProblemRefused, Message: fmt.Sprintf(format, args...)}
}
