package activities

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"golang.org/x/sync/errgroup"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/starter"
)

const (
	// parallelCalls is how many Resource workflows one activity talks to at once.
	parallelCalls = 32
	// deliveryTimeout and deliveryAttempts keep one stuck Resource from holding up a whole request.
	deliveryTimeout  = time.Minute
	deliveryAttempts = 5
)

// handOff delivers commands. It is safe to repeat, because a Resource counts each request once.
func (a *activities) handOff(ctx context.Context, input api.HandOffInput) (api.Replies, error) {
	defer keepAlive(ctx)()
	elsewhere, err := a.managedElsewhere(ctx, input)
	if err != nil {
		return api.Replies{}, err
	}
	replies := make([]api.Reply, len(input.Deliveries))
	var group errgroup.Group
	group.SetLimit(parallelCalls)
	for i, delivery := range input.Deliveries {
		group.Go(func() (err error) {
			result, moved := elsewhere[delivery.ID]
			if !moved {
				result, err = a.deliver(ctx, input, delivery)
			}
			replies[i] = api.Reply{Index: i, Result: result}
			return err
		})
	}
	return api.Replies{Replies: replies}, group.Wait()
}

func (a *activities) deliver(ctx context.Context, input api.HandOffInput, delivery api.Delivery) (api.Result, error) {
	if input.Verb == api.VerbApply {
		if problem := a.Cloud.Forbids(delivery.Command.Resource.Path.Project); problem != nil {
			return api.Result{Outcome: api.OutcomeFailed, Reason: problem.Reason, Message: problem.Message}, nil
		}
	}
	call, cancel := context.WithTimeout(ctx, deliveryTimeout)
	defer cancel()
	send := a.Resources.Send
	if input.DryRun {
		send = a.Resources.Preview
	}
	result, err := send(call, delivery.ID, input.Verb, delivery.Command)
	refusal, refused := errors.AsType[*temporal.ApplicationError](err)
	switch {
	case errors.Is(err, starter.ErrNotManaged):
		return api.Unmanaged(delivery.ID, input.Verb), nil
	case refused:
		return api.Result{Outcome: api.OutcomeFailed, Reason: api.ReasonInvalid, Message: refusal.Message()}, nil
	case err != nil && ctx.Err() == nil && activity.GetInfo(ctx).Attempt >= deliveryAttempts:
		return api.Result{Outcome: api.OutcomeFailed, Reason: api.ReasonNotReached,
			Message: fmt.Sprintf("its workflow did not answer, and may yet accept the request: %v", err)}, nil
	}
	return result, err
}

// managedElsewhere refuses, by ID, the objects of an apply that are already managed under another cloud path.
func (a *activities) managedElsewhere(ctx context.Context, input api.HandOffInput) (map[string]api.Result, error) {
	if input.Verb != api.VerbApply {
		return nil, nil
	}
	ids := map[api.Object]string{}
	var names []string
	for _, delivery := range input.Deliveries {
		object := delivery.Command.Resource.Object
		ids[object], names = delivery.ID, append(names, object.Name)
	}
	slices.Sort(names)
	listed, err := a.Resources.List(ctx, starter.Filter{Names: slices.Compact(names)})
	if err != nil {
		return nil, err
	}
	refusals := map[string]api.Result{}
	for _, summary := range listed {
		id, applied := ids[summary.Object]
		if !applied || id == summary.ID {
			continue
		}
		// The list lags, so the old path is asked whether it still belongs to this object.
		current, err := a.Resources.Summary(ctx, summary.ID)
		if err != nil && !errors.Is(err, starter.ErrNotManaged) {
			return nil, err
		}
		if current.Object == summary.Object && current.Phase != api.PhaseDeleted {
			refusals[id] = api.PathChanged(id, current)
		}
	}
	return refusals, nil
}

// selectionPage keeps a Selection well under the payload limit.
const selectionPage = 2000

func (a *activities) selectResources(ctx context.Context, input api.SelectInput) (api.Selection, error) {
	defer keepAlive(ctx)()
	listed, err := a.Resources.Select(ctx, starter.Filter{Kind: input.Kind, Namespace: input.Namespace, Set: input.Set}, input.Selector)
	if err != nil {
		return api.Selection{}, err
	}
	listed = slices.DeleteFunc(listed, func(summary api.Summary) bool { return summary.ID <= input.After })
	slices.SortFunc(listed, func(a, b api.Summary) int { return strings.Compare(a.ID, b.ID) })
	selection := api.Selection{More: len(listed) > selectionPage}
	for _, summary := range listed[:min(len(listed), selectionPage)] {
		selection.Resources = append(selection.Resources, api.Selected{ID: summary.ID, Object: summary.Object})
	}
	return selection, nil
}
