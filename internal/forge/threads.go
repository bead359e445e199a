package forge

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"example.com/prr/internal/base/lazy"
	"example.com/prr/internal/base/markdown"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/output/report"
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
