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
)

var roots = strings.Fields(`
	Address BackendService Firewall ForwardingRule HealthCheck NetworkEndpointGroup UrlMap
	TargetGrpcProxy TargetHttpProxy TargetHttpsProxy TargetTcpProxy
	GlobalSetLabelsRequest NetworkEndpointGroupsAttachEndpointsRequest SecurityPolicyReference SslPolicyReference
	TargetHttpsProxiesSetCertificateMapRequest TargetHttpsProxiesSetQuicOverrideRequest
	TargetHttpsProxiesSetSslCertificatesRequest TargetReference TargetTcpProxiesSetBackendServiceRequest
	TargetTcpProxiesSetProxyHeaderRequest UrlMapReference UrlMapsValidateRequest`)

var outputOnly = regexp.MustCompile(`(?i)^\[?output only`)

type shape struct {
	Ref         string            `json:"$ref,omitempty"`
	Type        string            `json:"type,omitempty"`
	Format      string            `json:"format,omitempty"`
	Enum        []string          `json:"enum,omitempty"`
	Items       *shape            `json:"items,omitempty"`
	Values      *shape            `json:"additionalProperties,omitempty"`
	Properties  map[string]*shape `json:"properties,omitempty"`
	ReadOnly    bool              `json:"readOnly,omitempty"`
	Description string            `json:"description,omitempty"`
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	module, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "google.golang.org/api").Output()
	if err != nil {
		return fmt.Errorf("finding google.golang.org/api: %w", err)
	}
	var lines []string
	for version, folder := range map[string]string{"v1": "v1", "beta": "v0.beta"} {
		kept, err := extract(filepath.Join(strings.TrimSpace(string(module)), "compute", folder, "compute-api.json"))
		if err != nil {
			return err
		}
		for name, s := range kept {
			text, err := json.Marshal(s)
			if err != nil {
				return err
			}
			lines = append(lines, fmt.Sprintf("%q:%s", version+"/"+name, text))
		}
	}
	slices.Sort(lines)
	return os.WriteFile("schemas.json", []byte("{\n"+strings.Join(lines, ",\n")+"\n}\n"), 0o644)
}

// extract returns the schemas that the roots reach, without their prose.
func extract(path string) (map[string]*shape, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var document struct{ Schemas map[string]*shape }
	if err := json.Unmarshal(data, &document); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	kept := map[string]*shape{}
	var visit func(*shape)
	visit = func(s *shape) {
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
	for _, name := range roots {
		if document.Schemas[name] == nil {
			return nil, fmt.Errorf("%s has no schema %s", path, name)
		}
		visit(&shape{Ref: name})
	}
	return kept, nil
}
