package compute

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/internal/inventory"
	"github.com/hawser-dev/hawser/manifest"
	"github.com/hawser-dev/hawser/manifest/computekind"
)

// listed is a live resource and its place.
type listed struct {
	path api.Path
	body object
}

// Export lists the live resources that a query asks for. It reads the beta API, which alone shows every field.
func (s *Service) Export(ctx context.Context, query inventory.Query) (listing inventory.Listing) {
	kinds := slices.DeleteFunc(computekind.All(), func(kind *computekind.Kind) bool { return !query.Wants(kind.Name) })
	found, gaps := make([][]listed, len(kinds)), make([][]inventory.Gap, len(kinds))
	var lists sync.WaitGroup
	for i, kind := range kinds {
		lists.Go(func() { found[i], gaps[i] = s.rest.everyOf(ctx, kind, query) })
	}
	lists.Wait()
	all := slices.Concat(found...)
	reserved := reservationsIn(all)
	for _, live := range all {
		kind, labels := computekind.OfCollection(live.path.Collection), map[string]string{}
		for key, value := range objectOf(live.body["labels"]) {
			labels[key] = text(value)
		}
		listing.Items = append(listing.Items, inventory.Item{
			Kind: kind.Name, Path: live.path, Labels: labels,
			Describe: func(names inventory.Names) (inventory.Draft, error) {
				return (&drafter{listed: live, kind: kind, names: names, reserved: reserved, withBackends: query.WithBackends}).draft()
			},
		})
	}
	listing.Gaps = slices.Concat(gaps...)
	return listing
}

// Regions lists the regions that a project can use.
func (s *Service) Regions(ctx context.Context, project string) (regions []string, err error) {
	err = pages(ctx, s.rest, stable, "projects/"+project+"/regions", url.Values{}, func(items []object) error {
		for _, item := range items {
			regions = append(regions, text(item["name"]))
		}
		return nil
	})
	return regions, err
}

func (r rest) everyOf(ctx context.Context, kind *computekind.Kind, query inventory.Query) (found []listed, gaps []inventory.Gap) {
	like, locations := api.Path{Project: query.Project, Collection: kind.Collection}, query.Locations
	if len(locations) == 0 && kind.Unlocated {
		locations = []string{api.Global} // these have no aggregated list
	}
	if len(locations) == 0 {
		all, err := r.inEveryScope(ctx, like)
		if err != nil {
			return nil, []inventory.Gap{{What: kind.Name, Err: err}}
		}
		return all, nil
	}
	for _, location := range locations {
		scope := placed(like, location)
		if !slices.Contains(kind.Levels, scope.Level) {
			continue
		}
		if err := r.list(ctx, beta, scope, func(live object) { found = append(found, named(scope, live)) }); err != nil {
			gaps = append(gaps, inventory.Gap{What: kind.Name, Location: location, Err: err})
		}
	}
	return found, gaps
}

func (r rest) inEveryScope(ctx context.Context, like api.Path) (found []listed, err error) {
	path := "projects/" + like.Project + "/aggregated/" + like.Collection
	err = pages(ctx, r, beta, path, url.Values{}, func(scopes map[string]object) error {
		for _, scope := range slices.Sorted(maps.Keys(scopes)) {
			if (warning{text(at(scopes[scope], "warning.code"))}).partial() {
				return problem(api.ProblemUnclear, "the list of %s is partial, as %s did not answer", path, scope)
			}
			here := placed(like, scope[strings.LastIndex(scope, "/")+1:])
			for _, item := range listOf(scopes[scope][like.Collection]) {
				found = append(found, named(here, objectOf(item)))
			}
		}
		return nil
	})
	return found, err
}

func placed(path api.Path, location string) api.Path {
	path.Level, _ = manifest.LevelOf(location)
	path.Location = location
	return path
}

func named(scope api.Path, live object) listed {
	scope.Name = text(live["name"])
	return listed{scope, live}
}

// reservation is an IP address in a location.
type reservation struct{ location, ip string }

func reservationOf(path api.Path, ip any) reservation {
	address, _ := addressIn(text(ip))
	return reservation{path.Location, address.String()}
}

// reservationsIn gives the paths of the addresses that hold each IP. Separate networks can each hold the same one.
func reservationsIn(all []listed) map[reservation][]string {
	reserved := map[reservation][]string{}
	for _, live := range all {
		if live.path.Collection == addresses && live.body["address"] != nil {
			key := reservationOf(live.path, live.body["address"])
			reserved[key] = append(reserved[key], live.path.String())
		}
	}
	return reserved
}
