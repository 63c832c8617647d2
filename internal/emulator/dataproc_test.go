package emulator_test

import (
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	dp "google.golang.org/api/dataproc/v1"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"

	"github.com/hawser-dev/hawser/internal/emulator"
	"github.com/hawser-dev/hawser/internal/emulator/dataproc"
)

type clusterRig struct {
	*rig
	*dp.ProjectsRegionsService
}

func newClusterRig(t *testing.T, cfg emulator.Config) clusterRig {
	r := newRig(t, cfg)
	client, err := dp.NewService(t.Context(), option.WithEndpoint(r.url+"/"), option.WithoutAuthentication())
	require.NoError(t, err)
	return clusterRig{r, client.Projects.Regions}
}

func (r clusterRig) started(operation *dp.Operation, err error) *dp.Operation {
	r.t.Helper()
	require.NoError(r.t, err)
	require.False(r.t, operation.Done)
	return operation
}

func (r clusterRig) finished(operation *dp.Operation, err error) *dp.Operation {
	r.t.Helper()
	name := r.started(operation, err).Name
	r.steps(1)
	operation, err = r.Operations.Get(name).Do()
	require.NoError(r.t, err)
	require.True(r.t, operation.Done)
	return operation
}

func (r clusterRig) answers(code int, message string) func(any, error) {
	return func(_ any, err error) {
		r.t.Helper()
		var answer *googleapi.Error
		require.ErrorAs(r.t, err, &answer)
		assert.Equal(r.t, code, answer.Code)
		assert.Contains(r.t, answer.Message, message)
		assert.Empty(r.t, answer.Errors)
	}
}

func TestClusterIsExpandedAndPatchedByMask(t *testing.T) {
	r := newClusterRig(t, emulator.Config{})
	body := &dp.Cluster{ClusterName: "pool", Labels: map[string]string{"old": "x"}, Config: &dp.ClusterConfig{
		MasterConfig: &dp.InstanceGroupConfig{MachineTypeUri: "n2-standard-2"},
	}}
	assert.Contains(t, string(r.finished(r.Clusters.Create(project, region, body).Do()).Response), "dataproc.v1.Cluster")
	r.answers(http.StatusConflict, "Already exists")(r.Clusters.Create(project, region, body).Do())
	live := r.Dataproc.Cluster("pool")
	assert.Equal(t, "2.2.84-debian12", live.Config.SoftwareConfig.ImageVersion)
	assert.Len(t, live.Config.SoftwareConfig.Properties, 70)
	assert.Equal(t, "https://www.googleapis.com/compute/v1/projects/acme/zones/europe-west1-b/machineTypes/n2-standard-2", live.Config.MasterConfig.MachineTypeUri)

	change := &dp.Cluster{Labels: map[string]string{"new": "y"}, Config: &dp.ClusterConfig{WorkerConfig: &dp.InstanceGroupConfig{NumInstances: 5}}}
	patch := func(mask string) (*dp.Operation, error) {
		return r.Clusters.Patch(project, region, "pool", change).UpdateMask(mask).Do()
	}
	r.answers(http.StatusBadRequest, "not supported")(patch("config.master_config.num_instances"))
	r.answers(http.StatusBadRequest, "not supported")(patch(""))
	r.started(patch("labels"))
	r.answers(http.StatusBadRequest, "must be running")(patch("labels"))
	r.steps(1)
	live = r.Dataproc.Cluster("pool")
	assert.Len(t, live.Labels, 7, "the service's six survive")
	assert.NotContains(t, live.Labels, "old")
	assert.EqualValues(t, 2, live.Config.WorkerConfig.NumInstances)
	r.finished(patch("config.workerConfig.numInstances"))
	assert.Len(t, r.Dataproc.Cluster("pool").Config.WorkerConfig.InstanceNames, 5)

	r.answers(http.StatusNotFound, "Not found")(r.Clusters.Delete(project, region, "pool").ClusterUuid("another").Do())
	r.finished(r.Clusters.Delete(project, region, "pool").ClusterUuid(live.ClusterUuid).Do())
	r.answers(http.StatusNotFound, "Not found: Cluster projects/acme/regions/europe-west1/clusters/pool")(r.Clusters.Get(project, region, "pool").Do())
}

func TestVirtualClusterTakesNoLabel(t *testing.T) {
	r := newClusterRig(t, emulator.Config{})
	labels := map[string]string{"a": "b"}
	body := &dp.Cluster{ClusterName: "kube", Labels: labels, VirtualClusterConfig: &dp.VirtualClusterConfig{}}
	r.answers(http.StatusBadRequest, "User labels are not supported")(r.Clusters.Create(project, region, body).Do())
	body.Labels = nil
	r.finished(r.Clusters.Create(project, region, body).Do())
	r.answers(http.StatusBadRequest, "User labels are not supported")(
		r.Clusters.Patch(project, region, "kube", &dp.Cluster{Labels: labels}).UpdateMask("labels").Do())
}

func TestClusterRequestIDsAndOperationsSurviveARestart(t *testing.T) {
	cfg := emulator.Config{StateFile: filepath.Join(t.TempDir(), "state")}
	r := newClusterRig(t, cfg)
	create := func() (*dp.Operation, error) {
		return r.Clusters.Create(project, region, &dp.Cluster{ClusterName: "fails"}).RequestId("once").Do()
	}
	first := r.started(create())
	require.NoError(t, r.Close())

	r = newClusterRig(t, cfg)
	r.steps(1)
	again, err := create()
	require.NoError(t, err)
	assert.Equal(t, first.Name, again.Name)
	assert.Contains(t, again.Error.Message, "Initialization action failed")
	assert.Equal(t, dataproc.Error, r.Dataproc.Cluster("fails").Status.State)
	assert.Zero(t, r.Count(emulator.Match{Effect: true}))
}

func TestClustersEndThemselvesAndAreListedByFilter(t *testing.T) {
	r := newClusterRig(t, emulator.Config{PageCap: 1})
	for name, lifecycle := range map[string]*dp.LifecycleConfig{
		"aged": {AutoDeleteTtl: "600s"}, "idle": {IdleDeleteTtl: "300s"}, "naps": {IdleStopTtl: "300s"}, "stays": nil,
	} {
		_, err := r.Dataproc.Add(project, region, &dp.Cluster{ClusterName: name, Config: &dp.ClusterConfig{LifecycleConfig: lifecycle}})
		require.NoError(t, err)
	}
	listed := func(filter string) (names []string) {
		require.NoError(t, r.Clusters.List(project, region).Filter(filter).Pages(t.Context(), func(page *dp.ListClustersResponse) error {
			names = append(names, page.Clusters[0].ClusterName)
			return nil
		}))
		return names
	}
	r.clock.Advance(5 * time.Minute)
	assert.Equal(t, []string{"aged", "naps", "stays"}, listed(""))
	r.clock.Advance(5 * time.Minute)
	assert.Equal(t, []string{"stays"}, listed("status.state = ACTIVE AND labels.goog-dataproc-location = *"))
}
