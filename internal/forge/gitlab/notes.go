package gitlab

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	gl "gitlab.com/gitlab-org/api/client-go/v3"

	"example.com/prr/internal/forge"
)

func (c *client) Threads(ctx context.Context) (threads []forge.Thread, err error) {
	discussions, err := list(func(o gl.ListOptions) ([]*gl.Discussion, *gl.Response, error) {
		return c.api.Discussions.ListMergeRequestDiscussions(c.Repo, c.iid(), &gl.ListMergeRequestDiscussionsOptions{ListOptions: o}, gl.WithContext(ctx))
	})
	for _, discussion := range discussions {
		thread := forge.Thread{ID: discussion.ID}
		for _, note := range discussion.Notes {
			// GitLab writes in a user's name that a line has changed, and an internal note must not be quoted in public.
			if note.System || note.Internal {
				continue
			}
			if at := note.Position; at != nil && thread.Path == "" {
				thread.Path, thread.Line = at.NewPath, int(at.NewLine)
			}
			author := forge.User{ID: note.Author.ID, Name: note.Author.Username}
			thread.Comments = append(thread.Comments, forge.Comment{ID: note.ID, Author: author, Body: note.Body, URL: c.noteURL(note)})
		}
		if len(thread.Comments) > 0 {
			threads = append(threads, thread)
		}
	}
	return threads, err
}

func (c *client) noteURL(note *gl.Note) string {
	return fmt.Sprintf("%s#note_%d", c.request.WebURL, note.ID)
}

// Comment adds a plain note. A thread would have to be resolved before a merge.
func (c *client) Comment(ctx context.Context, body string) (string, error) {
	note, err := answer(c.api.Notes.CreateMergeRequestNote(c.Repo, c.iid(), &gl.CreateMergeRequestNoteOptions{Body: &body}, gl.WithContext(ctx)))
	if err != nil {
		return "", err
	}
	return c.noteURL(note), nil
}

// StartThreads puts each thread on its range's last line, below which GitLab shows it.
func (c *client) StartThreads(ctx context.Context, pull forge.Pull, _ string, drafts []forge.Draft) error {
	refs := c.request.DiffRefs
	if refs.HeadSha != pull.Head {
		return errors.New("GitLab has not yet worked out the diff of the latest push")
	}
	var refused error
	for _, draft := range drafts {
		_, err := answer(c.api.Discussions.CreateMergeRequestDiscussion(c.Repo, c.iid(), &gl.CreateMergeRequestDiscussionOptions{
			Body: &draft.Body,
			Position: &gl.PositionOptions{
				PositionType: new("text"), BaseSHA: &refs.BaseSha, StartSHA: &refs.StartSha, HeadSHA: &refs.HeadSha,
				NewPath: &draft.Path, OldPath: &draft.OldPath, NewLine: number(draft.Last.New), OldLine: number(draft.Last.Old),
			},
		}, gl.WithContext(ctx)))
		switch {
		case forge.StatusOf(err) == http.StatusBadRequest:
			refused = err // one line's fault, so the others may do
		case err != nil:
			return err
		}
	}
	return refused
}

func number(line int) *int64 {
	if line == 0 {
		return nil
	}
	return new(int64(line))
}

func (c *client) Edit(ctx context.Context, thread forge.Thread, body string) error {
	_, err := answer(c.api.Notes.UpdateMergeRequestNote(c.Repo, c.iid(), thread.Comments[0].ID, &gl.UpdateMergeRequestNoteOptions{Body: &body}, gl.WithContext(ctx)))
	return err
}

func (c *client) Reply(ctx context.Context, thread forge.Thread, body string) error {
	_, err := answer(c.api.Discussions.AddMergeRequestDiscussionNote(c.Repo, c.iid(), thread.ID, &gl.AddMergeRequestDiscussionNoteOptions{Body: &body}, gl.WithContext(ctx)))
	return err
}

func (c *client) Resolve(ctx context.Context, thread forge.Thread, resolved bool) error {
	_, err := answer(c.api.Discussions.ResolveMergeRequestDiscussion(c.Repo, c.iid(), thread.ID, &gl.ResolveMergeRequestDiscussionOptions{Resolved: &resolved}, gl.WithContext(ctx)))
	return err
}

func (*client) SuggestionTag(at forge.Position) string {
	return fmt.Sprintf("suggestion:-%d+0", at.Last.New-at.First.New)
}
