package worker

import (
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/internal/gcp"
)

// projectGate rejects an apply for a project that is not allowed, however it reaches a Resource. It acts as a validator:
// a rejection leaves nothing in the history and an acceptance is not judged again, so a new list never breaks a replay.
type projectGate struct {
	interceptor.WorkerInterceptorBase
	allowed gcp.Projects
}

// InterceptWorkflow implements interceptor.WorkerInterceptor.
func (g *projectGate) InterceptWorkflow(_ workflow.Context, next interceptor.WorkflowInboundInterceptor) interceptor.WorkflowInboundInterceptor {
	return &gatedWorkflow{interceptor.WorkflowInboundInterceptorBase{Next: next}, g.allowed}
}

type gatedWorkflow struct {
	interceptor.WorkflowInboundInterceptorBase
	allowed gcp.Projects
}

func (g *gatedWorkflow) ValidateUpdate(ctx workflow.Context, update *interceptor.UpdateInput) error {
	if info := workflow.GetInfo(ctx); info.WorkflowType.Name == api.WorkflowResource && update.Name == string(api.VerbApply) {
		// An ID that is no path has no project, which no list allows.
		path, _ := api.ParsePath(info.WorkflowExecution.ID)
		if refusal := g.allowed.Refusal(path.Project); refusal != nil {
			return temporal.NewNonRetryableApplicationError(refusal.Message, string(api.ReasonProjectNotAllowed), nil)
		}
	}
	return g.Next.ValidateUpdate(ctx, update)
}
