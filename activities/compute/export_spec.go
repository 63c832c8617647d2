package compute

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/internal/inventory"
	"github.com/hawser-dev/hawser/manifest/computekind"
)

// drafter turns one live resource into a spec. It is the reverse of merger.
type drafter struct {
	listed
	inventory.Draft
	kind         *computekind.Kind
	names        inventory.Names
	reserved     map[reservation][]string
	withBackends bool
	err          error
}

func (d *drafter) draft() (inventory.Draft, error) {
	if !slices.Contains(d.kind.Levels, d.path.Level) {
		return inventory.Draft{}, fmt.Errorf("a %s cannot have the location %s", d.kind.Name, d.path.Location)
	}
	d.Spec = d.object(d.kind.Spec, d.body, place{pattern: "spec"})
	if !d.kind.Unlocated && (!d.kind.LocationOptional || d.path.Level != computekind.Global) {
		d.Spec["location"] = d.path.Location
	}
	if at(d.body, "securitySettings.awsV4Authentication") != nil {
		d.Notef("securitySettings.awsV4Authentication is left out: it holds a key that cannot be read back")
	}
	return d.Draft, d.err
}

func (d *drafter) object(field *computekind.Field, live object, within place) object {
	spec := object{}
	for _, member := range field.Fields {
		value, here := valueOf(member, live), within.below(member)
		switch {
		case member.Inert || member.Refusal != "" || isOtherSpelling(member, value):
		case member.Type == computekind.Secret:
			if live[member.API+"Sha256"] != nil {
				d.Notef("%s is left out: it is a secret; add it with valueFrom before creating the resource anew", here.pattern)
			}
		case member.Shared && !d.withBackends:
			if len(listOf(value)) > 0 {
				d.Notef("%s is left out, as other writers may own its entries; --with-backends includes it", here.pattern)
			}
		case value == nil:
			if absence := d.absence(member); absence != nil {
				spec[member.Name] = absence
			}
		case !d.isDefault(member, value, here):
			spec[member.Name] = d.member(member, value, here)
		}
	}
	return spec
}

// isOtherSpelling picks one, where two fields of a manifest feed the same field of the API's.
func isOtherSpelling(field *computekind.Field, live any) bool {
	switch field.Name {
	case "enableLogging", "oauth2ClientIdRef", "securityPolicy":
		return true
	case "sslCertificates", "certificateManagerCertificates":
		return strings.Contains(text(live), "/sslCertificates/") != (field.Name == "sslCertificates")
	}
	return false
}

func (d *drafter) member(field *computekind.Field, live any, here place) any {
	if !field.List {
		return d.value(field, live, here)
	}
	entries := slices.Clone(listOf(live))
	if field.Key != nil {
		// The API keeps no order in these.
		slices.SortStableFunc(entries, func(a, b any) int {
			return cmp.Compare(keyOf(field, objectOf(a), 0), keyOf(field, objectOf(b), 0))
		})
	}
	here.listed = true
	for i, entry := range entries {
		entries[i] = d.value(field, entry, here)
	}
	return entries
}

func (d *drafter) value(field *computekind.Field, live any, here place) any {
	switch {
	case field.Type == computekind.Object:
		spec := d.object(field, objectOf(live), here)
		if delete(spec, field.Switch); field.Switch != "" && objectOf(live)[field.Switch] != true {
			spec[field.Switch] = false
		}
		return spec
	case field.Type == computekind.Union && field.Form == computekind.IPAddress:
		if holders := d.reserved[reservationOf(d.path, live)]; len(holders) == 1 && d.names[holders[0]] != "" {
			return object{"addressRef": d.names.Reference(holders[0])}
		}
		return object{"ip": live}
	case field.Type == computekind.Union:
		return d.alternative(field, shortLink(live), here)
	case field.Type == computekind.Reference:
		return d.names.Reference(shortLink(live))
	case field.Target != "":
		return d.bareName(field, shortLink(live))
	case field.Form == computekind.PortRange:
		return normal(field, live)
	case field.AsText:
		return text(live)
	case field.Quoted:
		return json.Number(text(live))
	}
	return live
}

var computeHost = regexp.MustCompile(`^https?://[^/]+/compute/\w+/`)

// shortLink cuts a link to Compute down to its path. Those of other services need their host.
func shortLink(live any) string { return computeHost.ReplaceAllString(text(live), "") }

// alternative finds the member of a union that can name a target.
func (d *drafter) alternative(union *computekind.Field, target string, here place) any {
	collection := path.Base(path.Dir(target))
	for _, field := range union.Fields {
		// A kind is named after its collection, but for the plural's ending.
		stem := strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(field.Target, "Compute"), "y"))
		switch {
		case field.Type == computekind.Reference && strings.HasPrefix(strings.ToLower(collection), stem):
			return object{field.Name: d.names.Reference(target)}
		case field.Type == computekind.Text && !strings.Contains(target, "/"):
			return object{field.Name: target}
		}
	}
	d.err = fmt.Errorf("%s has no way to name %s", here.pattern, target)
	return nil
}

// bareName is for a link that a manifest has as text, where a name means a resource of the same scope.
func (d *drafter) bareName(field *computekind.Field, target string) string {
	beside := api.Path{Project: d.path.Project, Level: d.path.Level, Location: d.path.Location, Collection: field.Collection, Name: path.Base(target)}
	if beside.String() == target && d.names[target] != "" {
		return beside.Name
	}
	return target
}
