package dataflow

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	df "google.golang.org/api/dataflow/v1b3"

	"github.com/hawser-dev/hawser/internal/emulator/core"
)

var paging = core.Paging{SizeParam: "pageSize", Default: 100, Cap: 100}

func (s *Service) list(r *core.Request) (any, error) {
	project, region := s.scope(r)
	name := r.Query.Get("name")
	candidates := maps.Values(s.jobs)
	if name != "" && !s.switches.LooseNameFilter {
		candidates = slices.Values(s.byName[name])
	}
	var jobs []*Job
	for job := range candidates {
		if job.isIn(project, region) && strings.Contains(job.Name, name) {
			jobs = append(jobs, job)
		}
	}
	return s.listPage(r, jobs)
}

// aggregated ignores a name, as it cannot filter by one.
func (s *Service) aggregated(r *core.Request) (any, error) {
	fault, partial := r.Fault(core.PartialList)
	failed := map[string]bool{}
	if partial && fault.Location != "" {
		failed[fault.Location] = true
	} else if partial {
		failed[defaultRegion] = true
	}
	var jobs []*Job
	for _, job := range s.jobs {
		switch {
		case job.Project != r.PathValue("project"):
		case partial && (fault.Location == "" || fault.Location == job.Region):
			failed[job.Region] = true
		default:
			jobs = append(jobs, job)
		}
	}
	out, err := s.listPage(r, jobs)
	if err != nil {
		return nil, err
	}
	for _, region := range slices.Sorted(maps.Keys(failed)) {
		out.FailedLocation = append(out.FailedLocation, &df.FailedLocation{Name: region})
	}
	return out, nil
}

func (s *Service) listPage(r *core.Request, jobs []*Job) (*df.ListJobsResponse, error) {
	listed, err := s.listFilter(r)
	if err != nil {
		return nil, err
	}
	key := s.keyByActivity
	if filter := r.Query.Get("filter"); filter == "" || filter == "UNKNOWN" {
		key = keyByID
	}
	page, next, err := core.Page(r, paging, slices.DeleteFunc(jobs, func(job *Job) bool { return !listed(job) }), key)
	out := &df.ListJobsResponse{NextPageToken: next}
	for _, job := range page {
		out.Jobs = append(out.Jobs, summary(job))
	}
	return out, err
}

func (s *Service) listFilter(r *core.Request) (func(*Job) bool, error) {
	filter := r.Query.Get("filter")
	if !slices.Contains([]string{"", "UNKNOWN", "ALL", "ACTIVE", "TERMINATED"}, filter) {
		return nil, core.Errorf(core.InvalidArgument, "Invalid value at 'filter': %q", filter)
	}
	created, err := parseSpan(r, "createTimeRange.")
	if err != nil {
		return nil, err
	}
	terminated, err := parseSpan(r, "terminationTimeRange.")
	if err != nil {
		return nil, err
	}
	fault, _ := r.Fault(core.ListLag)
	lag := max(fault.Delay, s.switches.ListLag)
	return func(job *Job) bool {
		ended := job.State.Terminal()
		lagging := lag > 0 && !job.Seeded && s.host.Now().Sub(job.History[0].Time) < lag
		if filter == "ACTIVE" && ended || filter == "TERMINATED" && !ended || lagging {
			return false
		}
		return created.holds(job.Created) && (terminated == span{} || ended && terminated.holds(job.since()))
	}, nil
}

// keyByActivity puts active jobs first, by creation, and then ended ones, by their end.
func (s *Service) keyByActivity(job *Job) core.Key {
	key := core.Key{Order: job.Created.UnixNano(), Name: job.ID}
	if job.State.Terminal() {
		key.Group, key.Order = 1, job.since().UnixNano()
	}
	if !s.switches.OldestFirst {
		key.Order = -key.Order
	}
	return key
}

// keyByID descends. An ID is the second of creation and a number of fixed width.
func keyByID(job *Job) core.Key {
	number, _ := strconv.ParseInt(job.ID[strings.LastIndexByte(job.ID, '-')+1:], 10, 64)
	return core.Key{Group: -job.Created.Unix(), Order: -number}
}

// span includes its start but not its end. A zero bound is open.
type span struct{ start, end time.Time }

func (s span) holds(t time.Time) bool {
	return !t.Before(s.start) && (s.end.IsZero() || t.Before(s.end))
}

func parseSpan(r *core.Request, prefix string) (s span, err error) {
	for param, bound := range map[string]*time.Time{prefix + "startTime": &s.start, prefix + "endTime": &s.end} {
		if text := r.Query.Get(param); text != "" {
			if *bound, err = time.Parse(time.RFC3339Nano, text); err != nil {
				return s, core.Errorf(core.InvalidArgument, "Invalid value at '%s': %q", param, text)
			}
		}
	}
	return s, nil
}
