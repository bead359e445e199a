package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/repo/git"
	"example.com/prr/schema"
)

// privateFiles returns those files that a caller could not name: outside the repository, ignored by git or,
// outside git, hidden. Their names are absolute or start at the top. The result is never nil.
func (p *Project) privateFiles(ctx context.Context, names ...string) ([]string, error) {
	private := []string{}
	var targets []string
	for _, name := range names {
		target, inside := disk.Within(disk.Real(p.Root), disk.Real(disk.Absolute(p.Root, name)))
		if target = filepath.ToSlash(target); !inside || p.Repo == nil && strings.Contains("/"+target, "/.") {
			private = append(private, name)
		} else {
			targets = append(targets, target)
		}
	}
	ignored, err := p.ignored(ctx, targets...)
	if err != nil && !errors.Is(err, exec.ErrNotFound) { // with no git, nothing is ignored
		return nil, err
	}
	private = append(private, ignored...)
	slices.Sort(private)
	return slices.Compact(private), nil
}

// ignored returns those paths that their own repository, or one around it, leaves out. One that is gone counts, unless git tracks it.
func (p *Project) ignored(ctx context.Context, names ...string) (ignored []string, _ error) {
	byRepository := map[string][]string{}
	for _, name := range names {
		top := p.nestedTop(name)
		byRepository[top] = append(byRepository[top], strings.TrimPrefix(name, top+"/"))
	}
	for top, files := range byRepository {
		dir := filepath.Join(p.Root, top)
		listed, err := git.Unignored(ctx, dir, dir, files...)
		var around []string
		if top != "" && err == nil {
			around, err = p.ignored(ctx, top)
		}
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			_, found := slices.BinarySearch(listed, file)
			if len(around) > 0 || !found && !slices.ContainsFunc(listed, func(name string) bool { return strings.HasPrefix(name, file+"/") }) {
				ignored = append(ignored, path.Join(top, file))
			}
		}
	}
	return ignored, nil
}

// privateByPath returns the private files that a recipe sends only because the user named it by its path.
func (p *Project) privateByPath(ctx context.Context, recipe *Recipe) []string {
	files := policy.ContextFiles(p.Files, recipe.contextsFrom(library.OriginPath)...)
	if private, err := p.privateFiles(ctx, files...); err == nil && len(private) == 0 {
		files = nil // as most are, found with one call of git
	}
	var outside []string
	for name, origin := range recipe.Origins {
		if origin != library.OriginPath {
			continue
		}
		if file, inside := p.inside(fileOf(name, origin)); inside {
			files = append(files, filepath.Join(p.Root, file))
		} else if name != recipe.File {
			outside = append(outside, name)
		}
	}
	files = slices.DeleteFunc(files, func(file string) bool { return !p.Withholds(ctx, file) })
	return slices.Sorted(slices.Values(append(files, outside...)))
}

// privateSubject returns the private files that a subject was read from. words are those that named it.
func (p *Project) privateSubject(ctx context.Context, subject schema.Subject, words []string) ([]string, error) {
	var names []string
	if subject.Kind != schema.SubjectDiff {
		for _, file := range subject.Files {
			names = append(names, file.Path)
		}
	}
	for _, word := range words { // a patch is not among its own files
		file := disk.Absolute(p.Dir, word)
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && subject.Base == "" {
			names = append(names, file)
		}
	}
	return p.privateFiles(ctx, names...)
}

// checkSubjectForCaller keeps a caller from quoting, or sending elsewhere, a stored subject that it could not name.
func (p *Project) checkSubjectForCaller(ctx context.Context, o origin) error {
	if p.caller == nil {
		return nil
	}
	if o.Private == nil {
		there, err := Open(ctx, o.Root)
		if err == nil {
			o.Private, err = there.privateSubject(ctx, o.Subject, nil)
		}
		if err != nil {
			return err
		}
	}
	if len(o.Private) > 0 {
		return fmt.Errorf("that run read %s, which is filtered, ignored, hidden or outside the repository, so only the user can refine it, answer it with text or change its providers", o.Private[0])
	}
	return nil
}

// Withhold returns an error that a caller may read. A mistake quotes its file, and a path or a branch's
// link can make any file a recipe or a config, so the mistakes of a private file are left out.
func (p *Project) Withhold(ctx context.Context, err error) error {
	for _, problem := range problemsIn(err) {
		if file := fileOf(problem.File, library.OriginProject); p.Withholds(ctx, file) {
			return fmt.Errorf("%s does not load. It is, or leads to, an ignored or hidden file, or one that git filters, so only the user can see why, on the command line", file)
		}
	}
	return err
}

// problemsIn returns the mistakes in every branch of an error.
func problemsIn(err error) (all schema.Problems) {
	switch err := err.(type) { //nolint:errorlint // errors.As stops at the first
	case schema.Problems:
		return err
	case interface{ Unwrap() error }:
		return problemsIn(err.Unwrap())
	case interface{ Unwrap() []error }:
		for _, part := range err.Unwrap() {
			all = append(all, problemsIn(part)...)
		}
	}
	return all
}

// Withholds reports whether a name leads to a file that git filters, or to a private one other than the policy's own.
// An absolute name is on the disk, whatever the policy.
func (p *Project) Withholds(ctx context.Context, file string) bool {
	if name, inside := p.inside(file); inside && filepath.IsAbs(file) {
		file = name
	} else if p.policy.Ref != "" || !exists(p.Files, file) {
		return false
	}
	if _, err := os.Stat(filepath.Join(p.Root, file)); errors.Is(err, os.ErrNotExist) {
		return false
	}
	target := p.realPath(file)
	if filtered, err := p.filtered(ctx, []string{target}); err != nil || len(filtered) > 0 {
		return true
	}
	if target == configFile || strings.HasPrefix(target, library.RecipeDir+"/") {
		return false
	}
	if _, err := filepath.EvalSymlinks(filepath.Join(p.Root, file)); err != nil {
		return true // links too long to be followed by name
	}
	private, err := p.privateFiles(ctx, file)
	return err != nil || len(private) > 0
}
