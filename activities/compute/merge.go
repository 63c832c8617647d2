package compute

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/manifest"
	"github.com/hawser-dev/hawser/manifest/computekind"
)

// merger walks a spec and the live resource together. It gives what to send, and notes each difference on the way.
type merger struct {
	*wanted
	// owned is the keys of the entries in a shared list that the manifest once declared.
	owned []string
	findings
}

// findings is what a merge noticed.
type findings struct {
	changes             []change
	unverified, foreign []string
	// declared is the keys to remember as owned.
	declared []string
}

// change is a difference, and the API's top-level field that it lies in.
type change struct {
	api.Change
	field string
}

// place is where a value stands.
type place struct {
	// path is the manifest's, and pattern is the same without indexes.
	path, pattern string
	// top is the API's top-level field above the value.
	top string
	// fresh is true in what is being made: a resource, or an entry of a list.
	fresh bool
	// listed is true in a list, which a patch replaces, so that what is to stay must be sent again.
	listed bool
	// whole is true where the manifest is the whole truth, so that what it omits is removed.
	whole bool
}

func (p place) below(member *computekind.Field) place {
	p.path, p.pattern = p.path+"."+member.Name, p.pattern+"."+member.Name
	if p.top == "" {
		p.top = member.API
	}
	return p
}

// merge gives the body of an insert when live is nil, and otherwise the declared fields as a patch.
func (w *wanted) merge(live object, owned []string) (object, findings) {
	m := &merger{wanted: w, owned: owned}
	body := m.object(w.kind.Spec, w.spec, live, place{path: "spec", pattern: "spec", fresh: live == nil})
	return body, m.findings
}

func (m *merger) note(at place, live, desired any) {
	if !at.fresh {
		m.changes = append(m.changes, change{api.Change{Path: at.path, Live: shown(live), Desired: shown(desired)}, at.top})
	}
}

func (m *merger) ignores(at place) bool {
	return !at.fresh && (m.policy.Ignores(at.path) || m.policy.Ignores(at.pattern))
}

func (m *merger) object(field *computekind.Field, spec, live object, at place) object {
	mine := object{}
	for _, member := range field.Fields {
		declared, here := spec[member.Name], at.below(member)
		if declared == nil || m.ignores(here) {
			if member.Shared {
				m.leaveShared(member, listOf(live[member.API]), here)
			}
			continue
		}
		if value := m.member(member, declared, valueOf(member, live), live, here); value != nil {
			put(mine, member, value)
		}
	}
	m.derive(field, spec, live, mine, at)
	dropped := m.rivals(field, live, mine, at)
	if at.whole {
		dropped = append(dropped, m.undeclared(field, spec, live, mine, at)...)
	}
	if !at.listed {
		for _, path := range dropped {
			setAt(mine, path, nil)
		}
		return mine
	}
	merged := object{}
	maps.Copy(merged, live)
	maps.Copy(merged, mine)
	for _, name := range dropped {
		delete(merged, name)
	}
	return merged
}

func valueOf(member *computekind.Field, live object) any {
	if member.Inner != "" {
		return objectOf(live[member.API])[member.Inner]
	}
	return live[member.API]
}

// put allows for two fields of the manifest that feed one object or list of the API's.
func put(into object, member *computekind.Field, value any) {
	if member.Inner != "" {
		value = object{member.Inner: value}
	}
	if earlier := objectOf(into[member.API]); earlier != nil {
		maps.Copy(earlier, objectOf(value))
	} else {
		into[member.API] = value
	}
}

// member gives nil for what cannot be sent.
func (m *merger) member(field *computekind.Field, declared, live any, parent object, at place) any {
	switch {
	case field.List:
		return m.list(field, listOf(declared), listOf(live), at)
	case field.Type == computekind.Object:
		return m.object(field, objectOf(declared), objectOf(live), at)
	case field.Type == computekind.Map:
		return m.entries(objectOf(declared), objectOf(live), at)
	case field.Type == computekind.Secret:
		return m.secret(text(parent[field.API+"Sha256"]), at)
	}
	desired := m.single(field, declared, at.path)
	if _, known := addressIn(text(desired)); field.Form == computekind.IPAddress && !known && !at.fresh {
		// The API takes a link or a name, and gives back only the address.
		m.unverified = append(m.unverified, at.path)
	} else if live == nil && says(field, desired) || live != nil && !equal(field, live, desired) {
		m.note(at, live, desired)
	}
	return desired
}

// single gives a value as the API takes it.
func (m *merger) single(field *computekind.Field, declared any, path string) any {
	from := m.resource.Path
	switch {
	case field.Type == computekind.Union:
		for _, alternative := range field.Fields {
			if chosen := objectOf(declared)[alternative.Name]; chosen != nil {
				return m.single(alternative, chosen, path+"."+alternative.Name)
			}
		}
	case field.Type == computekind.Reference:
		return linkFor(m.values[path], from)
	case field.Target != "" && !strings.Contains(text(declared), "/"):
		from.Collection, from.Name = field.Collection, text(declared)
		return linkPrefix + from.String()
	case field.Target != "":
		return linkFor(text(declared), from)
	case field.Quoted:
		return text(declared)
	}
	return declared
}

func (m *merger) entries(declared, live object, at place) object {
	merged := object{}
	if at.listed {
		maps.Copy(merged, live)
	}
	for _, key := range slices.Sorted(maps.Keys(declared)) {
		here := at
		if here.path += "." + key; m.ignores(here) {
			continue
		}
		if merged[key] = declared[key]; live[key] == nil || text(live[key]) != text(declared[key]) {
			m.note(here, live[key], declared[key])
		}
	}
	return merged
}

// secret compares hashes, and shows neither.
func (m *merger) secret(liveHash string, at place) any {
	value, known := m.secrets[at.path]
	if !known {
		m.unverified = append(m.unverified, at.path)
		return nil
	}
	if sum := sha256.Sum256([]byte(value)); liveHash == "" {
		m.note(at, nil, manifest.Masked)
	} else if !strings.EqualFold(liveHash, hex.EncodeToString(sum[:])) {
		m.note(at, manifest.Masked, "(hidden, and different)")
	}
	return value
}

// derive adds what follows from the declared members, and Config Connector's defaults for an object that is new.
func (m *merger) derive(field *computekind.Field, spec, live, mine object, at place) {
	for _, member := range field.Fields {
		inner := objectOf(mine[member.API])
		declared := spec[member.Name] != nil && inner != nil
		switch fallback := member.Defaults[m.resource.Path.Level]; {
		case fallback != nil && live == nil && spec[member.Name] == nil:
			if member.DefaultsUnder == "" || mine[schemeField] == member.DefaultsUnder {
				put(mine, member, fallback)
			}
		case declared && member.Switch != "" && inner[member.Switch] == nil:
			here := at.below(member)
			if switched := here.below(member.Member(member.Switch)); m.ignores(switched) {
				continue
			}
			if inner[member.Switch] = true; objectOf(live[member.API])[member.Switch] != true {
				m.note(here, "off", "on")
			}
		case declared && member.Selects != "":
			if mine[typeField] = member.Selects; live[typeField] != member.Selects {
				m.note(at.below(member), live[typeField], member.Selects)
			}
		}
	}
}

// The fields that a member's Selects sets, and that its DefaultsUnder reads.
const (
	typeField   = "type"
	schemeField = "loadBalancingScheme"
)
