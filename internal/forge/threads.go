package forge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/prr/internal/base/lazy"
	"example.com/prr/internal/base/markdown"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/output/report"
	"example.com/prr/internal/review/memory"
	"example.com/prr/schema"
)

const (
	// maxInline bounds the open findings that get threads, since each counts against the forge's
	// limit on how fast content is made.
	maxInline = 50
	// maxThreadBytes leaves room in a comment to say later how its finding was closed.
	maxThreadBytes = 50_000
	// maxTextChars bounds each long text of a finding or an answer.
	maxTextChars = 3000
	// maxWhyChars bounds the reason why a finding was closed.
	maxWhyChars = 380
	// maxSuggestionLines keeps a suggestion small enough to read before it is committed.
	maxSuggestionLines = 20
)

// startThreads gives a thread to each open finding that has none, and whose lines are in the diff.
func (u *update) startThreads(ctx context.Context) error {
	var drafts []Draft
	var drafted []*item
	room := maxInline - count(u.items, func(it *item) bool { return !it.closed() && it.thread() != nil })
	for _, it := range u.items {
		if it.closed() || it.thread() != nil || len(drafts) >= room {
			continue
		}
		if at, ok := position(it.finding, u.files, u.relation == sameCommit); ok {
			drafts = append(drafts, Draft{at, u.threadMarker(it, false) + u.findingText(it, u.suggestion(it.finding, at))})
			drafted, it.started = append(drafted, it), true
		}
	}
	if len(drafts) == 0 {
		return nil
	}
	err := u.forge.StartThreads(ctx, u.pull, "prr "+markdown.Span(u.recipe)+" has findings on the diff.", drafts)
	if err == nil {
		return nil
	}
	if rateLimited(err) {
		u.limit = err
	}
	// A request that failed may still have taken effect. If the threads cannot be read, none is counted.
	threads, _ := u.forge.Threads(ctx)
	made := u.findingThreads(threads)
	for _, it := range drafted {
		it.started = slices.ContainsFunc(made, func(t *findingThread) bool { return t.entry().Name == it.entry.Name })
	}
	if slices.ContainsFunc(drafted, func(it *item) bool { return !it.started }) {
		u.warn("The inline comments failed (%v). Post again to add them.", err)
		return err
	}
	return nil
}

func (u *update) threadMarker(it *item, closed bool) string {
	e := it.entry
	e.ID, e.Handle, e.Open = "", "", it.threadCopy() // the first two hold only in the summary
	// A plain post's words may be of another fault than the memory's, so its thread must be restated before it is waived.
	if u.conversation == nil {
		e.Open = nil
	}
	m := marker{Findings: []entry{e}, Closed: closed, Revision: u.revision}
	if thread := it.thread(); thread != nil && !thread.altered() {
		if m.Settles = thread.marker.Settles; thread.marker.Closed && !closed && u.conversation != nil {
			m.Settles = u.conversation.heard(thread)
		}
	}
	return m.line(findingKind, u.recipe)
}

// threadCopy is the spare copy that a finding's thread keeps. A closed thread keeps none.
func (it *item) threadCopy() *schema.Remembered {
	if it.closed() {
		return nil
	}
	return it.entry.Open
}

func (u *update) findingText(it *item, suggestion string) string {
	f := it.finding
	text := report.Finding(u.result, f)
	if len(text)+len(suggestion) > maxThreadBytes {
		text = report.Finding(u.result, schema.Finding{
			Number: f.Number, Severity: f.Severity, Status: f.Status, Confidence: f.Confidence, RaisedBy: f.RaisedBy, Tool: f.Tool, Proof: f.Proof,
			Title: it.entry.Title, Detail: plaintext.Line(f.Detail, maxTextChars), Fix: plaintext.Line(f.Fix, maxTextChars),
		}) + "\n\nThis finding is shortened. The run's report has all of it."
	}
	text = inert(text) + suggestion
	if !u.result.Outcome.Finished() { // the thread outlasts the summary's notice
		text += "\n\n*This comes from a review that did not finish, so it may not have been checked. The summary has the latest result.*"
	}
	if u.conversation != nil {
		text += "\n\n*If this is wrong, reply and say why. A maintainer can waive it by replying `/prr ignore REASON`.*"
	}
	return text
}

// suggestion offers a finding's replacement, if one click would put exactly that text on exactly the cited lines.
func (u *update) suggestion(f schema.Finding, at Position) string {
	text := strings.TrimSuffix(f.Replacement, "\n")
	exact := u.relation == sameCommit && f.History != schema.HistoryCarried && f.Side != "old" && at.First.New == f.Line && at.Last.New == max(f.Line, f.EndLine)
	small := len(text) <= maxTextChars && max(strings.Count(text, "\n"), at.Last.New-at.First.New) < maxSuggestionLines
	intact := inert(plaintext.Printable(text)) == text && !strings.Contains(text, "```") && !strings.Contains(text, "[secret:")
	if text == "" || !exact || !small || !intact {
		return ""
	}
	return "\n\n```" + u.forge.SuggestionTag(at) + "\n" + text + "\n```"
}

