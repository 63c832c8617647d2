package integration

import (
	"net/http"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/internal/emulator"
)

// doctor gives each check's result by name. The endpoint keeps it from looking for credentials.
func (w *world) doctor(wantCode int, flags ...string) map[string]api.Result {
	w.t.Helper()
	ran := w.run("", append([]string{"doctor", "--google-endpoint", w.cloudURL}, flags...)...)
	require.Equal(w.t, wantCode, ran.code, ran)
	checks := map[string]api.Result{}
	for _, result := range ran.Results {
		checks[result.Name] = result
	}
	return checks
}

func TestDoctorFindsEachFault(t *testing.T) {
	t.Setenv("KUBECONFIG", "")
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	w := newWorld(t)
	w.create(classic("patient"))
	w.untilListed(1)
	outcomes := map[string]api.Outcome{}
	for name, check := range w.doctor(0) {
		outcomes[name] = check.Outcome
	}
	assert.Equal(t, map[string]api.Outcome{
		"temporal": "ok", "encryption": "ok", "search-attributes": "ok", "resources": "ok", "workers": "ok",
		"credentials": api.OutcomeSkipped, "dataflow/" + project: "ok", "cluster": api.OutcomeSkipped,
	}, outcomes)
	w.doctor(0, "--project", project)

	w.cloud.Inject(emulator.Fault{Kind: emulator.Refuse, Status: http.StatusForbidden, Match: emulator.Match{Service: "dataproc"}})
	checks := w.doctor(1, "--project", project, "--kubeconfig", os.DevNull, "--encryption-key-file", keyFile(t, "one"))
	assert.Contains(t, checks["dataproc/"+project].Message, "gcloud services enable dataproc.googleapis.com --project "+project)
	assert.EqualValues(t, "ok", checks["compute/"+project].Outcome)
	assert.Contains(t, checks["cluster"].Message, "--kubeconfig")
	assert.Contains(t, checks["encryption"].Message, "--encryption-key-file")

	w.stopWorker()
	assert.Contains(t, w.doctor(1)["workers"].Message, "hawser worker")

	w.bareNamespace()
	checks = w.doctor(1)
	assert.Contains(t, checks["search-attributes"].Message, "--name HawserPhase --type Keyword")
	assert.Equal(t, api.OutcomeFailed, checks["workers"].Outcome)

	w.config.Namespace = "absent"
	assert.Contains(t, w.doctor(1)["temporal"].Message, "--temporal-namespace")
	w.gateway(admitAll)()
	assert.Contains(t, w.doctor(1)["temporal"].Message, "hawser up")
	assert.Equal(t, 1, w.cloud.Count(emulator.Match{Class: emulator.Write}))
}

func TestDoctorChecksTheCluster(t *testing.T) {
	w := sharedOnly(t)
	cluster := startCluster(t, "v1beta2").install(t)
	w.eventually("the worker has polled", func() bool {
		return w.run("", "doctor", "--google-endpoint", w.cloudURL).outcomes()["workers"] == "ok"
	})
	assert.Contains(t, w.doctor(0, "--kubeconfig", cluster.Kubeconfig(t, collectorUser))["cluster"].Message, "Workloads can be listed")
	assert.Contains(t, w.doctor(1, "--kubeconfig", cluster.Kubeconfig(t, userWithout("workloads")))["cluster"].Message, "deploy/rbac")
}
