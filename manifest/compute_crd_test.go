package manifest

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// coverSchema fails on any field of a CRD that is neither mapped nor refused by name. The API may have more.
func coverSchema(t *testing.T, theirs crdSchema, ours *schema, path string) {
	t.Helper()
	if !assert.NotNil(t, ours, "%s is neither mapped nor refused", path) || ours.refusal != "" {
		return
	}
	names := map[valueType]string{
		typeText: "string", typeInteger: "integer", typeNumber: "number", typeBoolean: "boolean", typeList: "array",
		typeObject: "object", typeMap: "object", typeReference: "object",
	}
	assert.Equal(t, theirs.Type, names[ours.typ], path)
	if ours.typ == typeReference {
		assert.NotNil(t, targetKinds[ours.target].spell, path)
	}
	for name, property := range theirs.Properties {
		coverSchema(t, property, ours.fields[name], path+"."+name)
	}
	if theirs.Items != nil {
		coverSchema(t, *theirs.Items, ours.element, path+"[]")
	}
}
