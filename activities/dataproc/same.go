package dataproc

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

// isAlias reports whether a value stands for whatever was newest when the cluster was created.
func isAlias(key, declared string) bool {
	switch key {
	case "imageRef":
		return strings.Contains(declared, "/images/family/")
	case "imageVersion", "componentVersion":
		return strings.HasPrefix(declared, "preview") || declared == "latest"
	}
	return false
}

// sameText reports whether the service's spelling of a value means what was declared.
func sameText(key, declared, live string) bool {
	switch key {
	case "imageVersion", "componentVersion":
		return sameVersion(declared, live)
	case "machineType", "acceleratorType", "zone":
		return sameLink(declared, live)
	case "executionTimeout", "idleDeleteTtl", "autoDeleteTtl":
		a, errA := time.ParseDuration(declared)
		b, errB := time.ParseDuration(live)
		return errA == nil && errB == nil && a == b
	case "autoDeleteTime":
		a, errA := time.Parse(time.RFC3339, declared)
		b, errB := time.Parse(time.RFC3339, live)
		return errA == nil && errB == nil && a.Sub(b).Abs() < time.Second
	case "preemptibility", "privateIPv6GoogleAccess", "consumeReservationType", "metricSource":
		return strings.HasSuffix(declared, "_UNSPECIFIED")
	case "localSsdInterface", "minCpuPlatform":
		return strings.EqualFold(declared, live)
	}
	return strings.HasSuffix(key, "Ref") && sameLink(declared, live)
}

// sameVersion takes 2.1 and 2.1-debian11 for 2.1.40-debian11, but not for 2.10.3-debian11.
func sameVersion(declared, live string) bool {
	number, system, _ := strings.Cut(declared, "-")
	liveNumber, liveSystem, _ := strings.Cut(live, "-")
	family := strings.TrimRight(liveSystem, "0123456789")
	return strings.HasPrefix(liveNumber+".", number+".") && (system == "" || system == liveSystem || system == family)
}

var (
	linkHost      = regexp.MustCompile(`^(https:)?//[^/]+/(\w+/\w+/|\w+/)??projects/`)
	projectNumber = regexp.MustCompile(`^projects/[0-9]+/`)
)

// sameLink compares two spellings of a resource: a URL, a path, the end of a path or a bare name.
func sameLink(a, b string) bool {
	a, b = "/"+pathOf(a), "/"+pathOf(b)
	return strings.HasSuffix(a, b) || strings.HasSuffix(b, a)
}

// pathOf drops what cannot be compared: the host, and a project that is given by its number.
func pathOf(link string) string {
	path := projectNumber.ReplaceAllString(linkHost.ReplaceAllString(link, "projects/"), "")
	return strings.Replace("/"+path, "/locations/", "/regions/", 1)[1:]
}

// sameList ignores order, and the entries that the service adds to some lists.
func sameList(key string, declared, live []string) bool {
	within := func(some, all []string) bool {
		return !slices.ContainsFunc(some, func(entry string) bool {
			return !slices.ContainsFunc(all, func(other string) bool {
				return entry == other || key == "machineTypes" && sameLink(entry, other)
			})
		})
	}
	grows := key == "serviceAccountScopes" || key == "optionalComponents" || key == "metricOverrides"
	return within(declared, live) && (grows || within(live, declared))
}
