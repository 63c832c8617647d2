package integration

import (
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/hawser-dev/hawser/worker"
)

func TestWorkersMayStartAtTheSameMoment(t *testing.T) {
	t.Parallel()
	// A server of its own, as the race uses up the allowance for changes to namespaces.
	address, err := startHawser(t, "up", "--no-worker", "--emulate", "--port", "0", "--ui-port", "0", "--data-dir", t.TempDir()).address()
	require.NoError(t, err)
	var warnings transcript
	logger := slog.New(slog.NewTextHandler(&warnings, &slog.HandlerOptions{Level: slog.LevelWarn}))
	var starts []func() error
	for range 8 {
		config := worker.Config{Namespace: fmt.Sprint("together-", namespaces.Add(1)), GoogleEndpoint: "http://127.0.0.1:1", Logger: logger}
		temporal, err := client.Dial(client.Options{HostPort: address, Namespace: config.Namespace, Logger: log.NewStructuredLogger(logger)})
		require.NoError(t, err)
		defer temporal.Close()
		_, err = temporal.WorkflowService().RegisterNamespace(t.Context(), &workflowservice.RegisterNamespaceRequest{
			Namespace: config.Namespace, WorkflowExecutionRetentionPeriod: durationpb.New(72 * time.Hour),
		})
		require.NoError(t, err)
		start := func() error { return worker.Prepare(t.Context(), temporal, config) }
		starts = append(starts, start, start)
	}
	var group errgroup.Group
	for _, start := range starts {
		group.Go(start)
	}
	require.NoError(t, group.Wait())
	assert.Empty(t, warnings.String())
}
