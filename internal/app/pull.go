package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/schema"
)

// A title is cut for reports. Conditions get all that a forge allows.
const maxPullTitle, maxForgeTitle = 200, 256

// Pull is a pull request to review. Its head is reviewed from git's objects, whatever is checked out.
type Pull struct {
	Title, Description, Author string
	Labels                     []string
	Draft                      bool
	// Base and Head are ids of commits.
	Base, Head string
	// Queued says that a merge queue has checked the change out, under another commit.
	Queued bool
	// Stranger says that the change comes from a fork, and that the job has secrets all the same.
	Stranger bool
}

// ErrNotFetched is a failure to get a pull request's commits, which may pass.
var ErrNotFetched = errors.New("fetch the pull request's commits")

// HideForgeTokens keeps the forge's token out of the environment of the programs that a review starts.
func (c *Config) HideForgeTokens() (err error) {
	for _, name := range []string{"GITHUB_TOKEN", "GH_TOKEN", "GITLAB_TOKEN"} {
		if !slices.ContainsFunc(c.Providers, func(p schema.ProviderConfig) bool { return p.APIKeyEnv == name }) {
			err = errors.Join(err, os.Unsetenv(name))
		}
	}
	return err
}

func (o origin) isOfPull() bool { return o.Subject.PR.Title+o.Subject.PR.Author != "" }

// guardPull repeats, for a stored run of a pull request, the precautions of its start.
func (p *Project) guardPull(ctx context.Context, o origin, config *Config) (err error) {
	if o.StrangerBase != "" {
		err = p.checkNoStrangersCode(ctx, o.StrangerBase)
	}
	if err != nil || !o.isOfPull() {
		return err
	}
	return config.HideForgeTokens()
}

// FetchPull fetches what the clone lacks of a pull request, and returns the project as it then is.
func (p *Project) FetchPull(ctx context.Context, pull *Pull, source git.Source) (*Project, error) {
	if err := p.Repo.Complete(ctx, source, pull.Base, pull.Head); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotFetched, err)
	}
	// Its diff would be empty, and an empty review would pass and take the place of the real one.
	if common, err := p.Repo.MergeBase(ctx, pull.Head, pull.Base); err == nil && common == pull.Head {
		return nil, errors.New("all of the pull request's commits are already in its base, so there is nothing to review")
	}
	if pull.Stranger {
		if err := p.checkNoStrangersCode(ctx, pull.Base); err != nil {
			return nil, err
		}
	}
	return Open(ctx, p.Dir)
}

// checkNoStrangersCode requires the base in the working folder, since even a provider's command can load code from there.
func (p *Project) checkNoStrangersCode(ctx context.Context, base string) error {
	if p.Repo == nil {
		return fmt.Errorf("%s is no longer a git repository", p.Root)
	}
	trusted, err := p.isInHistory(ctx, "HEAD", base)
	edited, editedErr := p.Repo.Edited(ctx) // as by a merge that is not committed
	if err := cmp.Or(err, editedErr); err != nil || trusted && len(edited) == 0 {
		return err
	}
	return errors.New("this job has secrets, and the pull request comes from a fork: check out the base branch, not the pull request, and change no tracked file; prr reads the change without that")
}

// PolicyIsCICheckout reports whether the policy comes from a CI job's working folder, which the change may have written.
func (p *Project) PolicyIsCICheckout() bool { return inCI() && p.policy.Ref == "" }

// isInHistory reports whether a revision is in the history of a commit.
func (p *Project) isInHistory(ctx context.Context, rev, commit string) (bool, error) {
	id, err := p.Repo.Resolve(ctx, rev)
	if err != nil {
		return false, err
	}
	common, err := p.Repo.MergeBase(ctx, id, commit)
	return common == id, err
}

func (p *Project) resolvePull(ctx context.Context, request Request, wanted subject.Request) (schema.Subject, []string, error) {
	pull := request.Target.Pull
	var edits []string
	if effects := request.Recipe.Plan.Effects(); len(effects) > 0 {
		var err error
		edits, err = p.checkEdits(ctx)
		if err := cmp.Or(p.checkCheckedOut(ctx, pull), err); err != nil {
			return schema.Subject{}, nil, fmt.Errorf("%s: %w", effects[0], err)
		}
	}
	wanted.Base, wanted.Head = pull.Base, pull.Head
	s, notes, err := subject.Resolve(ctx, wanted)
	s.Title = plaintext.Title(pull.Title, maxPullTitle)
	s.PR = schema.PullRequest{Author: pull.Author, Labels: pull.Labels, Title: plaintext.Title(pull.Title, maxForgeTitle), Draft: pull.Draft}
	s.Description = strings.TrimSpace(pull.Title + "\n\n" + strings.ReplaceAll(pull.Description, "\r\n", "\n"))
	return s, append(notes, edits...), err
}

// checkCheckedOut keeps a step that works in the folder from passing on other code than the pull request's.
func (p *Project) checkCheckedOut(ctx context.Context, pull *Pull) error {
	if pull.Stranger {
		return errors.New("prr will not do that with a fork's code in a job that has secrets; run this recipe on the pull_request event")
	}
	head, err := p.Repo.HeadCommit(ctx)
	if err != nil || head == pull.Head || pull.Base != "" && p.isMergeOf(ctx, head, pull) {
		return err
	}
	return fmt.Errorf("that needs the pull request's files in the working folder; first run: git switch --detach %s", pull.Head)
}

// isMergeOf reports whether a commit joins a pull request to its base. A queue's may have any parents, but is not in the base.
func (p *Project) isMergeOf(ctx context.Context, commit string, pull *Pull) bool {
	if pull.Queued {
		inBase, _ := p.isInHistory(ctx, commit, pull.Base) // a shallow clone has no history for the queue's commit
		return !inBase
	}
	parents := p.Repo.Parents(ctx, commit)
	at := slices.Index(parents, pull.Head)
	if len(parents) != 2 || at < 0 {
		return false
	}
	inBase, err := p.isInHistory(ctx, parents[1-at], pull.Base)
	return inBase && err == nil
}

// checkEdits refuses a user's uncommitted edits. Those in CI are the job's own, as from an install, and get a warning.
func (p *Project) checkEdits(ctx context.Context) (warnings []string, _ error) {
	edited, err := p.Repo.Edited(ctx)
	switch {
	case err != nil || len(edited) == 0:
		return nil, err
	case inCI():
		return []string{fmt.Sprintf("the job has changed %s, so commands do not run on the pull request's files alone", edited[0].Path)}, nil
	}
	return nil, fmt.Errorf("that needs the pull request's own files, and %s has uncommitted changes; first run: git stash", edited[0].Path)
}
