// Package github posts a result to a pull request.
package github

import (
	"context"
	"fmt"
	"net/http"

	gh "github.com/google/go-github/v93/github"

	"example.com/prr/internal/base/markdown"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

// maxInline bounds the findings of a run that get inline comments, since each counts against
// GitHub's limit on how fast content is made.
const maxInline = 50

// Summary is what a post did.
type Summary struct {
	// URL is the summary comment's address.
	URL string
	// Updated is set if that comment was there already. Superseded is set if it reviews the present
	// head and the run does not, so that nothing was posted.
	Updated, Superseded bool
	// Inline counts the comments added on lines, Existing the findings that had one already, and
	// Unplaced those that are only in the summary.
	Inline, Existing, Unplaced int
	// New and Gone count findings against the last post.
	New, Gone int
	// Warnings are for the person who posted.
	Warnings []string
}

// String says what was done, in one line.
func (s Summary) String() string {
	if s.Superseded {
		return "Posted nothing: the pull request has a review of its present head, and this run is of another commit. " + s.URL
	}
	text := "Posted the summary"
	if s.Updated {
		text = fmt.Sprintf("Updated the summary (%d new, %d gone)", s.New, s.Gone)
	}
	return fmt.Sprintf("%s and added %s; %d already there, %d only in the summary. %s",
		text, plaintext.Count(s.Inline, "inline comment"), s.Existing, s.Unplaced, s.URL)
}

// Post puts a result on a pull request: a summary comment, one for each recipe and updated in place,
// and a comment on each finding's lines. It is safe to repeat, after an error too.
// Its errors may wrap a *ReadOnlyError.
func Post(ctx context.Context, t Target, r *schema.Result) (Summary, error) {
	c, err := newClient(t)
	if err != nil {
		return Summary{}, err
	}
	summary, err := c.post(ctx, r)
	if err != nil {
		return summary, fmt.Errorf("posting to %s: %w", t, err)
	}
	return summary, nil
}

func (c *client) post(ctx context.Context, r *schema.Result) (Summary, error) {
	p, err := c.readPull(ctx, r)
	if err != nil {
		return Summary{}, err
	}
	if p.relation == otherCommit && p.last.Head == p.GetHead().GetSHA() {
		return Summary{URL: plaintext.Line(p.summaryURL, maxMessageChars), Superseded: true}, nil
	}
	u := plan(p, r)
	err = c.review(ctx, p, r.Recipe, u.comments)
	// A push since the files were read, or the account's own pending review, gets the whole review
	// refused. The summary still has to be posted.
	if status := statusOf(err); status == http.StatusUnprocessableEntity || status >= http.StatusInternalServerError {
		u.withoutComments(err)
	} else if err != nil {
		return Summary{}, asReadOnly(err, p.PullRequest)
	}
	summary := u.summary()
	comment, _, err := call(ctx, c, func() (*gh.IssueComment, *gh.Response, error) {
		request := gh.IssueCommentRequest{Body: u.body()}
		if p.summaryID != 0 {
			return c.api.Issues.UpdateComment(ctx, c.Owner, c.Repo, p.summaryID, request)
		}
		return c.api.Issues.CreateComment(ctx, c.Owner, c.Repo, c.Number, request)
	})
	summary.URL = plaintext.Line(comment.GetHTMLURL(), maxMessageChars)
	return summary, asReadOnly(err, p.PullRequest)
}

// review adds the inline comments in one request, which makes one notification.
func (c *client) review(ctx context.Context, p *pull, recipe string, comments []*gh.DraftReviewComment) error {
	if len(comments) == 0 {
		return nil
	}
	_, _, err := call(ctx, c, func() (*gh.PullRequestReview, *gh.Response, error) {
		return c.api.PullRequests.CreateReview(ctx, c.Owner, c.Repo, c.Number, &gh.PullRequestReviewRequest{
			CommitID: new(p.GetHead().GetSHA()),
			Event:    new("COMMENT"),
			Body:     new(fmt.Sprintf("prr %s: %s on the diff.", markdown.Span(recipe), plaintext.Count(len(comments), "finding"))),
			Comments: comments,
		})
	})
	return err
}
