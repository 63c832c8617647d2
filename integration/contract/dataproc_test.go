package contract

import (
	"net/http"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	dp "google.golang.org/api/dataproc/v1"
)

func TestDataprocClusterFromCreationToDeletion(t *testing.T) {
	c := newCloud(t)
	service, err := dp.NewService(t.Context(), c.Options("dataproc")...)
	require.NoError(t, err)
	clusters := service.Projects.Regions.Clusters
	done := func(operation *dp.Operation, err error) string {
		require.NoError(t, err)
		c.until("the operation is done", func() bool {
			operation, err = service.Projects.Regions.Operations.Get(operation.Name).Do()
			require.NoError(t, err)
			return operation.Done
		})
		require.Nil(t, operation.Error)
		return operation.Name
	}
	// A cluster refuses a delete while it is busy, so it is asked again and again.
	remove := func(name string) {
		c.until(name+" is gone", func() bool {
			err := errOf(clusters.Get(c.project, *region, name).Do())
			if notFound(err) {
				return true
			}
			require.NoError(t, err, "%s may be left behind", name)
			_, _ = clusters.Delete(c.project, *region, name).Do()
			return false
		})
	}
	name := c.name(remove)
	// One small machine, which deletes itself if this test is killed.
	body := &dp.Cluster{ClusterName: name, Labels: map[string]string{"old": "x"}, Config: &dp.ClusterConfig{
		MasterConfig:    &dp.InstanceGroupConfig{MachineTypeUri: "e2-standard-2", DiskConfig: &dp.DiskConfig{BootDiskSizeGb: 50}},
		SoftwareConfig:  &dp.SoftwareConfig{Properties: map[string]string{"dataproc:dataproc.allow.zero.workers": "true"}},
		LifecycleConfig: &dp.LifecycleConfig{AutoDeleteTtl: "3600s"},
	}}
	create := clusters.Create(c.project, *region, body).RequestId(uuid.NewString())
	first := done(create.Do())
	assert.Equal(t, first, done(create.Do()), "a repeat gives the first operation")
	c.requireRefusal(errOf(clusters.Create(c.project, *region, body).Do()), http.StatusConflict, "Already exists")

	patch := clusters.Patch(c.project, *region, name, &dp.Cluster{Labels: map[string]string{"new": "y"}})
	c.requireRefusal(errOf(patch.UpdateMask("config.master_config.num_instances").Do()), http.StatusBadRequest, "INVALID_ARGUMENT")
	done(patch.UpdateMask("labels").Do())
	live, err := clusters.Get(c.project, *region, name).Do()
	require.NoError(t, err)
	assert.Subset(t, live.Labels, map[string]string{"new": "y", "goog-dataproc-cluster-name": name})
	assert.NotContains(t, live.Labels, "old")
	assert.Contains(t, live.Config.MasterConfig.MachineTypeUri, "/machineTypes/e2-standard-2")

	c.requireRefusal(errOf(clusters.Delete(c.project, *region, name).ClusterUuid(uuid.NewString()).Do()), http.StatusNotFound, "NOT_FOUND")
	done(clusters.Delete(c.project, *region, name).ClusterUuid(live.ClusterUuid).Do())
	c.requireRefusal(errOf(clusters.Get(c.project, *region, name).Do()), http.StatusNotFound, "Not found")
}
