package compute

import (
	"context"
	"encoding/json"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/internal/gcp"
	"github.com/hawser-dev/hawser/manifest/computekind"
)

const (
	// mostRedos is how often one write starts again from a new read before it reports the conflict.
	mostRedos = 6
	redoGap   = 20 * time.Millisecond
)

// request is one call that starts an operation.
type request struct {
	method, path string
	body         object
	noID         bool
}

// writer makes one write.
type writer struct {
	*wanted
	rest     rest
	input    api.WriteInput
	deadline time.Time
}

// Write makes one change. While its operation has not ended well, the result has the operation's name.
func (s *Service) Write(ctx context.Context, input api.WriteInput) (api.WriteResult, error) {
	w, err := prepare(input.Resource)
	if err != nil && input.Action != api.ActionDelete || w == nil {
		return api.WriteResult{}, err
	}
	if input.Action == api.ActionCreate || input.Action == api.ActionUpdate {
		if err := s.readSecrets(ctx, w, input.Action == api.ActionUpdate); err != nil {
			return api.WriteResult{}, err
		}
	}
	last, err := writer{w, s.rest, input, time.Now().Add(operationWait)}.write(ctx)
	if err != nil {
		return api.WriteResult{}, w.explain(err)
	}
	result := api.WriteResult{UID: last.TargetID}
	if !last.succeeded() {
		result.Operation = last.Name
	}
	return result, nil
}

// succeeded is also true of the zero operation, which stands for a write that was not needed.
func (o operation) succeeded() bool { return o.Name == "" || o.done() && o.failure() == nil }

func (w writer) write(ctx context.Context) (operation, error) {
	if w.input.Action == api.ActionCreate {
		return w.create(ctx)
	}
	for redo := 0; ; redo++ {
		last, err := w.change(ctx)
		stale := gcp.Is(err, gcp.Conflict) || last.HTTPStatus == http.StatusPreconditionFailed
		if !stale || redo == mostRedos {
			return last, err
		}
		select {
		case <-ctx.Done():
			return last, err
		case <-time.After(rand.N(redoGap << redo)):
		}
	}
}

func (w writer) create(ctx context.Context) (operation, error) {
	body, _ := w.merge(nil, nil)
	later := object{}
	for _, field := range w.kind.Spec.Fields {
		if value, declared := body[field.API]; declared && field.AfterCreate {
			later[field.API] = value
			delete(body, field.API)
		}
	}
	body["name"] = w.resource.Path.Name
	if labels := w.labels(w.input.Unlabelled, nil, nil).Send; len(labels) > 0 && !w.kind.LabelsAfterCreate {
		body["labels"] = labels
	}
	created, err := w.send(ctx, request{method: http.MethodPost, path: w.resource.Path.Scope(), body: body})
	if err == nil && created.succeeded() {
		// The resource is Hawser's whatever comes of these. The next look finds what they left undone.
		_, _ = w.sendAll(ctx, w.requestsFor(later, nil))
	}
	return created, err
}

// change works from a read of its own, so that it never undoes what somebody wrote since the last look.
func (w writer) change(ctx context.Context) (operation, error) {
	live, err := w.rest.get(ctx, w.version, w.resource.Path)
	gone := live == nil || w.input.UID != "" && text(live["id"]) != w.input.UID
	switch {
	case err != nil:
		return operation{}, err
	case gone && w.input.Action == api.ActionDelete:
		return operation{}, nil
	case gone:
		return operation{}, problem(api.ProblemNotFound, "it was deleted since it was read")
	case w.input.Action == api.ActionDelete:
		deleted, err := w.send(ctx, request{method: http.MethodDelete, path: w.resource.Path.String()})
		if gcp.Is(err, gcp.NotFound) {
			return operation{}, nil
		}
		return deleted, err
	case w.input.Action == api.ActionSetLabels:
		return w.sendAll(ctx, w.labelRequests(live))
	}
	body, noticed := w.merge(live, w.input.Declared.Backends)
	changed := object{}
	for _, difference := range noticed.changes {
		changed[difference.field] = body[difference.field]
	}
	if selected := body[typeField]; selected != nil && len(changed) > 0 {
		changed[typeField] = selected
	}
	return w.sendAll(ctx, w.requestsFor(changed, live))
}

// requestsFor sorts top-level fields into one patch, which goes first while its fingerprint holds, and the setters' calls.
func (w writer) requestsFor(fields, live object) (requests []request) {
	patch := object{}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if method, changeable := w.kind.MethodFor(w.resource.Path.Level, name); changeable && method.Verb == computekind.Patch {
			patch[name] = fields[name]
		} else if changeable {
			requests = append(requests, w.setter(method, object{method.Argument: fields[name]}))
		}
	}
	if len(patch) == 0 {
		return requests
	}
	patch["name"] = w.resource.Path.Name
	if fingerprint := live["fingerprint"]; fingerprint != nil {
		patch["fingerprint"] = fingerprint
	}
	return slices.Insert(requests, 0, request{method: http.MethodPatch, path: w.resource.Path.String(), body: patch})
}

func (w writer) labelRequests(live object) []request {
	labels := w.labels(w.input.Unlabelled, w.input.Declared.Labels, live)
	method, changeable := w.kind.MethodFor(w.resource.Path.Level, "labels")
	if len(labels.Changes) == 0 || !changeable {
		return nil
	}
	return []request{w.setter(method, object{"labels": labels.Send, "labelFingerprint": live["labelFingerprint"]})}
}

func (w writer) setter(method computekind.Method, body object) request {
	path := w.resource.Path
	address := strings.Join([]string{path.String(), method.Verb}, "/")
	if method.Unscoped {
		address = strings.Join([]string{"projects", path.Project, path.Collection, path.Name, method.Verb}, "/")
	}
	return request{method: http.MethodPost, path: address, body: body, noID: method.NoRequestID}
}

// sendAll stops at the first operation that has not ended well. The next pass makes the other calls.
func (w writer) sendAll(ctx context.Context, requests []request) (last operation, err error) {
	for _, next := range requests {
		if last, err = w.send(ctx, next); err != nil || !last.succeeded() {
			break
		}
	}
	return last, err
}

func (w writer) send(ctx context.Context, r request) (started operation, err error) {
	var body []byte
	if r.body != nil {
		if body, err = json.Marshal(r.body); err != nil {
			return started, problem(api.ProblemRefused, "cannot encode the request: %v", err)
		}
	}
	query := url.Values{}
	if !r.noID {
		// The API ignores a repeat, so the same call has the same ID and any other call has another.
		identity := append([]byte(w.input.Token+" "+r.method+" "+r.path+" "), body...)
		query.Set("requestId", uuid.NewSHA1(uuid.NameSpaceURL, identity).String())
	}
	if err := w.rest.call(ctx, r.method, w.version, r.path, query, body, &started); err != nil {
		return operation{}, err
	}
	if started.Name == "" {
		return operation{}, problem(api.ProblemUnclear, "the answer to %s %s names no operation; check the Google endpoint", r.method, r.path)
	}
	return w.rest.await(ctx, w.resource.Path, started, w.deadline), nil
}
