package app

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/store"
)

// maxLooseFiles bounds the look at a folder outside git. In a larger one, readers' replies are not cached.
const maxLooseFiles = 5000

// unread lists the policy and what prr itself writes, which are no part of what a reviewer reads:
// otherwise editing a judge's prompt would repeat every call.
func (p *Project) unread(recipe *Recipe, written []string) []string {
	except := []string{PolicyDir}
	for name, from := range recipe.Origins {
		switch from {
		case library.OriginProject:
			except = append(except, name)
		case library.OriginPath:
			written = append(slices.Clip(written), name)
		}
	}
	for _, name := range written {
		if path, inside := p.inside(name); inside {
			except = append(except, path)
		}
	}
	return except
}

// useCache lets the run reuse replies.
func (s *sitting) useCache() {
	cache, err := store.OpenCache(s.origin.Terms.Fresh)
	if err != nil {
		return // a user with no cache folder has no cache
	}
	s.host.Cache = cache
	s.host.Content = func(ctx context.Context, dir string) string {
		content, err := s.project.content(ctx, dir, s.origin.Unread)
		if err != nil {
			return ""
		}
		return content
	}
}

func (p *Project) content(ctx context.Context, dir string, except []string) (string, error) {
	switch {
	case p.Repo == nil:
		return looseContent(dir, except)
	case dir == p.Root:
		return p.Repo.ContentHash(ctx, except)
	}
	worktree, err := git.Open(ctx, dir)
	if err != nil {
		return "", err
	}
	return worktree.ContentHash(ctx, except)
}

// looseContent identifies a folder outside git by its files' sizes and times.
func looseContent(dir string, except []string) (string, error) {
	own := map[string]bool{}
	for _, name := range except {
		own[filepath.Join(dir, name)] = true
	}
	for _, folder := range []func() (string, error){disk.StateDir, disk.CacheDir, disk.ConfigDir} {
		if path, err := folder(); err == nil {
			own[path] = true
		}
	}
	sum, seen := sha256.New(), 0
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		seen++
		switch {
		case err != nil:
			return err
		case seen > maxLooseFiles:
			return errors.New("too many files")
		case own[path] && entry.IsDir():
			return fs.SkipDir
		case own[path] || entry.IsDir():
			return nil
		}
		info, err := entry.Info()
		if err == nil {
			fmt.Fprintln(sum, path, info.Size(), info.ModTime().UnixNano())
		}
		return err
	})
	return fmt.Sprintf("%x", sum.Sum(nil)), err
}
