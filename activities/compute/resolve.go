package compute

import (
	"context"
	"slices"
	"strings"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/internal/gcp"
	"github.com/hawser-dev/hawser/manifest/computekind"
)

const addresses = "addresses"

// resolver finds the targets of one resource's references, for one look.
type resolver struct {
	*Service
	get    getter
	from   api.Path
	exists bool
	// linked holds the paths that the live resource uses. They exist, as the API lets nobody delete them.
	linked map[string]bool
}

// needsLookUp is false for a reference that is used as given.
func needsLookUp(reference api.Reference) bool {
	target := computekind.Named(reference.Kind)
	return target != nil && (reference.Name != "" || target.Collection == addresses)
}

// resolve gives the references with the values to send, or nil when the manifest has them all.
func (s *Service) resolve(ctx context.Context, w *wanted, live object, get getter) ([]api.Reference, error) {
	if !slices.ContainsFunc(w.resource.References, needsLookUp) {
		return nil, nil
	}
	r := resolver{s, get, w.resource.Path, live != nil, map[string]bool{}}
	r.noteLinks(live)
	resolved, found := slices.Clone(w.resource.References), map[api.Reference]string{}
	for i, reference := range resolved {
		// Inside a list that is enforced, even an ignored reference is set in a new entry.
		outside, _, _ := strings.Cut(reference.Field, "[")
		if !needsLookUp(reference) || live != nil && w.policy.Ignores(outside) {
			continue
		}
		target := reference
		if target.Field = ""; found[target] == "" {
			value, err := r.value(ctx, reference)
			if err != nil {
				return nil, err
			}
			found[target] = value
		}
		resolved[i].Value = found[target]
	}
	return resolved, nil
}

func (r resolver) noteLinks(live any) {
	switch value := live.(type) {
	case string:
		r.linked[pathIn(value)] = true
	case []any:
		for _, entry := range value {
			r.noteLinks(entry)
		}
	case object:
		for _, member := range value {
			r.noteLinks(member)
		}
	}
}

func (r resolver) value(ctx context.Context, reference api.Reference) (string, error) {
	kind := computekind.Named(reference.Kind)
	if reference.Name == "" {
		return r.externalAddress(ctx, reference.Value)
	}
	object := api.Object{Kind: reference.Kind, Namespace: reference.Namespace, Name: reference.Name}
	path, err := api.ParsePath(reference.Value)
	managed := err == nil
	if !managed && r.sources.Directory != nil {
		if path, managed, err = r.sources.Directory.Locate(ctx, object); err != nil {
			return "", problem(api.ProblemUnreachable, "%s: cannot ask Temporal for %s: %v", reference.Field, object, err)
		}
	}
	if !managed {
		return r.inCloud(ctx, kind, reference, object)
	}
	value, err := r.usable(ctx, path)
	if err == nil && value == "" {
		err = dependency(api.ReasonDependencyNotReady, "%s: waiting for %s to create %s", reference.Field, object, path)
	}
	return value, err
}

// usable gives what to send for the resource at a path: the path or, for an address, the IP. It is empty if there is none.
func (r resolver) usable(ctx context.Context, path api.Path) (string, error) {
	if path.Collection != addresses && (r.linked[path.String()] || r.sources.Planned[path.String()]) {
		return path.String(), nil
	}
	live, err := r.get(ctx, stable, path)
	switch {
	case err != nil:
		return "", err
	case live == nil && !r.exists && r.sources.Planned[path.String()]:
		// The IP is not known yet, which matters only to a rule that already has one.
		return path.String(), nil
	case live == nil:
		return "", nil
	case path.Collection == addresses:
		return text(live["address"]), nil
	}
	return path.String(), nil
}

// externalAddress reads the IP behind a link, as that is all that a rule gives back. Failing that, the link is sent.
func (r resolver) externalAddress(ctx context.Context, link string) (string, error) {
	path, err := api.ParsePath(pathIn(absolute(link, r.from)))
	if err != nil || path.Collection != addresses || path.Name == "" {
		return link, nil
	}
	address, err := r.usable(ctx, path)
	if err == nil && address == "" || gcp.Is(err, gcp.Refused) {
		return link, nil
	}
	return address, err
}

// inCloud looks for the name in the referrer's project.
func (r resolver) inCloud(ctx context.Context, kind *computekind.Kind, reference api.Reference, object api.Object) (string, error) {
	near := api.Path{Project: r.from.Project, Level: r.from.Level, Location: r.from.Location, Collection: kind.Collection, Name: reference.Name}
	global := near
	global.Level, global.Location = computekind.Global, api.Global
	var candidates []api.Path
	if slices.Contains(kind.Levels, near.Level) {
		candidates = append(candidates, near)
	}
	if near != global && slices.Contains(kind.Levels, computekind.Global) && (kind.ServesRegions || candidates == nil) {
		candidates = append(candidates, global)
	}
	for _, path := range candidates {
		if value, err := r.usable(ctx, path); value != "" || err != nil {
			return value, err
		}
	}
	if candidates == nil {
		return r.inAnyZone(ctx, near, reference, object)
	}
	return "", notFound(reference, object, candidates[0].String()+" does not exist")
}

func (r resolver) inAnyZone(ctx context.Context, like api.Path, reference api.Reference, object api.Object) (string, error) {
	paths, err := r.rest.inEveryZone(ctx, like)
	switch {
	case err != nil:
		return "", err
	case len(paths) == 0:
		return "", notFound(reference, object, "no zone of project "+like.Project+" has that name")
	case len(paths) > 1:
		slices.Sort(paths)
		return "", dependency(api.ReasonDependencyInvalid, "%s: %s is in several zones (%s); list each one as external",
			reference.Field, reference.Name, strings.Join(paths, ", "))
	}
	return paths[0], nil
}

func notFound(reference api.Reference, object api.Object, cloudSays string) error {
	return dependency(api.ReasonDependencyNotFound, "%s: %s is not managed, and %s; apply its manifest, or correct the name",
		reference.Field, object, cloudSays)
}
