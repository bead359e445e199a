// Package subject turns what a user typed into the thing under review, and cuts it into parts that fit a prompt.
package subject

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/patch"
	"example.com/prr/schema"
)

// Request is what the user asked to have reviewed.
type Request struct {
	Args []string
	// Given, if set, stands in for Args.
	Given        *Given
	Staged       bool
	Base, Commit string
	// Head, if set, is the id of the commit that Base is compared with, in place of HEAD.
	Head string
	// Branch is the value of --branch, if it was given; "" is the default branch.
	Branch *string
	// Stdin is nil unless input is piped or redirected.
	Stdin io.Reader
	Dir   string
	// Repo is nil outside git.
	Repo  *git.Repo
	Rules schema.SubjectRules
	// Trusted, if set, holds the files of a commit that the change's author could not write.
	Trusted fs.FS
	// Gated means that the run can pass or fail, so that an argument in doubt is refused.
	Gated bool
}

// resolver holds one Resolve's state.
type resolver struct {
	Request
	// root is where the subject's paths start: the repository's top, or Dir outside git.
	root    string
	notes   []string
	guesses []guess
	// before and after are the sides of a git flag's change.
	index, before, after tree
}

// Resolve reads the subject. The notes are warnings for the user.
func Resolve(ctx context.Context, req Request) (s schema.Subject, notes []string, err error) {
	if req.Dir, err = filepath.Abs(req.Dir); err != nil {
		return s, nil, err
	}
	if req.Dir, err = filepath.EvalSymlinks(req.Dir); err != nil {
		return s, nil, err
	}
	r := &resolver{Request: req, root: req.Dir}
	if req.Repo != nil {
		r.root = req.Repo.Root
		r.Dir = r.respelt(r.Dir)
		r.index = sync.OnceValues(func() (map[string]git.TreeEntry, error) { return req.Repo.IndexEntries(ctx) })
	}
	if s, err = r.resolve(ctx); err == nil {
		err = r.settleGuesses()
	}
	if err != nil {
		return schema.Subject{}, r.notes, err
	}
	if patch.Resembles(s.Text) {
		r.notes = append(r.notes, "the subject "+notAPatch)
	}
	return s, r.notes, checkLimits(s)
}

// BranchRef decides whether the word after --branch is its REF. It is, if it names a commit;
// then rest is the words less that one. A REF of "" is the default branch.
func BranchRef(ctx context.Context, repo *git.Repo, words []string) (ref string, rest []string) {
	if repo == nil || len(words) == 0 || !repo.IsRevision(ctx, words[0]) {
		return "", words
	}
	return words[0], words[1:]
}

func (r *resolver) resolve(ctx context.Context) (schema.Subject, error) {
	flags := r.gitFlags()
	if len(flags) > 1 {
		return schema.Subject{}, errors.New(strings.Join(flags, " and ") + " each choose the change to review; give only one")
	}
	var change *comparison
	if len(flags) > 0 {
		if r.Repo == nil {
			return schema.Subject{}, errors.New(flags[0] + " needs a git repository, and " + r.Dir + " is not in one")
		}
		c, err := r.flagged(ctx)
		if err != nil {
			return schema.Subject{}, err
		}
		change = &c
		r.before, r.after = r.listed(ctx, c.base), r.listed(ctx, c.head)
	}
	args, err := r.arguments(ctx, change)
	switch {
	case err != nil:
		return schema.Subject{}, err
	case len(flags) > 0 && args.stdin:
		return schema.Subject{}, errors.New(flags[0] + " and - each give a subject; give only one")
	case len(flags) > 0:
		return r.fromFlag(ctx, *change, args)
	case len(args.paths) > 0 && args.stdin:
		return schema.Subject{}, errors.New("paths and - each give a subject; give only one")
	case len(args.paths) > 0:
		return r.fromPaths(ctx, args)
	case args.stdin, len(r.Args) == 0 && r.Stdin != nil:
		piped, err := r.readStdin(ctx)
		if err != nil {
			return schema.Subject{}, err
		}
		return r.fromWords(ctx, piped, args.words)
	case len(r.Args) > 0 || args.words != "":
		s, err := r.fromWords(ctx, args.words, "")
		if err == nil && r.Gated && s.Kind == schema.SubjectText {
			r.warnOfWordsOnly(len(s.Files))
		}
		return s, err
	}
	return r.fromDefaults(ctx)
}

func (r *resolver) gitFlags() []string {
	var flags []string
	for i, given := range []bool{r.Staged, r.Base != "", r.Branch != nil, r.Commit != ""} {
		if given {
			flags = append(flags, []string{"--staged", "--base", "--branch", "--commit"}[i])
		}
	}
	return flags
}

// fromWords makes a subject of a text. The focus is what was typed beside a piped one.
func (r *resolver) fromWords(ctx context.Context, text, focus string) (schema.Subject, error) {
	if strings.TrimSpace(text) == "" {
		return schema.Subject{}, errors.New("the subject is empty; give a path, a text or a git flag such as --staged")
	}
	s, err := fromText(text, r.root, r.Rules)
	if err != nil {
		return s, err
	}
	s.Text = paragraphs(focus, s.Text)
	if s.Kind == schema.SubjectText && r.Rules.Attach {
		err = r.attach(ctx, &s)
	}
	return s, err
}

// warnOfWordsOnly says what a gate judges, since no rule can tell whether typed words were meant as paths.
func (r *resolver) warnOfWordsOnly(attached int) {
	note := "this gate judges only the words that you typed: no file or diff was read"
	if attached > 0 {
		note = "this gate judges only the words that you typed, and " + plaintext.Count(attached, "file") + " named in them: no folder or diff was read"
	}
	if r.Stdin != nil {
		note += "; to review what is piped in, add -"
	}
	r.notes = append(r.notes, note)
}

// warn notes a problem with a file, if there is one.
func (r *resolver) warn(name, warning string) {
	if warning != "" {
		r.notes = append(r.notes, shown(name)+" "+warning)
	}
}

func paragraphs(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "\n\n" + second
}
