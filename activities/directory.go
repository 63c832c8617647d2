package activities

import (
	"context"
	"sync"
	"time"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/starter"
)

// directoryAge is how long one list answers for all who ask about a kind in a namespace.
const directoryAge = time.Second

// Directory finds managed resources through Temporal's visibility store.
type Directory struct {
	resources *starter.Client
	mutex     sync.Mutex
	listings  map[api.Object]*listing
}

type listing struct {
	began time.Time
	read  func() ([]api.Summary, error)
}

// NewDirectory makes a directory. It calls nothing.
func NewDirectory(resources *starter.Client) *Directory {
	return &Directory{resources: resources, listings: map[api.Object]*listing{}}
}

// Locate gives the cloud path of the resource that an object manages.
func (d *Directory) Locate(ctx context.Context, object api.Object) (api.Path, bool, error) {
	summaries, err := d.listingFor(ctx, api.Object{Kind: object.Kind, Namespace: object.Namespace}).read()
	for _, summary := range summaries {
		if summary.Object == object {
			path, err := api.ParsePath(summary.ID)
			return path, err == nil, err
		}
	}
	return api.Path{}, false, err
}

func (d *Directory) listingFor(ctx context.Context, group api.Object) *listing {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if known := d.listings[group]; known == nil || time.Since(known.began) > directoryAge {
		d.listings[group] = &listing{time.Now(), sync.OnceValues(func() ([]api.Summary, error) {
			return d.resources.List(ctx, starter.Filter{Kind: group.Kind, Namespace: group.Namespace})
		})}
	}
	return d.listings[group]
}
