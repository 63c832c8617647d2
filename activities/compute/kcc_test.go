package compute_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hawser-dev/hawser/api"
	"github.com/hawser-dev/hawser/manifest"
)

var kccVars = map[string]string{
	"PROJECT_ID": "demo", "projectId": "demo", "uniqueId": "x1", "TEST_ORG_ID": "1", "TEST_BILLING_ACCOUNT_ID": "1",
	"TEST_DEPENDENT_ORG_PROJECT_ID": "example-project-01", "TEST_DEPENDENT_ORG_PROJECT_ID_WITHOUT_QUOTATION": "example-project-01",
}

func kccData(t *testing.T, below string) string {
	folder := filepath.Join("..", "..", "..", "shared", "kcc", below)
	if _, err := os.Stat(folder); err != nil {
		t.Skip("Config Connector's samples and recordings are not beside the repository")
	}
	return folder
}

// read leaves out the files that do not exist.
func read(t *testing.T, paths ...string) manifest.Loaded {
	sources, err := manifest.ReadPaths(slices.DeleteFunc(paths, func(path string) bool { return !exists(path) }), nil)
	require.NoError(t, err)
	return manifest.Load(sources, manifest.Options{Project: "demo", Vars: kccVars})
}

func loadFiles(t *testing.T, paths ...string) []api.Resource {
	loaded := read(t, paths...)
	require.NoError(t, loaded.Err())
	return loaded.Resources
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestEverySampleAppliesIsQuietPlansCleanAndDeletes(t *testing.T) {
	root := kccData(t, "samples")
	folders := map[string]bool{}
	require.NoError(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".yaml" && strings.HasPrefix(path, filepath.Join(root, "compute")) {
			folders[filepath.Dir(path)] = true
		}
		return err
	}))
	require.NotEmpty(t, folders)
	for folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			r, resources := newRig(t), loadFiles(t, folder)
			r.expect(api.OutcomeCreate, r.plan(resources))
			r.expect(api.OutcomeCreated, r.request(api.VerbApply, resources))
			r.quiet()
			r.expect(api.OutcomeAcquire, r.plan(resources))
			r.expect(api.OutcomeDeleted, r.request(api.VerbDelete, resources))
			assert.Empty(t, r.cloud.Compute.Paths(""))
		})
	}
}

// fixedEdits gives, for the fixtures whose update edits a fixed field, that field.
var fixedEdits = map[string]string{
	"globalcomputeforwardingrulepscgoogleapis-direct": "spec.description",
	"regionalcomputeforwardingrulepsc-direct":         "spec.description",
}

func TestEveryFixtureEndsWithTheValuesThatItsRecordingSends(t *testing.T) {
	folders, err := filepath.Glob(filepath.Join(kccData(t, "recordings"), "*"))
	require.NoError(t, err)
	folders = slices.DeleteFunc(folders, func(folder string) bool { return strings.Contains(filepath.Base(folder), "data") })
	require.NotEmpty(t, folders)
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			r, dependencies := newRig(t), filepath.Join(folder, "dependencies.yaml")
			if strings.HasSuffix(folder, "iap") {
				// These name an OAuth client whose ID Google has yet to choose. They have no recording.
				assert.ErrorContains(t, read(t, filepath.Join(folder, "create.yaml"), dependencies).Err(), "spec.iap.oauth2ClientIdRef: Google chooses the ID")
				return
			}
			resources := loadFiles(t, filepath.Join(folder, "create.yaml"), dependencies)
			subject := resources[0]
			created, updated := recorded(t, folder, subject.Path.Collection)
			r.expect(api.OutcomeCreated, r.request(api.VerbApply, resources))
			r.quiet()
			assertSent(t, created, r.cloud.Compute.Get(subject.ID()), "create")
			if !exists(filepath.Join(folder, "update.yaml")) {
				return
			}
			result := r.request(api.VerbApply, loadFiles(t, filepath.Join(folder, "update.yaml"), dependencies))[0]
			if field := fixedEdits[filepath.Base(folder)]; field != "" {
				assert.Equal(t, api.OutcomeFailed, result.Outcome)
				assert.Contains(t, result.Message, field+" cannot be changed in place")
				return
			}
			require.Contains(t, []api.Outcome{api.OutcomeUpdated, api.OutcomeUnchanged}, result.Outcome, result.Message)
			r.quiet()
			assertSent(t, updated, r.cloud.Compute.Get(subject.ID()), "update")
		})
	}
}

var recordedWrite = regexp.MustCompile(`(?s)^\s*(?:POST|PUT|PATCH) (\S+)\n.*?\n\n(\{.*?\n\})\n`)

// recorded gives the body of a collection's last insert, and the same with the later writes laid over it.
func recorded(t *testing.T, folder, collection string) (created, updated map[string]any) {
	log, err := os.ReadFile(filepath.Join(folder, "_http.log"))
	if err != nil {
		return nil, nil
	}
	for exchange := range strings.SplitSeq(string(log), "\n---\n") {
		write := recordedWrite.FindStringSubmatch(exchange)
		if write == nil || !strings.Contains(write[1], "/"+collection) {
			continue
		}
		var body map[string]any
		require.NoError(t, json.Unmarshal([]byte(write[2]), &body))
		if address, _, _ := strings.Cut(write[1], "?"); strings.HasSuffix(address, "/"+collection) {
			created, updated = body, map[string]any{}
		}
		maps.Copy(updated, body)
	}
	require.NotNil(t, created)
	return created, updated
}

// notValues are Config Connector's own labels, and what the recordings mask or merely echo.
var notValues = []string{"cnrm-test", "managed-by-cnrm", "fingerprint", "labelFingerprint", "id", "creationTimestamp", "region"}

var placeholder = regexp.MustCompile(`\\\$\\\{\w+\\\}`)

// assertSent requires every value that was sent to be live. A zero may be absent, and a placeholder is any name.
func assertSent(t *testing.T, sent, live any, path string) {
	switch sent := sent.(type) {
	case map[string]any:
		members, _ := live.(map[string]any)
		for key, value := range sent {
			if !slices.Contains(notValues, key) {
				assertSent(t, value, members[key], path+"."+key)
			}
		}
	case []any:
		entries, _ := live.([]any)
		require.Len(t, entries, len(sent), path)
		for i, entry := range sent {
			assertSent(t, entry, entries[i], fmt.Sprintf("%s[%d]", path, i))
		}
	case string:
		switch {
		case strings.HasSuffix(path, ".IPAddress"):
			assert.NotEmpty(t, live, path) // every recorded address is masked
		case sent != "" || live != nil:
			pattern := regexp.QuoteMeta(strings.ReplaceAll(sent[max(0, strings.Index(sent, "projects/")):], "${uniqueId}", "x1"))
			assert.Regexp(t, `(^|/)`+placeholder.ReplaceAllString(pattern, `[-\w]+`)+`(-\d\d+)?$`, live, path)
		}
	default:
		if live != nil || sent != false && sent != 0.0 {
			assert.EqualValues(t, sent, live, path)
		}
	}
}
