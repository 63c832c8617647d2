package manifest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hawser-dev/hawser/api"
)

// checkChoices reports members of an object that cannot stand together, or of which one is needed.
func (r *specReader) checkChoices(s *schema, from *node, values map[string]any, path string, faultless bool) {
	for _, choice := range s.choices {
		declared := slices.DeleteFunc(slices.Clone(choice.Names), func(name string) bool {
			list, isList := values[name].([]any)
			return values[name] == nil || isList && len(list) == 0
		})
		switch {
		case len(declared) > 1:
			r.doc.fail(from.lineOf(declared[1]), below(path, declared[1]), "this cannot stand beside %s; keep one", declared[0])
		case len(declared) == 0 && choice.Required && faultless:
			r.doc.fail(from.line, path, "this needs one of %s; add it", strings.Join(choice.Names, ", "))
		}
	}
}

func (n *node) entries() []*node {
	if n == nil {
		return nil
	}
	return n.items
}

// checkHostRules finds a URL map's host rule that leads to no path matcher, and matchers that share a name.
func checkHostRules(doc *document) {
	matchers := doc.root.get("spec", "pathMatcher")
	names := map[string]bool{}
	for i, matcher := range matchers.entries() {
		name := matcher.textAt("name")
		if name != "" && names[name] {
			doc.fail(matcher.lineOf("name"), element("spec.pathMatcher", i)+".name", "another path matcher is named %s; rename one", quote(name))
		}
		names[name] = true
	}
	for i, rule := range doc.root.get("spec", "hostRule").entries() {
		if name := rule.textAt("pathMatcher"); matchers.is(sequence) && name != "" && !names[name] {
			doc.fail(rule.lineOf("pathMatcher"), element("spec.hostRule", i)+".pathMatcher",
				"no path matcher is named %s; add one under spec.pathMatcher, or correct the name", quote(name))
		}
	}
}

// checkBackendsDiffer finds a group that is listed twice, as the group is what identifies a backend.
func checkBackendsDiffer(doc *document, references []api.Reference) {
	backends := doc.root.get("spec", "backend").entries()
	first := map[string]string{}
	for _, reference := range references {
		var index int
		if _, err := fmt.Sscanf(reference.Field, "spec.backend[%d]", &index); err != nil || index >= len(backends) {
			continue
		}
		group := reference.Kind + "/" + reference.Namespace + "/" + reference.Name
		if reference.Value != "" {
			group = reference.Value[max(0, strings.Index(reference.Value, "projects/")):]
		} else if reference.Name == "" {
			continue
		}
		if other, taken := first[group]; taken {
			doc.fail(backends[index].line, reference.Field, "%s names the same group; keep one", other)
		}
		first[group] = reference.Field
	}
}
