package encryption

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"
	"golang.org/x/text/encoding/unicode"
	"google.golang.org/protobuf/proto"
)

func keyOf(fill byte) string {
	return base64.StdEncoding.EncodeToString(bytes.Repeat([]byte{fill}, keyBytes))
}

func read(t *testing.T, text string) (*Keys, error) {
	path := filepath.Join(t.TempDir(), "keys")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return ReadKeyFile(path)
}

func keysOf(t *testing.T, fills ...byte) *Keys {
	var text strings.Builder
	for _, fill := range fills {
		text.WriteString(keyOf(fill) + "\n")
	}
	keys, err := read(t, text.String())
	require.NoError(t, err)
	keys.Configure(&client.Options{})
	return keys
}

func TestAKeyFileAsPeopleSaveIt(t *testing.T) {
	plain := keyOf(1) + "\n" + keyOf(2)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	require.NoError(t, err)
	for _, text := range []string{
		plain, wide, "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n") + "\r\n",
		"# new\n\n  " + keyOf(1) + " # since May\n" + keyOf(2) + "\t\n" + keyOf(1),
	} {
		keys, err := read(t, text)
		require.NoError(t, err)
		assert.Equal(t, keysOf(t, 1, 2).IDs(), keys.IDs())
	}
}

func TestABadKeyFileIsRefusedAndNotQuoted(t *testing.T) {
	for text, want := range map[string]string{
		"# none yet\n":                    "holds no encryption key",
		keyOf(1) + "\nsesame-sesame":      "keys:2: an encryption key is 32 bytes",
		"sesameAA":                        "keys:1: an encryption key is 32 bytes",
		strings.Repeat("sesame\n", 10000): "over 64 KiB",
	} {
		_, err := read(t, text)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "sesame")
	}
	keys := keysOf(t, 1)
	assert.Equal(t, "{Keys:"+keys.IDs()[0]+"}", fmt.Sprintf("%+v", struct{ Keys *Keys }{keys}))
}

func TestAnyPayloadComesBackAndAnyChangeIsNoticed(t *testing.T) {
	keys, source := keysOf(t, 1), rand.NewChaCha8([32]byte{})
	random := rand.New(source)
	for range 300 {
		data := make([]byte, 16+random.IntN(2000))
		_, _ = source.Read(data)
		original := &commonpb.Payload{Metadata: map[string][]byte{"encoding": []byte("binary/plain")}, Data: data}
		sealed, err := keys.Encode([]*commonpb.Payload{original, original})
		require.NoError(t, err)
		require.False(t, bytes.Contains(sealed[0].GetData(), data[:16]))
		require.NotEqual(t, sealed[0].GetData(), sealed[1].GetData())
		opened, err := keys.Decode(sealed)
		require.NoError(t, err)
		require.True(t, proto.Equal(original, opened[0]))

		sealed[0].Data[random.IntN(len(sealed[0].GetData()))] ^= 1
		sealed[1].Data = sealed[1].GetData()[:random.IntN(60)]
		for _, damaged := range sealed {
			_, err = keys.Decode([]*commonpb.Payload{damaged})
			require.ErrorIs(t, err, errDamaged)
		}
	}
}

func TestRotation(t *testing.T) {
	old, err := keysOf(t, 1).DataConverter().ToPayload("text")
	require.NoError(t, err)
	unencrypted, err := converter.GetDefaultDataConverter().ToPayload("text")
	require.NoError(t, err)
	var text string
	for _, payload := range []*commonpb.Payload{old, unencrypted} {
		require.NoError(t, keysOf(t, 2, 1).DataConverter().FromPayload(payload, &text))
		assert.Equal(t, "text", text)
	}
	assert.ErrorContains(t, keysOf(t, 2).DataConverter().FromPayload(old, &text), keysOf(t, 1).String())
	assert.ErrorContains(t, (*Keys)(nil).DataConverter().FromPayload(old, &text), "--encryption-key-file")
}

func TestTheStoredFormatStillOpens(t *testing.T) {
	data, err := base64.StdEncoding.DecodeString("+BInUlP96zjUIMjGAPIBfe45K14+q8Il5Va8Q4WEPBRt5JHIReZQXNy5jnUYOH5iinJezFssU7hRHS1f+TPQjqGkPT5RB7tBJcotzQ==")
	require.NoError(t, err)
	stored := &commonpb.Payload{Data: data, Metadata: map[string][]byte{
		"encoding": []byte("binary/hawser-aes-gcm"), "encryption-key-id": []byte("7f6ae0cc0985"),
	}}
	var text string
	require.NoError(t, keysOf(t, 1).DataConverter().FromPayload(stored, &text))
	assert.Equal(t, "text", text)
}

func TestFailureMessagesAreEncrypted(t *testing.T) {
	var options client.Options
	keysOf(t, 1).Configure(&options)
	failure := options.FailureConverter.ErrorToFailure(temporal.NewApplicationErrorWithCause("sesame", "Refused", errors.New("sesame"), "sesame"))
	stored, err := proto.Marshal(failure)
	require.NoError(t, err)
	assert.NotContains(t, string(stored), "sesame")
	assert.ErrorContains(t, options.FailureConverter.FailureToError(failure), "sesame")
}

func TestMatch(t *testing.T) {
	var none *Keys
	assert.NoError(t, none.Match(nil))
	assert.NoError(t, keysOf(t, 1).Match(keysOf(t, 1, 2).IDs()))
	assert.NoError(t, keysOf(t, 1, 2).Match(keysOf(t, 2, 1).IDs()))
	assert.ErrorIs(t, none.Match(keysOf(t, 1).IDs()), ErrKey)
	assert.ErrorIs(t, keysOf(t, 1).Match(nil), ErrKey)
	assert.ErrorIs(t, keysOf(t, 1).Match(keysOf(t, 2, 1).IDs()), ErrKey)
	assert.ErrorIs(t, keysOf(t, 2, 1).Match(keysOf(t, 1).IDs()), ErrKey)
	unconfigured, err := read(t, keyOf(1))
	require.NoError(t, err)
	assert.ErrorContains(t, unconfigured.Match(unconfigured.IDs()), "clear text")
}
