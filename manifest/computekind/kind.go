// Package computekind maps Config Connector's Compute kinds to the Compute API, field by field and in both directions.
// What the API has comes from its discovery documents; table.go holds where Config Connector differs.
//
// To add a kind, give it a row in table.go and run `make generate`. CONTRIBUTING.md has an example.
package computekind

//go:generate go run ./internal/generate

import (
	"maps"
	"slices"

	"github.com/hawser-dev/hawser/api"
)

// The levels of a cloud path.
const (
	Global   = ""
	Regional = "regions"
	Zonal    = "zones"
)

// Method is a call that changes a resource.
type Method struct {
	// Verb is "patch", or the last segment of the call's URL.
	Verb string
	// Argument is the body's only field, for a call that sets one.
	Argument string
	// Unscoped is true where the URL lacks its "global" segment.
	Unscoped    bool
	NoRequestID bool
}

// Patch is the verb that takes a JSON merge patch.
const Patch = "patch"

// collection is what the discovery documents say of a kind: its schema, its names by level, and its methods by
// level and verb.
type collection struct {
	object string
	names  map[string]string
	levels map[string]map[string]Method
}

// Traits is what sets a kind apart, besides its fields.
type Traits struct {
	// Levels are those that the kind can have. In a row, nil means all of the API's.
	Levels []string
	// Unlocated is true for a kind with no spec.location, and LocationOptional where it is global by default.
	Unlocated, LocationOptional bool
	// ServesRegions is true when a regional resource can use a global one of this kind.
	ServesRegions bool
	// LabelsAfterCreate is true when an insert drops or refuses labels.
	LabelsAfterCreate bool
	// Status gives the API's field for each status path besides selfLink.
	Status map[string]string
}

// row names a kind, and says how Config Connector's differs from the API's resource.
type row struct {
	name, collection string
	labelled         bool
	// console is described at Kind.ConsolePage.
	console string
	Traits
	// edits is keyed by the API's schema and field, and choices and rivals by its schema.
	edits   map[string]Field
	choices map[string][]Choice
	rivals  map[string][]Rival
	// setters gives the verb of each field that has its own. A patch changes all others but fixed or,
	// with a list of patched ones, only those.
	setters        map[string]string
	fixed, patched []string
}

func (r row) patches(field string) bool {
	return !slices.Contains(r.fixed, field) && (r.patched == nil || slices.Contains(r.patched, field))
}

// Kind is one Compute kind. It must not be changed.
type Kind struct {
	api.Kind
	Traits
	// Spec has every field but location and resourceID.
	Spec *Field
	row  row
}

var kinds = func() (built []*Kind) {
	for _, r := range table {
		kind := api.Kind{Name: r.name, Service: api.Compute, Collection: r.collection, Labelled: r.labelled}
		known := collections[r.collection]
		next := &Kind{Kind: kind, Traits: r.Traits, Spec: &Field{Name: "spec", Type: Object}, row: r}
		if next.Levels == nil {
			next.Levels = slices.Sorted(maps.Keys(known.levels))
		}
		r.fill(next.Spec, known.object, setting{}, true)
		built = append(built, next)
	}
	return built
}()

// All lists the kinds in dependency order.
func All() []*Kind { return slices.Clone(kinds) }

// Named finds a kind by its exact name, or gives nil.
func Named(name string) *Kind { return find(func(kind *Kind) bool { return kind.Name == name }) }

// OfCollection finds the kind of a cloud collection, or gives nil.
func OfCollection(name string) *Kind {
	return find(func(kind *Kind) bool { return kind.Collection == name })
}

func find(matches func(*Kind) bool) *Kind {
	if i := slices.IndexFunc(kinds, matches); i >= 0 {
		return kinds[i]
	}
	return nil
}

// ConsolePage is the path of a resource's page in the Cloud console or, where that has no plain address, of the list
// that holds it. NAME stands for the resource's name, and REGIONAL for regions/R/ or nothing.
func (k *Kind) ConsolePage() string { return k.row.console }

// APIName is what the API and its IAM permissions call the collection at a level, such as regionUrlMaps.
func (k *Kind) APIName(level string) string { return collections[k.Collection].names[level] }

// MethodFor gives the call that changes one of the API's top-level fields. A fixed field has none.
func (k *Kind) MethodFor(level, field string) (Method, bool) {
	verb := k.row.setters[field]
	switch {
	case field == "labels":
		verb = "setLabels"
	case verb == "" && k.row.patches(field):
		verb = Patch
	}
	method, found := collections[k.Collection].levels[level][verb]
	return method, found
}
