package git

import (
	"os"
	"path/filepath"
	"strings"

	"example.com/prr/internal/base/disk"
)

// InClone reports whether a folder, or one above it, has a .git. It does not run git.
func InClone(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil || dir != filepath.Dir(dir) && InClone(filepath.Dir(dir))
}

// LocalAttributes returns where a working tree whose top is dir would keep info/attributes. It does not run git.
func LocalAttributes(dir string) string {
	gitDir := filepath.Join(dir, ".git")
	if target, ok := strings.CutPrefix(gitPointer(dir), "gitdir: "); ok {
		gitDir = disk.Absolute(dir, strings.TrimSpace(target))
		common, _ := os.ReadFile(filepath.Join(gitDir, "commondir")) // only a linked worktree has one
		gitDir = disk.Absolute(gitDir, strings.TrimSpace(string(common)))
	}
	return filepath.Join(gitDir, "info", "attributes")
}

// searchStart returns the folder from which git should look for dir's repository. Git takes any folder that
// has HEAD, objects and refs for a repository, and a branch can commit those, so the search starts above them.
func searchStart(dir string) string {
	start := dir
	for at := disk.Real(dir); at != filepath.Dir(at); at = filepath.Dir(at) {
		switch {
		case filepath.Base(at) == ".git":
			return dir
		case exists(filepath.Join(at, ".git")):
			return start
		case exists(filepath.Join(at, "HEAD")):
			start = filepath.Dir(at)
		}
	}
	return start
}
