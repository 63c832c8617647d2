package manifest

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const byteOrderMark = "\ufeff"

// decodeText turns a file in UTF-8 or UTF-16, with any line ending, into UTF-8 with line feeds.
func decodeText(data []byte) (string, *fault) {
	unmarked := encoding.Nop
	switch {
	case len(data) < 2:
	case data[0] == 0:
		unmarked = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case data[1] == 0:
		unmarked = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	}
	// Left in place, a UTF-8 mark would select a decoder that hides invalid bytes.
	data = bytes.TrimPrefix(data, []byte(byteOrderMark))
	data, _, err := transform.Bytes(unicode.BOMOverride(unmarked.NewDecoder()), data)
	text := strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n")
	if err != nil || !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		at := max(0, strings.IndexFunc(text, func(r rune) bool { return r == utf8.RuneError || r == 0 }))
		return "", &fault{1 + strings.Count(text[:at], "\n"), "this is not UTF-8 or UTF-16 text; save the file as UTF-8"}
	}
	// Joining files leaves their marks at the start of lines.
	return strings.ReplaceAll(text, "\n"+byteOrderMark, "\n"), nil
}

// chunk is the text of one YAML document.
type chunk struct {
	text string
	// offset is how many lines of the file come before it.
	offset int
}

// splitDocuments cuts text at its document markers, so that a syntax error in one document does not hide the others
// and documents can be counted before any is parsed. It leaves out those with no content, and stops after most.
func splitDocuments(text string, most int) []chunk {
	var chunks []chunk
	start, offset, position, number := -1, 0, 0, 0
	end := func() {
		if start >= 0 {
			chunks = append(chunks, chunk{text[start:position], offset})
		}
		start = -1
	}
	for line := range strings.Lines(text) {
		content := line
		if isMarker(line) {
			end()
			content = line[len("---"):]
		}
		if start < 0 && hasContent(content) && line[0] != '%' {
			start, offset = position, number
		}
		if len(chunks) > most {
			return chunks
		}
		position += len(line)
		number++
	}
	end()
	return chunks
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

func isMarker(line string) bool {
	return (strings.HasPrefix(line, "---") || strings.HasPrefix(line, "...")) &&
		(len(line) == 3 || strings.IndexByte(" \t\n", line[3]) >= 0)
}

func hasContent(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && line[0] != '#'
}
