package confine

import (
	"os"
	"path/filepath"
	"slices"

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
// It goes by the folders themselves, since a file system may ignore the case of their names.
func (b Box) underReview(path string) bool {
	return slices.ContainsFunc([]string{b.Project, b.Checkout, b.Cache}, func(top string) bool {
		written, err := os.Stat(top)
		target := disk.Real(path)
		return holds(top, target) || err == nil && slices.ContainsFunc(ancestry(target), func(part string) bool {
			info, err := os.Stat(part)
			return err == nil && os.SameFile(info, written)
		})
	})
}

// mayBePlanted is true of the files and links under review. Folders pass, since a prefix has to mount them.
func (b Box) mayBePlanted(path string) bool {
	info, err := os.Stat(path)
	return filepath.IsAbs(path) && (b.linkedByProject(path) || err == nil && !info.IsDir() && b.underReview(path))
}

// safePath is PATH without the folders that the change under review can have filled.
func (b Box) safePath() []string {
	return slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(folder string) bool {
		return !filepath.IsAbs(folder) || b.underReview(folder) || b.linkedByProject(folder)
	})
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
