package compute_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hawser-dev/hawser/internal/emulator"
)

// BenchmarkCalls shows that a call costs the same however much is stored and logged. It leaves out the network.
func BenchmarkCalls(b *testing.B) {
	for _, size := range []struct{ projects, each int }{{1, 1000}, {50, 1000}, {1, 20_000}} {
		cloud, err := emulator.New(emulator.Config{NoQuota: true})
		require.NoError(b, err)
		call := func(b *testing.B, method, path, body string) []byte {
			answer := httptest.NewRecorder()
			cloud.ServeHTTP(answer, httptest.NewRequestWithContext(b.Context(), method, "/compute/v1/projects/"+path, strings.NewReader(body)))
			if answer.Code != http.StatusOK {
				b.Fatal(answer.Body)
			}
			return answer.Body.Bytes()
		}
		inserted := 0
		insert := func(b *testing.B, project int) []byte {
			inserted++
			return call(b, http.MethodPost, fmt.Sprintf("p%d/global/healthChecks", project),
				fmt.Sprintf(`{"name": "check-%d", "type": "HTTP", "httpHealthCheck": {"port": 80}}`, inserted))
		}
		var operation struct{ Name string }
		require.NoError(b, json.Unmarshal(insert(b, 0), &operation))
		for i := 1; i < size.projects*size.each; i++ {
			insert(b, i%size.projects)
		}
		run := func(name string, once func(*testing.B)) {
			b.Run(fmt.Sprintf("%s/%dx%d", name, size.projects, size.each), func(b *testing.B) {
				for b.Loop() {
					once(b)
				}
			})
		}
		run("get", func(b *testing.B) { call(b, http.MethodGet, "p0/global/healthChecks/check-1", "") })
		run("wait", func(b *testing.B) { call(b, http.MethodPost, "p0/global/operations/"+operation.Name+"/wait", "") })
		run("page", func(b *testing.B) { call(b, http.MethodGet, "p0/global/healthChecks", "") })
		run("insert", func(b *testing.B) { insert(b, 0) })
		require.NoError(b, cloud.Close())
	}
}
