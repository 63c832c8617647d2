package worker

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	namespacepb "go.temporal.io/api/namespace/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/mocks"
	"google.golang.org/grpc"

	"github.com/hawser-dev/hawser/starter"
)

// namespaceData is a Temporal service that holds only a namespace's data.
type namespaceData struct {
	workflowservice.WorkflowServiceClient
	data map[string]string
}

func (n *namespaceData) DescribeNamespace(context.Context, *workflowservice.DescribeNamespaceRequest, ...grpc.CallOption) (*workflowservice.DescribeNamespaceResponse, error) {
	return &workflowservice.DescribeNamespaceResponse{NamespaceInfo: &namespacepb.NamespaceInfo{Data: n.data}}, nil
}

func (n *namespaceData) UpdateNamespace(_ context.Context, request *workflowservice.UpdateNamespaceRequest, _ ...grpc.CallOption) (*workflowservice.UpdateNamespaceResponse, error) {
	n.data = request.GetUpdateInfo().GetData()
	return &workflowservice.UpdateNamespaceResponse{}, nil
}

func TestAnEmulatedNamespaceCannotBeReconfiguredForAnotherCloud(t *testing.T) {
	temporal := &mocks.Client{}
	temporal.On("WorkflowService").Return(&namespaceData{})
	record := func(config Config) error { return recordEnvironment(t.Context(), starter.New(temporal, ""), config) }

	require.NoError(t, record(Config{GoogleEndpoint: "http://127.0.0.1:1", Emulated: true}))
	require.NoError(t, record(Config{GoogleEndpoint: "http://127.0.0.1:2", Emulated: true}), "a restart moves the emulator")
	require.NoError(t, record(Config{GoogleEndpoint: "http://127.0.0.1:2"}), "a further worker may join")
	for _, endpoint := range []string{"", "http://127.0.0.1:3"} {
		require.ErrorContains(t, record(Config{GoogleEndpoint: endpoint, Reconfigure: true}), "--google-endpoint http://127.0.0.1:2")
	}
}
