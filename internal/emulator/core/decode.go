package core

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Decode reads a JSON body into a struct and, as Google does, refuses a field that the struct lacks.
// The standard decoder's own check would miss wrong letter case, and everything below a custom unmarshaler.
func Decode(body []byte, into any) error {
	if len(body) == 0 {
		return nil
	}
	var tree any
	if err := json.Unmarshal(body, &tree); err != nil {
		return Errorf(InvalidArgument, "Invalid JSON payload received. %v", err)
	}
	if err := checkFields(tree, reflect.TypeOf(into), ""); err != nil {
		return err
	}
	if err := json.Unmarshal(body, into); err != nil {
		return Errorf(InvalidArgument, "Invalid JSON payload received. %v", err)
	}
	return nil
}

func checkFields(value any, t reflect.Type, path string) error {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if list, ok := value.([]any); ok && t.Kind() == reflect.Slice {
		for _, item := range list {
			if err := checkFields(item, t.Elem(), path); err != nil {
				return err
			}
		}
	}
	object, _ := value.(map[string]any)
	if t.Kind() != reflect.Struct && t.Kind() != reflect.Map {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		member, ok := memberType(t, name)
		if !ok {
			return Errorf(InvalidArgument,
				"Invalid JSON payload received. Unknown name %q at '%s': Cannot find field.", name, path)
		}
		if err := checkFields(object[name], member, strings.TrimPrefix(path+"."+name, ".")); err != nil {
			return err
		}
	}
	return nil
}

func memberType(t reflect.Type, name string) (reflect.Type, bool) {
	if t.Kind() == reflect.Map {
		return t.Elem(), true
	}
	for _, field := range reflect.VisibleFields(t) {
		if tag, _, _ := strings.Cut(field.Tag.Get("json"), ","); tag == name && tag != "-" && tag != "" {
			return field.Type, true
		}
	}
	return nil, false
}
