package forge

import (
	"fmt"
	"slices"
	"strings"

	"example.com/prr/internal/base/markdown"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/output/report"
	"example.com/prr/internal/review/memory"
	"example.com/prr/schema"
)

const (
	// maxBodyBytes keeps a comment within GitHub's 65,536 characters. GitLab takes more.
	maxBodyBytes = 65_536
	// maxListed and maxListBytes bound each list of findings in the summary.
	maxListed    = 30
	maxListBytes = 8000
	// minReportBytes is kept for the verdict and the findings, whatever the lists hold.
	minReportBytes = 6000
)

// body is the summary comment: the report, with what is particular to the pull request around it.
func (u *update) body() string {
	top := u.summaryMarker().line(summaryKind, u.recipe)
	for _, warning := range u.warnings {
		top += "> " + markdown.Inline(warning) + "\n\n"
	}
	var bottom string
	for limit := maxListBytes; limit > 0 && (bottom == "" || len(top)+len(bottom) > maxBodyBytes-minReportBytes); limit /= 2 {
		bottom = u.lists(limit)
	}
	room := maxBodyBytes - len(top) - len(bottom)
	text := inert(report.PullComment(u.result, room))
	if len(text) > room {
		text = inert(report.PullComment(u.result, room/2)) // inert adds three bytes to a line of at least three
	}
	return top + strings.TrimSpace(text) + bottom
}

func (u *update) summaryMarker() marker {
	m := marker{Head: u.last.Head, Partial: u.last.Partial && !u.thorough(), TooLarge: u.last.TooLarge, memory: u.last.memory}
	m.Revision, m.Altered = u.revision, u.altered() && u.conversation == nil
	if u.whole {
		m.Head = u.pull.Head
	}
	for _, it := range u.items {
		m.Findings = append(m.Findings, it.entry)
	}
	m.Findings = append(m.Findings, u.kept...)
	// What no memory holds is named once, by the first review that is whole without it.
	if u.conversation == nil || !u.result.Outcome.Finished() {
		m.Findings = append(m.Findings, u.unseen...)
	}
	for i, e := range m.Findings {
		m.Findings[i].Open = brief(e.Open)
	}
	switch c := u.conversation; {
	case c != nil && u.result.Memory != nil:
		next := *u.result.Memory
		next.Answered = slices.DeleteFunc(slices.Clone(next.Answered), u.stillOwed)
		packed, err := memory.Pack(&next, maxMemoryChars)
		if m.memory, m.TooLarge = packed, err != nil; m.TooLarge {
			m.memory = ""
			u.warn("There is too much to remember in a comment, so the next review will be a full one.")
		}
	case u.altered():
		m.memory = "" // prr's edit would vouch for it
	}
	return m
}

// stillOwed reports whether a key is that of a new reply whose answer could not be posted.
func (u *update) stillOwed(key string) bool {
	c := u.conversation
	return slices.ContainsFunc(c.Disputes, func(r schema.Reply) bool {
		return slices.Contains(u.unanswered, r.Finding) && memory.ReplyKey(r) == key && !slices.Contains(c.Previous.Answered, key)
	})
}

func (u *update) isNew(it *item) bool {
	if it.closed() || it.finding.History == schema.HistoryCarried && u.conversation != nil {
		return false
	}
	return !u.last.Partial && (it.known == nil || !it.known.listed) || it.finding.History == schema.HistoryNew && it.known == nil
}

// justClosed reports whether a closed finding was open at the last review.
func (u *update) justClosed(it *item) bool {
	if u.conversation == nil || u.conversation.Previous == nil {
		return it.known != nil && it.known.listed
	}
	return slices.ContainsFunc(u.conversation.Previous.Findings, func(f schema.Remembered) bool { return f.ID == it.finding.ID && !f.History.Closed() })
}

// lists is what follows the report. Each list has at most limit bytes of entries.
func (u *update) lists(limit int) string {
	var unplaced, fresh, refused []string
	closed := map[schema.History][]string{}
	for _, it := range u.items {
		f, title := it.finding, markdown.Inline(it.entry.Title)
		if it.closed() {
			why := markdown.Inline(plaintext.Line(f.Why, maxReasonChars+maxTitleChars))
			closed[f.History] = append(closed[f.History], strings.TrimSuffix(title+": "+why, ": "))
			continue
		}
		if u.isNew(it) {
			fresh = append(fresh, title)
		}
		if u.conversation != nil {
			for _, r := range u.conversation.refused {
				if r.finding == f.ID {
					refused = append(refused, title+": "+r.text())
				}
			}
			title += " (to waive it, comment " + markdown.Span("/prr ignore "+it.entry.handle()+" REASON") + ")"
		}
		if !it.started && it.thread() == nil {
			unplaced = append(unplaced, title)
		}
	}
	if u.conversation != nil && len(unplaced) > 0 {
		for _, r := range u.conversation.refused {
			if r.finding == "" {
				refused = append(refused, r.text())
			}
		}
	}
	list := func(label string, lines []string) string { return titled(label, lines, limit) }
	text := list("Not shown inline", unplaced) + list("Waived", closed[schema.HistoryWaived]) + list("Not waived", refused) +
		list("Fixed", closed[schema.HistoryFixed]) + list("Withdrawn", closed[schema.HistoryWithdrawn])
	if u.summary != nil || len(u.known) > 0 || u.foreign != "" && u.conversation != nil {
		text += "\n\n### Since the last review\n\n" + u.changes() + list("New", fresh) + list("Gone: no longer raised", titles(u.gone)) +
			list("Raised earlier, and not fully checked this time", titles(u.unseen))
	}
	return inert(text)
}

// changes sums up how this post differs from the last.
func (u *update) changes() string {
	s := u.counts()
	switch c := u.conversation; {
	case c != nil && c.lost():
		return markdown.Inline(c.Note)
	case c != nil && u.result.Since != nil:
		return fmt.Sprintf("%d new, %d closed. %s", s.New, s.Closed, markdown.Inline(u.result.Since.Note))
	case u.last.Partial:
		return "Its list of findings was not kept whole, so there may be more changes than these."
	}
	return fmt.Sprintf("%d new, %d gone.", s.New, s.Gone)
}

func titles(entries []entry) []string {
	lines := make([]string, len(entries))
	for i, e := range entries {
		lines[i] = markdown.Inline(e.Title)
	}
	return lines
}

// titled lists lines of Markdown under a label, and counts those that are empty or do not fit.
func titled(label string, lines []string, limit int) string {
	if len(lines) == 0 {
		return ""
	}
	text, listed := "", 0
	for _, line := range lines {
		if line != "" && listed < maxListed && len(text)+len(line) < limit {
			text += "\n- " + line
			listed++
		}
	}
	if listed < len(lines) {
		text += fmt.Sprintf("\n- and %d more", len(lines)-listed)
	}
	return "\n\n**" + label + "**\n" + text
}
