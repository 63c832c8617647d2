package compute

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"google.golang.org/api/googleapi"
)

// Autoneg writes to a backend service over HTTP as the autoneg controller does: it owns the entries for its own groups,
// leaves the others in place, and patches the whole object. It is not safe for concurrent use.
type Autoneg struct {
	// Endpoint is the emulator's base URL, and Service the backend service's path.
	Endpoint, Service string
	// MaxRatePerEndpoint is 100 by default. MaxConnectionsPerEndpoint, if set, chooses mode CONNECTION instead.
	MaxRatePerEndpoint, MaxConnectionsPerEndpoint float64
	// Capacity is a new entry's capacityScaler; 1 by default.
	Capacity *float64
	// SyncCapacity enforces Capacity on entries that exist too.
	SyncCapacity bool

	attached, detached []string
}

// AutonegQuery is in the query of each of Autoneg's calls, which tells them from others in the call log.
const AutonegQuery = "quotaUser=autoneg"

const autonegAttempts = 20

// Attach adds endpoint groups, by path, to those that the next pass keeps attached.
func (a *Autoneg) Attach(groups ...string) {
	a.attached, a.detached = move(groups, a.attached, a.detached)
}

// Detach marks groups for the next pass to remove.
func (a *Autoneg) Detach(groups ...string) {
	a.detached, a.attached = move(groups, a.detached, a.attached)
}

func move(groups, to, from []string) (newTo, newFrom []string) {
	for _, group := range groups {
		link := v1.link(strings.TrimPrefix(group, v1.link("")))
		from = slices.DeleteFunc(from, func(other string) bool { return other == link })
		if !slices.Contains(to, link) {
			to = append(to, link)
		}
	}
	return to, from
}

// Pass reads the service and, if its own entries are wrong, patches it and waits for the operation.
// It starts again from the read if the fingerprint was stale. Any other refusal, such as not ready, fails the pass.
func (a *Autoneg) Pass(ctx context.Context) (wrote bool, err error) {
	for range autonegAttempts {
		wrote, err = a.attempt(ctx)
		var refused *googleapi.Error
		if !errors.As(err, &refused) || refused.Code != http.StatusPreconditionFailed {
			break
		}
	}
	if err == nil {
		a.detached = nil
	}
	return wrote, err
}

func (a *Autoneg) attempt(ctx context.Context) (bool, error) {
	service, err := a.send(ctx, http.MethodGet, a.Service, nil)
	if err != nil {
		return false, err
	}
	backends := a.backends(clone(service))
	if reflect.DeepEqual(backends, append([]any{}, items(service, "backends")...)) {
		return false, nil
	}
	service["backends"] = backends
	op, err := a.send(ctx, http.MethodPatch, a.Service, service)
	for err == nil && op["status"] != "DONE" {
		op, err = a.send(ctx, http.MethodPost, strings.TrimPrefix(text(op, "selfLink"), v1.link(""))+"/wait", nil)
	}
	if err == nil && op["error"] != nil {
		err = fmt.Errorf("the operation failed: %s", encode(op["error"]))
	}
	return err == nil, err
}

// backends returns the list that the service should have. Groups match by exact string.
func (a *Autoneg) backends(service Object) []any {
	wanted, missing := []any{}, slices.Clone(a.attached)
	for _, backend := range children(service, "backends") {
		group := text(backend, "group")
		if at := slices.Index(missing, group); at >= 0 {
			missing = slices.Delete(missing, at, at+1)
			backend = a.entry(group, backend)
		}
		if !slices.Contains(a.detached, group) {
			wanted = append(wanted, backend)
		}
	}
	for _, group := range missing {
		wanted = append(wanted, a.entry(group, nil))
	}
	return wanted
}

func (a *Autoneg) entry(group string, live Object) Object {
	own := Object{
		"group": group, "balancingMode": "RATE", "maxRatePerEndpoint": cmp.Or(a.MaxRatePerEndpoint, 100),
		"maxConnectionsPerEndpoint": nil,
	}
	if limit := a.MaxConnectionsPerEndpoint; limit > 0 {
		own["balancingMode"], own["maxRatePerEndpoint"], own["maxConnectionsPerEndpoint"] = "CONNECTION", nil, limit
	}
	if live == nil || a.SyncCapacity {
		own["capacityScaler"] = *cmp.Or(a.Capacity, new(1.0))
	}
	return merge(live, own)
}

func (a *Autoneg) send(ctx context.Context, method, path string, body Object) (Object, error) {
	var payload []byte
	if body != nil {
		payload = encode(body)
	}
	url := strings.TrimSuffix(a.Endpoint, "/") + "/compute/v1/" + path + "?" + AutonegQuery
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(payload))
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if err := googleapi.CheckResponse(response); err != nil {
		return nil, err
	}
	var answer Object
	err = json.NewDecoder(response.Body).Decode(&answer)
	return answer, err
}
