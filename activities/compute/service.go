// Package compute observes and changes the Compute kinds. It works on raw JSON, because Google's typed structs lose
// zeros, and takes all that it knows of a kind from package computekind.
package compute

import (
	"context"
	"errors"
	"fmt"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/internal/gcp"
	"github.com/hawser-dev/hawser/manifest/computekind"
)

// Directory finds managed resources by the name of their manifest.
type Directory interface {
	Locate(ctx context.Context, object api.Object) (path api.Path, found bool, err error)
}

// Secrets gives the value behind a secretKeyRef. Its errors must not hold the value.
type Secrets interface {
	// Secret gives an error that is fs.ErrNotExist when there is no such Secret or key.
	Secret(ctx context.Context, namespace, name, key string) (string, error)
}

// Sources is where references lead, besides the cloud. Any of them may be nil.
type Sources struct {
	Directory Directory
	Secrets   Secrets
	// Planned is set for a preview, and holds the paths that its input would create. A preview compares no secretKeyRef.
	Planned map[string]bool
}

// Service is the Compute API.
type Service struct {
	rest    rest
	sources Sources
	pools   *pools
}

// New makes the service. It calls nothing.
func New(connection *gcp.Connection, sources Sources) *Service {
	calls := rest{connection.HTTP, connection.BaseURL(string(api.Compute)) + "compute/"}
	return &Service{calls, sources, &pools{rest: calls, scopes: map[string]*pool{}}}
}

// Observe reads one resource and compares it with its manifest.
func (s *Service) Observe(ctx context.Context, input api.ObserveInput) (api.Observation, error) {
	return s.observe(ctx, input, s.pools.getterFor(input))
}

// Snapshot observes from lists. Those of other scopes, and of the beta API, are made when they are first needed.
func (s *Service) Snapshot(ctx context.Context, scope api.Path) (func(context.Context, api.ObserveInput) (api.Observation, error), error) {
	lists := &snapshot{rest: s.rest, scope: scope}
	_, err := lists.get(ctx, stable, scope)
	return func(ctx context.Context, input api.ObserveInput) (api.Observation, error) {
		return s.observe(ctx, input, lists.get)
	}, err
}

// List gives, by name, the digest of everything in a scope.
func (s *Service) List(ctx context.Context, scope api.Path) (map[string]string, error) {
	kind, err := kindOf(scope)
	if err != nil {
		return nil, err
	}
	digests := map[string]string{}
	if err := s.rest.list(ctx, stable, scope, func(live object) { digests[text(live["name"])] = digest(kind, live) }); err != nil {
		return nil, err
	}
	return digests, nil
}

func kindOf(path api.Path) (*computekind.Kind, error) {
	if kind := computekind.OfCollection(path.Collection); kind != nil {
		return kind, nil
	}
	return nil, problem(api.ProblemRefused, "this worker does not manage %s; upgrade it", path.Collection)
}

func problem(class api.ProblemClass, format string, args ...any) *api.Problem {
	return &api.Problem{Class: class, Message: fmt.Sprintf(format, args...)}
}

func dependency(reason api.Reason, format string, args ...any) *api.Problem {
	return &api.Problem{Class: api.ProblemDependency, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// asDependency gives the problem behind an error that only means "wait for something else".
func asDependency(err error) *api.Problem {
	if found, ok := errors.AsType[*api.Problem](err); ok && found.Class == api.ProblemDependency {
		return found
	}
	return nil
}
