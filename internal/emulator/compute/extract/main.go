// Command extract writes schemas.json: the shapes of the request bodies that the emulator takes, from the discovery
// documents in Google's client module.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hawser-dev/hawser/internal/emulator/compute"
)

const output = "schemas.json"

var outputOnly = regexp.MustCompile(`(?i)^\[?output only`)

func main() {
	text, err := generate()
	if err == nil {
		err = os.WriteFile(output, text, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func generate() ([]byte, error) {
	module, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "google.golang.org/api").Output()
	if err != nil {
		return nil, fmt.Errorf("finding google.golang.org/api: %w", err)
	}
	var lines []string
	for version, folder := range map[string]string{"v1": "v1", "beta": "v0.beta"} {
		kept, err := extract(filepath.Join(strings.TrimSpace(string(module)), "compute", folder, "compute-api.json"))
		if err != nil {
			return nil, err
		}
		for name, s := range kept {
			text, err := json.Marshal(s)
			if err != nil {
				return nil, err
			}
			lines = append(lines, fmt.Sprintf("%q:%s", version+"/"+name, text))
		}
	}
	slices.Sort(lines)
	return []byte("{\n" + strings.Join(lines, ",\n") + "\n}\n"), nil
}

// extract returns the schemas that the request bodies reach, without their prose.
func extract(path string) (map[string]*compute.Shape, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var document struct{ Schemas map[string]*compute.Shape }
	if err := json.Unmarshal(data, &document); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	kept := map[string]*compute.Shape{}
	var visit func(*compute.Shape)
	visit = func(s *compute.Shape) {
		if s == nil {
			return
		}
		s.ReadOnly, s.Description = s.ReadOnly || outputOnly.MatchString(s.Description), ""
		if s.Ref != "" && kept[s.Ref] == nil {
			kept[s.Ref] = document.Schemas[s.Ref]
			visit(kept[s.Ref])
		}
		visit(s.Items)
		visit(s.Values)
		for _, property := range s.Properties {
			visit(property)
		}
	}
	for _, name := range compute.RequestSchemas() {
		if document.Schemas[name] == nil {
			return nil, fmt.Errorf("%s has no schema %s", path, name)
		}
		visit(&compute.Shape{Ref: name})
	}
	return kept, nil
}
