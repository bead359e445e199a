package app

import (
	"context"
	"errors"
	"io"
	"io/fs"

	"example.com/prr/internal/policy"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/schema"
)

// Target is what the user asked to have reviewed.
type Target struct {
	// Words are paths, a text or "-".
	Words []string
	// Given stands in for Words where they come from a Caller.
	Given        *subject.Given
	Staged       bool
	Base, Commit string
	// Branch is the value of --branch, if it was given; "" is the default branch.
	Branch *string
	// Stdin is nil unless input is piped or redirected.
	Stdin io.Reader
	// Pull, if set, is the change.
	Pull *Pull
	// Subject, if set, is reviewed as it is.
	Subject *schema.Subject
}

// baseRef returns the ref that the change is compared with, or "".
func (t Target) baseRef(ctx context.Context, repo *git.Repo) (string, error) {
	switch {
	case t.Branch == nil:
		return t.Base, nil
	case *t.Branch != "":
		return *t.Branch, nil
	}
	return repo.DefaultBranch(ctx)
}

func (p *Project) resolve(ctx context.Context, request Request) (schema.Subject, []string, error) {
	t := request.Target
	if t.Subject != nil {
		return *t.Subject, nil, nil
	}
	explicit := len(t.Words) > 0 || t.Given != nil || t.Staged || t.Base != "" || t.Commit != "" || t.Branch != nil || t.Pull != nil
	gated := policy.Gated(request.Recipe.Gate, request.FailOn)
	unnamed := inCI() && gated && !explicit
	if unnamed && t.Stdin == nil {
		return schema.Subject{}, nil, errors.New("CI is set, so a gated run needs an explicit subject, such as --base origin/main")
	}
	var trusted fs.FS
	if p.policy.Ref != "" {
		trusted = p.Files
	}
	wanted := subject.Request{
		Args: t.Words, Given: t.Given, Staged: t.Staged, Base: t.Base, Commit: t.Commit, Branch: t.Branch, Stdin: t.Stdin,
		Dir: p.Dir, Repo: p.Repo, Rules: request.Recipe.Subject, Trusted: trusted, Gated: gated,
	}
	if t.Pull != nil {
		return p.resolvePull(ctx, request, wanted)
	}
	s, notes, err := subject.Resolve(ctx, wanted)
	if unnamed && s.Kind != schema.SubjectDiff {
		notes = append(notes, "this gate judges the text on standard input, not a change; pass - if you mean that, or a subject such as --base origin/main")
	}
	return s, notes, err
}
