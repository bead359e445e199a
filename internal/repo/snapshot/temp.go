package snapshot

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"example.com/prr/internal/base/disk"
)

const tempPrefix = "prr-tree-"

// TrimCheckout makes an absolute path into a temporary checkout relative to its top. Paths have slashes.
func TrimCheckout(name string) string {
	_, rest, _ := strings.Cut(name, "/"+tempPrefix)
	if rel, ok := strings.CutPrefix(strings.TrimLeft(rest, "0123456789"), "/files/"); ok && strings.HasPrefix(name, "/") {
		return rel
	}
	return name
}

// tempFolder holds a checkout's files, beside a lock that lasts as long as the process that made it.
type tempFolder struct {
	dir  string
	lock *flock.Flock
}

func tempFolderAt(dir string, lockFlag int) *tempFolder {
	return &tempFolder{dir, flock.New(filepath.Join(dir, "lock"), flock.SetFlag(os.O_RDWR|lockFlag))}
}

func newTempFolder() (*tempFolder, error) {
	removeAbandoned()
	dir, err := os.MkdirTemp("", tempPrefix)
	if err != nil {
		return nil, err
	}
	t := tempFolderAt(disk.Real(dir), os.O_CREATE)
	_ = t.lock.Lock() // where the disk has no locks, removeAbandoned gets none either
	if err := os.Mkdir(t.files(), 0o700); err != nil {
		return nil, errors.Join(err, t.remove())
	}
	return t, nil
}

func (t *tempFolder) files() string { return filepath.Join(t.dir, "files") }

// remove takes the lock away last, so that a kill in the middle leaves a folder that removeAbandoned knows.
func (t *tempFolder) remove() error {
	if err := errors.Join(disk.RemoveAll(t.files()), t.lock.Close()); err != nil {
		return err
	}
	return disk.RemoveAll(t.dir)
}

// removeAbandoned removes the checkouts of processes that were killed. A folder with no files yet may be about to get its lock.
func removeAbandoned() {
	entries, _ := os.ReadDir(os.TempDir()) // making a folder there reports the error
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), tempPrefix) {
			continue
		}
		t := tempFolderAt(filepath.Join(os.TempDir(), entry.Name()), 0)
		if _, err := os.Lstat(t.files()); err != nil {
			continue
		}
		if free, _ := t.lock.TryLock(); free {
			_ = t.remove() // a later run tries again
		}
	}
}
