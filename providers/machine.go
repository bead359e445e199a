package providers

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/base/proc"
)

// machine is what prr's surroundings offer a child process.
type machine struct {
	// repository is the top of the git repository that prr was started in, if any.
	repository string
	// path is PATH less what that repository could fill.
	path []string
	// keys names the variables that hold any provider's key.
	keys []string
}

func survey(keys []string) machine {
	repository := repositoryOf(".")
	return machine{repository, outside(repository, filepath.SplitList(os.Getenv("PATH"))), keys}
}

// repositoryOf returns the top of the repository around dir, or "". A home folder kept in git does
// not count: people install their programs there.
func repositoryOf(dir string) string {
	home, _ := os.UserHomeDir() // without one, every repository counts
	for dir = disk.Real(dir); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if home != "" && dir == disk.Real(home) {
			break
		}
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return ""
}

// outside returns the absolute folders that are not in the repository.
func outside(repository string, folders []string) []string {
	return slices.DeleteFunc(slices.Clone(folders), func(folder string) bool {
		return !filepath.IsAbs(folder) || within(repository, folder)
	})
}

// within reports whether path is in the repository, or leads there or through it by symbolic links.
func within(repository, path string) bool {
	if repository == "" {
		return false
	}
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, inside := disk.Within(repository, disk.Real(path)); inside {
			return true
		}
	}
	return false
}

// safePath returns a PATH that leads into neither our repository nor another.
func (m machine) safePath(repository string) string {
	// An empty PATH would mean the working folder.
	return cmp.Or(strings.Join(outside(repository, m.path), string(os.PathListSeparator)), os.DevNull)
}

// findOwn finds a program that the configuration names, which may be in the repository.
func (m machine) findOwn(name string) (string, error) {
	if program, err := proc.LookPath(name, m.repository); err == nil {
		return program, nil
	}
	return proc.LookPath(name, ".")
}

// environ returns our environment less every provider's key but those named.
func (m machine) environ(own []string) []string {
	return slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return proc.SetsAny(pair, m.keys) && !proc.SetsAny(pair, own)
	})
}

// scratch is a call's private space.
type scratch struct {
	// dir is for its files, and is the caller's to remove.
	dir string
	// empty is a folder with nothing in it, and no repository above it.
	empty string
}

// newScratch prefers the user's cache to the temporary folder, where anyone could leave settings for a
// CLI to find. There the empty folder is always the same, since CLIs keep a record for each that they run in.
func newScratch(repository string) (scratch, error) {
	if cache, err := os.UserCacheDir(); err == nil && !within(repository, cache) {
		parent := filepath.Join(cache, "prr", "scratch")
		empty := filepath.Join(parent, "empty")
		removeAbandoned(parent, empty)
		if os.MkdirAll(empty, 0o700) == nil && hasRoom(parent) {
			litter, _ := os.ReadDir(empty)
			if dir, err := os.MkdirTemp(parent, ""); err == nil && len(litter) == 0 {
				return scratch{dir, empty}, nil
			} else if err == nil {
				return scratchIn(dir)
			}
		}
	}
	if within(repository, os.TempDir()) {
		return scratch{}, &Error{Failure: Other, Detail: "there is no scratch folder outside the repository", Fix: "set TMPDIR to one"}
	}
	dir, err := os.MkdirTemp("", "prr-")
	if err != nil {
		return scratch{}, err
	}
	return scratchIn(dir)
}

// hasRoom tests a folder by writing to it, since a full disk may still allow folders and empty files.
func hasRoom(dir string) bool {
	const usualCall = 64 << 10
	file, err := os.CreateTemp(dir, "")
	if err != nil {
		return false
	}
	_, err = file.Write(make([]byte, usualCall))
	return errors.Join(err, file.Close(), os.Remove(file.Name())) == nil
}

// abandonedAfter is longer than any call.
const abandonedAfter = 24 * time.Hour

// removeAbandoned removes what calls left behind when prr was killed, which may hold a program's raw output.
func removeAbandoned(parent, keep string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		dir := filepath.Join(parent, entry.Name())
		if info, err := entry.Info(); err == nil && dir != keep && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(dir) // the next call tries again
		}
	}
}

func scratchIn(dir string) (scratch, error) {
	empty := filepath.Join(dir, "empty")
	return scratch{dir, empty}, os.Mkdir(empty, 0o700)
}
