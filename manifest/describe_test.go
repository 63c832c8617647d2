package manifest

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hawser-dev/hawser/api"
)

// Package api fills in the defaults and cannot import the table that documents them.
func TestADocumentedDefaultIsWhatOmissionMeans(t *testing.T) {
	for _, annotation := range Annotations() {
		assert.Equal(t, annotation.Meaning == "", annotation.Form == "" && annotation.Values == nil, annotation.Key)
		for kind, value := range annotation.Defaults {
			if value == "" {
				continue
			}
			omitted := api.Resource{Object: api.Object{Kind: kind}}
			written := api.Resource{Object: omitted.Object, Annotations: map[string]string{annotation.Key: value}}
			assert.NoError(t, CheckAnnotation(kind, annotation.Key, value))
			assert.Equal(t, omitted.Policy(), written.Policy(), "%s of %s", annotation.Key, kind)
		}
	}
}
