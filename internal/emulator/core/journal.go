package core

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// journalHeader keeps the emulator from overwriting a file that is not its own.
const journalHeader = `{"hawserEmulatorState":1}` + "\n"

type recordKey struct {
	Service string `json:"service"`
	Key     string `json:"key"`
}

// A record with no value is a deletion.
type record struct {
	recordKey
	Value json.RawMessage `json:"value,omitempty"`
}

// journal is an append-only file with one line for each commit, so a kill loses a whole commit or none of it.
// A nil journal stores nothing.
type journal struct {
	lock   *os.File
	file   *os.File
	staged map[recordKey]any
	err    error
}

// openJournal returns the live records, having rewritten the file to hold only them.
func openJournal(path string) (*journal, []record, error) {
	lock, err := lockFile(path + ".lock")
	if err != nil {
		return nil, nil, err
	}
	records, err := readJournal(path)
	if err != nil {
		return nil, nil, errors.Join(err, lock.Close())
	}
	file, err := rewriteJournal(path, records)
	if err != nil {
		return nil, nil, errors.Join(err, lock.Close())
	}
	return &journal{lock: lock, file: file, staged: map[recordKey]any{}}, records, nil
}

func lockFile(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Clean(path), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		err = errors.New("it is in use by another emulator; stop that one or choose another file")
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func readJournal(path string) ([]record, error) {
	data, err := os.ReadFile(filepath.Clean(path))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	data, ours := bytes.CutPrefix(data, []byte(journalHeader))
	if !ours && len(data) > 0 {
		return nil, errors.New("it is not an emulator's state file; choose another path")
	}
	// A last line with no end was cut short by a kill, and so was never acknowledged.
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	live := map[recordKey]record{}
	number := 1
	for line := range bytes.Lines(data) {
		number++
		var commit []record
		if err := json.Unmarshal(line, &commit); err != nil {
			return nil, fmt.Errorf("line %d is damaged; remove it, or delete the file to start afresh: %w", number, err)
		}
		for _, rec := range commit {
			if live[rec.recordKey] = rec; rec.Value == nil {
				delete(live, rec.recordKey)
			}
		}
	}
	return slices.SortedFunc(maps.Values(live), func(a, b record) int { return cmp.Compare(a.Key, b.Key) }), nil
}

func rewriteJournal(path string, records []record) (*os.File, error) {
	content := bytes.NewBufferString(journalHeader)
	for _, rec := range records {
		if err := json.NewEncoder(content).Encode([]record{rec}); err != nil {
			return nil, err
		}
	}
	if err := os.WriteFile(path+".new", content.Bytes(), 0o600); err != nil {
		return nil, err
	}
	if err := os.Rename(path+".new", path); err != nil {
		return nil, err
	}
	return os.OpenFile(filepath.Clean(path), os.O_WRONLY|os.O_APPEND, 0o600)
}

func (j *journal) stage(key recordKey, value any) {
	if j != nil {
		j.staged[key] = value
	}
}

// commit appends what is staged. After one failure it always fails, as the file no longer tells the truth.
func (j *journal) commit() error {
	if j == nil {
		return nil
	}
	if j.err == nil && len(j.staged) > 0 {
		if err := j.appendStaged(); err != nil {
			j.err = fmt.Errorf("the emulator cannot store its state: %w", err)
		}
	}
	clear(j.staged)
	return j.err
}

func (j *journal) appendStaged() (err error) {
	commit := make([]record, 0, len(j.staged))
	for key, value := range j.staged {
		rec := record{recordKey: key}
		if value != nil {
			if rec.Value, err = json.Marshal(value); err != nil {
				return err
			}
		}
		commit = append(commit, rec)
	}
	return json.NewEncoder(j.file).Encode(commit)
}

func (j *journal) close() error {
	if j == nil {
		return nil
	}
	return errors.Join(j.err, j.file.Close(), j.lock.Close())
}
