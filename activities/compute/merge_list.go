package compute

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hawser-dev/hawser/manifest/computekind"
)

func (p place) entry(index int) place {
	p.path = fmt.Sprintf("%s[%d]", p.path, index)
	return p
}

// list gives the whole list to send, as a patch replaces it.
func (m *merger) list(field *computekind.Field, declared, live []any, at place) []any {
	if field.Type != computekind.Object {
		return m.singles(field, declared, live, at)
	}
	_, changeable := m.kind.MethodFor(m.resource.Path.Level, at.top)
	at.listed, at.whole = true, changeable && !field.Shared
	unpaired := map[string][]int{}
	for i, entry := range live {
		key := keyOf(field, objectOf(entry), i)
		unpaired[key] = append(unpaired[key], i)
	}
	merged, paired := make([]any, 0, len(declared)), make([]bool, len(live))
	for i, entry := range declared {
		here, made := at.entry(i), at.entry(i)
		made.fresh = true
		fresh := m.object(field, objectOf(entry), nil, made)
		key := keyOf(field, fresh, i)
		if field.Shared {
			m.declared = append(m.declared, key)
		}
		switch candidates := unpaired[key]; {
		case len(candidates) > 0:
			unpaired[key], paired[candidates[0]] = candidates[1:], true
			merged = append(merged, m.object(field, objectOf(entry), objectOf(live[candidates[0]]), here))
		case !m.ignores(here):
			m.note(here, nil, entryName(field, fresh))
			merged = append(merged, fresh)
		}
	}
	return append(merged, m.leftOver(field, live, paired, at)...)
}

// leftOver gives the undeclared live entries that are other writers'. The rest are removed.
func (m *merger) leftOver(field *computekind.Field, live []any, paired []bool, at place) (kept []any) {
	byKey := map[string][]any{}
	var keys []string
	for i, entry := range live {
		if key := keyOf(field, objectOf(entry), i); !paired[i] {
			keys, byKey[key] = append(keys, key), append(byKey[key], entry)
		}
	}
	// Reads may come in any order, and the same state must give the same findings.
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		if field.Shared && !m.policy.ExclusiveBackends && !slices.Contains(m.owned, key) {
			kept, m.foreign = append(kept, byKey[key]...), append(m.foreign, foreignEntry(at, key))
			continue
		}
		if field.Shared {
			m.declared = append(m.declared, key)
		}
		m.note(at, entryName(field, objectOf(byKey[key][0])), nil)
	}
	return kept
}

// leaveShared sorts the entries of a shared list that the manifest omits or ignores, and changes none.
func (m *merger) leaveShared(field *computekind.Field, live []any, at place) {
	for i, entry := range live {
		if key := keyOf(field, objectOf(entry), i); slices.Contains(m.owned, key) {
			m.declared = append(m.declared, key)
		} else {
			m.foreign = append(m.foreign, foreignEntry(at, key))
		}
	}
}

func foreignEntry(at place, key string) string { return at.path + "[" + key + "]" }

// keyOf identifies an entry. That of a shared list is remembered in workflows, so its spelling is a stored format.
func keyOf(field *computekind.Field, entry object, position int) string {
	if field.Key == nil {
		return fmt.Sprintf("%06d", position)
	}
	parts := make([]string, len(field.Key))
	for i, name := range field.Key {
		member, _ := follow(field, name, place{})
		if parts[i] = normal(member, entry[name]); member.List {
			parts[i] = strings.Join(normals(member, listOf(entry[name])), ",")
		}
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}

func entryName(field *computekind.Field, entry object) any {
	if field.Key == nil {
		return entry
	}
	return keyOf(field, entry, 0)
}

func normals(field *computekind.Field, values []any) []string {
	spelt := make([]string, len(values))
	for i, value := range values {
		spelt[i] = normal(field, value)
	}
	if !field.Ordered {
		slices.Sort(spelt)
		return slices.Compact(spelt)
	}
	return spelt
}

func (m *merger) singles(field *computekind.Field, declared, live []any, at place) []any {
	desired := make([]any, len(declared))
	for i, entry := range declared {
		desired[i] = m.single(field, entry, at.entry(i).path)
	}
	from, to := normals(field, live), normals(field, desired)
	if !slices.EqualFunc(from, to, func(a, b string) bool { return equal(field, a, b) }) {
		m.note(at, "["+strings.Join(from, ", ")+"]", "["+strings.Join(to, ", ")+"]")
	}
	return desired
}
