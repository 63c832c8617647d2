package worker

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const largestQuotaFile = 1 << 20

var (
	projectID  = regexp.MustCompile(`^[a-z][-a-z0-9.:]*$`)
	yamlPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)
)

// ReadQuota reads the value of --quota: "default", "off", or the path of a YAML or JSON file of limits.
func ReadQuota(setting string) (Quota, error) {
	switch setting {
	case "", "default":
		return Quota{}, nil
	case "off":
		return Quota{Off: true}, nil
	}
	file, err := os.Open(setting)
	if err != nil {
		return Quota{}, fmt.Errorf("the quota must be default, off or a file: %w", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), largestQuotaFile+1))
	if err != nil {
		return Quota{}, fmt.Errorf("the quota must be default, off or a file: %w", err)
	}
	if len(text) > largestQuotaFile {
		return Quota{}, fmt.Errorf("%s: a quota file may hold 1 MiB at most", setting)
	}
	quota, err := parseQuota(text)
	if err != nil {
		return Quota{}, fmt.Errorf("%s:%w", setting, err)
	}
	return quota, nil
}

// parseQuota's errors begin with "line:column:".
func parseQuota(text []byte) (Quota, error) {
	documents, err := parseYAML(text)
	switch {
	case err != nil:
		return Quota{}, locateSyntaxError(text, err)
	case len(documents) == 0:
		return Quota{}, errors.New("1:1: the file is empty; give it limits or projects, or use the quota \"default\"")
	case len(documents) > 1:
		return Quota{}, at(documents[1], errors.New("a second document starts here; put all the limits in one"))
	}
	quota := Quota{Projects: map[string]map[string]int{}}
	err = eachEntry(documents[0], "limits: or projects:", func(key, value *yaml.Node) (err error) {
		switch key.Value {
		case "limits":
			quota.Limits, err = parseLimits(value)
			return err
		case "projects":
			return eachEntry(value, "PROJECT: and its limits", func(key, value *yaml.Node) (err error) {
				if !projectID.MatchString(key.Value) {
					return at(key, fmt.Errorf("%.60q is not a project ID; use the ID, not the name or number", key.Value))
				}
				quota.Projects[key.Value], err = parseLimits(value)
				return err
			})
		}
		return at(key, fmt.Errorf("unknown field %.60q; quotas go under limits, or under projects and a project's ID", key.Value))
	})
	return quota, err
}

func parseLimits(node *yaml.Node) (map[string]int, error) {
	limits := map[string]int{}
	return limits, eachEntry(node, "QUOTA: CALLS", func(key, value *yaml.Node) error {
		if err := checkQuotaName(key.Value); err != nil {
			return at(key, err)
		}
		// What is no number reads as zero, which is refused.
		limits[key.Value], _ = strconv.Atoi(value.Value)
		if err := checkLimit(key.Value, limits[key.Value]); err != nil {
			return at(value, err)
		}
		return nil
	})
}

func eachEntry(node *yaml.Node, shape string, visit func(key, value *yaml.Node) error) error {
	if node.Kind != yaml.MappingNode && node.Tag != "!!null" {
		return at(node, fmt.Errorf("expected entries of the form %s", shape))
	}
	lines := map[string]int{}
	for i := 0; i < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		if line, repeated := lines[key.Value]; repeated {
			return at(key, fmt.Errorf("%.60q is already on line %d; keep one", key.Value, line))
		}
		lines[key.Value] = key.Line
		if value.Alias != nil {
			value = value.Alias
		}
		if err := visit(key, value); err != nil {
			return err
		}
	}
	return nil
}

func at(node *yaml.Node, err error) error {
	return fmt.Errorf("%d:%d: %w", node.Line, node.Column, err)
}

// parseYAML gives the documents that hold something.
func parseYAML(text []byte) (documents []*yaml.Node, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, errors.New(yamlPrefix.ReplaceAllString(err.Error(), ""))
		}
		if root := document.Content[0]; root.Tag != "!!null" {
			documents = append(documents, root)
		}
	}
}

// locateSyntaxError points at the start of the line that brings the error about. The parser itself gives no column,
// and often the line of the enclosing value.
func locateSyntaxError(text []byte, cause error) error {
	lines := strings.SplitAfter(string(text), "\n")
	line := sort.Search(len(lines)-1, func(last int) bool {
		_, err := parseYAML([]byte(strings.Join(lines[:last+1], "")))
		return err != nil && err.Error() == cause.Error()
	})
	indent := len(lines[line]) - len(strings.TrimLeft(lines[line], " "))
	return fmt.Errorf("%d:%d: this is not valid YAML or JSON (%.200s); check the quotes and brackets, and indent with spaces", line+1, indent+1, cause.Error())
}
