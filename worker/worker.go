// Package worker runs Hawser's workflows and activities against a Temporal namespace. Import it to embed Hawser in
// another service.
package worker

import (
	"context"
	"time"

	"go.temporal.io/sdk/client"
	sdk "go.temporal.io/sdk/worker"

	"github.com/hawser-dev/hawser/activities"
	"github.com/hawser-dev/hawser/activities/cloud"
	"github.com/hawser-dev/hawser/activities/kueue"
	"github.com/hawser-dev/hawser/activities/secrets"
	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/internal/gcp"
	"github.com/hawser-dev/hawser/internal/kube"
	"github.com/hawser-dev/hawser/starter"
	"github.com/hawser-dev/hawser/workflows"
)

const (
	// stopGrace lets a launch that is under way get its answer, which saves a settle window.
	stopGrace = 20 * time.Second
	// deadlockTimeout allows for a request of many megabytes on a busy machine.
	deadlockTimeout = 8 * time.Second
	pollers         = 8
)

// Worker is a running worker.
type Worker struct{ worker, quotas sdk.Worker }

// Start prepares the namespace and starts serving Hawser's task queue.
func Start(ctx context.Context, temporal client.Client, config Config) (*Worker, error) {
	config, err := config.complete()
	if err != nil {
		return nil, err
	}
	budget := config.Quota.budget(newLender(temporal, config.Logger))
	connection, err := gcp.Connect(gcp.Config{Budget: budget, Endpoint: config.GoogleEndpoint, ReadOnly: config.ReadOnly})
	if err != nil {
		return nil, err
	}
	resources := starter.New(temporal, config.Namespace)
	sources := cloud.Sources{Directory: activities.NewDirectory(resources)}
	if config.SecretsDir != "" {
		sources.Secrets = secrets.Folder(config.SecretsDir)
	}
	services, err := cloud.New(ctx, cloud.Config{Connection: connection, Labels: config.Labels, Sources: sources})
	if err != nil {
		return nil, err
	}
	if err := Prepare(ctx, temporal, config); err != nil {
		return nil, err
	}
	worker := sdk.New(temporal, api.TaskQueue, sdk.Options{
		WorkerStopTimeout: stopGrace, DeadlockDetectionTimeout: deadlockTimeout,
		MaxConcurrentWorkflowTaskPollers: pollers, MaxConcurrentActivityTaskPollers: pollers,
		MaxHeartbeatThrottleInterval: 2 * time.Second,
	})
	workflows.Register(worker)
	activities.Register(worker, activities.Config{
		Temporal: temporal, Resources: resources, Cloud: services,
		Workloads: kueue.New(kube.Source{Kubeconfig: config.Kubeconfig, ReadOnly: config.ReadOnly}),
		Tuning: api.Tuning{
			Settle: api.Duration(config.Settle), PollInterval: api.Duration(config.PollInterval),
			Watched: config.Polling == PollingShared, ReadOnly: config.ReadOnly,
		},
	})
	running := &Worker{worker: worker}
	if budget != nil {
		running.quotas = newQuotaWorker(temporal)
		if err := running.quotas.Start(); err != nil {
			return nil, err
		}
	}
	if err := worker.Start(); err != nil {
		running.Stop()
		return nil, err
	}
	return running, nil
}

// Stop lets running activities end, and then stops. The work goes on with the next worker.
func (w *Worker) Stop() {
	w.worker.Stop()
	// The last activities may still need leases.
	if w.quotas != nil {
		w.quotas.Stop()
	}
}
