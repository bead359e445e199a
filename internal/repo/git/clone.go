package git

import (
	"os"
	"path/filepath"
)

// InClone reports whether a folder, or one above it, has a .git. It does not run git.
func InClone(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil || dir != filepath.Dir(dir) && InClone(filepath.Dir(dir))
}
