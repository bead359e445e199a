package subject

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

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
	if r.hidden(target) {
		return errors.New("it is " + reasonHidden)
	}
	if info, err := os.Stat(resolved); err != nil || info.IsDir() {
		return err // a folder is listed by git's rules
	}
	unignored, err := git.Unignored(ctx, r.root, r.root, target)
	if err == nil && !slices.Contains(unignored, target) {
		err = errors.New("it is ignored by git")
	}
	return err
}
