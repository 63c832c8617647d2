package computekind

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// Type is what a field holds, or each entry of it if it is a list.
type Type int

// The types. The API takes a Reference, a Union and a Secret as one string.
const (
	Text Type = iota + 1
	Integer
	Number
	Boolean
	Map
	Object
	// Reference is a mapping with external, or with name and namespace.
	Reference
	// Union is a mapping with exactly one of its Fields.
	Union
	// Secret is a mapping with value or valueFrom. The API gives back only a hash of it.
	Secret
)

// Form says which spellings of some text mean the same.
type Form int

// The forms, besides exact text.
const (
	PortRange Form = iota + 1
	IPAddress
	AnyCase
)

// Field is one field of a spec, and the API's field behind it.
type Field struct {
	// Name is the manifest's and API is the API's. Two fields may feed one of the API's.
	Name, API string
	// Inner is the member that holds the value, where the API has an object and the manifest has not.
	Inner string
	Type  Type
	List  bool
	// Fields are an object's members, sorted by name, or a union's alternatives.
	Fields []*Field
	Enum   []string
	Form   Form
	// Target is the kind that a reference names. Text with a target is a link, or a bare name in Collection.
	Target, Collection string

	Required bool
	// Refusal says why a manifest cannot use the field, and what to write instead.
	Refusal string
	// Inert is for output that Config Connector writes into a spec.
	Inert bool
	// KeepsEmpty is for text where "" is a value.
	KeepsEmpty bool
	// Quoted is for an integer that the API writes as a string, and AsText for one that the manifest does.
	Quoted, AsText bool
	Beta           bool
	// AfterCreate is for a field that an insert does not take.
	AfterCreate bool

	// Defaults, by level, are what Config Connector sends when it makes the object that holds the field.
	Defaults map[string]any
	// DefaultsUnder, if set, limits them to resources with that load balancing scheme.
	DefaultsUnder string
	// Implied is what it means when the API leaves the field out, or nil when that is not known.
	Implied any

	// Key names the API's members that identify an entry of a list of objects. Without one, its position does.
	Key []string
	// Ordered is for a list of single values whose order has a meaning.
	Ordered bool
	// Shared is for a list to which other writers add entries.
	Shared bool

	// Switch is the API's member that declaring this object turns on.
	Switch string
	// Selects is the resource's type when this object is declared.
	Selects string
	// Choices and Rivals say which members of an object cannot stand together.
	Choices []Choice
	Rivals  []Rival

	// omitted hides a field of the API, and aliases are further fields that feed it.
	omitted bool
	aliases []Field
}

// Choice is members, by the manifest's names, of which at most one may be declared.
type Choice struct {
	Names    []string
	Required bool
}

// Rival says what the API wants removed when a member is newly set, or is an enum and changes. Both are API paths.
type Rival struct {
	When string
	Drop []string
}

// Member finds a member or an alternative by its name in the manifest.
func (f *Field) Member(name string) *Field {
	for _, member := range f.Fields {
		if member.Name == name {
			return member
		}
	}
	return nil
}

// IsLink reports whether the API's value may be a link to another resource.
func (f *Field) IsLink() bool { return f.Target != "" || f.Type == Union }

// property is a field as the discovery documents give it.
type property struct {
	name, object, enum         string
	typ                        Type
	list, beta, quoted, oneWay bool
}

// setting is where a field stands, as far as that changes its meaning.
type setting struct{ listed, fixed bool }

// members builds an object's fields from the API's, with the row's edits.
func (r row) members(object string, within setting, root bool) (fields []*Field) {
	for _, p := range objects[object] {
		edit, edited := r.edits[object+"."+p.name]
		if edit.omitted || !edited && (p.oneWay || root && slices.Contains(envelope, p.name)) {
			continue
		}
		here := within
		here.fixed = within.fixed || root && !r.patches(p.name)
		for _, field := range append([]Field{edit}, edit.aliases...) {
			fields = append(fields, r.field(field, p, here))
		}
	}
	slices.SortFunc(fields, func(a, b *Field) int { return cmp.Compare(a.Name, b.Name) })
	return fields
}

// envelope is the API's fields that come from metadata, or from the last read.
var envelope = []string{"name", "fingerprint", "labels", "labelFingerprint"}

func (r row) field(f Field, p property, within setting) *Field {
	f.API, f.List, f.Beta = p.name, p.list, p.beta
	if f.Inner != "" {
		p = objects[p.object][slices.IndexFunc(objects[p.object], func(inner property) bool { return inner.name == f.Inner })]
	}
	if f.Type == Reference && !f.List {
		f.Name = cmp.Or(f.Name, f.API+"Ref")
	}
	f.Name, f.Type, f.Quoted = cmp.Or(f.Name, f.API), cmp.Or(f.Type, p.typ), p.quoted
	f.Enum = strings.Fields(p.enum)
	within.listed = within.listed || f.List && !f.Shared
	switch {
	case f.Type == Object:
		r.fill(&f, p.object, within, false)
	case f.Type == Text && !f.List && f.Target == "":
		f.KeepsEmpty = f.KeepsEmpty || f.API == "description" || within.listed && len(f.Enum) == 0
	}
	if f.Implied == nil && !f.List {
		f.Implied = zero(f, within)
	}
	return &f
}

func (r row) fill(f *Field, object string, within setting, root bool) {
	f.Fields, f.Rivals = r.members(object, within, root), r.rivals[object]
	f.Choices = slices.Clone(r.choices[object])
	for i, first := range f.Fields {
		for _, second := range f.Fields[i+1:] {
			if first.API == second.API && first.Inner == second.Inner {
				f.Choices = append(f.Choices, Choice{Names: []string{first.Name, second.Name}})
			}
		}
	}
}

// zero is what an absent field means. Most numbers have a default of the service's, so 0 has to be written.
func zero(f Field, within setting) any {
	switch {
	case f.Type == Boolean:
		return false
	case f.Type == Text && !strings.HasSuffix(f.API, "Match"): // to match "" is not the same as to have no such match
		return ""
	case f.Type != Integer && f.Type != Number:
	case within.listed || within.fixed || f.API == "seconds" || f.API == "nanos":
		return json.Number("0")
	}
	return nil
}
