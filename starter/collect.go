package starter

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/hawser-dev/hawser/api"
)

// ErrCluster says that a sweep could not use the worker's Kubernetes cluster.
var ErrCluster = errors.New("the sweep stopped")

const (
	sweepName = "collect-workloads"
	// noCatchUp is the shortest window that Temporal accepts: a sweep that is later than this is dropped.
	noCatchUp = 10 * time.Second
)

// Sweep is a handle on one run of CollectWorkloads.
type Sweep struct{ *Request }

// CollectWorkloads starts a sweep for orphaned Kueue Workloads in the worker's cluster.
func (c *Client) CollectWorkloads(ctx context.Context, request api.CollectRequest) (*Sweep, error) {
	if err := request.Check(); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalidRequest, err)
	}
	if err := c.checkKeys(ctx); err != nil {
		return nil, err
	}
	sweep := &Sweep{c.Request(requestID(sweepName))}
	_, err := c.temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: sweep.id, TaskQueue: api.TaskQueue, StaticSummary: describeSweep(request),
		WorkflowIDConflictPolicy: enumspb.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING,
		WorkflowIDReusePolicy:    enumspb.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE,
	}, api.WorkflowCollectWorkloads, request)
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", sweep.id, err)
	}
	return sweep, nil
}

// Result is Wait with the whole report, the freed quota included.
func (s *Sweep) Result(ctx context.Context) (api.CollectReport, error) {
	var report api.CollectReport
	err := persist(ctx, func() error { return s.client.temporal.GetWorkflow(ctx, s.id, "").Get(ctx, &report) })
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		switch failure.Type() {
		case api.ErrorCluster:
			return report, fmt.Errorf("%w: %s", ErrCluster, failure.Message())
		case api.ErrorInvalidRequest:
			return report, fmt.Errorf("%w: %s", ErrInvalidRequest, failure.Message())
		}
	}
	if err != nil {
		return report, fmt.Errorf("sweep %s: %w", s.id, err)
	}
	return report, nil
}

// ScheduleSweeps sets the Temporal Schedule for the request's namespace, and gives its ID. Its sweeps never overlap,
// and missed ones are not made up for. A Schedule that was paused stays paused.
func (c *Client) ScheduleSweeps(ctx context.Context, request api.CollectRequest, every time.Duration) (string, error) {
	if err := request.Check(); err != nil {
		return "", fmt.Errorf("%w: %w", ErrInvalidRequest, err)
	}
	if every < time.Second {
		return "", fmt.Errorf("%w: sweeps must be at least 1s apart, not %s", ErrInvalidRequest, every)
	}
	if err := c.checkKeys(ctx); err != nil {
		return "", err
	}
	id, schedules := scheduleID(request.Namespace), c.temporal.ScheduleClient()
	spec := client.ScheduleSpec{Intervals: []client.ScheduleIntervalSpec{{Every: every}}}
	action := &client.ScheduleWorkflowAction{
		ID: id, Workflow: api.WorkflowCollectWorkloads, Args: []any{request}, TaskQueue: api.TaskQueue, StaticSummary: describeSweep(request),
	}
	policy := client.SchedulePolicies{Overlap: enumspb.SCHEDULE_OVERLAP_POLICY_SKIP, CatchupWindow: noCatchUp}
	_, err := schedules.Create(ctx, client.ScheduleOptions{ID: id, Spec: spec, Action: action, Overlap: policy.Overlap, CatchupWindow: policy.CatchupWindow})
	if errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
		err = schedules.GetHandle(ctx, id).Update(ctx, client.ScheduleUpdateOptions{
			DoUpdate: func(current client.ScheduleUpdateInput) (*client.ScheduleUpdate, error) {
				return &client.ScheduleUpdate{Schedule: &client.Schedule{Spec: &spec, Action: action, Policy: &policy, State: current.Description.Schedule.State}}, nil
			},
		})
	}
	if err != nil {
		return "", fmt.Errorf("set the Schedule %s: %w", id, err)
	}
	return id, nil
}

// UnscheduleSweeps removes the Schedule for a Kubernetes namespace, or with "" the one for the whole cluster,
// and says whether there was one. A sweep that is under way goes on.
func (c *Client) UnscheduleSweeps(ctx context.Context, namespace string) (bool, error) {
	id := scheduleID(namespace)
	switch err := c.temporal.ScheduleClient().GetHandle(ctx, id).Delete(ctx); {
	case is[*serviceerror.NotFound](err):
		return false, nil
	case err != nil:
		return false, fmt.Errorf("remove the Schedule %s: %w", id, err)
	}
	return true, nil
}

func scheduleID(namespace string) string { return strings.TrimSuffix(sweepName+"-"+namespace, "-") }

func describeSweep(request api.CollectRequest) string {
	summary := "Collect orphaned Kueue Workloads"
	if request.Namespace != "" {
		summary += " in " + markdownCode(request.Namespace)
	}
	if request.DryRun {
		return "Dry run: " + summary
	}
	return summary
}
