package subject

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/text/unicode/norm"

	"example.com/prr/internal/repo/git"
	"example.com/prr/schema"
)

var errFilteredElsewhere = errors.New("another repository stores it through a filter")

// applyFilters replaces each file that git filters with what git would commit. It ends the gathering.
func (g *gatherer) applyFilters(ctx context.Context) error {
	byRepo, err := g.sourcesByRepo(ctx)
	if err != nil {
		return err
	}
	stored := map[int]git.Stored{}
	for repo, indexes := range byRepo {
		if err := g.readFiltered(ctx, repo, indexes, stored); err != nil {
			return err
		}
	}
	var kept []schema.File
	for i, f := range g.subject.Files {
		file, filtered := stored[i]
		from := g.sources[i]
		failed := file.Err != nil && !errors.Is(file.Err, errFilteredElsewhere)
		if !filtered && from.binary.Reason != "" || isBinary(from.binary) && !failed && !becomesText(f.Path, file) {
			g.skip(from.binary)
			continue
		}
		if filtered {
			if skip, ok := unreviewable(f.Path, file); ok {
				g.skip(skip)
				if skip.Reason != reasonTooLarge {
					g.warn(f.Path, "is not sent, since git's filter may keep its text private; to send it as it is, pipe it in")
				}
				continue
			}
			saved := f.Text
			// A branch's attributes could take code out of the patch that a job saved.
			if f.Text, from.warning = file.Text(); from.named && f.Text != saved && readsAsPatch(f.Path, saved) {
				g.skip(schema.Skip{Path: f.Path, Reason: "a patch that git's attributes alter; pipe it in", Gap: true})
				continue
			}
		}
		g.warn(f.Path, from.warning)
		kept = append(kept, f)
	}
	g.subject.Files = kept
	return nil
}

// sourcesByRepo gives each file to its nearest repository, and to any around that one which tracks it, up to prr's own.
func (g *gatherer) sourcesByRepo(ctx context.Context) (map[*git.Repo][]int, error) {
	byRepo, known, tracked := map[*git.Repo][]int{}, map[string]*git.Repo{}, map[*git.Repo]map[string]git.TreeEntry{}
	for i, from := range g.sources {
		repo, err := g.repoOf(ctx, filepath.Dir(from.absolute), known)
		if errors.Is(err, git.ErrNoGit) {
			err = CheckNoFilterAbove(filepath.Dir(from.absolute))
		}
		byRepo[repo] = append(byRepo[repo], i)
		for err == nil && repo != nil && repo != g.Repo && repo.Root != filepath.Dir(repo.Root) {
			if repo, err = g.repoOf(ctx, filepath.Dir(repo.Root), known); repo == nil {
				break
			}
			if tracked[repo] == nil {
				tracked[repo], err = repo.IndexEntries(ctx)
			}
			if name, _ := relative(repo.Root, from.absolute); tracked[repo][name].ID != "" {
				byRepo[repo] = append(byRepo[repo], i)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	delete(byRepo, nil)
	return byRepo, nil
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
	for _, file := range []string{filepath.Join(dir, ".gitattributes"), git.LocalAttributes(dir)} {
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
	var names, found []string
	byName := map[string][]int{}
	for _, i := range indexes {
		from := g.sources[i]
		name, _ := relative(repo.Root, from.absolute)
		if own {
			name, _ = g.name(from.absolute)
		}
		// On macOS a file has both spellings, and git's attributes and index may have either.
		for _, spelt := range slices.Compact([]string{name, norm.NFC.String(name)}) {
			if spelt != name && !isSameFile(from.absolute, filepath.Join(repo.Root, spelt)) {
				continue
			}
			names, byName[spelt] = append(names, spelt), append(byName[spelt], i)
			if !from.typed {
				found = append(found, spelt)
			}
		}
	}
	keep := func(name string, file git.Stored) {
		for _, i := range byName[name] {
			if stored[i].Err == nil { // another repository's refusal stands
				stored[i] = file
			}
		}
	}
	filtered, err := repo.Filtered(ctx, names)
	var unwatched map[string]git.TreeEntry
	if err == nil && len(found) > 0 {
		unwatched, err = repo.Unwatched(ctx)
	}
	if err != nil {
		return err
	}
	found = slices.DeleteFunc(found, func(name string) bool { return unwatched[name].ID == "" })
	if own {
		filtered = slices.Compact(slices.Sorted(slices.Values(append(filtered, found...))))
		return repo.AsCommitted(ctx, filtered, func(n int, file git.Stored) error {
			keep(filtered[n], file)
			return nil
		})
	}
	for _, name := range filtered {
		keep(name, git.Stored{Err: errFilteredElsewhere})
	}
	for _, name := range found {
		if _, ok := stored[byName[name][0]]; ok { // what another repository's filter made of it stands
			continue
		}
		content, err := repo.Blob(ctx, unwatched[name].ID)
		keep(name, git.Stored{Content: content, Err: err})
	}
	return nil
}
