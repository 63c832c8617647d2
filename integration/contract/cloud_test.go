// Package contract checks what Hawser assumes of Google's APIs. The same tests run against the emulator and,
// given -google-project, against Google, so a failure there shows where the emulator is wrong.
package contract

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"net/http"
	"net/http/httptest"
	"os"
	"os/signal"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/api/googleapi"

	"github.com/hawser-dev/hawser/internal/emulator"
	"github.com/hawser-dev/hawser/internal/gcp"
)

var (
	googleProject = flag.String("google-project", "", "make real, billed resources in this project; without it the emulator is tested")
	region        = flag.String("region", "us-central1", "where regional resources are made")
	bucket        = flag.String("bucket", "", "a bucket for Dataflow's output and temporary files, without which Google's Dataflow is skipped")
)

// patience covers the slowest step on Google, a cluster's creation.
const patience = 20 * time.Minute

// cloud is Google or the emulator.
type cloud struct {
	*gcp.Connection
	t       *testing.T
	project string
	poll    time.Duration
	// ctx ends at Ctrl-C, which fails the test and so still runs its clean-up.
	ctx context.Context
}

func newCloud(t *testing.T) *cloud {
	t.Parallel()
	ctx, stop := signal.NotifyContext(t.Context(), os.Interrupt)
	t.Cleanup(stop)
	c, config := &cloud{t: t, project: *googleProject, poll: 3 * time.Second, ctx: ctx}, gcp.Config{}
	if c.project == "" {
		emulated, err := emulator.New(emulator.Config{Step: time.Second, NoQuota: true})
		require.NoError(t, err)
		server := httptest.NewServer(emulated)
		t.Cleanup(func() {
			defer server.Close()
			require.Empty(t, emulated.Compute.Paths(""), "left behind")
			require.Empty(t, emulated.Dataflow.Live(""), "left behind")
			require.NoError(t, emulated.Close())
		})
		c.project, c.poll, config.Endpoint = "contract", 10*time.Millisecond, server.URL
	}
	var err error
	c.Connection, err = gcp.Connect(config)
	require.NoError(t, err)
	return c
}

// name gives a name that nothing else has. The clean-up is registered before anything is made under it.
func (c *cloud) name(remove func(name string)) string {
	name := "hawser-contract-" + strings.ToLower(rand.Text()[:10])
	c.t.Log("using the name", name)
	c.t.Cleanup(func() {
		c.ctx = context.Background()
		remove(name)
	})
	return name
}

func (c *cloud) until(what string, holds func() bool) {
	c.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(c.poll) {
		require.NoError(c.t, c.ctx.Err())
		require.True(c.t, time.Now().Before(deadline), "waited in vain until %s", what)
	}
}

func (c *cloud) requireRefusal(err error, code int, text string) {
	c.t.Helper()
	var refusal *googleapi.Error
	require.ErrorAs(c.t, err, &refusal)
	require.Equal(c.t, code, refusal.Code, refusal.Body)
	require.Contains(c.t, refusal.Body, text)
}

func notFound(err error) bool {
	refusal, ok := errors.AsType[*googleapi.Error](err)
	return ok && refusal.Code == http.StatusNotFound
}

func errOf[T any](_ T, err error) error { return err }
