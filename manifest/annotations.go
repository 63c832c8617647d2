package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/hawser-dev/hawser/api"
)

const (
	lastAppliedAnnotation   = "kubectl.kubernetes.io/last-applied-configuration"
	stateIntoSpecAnnotation = api.KCCPrefix + "state-into-spec"
)

// annotationRule describes one annotation that Hawser knows.
type annotationRule struct {
	// applies is nil for an annotation of every kind.
	applies func(api.Kind) bool
	// normalise checks a value and gives its usual spelling. Nil takes any value.
	normalise func(kind api.Kind, value string) (string, error)
	// inert annotations change nothing, and are dropped so that a dump equals the file that it came from.
	inert bool
}

var annotationRules = map[string]annotationRule{
	api.AnnotationProjectID:         {normalise: checkedBy(checkProject)},
	api.AnnotationDeletionPolicy:    {normalise: choice("abandon", "delete", "none")},
	api.AnnotationOnDelete:          {applies: isJob, normalise: choice("drain", "cancel")},
	api.AnnotationSkipWait:          {applies: isJob, normalise: normaliseBoolean},
	api.AnnotationReconcileInterval: {normalise: normaliseSeconds},
	api.AnnotationUnreadableFields:  {normalise: checkedBy(checkJSONObject)},

	stateIntoSpecAnnotation:                                 {inert: true, normalise: choice("absent", "merge")},
	api.KCCPrefix + "management-conflict-prevention-policy": {inert: true, normalise: choice("none", "resource")},
	api.KCCPrefix + "observed-secret-versions":              {inert: true},
	api.KCCPrefix + "unmanaged":                             {inert: true},
	api.KCCPrefix + "blueprint":                             {inert: true},
	api.KCCPrefix + "supports-ssa":                          {inert: true},
	api.KCCPrefix + "last-changed-cookie":                   {inert: true},
	api.KCCPrefix + "reconciler":                            {inert: true},
	api.KCCPrefix + "folder-id":                             {inert: true},
	api.KCCPrefix + "organization-id":                       {inert: true},

	api.AnnotationIfExists:       {normalise: normaliseIfExists},
	api.AnnotationJobID:          {applies: isJob, normalise: checkedBy(jobIDRule.check)},
	api.AnnotationUpdateStrategy: {applies: isJob, normalise: choice("in-place", "drain-and-relaunch")},
	api.AnnotationDrainTimeout:   {applies: isJob, normalise: normaliseDrainTimeout},
	api.AnnotationRestart:        {applies: isJob, normalise: choice("never", "on-failure", "always")},
	api.AnnotationLabels:         {normalise: choice("managed", "none")},
	api.AnnotationIgnoreFields:   {normalise: checkIgnoredFields},
	api.AnnotationBackends:       {applies: hasBackends, normalise: choice("shared", "exclusive")},
	api.AnnotationStopped:        {applies: isJob, normalise: normaliseBoolean},
	api.AnnotationPaused:         {normalise: normaliseBoolean},

	api.AnnotationDecommissionTimeout: {applies: isCluster, normalise: checkedBy(checkDecommissionTimeout)},
}

// bookkeepingPrefixes start the annotations that tools write for themselves.
var bookkeepingPrefixes = []string{
	"kubectl.kubernetes.io/", "alpha." + api.KCCPrefix, "config.kubernetes.io/", "internal.config.kubernetes.io/",
	"config.k8s.io/", "internal.kpt.dev/", "configmanagement.gke.io/", "configsync.gke.io/", "meta.helm.sh/",
	"argocd.argoproj.io/tracking-id", "kustomize.toolkit.fluxcd.io/checksum",
}

var jobIDRule = rule{
	"a Dataflow job ID", regexp.MustCompile(`^[0-9A-Za-z][-\w]*$`), 128,
	"copy it from the job's page; it looks like 2026-01-31_08_00_00-1234567890123456789",
}

func isJob(kind api.Kind) bool       { return kind.Service == api.Dataflow }
func hasBackends(kind api.Kind) bool { return kind.Collection == "backendServices" }

// CheckAnnotation checks one annotation for a managed kind. Those of other tools need only a well-formed key.
func CheckAnnotation(kind, key, value string) error {
	managed, found := api.KindNamed(kind)
	if !found {
		return fmt.Errorf("%s is not a kind that Hawser manages", quote(kind))
	}
	if _, err := normaliseAnnotation(managed, key, value); err != nil {
		return fmt.Errorf("annotation %s: %w", quote(key), err)
	}
	return nil
}

func normaliseAnnotation(kind api.Kind, key, value string) (string, error) {
	known, found := annotationRules[key]
	switch {
	case !found:
		return value, checkUnknownAnnotation(key)
	case known.applies != nil && !known.applies(kind):
		return "", fmt.Errorf("this does not apply to a %s; remove it", kind.Name)
	case known.normalise == nil:
		return value, nil
	}
	return known.normalise(kind, value)
}

var annotationKeys = slices.Sorted(maps.Keys(annotationRules))

