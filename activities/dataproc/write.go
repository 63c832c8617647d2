package dataproc

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	sdk "google.golang.org/api/dataproc/v1"

	"github.com/hawser-dev/hawser/activities/labelset"
	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/internal/gcp"
)

// Write starts one operation, or none if the cluster no longer needs it.
func (s *Service) Write(ctx context.Context, input api.WriteInput) (api.WriteResult, error) {
	var start func(context.Context, api.WriteInput) (*sdk.Operation, error)
	switch input.Action {
	case api.ActionCreate:
		start = s.create
	case api.ActionUpdate, api.ActionSetLabels:
		start = s.update
	case api.ActionDelete:
		start = s.delete
	default:
		return api.WriteResult{}, refusal("%s does not apply to a cluster", input.Action)
	}
	operation, err := start(ctx, input)
	if err != nil || operation == nil {
		return api.WriteResult{}, err
	}
	var metadata sdk.ClusterOperationMetadata
	_ = json.Unmarshal(operation.Metadata, &metadata) // without it, the next read gives the UUID
	return api.WriteResult{Operation: operation.Name, UID: metadata.ClusterUuid}, nil
}

func (s *Service) create(ctx context.Context, input api.WriteInput) (*sdk.Operation, error) {
	want, err := desire(input.Resource)
	if err != nil {
		return nil, err
	}
	body, path := want.cluster, input.Resource.Path
	body.Labels = labelset.For(input.Resource, input.Unlabelled || isVirtual(body), nil, nil).Send
	if err := checkRoom(len(body.Labels)); err != nil {
		return nil, err
	}
	operation, err := s.clusters.Create(path.Project, path.Location, body).RequestId(requestID(input, body)).Context(ctx).Do()
	if gcp.Is(err, gcp.NotFound) {
		// What is missing is something that the manifest refers to, and Hawser does not manage.
		return nil, &api.Problem{Class: api.ProblemDependency, Reason: api.ReasonDependencyNotFound, Message: gcp.Classify(err).Message}
	}
	return operation, err
}

// update sends one mask at a time, as Google does not say which may go together.
func (s *Service) update(ctx context.Context, input api.WriteInput) (*sdk.Operation, error) {
	want, err := desire(input.Resource)
	if err != nil {
		return nil, err
	}
	path := input.Resource.Path
	live, err := s.get(ctx, path)
	if err != nil {
		return nil, err
	}
	if live == nil || live.ClusterUuid != input.UID {
		// A patch has no precondition, so this read is all that protects a newer cluster of the same name.
		return nil, &api.Problem{Class: api.ProblemConflict, Message: "the cluster was deleted or replaced since it was read"}
	}
	p := planFor(input.Resource, want, live, input.Declared, input.Unlabelled || isVirtual(live))
	body, mask, shrinks := &sdk.Cluster{}, "labels", false
	switch {
	case input.Action == api.ActionSetLabels && len(p.labels.Changes) > 0:
		body.Labels, body.ForceSendFields = p.labels.Send, []string{"Labels"}
		err = checkRoom(len(input.Resource.CloudLabels()) + len(p.labels.Foreign))
	case input.Action == api.ActionUpdate && p.next != nil:
		config := p.next.only(want.cluster.Config)
		body.Config, mask = &config, p.next.mask
		shrinks = p.next.size != nil && p.next.size(config) < p.next.size(orZero(live.Config))
	default:
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	call := s.clusters.Patch(path.Project, path.Location, path.Name, body).UpdateMask(mask).RequestId(requestID(input, mask, body))
	if timeout := input.Resource.Policy().DecommissionTimeout; shrinks && timeout > 0 {
		call = call.GracefulDecommissionTimeout(fmt.Sprintf("%.0fs", timeout.Seconds()))
	}
	operation, err := call.Context(ctx).Do()
	return operation, s.unlessBusy(ctx, path, live, err)
}

func (s *Service) delete(ctx context.Context, input api.WriteInput) (*sdk.Operation, error) {
	if input.UID == "" {
		return nil, refusal("the cluster's UUID is unknown, so it cannot be told from a newer cluster of the same name")
	}
	path := input.Resource.Path
	operation, err := s.clusters.Delete(path.Project, path.Location, path.Name).
		ClusterUuid(input.UID).RequestId(requestID(input)).Context(ctx).Do()
	if gcp.Is(err, gcp.NotFound) {
		return nil, nil
	}
	return operation, s.unlessBusy(ctx, path, &sdk.Cluster{}, err)
}

// unlessBusy makes a wait of a refusal that came of another operation. The words of such refusals are not
// documented, so the cluster's state, before the call or after it, decides.
func (s *Service) unlessBusy(ctx context.Context, path api.Path, before *sdk.Cluster, err error) error {
	if !gcp.Is(err, gcp.Refused) {
		return err
	}
	busy := func(live *sdk.Cluster) bool {
		return live != nil && slices.Contains(passingStates, orZero(live.Status).State)
	}
	if after, _ := s.get(ctx, path); busy(before) || busy(after) {
		return &api.Problem{Class: api.ProblemNotReady, Message: gcp.Classify(err).Message}
	}
	return err
}

func checkRoom(labels int) error {
	if labels > api.MaxClusterLabels {
		return refusal("the cluster would carry %d labels, and has room for %d; remove some", labels, api.MaxClusterLabels)
	}
	return nil
}

// requestID is the same for a repeat, which the service answers with the first operation, and differs with the body.
func requestID(input api.WriteInput, body ...any) string {
	return api.DigestOf(input.Token) + "-" + api.DigestOf([]any{input.Action, input.UID, body})
}
