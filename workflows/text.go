package workflows

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"go.temporal.io/sdk/temporal"

	"github.com/hawser-dev/hawser/api"
)

func invalid(format string, args ...any) error {
	return temporal.NewNonRetryableApplicationError(fmt.Sprintf(format, args...), api.ErrorInvalidRequest, nil)
}

// decodeStrictly refuses unknown fields, which Temporal's own decoding would drop without a word.
//
//workflowcheck:ignore decoding JSON is deterministic
func decodeStrictly(input json.RawMessage, into any) error {
	if len(input) == 0 {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(input))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return invalid("the input cannot be read: %s", strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}

// markdown makes text safe to show as one line of Markdown in the web UI, cut to a number of bytes.
func markdown(text string, longest int) string {
	var line strings.Builder
	for _, r := range text {
		switch {
		case line.Len() > longest-len("\\….")*2:
			return line.String() + "…"
		case unicode.IsControl(r), unicode.Is(unicode.Cf, r):
			line.WriteByte(' ')
		case strings.ContainsRune("\\`*_[]<>#|~!&", r):
			line.WriteByte('\\')
			fallthrough
		default:
			line.WriteRune(r)
		}
	}
	return line.String()
}

// summaryOf words a step for the web UI's timeline.
func summaryOf(text string) string {
	const longest = 200
	return markdown(text, longest)
}
