package manifest

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const byteOrderMark = "\ufeff"

// lineEnds includes what is left by converting a file to CRLF twice.
var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")

// decodeText turns a file in UTF-8 or UTF-16, with any line ending, into UTF-8 with line feeds.
// With a fault, the text is only good for telling what kind of file this is.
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
	text := string(data)
	if strings.Contains(text, "\r") {
		text = lineEnds.Replace(text)
	}
	if err != nil || !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		at := max(0, strings.IndexFunc(text, func(r rune) bool { return r == utf8.RuneError || r == 0 }))
		line := 1 + strings.Count(text[:at], "\n")
		return strings.ReplaceAll(text, "\x00", ""), &fault{line, "this is not UTF-8 or UTF-16 text; save the file as UTF-8"}
	}
	// Joining files leaves their marks at the start of lines.
	return strings.ReplaceAll(text, "\n"+byteOrderMark, "\n"), nil
}
