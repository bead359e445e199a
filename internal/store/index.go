package store

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"

	"example.com/prr/internal/base/disk"
)

// The index lists the runs, oldest first, in lines of one width: the format version, the id and
// a hash of the worktree. The newest are read from its end, at a cost that does not grow with
// the store. It is only a shortcut, and is made again from the runs if it is lost or damaged.
const (
	hashLength = 12
	lineLength = len("1 ") + idLength + len(" ") + hashLength + len("\n")
)

type entry struct{ id, worktreeHash string }

func (e entry) line() []byte { return fmt.Appendf(nil, "%d %s %s\n", version, e.id, e.worktreeHash) }

func (s *Store) indexPath() string { return filepath.Join(s.dir, "index") }

var errNoIndex = errors.New("the index of runs is lost or damaged")

// newest returns the last n entries, newest first, and how many there are in all.
func (s *Store) newest(n int) (entries []entry, total int, err error) {
	entries, total, err = s.readIndex(n)
	if errors.Is(err, errNoIndex) {
		entries, err = s.scan()
		return entries[:min(n, len(entries))], len(entries), err
	}
	return entries, total, err
}

// entriesIfMoreThan returns every entry, newest first, or none if there are at most n.
// It rebuilds an index that is damaged.
func (s *Store) entriesIfMoreThan(n int) ([]entry, error) {
	_, total, err := s.readIndex(0)
	if total <= n && (err == nil || errors.Is(err, errNoIndex)) {
		return nil, nil // Create rebuilds a lost index
	}
	entries, _, err := s.readIndex(math.MaxInt32)
	if errors.Is(err, errNoIndex) {
		return nil, s.reindex()
	}
	return entries, err
}

func (s *Store) reindex() error {
	return s.exclusively(func() error {
		entries, err := s.scan()
		if err != nil {
			return err
		}
		return s.writeIndex(entries)
	})
}

// readIndex returns the newest n entries, and how many there are in all.
func (s *Store) readIndex(n int) (entries []entry, total int, err error) {
	file, err := os.Open(s.indexPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, 0, errNoIndex
	} else if err != nil {
		return nil, 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, 0, err
	}
	total = int(info.Size()) / lineLength
	if total == 0 || info.Size() > disk.MaxFile || int(info.Size()) != total*lineLength {
		return nil, 0, errNoIndex
	}
	n = min(n, total)
	data := make([]byte, n*lineLength)
	if _, err := file.ReadAt(data, int64((total-n)*lineLength)); err != nil {
		return nil, 0, err
	}
	entries, err = parseIndex(string(data))
	return entries, total, err
}

func parseIndex(lines string) ([]entry, error) {
	const idStart, hashStart = len("1 "), lineLength - hashLength - 1
	entries := make([]entry, 0, len(lines)/lineLength)
	for end := len(lines); end >= lineLength; end -= lineLength {
		line := lines[end-lineLength : end]
		e := entry{line[idStart : idStart+idLength], line[hashStart : lineLength-1]}
		if line[0] != '0'+version || line[lineLength-1] != '\n' || !isID(e.id) {
			return nil, errNoIndex
		}
		entries = append(entries, e)
	}
	return entries, nil
}

// scan lists the runs on disk, newest first.
func (s *Store) scan() ([]entry, error) {
	dirs, err := os.ReadDir(filepath.Join(s.dir, "runs"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var entries []entry
	for _, dir := range slices.Backward(dirs) {
		if isID(dir.Name()) {
			// A run that cannot be read is listed all the same, and fails when it is opened.
			r, _ := s.load(dir.Name())
			entries = append(entries, entry{r.ID, hash(r.Worktree)})
		}
	}
	return entries, nil
}

// register picks the next id, calls claim with it, and adds it to the index.
func (s *Store) register(claim func(id string) error) error {
	return s.exclusively(func() error {
		entries, _, err := s.readIndex(1)
		if errors.Is(err, errNoIndex) {
			if entries, err = s.scan(); err == nil {
				err = s.writeIndex(entries)
			}
		}
		if err != nil {
			return err
		}
		next := entry{NewID(), hash(s.worktree)}
		if len(entries) > 0 {
			next.id = idAfter(entries[0].id)
		}
		file, err := os.OpenFile(s.indexPath(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, disk.FileMode)
		if err != nil {
			return err
		}
		// The entry comes first, so that no crash leaves a run that retention cannot see.
		_, err = file.Write(next.line())
		if err = errors.Join(err, file.Close()); err != nil {
			return err
		}
		return claim(next.id)
	})
}

// unlist takes entries out of the index, without the cost of parsing the others.
func (s *Store) unlist(entries []entry) error {
	return s.exclusively(func() error {
		data, err := disk.ReadFile(s.indexPath())
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		for _, e := range entries {
			if at := bytes.Index(data, e.line()); at >= 0 {
				data = slices.Delete(data, at, at+lineLength)
			}
		}
		return disk.WriteFile(s.indexPath(), data)
	})
}

// writeIndex replaces the index. The caller must hold the store's lock.
func (s *Store) writeIndex(entries []entry) error {
	var data bytes.Buffer
	data.Grow(len(entries) * lineLength)
	for _, e := range slices.Backward(entries) {
		data.Write(e.line())
	}
	return disk.WriteFile(s.indexPath(), data.Bytes())
}

// exclusively runs change while no other process adds or removes a run.
func (s *Store) exclusively(change func() error) error {
	return disk.WithLock(filepath.Join(s.dir, "lock"), change)
}
