// Package dataflow emulates the template and job methods of Dataflow's v1b3 API.
package dataflow

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hawser-dev/hawser/internal/emulator/core"
)

// Verbs in the call log. A launch with update set is VerbReplace, and VerbUpdate is a change in flight.
const (
	VerbLaunch     = "launch"
	VerbReplace    = "replace"
	VerbValidate   = "validate"
	VerbCancel     = "cancel"
	VerbDrain      = "drain"
	VerbUpdate     = "update"
	VerbGet        = "get"
	VerbMessages   = "messages"
	VerbList       = "list"
	VerbAggregated = "aggregated"
)

// Names of quotas. All but QuotaJobs are rates.
const (
	QuotaCreates    = "dataflow.creates"
	QuotaTemplates  = "dataflow.templates"
	QuotaUpdates    = "dataflow.updates"
	QuotaMonitoring = "dataflow.monitoring"
	QuotaRequests   = "dataflow.requests"
	QuotaJobs       = "dataflow.jobs"
)

const defaultRegion = "us-central1"

// Service holds the jobs. Its methods are for tests: they bypass the call log, faults and quotas.
type Service struct {
	host     *core.Host
	switches Switches

	jobs        map[string]*Job
	byName      map[string][]*Job
	liveJobs    map[string]int // by project
	peaks       map[string]int // by name
	scripts     map[string][]Script
	lastCreated time.Time
}

// New registers Dataflow with c.
func New(c *core.Core, switches Switches) *Service {
	s := &Service{
		switches: switches,
		jobs:     map[string]*Job{},
		byName:   map[string][]*Job{},
		liveJobs: map[string]int{},
		peaks:    map[string]int{},
		scripts:  map[string][]Script{},
	}
	s.host = c.Register(core.Service{
		Name: "dataflow", Routes: s.routes(), Quotas: quotas(), Restore: s.restore, Dress: s.dress,
	})
	return s
}

func quotas() []core.Quota {
	rate := func(name, metric string, limit int) core.Quota {
		return core.Quota{Name: name, Limit: limit, Exceeded: core.RateExceeded(metric, "dataflow.googleapis.com")}
	}
	return []core.Quota{
		rate(QuotaCreates, "Job creation requests", 60),
		rate(QuotaTemplates, "Job template requests", 60),
		rate(QuotaUpdates, "Job update requests", 60),
		rate(QuotaMonitoring, "Monitoring requests", 15_000),
		rate(QuotaRequests, "Requests", 3_000_000),
		{Name: QuotaJobs, Limit: 25},
	}
}

func (s *Service) routes() []core.Route {
	const project, region = " /v1b3/projects/{project}", " /v1b3/projects/{project}/locations/{region}"
	monitoring := []string{QuotaRequests, QuotaMonitoring}
	read := func(pattern, verb string, handle func(*core.Request) (any, error)) core.Route {
		return core.Route{
			Pattern: pattern, Class: core.Read, Verb: verb, Quotas: monitoring, Describe: s.describeJob, Handle: handle,
		}
	}
	routes := []core.Route{
		s.launchRoute("POST"+region+"/flexTemplates:launch", parseFlexLaunch),
		{
			Pattern: "GET" + project + "/jobs:aggregated", Class: core.List, Verb: VerbAggregated,
			Quotas: monitoring, Handle: s.aggregated,
		},
	}
	for _, scope := range []string{project, region} {
		routes = append(routes,
			s.launchRoute("POST"+scope+"/templates", parseCreate),
			s.launchRoute("POST"+scope+"/templates:launch", parseLaunch),
			read("GET"+scope+"/jobs/{id}", VerbGet, s.get),
			read("GET"+scope+"/jobs/{id}/messages", VerbMessages, s.messages),
			core.Route{
				Pattern: "GET" + scope + "/jobs", Class: core.List, Verb: VerbList, Quotas: monitoring, Handle: s.list,
				Describe: func(r *core.Request, call *core.Call) { call.Name = r.Query.Get("name") },
			},
			core.Route{
				Pattern: "PUT" + scope + "/jobs/{id}", Class: core.Write, Verb: VerbUpdate,
				Quotas: []string{QuotaRequests, QuotaUpdates}, Describe: s.describeUpdate, Handle: s.update,
			},
		)
	}
	return routes
}

func (s *Service) describeJob(r *core.Request, call *core.Call) {
	if job := s.jobs[r.PathValue("id")]; job != nil {
		call.Name = job.Name
	}
}

// dress adds the changing prefix that makes whole-message matching useless. Google's front end, which
// answers for rate quotas and malformed bodies, adds none.
func (s *Service) dress(e core.Error) core.Error {
	fromFrontEnd := strings.HasPrefix(e.Message, "Quota exceeded") || strings.HasPrefix(e.Message, "Invalid JSON")
	if !fromFrontEnd && e.HTTP < http.StatusInternalServerError {
		e.Message = s.trace() + ": " + e.Message
	}
	return e
}

func (s *Service) trace() string { return fmt.Sprintf("(%016x)", s.host.Rand().Uint64()) }

var plausibleRegion = regexp.MustCompile(
	`^(africa|asia|australia|europe|me|northamerica|southamerica|us)-(central|(north|south)(east|west)?|east|west)\d{1,2}$`)

func (s *Service) scope(r *core.Request) (project, region string) {
	region = cmp.Or(r.PathValue("region"), defaultRegion)
	if s.switches.UnknownRegionIsDefault && !plausibleRegion.MatchString(region) {
		region = defaultRegion
	}
	return r.PathValue("project"), region
}

// find returns the job that the path names, or nil if it is in another project or region.
func (s *Service) find(r *core.Request) *Job {
	if job := s.jobs[r.PathValue("id")]; job != nil && job.isIn(s.scope(r)) {
		return job
	}
	return nil
}

func (s *Service) restore(_ string, value json.RawMessage) error {
	job := &Job{}
	if err := json.Unmarshal(value, job); err != nil {
		return err
	}
	if job.ID == "" || len(job.History) == 0 {
		return errors.New("the job has no ID or no history")
	}
	s.index(job)
	s.schedule(job)
	return nil
}

func (s *Service) index(job *Job) {
	s.jobs[job.ID] = job
	named := s.byName[job.Name]
	at, _ := slices.BinarySearchFunc(named, job, byAge)
	s.byName[job.Name] = slices.Insert(named, at, job)
	if job.Created.After(s.lastCreated) {
		s.lastCreated = job.Created
	}
	if !job.State.Terminal() {
		s.liveJobs[job.Project]++
		s.peaks[job.Name] = max(s.peaks[job.Name], len(s.namesakes(job.Launch)))
	}
}

func (s *Service) forget(job *Job) {
	delete(s.jobs, job.ID)
	s.byName[job.Name] = slices.DeleteFunc(s.byName[job.Name], func(other *Job) bool { return other == job })
	s.host.Delete(job.ID)
}

// namesakes returns the live jobs of that name, project and region, oldest first.
func (s *Service) namesakes(l Launch) []*Job {
	var live []*Job
	for _, job := range s.byName[l.Name] {
		if job.isIn(l.Project, l.Region) && !job.State.Terminal() {
			live = append(live, job)
		}
	}
	return live
}
