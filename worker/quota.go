package worker

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hawser-dev/hawser/internal/gcp"
)

const highestLimit = 10_000_000

// Quota is a rate budget, which all the workers of a Temporal namespace keep together. Give them all the same one.
type Quota struct {
	// Off sends every call at once.
	Off bool
	// Limits replaces published limits in every project, by quota name, such as "dataflow.creates".
	Limits map[string]int
	// Projects replaces Limits in single projects, by project ID and then by quota name.
	Projects map[string]map[string]int
	// Window is how often the limits refill. It is a minute unless set, which only suits an emulator.
	Window time.Duration
}

func (q Quota) check() error {
	if q.Window < 0 {
		return errors.New("the quota window cannot be negative")
	}
	for _, limits := range append(slices.Collect(maps.Values(q.Projects)), q.Limits) {
		for name, limit := range limits {
			if err := cmp.Or(checkQuotaName(name), checkLimit(name, limit)); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkQuotaName(name string) error {
	if !slices.Contains(gcp.QuotaNames(), name) {
		return fmt.Errorf("there is no quota %.60q; use one of %s", name, strings.Join(gcp.QuotaNames(), ", "))
	}
	return nil
}

func checkLimit(name string, limit int) error {
	if limit < 1 || limit > highestLimit {
		return fmt.Errorf("%s must be a whole number of calls a minute, from 1 to %d", name, highestLimit)
	}
	return nil
}

func (q Quota) budget(lender *lender) *gcp.Budget {
	if q.Off {
		return nil
	}
	return &gcp.Budget{
		Lend: lender.lend, Window: cmp.Or(q.Window, time.Minute),
		Limit: func(quota, project string) int { return cmp.Or(q.Projects[project][quota], q.Limits[quota]) },
	}
}
