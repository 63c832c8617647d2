package compute

import (
	"slices"
	"strings"

	"github.com/hawser-dev/hawser/manifest/computekind"
)

// rivals gives the paths of the live values that cannot stay beside one that is newly set.
func (m *merger) rivals(field *computekind.Field, live, mine object, here place) (dropped []string) {
	for _, rival := range field.Rivals {
		set, was := at(mine, rival.When), at(live, rival.When)
		if set == nil || live == nil {
			continue
		}
		if cause, there := follow(field, rival.When, here); was != nil && len(cause.Enum) == 0 || !m.changedAt(there) {
			continue
		}
		for _, path := range rival.Drop {
			parent, _, _ := strings.Cut(path, ".")
			gone := slices.Contains(dropped, path) || slices.Contains(dropped, parent)
			if _, there := follow(field, path, here); !gone && at(live, path) != nil && at(mine, path) == nil {
				dropped = append(dropped, path)
				m.note(there, at(live, path), nil)
			}
		}
	}
	return dropped
}

// changedAt reports whether a difference has been noted at or under a place.
func (m *merger) changedAt(at place) bool {
	return slices.ContainsFunc(m.changes, func(found change) bool {
		rest, inside := strings.CutPrefix(found.Path, at.path)
		return inside && (rest == "" || rest[0] == '.' || rest[0] == '[')
	})
}

// follow finds the field at a dotted path of the API's.
func follow(field *computekind.Field, path string, at place) (*computekind.Field, place) {
	for name := range strings.SplitSeq(path, ".") {
		field = field.Fields[slices.IndexFunc(field.Fields, func(member *computekind.Field) bool { return member.API == name })]
		at = at.below(field)
	}
	return field, at
}

// undeclared gives the live members that the manifest does not have.
func (m *merger) undeclared(field *computekind.Field, spec, live, mine object, at place) (dropped []string) {
	for _, member := range field.Fields {
		stale := live[member.API]
		if spec[member.Name] != nil || mine[member.API] != nil || !says(member, stale) {
			continue
		}
		if here := at.below(member); !m.ignores(here) && !m.ignoresUnder(here) {
			dropped = append(dropped, member.API)
			m.note(here, stale, nil)
		}
	}
	return dropped
}

func (m *merger) ignoresUnder(at place) bool {
	return slices.ContainsFunc(m.policy.IgnoreFields, func(ignored string) bool {
		return strings.HasPrefix(ignored, at.path+".") || strings.HasPrefix(ignored, at.pattern+".")
	})
}
