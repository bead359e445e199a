// Package disk relates paths to folders, and reads, writes and locks the files that prr keeps.
package disk

import "path/filepath"

// Absolute takes a path from dir, unless it is absolute already.
func Absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Real makes a path absolute and follows its links, as far as it can.
func Real(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return path
}

// Within returns a path from top, and whether it is top or below it. It goes by the names alone,
// and follows no link.
func Within(top, path string) (relative string, inside bool) {
	relative, err := filepath.Rel(top, path)
	return relative, err == nil && filepath.IsLocal(relative)
}
