// Command generate writes what follows from the table of Compute kinds: what Google's discovery documents say of
// their collections, and their list for package api, which cannot import the table.
package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"go/format"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hawser-dev/hawser/manifest/computekind"
)

// outputs gives each file's generator, by its path from package computekind.
var outputs = map[string]func() ([]byte, error){"discovery.gen.go": generateDiscovery, "../../api/kinds.gen.go": generateKinds}

type discovery struct {
	Schemas   map[string]*schema
	Resources map[string]struct{ Methods map[string]method }
}

type schema struct {
	Ref                       string `json:"$ref"`
	Type, Format, Description string
	ReadOnly                  bool
	Enum                      []string
	Items                     *schema
	AdditionalProperties      *schema
	Properties                map[string]*schema
}

type method struct {
	Path       string
	Request    schema
	Parameters map[string]json.RawMessage
}

func main() {
	for path, generate := range outputs {
		source, err := generate()
		if err == nil {
			err = os.WriteFile(path, source, 0o644)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}

func generateKinds() ([]byte, error) {
	out := bytes.NewBufferString("// Code generated from manifest/computekind/table.go by go generate. DO NOT EDIT.\n\n" +
		"package api\n\nvar computeKinds = []Kind{\n")
	for _, kind := range computekind.All() {
		fmt.Fprintf(out, "{%q, Compute, %q, %t},\n", kind.Name, kind.Collection, kind.Labelled)
	}
	out.WriteString("}\n")
	return format.Source(out.Bytes())
}

func read(version string) (document discovery, err error) {
	module, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "google.golang.org/api").Output()
	if err != nil {
		return document, fmt.Errorf("find google.golang.org/api: %w", err)
	}
	data, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(module)), "compute", version, "compute-api.json"))
	if err != nil {
		return document, err
	}
	return document, json.Unmarshal(data, &document)
}

type generator struct {
	stable, beta discovery
	// objects holds the source of each schema's properties.
	objects map[string]string
}

func generateDiscovery() ([]byte, error) {
	stable, stableErr := read("v1")
	beta, betaErr := read("v0.beta")
	if err := cmp.Or(stableErr, betaErr); err != nil {
		return nil, err
	}
	g := generator{stable, beta, map[string]string{}}
	var out bytes.Buffer
	out.WriteString("// Code generated from Google's discovery documents by go generate. DO NOT EDIT.\n\n" +
		"package computekind\n\nvar collections = map[string]collection{\n")
	for _, kind := range computekind.All() {
		if err := g.collection(&out, kind.Collection); err != nil {
			return nil, fmt.Errorf("%s: %w", kind.Name, err)
		}
	}
	out.WriteString("}\n\nvar objects = map[string][]property{\n")
	for _, name := range slices.Sorted(maps.Keys(g.objects)) {
		fmt.Fprintf(&out, "%q: {\n%s},\n", name, g.objects[name])
	}
	out.WriteString("}\n")
	return format.Source(out.Bytes())
}

var insertPath = regexp.MustCompile(`^projects/\{project\}/(?:global|(regions|zones)/\{\w+\})/(\w+)$`)

func (g generator) collection(out *bytes.Buffer, name string) error {
	var root string
	levels, names := map[string]map[string]method{}, map[string]string{}
	for apiName, resource := range g.stable.Resources {
		if found := insertPath.FindStringSubmatch(resource.Methods["insert"].Path); found != nil && found[2] == name {
			root, levels[found[1]], names[found[1]] = resource.Methods["insert"].Request.Ref, resource.Methods, apiName
		}
	}
	if root == "" {
		return fmt.Errorf("the Compute API has no collection %q; spell it as in a resource's selfLink", name)
	}
	g.object(root, g.beta.Schemas[root], g.stable.Schemas[root])
	fmt.Fprintf(out, "%q: {object: %q, names: %#v, levels: map[string]map[string]Method{\n", name, root, names)
	for _, level := range slices.Sorted(maps.Keys(levels)) {
		fmt.Fprintf(out, "%q: {\n", level)
		for _, verb := range slices.Sorted(maps.Keys(levels[level])) {
			if verb == "patch" || strings.HasPrefix(verb, "set") && verb != "setIamPolicy" {
				fmt.Fprintf(out, "%q: {%s},\n", verb, g.method(verb, levels[level][verb]))
			}
		}
		out.WriteString("},\n")
	}
	out.WriteString("}},\n")
	return nil
}

func (g generator) method(verb string, m method) string {
	parts := []string{fmt.Sprintf("Verb: %q", verb)}
	if body := g.stable.Schemas[m.Request.Ref].Properties; len(body) == 1 {
		parts = append(parts, fmt.Sprintf("Argument: %q", slices.Collect(maps.Keys(body))[0]))
	}
	if strings.Count(m.Path, "/") == 4 && verb != "patch" {
		parts = append(parts, "Unscoped: true")
	}
	if m.Parameters["requestId"] == nil {
		parts = append(parts, "NoRequestID: true")
	}
	return strings.Join(parts, ", ")
}

var oneWay = regexp.MustCompile(`(?i)^\[?(output|input)[ -]only`)

// object describes the beta form of a schema, which includes the stable one.
func (g generator) object(name string, beta, stable *schema) {
	if _, done := g.objects[name]; done {
		return
	}
	g.objects[name] = ""
	var out strings.Builder
	for _, key := range slices.Sorted(maps.Keys(beta.Properties)) {
		var counterpart *schema
		if stable != nil {
			counterpart = stable.Properties[key]
		}
		if parts := g.property(name+"."+key, beta.Properties[key], counterpart); parts != nil {
			fmt.Fprintf(&out, "{name: %q, %s},\n", key, strings.Join(parts, ", "))
		}
	}
	g.objects[name] = out.String()
}

// property gives nil for a value that no manifest can hold.
func (g generator) property(name string, beta, stable *schema) (parts []string) {
	note := func(holds bool, part string) {
		if holds {
			parts = append(parts, part)
		}
	}
	unsettable := beta.ReadOnly || oneWay.MatchString(beta.Description)
	note(unsettable, "oneWay: true")
	note(stable == nil, "beta: true")
	if beta.Items != nil {
		parts, beta = append(parts, "list: true"), beta.Items
		if stable != nil {
			stable = stable.Items
		}
	}
	if beta.Ref != "" {
		name, beta, stable = beta.Ref, g.beta.Schemas[beta.Ref], g.stable.Schemas[beta.Ref]
	}
	switch {
	case beta.Type == "object" && unsettable:
		return nil
	case beta.AdditionalProperties != nil && beta.AdditionalProperties.Type == "string":
		return append(parts, "typ: Map")
	case beta.Properties != nil:
		g.object(name, beta, stable)
		return append(parts, "typ: Object", fmt.Sprintf("object: %q", name))
	case beta.Type == "string" && strings.HasSuffix(beta.Format, "int64"):
		return append(parts, "typ: Integer", "quoted: true")
	case beta.Type == "string":
		note(beta.Enum != nil && !unsettable, fmt.Sprintf("enum: %q", strings.Join(beta.Enum, " ")))
		return append(parts, "typ: Text")
	case beta.Type == "object":
		return nil
	}
	return append(parts, "typ: "+strings.ToUpper(beta.Type[:1])+beta.Type[1:])
}
