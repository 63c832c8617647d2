package dataproc

import (
	_ "embed"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// The API does not say which properties the service added, so they are known by name and value.
//
//go:embed export_properties.txt
var addedProperties string

var fixedProperties, sizedProperties = propertiesMarked(" = "), propertiesMarked(" ~ ")

func propertiesMarked(mark string) map[string]string {
	values := map[string]string{}
	for line := range strings.Lines(addedProperties) {
		if key, value, found := strings.Cut(strings.TrimSpace(line), mark); found && !strings.HasPrefix(line, "#") {
			values[key] = value
		}
	}
	return values
}

var (
	digits = regexp.MustCompile(`[0-9]+`)
	// perMachineType starts the copies of a property that the service makes for flexible machines.
	perMachineType = regexp.MustCompile(`^(master|(primary_|secondary_)?worker):[^:]+:`)
	secretKey      = regexp.MustCompile(`(?i)(password|passwd|passphrase|secret|token|credentials?|(api|access|private|secret|account)[-._]?key)$`)
	secretValue    = regexp.MustCompile(`(?i)(password|passwd|secret|token)=|://[^/@\s]+:[^/@\s]+@|PRIVATE KEY-----`)
)

// entries leaves out of a map what the service added, and what looks like a secret.
func (d *drafter) entries(live map[string]string, here string) map[string]any {
	kept, isProperties := map[string]any{}, strings.HasSuffix(here, ".properties")
	var sized []string
	for _, key := range slices.Sorted(maps.Keys(live)) {
		value := live[key]
		fixed, isFixed := fixedProperties[key]
		form, isSized := sizedProperties[perMachineType.ReplaceAllString(key, "")]
		switch {
		case isProperties && isFixed && value == strings.ReplaceAll(fixed, "CLUSTER", d.path.Name):
		case isProperties && isSized && digits.ReplaceAllString(value, "N") == form:
			sized = append(sized, key+"="+value)
		case here != mappingPath && (secretKey.MatchString(key) || secretValue.MatchString(value)):
			d.Notef("%s.%s is left out: it looks like a secret", here, key)
		default:
			kept[key] = value
		}
	}
	if len(sized) > 0 {
		d.Notef("Dataproc works these properties out from the machines, so they are left out; add any that you had set:")
	}
	for _, property := range sized {
		d.Notef("  %s", property)
	}
	return kept
}
