package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	listKind    = regexp.MustCompile(`^"?\s*:\s*["']?\w*List\b`)
	yamlFailure = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)$`)
	// countsFromZero matches the errors for which the library gives a line number that is one too low.
	countsFromZero = regexp.MustCompile(`^did not find expected (key|node content|'-'|','|<document start>)`)
)

// parse gives the top-level values of a chunk: one for YAML, and any number for JSON.
func (c chunk) parse() ([]*yaml.Node, *fault) {
	if len(c.text) > maxDocumentBytes && !c.mayHoldSeveral() {
		return nil, &fault{c.offset + 1, tooLargeDocument}
	}
	if c.startsWithAny("{[") {
		values, err := parseJSON(c.text)
		switch {
		case err == nil:
			return values, nil
		case errors.Is(err, errTooDeep):
			return nil, &fault{c.offset + 1, tooDeep}
		}
	}
	var root, further yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(c.text))
	if err := decoder.Decode(&root); err != nil && !errors.Is(err, io.EOF) {
		return nil, c.explain(err)
	}
	// The decoder stops at the end of the first value, and would drop anything after it in silence.
	switch err := decoder.Decode(&further); {
	case err == nil:
		return nil, &fault{c.offset + further.Line, "a second document starts here; put --- on a line of its own before it"}
	case !errors.Is(err, io.EOF):
		return nil, c.explain(err)
	}
	return root.Content, nil
}

func (c chunk) startsWithAny(characters string) bool {
	text := strings.TrimSpace(c.text)
	return text != "" && strings.IndexByte(characters, text[0]) >= 0
}

// mayHoldSeveral tells a list, whose items are measured one by one, from a single document without parsing it.
func (c chunk) mayHoldSeveral() bool {
	if c.startsWithAny("[") || strings.HasPrefix(c.text, "- ") || strings.Contains(c.text, "}\n{") {
		return true
	}
	for after := range strings.SplitSeq(c.text, "kind") {
		if listKind.MatchString(after[:min(len(after), 80)]) {
			return true
		}
	}
	return false
}

// explain turns the parser's error into a line of the file and a remedy.
func (c chunk) explain(err error) *fault {
	line, cause := 1, err.Error()
	if match := yamlFailure.FindStringSubmatch(cause); match != nil {
		line, _ = strconv.Atoi(match[1])
		if cause = match[2]; line == 0 || countsFromZero.MatchString(cause) {
			line++
		}
	}
	if strings.Contains(cause, "max depth") {
		return &fault{c.offset + line, tooDeep}
	}
	remedy := "check the indentation, quotes and brackets from this line on"
	if strings.Contains(cause, "unknown anchor") {
		// The name is left out because it may be an unquoted password.
		cause, remedy = "an alias has no anchor", "define it earlier in this document, or quote a value that starts with *"
	}
	if at, known := c.usualSuspect(line); known != "" {
		line, remedy = at, known
	}
	return &fault{c.offset + line, fmt.Sprintf("this is not valid YAML or JSON (%s); %s", shorten(cause), remedy)}
}

var variableInFlow = regexp.MustCompile(`[:-] +[\[{][^"'#]*\$\{`)

// usualSuspect looks for a common mistake. The parser names the line where the enclosing value starts, so the mistake
// is on that line or a later one.
func (c chunk) usualSuspect(from int) (int, string) {
	number := 0
	for line := range strings.Lines(c.text) {
		number++
		switch {
		case !hasContent(line) || number < from && !c.startsWithAny("{[/"):
		case strings.HasPrefix(strings.TrimLeft(line, " "), "\t") && !c.startsWithAny("{["):
			return number, "indent with spaces, not tabs"
		case strings.Contains(line, "{{ ") || strings.Contains(line, "{{-"):
			return number, renderFirst
		case strings.HasPrefix(line, "```"):
			return number, "remove the Markdown fence"
		case strings.Contains(line, ":\u00a0") || strings.HasPrefix(strings.TrimLeft(line, " "), "\u00a0"):
			return number, "replace the no-break spaces on this line with plain ones"
		case strings.HasPrefix(strings.TrimSpace(line), "//"):
			return number, "remove the // comment"
		case variableInFlow.MatchString(line):
			return number, "inside [ ] or { }, quote a value that holds ${NAME}"
		}
	}
	return 0, ""
}

const renderFirst = "if this is a template, render it first, as in: helm template CHART | hawser apply -f -"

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
