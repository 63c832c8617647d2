package starter

import (
	"strings"
	"unicode"
)

// maxCodeBytes lets two spans and the words around them fit in Temporal's 400 bytes for a summary.
const maxCodeBytes = 170

// markdownCode makes a code span of users' text, in which the web UI renders no link, image or HTML.
func markdownCode(text string) string {
	text = strings.Map(func(r rune) rune {
		if r == '`' || !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, text)
	if len(text) > maxCodeBytes {
		text = strings.ToValidUTF8(text[:maxCodeBytes], "") + "…"
	}
	return "`" + text + "`"
}
