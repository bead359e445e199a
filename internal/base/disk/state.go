package disk

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
)

const (
	// MaxFile bounds what is read into memory.
	MaxFile = 1 << 30

	// DirMode keeps prr's own folders private to their owner.
	DirMode = 0o700
	// FileMode does the same for its files.
	FileMode = 0o600

	// LockRetry is the pause between attempts to take a lock.
	LockRetry = 2 * time.Millisecond
	lockWait  = 30 * time.Second
)

// ErrNewer means that a file was written by a later version of prr.
var ErrNewer = errors.New("written by a newer prr; upgrade prr to read it")

// StateDir returns prr's folder under XDG_STATE_HOME. It need not exist.
func StateDir() (string, error) { return userDir("XDG_STATE_HOME", ".local/state") }

// CacheDir returns prr's folder under XDG_CACHE_HOME. It need not exist.
func CacheDir() (string, error) { return userDir("XDG_CACHE_HOME", ".cache") }

// ConfigDir returns prr's folder under XDG_CONFIG_HOME. It need not exist.
func ConfigDir() (string, error) { return userDir("XDG_CONFIG_HOME", ".config") }

func userDir(variable, underHome string) (string, error) {
	// A relative path is void, says the XDG specification; it would lead into the repository.
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Join(dir, "prr"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil || !filepath.IsAbs(home) {
		return "", fmt.Errorf("no folder for prr's own files: set HOME or %s to an absolute path", variable)
	}
	return filepath.Join(home, filepath.FromSlash(underHome), "prr"), nil
}

// WriteFile replaces a file with the given pieces, all or nothing, for its owner only. It makes
// the file's folder if need be.
func WriteFile(path string, pieces ...[]byte) error {
	if err := os.MkdirAll(filepath.Dir(path), DirMode); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".new-")
	if err != nil {
		return err
	}
	for _, piece := range pieces {
		if err == nil {
			_, err = file.Write(piece)
		}
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = rename(file.Name(), path)
	}
	if err != nil {
		os.Remove(file.Name())
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

// whenClosed waits for readers on Windows, where a file that is open cannot be replaced or removed.
func whenClosed(change func() error) error {
	err := change()
	for end := time.Now().Add(time.Second); err != nil && !os.IsNotExist(err) && runtime.GOOS == "windows" && time.Now().Before(end); {
		time.Sleep(LockRetry)
		err = change()
	}
	return err
}

func rename(from, to string) error {
	return whenClosed(func() error { return os.Rename(from, to) })
}

// Remove removes a file that another process may be reading.
func Remove(path string) error {
	return whenClosed(func() error { return os.Remove(path) })
}

// WriteJSON is WriteFile for a value.
func WriteJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return WriteFile(path, data, []byte("\n"))
}

// ReadJSON reads an object whose member "version" is from 1 to newest. A later one is ErrNewer.
func ReadJSON(path string, newest int, into any) error {
	data, err := ReadFile(path)
	if err != nil {
		return err
	}
	var head struct{ Version int }
	err = json.Unmarshal(data, &head)
	switch {
	case err != nil:
	case head.Version > newest:
		return Newer(path, head.Version)
	case head.Version < 1:
		err = errors.New("it has no version")
	default:
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return fmt.Errorf("%s is damaged: %w", path, err)
	}
	return nil
}

// Newer returns an ErrNewer that names the file and its version.
func Newer(path string, found int) error {
	return fmt.Errorf("%s has format version %d: %w", path, found, ErrNewer)
}

// ReadFile reads a file of at most MaxFile bytes.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > MaxFile {
		return nil, fmt.Errorf("%s is larger than %d MiB, the most that prr reads", path, MaxFile>>20)
	}
	data := make([]byte, info.Size())
	n, err := io.ReadFull(file, data)
	// A live journal shrinks when its torn end is cut off.
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		err = nil
	}
	return data[:n], err
}

// WithLock runs change while it holds the lock file at path, which it makes if need be.
func WithLock(path string, change func() error) error {
	if err := os.MkdirAll(filepath.Dir(path), DirMode); err != nil {
		return err
	}
	lock := flock.New(path)
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	if _, err := lock.TryLockContext(ctx, LockRetry); errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("another prr has held %s for %s; let it finish, or end it", path, lockWait)
	} else if err != nil {
		return err
	}
	defer lock.Close()
	return change()
}
