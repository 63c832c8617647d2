package manifest

import (
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	nullTag  = "!!null"
	mergeTag = "!!merge"
	// nodeBytes stands for the indentation and punctuation around a value, so that many tiny values count too.
	nodeBytes = 4
)

var (
	variable = regexp.MustCompile(`\$\{[A-Za-z_][A-Za-z0-9_.-]*\??\}`)
	// helmExpression leaves other text in double braces alone, because a job's parameter may be a template of its own.
	helmExpression = regexp.MustCompile(`\{\{(([^}]*[-\s($])?\.(Values|Release|Chart)\.|-?\s*include ")`)
)

// expander turns parsed YAML into nodes.
type expander struct {
	vars map[string]string
	// aliasBytes is spent over the whole request.
	aliasBytes int

	offset  int
	anchors map[*yaml.Node]*node
	faults  []fault
	stopped bool
}

// expand converts one top-level value. The node is of no use when there are faults.
func (e *expander) expand(root *yaml.Node, offset int) (*node, []fault) {
	e.offset, e.anchors, e.faults, e.stopped = offset, map[*yaml.Node]*node{}, nil, false
	return e.convert(root, 0), e.faults
}

func (e *expander) fail(at *yaml.Node, message string) {
	if !e.stopped {
		e.faults = append(e.faults, fault{e.offset + at.Line, message})
		e.stopped = len(e.faults) >= maxProblems
	}
}

func (e *expander) stop(at *yaml.Node, message string) *node {
	e.fail(at, message)
	e.stopped = true
	return &node{}
}

func (e *expander) convert(from *yaml.Node, depth int) *node {
	if e.stopped || depth > maxDepth {
		return e.stop(from, tooDeep)
	}
	if from.Kind == yaml.AliasNode {
		return e.follow(from, depth)
	}
	to := &node{line: e.offset + from.Line, size: nodeBytes}
	switch {
	case from.Kind == yaml.MappingNode:
		e.fillMapping(to, from, depth)
	case from.Kind == yaml.SequenceNode:
		to.shape = sequence
		for _, item := range from.Content {
			to.items = append(to.items, to.holding(e.convert(item, depth+1)))
		}
	case from.Tag != nullTag:
		e.fillScalar(to, from)
	}
	if from.Anchor != "" {
		e.anchors[from] = to
	}
	return to
}

// holding accounts for a child while its parent is being built.
func (n *node) holding(child *node) *node {
	n.size += child.size
	n.unsetBelow = n.unsetBelow || child.unsetBelow || child.unset != ""
	n.height = max(n.height, child.height+1)
	return child
}

func (e *expander) follow(alias *yaml.Node, depth int) *node {
	target, finished := e.anchors[alias.Alias]
	if !finished {
		return e.stop(alias, "this alias is inside its own anchor; write the value out")
	}
	e.aliasBytes += target.size
	switch {
	case e.aliasBytes > maxAliasBytes:
		return e.stop(alias, tooManyAliases)
	case depth+target.height > maxDepth:
		return e.stop(alias, tooDeep)
	}
	return target
}

func (e *expander) fillScalar(to *node, from *yaml.Node) {
	if from.Style&yaml.TaggedStyle != 0 && (!strings.HasPrefix(from.Tag, "!!") || from.Tag == "!!binary") {
		e.fail(from, "YAML tags are not supported; write the value as text, in quotes if it starts with !")
	}
	to.shape, to.text = scalar, from.Value
	if strings.Contains(to.text, "{{") && helmExpression.MatchString(to.text) {
		to.unset = "this holds an expression of Helm's; " + renderFirst
	}
	if strings.Contains(to.text, "${") {
		e.substitute(to, from)
	}
	to.size += len(to.text)
}

// substitute fills in variables after parsing, so that no value can change a document's structure.
func (e *expander) substitute(to *node, from *yaml.Node) {
	added := 0
	to.text = variable.ReplaceAllStringFunc(to.text, func(placeholder string) string {
		name, required := strings.CutSuffix(placeholder[2:len(placeholder)-1], "?")
		value, given := e.vars[name]
		if !given {
			if required && to.unset == "" {
				to.unset = fmt.Sprintf("${%s?} has no value; pass --var %[1]s=VALUE", shorten(name))
			}
			return placeholder
		}
		if added += len(value); added > maxDocumentBytes {
			return ""
		}
		return value
	})
	// A variable multiplies text as an alias does.
	switch e.aliasBytes += added; {
	case added > maxDocumentBytes:
		e.stop(from, tooLargeDocument)
	case e.aliasBytes > maxAliasBytes:
		e.stop(from, tooManyAliases)
	}
}

func (e *expander) fillMapping(to *node, from *yaml.Node, depth int) {
	to.shape, to.members = mapping, make([]member, 0, len(from.Content)/2)
	lines := make(map[string]int, len(from.Content)/2)
	var merged []*node
	for i := 0; i+1 < len(from.Content); i += 2 {
		at := from.Content[i]
		key, value := to.holding(e.convert(at, depth+1)), to.holding(e.convert(from.Content[i+1], depth+1))
		name, line := key.text, e.offset+at.Line
		if key.is(null) {
			name = at.Value
		}
		switch first, repeated := lines[name]; {
		case at.Tag == mergeTag:
			merged = append(merged, e.mergeSources(at, value)...)
		case key.is(mapping) || key.is(sequence):
			e.fail(at, "a key must be text; "+renderFirst)
		case repeated:
			e.fail(at, repeatedKey(name, first, depth))
		default:
			lines[name] = line
			to.members = append(to.members, member{name, line, value})
			if to.unset == "" {
				to.unset = key.unset
			}
		}
	}
	to.merge(merged, lines)
}

// merge adds the fields that the mapping does not have itself. An earlier source wins over a later one.
func (n *node) merge(sources []*node, present map[string]int) {
	for _, source := range sources {
		if n.unset == "" {
			n.unset = source.unset
		}
		for _, field := range source.members {
			if _, has := present[field.key]; !has {
				present[field.key] = field.line
				n.members = append(n.members, field)
			}
		}
	}
}

func (e *expander) mergeSources(at *yaml.Node, value *node) []*node {
	sources := []*node{value}
	if value.is(sequence) {
		sources = value.items
	}
	for _, source := range sources {
		if !source.is(mapping) {
			e.fail(at, "<< merges only mappings; give it an alias of one, or a list of such aliases")
			return nil
		}
	}
	return sources
}

func repeatedKey(name string, first, depth int) string {
	remedy := "keep one"
	if depth == 0 {
		remedy = "keep one, or put --- between two documents"
	}
	return fmt.Sprintf("the key %s is already on line %d; %s", quote(name), first, remedy)
}
