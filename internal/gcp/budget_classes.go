package gcp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"
)

// rate is one of Google's rate quotas, with its published limit for a minute.
type rate struct {
	name, title string
	limit       int
}

// Dataflow's limits are those per user, as all workers share one identity. Its limit per project is 200 times their sum.
var (
	dataflowCreates    = rate{"dataflow.creates", "Dataflow job creations", 60}
	dataflowTemplates  = rate{"dataflow.templates", "Dataflow template requests", 60}
	dataflowUpdates    = rate{"dataflow.updates", "Dataflow job updates", 60}
	dataflowMonitoring = rate{"dataflow.monitoring", "Dataflow monitoring requests", 15_000}
	dataprocWrites     = rate{"dataproc.writes", "Dataproc cluster writes", 200}
	dataprocReads      = rate{"dataproc.reads", "Dataproc reads", 7_500}
	computeWrites      = rate{"compute.writes", "Compute writes", 1_500}
	computeReads       = rate{"compute.reads", "Compute reads", 1_500}
)

// QuotaNames lists the rate quotas that a budget keeps.
func QuotaNames() []string {
	return []string{
		dataflowCreates.name, dataflowTemplates.name, dataflowUpdates.name, dataflowMonitoring.name,
		dataprocWrites.name, dataprocReads.name, computeWrites.name, computeReads.name,
	}
}

// charge is what one call counts against.
type charge struct {
	// rates are spent by the same calls, so one bucket with the lowest of their limits keeps them all.
	rates           []rate
	project, region string
	// launch is as in LeaseRequest.
	launch string
}

var (
	dataflowPath = regexp.MustCompile(`/v1b3/projects/([^/]+)/`)
	launchPath   = regexp.MustCompile(`/(templates|templates:launch|flexTemplates:launch)$`)
	computePath  = regexp.MustCompile(`/compute/(?:v1|beta)/projects/([^/]+)`)
	// computeReadPath matches the reads that Compute takes as a POST.
	computeReadPath = regexp.MustCompile(`/(operations/[^/]+/wait|getHealth|list[A-Z]\w+)$`)
	dataprocPath    = regexp.MustCompile(`/v1/projects/([^/]+)/regions/([^/]+)/`)
)

// chargeOf goes by the path alone, because one endpoint may stand for every API.
func chargeOf(request *http.Request) (charge, bool) {
	path, read := request.URL.Path, request.Method == http.MethodGet
	either := func(read bool, reads, writes rate) []rate {
		if read {
			return []rate{reads}
		}
		return []rate{writes}
	}
	if match := dataflowPath.FindStringSubmatch(path); match != nil {
		if !read && launchPath.MatchString(path) {
			return charge{rates: []rate{dataflowCreates, dataflowTemplates}, project: match[1], launch: launchKind(request)}, true
		}
		return charge{rates: either(read, dataflowMonitoring, dataflowUpdates), project: match[1]}, true
	}
	if match := computePath.FindStringSubmatch(path); match != nil {
		return charge{rates: either(read || computeReadPath.MatchString(path), computeReads, computeWrites), project: match[1]}, true
	}
	if match := dataprocPath.FindStringSubmatch(path); match != nil {
		return charge{rates: either(read, dataprocReads, dataprocWrites), project: match[1], region: match[2]}, true
	}
	return charge{}, false
}

func launchKind(request *http.Request) string {
	var launch struct {
		Update          bool
		LaunchParameter struct{ Update bool }
	}
	if request.GetBody != nil {
		if body, err := request.GetBody(); err == nil {
			_ = json.NewDecoder(body).Decode(&launch)
			_ = body.Close()
		}
	}
	if launch.Update || launch.LaunchParameter.Update {
		return "replacement"
	}
	return "new"
}

func (c charge) bucket() string {
	return strings.TrimSuffix(c.rates[0].name+"/"+c.project+"/"+c.region, "/")
}

// tightest gives the rate that runs out first, with the limit that is set for it.
func (c charge) tightest(limitOf func(quota, project string) int) rate {
	rates := slices.Clone(c.rates)
	for i, published := range rates {
		rates[i].limit = cmp.Or(limitOf(published.name, c.project), published.limit)
	}
	return slices.MinFunc(rates, func(a, b rate) int { return cmp.Compare(a.limit, b.limit) })
}

// explain words a wait. The text goes into a resource's memo, so it holds nothing that changes while the wait lasts.
func (c charge) explain(quota rate, window time.Duration, lease Lease) string {
	if lease.Full {
		return fmt.Sprintf("project %s is at its limit on concurrent Dataflow jobs (the jobs-per-project quota); "+
			"this goes on when a job ends or Google raises the limit", c.project)
	}
	place, period := "project "+c.project, "a minute"
	if c.region != "" {
		place += ", region " + c.region
	}
	if window != time.Minute {
		period = "every " + window.String()
	}
	cause := "is used up"
	if lease.Paused {
		cause = "is paused, because Google refused a call for its rate"
	}
	return fmt.Sprintf("the budget for quota %s (%d %s %s in %s) %s; this goes on in its turn", quota.name, quota.limit, quota.title, period, place, cause)
}

// countMarks are in refusals for how many things exist or run, which a slower rate would not mend.
var countMarks = []string{"concurrent_operations_quota_exceeded", "quota '", "insufficient '"}

// refusalOf tells whether an answer refuses a call for its rate, or for the number of jobs. The body stays readable.
func refusalOf(response *http.Response) (throttled, full bool) {
	const longest = 64 << 10
	status := response.StatusCode
	if status != http.StatusTooManyRequests && status != http.StatusForbidden && status != http.StatusBadRequest {
		return false, false
	}
	head, _ := io.ReadAll(io.LimitReader(response.Body, longest))
	response.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(bytes.NewReader(head), response.Body), response.Body}
	// Google's JSON may escape an apostrophe.
	text := strings.ReplaceAll(strings.ToLower(string(head)), `\u0027`, "'")
	has := func(mark string) bool { return strings.Contains(text, mark) }
	switch {
	case has("jobs-per-project"):
		return false, true
	case slices.ContainsFunc(countMarks, has):
		return false, false
	}
	return status == http.StatusTooManyRequests || status == http.StatusForbidden && (has("ratelimitexceeded") || has("per minute")), false
}
