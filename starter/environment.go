package starter

import (
	"context"
	"encoding/json"
	"fmt"

	namespacepb "go.temporal.io/api/namespace/v1"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/hawser-dev/hawser/api"
)

// environmentKey is the entry of the Temporal namespace's data that holds an api.Environment as JSON.
const environmentKey = "hawser.environment"

// Environment gives what the Temporal namespace records about its workers, and false when it records nothing.
func (c *Client) Environment(ctx context.Context) (api.Environment, bool, error) {
	described, err := c.temporal.WorkflowService().DescribeNamespace(ctx,
		&workflowservice.DescribeNamespaceRequest{Namespace: c.namespace})
	if err != nil {
		return api.Environment{}, false, fmt.Errorf("read Temporal namespace %q: %w", c.namespace, err)
	}
	recorded := described.GetNamespaceInfo().GetData()[environmentKey]
	if recorded == "" {
		return api.Environment{}, false, nil
	}
	var environment api.Environment
	if err := json.Unmarshal([]byte(recorded), &environment); err != nil {
		return api.Environment{}, false, fmt.Errorf("read %s of Temporal namespace %q: %w", environmentKey, c.namespace, err)
	}
	return environment, true, nil
}

// RecordEnvironment stores the workers' settings in the Temporal namespace, beside whatever other data it holds.
func (c *Client) RecordEnvironment(ctx context.Context, environment api.Environment) error {
	encoded, err := json.Marshal(environment)
	if err != nil {
		return err
	}
	_, err = c.temporal.WorkflowService().UpdateNamespace(ctx, &workflowservice.UpdateNamespaceRequest{
		Namespace:  c.namespace,
		UpdateInfo: &namespacepb.UpdateNamespaceInfo{Data: map[string]string{environmentKey: string(encoded)}},
	})
	if err != nil {
		return fmt.Errorf("record the environment in Temporal namespace %q: %w", c.namespace, err)
	}
	return nil
}
