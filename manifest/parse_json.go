package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

var errTooDeep = errors.New(tooDeep)

// jsonParser exists because the YAML parser refuses some JSON: surrogate pairs, long keys and several values in a row.
type jsonParser struct {
	decoder        *json.Decoder
	text           string
	position, line int
}

func parseJSON(text string) ([]*yaml.Node, error) {
	parser := jsonParser{decoder: json.NewDecoder(strings.NewReader(text)), text: text, line: 1}
	parser.decoder.UseNumber()
	var values []*yaml.Node
	for strings.TrimSpace(text[parser.decoder.InputOffset():]) != "" {
		value, err := parser.value(0)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

func (p *jsonParser) value(depth int) (*yaml.Node, error) {
	if depth > maxDepth {
		return nil, errTooDeep
	}
	token, err := p.decoder.Token()
	if err != nil {
		return nil, err
	}
	position := int(p.decoder.InputOffset())
	p.line += strings.Count(p.text[p.position:position], "\n")
	p.position = position
	value := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Line: p.line}
	switch token := token.(type) {
	case nil:
		value.Tag = nullTag
	case json.Delim:
		return value, p.collection(value, token, depth)
	default:
		value.Value = fmt.Sprint(token)
	}
	return value, nil
}

func (p *jsonParser) collection(into *yaml.Node, opening json.Delim, depth int) error {
	into.Kind = yaml.SequenceNode
	if opening == '{' {
		into.Kind = yaml.MappingNode
	}
	for p.decoder.More() {
		child, err := p.value(depth + 1)
		if err != nil {
			return err
		}
		into.Content = append(into.Content, child)
	}
	_, err := p.decoder.Token()
	return err
}
