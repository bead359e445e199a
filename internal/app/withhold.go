package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/store"
	"example.com/prr/schema"
)

// checkSubjectForCaller keeps a caller from quoting, or sending elsewhere, a stored subject that it could not name.
func (p *Project) checkSubjectForCaller(ctx context.Context, o origin) error {
	if p.caller == nil {
		return nil
	}
	if o.Private == nil {
		there, err := Open(ctx, o.Root)
		if err == nil {
			o.Private, err = there.privateByRecord(ctx, o)
		}
		if err != nil {
			return err
		}
	}
	if len(o.Private) > 0 {
		return fmt.Errorf("that run read %s, which is %s, so only the user can refine it, answer it with text or change its providers", o.Private[0], privateKinds)
	}
	return nil
}

// MayQuote reports whether a caller may be shown more of a run's text than its report has.
func (p *Project) MayQuote(ctx context.Context, run *store.Run) bool {
	o, err := readOrigin(run)
	return err == nil && p.checkSubjectForCaller(ctx, o) == nil
}

const privateKinds = "filtered, ignored, hidden, outside the repository or has edits that git overlooks"

func withheld(file, private string) error {
	return fmt.Errorf("%s does not load, and only the user can see why, on the command line: %s, or what it leads to, is %s", file, private, privateKinds)
}

// Withhold returns an error that a caller may read. A mistake quotes its file, and a path or a branch's
// link can make any file a recipe or a config, so the mistakes of a private file are left out.
func (p *Project) Withhold(ctx context.Context, err error) error {
	for _, problem := range problemsIn(err) {
		if file := fileOf(problem.File, library.OriginProject); p.Withholds(ctx, file) {
			return withheld(file, file)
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
	return p.anyPrivate(ctx, file)
}
