package workflows

import (
	"errors"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/internal/decide"
)

// quotaIdle is how long a bucket must go unasked before its workflow ends. The next lease starts another.
const quotaIdle = 10 * time.Minute

// quotaWorkflow keeps one bucket's ledger, from which every worker leases its calls.
func quotaWorkflow(ctx workflow.Context, ledger decide.Ledger) error {
	asked := false
	err := workflow.SetUpdateHandlerWithOptions(ctx, api.UpdateLease, func(ctx workflow.Context, request api.LeaseRequest) (api.Lease, error) {
		asked = true
		return ledger.Lend(request, workflow.Now(ctx)), nil
	}, workflow.UpdateHandlerOptions{Validator: checkLease})
	if err != nil {
		return err
	}
	for {
		asked = false
		due, err := workflow.AwaitWithOptions(ctx, workflow.AwaitOptions{
			Timeout: quotaIdle, TimerOptions: workflow.TimerOptions{Summary: "End if no worker asks"},
		}, func() bool { return dueToRollOver(ctx) })
		switch {
		case err != nil:
			return err
		case due:
			// The handler never blocks, so none is running.
			return workflow.NewContinueAsNewError(ctx, api.WorkflowQuota, ledger)
		case !asked && ledger.Idle(workflow.Now(ctx)):
			return nil
		}
	}
}

func checkLease(request api.LeaseRequest) error {
	if request.Limit <= 0 || request.Window <= 0 || request.Calls < 0 {
		return errors.New("a lease needs a positive limit and window, and calls cannot be negative")
	}
	return nil
}
