package api

import (
	"fmt"
	"time"
)

// Duration is a time.Duration that is written as text, such as "90s", so that people can type it in JSON.
type Duration time.Duration

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil || parsed < 0 {
		return fmt.Errorf("%q is not a duration: write one like 90s, 10m or 2h", text)
	}
	*d = Duration(parsed)
	return nil
}
