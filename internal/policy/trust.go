package policy

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/store"
)

const trustVersion = 1

// trustRecord is what the user has agreed to in one repository.
type trustRecord struct {
	Version int `json:"version"`
	// Repo is for a person who reads the record.
	Repo string `json:"repo"`
	// Files holds the SHA-256 of each file's text.
	Files map[string]string `json:"files"`
}

func trustPath(repo string) (string, error) {
	state, err := disk.StateDir()
	return filepath.Join(state, "trust", store.FolderName(repo)+".json"), err
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// Trusted returns, sorted, the names of the files that are new or have changed since the user
// trusted them in repo. files holds each file's text by its name. With an error, that is all of them.
func Trusted(repo string, files map[string]string) (changed []string, err error) {
	changed = slices.Sorted(maps.Keys(files))
	path, err := trustPath(repo)
	if err != nil {
		return changed, err
	}
	var record trustRecord
	switch err := disk.ReadJSON(path, trustVersion, &record); {
	case errors.Is(err, disk.ErrNewer):
		return changed, err
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return changed, fmt.Errorf("%w; `prr trust` writes it again", err)
	}
	return slices.DeleteFunc(changed, func(name string) bool { return record.Files[name] == digest(files[name]) }), nil
}

// Trust records these texts of these files as trusted in repo. Other files stay as they were.
func Trust(repo string, files map[string]string) error {
	return changeTrust(repo, func(path string) error {
		var earlier trustRecord
		record := trustRecord{trustVersion, repo, map[string]string{}}
		// A damaged record is started again, which can only take trust away.
		if err := disk.ReadJSON(path, trustVersion, &earlier); err == nil {
			maps.Copy(record.Files, earlier.Files)
		} else if errors.Is(err, disk.ErrNewer) {
			return err
		}
		for name, text := range files {
			record.Files[name] = digest(text)
		}
		return disk.WriteJSON(path, record)
	})
}

// Revoke forgets all trust in repo.
func Revoke(repo string) error {
	return changeTrust(repo, func(path string) error {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
}

func changeTrust(repo string, change func(path string) error) error {
	path, err := trustPath(repo)
	if err != nil {
		return err
	}
	return disk.WithLock(filepath.Join(filepath.Dir(path), "lock"), func() error { return change(path) })
}
