package snapshot

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/base/filetext"
	"example.com/prr/internal/repo/git"
)

// folder is the working folder. It gives only the files that git lists, so if git fails it gives none.
type folder struct {
	dir       string
	unignored func() ([]string, error)
	// unwatched files are read from index, as git would commit them.
	unwatched func() (map[string]git.TreeEntry, error)
	index     Snapshot
}

func newFolder(ctx context.Context, dir string) folder {
	return folder{
		dir:       dir,
		unignored: sync.OnceValues(func() ([]string, error) { return readable(ctx, dir) }),
		unwatched: sync.OnceValues(func() (map[string]git.TreeEntry, error) {
			repo, err := git.Open(ctx, dir)
			if errors.Is(err, git.ErrNoRepo) {
				return nil, nil
			}
			if err != nil {
				return nil, err
			}
			return repo.Unwatched(ctx)
		}),
		index: At(ctx, dir, git.Index),
	}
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
	if _, staged := f.staged(target); staged {
		return f.index.Read(target)
	}
	root, err := os.OpenRoot(f.dir) // in case a link has been changed since
	if err != nil {
		return "", err
	}
	defer root.Close()
	return read(git.RootFS{Root: root}, target)
}

func (f folder) List() ([]string, error) {
	if _, err := f.unwatched(); err != nil {
		return nil, err
	}
	names, err := f.unignored()
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		if entry, staged := f.staged(name); staged && !entry.IsLink() {
			return entry.IsSubmodule()
		}
		_, refused := f.resolve(name)
		info, err := os.Stat(filepath.Join(f.dir, name))
		return refused != nil || err != nil || !info.Mode().IsRegular()
	}), err
}

// staged returns the unwatched entry that a name is, or lies below.
func (f folder) staged(name string) (entry git.TreeEntry, found bool) {
	unwatched, _ := f.unwatched() // admit gives nothing after an error
	for ; !found && name != path.Dir(name); name = path.Dir(name) {
		entry, found = unwatched[name]
	}
	return entry, found
}

// resolve follows the links in a name, and returns the file that it leads to if that may be read.
func (f folder) resolve(name string) (string, error) {
	if _, staged := f.staged(name); staged {
		return f.admit(name)
	}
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
	return f.admit(filepath.ToSlash(target))
}

// admit returns a name if git lists it.
func (f folder) admit(name string) (string, error) {
	listed, err := f.unignored()
	_, unknown := f.unwatched()
	if _, found := slices.BinarySearch(listed, name); found && err == nil && unknown == nil {
		return name, nil
	}
	if info, err := os.Stat(filepath.Join(f.dir, name)); err == nil && info.IsDir() {
		return "", filetext.ErrNotRegular
	}
	return "", errWithheld
}
