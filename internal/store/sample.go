package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"example.com/prr/internal/base/disk"
)

// Sample is the journal of one run of an evaluation. It is kept apart from the history, where an
// evaluation's hundreds of runs would push out the user's own.
type Sample struct {
	*Journal
	lock *flock.Flock
}

const sampleEnding = ".jsonl"

func (s *Store) samplePath(key string) string {
	return filepath.Join(s.dir, "samples", key+sampleEnding)
}

// HasSample reports whether a sample was begun earlier.
func (s *Store) HasSample(key string) bool {
	info, err := os.Stat(s.samplePath(key))
	return err == nil && info.Size() > 0
}

// OpenSample returns a sample, locked until Close. With fresh, it starts empty.
func (s *Store) OpenSample(key string, fresh bool) (*Sample, error) {
	path := s.samplePath(key)
	if err := os.MkdirAll(filepath.Dir(path), disk.DirMode); err != nil {
		return nil, err
	}
	lock := flock.New(path + ".lock")
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return nil, err
	case !locked:
		return nil, fmt.Errorf("this sample is %w", errLive)
	}
	// Either fails for a new sample. The time tells PruneSamples that it is still in use.
	if fresh {
		_ = os.Truncate(path, 0)
	}
	_ = os.Chtimes(path, time.Time{}, time.Now())
	journal, err := openJournal(path, true)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return &Sample{journal, lock}, nil
}

// Close gives up the lock.
func (s *Sample) Close() error { return errors.Join(s.close(), s.lock.Close()) }

// PruneSamples removes the samples that have not been used for so long, and returns their number.
func (s *Store) PruneSamples(unused time.Duration, dryRun bool) (removed int, err error) {
	dir := filepath.Dir(s.samplePath(""))
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if info, _ := entry.Info(); info == nil || filepath.Ext(path) != sampleEnding || time.Since(info.ModTime()).Abs() < unused {
			continue
		}
		lock := flock.New(path + ".lock")
		if idle, _ := lock.TryLock(); !idle {
			continue
		}
		var failed error
		if dryRun {
			err = errors.Join(err, lock.Close())
		} else {
			failed = os.Remove(path)
			err = errors.Join(err, failed, lock.Close(), os.Remove(lock.Path()))
		}
		if failed == nil {
			removed++
		}
	}
	return removed, err
}
