package subject

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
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

func (r *resolver) arguments(ctx context.Context, change *comparison) (arguments, error) {
	if r.Given == nil {
		return r.sortArguments(ctx, change)
	}
	for _, given := range r.Given.Paths {
		if err := r.confine(ctx, given, change != nil); err != nil {
			return arguments{}, fmt.Errorf("the path %q is refused: %w", given, err)
		}
	}
	return arguments{paths: r.Given.Paths, words: r.Given.Text}, nil
}

// confine returns nil if a given path may be read. One that narrows a diff is never opened, and need not exist.
func (r *resolver) confine(ctx context.Context, given string, narrowing bool) error {
	if strings.TrimSpace(given) == "" {
		return errors.New("it is empty")
	}
	outside := errors.New("it leads out of " + r.root)
	name, inside := r.name(r.respelt(r.absolute(given)))
	if !inside {
		return outside
	}
	if narrowing {
		return nil
	}
	resolved, err := filepath.EvalSymlinks(r.absolute(given))
	if err != nil {
		return errors.New("there is no such file or folder")
	}
	target, inside := r.name(r.respelt(resolved))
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
	reason := r.withheld(target+slash, unignored)
	// What is excluded under the very name that was given is listed as skipped.
	if err != nil || reason == "" || reason == exclusion(r.Rules, name+slash) {
		return err
	}
	return errors.New("it is " + reason)
}

// checkLinks reports whether a typed path is the user's own choice. It is not if it follows a link in any
// repository's folder, which a branch may have put there. Such a path is confined as a given one is.
func (r *resolver) checkLinks(ctx context.Context, arg string) (own bool, err error) {
	own = true
	r.namesOf(r.absolute(arg), func(link string) (string, error) {
		target, err := os.Readlink(link)
		own = own && (err != nil || !r.inRepository(filepath.Dir(link)))
		return target, err
	})
	if own {
		return true, nil
	}
	if err = errors.New("prr is not running in that repository, or cannot find git"); r.Repo != nil {
		err = r.confine(ctx, arg, false)
	}
	if err != nil {
		err = fmt.Errorf("%s follows a link in a repository, and is refused: %w; to review its target, type %s", shown(arg), err, shown(disk.Real(r.absolute(arg))))
	}
	return false, err
}

// checkNotLinkedAway refuses a path that is wholly excluded only because of where a link in the repository leads.
// A branch could otherwise empty its own review. The link may be on the shell's way to the current folder.
func (r *resolver) checkNotLinkedAway(ctx context.Context, arg string) error {
	for _, start := range r.startsOf(arg) {
		names := r.namesOf(start, os.Readlink)
		if len(names) <= 1 || disk.Real(start) != disk.Real(r.absolute(arg)) {
			continue
		}
		resolved := r.respelt(disk.Real(start))
		target, inside := r.name(resolved)
		found := []git.Listed{{}} // a file stands for itself
		if info, err := os.Stat(resolved); err == nil && info.IsDir() && inside {
			if found, err = git.ListFolder(ctx, r.root, resolved); err != nil {
				return err
			}
		}
		allExcluded := func(top string) bool {
			return !slices.ContainsFunc(found, func(e git.Listed) bool { return !Excluded(r.Rules, asMatched(path.Join(top, e.Name), e)) })
		}
		if allExcluded(target) && !allExcluded(names[0]) {
			return fmt.Errorf("%s follows a link in a repository to files that are all excluded; if that is meant, type %s", shown(arg), shown(resolved))
		}
	}
	return nil
}

func (r *resolver) inRepository(dir string) bool {
	_, inside := relative(r.root, dir)
	return inside && r.Repo != nil || git.InClone(dir)
}
