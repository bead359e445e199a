// Package snapshot reads the files as they were reviewed: those of a commit, the index, the working
// folder or a recipe test. Models choose what is read, and it ends up in prompts and reports, so a
// snapshot never gives a file that git ignores, anything in .git, what a link leads out to, or
// a working file that a filter may encrypt, nor local edits that git was told to overlook.
package snapshot

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync"

	"example.com/prr/internal/base/filetext"
	"example.com/prr/internal/repo/git"
	"example.com/prr/schema"
)

// Snapshot is one version of a repository's files. Names have slashes, and start at its top.
// It is safe for concurrent use.
type Snapshot interface {
	// Read returns a file's text. The error is fs.ErrNotExist only if the file is known not to exist.
	Read(name string) (string, error)
	// List returns the names of the files, sorted. Some may be too large to read, or not text.
	List() ([]string, error)
}

var (
	errWithheld = errors.New("git ignores it, stores it through a filter, or does not count it among the repository's files")
	errNotText  = errors.New("it is too large, or not text")
)

// Versions holds the files before and after a change. A nil side has no files.
type Versions struct{ Before, After Snapshot }

// Open returns the versions that a subject names. dir is the top of the repository.
// Nothing is read until it is asked for.
func Open(ctx context.Context, dir string, s schema.Subject) Versions {
	v := Versions{After: At(ctx, dir, s.Head)}
	if s.Base != "" {
		v.Before = At(ctx, dir, s.Base)
	}
	return v
}

// Read returns a file's text after the change or, if old is set, before it. exists is false only if
// the file is known not to exist: one that cannot be shown, or that git failed to read, has no text.
func (v Versions) Read(name string, old bool) (text string, exists bool) {
	side := v.After
	if old {
		side = v.Before
	}
	if side == nil {
		return "", false
	}
	text, err := side.Read(name)
	return text, !errors.Is(err, fs.ErrNotExist)
}

// List returns the names of the files after the change.
func (v Versions) List() ([]string, error) {
	if v.After == nil {
		return nil, nil
	}
	return v.After.List()
}

// At returns the files of a commit, of git.Index or of git.Working.
func At(ctx context.Context, dir, rev string) Snapshot {
	if rev == git.Working {
		return newFolder(ctx, dir)
	}
	return tree(sync.OnceValues(func() (fs.FS, error) {
		repo, err := git.Open(ctx, dir)
		switch {
		case err != nil:
			return nil, err
		case rev == git.Index:
			return repo.IndexFS(ctx)
		}
		return repo.FS(ctx, rev)
	}))
}

// FromFS returns the files of fsys, which must hold no link that leads out of it.
func FromFS(fsys fs.FS) Snapshot { return tree(func() (fs.FS, error) { return fsys, nil }) }

// tree is a snapshot in which nothing is ignored. Calling it opens the files.
type tree func() (fs.FS, error)

func (open tree) Read(name string) (string, error) {
	fsys, err := open()
	if err != nil {
		return "", errors.New(err.Error()) // not wrapped: a missing git is not a missing file
	}
	return read(fsys, name)
}

func (open tree) List() (names []string, err error) {
	fsys, err := open()
	if err != nil {
		return nil, err
	}
	err = fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && isFile(fsys, name, entry) && !git.InGitDir(name) {
			names = append(names, name)
		}
		return err
	})
	slices.Sort(names)
	return names, err
}

// isFile looks up only a link, since looking up a staged file reads it.
func isFile(fsys fs.FS, name string, entry fs.DirEntry) bool {
	if entry.Type() != fs.ModeSymlink {
		return entry.Type().IsRegular()
	}
	info, err := fs.Stat(fsys, name)
	return err == nil && info.Mode().IsRegular()
}

func read(fsys fs.FS, name string) (string, error) {
	if !git.ValidName(name) {
		return "", fs.ErrNotExist
	}
	switch content, err := filetext.Read(fsys, name, filetext.MaxBytes); {
	case errors.Is(err, git.ErrInSubmodule), err == nil && git.InGitDir(name):
		return "", errWithheld
	case err != nil:
		return "", err
	case !content.Whole() || content.Binary():
		return "", errNotText
	default:
		text, _ := content.Text()
		return text, nil
	}
}
