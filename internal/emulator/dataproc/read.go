package dataproc

import (
	"slices"
	"strings"

	sdk "google.golang.org/api/dataproc/v1"

	"github.com/hawser-dev/hawser/internal/emulator/core"
)

var paging = core.Paging{SizeParam: "pageSize", Default: 200, Cap: 1000}

func (s *Service) find(r *core.Request) (*cluster, error) {
	path := scopeOf(r) + "/clusters/" + r.PathValue("name")
	if c := s.clusters[path]; c != nil {
		return c, nil
	}
	return nil, core.Errorf(core.NotFound, "Not found: Cluster %s", path)
}

func (s *Service) get(r *core.Request) (any, error) {
	c, err := s.find(r)
	if err != nil {
		return nil, err
	}
	return c.Body, nil
}

func (s *Service) list(r *core.Request) (any, error) {
	terms, err := parseFilter(r.Query.Get("filter"))
	if err != nil {
		return nil, err
	}
	lag, lagging := r.Fault(core.ListLag)
	scope := scopeOf(r)
	var found []*sdk.Cluster
	for _, c := range s.clusters {
		hidden := lagging && s.host.Now().Sub(c.Created) < lag.Delay
		if c.Scope == scope && !hidden && !slices.ContainsFunc(terms, func(t term) bool { return !t.holds(c.Body) }) {
			found = append(found, c.Body)
		}
	}
	page, next, err := core.Page(r, paging, found, func(c *sdk.Cluster) core.Key { return core.Key{Name: c.ClusterName} })
	return &sdk.ListClustersResponse{Clusters: page, NextPageToken: next}, err
}

type term struct{ field, value string }

func parseFilter(filter string) ([]term, error) {
	if filter == "" {
		return nil, nil
	}
	var terms []term
	for text := range strings.SplitSeq(filter, " AND ") {
		field, value, found := strings.Cut(text, "=")
		field = strings.TrimSpace(field)
		if !found || field != "status.state" && field != "clusterName" && !strings.HasPrefix(field, "labels.") {
			return nil, invalid("Invalid filter: '%s'.", text)
		}
		terms = append(terms, term{field, strings.TrimSpace(value)})
	}
	return terms, nil
}

func (t term) holds(c *sdk.Cluster) bool {
	switch active := slices.Contains([]string{Creating, Updating, Running}, c.Status.State); t.field {
	case "clusterName":
		return t.value == c.ClusterName
	case "status.state":
		return t.value == c.Status.State || t.value == "ACTIVE" && active || t.value == "INACTIVE" && !active
	}
	value, found := c.Labels[strings.TrimPrefix(t.field, "labels.")]
	return found && (t.value == "*" || t.value == value)
}
