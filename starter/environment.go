package starter

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/google/uuid"
	commonpb "go.temporal.io/api/common/v1"
	enumspb "go.temporal.io/api/enums/v1"
	namespacepb "go.temporal.io/api/namespace/v1"
	"go.temporal.io/api/serviceerror"
	taskqueuepb "go.temporal.io/api/taskqueue/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/converter"

	"github.com/hawser-dev/hawser/api"
)

// environmentKey is the entry of the Temporal namespace's data that holds an api.Environment as JSON. Where the data
// cannot be changed, as in Temporal Cloud, a stand-in holds it: a workflow that no worker runs, with this as its ID,
// type, task queue and memo key. Neither is encrypted, because a worker without the key must learn that it needs one.
const environmentKey = "hawser.environment"

// record is an environment as it is stored.
type record struct {
	json string
	// standIn is the state of the stand-in, or unspecified if there is none.
	standIn enumspb.WorkflowExecutionStatus
}

// Environment gives what the Temporal namespace records about its workers, and false when it records nothing.
func (c *Client) Environment(ctx context.Context) (api.Environment, bool, error) {
	recorded, err := c.readRecord(ctx)
	if err != nil || recorded.json == "" {
		return api.Environment{}, false, err
	}
	var environment api.Environment
	if err := json.Unmarshal([]byte(recorded.json), &environment); err != nil {
		return api.Environment{}, false, fmt.Errorf("read %s of Temporal namespace %q: %w", environmentKey, c.namespace, err)
	}
	return environment, true, nil
}

// readRecord prefers the stand-in, which is the newer of the two wherever it exists.
func (c *Client) readRecord(ctx context.Context) (record, error) {
	namespace, err := c.temporal.WorkflowService().DescribeNamespace(ctx, &workflowservice.DescribeNamespaceRequest{Namespace: c.namespace})
	if err != nil {
		return record{}, fmt.Errorf("read Temporal namespace %q: %w", c.namespace, err)
	}
	standIn, err := c.temporal.DescribeWorkflowExecution(ctx, environmentKey, "")
	// A namespace that was just made may be unknown to the rest of the server.
	if is[*serviceerror.NotFound](err) || is[*serviceerror.NamespaceNotFound](err) {
		return record{json: namespace.GetNamespaceInfo().GetData()[environmentKey]}, nil
	}
	if err != nil {
		return record{}, fmt.Errorf("read Temporal namespace %q: %w", c.namespace, err)
	}
	run := standIn.GetWorkflowExecutionInfo()
	return record{json: string(run.GetMemo().GetFields()[environmentKey].GetData()), standIn: run.GetStatus()}, nil
}

// RecordEnvironment stores the workers' settings in the Temporal namespace, beside whatever other data it holds.
// It writes nothing if they are stored already.
func (c *Client) RecordEnvironment(ctx context.Context, environment api.Environment) error {
	payload, err := converter.GetDefaultDataConverter().ToPayload(environment)
	if err != nil {
		return err
	}
	recorded, err := c.readRecord(ctx)
	if err != nil {
		return err
	}
	same := recorded.json == string(payload.GetData())
	inData := recorded.standIn == enumspb.WORKFLOW_EXECUTION_STATUS_UNSPECIFIED
	// A stand-in that somebody has ended is started again, before Temporal forgets it.
	if same && (inData || recorded.standIn == enumspb.WORKFLOW_EXECUTION_STATUS_RUNNING) {
		return nil
	}
	if inData {
		_, err = c.temporal.WorkflowService().UpdateNamespace(ctx, &workflowservice.UpdateNamespaceRequest{
			Namespace:  c.namespace,
			UpdateInfo: &namespacepb.UpdateNamespaceInfo{Data: map[string]string{environmentKey: string(payload.GetData())}},
		})
	}
	if !inData || is[*serviceerror.PermissionDenied](err) || is[*serviceerror.Unimplemented](err) {
		err = c.startStandIn(ctx, payload)
	}
	if err != nil {
		return fmt.Errorf("record the environment in Temporal namespace %q: %w", c.namespace, err)
	}
	return nil
}

func (c *Client) startStandIn(ctx context.Context, environment *commonpb.Payload) error {
	_, err := c.temporal.WorkflowService().StartWorkflowExecution(ctx, &workflowservice.StartWorkflowExecutionRequest{
		Namespace: c.namespace, RequestId: uuid.NewString(), WorkflowId: environmentKey,
		WorkflowType: &commonpb.WorkflowType{Name: environmentKey}, TaskQueue: &taskqueuepb.TaskQueue{Name: environmentKey},
		WorkflowIdConflictPolicy: enumspb.WORKFLOW_ID_CONFLICT_POLICY_TERMINATE_EXISTING,
		Memo:                     &commonpb.Memo{Fields: map[string]*commonpb.Payload{environmentKey: environment}},
	})
	return err
}
