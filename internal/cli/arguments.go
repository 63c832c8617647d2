package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// noBarePaths explains what is left of `-f *.yaml`, or of a forgotten -f. Cobra would call it an unknown command.
func noBarePaths(_ *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("%q needs a -f before it; repeat -f for each path, or name their folder", args[0])
	}
	return nil
}

// noSplitName explains kubectl's spelling, KIND NAME.
func noSplitName(_ *cobra.Command, args []string) error {
	if len(args) == 2 && !strings.Contains(args[0]+args[1], "/") {
		return fmt.Errorf("join the kind and the name with a slash, as in %s/%s", args[0], args[1])
	}
	return nil
}
