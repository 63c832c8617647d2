package cli

import (
	"net/url"
	"strings"

	"github.com/hawser-dev/hawser/api"
)

const (
	consoleURL   = "https://console.cloud.google.com/"
	balancerPage = "net-services/loadbalancing/"
)

// consolePages gives, by collection, the Cloud console's page for a resource. Where that has no plain address,
// it is the list that holds the resource. REGIONAL is regions/R/ or nothing.
var consolePages = map[string]string{
	"jobs":                  "dataflow/jobs/LOCATION/JOB",
	"clusters":              "dataproc/clusters/NAME/monitoring",
	"healthChecks":          "compute/healthChecks/details/REGIONALNAME",
	"networkEndpointGroups": "compute/networkendpointgroups/list",
	"addresses":             "networking/addresses/list",
	"firewalls":             "networking/firewalls/details/NAME",
	"backendServices":       balancerPage + "advanced/backendServices/details/REGIONALNAME",
	"urlMaps":               balancerPage + "list/loadBalancers",
	"targetHttpProxies":     balancerPage + "advanced/targetProxies/list",
	"targetHttpsProxies":    balancerPage + "advanced/targetProxies/list",
	"targetGrpcProxies":     balancerPage + "advanced/targetProxies/list",
	"targetTcpProxies":      balancerPage + "advanced/targetProxies/list",
	"forwardingRules":       balancerPage + "advanced/forwardingRules/list",
}

func consoleLink(status api.Status) string {
	path, err := api.ParsePath(status.ID)
	page := consolePages[path.Collection]
	if err != nil || page == "" || path.Collection == "jobs" && status.JobID == "" {
		return ""
	}
	location, query := url.PathEscape(path.Location), url.Values{"project": {path.Project}}
	if path.Collection == "clusters" {
		query.Set("region", path.Location)
	}
	regional := ""
	if path.Level != "" {
		regional = url.PathEscape(path.Level) + "/" + location + "/"
	}
	page = strings.NewReplacer(
		"LOCATION", location, "REGIONAL", regional, "NAME", url.PathEscape(path.Name), "JOB", url.PathEscape(status.JobID),
	).Replace(page)
	return consoleURL + page + "?" + query.Encode()
}
