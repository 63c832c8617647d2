package manifest

import (
	"slices"
	"strings"
)

// ownSpec gives the spec without what Config Connector wrote into it, as far as kubectl's record of the last apply
// tells. Someone may have edited the dump since, so whatever is left out gets a warning.
func (d *document) ownSpec() *node {
	spec, applied := d.root.get("spec"), d.lastAppliedSpec()
	if !spec.is(mapping) || !applied.is(mapping) {
		return spec
	}
	const remedy = "to keep them, remove the annotation " + lastAppliedAnnotation
	for _, name := range d.kind.overwritten {
		live, own := spec.get(name), applied.get(name)
		if added := addedEntries(live, own); added > 0 {
			spec = spec.with(name, own.placedAt(live.line))
			d.warn(live.line, below("spec", name),
				"entries that were never applied (%d) are taken to be the service's and left out; %s", added, remedy)
		}
	}
	if d.annotation(stateIntoSpecAnnotation) != "merge" {
		return spec
	}
	var merged []string
	for _, field := range spec.members {
		if applied.get(field.key) == nil && !field.value.omitted() && d.canDoWithout(field.key, applied) {
			spec = spec.with(field.key, nil)
			merged = append(merged, field.key)
		}
	}
	if len(merged) > 0 {
		d.warn(d.root.lineOf("spec"), "spec",
			"fields that were never applied (%s) are taken to be the service's and left out; %s",
			strings.Join(merged, ", "), remedy)
	}
	return spec
}

// canDoWithout is false for a field that is required, says which resource is meant, or is to be reported as unknown.
func (d *document) canDoWithout(field string, applied *node) bool {
	switch field {
	case "resourceID", "location", projectRefField:
		return false
	case "region", "zone":
		if applied.textAt("region")+applied.textAt("zone") == "" {
			return false
		}
	}
	return d.kind.spec.fields[field] != nil && !slices.Contains(d.kind.spec.required, field)
}

func (d *document) lastAppliedSpec() *node {
	recorded := d.annotation(lastAppliedAnnotation)
	if recorded == "" {
		return nil
	}
	values, err := parseJSON(recorded)
	if err != nil || len(values) != 1 {
		return nil
	}
	root, faults := new(expander).expand(values[0], 0)
	if len(faults) > 0 {
		return nil
	}
	return root.get("spec")
}

// addedEntries counts what a list has beyond the user's own. It is 0 when one of those is missing, as the list has
// then been edited and not merely added to.
func addedEntries(live, own *node) int {
	if !live.is(sequence) || !own.is(sequence) {
		return 0
	}
	added := map[string]bool{}
	for _, item := range live.items {
		added[item.text] = true
	}
	if slices.ContainsFunc(own.items, func(item *node) bool { return !added[item.text] }) {
		return 0
	}
	for _, item := range own.items {
		delete(added, item.text)
	}
	return len(added)
}

// placedAt gives a copy of a list that came from an annotation, with a line of the file for its problems.
func (n *node) placedAt(line int) *node {
	placed := *n
	placed.line, placed.items = line, nil
	for _, item := range n.items {
		placed.items = append(placed.items, item.placedAt(line))
	}
	return &placed
}
