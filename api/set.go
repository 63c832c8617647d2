package api

import (
	"fmt"
	"regexp"
)

var setName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._/-]{0,127}$`)

// CheckSet checks the name of a set. The empty name stands for none.
func CheckSet(name string) error {
	if name != "" && !setName.MatchString(name) {
		return fmt.Errorf("set %q must be at most 128 letters, digits and . _ / -, beginning with a letter or digit", name)
	}
	return nil
}
