package confine

import (
	"os"
	"path/filepath"

	"example.com/prr/internal/base/disk"
)

func holds(top, path string) bool {
	_, inside := disk.Within(top, path)
	return inside
}

// ancestry lists the folders from just below the root down to a path, and then the path.
func ancestry(path string) []string {
	if parent := filepath.Dir(path); parent != path {
		return append(ancestry(parent), path)
	}
	return nil
}

// underReview reports whether a path leads to where the change under review can have written.
func (b Box) underReview(path string) bool {
	path = disk.Real(path)
	return holds(b.Project, path) || holds(b.Checkout, path)
}

// linkedByProject reports whether the way to a path follows a link that the change under review can have put there.
func (b Box) linkedByProject(path string) bool {
	seen := map[string]bool{}
	for ways := []string{path}; len(ways) > 0; ways = ways[1:] {
		for _, part := range ancestry(ways[0]) {
			target, err := os.Readlink(part)
			if err != nil || seen[part] {
				continue
			}
			folder := disk.Real(filepath.Dir(part))
			if b.underReview(folder) {
				return true
			}
			seen[part], ways = true, append(ways, disk.Absolute(folder, target))
		}
	}
	return false
}
