package integration

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hawser-dev/hawser/api"
)

// Each archive in testdata/folders is what scripts/record-folder left of an earlier build's `up --emulate`, which had
// applied the manifests beside it, paused one job and was then killed.
func TestAnEarlierDataFolderOpensAndCarriesOn(t *testing.T) {
	t.Parallel()
	archives, err := filepath.Glob("testdata/folders/*.tar.gz")
	require.NoError(t, err)
	require.NotEmpty(t, archives)
	for _, archive := range archives {
		folder := t.TempDir()
		output, err := exec.Command("tar", "-xzf", archive, "-C", folder).CombinedOutput()
		require.NoError(t, err, string(output))
		manifests := filepath.Join(folder, "manifests")
		address, err := startHawser(t, "up", "--emulate", "--port", "0", "--ui-port", "0", "--data-dir", filepath.Join(folder, "data")).address()
		require.NoError(t, err)
		hawser := func(args ...string) outcome {
			return finish(t, startHawser(t, append(args, "--address", address, "-o", "json")...))
		}

		applied := hawser("apply", "-f", manifests)
		assert.Equal(t, map[api.Outcome]int{api.OutcomeUnchanged: len(applied.Results)}, applied.tally(), applied)
		assert.Equal(t, api.OutcomeUpdated, hawser("resume", "dataflowjob/orders-stream").Results[0].Outcome, "the pause was remembered")
		deleted := hawser("delete", "-f", manifests)
		assert.Zero(t, deleted.code, deleted)
		assert.Zero(t, deleted.tally()[api.OutcomeAbsent], deleted)
	}
}

var changingValues = regexp.MustCompile(`\d{4}-\d\d-\d\d(T[0-9:.]+Z|_[0-9_]+-\d+)`)

// Programs read this output, so keys may be added to testdata/output.json, and none may change or go.
func TestTheJSONOutputIsPinned(t *testing.T) {
	w := sharedOnly(t)
	j := flex("pinned").label("team", "a")
	var outputs []string
	note := func(result outcome) { outputs = append(outputs, changingValues.ReplaceAllString(result.out, "…")) }
	note(w.plain(j.yaml(), "validate", "-f", "-", "--project", project, "-o", "json"))
	note(w.apply(j.yaml()))
	note(w.with("plan", j.topic("b").yaml()))
	w.untilListed(1)
	note(w.plain("", "get", "-o", "json"))
	note(w.with("drain", j.yaml()))
	note(w.with("delete", j.yaml()))

	got := "[" + strings.Join(outputs, ",") + "]"
	require.True(t, json.Valid([]byte(got)), got)
	pinned, err := os.ReadFile("testdata/output.json")
	require.NoError(t, err, got)
	assert.JSONEq(t, string(pinned), got)
}
