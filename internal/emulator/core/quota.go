package core

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// Quota is a limit per project: a rate if a Route names it, or else a count that the service checks with Host.Limit.
type Quota struct {
	// Name is the key in Options.Limits.
	Name string
	// Limit is the published figure.
	Limit int
	// Exceeded is the answer to a call over a rate; see RateExceeded.
	Exceeded *Error
}

// RateExceeded returns Google's usual 429 for a rate quota.
func RateExceeded(metric, host string) *Error {
	return Errorf(ResourceExhausted,
		"Quota exceeded for quota metric '%[1]s' and limit '%[1]s per minute' of service '%[2]s'.", metric, host)
}

type quotaScope struct{ quota, project string }

type window struct {
	start time.Time
	used  int
}

// Limit returns a quota's limit, or false if it is lifted.
func (h *Host) Limit(quota string) (int, bool) { return h.core.limit(quota) }

func (c *Core) limit(quota string) (int, bool) {
	if limit, ok := c.opts.Limits[quota]; ok {
		return limit, true
	}
	return c.quotas[quota].Limit, !c.opts.NoQuota
}

func (c *Core) checkLimits() error {
	for name := range c.opts.Limits {
		if _, ok := c.quotas[name]; !ok {
			return fmt.Errorf("the emulator has no quota %q; it has %v", name, slices.Sorted(maps.Keys(c.quotas)))
		}
	}
	return nil
}

// charge takes one call from each quota, or from none if any is spent.
func (c *Core) charge(project string, quotas []string) error {
	start := c.now.Truncate(c.opts.QuotaWindow)
	used := func(quota string) int {
		if w := c.windows[quotaScope{quota, project}]; w.start.Equal(start) {
			return w.used
		}
		return 0
	}
	for _, quota := range quotas {
		if limit, ok := c.limit(quota); ok && used(quota) >= limit {
			return c.quotas[quota].Exceeded
		}
	}
	for _, quota := range quotas {
		c.windows[quotaScope{quota, project}] = window{start, used(quota) + 1}
	}
	return nil
}
