package dataflow

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hawser-dev/hawser/api"
)

func hashOf(t *testing.T, text string, change ...func(*api.Resource)) string {
	resource := api.Resource{
		Object: api.Object{Kind: api.KindDataflowFlexJob}, Path: api.Path{Project: "p", Location: "r"},
		Spec: json.RawMessage(text), Labels: map[string]string{"team": "a", "example.com/x": "y"},
	}
	for _, apply := range change {
		apply(&resource)
	}
	read, err := readSpec(resource)
	require.NoError(t, err)
	return read.hash()
}

func onNetwork(value string) func(*api.Resource) {
	return func(resource *api.Resource) {
		resource.References = []api.Reference{{Field: "spec.networkRef", Value: value}}
	}
}

// Jobs in the cloud carry this hash. If the test fails, every running job would be replaced after a lost database.
func TestTheSpecHashIsAStoredFormat(t *testing.T) {
	// The SHA-256 of this text, worked out with sha256sum:
	// {"metadata.labels.team":"a","spec.additionalExperiments":"a,b","spec.containerSpecGcsPath":"gs://t","spec.maxWorkers":"3","spec.networkRef":"projects/p/global/networks/n","spec.parameters.k":"01"}
	assert.Equal(t, "999b8f2085ce2915", hashOf(t,
		`{"additionalExperiments":["b","a"],"containerSpecGcsPath":"gs://t","maxWorkers":3,"networkRef":{"name":"n"},"parameters":{"k":"01"},"region":"r"}`, onNetwork("n")))
}

func TestWhatNeedsNoNewJobLeavesTheHashAlone(t *testing.T) {
	ignoring := func(resource *api.Resource) {
		resource.Annotations = map[string]string{api.AnnotationIgnoreFields: "parameters.k"}
	}
	assert.Equal(t, hashOf(t, `{}`), hashOf(t, `{"transformNameMapping":{"a":"b"},"enableStreamingEngine":false}`))
	assert.Equal(t, hashOf(t, `{"enableStreamingEngine":true,"maxWorkers":1}`), hashOf(t, `{"enableStreamingEngine":true,"parameters":{"maxNumWorkers":"2"}}`))
	assert.Equal(t, hashOf(t, `{"parameters":{"k":"1"}}`, ignoring), hashOf(t, `{"parameters":{"k":"2"}}`, ignoring))
	assert.Equal(t, hashOf(t, `{"networkRef":{}}`, onNetwork("n")), hashOf(t, `{"networkRef":{}}`, onNetwork("https://www.googleapis.com/compute/v1/projects/p/global/networks/n")))
	assert.NotEqual(t, hashOf(t, `{"parameters":{"k":"1.10"}}`), hashOf(t, `{"parameters":{"k":"1.1"}}`))
	assert.NotEqual(t, hashOf(t, `{"parameters":{"kk":"1"}}`, ignoring), hashOf(t, `{"parameters":{"kk":"2"}}`, ignoring))
}
