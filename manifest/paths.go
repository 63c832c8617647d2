package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Source is the content of one file, as it was saved.
type Source struct {
	Name string
	Data []byte
	// inFolder marks a file that nobody named, which may therefore be something other than a manifest.
	inFolder bool
}

const stdinName = "<stdin>"

// ReadPaths reads files, folders and "-" for stdin. In a folder it takes every .yaml, .yml and .json file at any
// depth, in name order, and leaves out hidden entries and node_modules. A file that is reached twice is read once.
func ReadPaths(paths []string, stdin io.Reader) ([]Source, error) {
	workingFolder, _ := os.Getwd() // without one, no relative path can be read anyway
	reader := pathReader{seen: map[string]bool{}, workingFolder: workingFolder}
	for _, path := range paths {
		if path == "-" {
			reader.readStdin(stdin)
			continue
		}
		before := reader.reached
		failures := len(reader.failures)
		reader.visit(path, false)
		if reader.reached == before && len(reader.failures) == failures {
			reader.fail(path, errors.New("the folder has no .yaml, .yml or .json file; check the path"))
		}
	}
	if err := errors.Join(reader.failures...); err != nil {
		return nil, err
	}
	return reader.sources, nil
}

type pathReader struct {
	sources       []Source
	failures      []error
	seen          map[string]bool
	workingFolder string
	// reached counts the files found and the places passed over because they had been read before.
	reached int
	bytes   int
}

func (r *pathReader) fail(path string, err error) {
	var pathError *fs.PathError
	if errors.As(err, &pathError) {
		err = fmt.Errorf("%w; %s", pathError.Err, pathRemedy(path, err))
	}
	r.failures = append(r.failures, fmt.Errorf("%s: %w", cmp.Or(printable(path), `""`), err))
}

// pathRemedy knows the paths that a shell or kubectl would have made sense of.
func pathRemedy(path string, err error) string {
	switch target, _ := os.Readlink(path); {
	case errors.Is(err, fs.ErrPermission):
		return "check its permissions"
	case target != "":
		return "it is a link to " + quote(target) + ", so mend or remove the link"
	case path == "":
		return "the path is empty, perhaps from a variable that is not set"
	case strings.Contains(path, "://"):
		return "Hawser reads no URL, so download the file first"
	case strings.HasPrefix(path, "~"):
		return "the shell did not expand the ~, so write $HOME"
	case strings.ContainsAny(path, "*?,"):
		return "Hawser expands no pattern or list, so name the folder, or each path by itself"
	}
	return "check the path"
}

func (r *pathReader) readStdin(stdin io.Reader) {
	switch {
	case stdin == nil:
		r.fail(stdinName, errors.New("there is no standard input; name a file instead"))
	case !r.seen[stdinName]:
		r.seen[stdinName] = true
		r.read(Source{Name: stdinName}, stdin)
	}
}

func (r *pathReader) visit(path string, inFolder bool) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		if !inFolder || hasManifestExtension(path) {
			r.fail(path, err)
		}
	case inFolder && !info.IsDir() && (!hasManifestExtension(path) || !info.Mode().IsRegular()):
	case !r.firstVisit(path):
		r.reached++
	case info.IsDir():
		r.readFolder(path)
	default:
		r.reached++
		r.readFile(Source{Name: path, inFolder: inFolder})
	}
}

// firstVisit goes by the real path, which is what ends a loop of symbolic links.
func (r *pathReader) firstVisit(path string) bool {
	if !filepath.IsAbs(path) {
		path = within(r.workingFolder, path)
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	first := !r.seen[path]
	r.seen[path] = true
	return first
}

func (r *pathReader) readFolder(path string) {
	entries, err := os.ReadDir(path)
	if err != nil {
		r.fail(path, err)
	}
	for _, entry := range entries {
		if name := entry.Name(); !strings.HasPrefix(name, ".") && name != "node_modules" {
			r.visit(within(path, name), true)
		}
	}
}

func (r *pathReader) readFile(source Source) {
	file, err := os.Open(source.Name)
	if err != nil {
		r.fail(source.Name, err)
		return
	}
	defer func() { _ = file.Close() }()
	r.read(source, file)
}

func (r *pathReader) read(source Source, from io.Reader) {
	if r.bytes > maxInputBytes {
		return
	}
	data, err := io.ReadAll(io.LimitReader(from, int64(maxInputBytes-r.bytes+1)))
	r.bytes += len(data)
	switch {
	case err != nil:
		r.fail(source.Name, err)
	case r.bytes > maxInputBytes:
		r.fail(source.Name, errors.New(tooMuchInput))
	default:
		source.Data = data
		r.sources = append(r.sources, source)
	}
}

// within differs from filepath.Join in keeping "link/..", which is not the folder that holds the link.
func within(folder, name string) string {
	const separator = string(filepath.Separator)
	if folder == "." {
		return name
	}
	return strings.TrimSuffix(folder, separator) + separator + name
}

func hasManifestExtension(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path)))
}
