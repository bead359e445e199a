package locate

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

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/base/filetext"
	"example.com/prr/internal/repo/git"
	"example.com/prr/schema"
)

// Files reads files as they were reviewed: after the change or, if old is set, before it.
// ok is false only if the file is known not to exist. What exists, or may, and cannot be shown
// (a folder, binary data, a file that git ignores or that is in a submodule) has no text.
type Files interface {
	Read(path string, old bool) (text string, ok bool)
}

type filesFunc func(name string, old bool) (string, bool)

func (f filesFunc) Read(name string, old bool) (string, bool) { return f(name, old) }

// FromFS reads the new side from fsys. There is no old side.
func FromFS(fsys fs.FS) Files {
	return filesFunc(func(name string, old bool) (string, bool) {
		if old || fsys == nil {
			return "", false
		}
		return read(fsys, name)
	})
}

func read(fsys fs.FS, name string) (string, bool) {
	if !fs.ValidPath(name) {
		return "", false
	}
	content, err := filetext.Read(fsys, name, filetext.MaxBytes)
	if err != nil {
		return "", !errors.Is(err, fs.ErrNotExist) || errors.Is(err, git.ErrInSubmodule)
	}
	if !content.Whole() || content.Binary() {
		return "", true
	}
	text, _ := content.Text()
	return text, true
}

// Open reads the versions of files that a subject names: commits, the index, or the folder dir,
// which is the top of the repository. It does nothing until the first Read, and never leaves dir.
func Open(ctx context.Context, dir string, s schema.Subject) Files {
	repo := sync.OnceValues(func() (*git.Repo, error) { return git.Open(ctx, dir) })
	stored := func(rev string) func(string) (string, bool) {
		open := sync.OnceValues(func() (fs.FS, error) {
			r, err := repo()
			if err != nil {
				return nil, err
			}
			if rev == git.Index {
				return r.IndexFS(ctx)
			}
			return r.FS(ctx, rev)
		})
		return func(name string) (string, bool) {
			fsys, err := open()
			if err != nil {
				return "", true // git's failure is no proof against a finding
			}
			return read(fsys, name)
		}
	}
	before, after := stored(s.Base), stored(s.Head)
	if s.Head == git.Working {
		after = working(ctx, dir)
	}
	return filesFunc(func(name string, old bool) (string, bool) {
		switch {
		case !old:
			return after(name)
		case s.Base == "":
			return "", false
		}
		return before(name)
	})
}

// working reads the working folder. A finding's code ends up in reports, so a model cannot have an
// ignored file, such as .env, copied there by citing it.
func working(ctx context.Context, dir string) func(string) (string, bool) {
	unignored := sync.OnceValues(func() ([]string, error) { return git.Unignored(ctx, dir, dir) })
	return func(name string) (string, bool) {
		top, err := filepath.EvalSymlinks(dir)
		if err != nil {
			return "", true
		}
		if !filepath.IsLocal(name) {
			return "", false
		}
		resolved, err := filepath.EvalSymlinks(filepath.Join(top, name))
		if err != nil {
			return "", errors.Is(err, fs.ErrPermission)
		}
		target, inside := disk.Within(top, resolved)
		if !inside {
			return "", false
		}
		target = path.Clean(filepath.ToSlash(target))
		listed, err := unignored()
		if _, ok := slices.BinarySearch(listed, target); !ok && (err == nil || strings.Contains("/"+target, "/.")) {
			return "", true
		}
		root, err := os.OpenRoot(top)
		if err != nil {
			return "", true
		}
		defer root.Close()
		return read(root.FS(), target)
	}
}
