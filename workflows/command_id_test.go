package workflows

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRequestsOfTheSameMomentHaveDifferentCommandIDs(t *testing.T) {
	assert.NotEqual(t, commandID("01a2ada2-8b06-79d5-96fe-ef572f0607b9", 0), commandID("01a2ada2-8b06-79d5-96fe-ef572f0607ba", 0))
}
