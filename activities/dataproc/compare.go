package dataproc

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/hawser-dev/hawser/api"
)

// comparison collects where a cluster differs from what its manifest declares.
type comparison struct {
	policy     api.Policy
	changes    []api.Change
	unverified []string
	// known has the digests of the unreadable values that were accepted before, and unread of those seen now.
	known, unread []string
}

// assume takes a value that cannot be read back as equal, unless the manifest has changed it.
func (c *comparison) assume(want value) {
	digest := want.digest()
	if len(c.known) > 0 && !slices.Contains(c.known, digest) {
		c.changes = append(c.changes, api.Change{Path: want.path, Live: "as first declared", Desired: "different"})
		return
	}
	c.unverified, c.unread = append(c.unverified, want.path), append(c.unread, digest)
}

func (c *comparison) compare(want value, live reflect.Value) {
	if c.policy.Ignores(want.path) {
		return
	}
	if live.Kind() == reflect.Pointer {
		if live.IsNil() && want.key == "nodePoolConfig" {
			c.assume(want) // the API takes it and never gives it back
			return
		}
		if live.IsNil() {
			live = reflect.New(live.Type().Elem())
		}
		live = live.Elem()
	}
	switch {
	case want.leaf != nil:
		c.compareLeaf(want, live.Interface())
	case want.items != nil:
		c.compareItems(want, live)
	default:
		for _, field := range want.fields {
			c.compare(field, live.FieldByName(field.field))
		}
	}
}

func (c *comparison) compareItems(want value, live reflect.Value) {
	// The service adds a default node pool where the manifest names none for that role.
	if extra := live.Len() - len(want.items); extra < 0 || extra > 0 && want.key != "nodePoolTarget" {
		c.changes = append(c.changes, api.Change{Path: want.path, Live: entries(live.Len()), Desired: entries(len(want.items))})
		return
	}
	for i, item := range want.items {
		if want.key != "initializationActions" { // the one list whose order means something
			i = c.counterpart(item, live, i)
		}
		c.compare(item, live.Index(i))
	}
}

// counterpart finds the live entry that equals a declared one, or else gives the declared one's own place.
func (c *comparison) counterpart(want value, live reflect.Value, place int) int {
	for i := range live.Len() {
		trial := comparison{policy: c.policy}
		if trial.compare(want, live.Index(i)); len(trial.changes) == 0 {
			return i
		}
	}
	return place
}

func entries(count int) string { return fmt.Sprintf("a list of %d", count) }

func (c *comparison) compareLeaf(want value, live any) {
	same := reflect.DeepEqual(want.leaf, live)
	switch declared := want.leaf.(type) {
	case string:
		if !same && isAlias(want.key, declared) && live != "" {
			c.assume(want)
			return
		}
		same = same || sameText(want.key, declared, live.(string))
	case int64:
		same = same || declared == 0 && zeroIsDefault(want)
	case []string:
		same = sameList(want.key, declared, live.([]string))
	case map[string]string:
		// A user that the manifest no longer maps must lose the service account, so that map is owned whole.
		if want.path != mappingPath {
			c.compareEntries(want, declared, live.(map[string]string))
			return
		}
	}
	if !same {
		c.changes = append(c.changes, api.Change{Path: want.path, Live: shown(live), Desired: shown(want.leaf)})
	}
}

func (c *comparison) compareEntries(want value, declared, live map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(declared)) {
		c.compare(value{path: want.path + "." + key, key: want.key, leaf: declared[key]}, reflect.ValueOf(live[key]))
	}
}

func zeroIsDefault(want value) bool {
	return want.key == "bootDiskSizeGb" || want.key == "tgtLifetimeHours" || strings.HasSuffix(want.path, ".masterConfig.numInstances")
}

func shown(leaf any) string {
	if text, ok := leaf.(string); ok {
		return text
	}
	encoded, _ := json.Marshal(leaf) // numbers, booleans and text always encode
	return strings.TrimPrefix(string(encoded), "null")
}
