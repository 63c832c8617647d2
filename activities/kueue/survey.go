package kueue

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hawser-dev/hawser/api"
)

// mostKept bounds the kept Workloads that a survey names.
const mostKept = 250

// pressing orders the reasons to keep a Workload by how much they need a person. The last are left out first.
var pressing = []api.Reason{
	api.ReasonLivePods, api.ReasonPodsUnknown, api.ReasonOwnerUnknown, api.ReasonTooManyOrphans,
	api.ReasonClaimed, api.ReasonUnclaimed, api.ReasonMultiKueue,
}

// Survey takes the first look. It writes nothing.
func (c *Collector) Survey(ctx context.Context, request api.CollectRequest) (api.Survey, error) {
	l, err := c.look(ctx, request.Namespace)
	if err != nil {
		return api.Survey{}, err
	}
	// Workloads come first: an owner is older than its Workload, so the later lists cannot miss a new one.
	workloads, err := l.listWorkloads(ctx)
	if err != nil {
		return api.Survey{}, err
	}
	slices.SortStableFunc(workloads, func(a, b *workload) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	survey := api.Survey{Cluster: l.Server, ClusterID: l.id, ReadOnly: c.source.ReadOnly, Examined: len(workloads)}
	for _, w := range workloads {
		if w.spent(request.Action) {
			continue
		}
		switch judged := l.judge(ctx, w, false); {
		case judged.orphan:
			survey.Orphans = append(survey.Orphans, w.orphan(judged.evidence))
		case judged.reason != api.ReasonOwnerAlive:
			survey.Kept = append(survey.Kept, w.orphan("").Result(api.OutcomeKept, judged.reason, judged.evidence))
		}
	}
	return bounded(survey, cmp.Or(request.MaxCollect, api.DefaultMaxCollect)), ctx.Err()
}

// bounded applies the cap, with the orphans that hold quota first, and makes the survey fit in a payload.
func bounded(survey api.Survey, maxCollect int) api.Survey {
	warn := func(format string, args ...any) {
		survey.Warnings = append(survey.Warnings, fmt.Sprintf(format, args...))
	}
	var holding, waiting []api.Orphan
	for _, orphan := range survey.Orphans {
		if orphan.Quota != nil {
			holding = append(holding, orphan)
		} else {
			waiting = append(waiting, orphan)
		}
	}
	survey.Orphans = slices.Concat(holding, waiting)
	if found := len(survey.Orphans); found > maxCollect {
		warn("found %d orphans, and one sweep may collect %d: sweep again, or raise --max-collect", found, maxCollect)
		for _, orphan := range survey.Orphans[maxCollect:] {
			survey.Kept = append(survey.Kept, orphan.Result(api.OutcomeKept, api.ReasonTooManyOrphans, orphan.Evidence))
		}
		survey.Orphans = survey.Orphans[:maxCollect]
	}
	slices.SortStableFunc(survey.Kept, func(a, b api.Result) int {
		return slices.Index(pressing, a.Reason) - slices.Index(pressing, b.Reason)
	})
	if kept := len(survey.Kept); kept > mostKept {
		warn("the results name %d of the %d Workloads that were kept: narrow the sweep with --namespace", mostKept, kept)
		survey.Kept = survey.Kept[:mostKept]
	}
	return survey
}
