package worker

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/encryption"
)

// checkKeys keeps a worker from writing clear text into an encrypted namespace, and from losing a key by accident.
func checkKeys(recorded api.Environment, found bool, config Config) error {
	needed, own := strings.Fields(recorded.EncryptionKeys), config.Keys.IDs()
	lacking := slices.DeleteFunc(slices.Clone(needed), func(id string) bool { return slices.Contains(own, id) })
	switch {
	case len(needed) > 0 && !slices.Contains(own, needed[0]):
		// No flag gets past this: without the key in use, no resource's history can be read.
		return config.Keys.Match(needed)
	case len(lacking) > 0 && !config.Reconfigure:
		return fmt.Errorf("%w: the key file lacks %s, which histories in Temporal namespace %q may need; "+
			"put it back, or retire it by starting with --reconfigure", encryption.ErrKey, strings.Join(lacking, " "), config.Namespace)
	case len(needed) > 0 && !slices.Contains(needed, own[0]) && !config.Reconfigure:
		return fmt.Errorf("%w: the key file begins with key %s, which the other workers could not read; "+
			"first give it to every worker as the last line, or stop them and start with --reconfigure", encryption.ErrKey, own[0])
	case found && len(needed) == 0 && len(own) > 0 && !config.Reconfigure:
		return fmt.Errorf("Temporal namespace %q is not encrypted; to encrypt from now on, stop the other workers and start with --reconfigure. "+
			"What it holds already stays in clear text", config.Namespace)
	}
	return config.Keys.Match(own)
}