var slashCommand = lazy.Regexp(`(?m)^([ \t]*)/(\w)`)

// inert splits off the slash of a line such as "/approve", which GitLab, and many a bot on GitHub, would obey.
// Code is not spared, since they do not all agree with Markdown on where code ends.
func inert(text string) string { return slashCommand().ReplaceAllString(text, "$1/\u200b$2") }

// continueThreads answers replies, and marks the threads whose findings have closed or come back.
func (u *update) continueThreads(ctx context.Context) {
	var failure error
	failed := func(err error) bool {
		if failure = cmp.Or(err, failure); rateLimited(err) {
			u.limit = err
		}
		return err != nil
	}
	for _, it := range slices.Concat(u.items, u.forgottenFixes()) {
		stillOpen := func(other *item) bool { return other.thread() == it.thread() && !other.closed() }
		if it.thread() == nil || u.conversation == nil && !mayMark(it, it.known) || it.closed() && slices.ContainsFunc(u.items, stillOpen) {
			continue
		}
		if failed(u.answer(ctx, it)) {
			u.unanswered = append(u.unanswered, it.finding.ID)
		}
		if u.limit == nil {
			failed(u.mark(ctx, it))
		}
	}
	for _, twin := range u.twins {
		if u.conversation != nil && u.limit == nil {
			failed(u.retire(ctx, twin))
		}
	}
	if failure != nil {
		u.warn("Some threads could not be updated (%v).", failure)
	}
}

// retire closes a finding's second thread. With no marker it is like anyone's, so a waiver there gets a refusal.
func (u *update) retire(ctx context.Context, twin Thread) error {
	if err := u.resolve(ctx, twin, true); err != nil {
		return err
	}
	text := "**Posted twice.** prr does not read replies to this copy. Reply in its other thread."
	if first := twin.Comments[0]; !first.Altered {
		text += "\n\n" + afterParagraph(first.Body)
	}
	return u.forge.Edit(ctx, twin, inert(text))
}

// forgottenFixes returns the fixed findings that the memory had no room for, and whose threads still show them as open.
func (u *update) forgottenFixes() (fixed []*item) {
	for _, k := range u.known {
		forgotten := u.conversation != nil && !k.taken && k.Closed && k.ID != "" && u.conversation.held(k.ID) == nil
		if t := k.thread; forgotten && t != nil && t.entry().Open != nil && !t.altered() && !u.ahead(t) {
			fixed = append(fixed, &item{finding: schema.Finding{ID: k.ID, History: schema.HistoryFixed}, entry: t.entry(), known: k})
		}
	}
	return fixed
}

// resolve does without the right to resolve, which is more than commenting takes. The comment says as much.
func (u *update) resolve(ctx context.Context, thread Thread, resolved bool) error {
	if err := u.forge.Resolve(ctx, thread, resolved); !Denied(err) {
		return err
	}
	return nil
}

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

// mark makes a thread's first comment say whether its finding is closed, and resolves the thread to match.
func (u *update) mark(ctx context.Context, it *item) error {
	thread := it.thread()
	// A thread whose closing edit failed is resolved all the same.
	shown, changed := thread.entry(), it.closed() != thread.marker.Closed || it.known.Closed && !it.closed()
	outdated := u.conversation != nil && (!sameFacts(it.threadCopy(), shown.Open) || it.entry.After != shown.After)
	closedOtherwise := it.closed() && !thread.says(it.closingWord())
	if !changed && !outdated && !closedOtherwise && !it.restated {
		return nil
	}
	// This comes first, since once the comment is edited nothing would try it again.
	if changed {
		if err := u.resolve(ctx, thread.Thread, it.closed()); err != nil {
			return err
		}
	}
	text := afterParagraph(thread.Comments[0].Body)
	if thread.marker.Closed {
		text = afterParagraph(text)
	}
	if it.restated || thread.altered() { // prr's edit would vouch for someone else's words
		text = u.findingText(it, "")
	}
	if it.closed() {
		text = it.closedText() + "\n\n" + text
	}
	return u.forge.Edit(ctx, thread.Thread, u.threadMarker(it, it.closed())+inert(text))
}

// says reports whether a thread is closed with that word.
func (t *findingThread) says(word string) bool {
	return t.marker.Closed && strings.HasPrefix(afterParagraph(t.Comments[0].Body), "**"+word+".**")
}

func (it *item) closingWord() string {
	if it.ignored {
		return "Ignored"
	}
	return historyWords[it.finding.History]
}

func (it *item) closedText() string {
	why := it.why()
	if it.ignored {
		why = "The review's policy leaves this finding out."
	}
	return strings.TrimSpace("**" + it.closingWord() + ".** " + why)
}

func (it *item) why() string {
	return markdown.Inline(plaintext.Line(it.finding.Why, maxWhyChars))
}

func count[T any](all []T, matches func(T) bool) int {
	n := 0
	for _, one := range all {
		if matches(one) {
			n++
		}
	}
	return n
}
