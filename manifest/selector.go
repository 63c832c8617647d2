package manifest

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/labels"
)

const maxSelectorBytes = 16 << 10

// Selector is a Kubernetes label selector. The zero value matches everything.
type Selector struct {
	parsed labels.Selector
}

// ParseSelector reads a selector such as "team=data,tier in (web,batch),!legacy". Empty text matches everything.
func ParseSelector(text string) (Selector, error) {
	if len(text) > maxSelectorBytes {
		return Selector{labels.Nothing()}, fmt.Errorf("the selector is longer than %d bytes; use fewer terms", maxSelectorBytes)
	}
	// The library takes a NUL for the end of the text, which would widen the selection.
	if at := strings.IndexByte(text, 0); at >= 0 {
		return Selector{labels.Nothing()}, selectorError(text, at, text[at:])
	}
	parsed, err := labels.Parse(text)
	if err != nil {
		at, term := firstBadTerm(text)
		return Selector{labels.Nothing()}, selectorError(text, at, term)
	}
	return Selector{parsed}, nil
}

// Matches reports whether a set of labels meets every term.
func (s Selector) Matches(set map[string]string) bool {
	return s.parsed == nil || s.parsed.Matches(labels.Set(set))
}

// Empty reports whether the selector has no term, and so matches everything.
func (s Selector) Empty() bool { return s.parsed == nil || s.parsed.Empty() }

func selectorError(text string, at int, term string) error {
	return fmt.Errorf("selector %s: at position %d, %s is not a valid term; "+
		"write key=value, key!=value, key, !key, key in (a,b) or key notin (a,b), with commas between terms",
		quote(text), utf8.RuneCountInString(text[:at])+1, quote(term))
}

// firstBadTerm finds where a selector goes wrong, which the library's errors do not say.
func firstBadTerm(text string) (at int, term string) {
	start, inSet := 0, false
	for i := 0; i <= len(text); i++ {
		if i < len(text) && (text[i] != ',' || inSet) {
			inSet = text[i] == '(' || inSet && text[i] != ')'
			continue
		}
		term = strings.TrimLeft(text[start:i], " \t\n")
		if _, err := labels.Parse(term); err != nil || term == "" {
			return i - len(term), term
		}
		start = i + 1
	}
	return 0, text
}
