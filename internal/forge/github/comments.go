package github

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	gh "github.com/google/go-github/v93/github"

	"example.com/prr/internal/forge"
)

// maxReviewComments keeps a review below the size at which GitHub is reported to time out.
const maxReviewComments = 20

func (c *client) Threads(ctx context.Context) ([]forge.Thread, error) {
	comments, err := list(ctx, c, func(o gh.ListOptions) ([]*gh.IssueComment, *gh.Response, error) {
		return c.api.Issues.ListComments(ctx, c.owner, c.name, c.Number, &gh.IssueListCommentsOptions{ListOptions: o})
	})
	if err != nil {
		return nil, err
	}
	inline, err := list(ctx, c, func(o gh.ListOptions) ([]*gh.PullRequestComment, *gh.Response, error) {
		return c.api.PullRequests.ListComments(ctx, c.owner, c.name, c.Number, &gh.PullRequestListCommentsOptions{ListOptions: o})
	})
	if err != nil {
		return nil, err
	}
	altered, err := c.altered(ctx, slices.Concat(nodesToCheck(comments), nodesToCheck(inline)))
	if err != nil {
		return nil, err
	}
	read := func(m message) forge.Comment {
		return forge.Comment{ID: m.GetID(), Author: user(m.GetUser()), Body: m.GetBody(), URL: m.GetHTMLURL(), Altered: altered[m.GetNodeID()]}
	}
	var threads []forge.Thread
	for _, m := range comments {
		if by := m.GetUser().GetLogin(); c.guessed && by != actionsLogin && strings.HasSuffix(by, "[bot]") && forge.Marked(m.GetBody()) {
			return nil, errors.New("an app has posted a review here, and GitHub does not say whose token this is: let it reach the GraphQL API")
		}
		threads = append(threads, forge.Thread{ID: strconv.FormatInt(m.GetID(), 10), Comments: []forge.Comment{read(m)}})
	}
	started := map[int64]int{}
	for _, m := range inline {
		if i, ok := started[m.GetInReplyTo()]; ok && m.InReplyTo != nil {
			threads[i].Comments = append(threads[i].Comments, read(m))
			continue
		}
		started[m.GetID()] = len(threads)
		threads = append(threads, forge.Thread{
			ID: strconv.FormatInt(m.GetID(), 10), Comments: []forge.Comment{read(m)}, Path: m.GetPath(), Line: cmp.Or(m.GetStartLine(), m.GetLine()),
		})
	}
	return threads, nil
}

// nodesToCheck returns the GraphQL ids of the comments that prr might act on. Their times are too coarse to rule out an edit.
func nodesToCheck[M message](comments []M) (ids []string) {
	for _, m := range comments {
		if strings.Contains(strings.ToLower(m.GetBody()), "prr") {
			ids = append(ids, m.GetNodeID())
		}
	}
	return ids
}

// message is a comment of either kind.
type message interface {
	GetID() int64
	GetNodeID() string
	GetUser() *gh.User
	GetBody() string
	GetHTMLURL() string
}

func (c *client) Comment(ctx context.Context, body string) (string, error) {
	comment, _, err := call(ctx, c, func() (*gh.IssueComment, *gh.Response, error) {
		return c.api.Issues.CreateComment(ctx, c.owner, c.name, c.Number, gh.IssueCommentRequest{Body: body})
	})
	return comment.GetHTMLURL(), err
}

// StartThreads posts reviews, each of which makes one notification for many comments.
func (c *client) StartThreads(ctx context.Context, pull forge.Pull, heading string, drafts []forge.Draft) error {
	for batch := range slices.Chunk(drafts, maxReviewComments) {
		review := &gh.PullRequestReviewRequest{CommitID: &pull.Head, Event: new("COMMENT"), Body: &heading}
		for _, draft := range batch {
			comment := &gh.DraftReviewComment{Path: &draft.Path, Body: &draft.Body}
			if comment.Line, comment.Side = lineAndSide(draft.Last); draft.First != draft.Last {
				comment.StartLine, comment.StartSide = lineAndSide(draft.First)
			}
			review.Comments = append(review.Comments, comment)
		}
		if _, _, err := call(ctx, c, func() (*gh.PullRequestReview, *gh.Response, error) {
			return c.api.PullRequests.CreateReview(ctx, c.owner, c.name, c.Number, review)
		}); err != nil {
			return err
		}
	}
	return nil
}

// lineAndSide keeps LEFT for removed lines. Context belongs to the RIGHT, by its new number.
func lineAndSide(line forge.Line) (*int, *string) {
	if line.New == 0 {
		return &line.Old, new("LEFT")
	}
	return &line.New, new("RIGHT")
}

func (c *client) Edit(ctx context.Context, thread forge.Thread, body string) error {
	_, _, err := call(ctx, c, func() (_ message, _ *gh.Response, err error) {
		if thread.Path == "" {
			return c.api.Issues.UpdateComment(ctx, c.owner, c.name, thread.Comments[0].ID, gh.IssueCommentRequest{Body: body})
		}
		return c.api.PullRequests.UpdateComment(ctx, c.owner, c.name, thread.Comments[0].ID, gh.UpdatePullRequestCommentRequest{Body: body})
	})
	return err
}

func (c *client) Reply(ctx context.Context, thread forge.Thread, body string) error {
	_, _, err := call(ctx, c, func() (*gh.PullRequestComment, *gh.Response, error) {
		return c.api.PullRequests.CreateCommentInReplyTo(ctx, c.owner, c.name, c.Number, body, thread.Comments[0].ID)
	})
	return err
}

func (*client) SuggestionTag(forge.Position) string { return "suggestion" }
