package subject

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"example.com/prr/internal/repo/git"
	"example.com/prr/schema"
)

var errFilteredElsewhere = errors.New("another repository stores it through a filter")

// applyFilters replaces each file that git filters with what git would commit. It ends the gathering.
func (g *gatherer) applyFilters(ctx context.Context) error {
	byTop, tops := map[string][]int{}, map[string]string{}
	for i, source := range g.sources {
		top := g.topOf(filepath.Dir(source), tops)
		byTop[top] = append(byTop[top], i)
	}
	delete(byTop, "")
	stored := map[int]git.Stored{}
	for top, indexes := range byTop {
		if err := g.readFiltered(ctx, top, indexes, stored); err != nil {
			return err
		}
	}
	var kept []schema.File
	for i, f := range g.subject.Files {
		if file, ok := stored[i]; ok {
			if skip, ok := unreviewable(f.Path, file); ok {
				g.skip(skip)
				g.warn(f.Path, "is not sent, since git's filter may keep its text private; to send it as it is, pipe it in")
				continue
			}
			f.Text, _ = file.Text()
		}
		kept = append(kept, f)
	}
	g.subject.Files = kept
	return nil
}

// topOf returns the top of the nearest working tree that holds a folder, or "". It remembers its answers in known.
func (g *gatherer) topOf(dir string, known map[string]string) string {
	if top, ok := known[dir]; ok {
		return top
	}
	name, _ := g.name(dir)
	switch _, err := os.Lstat(filepath.Join(dir, ".git")); {
	case name == "." && g.Repo != nil:
		known[dir] = g.root
	case err == nil:
		known[dir] = dir
	case filepath.Dir(dir) != dir:
		known[dir] = g.topOf(filepath.Dir(dir), known)
	}
	return known[dir]
}

// readFiltered adds to stored those of one working tree's files that have a filter. A filter is a
// program, so that of a submodule or of any other repository is not run, and its files are not read.
func (g *gatherer) readFiltered(ctx context.Context, top string, indexes []int, stored map[int]git.Stored) (err error) {
	repo, own := g.Repo, top == g.root && g.Repo != nil
	if !own {
		if repo, err = git.Open(ctx, top); errors.Is(err, git.ErrNoRepo) {
			return nil
		} else if err != nil {
			return fmt.Errorf("look for filters in %s: %w; to send a file as it is, pipe it in", shown(top), err)
		}
	}
	names, byName := make([]string, len(indexes)), map[string][]int{}
	for n, i := range indexes {
		if own {
			names[n], _ = g.name(g.sources[i])
		} else {
			rel, _ := filepath.Rel(top, g.sources[i]) // top is above it
			names[n] = filepath.ToSlash(rel)
		}
		byName[names[n]] = append(byName[names[n]], i)
	}
	filtered, err := repo.Filtered(ctx, names)
	keep := func(n int, file git.Stored) error {
		for _, i := range byName[filtered[n]] {
			stored[i] = file
		}
		return nil
	}
	if own && err == nil {
		return repo.AsCommitted(ctx, filtered, keep)
	}
	for n := range filtered {
		_ = keep(n, git.Stored{Err: errFilteredElsewhere}) // it never fails
	}
	return err
}
