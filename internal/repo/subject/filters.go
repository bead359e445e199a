package subject

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"example.com/prr/internal/repo/git"
	"example.com/prr/schema"
)

var errFilteredElsewhere = errors.New("another repository stores it through a filter")

// applyFilters replaces each file that git filters with what git would commit. It ends the gathering.
func (g *gatherer) applyFilters(ctx context.Context) error {
	byRepo, known := map[*git.Repo][]int{}, map[string]*git.Repo{}
	for i, from := range g.sources {
		repo, err := g.repoOf(ctx, filepath.Dir(from.absolute), known)
		if errors.Is(err, git.ErrNoGit) {
			err = CheckNoFilterAbove(filepath.Dir(from.absolute))
		}
		if err != nil {
			return err
		}
		byRepo[repo] = append(byRepo[repo], i)
	}
	delete(byRepo, nil)
	stored := map[int]git.Stored{}
	for repo, indexes := range byRepo {
		if err := g.readFiltered(ctx, repo, indexes, stored); err != nil {
			return err
		}
	}
	var kept []schema.File
	for i, f := range g.subject.Files {
		file, filtered := stored[i]
		if binary := g.sources[i].binary; binary.Reason != "" && (!filtered || !becomesText(f.Path, file)) {
			g.skip(binary)
			continue
		}
		if filtered {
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

// repoOf returns the nearest working tree that holds a folder, or nil. It remembers its answers in known.
func (g *gatherer) repoOf(ctx context.Context, dir string, known map[string]*git.Repo) (repo *git.Repo, err error) {
	if repo, ok := known[dir]; ok {
		return repo, nil
	}
	if name, _ := g.name(dir); name == "." && g.Repo != nil {
		repo = g.Repo
	} else if repo, err = git.OpenTop(ctx, dir); err != nil {
		// A leftover .git does no harm within a repository. Alone, it may be a worktree that has filters.
		if _, inside := g.name(dir); !inside || g.Repo == nil || !git.IsDangling(err) {
			return nil, fmt.Errorf("look for filters in %s: %w; to send a file as it is, pipe it in", shown(dir), err)
		}
	}
	if repo == nil && filepath.Dir(dir) != dir {
		repo, err = g.repoOf(ctx, filepath.Dir(dir), known)
	}
	if err == nil {
		known[dir] = repo
	}
	return repo, err
}

// CheckNoFilterAbove is for a machine without git. It fails if any attributes that reach a folder name a filter.
func CheckNoFilterAbove(dir string) error {
	for _, name := range []string{".gitattributes", ".git/info/attributes"} {
		file := filepath.Join(dir, name)
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if text, err := os.ReadFile(file); err != nil || bytes.Contains(text, []byte("filter=")) {
			return fmt.Errorf("git is not on PATH, so the filters in %s cannot be applied; install git, or pipe a file in to send it as it is", shown(file))
		}
	}
	if filepath.Dir(dir) == dir {
		return nil
	}
	return CheckNoFilterAbove(filepath.Dir(dir))
}

// readFiltered adds to stored those of one working tree's files that have a filter. A filter is a
// program, so that of a submodule or of any other repository is not run, and its files are not read.
// Of a file that the user did not name, edits that git is told to overlook are private too.
func (g *gatherer) readFiltered(ctx context.Context, repo *git.Repo, indexes []int, stored map[int]git.Stored) error {
	own := repo == g.Repo
	names, byName := make([]string, len(indexes)), map[string][]int{}
	var found []string
	for n, i := range indexes {
		if own {
			names[n], _ = g.name(g.sources[i].absolute)
		} else {
			names[n], _ = relative(repo.Root, g.sources[i].absolute)
		}
		byName[names[n]] = append(byName[names[n]], i)
		if !g.sources[i].typed {
			found = append(found, names[n])
		}
	}
	filtered, err := repo.Filtered(ctx, names)
	if own && err == nil && len(found) > 0 {
		var unwatched map[string]git.TreeEntry
		unwatched, err = repo.Unwatched(ctx)
		found = slices.DeleteFunc(found, func(name string) bool { return unwatched[name].ID == "" })
		filtered = slices.Compact(slices.Sorted(slices.Values(append(filtered, found...))))
	}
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
