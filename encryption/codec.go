package encryption

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"
	"google.golang.org/protobuf/proto"
)

// The stored format: the data is a salt, then the nonce, ciphertext and tag of the whole original payload.
const (
	encoding      = "binary/hawser-aes-gcm"
	metadataKeyID = "encryption-key-id"
	saltBytes     = 16
)

var errDamaged = errors.New("an encrypted payload is damaged, or was changed after it was written")

// Configure makes a Temporal client encrypt inputs, results, memos, summaries, details and failure messages.
func (k *Keys) Configure(options *client.Options) {
	if k == nil {
		return
	}
	k.configured.Store(true)
	options.DataConverter = k.DataConverter()
	options.FailureConverter = temporal.NewDefaultFailureConverter(temporal.DefaultFailureConverterOptions{
		DataConverter: options.DataConverter, EncodeCommonAttributes: true,
	})
}

// DataConverter is the converter that Configure sets.
func (k *Keys) DataConverter() converter.DataConverter {
	return converter.NewCodecDataConverter(converter.GetDefaultDataConverter(), k)
}

// Encode implements converter.PayloadCodec.
func (k *Keys) Encode(payloads []*commonpb.Payload) ([]*commonpb.Payload, error) {
	if len(k.all()) == 0 {
		return payloads, nil
	}
	return each(payloads, k.keys[0].seal)
}

// Decode implements converter.PayloadCodec. A payload that was never encrypted passes as it is.
func (k *Keys) Decode(payloads []*commonpb.Payload) ([]*commonpb.Payload, error) {
	return each(payloads, func(payload *commonpb.Payload) (*commonpb.Payload, error) {
		if string(payload.GetMetadata()[converter.MetadataEncoding]) != encoding {
			return payload, nil
		}
		id := string(payload.GetMetadata()[metadataKeyID])
		i := slices.IndexFunc(k.all(), func(known key) bool { return known.id == id })
		if i < 0 {
			return nil, k.lacks("the data", id)
		}
		return k.keys[i].open(payload.GetData())
	})
}

func each(payloads []*commonpb.Payload, convert func(*commonpb.Payload) (*commonpb.Payload, error)) ([]*commonpb.Payload, error) {
	converted := make([]*commonpb.Payload, len(payloads))
	for i, payload := range payloads {
		var err error
		if converted[i], err = convert(payload); err != nil {
			return nil, err
		}
	}
	return converted, nil
}

func (k key) seal(payload *commonpb.Payload) (*commonpb.Payload, error) {
	plain, err := proto.Marshal(payload)
	if err != nil {
		return nil, err
	}
	salt := make([]byte, saltBytes)
	_, _ = rand.Read(salt) // It never fails.
	gcm, err := k.cipherFor(salt)
	if err != nil {
		return nil, err
	}
	return &commonpb.Payload{
		Metadata: map[string][]byte{converter.MetadataEncoding: []byte(encoding), metadataKeyID: []byte(k.id)},
		Data:     gcm.Seal(salt, nil, plain, nil),
	}, nil
}

func (k key) open(data []byte) (*commonpb.Payload, error) {
	if len(data) < saltBytes {
		return nil, errDamaged
	}
	gcm, err := k.cipherFor(data[:saltBytes])
	if err != nil {
		return nil, err
	}
	plain, err := gcm.Open(nil, nil, data[saltBytes:], nil)
	if err != nil {
		return nil, errDamaged
	}
	payload := &commonpb.Payload{}
	if err := proto.Unmarshal(plain, payload); err != nil {
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	return payload, nil
}
