package compute

import (
	"slices"

	"github.com/hawser-dev/hawser/manifest/computekind"
)

// serviceDefaults is what Compute fills in, by collection and field, where neither a manifest nor Config Connector does.
var serviceDefaults = map[string]string{
	"addresses spec.networkTier":                "PREMIUM",
	"backendServices spec.affinityCookieTtlSec": "0",
	"backendServices spec.sessionAffinity":      "NONE",
	"backendServices spec.timeoutSec":           "30",
	"firewalls spec.direction":                  "INGRESS",
	"firewalls spec.priority":                   "1000",
	"forwardingRules spec.ipProtocol":           "TCP",
	"forwardingRules spec.networkTier":          "PREMIUM",
	"targetHttpsProxies spec.tlsEarlyData":      "DISABLED",
}

// serviceDefault adds the defaults that depend on another field.
func (d *drafter) serviceDefault(here place) (value string, known bool) {
	key, internal := d.path.Collection+" "+here.pattern, d.body[schemeField] == "INTERNAL"
	switch key {
	case "addresses spec.purpose":
		return "GCE_ENDPOINT", d.body["addressType"] == "INTERNAL"
	case "backendServices spec.portName":
		return "http", !internal && d.body["protocol"] == "HTTP"
	case "backendServices spec.protocol":
		if internal {
			return "TCP", true
		}
		return "HTTP", true
	}
	value, known = serviceDefaults[key]
	return value, known
}

// kccDefault is what a create sends for a field that the manifest omits, or nil.
func (d *drafter) kccDefault(field *computekind.Field) any {
	if field.DefaultsUnder != "" && d.body[schemeField] != field.DefaultsUnder {
		return nil
	}
	return field.Defaults[d.path.Level]
}

// absence gives what to write for a field that the resource lacks, and that a create would otherwise set.
func (d *drafter) absence(field *computekind.Field) any {
	fallback := d.kccDefault(field)
	if fallback == nil || !says(field, fallback) || field.Implied == "" && !field.KeepsEmpty {
		return nil
	}
	return field.Implied
}

// offWhenAbsent is the objects that mean nothing while all their members are off.
var offWhenAbsent = []string{"spec.logConfig", "spec.iap", "spec.subsetting"}

// isDefault reports whether a manifest that omits the value creates the same resource.
func (d *drafter) isDefault(field *computekind.Field, live any, here place) bool {
	if fallback := d.kccDefault(field); fallback != nil && field.Type != computekind.Object {
		return equal(field, live, fallback)
	}
	if fallback, known := d.serviceDefault(here); known {
		return equal(field, live, fallback)
	}
	if says(field, live) {
		return false
	}
	switch {
	case field.List:
		return true
	case field.Type == computekind.Object:
		return slices.Contains(offWhenAbsent, here.pattern)
	case field.Type == computekind.Text:
		// In a rule, an empty prefix is a match.
		return !here.listed || !field.KeepsEmpty || field.API == "description"
	case live == false || text(live) == "0":
		// Below the top, many of the service's defaults are true or not 0.
		return here.pattern == "spec."+field.Name || field.API == "nanos"
	}
	return true
}
