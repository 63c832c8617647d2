package manifest

import (
	"cmp"
	"math"
	"regexp"
	"slices"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/manifest/computekind"
)

var (
	computeNameRule = rule{
		"a Compute resource's name", regexp.MustCompile(`^[a-z]([-a-z0-9]*[a-z0-9])?$`), 63,
		"use up to 63 lower-case letters, digits and hyphens, starting with a letter and not ending with a hyphen",
	}
	digitsRule = rule{"a whole number", regexp.MustCompile(`^(0|[1-9][0-9]*)$`), 18, "write digits alone, with no leading zero"}
)

// withComputeKinds adds a schema for each row of the Compute table.
func withComputeKinds(schemas map[string]*kindSchema) map[string]*kindSchema {
	for _, kind := range computekind.All() {
		spec := computeValue(kind.Spec)
		spec.fields["resourceID"] = anyText
		if !kind.Unlocated {
			spec.fields["location"] = anyText
		}
		if !kind.Unlocated && !kind.LocationOptional {
			spec.required = append(spec.required, "location")
		}
		schemas[kind.Name] = &kindSchema{
			spec: spec, name: computeNameRule, mostLabels: 64, finish: finishCompute,
			locate: func(doc *document) (string, string) { return locateCompute(doc, kind) },
		}
	}
	return schemas
}

func computeField(field *computekind.Field) *schema {
	value := computeValue(field)
	value.refusal, value.inert = field.Refusal, field.Inert
	if field.List {
		return &schema{typ: typeList, element: value, keepsEmpty: true}
	}
	return value
}

func computeValue(field *computekind.Field) *schema {
	switch field.Type {
	case computekind.Object, computekind.Union:
		return computeObject(field)
	case computekind.Reference:
		return referenceTo(field.Target)
	case computekind.Secret:
		return secretSchema()
	case computekind.Map:
		return mapOf(anyText)
	case computekind.Boolean:
		return &schema{typ: typeBoolean}
	case computekind.Number:
		return &schema{typ: typeNumber}
	case computekind.Integer:
		if field.AsText {
			return textLike(digitsRule)
		} else if field.Quoted {
			return integerIn(math.MinInt64, math.MaxInt64)
		}
		return integerIn(math.MinInt32, math.MaxInt32)
	default:
		text := &schema{typ: typeText, keepsEmpty: field.KeepsEmpty}
		switch {
		case len(field.Enum) > 0:
			text.values = field.Enum
		case field.Target != "":
			text.form = externalRule.check
		default:
			text.form = networkForm(field)
		}
		return text
	}
}

func computeObject(field *computekind.Field) *schema {
	object := &schema{typ: typeObject, fields: map[string]*schema{}, choices: field.Choices, keepsEmpty: true}
	for _, member := range field.Fields {
		object.fields[member.Name] = computeField(member)
		if member.Required {
			object.required = append(object.required, member.Name)
		}
	}
	if field.Type == computekind.Union {
		object.choices = []computekind.Choice{{Names: object.fieldNames(), Required: true}}
	}
	return object
}

// levelOf gives the level of a Compute path with this location.
func levelOf(location string) (level string, known bool) {
	switch {
	case location == api.Global:
		return computekind.Global, true
	case zoneRule.check(location) == nil:
		return computekind.Zonal, true
	}
	return computekind.Regional, regionRule.check(location) == nil
}

func locateCompute(doc *document, kind *computekind.Kind) (level, location string) {
	location = cmp.Or(doc.root.textAt("spec", "location"), api.Global)
	level, known := levelOf(location)
	if doc.root.get("spec").is(mapping) && (!known || !slices.Contains(kind.Levels, level)) {
		remedy := "write global, or a region such as europe-west1"
		if slices.Contains(kind.Levels, computekind.Zonal) {
			remedy = "write a zone such as europe-west1-b"
		}
		doc.failAt("spec.location", "%s is not a location of a %s; %s", quote(location), kind.Name, remedy)
	}
	return level, location
}

func finishCompute(doc *document, resource *api.Resource) {
	// Config Connector keeps the IAP client secret there.
	delete(resource.Annotations, api.AnnotationUnreadableFields)
	checkHostRules(doc)
	checkBackendsDiffer(doc, resource.References)
}

// convertOlderCompute moves the health check of a v1alpha3 backend service into the list, and supplies its location.
func (d *document) convertOlderCompute() {
	spec := d.root.get("spec")
	if !spec.is(mapping) || d.kind.spec.fields["location"] == nil {
		return
	}
	converted := *spec
	converted.members = slices.Clone(spec.members)
	for i, field := range spec.members {
		if field.key == "healthCheckRef" && d.kind.spec.fields["healthChecks"] != nil && spec.get("healthChecks") == nil {
			entry := &node{shape: mapping, line: field.line, members: []member{field}, unsetBelow: spec.unsetBelow}
			list := &node{shape: sequence, line: field.line, items: []*node{entry}, unsetBelow: spec.unsetBelow}
			converted.members[i] = member{"healthChecks", field.line, list}
		}
	}
	if d.kind.spec.fields["healthChecks"] != nil && spec.get("location") == nil {
		converted.members = append(converted.members, member{"location", spec.line, &node{shape: scalar, line: spec.line, text: api.Global}})
	}
	d.root = d.root.with("spec", &converted)
}
