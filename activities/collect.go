package activities

import (
	"context"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/hawser-dev/hawser/activities/kueue"
	"github.com/hawser-dev/hawser/api"
)

func (a *activities) findOrphans(ctx context.Context, request api.CollectRequest) (api.Survey, error) {
	defer keepAlive(ctx)()
	survey, err := a.Workloads.Survey(ctx, request)
	return survey, clusterError(ctx, err)
}

func (a *activities) releaseWorkloads(ctx context.Context, release api.Release) (api.Released, error) {
	defer keepAlive(ctx)()
	released, err := a.Workloads.Release(ctx, release, activity.GetInfo(ctx).Attempt > 1)
	return released, clusterError(ctx, err)
}

func clusterError(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	return temporal.NewApplicationErrorWithOptions(err.Error(), api.ErrorCluster, temporal.ApplicationErrorOptions{NonRetryable: !kueue.Passing(err)})
}
