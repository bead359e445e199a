package forge

import (
	"context"
	"fmt"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

// Summary is what a post did.
type Summary struct {
	// URL is the summary comment's address.
	URL string
	// Updated is set if that comment was there already. Superseded is set if the run is not of the
	// present head, and nothing was posted for that reason.
	Updated, Superseded bool
	// Inline counts the comments added on lines, Existing the findings that had one already, and
	// Unplaced those that are only in the summary.
	Inline, Existing, Unplaced int
	// New, Gone and Closed count findings against the last post. The closed were fixed, waived or withdrawn.
	New, Gone, Closed int
	// Warnings are for whoever posted.
	Warnings []string
}

// String says what was done, in one line.
func (s Summary) String() string {
	if s.Superseded {
		return "Posted nothing: this run is of another commit, and a review of the pull request's present head takes its place. " + s.URL
	}
	text := "Posted the summary"
	switch {
	case s.Updated && s.Closed > 0:
		text = fmt.Sprintf("Updated the summary (%d new, %d closed, %d gone)", s.New, s.Closed, s.Gone)
	case s.Updated:
		text = fmt.Sprintf("Updated the summary (%d new, %d gone)", s.New, s.Gone)
	}
	return fmt.Sprintf("%s and added %s; %d already there, %d only in the summary. %s",
		text, plaintext.Count(s.Inline, "inline comment"), s.Existing, s.Unplaced, s.URL)
}

// Post puts any result on a pull request: a summary comment, one for each recipe and updated in place,
// and a thread on each finding's lines. It leaves the pull request's memory as it is. parents are those
// of the reviewed commit, if they are known. It is safe to repeat, after an error too.
func Post(ctx context.Context, f Forge, r *schema.Result, parents []string) (Summary, error) {
	return post(ctx, f, r, nil, parents)
}

// Post is the package's Post for the review that built on the conversation. It also stores the
// review's memory, and answers the replies.
func (c *Conversation) Post(ctx context.Context, r *schema.Result) (Summary, error) {
	return post(ctx, c.page.forge, r, c, nil)
}

func post(ctx context.Context, f Forge, r *schema.Result, c *Conversation, parents []string) (Summary, error) {
	var summary Summary
	pull, err := f.Pull(ctx)
	if err == nil {
		u := &update{result: r, conversation: c}
		if u.page, err = readPage(ctx, f, r.Recipe, pull); err == nil {
			summary, err = u.apply(ctx, parents)
		}
	}
	switch {
	case err == nil:
		return summary, nil
	case pull.Fork && jobReadOnly(err):
		err = ErrFork
	}
	return summary, fmt.Errorf("posting to %s: %w", f, err)
}

func (u *update) apply(ctx context.Context, parents []string) (_ Summary, err error) {
	if u.relation, err = u.relate(ctx, parents); err != nil {
		return Summary{}, err
	}
	switch c := u.conversation; {
	case c != nil && u.relation != sameCommit, u.relation == otherCommit && u.last.Head == u.pull.Head:
		return Summary{URL: u.summaryURL(), Superseded: true}, nil
	case c != nil && (c.page.nextRevision() != u.nextRevision() || c.page.last.Revision != u.last.Revision ||
		c.page.last.memory != u.last.memory || !c.lost() && u.altered()):
		return Summary{}, ErrOvertaken
	case u.relation != otherCommit:
		if u.files, err = u.forge.Files(ctx); err != nil {
			return Summary{}, fmt.Errorf("reading its files: %w", err)
		}
	}
	if u.whole, err = u.coversAll(ctx); err != nil {
		return Summary{}, err
	}
	u.warnOfScope()
	if u.revision = u.last.Revision; u.conversation != nil {
		u.revision = u.nextRevision()
	}
	u.identify()

	// Whatever becomes of the threads, the summary has to be posted: it holds the findings and the memory.
	threadsErr := u.startThreads(ctx)
	if jobReadOnly(threadsErr) {
		return Summary{}, threadsErr
	}
	if u.ofHead() {
		u.continueThreads(ctx)
	}
	// That can take minutes, in which others may have written.
	now, err := readPage(ctx, u.forge, u.recipe, u.pull)
	if err != nil {
		return Summary{}, err
	}
	if now.summaryComment() != u.summaryComment() {
		return Summary{}, ErrOvertaken
	}
	u.lapseLateWaivers(ctx, now)
	body := u.body()
	summary := u.counts()
	if u.summary == nil {
		summary.URL, err = u.forge.Comment(ctx, body)
		summary.URL = plaintext.Line(summary.URL, maxMessageChars)
	} else {
		err = u.forge.Edit(ctx, *u.summary, body)
	}
	if err == nil && (rateLimited(threadsErr) || Denied(threadsErr)) {
		err = threadsErr
	}
	return summary, err
}

func (u *update) warnOfScope() {
	switch {
	case u.relation == otherCommit:
		u.warn("This review is of commit %.7s, but the pull request is at %.7s, so it adds no inline comments. Run it again.", u.result.Subject.Head, u.pull.Head)
	case u.relation == noCommit:
		u.warn("This review is not of a commit, so it may not cover the pull request.")
	case !u.whole:
		u.warn("This review covers only part of the pull request.")
	}
}

func (u *update) warn(format string, args ...any) {
	u.warnings = append(u.warnings, fmt.Sprintf(format, args...))
}

func (p *page) summaryComment() Comment {
	if p.summary == nil {
		return Comment{}
	}
	return p.summary.Comments[0]
}

func (p *page) summaryURL() string { return plaintext.Line(p.summaryComment().URL, maxMessageChars) }

func (u *update) counts() Summary {
	s := Summary{URL: u.summaryURL(), Updated: u.summary != nil, Gone: len(u.gone), Warnings: u.warnings}
	for _, it := range u.items {
		switch {
		case it.closed():
			if !it.ignored && u.justClosed(it) {
				s.Closed++
			}
			continue
		case it.started:
			s.Inline++
		case it.thread() != nil:
			s.Existing++
		default:
			s.Unplaced++
		}
		if u.isNew(it) {
			s.New++
		}
	}
	return s
}
