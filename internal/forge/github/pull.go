package github

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	gh "github.com/google/go-github/v93/github"

	"example.com/prr/schema"
)

// relation is how the reviewed version stands to the pull request's head.
type relation int

const (
	// sameCommit means that the head itself was reviewed.
	sameCommit relation = iota
	// mergeOfHead is the head merged into its base, which Actions checks out by default.
	mergeOfHead
	// noCommit is a review of staged or working files, or of a patch.
	noCommit
	// otherCommit is an older head, or a commit that was never pushed.
	otherCommit
)

// pull is a pull request as prr finds it.
type pull struct {
	*gh.PullRequest
	relation relation
	files    []*gh.CommitFile
	// summaryID is the recipe's summary comment, or 0, and last is what it remembers.
	summaryID  int64
	summaryURL string
	last       memory
	// commented are the findings that have an inline comment.
	commented []entry
}

func (c *client) readPull(ctx context.Context, r *schema.Result) (*pull, error) {
	var p pull
	var err error
	p.PullRequest, _, err = call(ctx, c, func() (*gh.PullRequest, *gh.Response, error) {
		return c.api.PullRequests.Get(ctx, c.Owner, c.Repo, c.Number)
	})
	if err != nil {
		return nil, err
	}
	if p.relation, err = c.relate(ctx, r.Subject.Head, p.GetHead().GetSHA()); err != nil {
		return nil, fmt.Errorf("looking up the reviewed commit: %w", err)
	}
	if err := c.readComments(ctx, &p, r.Recipe); err != nil {
		return nil, fmt.Errorf("reading its comments: %w", err)
	}
	if p.relation == otherCommit || len(r.Findings) == 0 {
		return &p, nil
	}
	p.files, err = list(ctx, c, func(o gh.ListOptions) ([]*gh.CommitFile, *gh.Response, error) {
		return c.api.PullRequests.ListFiles(ctx, c.Owner, c.Repo, c.Number, &o)
	})
	if err != nil {
		return nil, fmt.Errorf("reading its files: %w", err)
	}
	return &p, nil
}

func (c *client) relate(ctx context.Context, reviewed, head string) (relation, error) {
	switch {
	case reviewed == head:
		return sameCommit, nil
	case !regexp.MustCompile(`^[0-9a-f]{40,64}$`).MatchString(reviewed):
		return noCommit, nil
	}
	commit, _, err := call(ctx, c, func() (*gh.Commit, *gh.Response, error) {
		return c.api.Git.GetCommit(ctx, c.Owner, c.Repo, reviewed)
	})
	switch status := statusOf(err); {
	case status == http.StatusNotFound || status == http.StatusUnprocessableEntity:
	case err != nil:
		return otherCommit, err
	case len(commit.Parents) == 2 && commit.Parents[1].GetSHA() == head:
		return mergeOfHead, nil
	}
	return otherCommit, nil
}

// readComments finds what this account has posted for the recipe. Anyone can copy a marker, so the author decides.
func (c *client) readComments(ctx context.Context, p *pull, recipe string) error {
	login, err := c.login(ctx)
	if err != nil {
		return err
	}
	comments, err := list(ctx, c, func(o gh.ListOptions) ([]*gh.IssueComment, *gh.Response, error) {
		return c.api.Issues.ListComments(ctx, c.Owner, c.Repo, c.Number, &gh.IssueListCommentsOptions{ListOptions: o})
	})
	if err != nil {
		return err
	}
	for _, comment := range comments {
		if m, marked := recall(comment.GetBody(), summaryKind, recipe); marked && strings.EqualFold(comment.GetUser().GetLogin(), login) {
			p.summaryID, p.summaryURL, p.last = comment.GetID(), comment.GetHTMLURL(), m
			break
		}
	}
	inline, err := list(ctx, c, func(o gh.ListOptions) ([]*gh.PullRequestComment, *gh.Response, error) {
		return c.api.PullRequests.ListComments(ctx, c.Owner, c.Repo, c.Number, &gh.PullRequestListCommentsOptions{ListOptions: o})
	})
	for _, comment := range inline {
		if m, marked := recall(comment.GetBody(), findingKind, recipe); marked && strings.EqualFold(comment.GetUser().GetLogin(), login) {
			p.commented = append(p.commented, m.Findings...)
		}
	}
	return err
}
