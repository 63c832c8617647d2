// Package container tests the image and the Compose stack, and so needs a container engine.
package container

import (
	"crypto/rand"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/docker/docker/api/types/build"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/wait"
)

const root = "../.."

// needEngine looks for an engine only when asked to, so that an ordinary test run touches no socket.
func needEngine(t *testing.T) {
	t.Helper()
	if os.Getenv("HAWSER_TEST_CONTAINERS") == "" {
		t.Skip("needs a container engine: run `make test-containers`")
	}
	// The reaper is an image that would have to be pulled.
	t.Setenv("TESTCONTAINERS_RYUK_DISABLED", "true")
	testcontainers.SkipIfProviderIsNotHealthy(t)
}

func run(t *testing.T, variables []string, program string, args ...string) string {
	t.Helper()
	var said strings.Builder
	command := exec.Command(program, args...)
	command.Dir, command.Env, command.Stderr = root, append(os.Environ(), variables...), &said
	output, err := command.Output()
	require.NoError(t, err, "%s %v\n%s%s", program, args, output, &said)
	return string(output)
}

func TestTheMainJobInTheImage(t *testing.T) {
	needEngine(t)
	context := t.TempDir()
	run(t, []string{"CGO_ENABLED=0", "GOOS=linux"}, "go", "build", "-trimpath", "-ldflags=-s -w", "-o", filepath.Join(context, "bin", "hawser"), "./cmd/hawser")
	run(t, nil, "cp", "Dockerfile", context)
	examples, err := filepath.Abs(filepath.Join(root, "examples"))
	require.NoError(t, err)

	hawser, err := testcontainers.Run(t.Context(), "",
		testcontainers.WithDockerfile(testcontainers.FromDockerfile{
			Context:              context,
			BuildOptionsModifier: func(options *build.ImageBuildOptions) { options.Target = "prebuilt" },
		}),
		testcontainers.WithFiles(testcontainers.ContainerFile{HostFilePath: examples, ContainerFilePath: "/examples", FileMode: 0o755}),
		testcontainers.WithTmpfs(map[string]string{"/data": "mode=1777"}),
		testcontainers.WithCmd("up", "-f", "/examples", "--emulate", "--once", "--data-dir", "/data/hawser"),
		testcontainers.WithWaitStrategyAndDeadline(5*time.Minute, wait.ForExit()),
	)
	testcontainers.CleanupContainer(t, hawser)
	require.NoError(t, err)

	logs, err := hawser.Logs(t.Context())
	require.NoError(t, err)
	defer logs.Close()
	said, err := io.ReadAll(logs)
	require.NoError(t, err)
	inspected, err := hawser.Inspect(t.Context())
	require.NoError(t, err)
	assert.Zero(t, inspected.State.ExitCode, "%s", said)
	assert.Contains(t, string(said), "Created")
	assert.Equal(t, "65532:65532", inspected.Config.User)
}

func TestTheComposeStack(t *testing.T) {
	needEngine(t)
	name := "hawser-test-" + strings.ToLower(rand.Text())
	compose := func(args ...string) string {
		return run(t, []string{"HAWSER_PORT=0", "HAWSER_UI_PORT=0", "HAWSER_EMULATOR_PORT=0"},
			"docker", append([]string{"compose", "--project-name", name}, args...)...)
	}
	t.Cleanup(func() { compose("down", "--volumes") })
	examples, err := filepath.Abs(filepath.Join(root, "examples"))
	require.NoError(t, err)
	apply := func(want string) {
		var report struct{ Results []struct{ Outcome string } }
		text := compose("run", "--rm", "--no-deps", "-T", "--volume", examples+":/examples:ro", "worker", "apply", "-f", "/examples/dataflow", "-o", "json")
		require.NoError(t, json.Unmarshal([]byte(text[max(0, strings.Index(text, "{\n")):]), &report), text)
		require.NotEmpty(t, report.Results)
		for _, result := range report.Results {
			assert.Equal(t, want, result.Outcome)
		}
	}

	compose("up", "--build", "--wait")
	assert.Len(t, strings.Fields(compose("ps", "--quiet", "worker")), 2)
	apply("Created")
	compose("kill", "worker", "temporal", "postgres")
	compose("up", "--no-recreate", "--wait")
	apply("Unchanged")
}