// checkUnknownAnnotation refuses near misses too, because a misspelt deletion-policy would delete.
func checkUnknownAnnotation(key string) error {
	prefix, name, _ := strings.Cut(key, "/")
	ours := closest(prefix+"/", []string{api.HawserPrefix, api.KCCPrefix})
	switch {
	case name != "" && (prefix == "hawser" || strings.HasPrefix(prefix, "hawser.")):
		ours = api.HawserPrefix
	case resemblesKCCDomain(prefix):
		ours = api.KCCPrefix
	case api.KCCPrefix+key == api.AnnotationDeletionPolicy:
		ours, name = api.KCCPrefix, key
	}
	if ours == "" {
		if len(validation.IsQualifiedName(strings.ToLower(key))) > 0 {
			return errors.New("this is not an annotation key; " + keyRemedy)
		}
		return nil
	}
	var names, hawserNames []string
	for _, known := range annotationKeys {
		_, knownName, _ := strings.Cut(known, "/")
		names = append(names, knownName)
		if strings.HasPrefix(known, api.HawserPrefix) {
			hawserNames = append(hawserNames, knownName)
		}
	}
	if match := closest(name, names); match != "" {
		return fmt.Errorf("unknown annotation; did you mean %q?", annotationKeys[slices.Index(names, match)])
	}
	if ours == api.HawserPrefix {
		return fmt.Errorf("unknown annotation; after %s, %s", api.HawserPrefix, suggest(name, hawserNames))
	}
	return nil
}

// resemblesKCCDomain is true of Config Connector's domain with a part left out, or with an API group in its place.
func resemblesKCCDomain(domain string) bool {
	parts := strings.Split(domain, ".")
	return domain == "cloud.google.com" || slices.Contains(parts, "cnrm") && parts[0] != "alpha"
}

// annotations gives the document's annotations in their usual spelling, without those that are only noise.
func (d *document) annotations() map[string]string {
	kind, _ := api.KindNamed(d.object.Kind)
	kept := map[string]string{}
	for _, entry := range d.textEntries("annotations") {
		if slices.ContainsFunc(bookkeepingPrefixes, func(p string) bool { return strings.HasPrefix(entry.key, p) }) {
			continue
		}
		field := below("metadata.annotations", entry.key)
		known, found := annotationRules[entry.key]
		switch value, err := normaliseAnnotation(kind, entry.key, entry.value.text); {
		case err != nil:
			d.fail(entry.line, field, "%v", err)
		case !found && strings.HasPrefix(entry.key, api.KCCPrefix):
			d.warn(entry.line, field, "this has no effect on a %s; remove it", kind.Name)
		case !known.inert && !entry.value.is(null):
			kept[entry.key] = value
		}
		if d.full() {
			break
		}
	}
	return kept
}

// textEntries gives the entries of the labels or the annotations, and reports those that are not text.
func (d *document) textEntries(name string) []member {
	path, from := below("metadata", name), d.root.get("metadata", name)
	if !d.expect(from, mapping, path) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(from.members), func(entry member) bool {
		wrong := entry.value.is(mapping) || entry.value.is(sequence)
		if wrong {
			d.fail(entry.line, below(path, entry.key), "this is %s, but must be text; put it in quotes", entry.value.shape)
		}
		return wrong
	})
}

func checkedBy(check func(string) error) func(api.Kind, string) (string, error) {
	return func(_ api.Kind, value string) (string, error) { return value, check(value) }
}

func choice(values ...string) func(api.Kind, string) (string, error) {
	return checkedBy(func(value string) error { return checkChoice(value, values) })
}

func normaliseBoolean(_ api.Kind, value string) (string, error) {
	parsed, err := parseBoolean(value)
	return strconv.FormatBool(parsed), err
}

func normaliseSeconds(_ api.Kind, value string) (string, error) {
	seconds, err := integerIn(0, math.MaxInt32).parse(value)
	return fmt.Sprint(seconds), err
}

func normaliseIfExists(kind api.Kind, value string) (string, error) {
	if value == string(api.IfExistsReplace) && !isJob(kind) {
		return "", errors.New("only a Dataflow job can be replaced; use acquire or fail")
	}
	return value, checkChoice(value, []string{"acquire", "fail", "replace"})
}

func normaliseDrainTimeout(_ api.Kind, value string) (string, error) {
	if duration, err := time.ParseDuration(value); value != "none" && (err != nil || duration <= 0) {
		return "", fmt.Errorf("%s is not a duration above zero; write one such as 90s, 30m or 2h, or none", quote(value))
	}
	return value, nil
}

func checkJSONObject(value string) error {
	var object map[string]json.RawMessage
	if json.Unmarshal([]byte(value), &object) != nil {
		return errors.New("this is not a JSON object; restore what Config Connector wrote, or remove the annotation")
	}
	return nil
}

func checkIgnoredFields(kind api.Kind, value string) (string, error) {
	for _, path := range api.ParseFieldList(value) {
		if remedy := kindSchemas[kind.Name].spec.findPath(strings.TrimPrefix(path, "spec.")); remedy != "" {
			return "", fmt.Errorf("a %s has no field %s; %s", kind.Name, quote(path), remedy)
		}
	}
	return value, nil
}
