package providers

import (
	"errors"
	"os"
	"path/filepath"
	"time"
)

// scratch is a call's private space.
type scratch struct {
	// dir is for its files, and is the caller's to remove.
	dir string
	// empty is a folder with nothing in it, outside the repository.
	empty string
}

// newScratch prefers the user's cache to the temporary folder, where anyone could leave settings for a
// CLI to find. There the empty folder is always the same, since CLIs keep a record for each that they run in.
// With avoidsGit, it is in no repository at all.
func newScratch(repository string, avoidsGit bool) (scratch, error) {
	unfit := func(dir string) bool { return within(repository, dir) || avoidsGit && gitTop(dir) != "" }
	if cache, err := os.UserCacheDir(); err == nil && !unfit(cache) {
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
	if unfit(os.TempDir()) {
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
