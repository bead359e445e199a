package snapshot

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/repo/git"
)

// folder is the working folder. It gives only the files that git lists, so if git fails it gives none.
type folder struct {
	dir       string
	unignored func() ([]string, error)
}

// readable lists the files that git would commit as they are. One that it filters may be private in the folder.
func readable(ctx context.Context, dir string) ([]string, error) {
	names, err := git.Unignored(ctx, dir, dir)
	if err != nil {
		return nil, err
	}
	repo, err := git.Open(ctx, dir)
	if errors.Is(err, git.ErrNoRepo) {
		// It may be a home folder, where nothing ignores .netrc or .ssh.
		return slices.DeleteFunc(names, func(name string) bool { return strings.Contains("/"+name, "/.") }), nil
	}
	if err != nil {
		return nil, err
	}
	filtered, err := repo.Filtered(ctx, names)
	return slices.DeleteFunc(names, func(name string) bool {
		_, found := slices.BinarySearch(filtered, name)
		return found || err != nil
	}), err
}

func (f folder) Read(name string) (string, error) {
	target, err := f.resolve(name)
	if err != nil {
		return "", err
	}
	root, err := os.OpenRoot(f.dir) // in case a link has been changed since
	if err != nil {
		return "", err
	}
	defer root.Close()
	return read(root.FS(), target)
}

func (f folder) List() ([]string, error) {
	names, err := f.unignored()
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, refused := f.resolve(name)
		info, err := os.Stat(filepath.Join(f.dir, name))
		return refused != nil || err != nil || !info.Mode().IsRegular()
	}), err
}

// resolve follows the links in a name, and returns the file that it leads to if that may be read.
func (f folder) resolve(name string) (string, error) {
	top, err := filepath.EvalSymlinks(f.dir)
	if err != nil {
		return "", errWithheld
	}
	resolved, err := filepath.EvalSymlinks(filepath.Join(top, name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) && filepath.IsLocal(name) {
		return "", err
	}
	target, inside := disk.Within(top, resolved)
	if err != nil || !inside || !filepath.IsLocal(name) {
		return "", fs.ErrNotExist
	}
	target = filepath.ToSlash(target)
	listed, err := f.unignored()
	if _, found := slices.BinarySearch(listed, target); err != nil || !found {
		return "", errWithheld
	}
	return target, nil
}
