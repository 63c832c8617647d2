package integration

import (
	"net/url"
	"strings"

	"github.com/stretchr/testify/require"
	dp "google.golang.org/api/dataproc/v1"
	"sigs.k8s.io/yaml"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/internal/emulator"
	"github.com/hawser-dev/hawser/internal/emulator/dataproc"
)

// cluster describes a Dataproc cluster's manifest. Its methods give changed copies.
type cluster struct {
	name                string
	labels, annotations map[string]string
	config, virtual     map[string]any
}

func virtualCluster(name string) cluster {
	const gke = "projects/" + project + "/locations/" + region + "/clusters/shared"
	return cluster{name: name, virtual: map[string]any{
		"stagingBucketRef": map[string]any{"external": "staging"},
		"kubernetesClusterConfig": map[string]any{"gkeClusterConfig": map[string]any{
			"gkeClusterTargetRef": map[string]any{"external": gke},
			"nodePoolTarget": []any{map[string]any{
				"nodePoolRef": map[string]any{"external": gke + "/nodePools/spark"}, "roles": []string{"DEFAULT"},
				"nodePoolConfig": map[string]any{"autoscaling": map[string]any{"maxNodeCount": 5}},
			}},
		}},
	}}
}

func (c cluster) label(key, value string) cluster {
	c.labels = withEntry(c.labels, key, value)
	return c
}

func (c cluster) annotate(key, value string) cluster {
	c.annotations = withEntry(c.annotations, key, value)
	return c
}

// set declares one field of one block of the config.
func (c cluster) set(block, key string, value any) cluster {
	fields, _ := c.config[block].(map[string]any)
	c.config = withEntry(c.config, block, any(withEntry(fields, key, value)))
	return c
}

func (c cluster) workers(count int) cluster { return c.set("workerConfig", "numInstances", count) }

func (c cluster) id() string {
	return "projects/" + project + "/regions/" + region + "/clusters/" + c.name
}

func (c cluster) yaml() string {
	text, err := yaml.Marshal(map[string]any{
		"apiVersion": "dataproc.cnrm.cloud.google.com/v1beta1", "kind": api.KindDataprocCluster,
		"metadata": map[string]any{"name": c.name, "namespace": "data", "labels": c.labels, "annotations": c.annotations},
		"spec":     map[string]any{"location": region, "config": c.config, "virtualClusterConfig": c.virtual},
	})
	if err != nil {
		panic(err)
	}
	return "---\n" + string(text)
}

// createCluster applies a new cluster and gives it as the cloud holds it.
func (w *world) createCluster(c cluster) *dp.Cluster {
	w.t.Helper()
	w.expect(api.OutcomeCreated, w.apply(c.yaml()))
	return w.cloud.Dataproc.Cluster(c.name)
}

func (w *world) editCluster(c cluster, change func(*dp.Cluster)) {
	w.t.Helper()
	require.NoError(w.t, w.cloud.Dataproc.Edit(c.name, change))
}

// clusterMasks gives the mask of each patch that was sent.
func (w *world) clusterMasks() (masks []string) {
	for _, call := range w.cloud.Calls(emulator.Match{Service: "dataproc", Verb: dataproc.VerbPatch}) {
		query, err := url.ParseQuery(call.Query)
		require.NoError(w.t, err)
		masks = append(masks, query.Get("updateMask"))
	}
	return masks
}

func (w *world) requireNoLabelSent() {
	w.t.Helper()
	for _, call := range w.cloud.Calls(emulator.Match{}) {
		require.NotContains(w.t, strings.ToLower(call.Query+call.Body), "labels", "%s %s", call.Verb, call.Name)
	}
}
