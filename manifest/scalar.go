package manifest

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// plainInteger leaves out leading zeros, which some tools read as octal.
var plainInteger = regexp.MustCompile(`^([-+]?(?:0|[1-9][0-9]*))(?:\.0+)?$`)

// parse gives a scalar the schema's type.
func (s *schema) parse(text string) (any, error) {
	switch {
	case s.typ == typeBoolean:
		return parseBoolean(text)
	case s.typ == typeInteger:
		digits := plainInteger.FindStringSubmatch(strings.TrimSpace(text))
		if digits == nil {
			return nil, fmt.Errorf("%s is not a whole number; write digits alone, with no leading zero", quote(text))
		}
		number, err := strconv.ParseInt(digits[1], 10, 64)
		if err != nil || number < s.least || number > s.most {
			return nil, fmt.Errorf("%s is out of range; write a number from %d to %d", shorten(text), s.least, s.most)
		}
		return number, nil
	case s.typ == typeNumber:
		return parseNumber(text)
	case s.form != nil:
		return text, s.form(text)
	case s.values != nil:
		return text, checkChoice(text, s.values)
	}
	return text, nil
}

var plainNumber = regexp.MustCompile(`^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$`)

func parseNumber(text string) (float64, error) {
	number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || !plainNumber.MatchString(strings.TrimSpace(text)) {
		return 0, fmt.Errorf("%s is not a number; write one such as 1 or 0.5", quote(text))
	}
	return number, nil
}

// parseBoolean takes the words that kubectl takes.
func parseBoolean(text string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "yes", "y", "on":
		return true, nil
	case "false", "no", "n", "off":
		return false, nil
	}
	return false, fmt.Errorf("%s is not a boolean; write true or false", quote(text))
}

func checkChoice(text string, values []string) error {
	if !slices.Contains(values, text) {
		return fmt.Errorf("%s is not allowed; %s", quote(text), suggest(text, values))
	}
	return nil
}

// doubtAbout describes what an editor or a tool seems to have left in valid text. It does not repeat the text, which may be secret.
func doubtAbout(text string) string {
	word := strings.TrimFunc(text, isInvisible)
	switch {
	case strings.HasPrefix(word, "“") && strings.HasSuffix(word, "”"), strings.HasPrefix(word, "‘") && strings.HasSuffix(word, "’"):
		return "the curly quotes are part of the value; if they are not meant to be, use straight ones"
	case strings.Contains(text, "<no value>"):
		return "a template left <no value> here; give it the value that it lacked"
	case strings.HasSuffix(text, "---") && !strings.HasSuffix(text, "----") && text != "---":
		return "the --- at the end is part of the value; to end a document, put it on a line of its own"
	case word != text && strings.ContainsFunc(word, unicode.IsLetter) && !strings.ContainsFunc(word, unicode.IsSpace):
		return "a space, line end or invisible character at one end is part of the value; remove it, or write >- for > and |- for |"
	}
	return ""
}

func isInvisible(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }
