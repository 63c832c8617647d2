package starter

import (
	"context"
	"strings"
	"time"

	"github.com/hawser-dev/hawser/encryption"
)

// keysTrusted is how long one look at the workers' keys serves.
const keysTrusted = time.Minute

// Option is a setting of a Client.
type Option func(*Client)

// WithKeys names the keys that the Temporal client was configured with. An encrypted namespace needs it.
func WithKeys(keys *encryption.Keys) Option { return func(c *Client) { c.keys = keys } }

// checkKeys comes before anything is sent, so that no clear text lands in an encrypted namespace.
func (c *Client) checkKeys(ctx context.Context) error {
	if at := c.keysChecked.Load(); at != nil && time.Since(*at) < keysTrusted {
		return nil
	}
	environment, recorded, err := c.Environment(ctx)
	if err != nil {
		return err
	}
	if !recorded {
		// No worker has started, so there is nobody to differ from.
		return c.keys.Match(c.keys.IDs())
	}
	if err := c.keys.Match(strings.Fields(environment.EncryptionKeys)); err != nil {
		return err
	}
	c.keysChecked.Store(new(time.Now()))
	return nil
}
