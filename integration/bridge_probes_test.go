package integration

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheBridgeIsAliveWithoutTemporalAndReadyWithIt(t *testing.T) {
	w := sharedOnly(t)
	// Nothing listens on port 1, so the bridge waits for this cluster, and in the second case for Temporal too.
	kubeconfig := writeManifests(t, `{apiVersion: v1, kind: Config, current-context: c, contexts: [{name: c, context: {cluster: c}}],
  clusters: [{name: c, cluster: {server: "https://127.0.0.1:1"}}]}`)
	for temporal, ready := range map[string]bool{w.address: true, "127.0.0.1:1": false} {
		bridge := startHawser(t, "bridge", "--set", "s", "--kubeconfig", kubeconfig, "--listen", "127.0.0.1:0",
			"--address", temporal, "--temporal-namespace", w.config.Namespace)
		_, err := bridge.says("Waiting for")
		require.NoError(t, err)
		address, err := bridge.says(`address=([0-9.:]+)`)
		require.NoError(t, err)
		assert.Zero(t, startHawser(t, "healthcheck", "http://"+address+"/healthz").wait(t))
		assert.Equal(t, ready, startHawser(t, "healthcheck", "http://"+address+"/readyz").wait(t) == 0)
	}
}
