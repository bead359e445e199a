package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"

	"example.com/prr/internal/policy"
	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/subject"
)

// contextFiles returns where a recipe's context is read. A working file that git filters, and may
// encrypt, holds there what git would commit.
func (p *Project) contextFiles(ctx context.Context, recipe *Recipe) (fs.FS, error) {
	if p.policy.Ref != "" {
		return p.Files, nil
	}
	names := append(policy.Pages(p.Files), policy.ContextFiles(p.Files, policy.Contexts(recipe.Recipe)...)...)
	if exists(p.Files, policy.IgnoreFile) { // reviewers are shown its entries
		names = append(names, policy.IgnoreFile)
	}
	namesOf := map[string][]string{}
	for _, name := range names {
		target := p.realPath(name)
		namesOf[target] = append(namesOf[target], name)
	}
	filtered, err := p.filtered(ctx, slices.Sorted(maps.Keys(namesOf)))
	if err != nil || len(filtered) == 0 {
		return p.Files, err
	}
	committed := fstest.MapFS{}
	return library.Overlay(p.Files, committed), p.Repo.AsCommitted(ctx, filtered, func(i int, file git.Stored) error {
		switch {
		case file.Err != nil:
			return fmt.Errorf("%s is context and has a git filter: %w", filtered[i], file.Err)
		case file.Encrypted && slices.Contains(namesOf[filtered[i]], policy.IgnoreFile):
			return fmt.Errorf("git encrypts %s, whose entries are shown to reviewers; give it !filter in .gitattributes, or remove it", policy.IgnoreFile)
		}
		for _, name := range namesOf[filtered[i]] {
			committed[name] = &fstest.MapFile{Data: file.Data}
		}
		return nil
	})
}

// filtered returns those files that git filters. It refuses one of a submodule or a nested repository,
// since only that repository's config defines the filter, and a filter is a program.
func (p *Project) filtered(ctx context.Context, names []string) ([]string, error) {
	if p.Repo == nil {
		if _, err := git.Open(ctx, p.Root); errors.Is(err, git.ErrNoGit) {
			return nil, p.checkNoFilters(names)
		}
	}
	var own []string
	nested := map[string][]string{}
	for _, name := range names {
		if top := p.nestedTop(name); top != "" {
			nested[top] = append(nested[top], strings.TrimPrefix(name, top+"/"))
		} else {
			own = append(own, name)
		}
	}
	for _, top := range slices.Sorted(maps.Keys(nested)) {
		var found []string
		repo, err := git.Open(ctx, filepath.Join(p.Root, top))
		if err == nil {
			found, err = repo.Filtered(ctx, nested[top])
		}
		if err != nil && !errors.Is(err, git.ErrNoRepo) {
			return nil, fmt.Errorf("look for filters on the context in %s: %w", top, err)
		}
		if len(found) > 0 {
			return nil, fmt.Errorf("%s is context, and the repository in %s stores it through a git filter, which may keep its text private; "+
				"take it out of the context, or pass --policy-ref HEAD to use it as it is committed", path.Join(top, found[0]), top)
		}
	}
	if p.Repo == nil {
		return nil, nil
	}
	return p.Repo.Filtered(ctx, own)
}

// checkNoFilters is for a machine without git, where any filter may be the one that encrypts a file.
func (p *Project) checkNoFilters(names []string) error {
	for _, name := range names {
		if err := subject.CheckNoFilterAbove(filepath.Join(p.Root, path.Dir(name))); err != nil {
			return fmt.Errorf("%s is context: %w", name, err)
		}
	}
	return nil
}

// nestedTop returns the nearest folder above a file that is another repository's top, or "".
func (p *Project) nestedTop(name string) string {
	for dir := path.Dir(name); dir != "." && fs.ValidPath(dir); dir = path.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(p.Root, dir, ".git")); err == nil {
			return dir
		}
	}
	return ""
}
