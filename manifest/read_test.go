package manifest

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/hawser-dev/hawser/api"
)

func asItem(text string) string {
	return "- " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  ") + "\n"
}

func asList(items string) string { return "apiVersion: v1\nitems:\n" + items + "kind: List\n" }

// savedForms gives the ways in which people and tools save one document.
func savedForms(t *testing.T, text string) map[string]string {
	t.Helper()
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) string {
		encoded, err := unicode.UTF16(order, mark).NewEncoder().String(edit(text, "\n", "\r\n"))
		require.NoError(t, err)
		return encoded
	}
	object := manifestOf(t, onlyResource(t, text, Options{}))
	return map[string]string{
		"CRLF":            edit(text, "\n", "\r\n"),
		"CR":              edit(text, "\n", "\r"),
		"mark":            byteOrderMark + text,
		"joined marks":    byteOrderMark + "# one\n---\n" + byteOrderMark + text,
		"UTF-16LE":        utf16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":        utf16(unicode.BigEndian, unicode.UseBOM),
		"unmarked UTF-16": utf16(unicode.LittleEndian, unicode.IgnoreBOM),
		"Helm":            "---\n# Source: a.yaml\n---\n# Source: b.yaml\n" + text + "\n--- # end\n",
		"directive":       "%YAML 1.2\n---\n" + text + "...\n",
		"older version":   edit(text, "v1beta1", "v1alpha3"),
		"List":            asList(asItem(text)),
		"bare list":       asItem(text),
		"JSON":            object,
		"JSON List":       `{"kind":"List","apiVersion":"v1","items":[` + object + "]}",
		"JSON stream":     `{"kind":"List","items":[]}` + "\n" + edit(object, "/", `\/`, "😀", `\ud83d\ude00`),
	}
}

func TestEverySavedFormGivesTheSameResource(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"01234", "1.10", "NO", "null", "~", " ", "\n", "---", "#", ": ", "é", "😀", `"`, "'", "\\", "{", "*a", "<<"}
	for range 40 {
		text, parameters := labelled("version: 1")+"  parameters:\n", map[string]string{}
		for i := range 1 + random.IntN(5) {
			var value strings.Builder
			for range random.IntN(5) {
				value.WriteString(pieces[random.IntN(len(pieces))])
			}
			parameters[fmt.Sprint("p", i)] = value.String()
			text += fmt.Sprintf("    p%d: %q\n", i, value.String())
		}
		want := onlyResource(t, text, Options{})
		var got map[string]string
		require.NoError(t, json.Unmarshal([]byte(specField(t, want, "parameters")), &got))
		require.Equal(t, parameters, got)
		for name, form := range savedForms(t, text) {
			loaded := loadText(form, Options{})
			require.NoError(t, loaded.Err(), name)
			require.Equal(t, []api.Resource{want}, loaded.Resources, name)
		}
	}
}

func TestProblemsInJSONHaveLines(t *testing.T) {
	object := edit(manifestOf(t, onlyResource(t, classic, Options{})), "europe-west1", "Europe")
	before, _, _ := strings.Cut(object, "Europe")
	line := 1 + strings.Count(before, "\n")
	require.ErrorContains(t, loadText(object, Options{}).Err(), fmt.Sprintf("job.yaml:%d: spec.region", line))
}

func TestAnchorsAndMergeKeys(t *testing.T) {
	resource := onlyResource(t, classic+`  transformNameMapping: &first {a: 1, b: 1}
  parameters:
    a: own
    <<: [*first, {b: 2, c: 2}]
`, Options{})
	assert.JSONEq(t, `{"a":"own","b":"1","c":"2"}`, specField(t, resource, "parameters"))
}

func manyJobs(count int, extra string, wrap func(string) string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(wrap(edit(classic, "clicks", fmt.Sprint("job-", i)) + extra))
	}
	return text.String()
}

func asDocument(text string) string { return "---\n" + text }

type overLimit struct{ name, text, want string }

