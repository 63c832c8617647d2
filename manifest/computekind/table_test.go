package computekind

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hawser-dev/hawser/api"
)

func hasProperty(object, path string) bool {
	name, rest, deeper := strings.Cut(path, ".")
	return slices.ContainsFunc(objects[object], func(p property) bool { return p.name == name && (!deeper || hasProperty(p.object, rest)) })
}

// A misspelt name in a row would otherwise do nothing.
func TestEveryRowNamesOnlyWhatTheAPIHas(t *testing.T) {
	for _, kind := range kinds {
		root := collections[kind.Collection].object
		_, takesLabels := kind.MethodFor(kind.Levels[0], "labels")
		assert.Equal(t, takesLabels, kind.Labelled, "labelled, of %s", kind.Name)
		for key := range kind.row.edits {
			dot := strings.LastIndex(key, ".")
			assert.True(t, hasProperty(key[:dot], key[dot+1:]), key)
		}
		for _, name := range slices.Concat(kind.row.fixed, kind.row.patched) {
			assert.True(t, hasProperty(root, name), name)
		}
		for _, name := range kind.Status {
			assert.True(t, hasProperty(root, name), name)
		}
		for name := range kind.row.setters {
			method, _ := kind.MethodFor(Global, name)
			assert.NotEmpty(t, method.Argument, name)
		}
		walk(kind.Spec, func(field *Field) {
			for _, choice := range field.Choices {
				for _, name := range choice.Names {
					assert.NotNil(t, field.Member(name), name)
				}
			}
			if target := Named(field.Target); target != nil {
				assert.Less(t, api.KindRank(target.Name), api.KindRank(kind.Name), "%s refers to %s", kind.Name, target.Name)
			}
		})
		for object, rivals := range kind.row.rivals {
			for _, rival := range rivals {
				for _, path := range append([]string{rival.When}, rival.Drop...) {
					assert.True(t, hasProperty(object, path), path)
				}
			}
		}
	}
}

func walk(field *Field, visit func(*Field)) {
	visit(field)
	for _, member := range field.Fields {
		walk(member, visit)
	}
}
