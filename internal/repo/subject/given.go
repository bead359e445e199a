package subject

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/repo/git"
)

// Given is a subject from a program rather than from the user. Its text is never taken for a
// path, and its paths reach no further than those that a text names.
type Given struct {
	Text  string
	Paths []string
}

func (r *resolver) arguments(ctx context.Context, narrowing bool) (arguments, error) {
	if r.Given == nil {
		return r.sortArguments(ctx, narrowing)
	}
	for _, path := range r.Given.Paths {
		if err := r.confine(ctx, path, narrowing); err != nil {
			return arguments{}, fmt.Errorf("the path %q is refused: %w", path, err)
		}
	}
	return arguments{paths: r.Given.Paths, words: r.Given.Text}, nil
}

// confine returns nil if a given path may be read. One that narrows a diff is never opened, and need not exist.
func (r *resolver) confine(ctx context.Context, path string, narrowing bool) error {
	if strings.TrimSpace(path) == "" {
		return errors.New("it is empty")
	}
	outside := errors.New("it leads out of " + r.root)
	if _, inside := r.name(r.absolute(path)); !inside {
		return outside
	}
	if narrowing {
		return nil
	}
	resolved, err := filepath.EvalSymlinks(r.absolute(path))
	if err != nil {
		return errors.New("there is no such file or folder")
	}
	target, inside := r.name(resolved)
	if !inside {
		return outside
	}
	slash, only := "", []string{target}
	if info, err := os.Stat(resolved); err != nil || target == "." {
		return err
	} else if info.IsDir() {
		slash, only = "/", nil // asked for a folder, git may spell it as it was given
	}
	unignored, err := git.Unignored(ctx, r.root, r.root, only...)
	reason, names := r.withheld(target+slash, unignored), r.namesOf(r.absolute(path), os.Readlink)
	// What is excluded under the very name that was given is listed as skipped.
	if err != nil || reason == "" || len(names) > 0 && reason == exclusion(r.Rules, names[0]+slash) {
		return err
	}
	return errors.New("it is " + reason)
}

// passesTrackedLink reports whether the repository, and so any branch of it, chooses where a path leads.
func (r *resolver) passesTrackedLink(ctx context.Context, absolute string) bool {
	names := r.namesOf(absolute, os.Readlink)
	return disk.Real(absolute) != absolute && r.tracks(ctx, func(link string, entry git.TreeEntry) bool {
		mayLead := entry.IsLink() || entry.IsSubmodule() && len(names) > 1 // a submodule has links of its own
		return mayLead && slices.ContainsFunc(names, func(name string) bool { return under(name, link) })
	})
}
