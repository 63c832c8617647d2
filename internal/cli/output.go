package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	yamlv3 "go.yaml.in/yaml/v3"
	"sigs.k8s.io/yaml"

	"github.com/hawser-dev/hawser/api"
)

// outputFormat is the value of -o.
type outputFormat string

const (
	formatTable outputFormat = "table"
	formatJSON  outputFormat = "json"
	formatYAML  outputFormat = "yaml"
)

var outputFormats = []string{string(formatTable), string(formatJSON), string(formatYAML)}

func (f *outputFormat) String() string { return string(*f) }
func (f *outputFormat) Type() string   { return "format" }

func (f *outputFormat) Set(text string) error {
	if !slices.Contains(outputFormats, text) {
		return errors.New("choose table, json or yaml")
	}
	*f = outputFormat(text)
	return nil
}

// rawControl matches what encoding/json leaves as it is, though a terminal obeys it and YAML refuses it.
var rawControl = regexp.MustCompile(`[\x{7f}-\x{9f}\x{202a}-\x{202e}\x{2066}-\x{2069}\x{feff}\x{fffe}\x{ffff}]`)

// printData writes a value as JSON or YAML, as -o asks.
func (a *app) printData(value any) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	encoded := escapeControls([]byte(text.String()))
	var err error
	if a.output == formatYAML {
		if encoded, err = toYAML(encoded); err != nil {
			return err
		}
	}
	_, err = a.Out.Write(encoded)
	return err
}

func escapeControls(text []byte) []byte {
	return rawControl.ReplaceAllFunc(text, func(control []byte) []byte {
		r, _ := utf8.DecodeRune(control)
		return fmt.Appendf(nil, `\u%04x`, r)
	})
}

// toYAML escapes the marks that turn text around, which the library writes raw. Only double quotes allow an escape.
func toYAML(data []byte) ([]byte, error) {
	text, err := yaml.JSONToYAML(data)
	if err != nil || !rawControl.Match(text) {
		return text, err
	}
	var root yamlv3.Node
	if err := yamlv3.Unmarshal(text, &root); err != nil {
		return nil, err
	}
	quoteControls(&root)
	text, err = yamlv3.Marshal(&root)
	return escapeControls(text), err
}

func quoteControls(node *yamlv3.Node) {
	if rawControl.MatchString(node.Value) {
		node.Style = yamlv3.DoubleQuotedStyle
	}
	for _, child := range node.Content {
		quoteControls(child)
	}
}

// printReport writes the results to Out, and the warnings and the tally to Err.
func (a *app) printReport(report api.Report) error {
	return a.printReportAs(report, writeResults)
}

func (a *app) printReportAs(report api.Report, table func(io.Writer, []api.Result) error) error {
	for _, warning := range report.Warnings {
		a.notef("Warning: %s", warning)
	}
	if a.output != formatTable {
		if report.Results == nil {
			report.Results = []api.Result{}
		}
		return a.printData(report)
	}
	if err := table(a.Out, report.Results); err != nil {
		return err
	}
	if len(report.Results) > 1 {
		a.notef("%s", tally(report.Results))
	}
	return nil
}

func writeResults(w io.Writer, results []api.Result) error {
	rows := make([][]string, len(results))
	for i, result := range results {
		rows[i] = resultRow(result)
	}
	return writeTable(w, rows)
}

func resultRow(result api.Result) []string {
	row := []string{resultName(result), string(result.Outcome)}
	if why := explain(result.Reason, result.Message); why != "" {
		row = append(row, why)
	}
	return row
}

func resultName(result api.Result) string {
	if result.Object == (api.Object{}) {
		return cmp.Or(result.ID, "-")
	}
	if result.Namespace == "" {
		return result.Kind + "/" + result.Name
	}
	return result.String()
}

// explain joins a reason and its message. That all is well needs no saying.
func explain(reason api.Reason, message string) string {
	switch {
	case reason == "" || reason == api.ReasonUpToDate:
		return message
	case message == "":
		return string(reason)
	}
	return string(reason) + ": " + message
}

// tally gives a line such as "2 created, 1 failed".
func tally(results []api.Result) string {
	counts := map[string]int{}
	var order []string
	for _, result := range results {
		outcome := string(result.Outcome)
		if result.Reason == api.ReasonNotReached {
			outcome = "not reached"
		}
		if counts[outcome]++; counts[outcome] == 1 {
			order = append(order, outcome)
		}
	}
	for i, outcome := range order {
		order[i] = fmt.Sprintf("%d %s", counts[outcome], outcome)
	}
	return strings.Join(order, ", ")
}

// finish prints a report and fails unless every result is a success.
func (a *app) finish(report api.Report) error {
	if err := a.printReport(report); err != nil {
		return err
	}
	if !report.Succeeded() {
		return &failure{code: exitFailed}
	}
	return nil
}
