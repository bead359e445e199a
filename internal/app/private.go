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
	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/repo/git"
	"example.com/prr/schema"
)

// privateFiles returns those files that a caller could not name: outside the repository, ignored by git or,
// outside git, hidden. Their names are absolute or start at the top. The result is never nil.
func (p *Project) privateFiles(ctx context.Context, names ...string) ([]string, error) {
	private := []string{}
	byRepository := map[string][]string{}
	for _, name := range names {
		file := disk.Absolute(p.Root, name)
		_, err := os.Stat(file)
		target, inside := disk.Within(disk.Real(p.Root), disk.Real(file))
		target = filepath.ToSlash(target)
		if !inside || p.Repo == nil && strings.Contains("/"+target, "/.") {
			private = append(private, name)
		} else if err == nil {
			top := p.nestedTop(target)
			byRepository[top] = append(byRepository[top], strings.TrimPrefix(target, top+"/"))
		}
	}
	for top, files := range byRepository {
		dir := filepath.Join(p.Root, top)
		unignored, err := git.Unignored(ctx, dir, dir, files...)
		if errors.Is(err, exec.ErrNotFound) {
			break // with no git, nothing is ignored
		} else if err != nil {
			return nil, err
		}
		for _, file := range files {
			if _, found := slices.BinarySearch(unignored, file); !found {
				private = append(private, path.Join(top, file))
			}
		}
	}
	slices.Sort(private)
	return slices.Compact(private), nil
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
		return fmt.Errorf("that run reviewed %s, which is ignored, hidden or outside the repository, so only the user can refine it or change its providers", o.Private[0])
	}
	return nil
}

// Withhold returns an error that a caller may read. A mistake quotes its file, and a path or a branch's
// link can make any file a recipe or a config, so the mistakes of a private file are left out.
func (p *Project) Withhold(ctx context.Context, err error) error {
	problems, _ := errors.AsType[schema.Problems](err)
	for _, problem := range problems {
		if file := strings.TrimSuffix(problem.File, " ("+library.OriginProject+")"); p.Withholds(ctx, file) {
			return fmt.Errorf("%s does not load. It is, or leads to, an ignored or hidden file, so only the user can see why, on the command line", file)
		}
	}
	return err
}

// Withholds reports whether a name leads to a private file of the repository, other than the policy's own.
func (p *Project) Withholds(ctx context.Context, file string) bool {
	if p.policy.Ref != "" || !exists(p.Files, file) {
		return false
	}
	if target := p.realPath(file); target == configFile || strings.HasPrefix(target, library.RecipeDir+"/") {
		return false
	}
	if _, err := filepath.EvalSymlinks(filepath.Join(p.Root, file)); err != nil {
		return true // links too long to be followed by name
	}
	private, err := p.privateFiles(ctx, file)
	return err != nil || len(private) > 0
}