func inputsPastALimit() []overLimit {
	var bomb, chain strings.Builder
	bomb.WriteString("a0: &a0 [x]\n")
	chain.WriteString("a0: &a0 [x]\n")
	for i := 1; i < 100; i++ {
		fmt.Fprintf(&bomb, "a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
		fmt.Fprintf(&chain, "a%d: &a%[1]d [*a%d]\n", i, i-1)
	}
	padding := func(size int) string { return "  machineType: " + strings.Repeat("x", size) + "\n" }
	item := `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"one-of-many"}}`
	return []overLimit{
		{"input", strings.Repeat("#", maxInputBytes+1), tooMuchInput},
		{"document", classic + padding(maxDocumentBytes), tooLargeDocument},
		{"item", asList(asItem(classic + padding(maxDocumentBytes))), tooLargeDocument},
		{"documents", manyJobs(maxDocuments+1, "", asDocument), tooManyDocuments},
		{"items", asList(manyJobs(maxDocuments+1, "", asItem)), tooManyDocuments},
		{"JSON items", "[" + strings.Repeat(item+",", maxDocuments) + item + "]", tooManyDocuments},
		{"small items", strings.Repeat("- {}\n", maxDocuments+1), tooManyDocuments},
		{"prepared", manyJobs(20, padding(900_000), asDocument), tooMuchPrepared},
		{"aliases", bomb.String(), tooManyAliases},
		{"nested aliases", chain.String(), tooDeep},
		{"nested JSON", strings.Repeat("[", 100_000), tooDeep},
		{"nested YAML", "a: " + strings.Repeat("[", 100_000), tooDeep},
		{"nested a little", "a: " + strings.Repeat("[", 70) + strings.Repeat("]", 70), tooDeep},
	}
}

func TestLimits(t *testing.T) {
	for _, test := range inputsPastALimit() {
		loaded := loadText(test.text, Options{})
		require.Len(t, loaded.Problems, 1, test.name)
		assert.Equal(t, test.want, loaded.Problems[0].Message, test.name)
		assert.Empty(t, loaded.Resources, test.name)
	}
}

func TestAListMayBeLargerThanADocument(t *testing.T) {
	loaded := loadText(asList(manyJobs(300, "  machineType: "+strings.Repeat("x", 5000)+"\n", asItem)), Options{})
	require.NoError(t, loaded.Err())
	assert.Len(t, loaded.Resources, 300)
}

func TestFolders(t *testing.T) {
	root := t.TempDir()
	for name, text := range map[string]string{
		"b/job.YML":           classic,
		"a.yaml":              edit(classic, "clicks", "views"),
		"kustomization.yaml":  "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: [a.yaml]\n",
		"Chart.yaml":          "apiVersion: v2\nname: chart\n",
		"package.json":        `{"name": "tools"}`,
		"tsconfig.json":       "// not JSON\n{\n  \"a\": 1, /* x: y */\n}",
		"README.md":           "kind: no",
		".git/x.yaml":         "kind: [",
		"node_modules/x.json": "kind: [",
	} {
		path := filepath.Join(root, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
	require.NoError(t, os.Symlink(root, filepath.Join(root, "b", "loop")))

	loaded := loadPaths(t, Options{}, root, filepath.Join(root, "a.yaml"), filepath.Join(root, "b"))
	require.NoError(t, loaded.Err())
	require.Len(t, loaded.Resources, 2)
	assert.Equal(t, "views", loaded.Resources[0].Name)
	assert.Len(t, loaded.Skipped, 1)
	assert.Len(t, loaded.Warnings, 4)

	require.ErrorContains(t, loadPaths(t, Options{}, filepath.Join(root, "package.json")).Err(), "kind: this is missing")
	assert.Len(t, loadPaths(t, Options{Strict: true}, root).Invalid, 4)
}

func TestReadPathsReportsEveryBadPath(t *testing.T) {
	empty := t.TempDir()
	_, err := ReadPaths([]string{filepath.Join(empty, "missing.yaml"), empty}, nil)
	require.ErrorContains(t, err, "missing.yaml: ")
	require.ErrorContains(t, err, "the folder has no .yaml")
}

func TestStandardInputIsReadOnce(t *testing.T) {
	sources, err := ReadPaths([]string{"-", "-"}, strings.NewReader(classic))
	require.NoError(t, err)
	assert.Equal(t, []Source{{Name: "<stdin>", Data: []byte(classic)}}, sources)
}

func FuzzLoad(f *testing.F) {
	f.Add(classic + "  parameters: &p {a: 1}\n  transformNameMapping: {<<: *p}\n  networkRef: {name: n}\n")
	f.Add(asList(asItem(labelled("a: ${V}"))))
	f.Add(annotated(lastAppliedAnnotation+`: '{"spec":{"additionalExperiments":["a"]}}'`) + "  additionalExperiments: [a, b]\n")
	f.Add(classic + "  kmsKeyRef: {name: key}\n" + keyDocuments)
	f.Add(`[{"apiVersion":"v1","kind":"Namespace","metadata":{"name":"a"}}]`)
	f.Fuzz(func(t *testing.T, text string) {
		options := Options{Vars: map[string]string{"V": "v"}}
		loaded := loadText(text, options)
		require.Equal(t, loaded, loadText(text, options))
		require.Equal(t, len(loaded.Problems) > 0, len(loaded.Invalid) > 0)
		for _, problem := range loaded.Problems {
			require.NotContains(t, problem.String(), "\n")
		}
		for _, resource := range loaded.Resources {
			require.Regexp(t, `^projects/[-.:a-z0-9]+/locations/[-a-z0-9]+/jobs/[-a-z0-9]+$`, resource.Path.String())
			if len(resource.References) == 0 {
				require.Equal(t, resource, onlyResource(t, manifestOf(t, resource), Options{}))
			}
		}
	})
}

func BenchmarkLoad1000(b *testing.B) {
	text := manyJobs(1000, "  maxWorkers: 3\n  networkRef: {external: default}\n  parameters: {a: 1, b: two}\n", asDocument)
	b.ReportAllocs()
	for b.Loop() {
		require.Len(b, loadText(text, Options{}).Resources, 1000)
	}
}

func BenchmarkRefusal(b *testing.B) {
	for _, test := range inputsPastALimit() {
		b.Run(test.name, func(b *testing.B) {
			for b.Loop() {
				require.Error(b, loadText(test.text, Options{}).Err())
			}
		})
	}
}
