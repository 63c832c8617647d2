// Package encryption keeps what Hawser stores in Temporal unreadable without a key.
//
// Read the keys with ReadKeyFile, Configure the options of the Temporal client with them, and give them to
// starter.WithKeys or worker.Config too. A nil *Keys encrypts nothing, and explains itself when it meets encrypted data.
package encryption

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	keyBytes     = 32
	idBytes      = 6
	maxFileBytes = 64 << 10
	makeKey      = "make one with `openssl rand -base64 32`"
)

// ErrKey says that the keys at hand are not those that the data or the Temporal namespace needs.
var ErrKey = errors.New("wrong or missing encryption key")

// Keys are the keys of one key file. The first encrypts, and all decrypt.
type Keys struct {
	keys       []key
	configured atomic.Bool
}

type key struct {
	id     string
	secret []byte
}

// ReadKeyFile reads one key a line, each 32 bytes in base64. A # begins a comment. No error quotes the file's text.
func ReadKeyFile(path string) (*Keys, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("read the encryption key file: %w", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("read the encryption key file: %w", err)
	}
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("%s is over %d KiB, so it is not an encryption key file", path, maxFileBytes>>10)
	}
	keys := &Keys{}
	for i, line := range strings.Split(string(text), "\n") {
		line, _, _ = strings.Cut(line, "#")
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		secret, err := base64.StdEncoding.DecodeString(line)
		if err != nil || len(secret) != keyBytes {
			return nil, fmt.Errorf("%s:%d: an encryption key is %d bytes in base64; %s", path, i+1, keyBytes, makeKey)
		}
		if !slices.ContainsFunc(keys.keys, func(known key) bool { return bytes.Equal(known.secret, secret) }) {
			id := sha256.Sum256(append([]byte("hawser key id\x00"), secret...))
			keys.keys = append(keys.keys, key{hex.EncodeToString(id[:idBytes]), secret})
		}
	}
	if len(keys.keys) == 0 {
		return nil, fmt.Errorf("%s holds no encryption key; %s", path, makeKey)
	}
	return keys, nil
}

// IDs names the keys in their order. An ID is a hash, and no secret.
func (k *Keys) IDs() []string {
	var ids []string
	for _, key := range k.all() {
		ids = append(ids, key.id)
	}
	return ids
}

// String gives the IDs, so that printing a configuration shows no key.
func (k *Keys) String() string { return strings.Join(k.IDs(), " ") }

func (k *Keys) all() []key {
	if k == nil {
		return nil
	}
	return k.keys
}

// Match reports why a client with these keys and workers with the given key IDs could not read each other.
func (k *Keys) Match(workers []string) error {
	own := k.IDs()
	switch {
	case len(own) > 0 && !k.configured.Load():
		return errors.New("the Temporal client would send clear text: call Keys.Configure on its options before it is dialled")
	case len(own) == 0 && len(workers) == 0:
		return nil
	case len(workers) == 0:
		return fmt.Errorf("%w: the workers of this Temporal namespace have none; give them the key file first, or leave out --encryption-key-file", ErrKey)
	case !slices.Contains(own, workers[0]):
		return k.lacks("this Temporal namespace", workers[0])
	case !slices.Contains(workers, own[0]):
		return fmt.Errorf("%w: the key file begins with key %s, which the workers do not have; give it to them first", ErrKey, own[0])
	}
	return nil
}

func (k *Keys) lacks(what, id string) error {
	if len(k.all()) == 0 {
		return fmt.Errorf("%w: %s is encrypted; name the key file with --encryption-key-file or HAWSER_ENCRYPTION_KEY_FILE", ErrKey, what)
	}
	return fmt.Errorf("%w: %s is encrypted with key %.12q, and the key file holds only %s; add that key to it", ErrKey, what, id, k)
}

// cipherFor derives a key for one payload. GCM allows a key only 2³² random nonces, which a busy fleet would reach.
func (k key) cipherFor(salt []byte) (cipher.AEAD, error) {
	derived, err := hkdf.Key(sha256.New, k.secret, salt, "hawser payload", keyBytes)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(derived)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}
