package app

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"testing/fstest"

	"example.com/prr/internal/policy"
	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/repo/git"
)

// contextFiles returns where a recipe's context is read. A working file that git filters, and may
// encrypt, holds there what git would commit.
func (p *Project) contextFiles(ctx context.Context, recipe *Recipe) (fs.FS, error) {
	if p.Repo == nil || p.policy.Ref != "" {
		return p.Files, nil
	}
	namesOf := map[string][]string{}
	for _, name := range append(policy.Pages(p.Files), policy.ContextFiles(p.Files, policy.Contexts(recipe.Recipe)...)...) {
		target := p.realPath(name)
		namesOf[target] = append(namesOf[target], name)
	}
	filtered, err := p.Repo.Filtered(ctx, slices.Sorted(maps.Keys(namesOf)))
	if err != nil || len(filtered) == 0 {
		return p.Files, err
	}
	committed := fstest.MapFS{}
	return library.Overlay(p.Files, committed), p.Repo.AsCommitted(ctx, filtered, func(i int, file git.Stored) error {
		if file.Err != nil {
			return fmt.Errorf("%s is context and has a git filter: %w", filtered[i], file.Err)
		}
		for _, name := range namesOf[filtered[i]] {
			committed[name] = &fstest.MapFile{Data: file.Data}
		}
		return nil
	})
}
