package compute

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/internal/gcp"
	"github.com/hawser-dev/hawser/manifest/computekind"
)

// linkPrefix makes a path the link that the API gives back, and that other controllers match letter for letter.
const linkPrefix = "https://www.googleapis.com/compute/v1/"

func objectOf(value any) object {
	found, _ := value.(object)
	return found
}

func listOf(value any) []any {
	found, _ := value.([]any)
	return found
}

// text gives a single value as text, and anything else as JSON.
func text(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	case json.Number:
		return string(value)
	case bool:
		return strconv.FormatBool(value)
	}
	encoded, _ := json.Marshal(value) // it came from JSON
	return string(encoded)
}

// at follows a dotted path.
func at(from object, path string) any {
	key, rest, deeper := strings.Cut(path, ".")
	if deeper {
		return at(objectOf(from[key]), rest)
	}
	return from[key]
}

func setAt(into object, path string, value any) {
	key, rest, deeper := strings.Cut(path, ".")
	if !deeper {
		into[key] = value
		return
	}
	if objectOf(into[key]) == nil {
		into[key] = object{}
	}
	setAt(objectOf(into[key]), rest, value)
}

// pathIn cuts a link down to its path, from "projects/" on.
func pathIn(link string) string {
	if i := strings.Index(link, "/projects/"); i >= 0 && !strings.HasPrefix(link, "projects/") {
		return link[i+1:]
	}
	return link
}

// absolute puts a path that starts at its scope into the referrer's project.
func absolute(link string, from api.Path) string {
	if scope, _, _ := strings.Cut(link, "/"); scope != link && (scope == api.Global || scope == computekind.Regional || scope == computekind.Zonal) {
		return "projects/" + from.Project + "/" + link
	}
	return link
}

// linkFor spells a reference's value for the API. Paths of other services, names and addresses stay as they are.
func linkFor(value string, from api.Path) string {
	path := pathIn(absolute(value, from))
	if parsed, err := api.ParsePath(path); err == nil && parsed.Level != "locations" {
		return linkPrefix + path
	}
	return value
}

// normal gives equal text for the spellings of one single value.
func normal(field *computekind.Field, value any) string {
	spelt := text(value)
	switch {
	case field.Type == computekind.Number:
		// Some of the API's numbers have only 32 bits.
		if number, err := strconv.ParseFloat(spelt, 32); err == nil {
			return strconv.FormatFloat(number, 'f', -1, 32)
		}
	case field.Form == computekind.AnyCase:
		return strings.ToLower(spelt)
	case field.Form == computekind.PortRange:
		if first, last, _ := strings.Cut(spelt, "-"); first == last {
			return first
		}
	case field.Form == computekind.IPAddress:
		if address, known := addressIn(spelt); known {
			return address.String()
		}
	case field.IsLink() || strings.Contains(spelt, ".googleapis.com/") && !field.KeepsEmpty:
		return pathIn(spelt)
	}
	return spelt
}

// addressIn reads an IP address. The API adds a prefix length to some.
func addressIn(value string) (netip.Addr, bool) {
	bare, _, _ := strings.Cut(value, "/")
	address, err := netip.ParseAddr(bare)
	return address, err == nil
}

func equal(field *computekind.Field, a, b any) bool {
	first, second := normal(field, a), normal(field, b)
	return first == second || field.IsLink() && sameButForProjectNumber(first, second)
}

// sameButForProjectNumber allows for services that answer with a project's number, which cannot be checked against its ID.
func sameButForProjectNumber(a, b string) bool {
	first, second := strings.SplitN(a, "/", 3), strings.SplitN(b, "/", 3)
	numeric := func(project string) bool { return strings.Trim(project, "0123456789") == "" }
	return len(first) == 3 && len(second) == 3 && first[2] == second[2] && numeric(first[1]) != numeric(second[1])
}

// says reports whether a live value means more than its absence would.
func says(field *computekind.Field, live any) bool {
	switch value := live.(type) {
	case nil:
		return false
	case []any:
		return len(value) > 0
	case object:
		return field.Type != computekind.Object && len(value) > 0 ||
			slices.ContainsFunc(field.Fields, func(member *computekind.Field) bool { return says(member, value[member.API]) })
	}
	return field.Implied == nil || !equal(field, live, field.Implied)
}

// shown words a value for status.
func shown(value any) string {
	const longest = 200
	if value == "" {
		return `""`
	}
	spelt := []rune(gcp.Brief(strings.ReplaceAll(text(value), linkPrefix, "")))
	if len(spelt) > longest {
		return string(spelt[:longest]) + "…"
	}
	return string(spelt)
}

// digest covers all that a look depends on. It is the same for both versions of the API, and for any order of any list;
// where order has a meaning, the fingerprint covers it.
func digest(kind *computekind.Kind, live object) string {
	if live == nil {
		return ""
	}
	facts := []any{canonical(kind.Spec, live), live["id"], live["fingerprint"], live["labels"], live["status"]}
	status := map[string]string{}
	for _, name := range kind.Status {
		status[name] = canonical(&computekind.Field{Type: computekind.Union}, live[name])
	}
	return api.DigestOf(append(facts, status))
}

func canonical(field *computekind.Field, live any) string {
	switch value := live.(type) {
	case []any:
		entries := make([]string, len(value))
		for i, entry := range value {
			entries[i] = canonical(field, entry)
		}
		slices.Sort(entries)
		return "[" + strings.Join(entries, ",") + "]"
	case object:
		if field.Type != computekind.Object {
			break
		}
		var members strings.Builder
		for _, member := range field.Fields {
			if found := value[member.API]; found != nil && !member.Beta && !member.Inert && member.Type != computekind.Secret {
				fmt.Fprintf(&members, "%s:%s,", member.API, canonical(member, found))
			}
		}
		return "{" + members.String() + "}"
	}
	return strconv.Quote(normal(field, live))
}
