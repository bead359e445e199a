package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
)

// Listed is something in a folder that git would not ignore.
type Listed struct {
	// Name starts at the folder.
	Name string
	Kind ListedKind
}

// ListedKind says what the disk holds under a name.
type ListedKind int

// The kinds of Listed.
const (
	// OnDisk is a file or a link.
	OnDisk ListedKind = iota
	// Nested is a submodule or another repository.
	Nested
	// NotCheckedOut is a file that git would commit and the disk lacks, as outside a sparse checkout.
	NotCheckedOut
	// Unopened is a folder whose untracked files git could not list.
	Unopened
)

// ListFolder is Unignored, checked against the disk: git also lists what has been deleted, or replaced by a folder or a link.
func ListFolder(ctx context.Context, top, dir string) (listed []Listed, err error) {
	var warnings strings.Builder
	records, err := listFiles(ctx, runner{dir: dir, warnings: &warnings}, top, "-v", "--stage")
	for _, record := range records {
		name, untracked := strings.CutPrefix(record, "? ")
		file := indexedFile{name: name, tag: tagOrdinary}
		if !untracked {
			file = slices.Collect(indexedFiles(record))[0]
		}
		switch info, err := os.Lstat(filepath.Join(dir, file.name)); {
		case file.IsSubmodule() && (err != nil || info.IsDir()), strings.HasSuffix(file.name, "/"), err == nil && info.IsDir() && exists(filepath.Join(dir, file.name, ".git")):
			listed = append(listed, Listed{path.Clean(file.name), Nested})
		case !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) && (err != nil || !info.IsDir()) && !BelowLink(dir, file.name):
			listed = append(listed, Listed{file.name, OnDisk})
		case file.unwatched():
			listed = append(listed, Listed{file.name, NotCheckedOut})
		}
	}
	// Git only warns of these, and names them from the top of the repository.
	for _, m := range regexp.MustCompile(`(?s)could not open directory '(.+?)/?': `).FindAllStringSubmatch(warnings.String(), -1) {
		name := m[1]
		for strings.Contains(name, "/") && !exists(filepath.Join(dir, name)) {
			_, name, _ = strings.Cut(name, "/")
		}
		listed = append(listed, Listed{name, Unopened})
	}
	slices.SortStableFunc(listed, func(a, b Listed) int { return strings.Compare(a.Name, b.Name) })
	return listed, err
}

// BelowLink reports whether a folder on the way from root to a file is a symbolic link.
func BelowLink(root, name string) bool {
	for dir := path.Dir(name); dir != path.Dir(dir); dir = path.Dir(dir) {
		if isLink(filepath.Join(root, dir)) {
			return true
		}
	}
	return false
}
