package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAUsualSlipIsToldWhatToWrite(t *testing.T) {
	inShell(t, func(t *testing.T, s *shell) {
		for line, want := range map[string]string{
			"apply jobs/":                   `"jobs/" needs a -f before it`,
			"apply -f a.yaml b.yaml":        `"b.yaml" needs a -f before it`,
			"plan jobs/":                    "needs a -f",
			"validate jobs/":                "needs a -f",
			"up --emulate jobs/":            "needs a -f",
			"get dataflowjob orders":        "as in dataflowjob/orders",
			"describe dataflowjob orders":   "as in dataflowjob/orders",
			"get --address http://temporal": "host:port",
		} {
			got := s.run(strings.Fields(line)...)
			assert.Equal(t, exitUsage, got.code, line)
			assert.Contains(t, got.errors, want, line)
		}
		assert.Empty(t, s.temporal.Runs)
	})
}
