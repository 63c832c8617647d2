package manifest

import (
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
	reader := pathReader{seen: map[string]bool{}}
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
	sources  []Source
	failures []error
	seen     map[string]bool
	// reached counts the files found and the places passed over because they had been read before.
	reached int
	bytes   int
}

func (r *pathReader) fail(path string, err error) {
	var pathError *fs.PathError
	if errors.As(err, &pathError) {
		err = fmt.Errorf("%w; check the path and its permissions", pathError.Err)
	}
	r.failures = append(r.failures, fmt.Errorf("%s: %w", printable(path), err))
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
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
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
			r.visit(filepath.Join(path, name), true)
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

func hasManifestExtension(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path)))
}
