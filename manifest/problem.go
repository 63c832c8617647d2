package manifest

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/hawser-dev/hawser/api"
)

// Problem is one thing that is wrong with the input, or worth a warning.
type Problem struct {
	File string
	// Line counts from 1. It is 0 when the problem has no place in the file.
	Line   int
	Object api.Object
	Field  string
	// Message says what is wrong and, after a semicolon, what to do.
	Message string
}

// String gives "file:line: field: message" on one line, without the parts that are unknown.
func (p Problem) String() string {
	var parts []string
	switch {
	case p.File != "" && p.Line > 0:
		parts = append(parts, p.File+":"+strconv.Itoa(p.Line))
	case p.File != "":
		parts = append(parts, p.File)
	}
	if p.Field != "" {
		parts = append(parts, p.Field)
	}
	return printable(strings.Join(append(parts, p.Message), ": "))
}

func joinProblems(problems []Problem, separator string) string {
	lines := make([]string, len(problems))
	for i, problem := range problems {
		lines[i] = problem.String()
	}
	return strings.Join(lines, separator)
}

// fault is a problem that has not yet been tied to a file.
type fault struct {
	line    int
	message string
}

// printable escapes whatever a terminal would act on or hide.
func printable(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return text
	}
	escaped := strconv.Quote(text)
	return strings.ReplaceAll(escaped[1:len(escaped)-1], `\"`, `"`)
}

// shorten bounds how much of a user's text a message repeats.
func shorten(text string) string {
	const most = 120
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

func quote(text string) string { return strconv.Quote(shorten(text)) }

// below gives the path of a field of the mapping at path.
func below(path, key string) string {
	if path == "" {
		return shorten(key)
	}
	return path + "." + shorten(key)
}

func element(path string, index int) string { return fmt.Sprintf("%s[%d]", path, index) }
