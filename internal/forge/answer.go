package forge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/prr/internal/base/markdown"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/review/memory"
	"example.com/prr/schema"
)

// answer replies once to all that was said in a thread since prr last did.
func (u *update) answer(ctx context.Context, it *item) error {
	c, thread := u.conversation, it.thread()
	if c == nil {
		return nil
	}
	answered, settled := u.answeredIn(thread)
	var parts []string
	for _, comment := range thread.Comments {
		for _, refused := range c.refused {
			if refused.comment == comment.ID && comment.ID > answered && !it.closed() {
				parts = append(parts, "**Not waived.** "+refused.text())
			}
		}
	}
	var settles int64
	for _, r := range c.Disputes {
		if m := u.result.Memory; m != nil && r.Finding == it.finding.ID && slices.Contains(m.Answered, memory.ReplyKey(r)) {
			settles = max(settles, r.Comment)
		}
	}
	if since := u.result.Since; since != nil && settles > 0 {
		for _, a := range since.Answers {
			if a.Finding != it.finding.ID {
				continue
			}
			switch final := it.finding; { // a later step may have closed or reopened it
			case final.History.Closed() && final.History != a.History:
				a.History, a.Text = final.History, final.Why
			case !final.History.Closed() && a.History.Closed():
				a.History, a.Text = schema.HistoryCarried, final.Why
			}
			// After an interrupted post a dispute is heard again, and may go the other way.
			if settles > settled || a.History != u.lastVerdict(thread) {
				parts = append(parts, "**"+historyWords[a.History]+".** "+markdown.Inline(plaintext.Line(a.Text, maxTextChars)))
			}
		}
	}
	if u.owesLapseNotice(it) {
		parts = append(parts, lapsedText)
	}
	if len(parts) == 0 {
		return nil
	}
	if u.limit != nil {
		return u.limit
	}
	text := strings.Join(parts[max(0, len(parts)-maxListed):], "\n\n")
	return u.forge.Reply(ctx, thread.Thread, marker{Answers: c.heard(thread), Settles: settles}.line(answerKind, u.recipe)+inert(text))
}

// answeredIn returns the highest Answers and Settles of prr's answers in a thread.
func (p *page) answeredIn(thread *findingThread) (answered, settled int64) {
	for _, comment := range thread.Comments {
		if m, marked := readMarker(comment.Body, answerKind, p.recipe); marked && p.wrote(comment) {
			answered, settled = max(answered, m.Answers), max(settled, m.Settles)
		}
	}
	return answered, settled
}

// answerSays reports whether a comment is an answer of prr's with a paragraph that starts so.
func (p *page) answerSays(comment Comment, start string) bool {
	return strings.HasPrefix(comment.Body, markerStart(answerKind, p.recipe)) && p.wrote(comment) && strings.Contains(comment.Body, "\n"+start)
}

// lastVerdict returns what prr last answered to a dispute in a thread, or "".
func (p *page) lastVerdict(thread *findingThread) schema.History {
	for _, comment := range slices.Backward(thread.Comments) {
		for history, word := range historyWords {
			if p.answerSays(comment, "**"+word+".**") {
				return history
			}
		}
	}
	return ""
}

// owesLapseNotice reports whether an open finding's thread has a lapsed waiver that no notice follows.
func (u *update) owesLapseNotice(it *item) bool {
	for _, c := range slices.Backward(it.thread().Comments) {
		if u.answerSays(c, lapsedText) {
			break
		}
		if _, _, isWaiver := waiverIn(c.Body); isWaiver && c.ID <= it.entry.After {
			return !it.closed()
		}
	}
	return false
}

const lapsedText = "**Earlier waivers no longer count,** since this finding or its comment has changed. Read it again before you waive it."

// lapseLateWaivers ends the waivers that came while threads were being restated. now is the page after that.
func (u *update) lapseLateWaivers(ctx context.Context, now *page) {
	for _, it := range u.items {
		i := slices.IndexFunc(now.threads, func(t Thread) bool { return it.restated && t.ID == it.thread().ID && t.Path != "" })
		if i < 0 || lastWaiver(now.threads[i]) <= it.entry.After {
			continue
		}
		if it.entry.After = lastWaiver(now.threads[i]); u.limit != nil {
			continue // the summary records it, and the next review gives the notice
		}
		err := u.mark(ctx, it)
		if err == nil {
			err = u.forge.Reply(ctx, now.threads[i], marker{}.line(answerKind, u.recipe)+lapsedText)
		}
		if err != nil {
			u.warn("A thread could not be updated (%v).", err)
		}
	}
}

var historyWords = map[schema.History]string{
	schema.HistoryCarried: "This still stands", schema.HistoryFixed: "Fixed", schema.HistoryWaived: "Waived", schema.HistoryWithdrawn: "Withdrawn",
}

func (r refusedWaiver) text() string {
	return fmt.Sprintf("%s asked, but %s.", markdown.Span(plaintext.Line(r.who, maxTitleChars)), r.why)
}
