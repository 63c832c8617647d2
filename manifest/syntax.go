package manifest

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

const (
	renderFirst     = "if this is a template, render it first, as in: helm template CHART | hawser apply -f -"
	useHelmTemplate = "this is part of Helm's report on a release; use helm template, or helm get manifest"
)

var (
	yamlFailure = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)$`)
	// countsFromZero matches the errors for which the library gives a line number that is one too low.
	countsFromZero = regexp.MustCompile(`^did not find expected (key|node content|'-'|','|<document start>)`)
)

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
	if at, known := c.usualSuspect(line, cause); known != "" {
		line, remedy = at, known
	}
	return &fault{c.offset + line, fmt.Sprintf("this is not valid YAML or JSON (%s); %s", shorten(cause), remedy)}
}

// suspect is a common mistake, and how a line shows it.
type suspect struct {
	line   *regexp.Regexp
	remedy string
	// cause, if set, must match the parser's words, because such a line can be harmless.
	cause *regexp.Regexp
}

var suspects = []suspect{
	{line: regexp.MustCompile(`[\x00-\x08\x0b-\x1f\x7f-\x9f\x{2028}\x{2029}]`),
		remedy: "remove the invisible control character on this line, which may be a terminal's colour code"},
	{line: regexp.MustCompile(`^ *\t`), remedy: "indent with spaces, not tabs, also on blank lines and comments",
		cause: regexp.MustCompile(`tab character|cannot start any token`)},
	{line: regexp.MustCompile(`^(<{7}|={7}|>{7})( |$)`), remedy: "resolve the merge conflict"},
	{line: regexp.MustCompile(`^[^#]*(\{\{[-. ]|\{%)`), remedy: renderFirst},
	{line: regexp.MustCompile(`^NOTES:$`), remedy: useHelmTemplate},
	{line: regexp.MustCompile("^```"), remedy: "remove the Markdown fence"},
	{line: regexp.MustCompile(`^[^#:]*<<-? ?['"]?EOF|^EOF$`), remedy: "remove the shell command around the manifest"},
	{line: regexp.MustCompile(`(?i)^<(!doctype|html)`), remedy: "this is a web page; download the raw file"},
	{line: regexp.MustCompile(`^ *\x{a0}|^[^#]*:\x{a0}`), remedy: "replace the no-break spaces on this line with plain ones"},
	{line: regexp.MustCompile(`^\s*//`), remedy: "remove the // comment"},
	{line: regexp.MustCompile(`^( +---|--|-{4,}|[–—]+-?) *$`), remedy: "separate documents with exactly ---, at the start of a line"},
	{line: regexp.MustCompile(`^[^#]*[:-] +[\[{][^"'#]*\$\{`), remedy: "inside [ ] or { }, quote a value that holds ${NAME}"},
	{line: regexp.MustCompile(`^ *\w+:[^\s:]+$`), remedy: "put a space after the colon",
		cause: regexp.MustCompile(`expected ':'|mapping values`)},
}

// usualSuspect looks for a common mistake. The parser names the line where the enclosing value starts, or the one
// after a line that it took for plain text, so the search starts just before that.
func (c chunk) usualSuspect(from int, cause string) (number int, remedy string) {
	if c.startsWithAny("{[/<") {
		from = 0
	}
	for line := range strings.Lines(c.text) {
		if number++; number < from-1 {
			continue
		}
		for _, s := range suspects {
			if (s.cause == nil || s.cause.MatchString(cause)) && s.line.MatchString(strings.TrimSuffix(line, "\n")) {
				return number, s.remedy
			}
		}
	}
	return 0, ""
}
