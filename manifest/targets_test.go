package manifest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/hawser-dev/hawser/api"
)

func TestTargetsAndWhatIsKnownOfThem(t *testing.T) {
	cluster := Source{Name: "cluster", Data: []byte(`
apiVersion: dataproc.cnrm.cloud.google.com/v1beta1
kind: DataprocCluster
metadata: {namespace: data, name: spark}
spec:
  location: europe-west1
  projectRef: {name: analytics}
  config:
    encryptionConfig: {gcePdKmsKeyRef: {name: disks, namespace: keys}}
    gceClusterConfig: {networkRef: {external: default}}
`)}
	key := api.Object{Kind: kindCryptoKey, Namespace: "keys", Name: "disks"}
	assert.Equal(t, []api.Object{{Kind: kindProject, Namespace: "data", Name: "analytics"}, key}, Targets(cluster))
	assert.Equal(t, []api.Object{{Kind: kindKeyRing, Namespace: "keys", Name: "ring"}}, Targets(Source{Data: []byte(
		"{apiVersion: kms.cnrm.cloud.google.com/v1beta1, kind: KMSCryptoKey, metadata: {namespace: keys, name: disks}, spec: {keyRingRef: {name: ring}}}")}))
	assert.Empty(t, Targets(Source{Data: []byte("[not, a, manifest")}))

	const path = "projects/p/locations/l/keyRings/r/cryptoKeys/k"
	loaded := Load([]Source{cluster}, Options{Known: map[api.Object]string{key: path}})
	require.NoError(t, loaded.Err())
	assert.Equal(t, path, loaded.Resources[0].Referenced("spec.config.encryptionConfig.gcePdKmsKeyRef"))
}

func TestOurCRDsTakeWhatConfigConnectorsTake(t *testing.T) {
	var compare func(theirs crdSchema, ours OpenAPISchema, path string)
	compare = func(theirs crdSchema, ours OpenAPISchema, path string) {
		if ours.Type == "" || theirs.Type == "" {
			return
		}
		assert.Equal(t, theirs.Type, ours.Type, path)
		assert.Equal(t, ours.Type == "object", ours.KeepsUnknown, path)
		if theirs.Items != nil && ours.Items != nil {
			compare(*theirs.Items, *ours.Items, path+"[]")
		}
		for name, field := range theirs.Properties {
			compare(field, ours.Properties[name], path+"."+name)
		}
	}
	for kind, data := range kccCRDs(t) {
		var crd struct {
			Spec struct {
				Versions []struct {
					Schema map[string]crdSchema
				}
			}
		}
		require.NoError(t, yaml.Unmarshal(data, &crd))
		ours, found := SpecSchema(kind.Name)
		require.True(t, found)
		require.NotEmpty(t, ours.Properties)
		compare(crd.Spec.Versions[0].Schema["openAPIV3Schema"].Properties["spec"], ours, kind.Name)
	}
}
