package manifest

import (
	"encoding/json"
	"regexp"
	"strings"
)

// Parsing is what takes the time, so input that is far past a limit is recognised from its text alone.

var listKind = regexp.MustCompile(`^"?\s*:\s*["']?\w*List\b`)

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

// countItems counts the items of a large list without the cost of parsing it. It may count too few, never too many.
func (c chunk) countItems() int {
	if len(c.text) <= maxDocumentBytes || !c.mayHoldSeveral() {
		return 0
	}
	var list struct{ Items []struct{} }
	switch {
	case c.startsWithAny("[") && json.Unmarshal([]byte(c.text), &list.Items) == nil:
		return len(list.Items)
	case c.startsWithAny("{") && json.Unmarshal([]byte(c.text), &list) == nil:
		return len(list.Items)
	}
	_, items, _ := strings.Cut("\n"+c.text, "\nitems:\n")
	indent := items[:len(items)-len(strings.TrimLeft(items, " "))]
	return strings.Count("\n"+items, "\n"+indent+"- ")
}

// envelopeBytes is less than any resource takes for its names and its path.
const envelopeBytes = 200

// leastPreparedBytes estimates, from below, the size of the resource that a document in block style becomes.
func (c chunk) leastPreparedBytes() int {
	size, managed, inSpec := envelopeBytes, false, false
	for line := range strings.Lines(c.text) {
		text, _, _ := strings.Cut(line, "#")
		switch text = strings.TrimSpace(text); {
		case text == "":
		case line[0] != ' ':
			inSpec = text == "spec:"
			if kind, found := strings.CutPrefix(text, "kind: "); found {
				managed = kindSchemas[kind] != nil
			}
		case inSpec:
			size += len(text)
		}
	}
	if !managed || len(c.text) > maxDocumentBytes {
		return 0
	}
	return size
}
