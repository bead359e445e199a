package forge

import (
	"fmt"
	"slices"
	"strings"

	"example.com/prr/internal/base/markdown"
	"example.com/prr/internal/output/report"
	"example.com/prr/internal/review/memory"
	"example.com/prr/schema"
)

const (
	// maxBodyBytes keeps a comment within GitHub's 65,536 characters. GitLab takes more.
	maxBodyBytes = 65_536
	// maxListed and maxListBytes bound the full lines of each list of findings in the summary.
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
	if u.ofHead() {
		m.Head = u.pull.Head
	}
	for _, it := range u.items {
		e := it.entry
		e.Closed = it.closed()
		m.Findings = append(m.Findings, e)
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
		return u.reopened(it)
	}
	return !u.last.Partial && (it.known == nil || !it.known.listed) || it.finding.History == schema.HistoryNew && it.known == nil
}

// reopened reports whether an open finding was closed at the last review.
func (u *update) reopened(it *item) bool {
	c := u.conversation
	return !it.closed() && c != nil && c.Previous != nil &&
		slices.ContainsFunc(c.Previous.Findings, func(f schema.Remembered) bool { return f.ID == it.finding.ID && f.History.Closed() })
}

// justClosed reports whether a closed finding was open at the last review.
func (u *update) justClosed(it *item) bool {
	if u.conversation == nil || u.conversation.Previous == nil {
		return it.known != nil && it.known.listed && !it.known.Closed
	}
	return slices.ContainsFunc(u.conversation.Previous.Findings, func(f schema.Remembered) bool { return f.ID == it.finding.ID && !f.History.Closed() })
}

// listing is a finding's line in a list, and a shorter one for when the list is long. Both are Markdown.
type listing struct{ full, short string }

// lists is what follows the report. limit bounds each list, as titled says.
func (u *update) lists(limit int) string {
	var unplaced, fresh, reopened, refused []listing
	closed, closedEarlier := map[schema.History][]listing{}, map[schema.History][]listing{}
	for _, it := range u.items {
		f, title := it.finding, markdown.Inline(it.entry.Title)
		line, explained := listing{full: title}, listing{strings.TrimSuffix(title+": "+it.why(), ": "), title}
		switch {
		case it.closed() && u.justClosed(it):
			closed[f.History] = append(closed[f.History], explained)
		case it.closed():
			closedEarlier[f.History] = append(closedEarlier[f.History], explained)
		case u.reopened(it):
			reopened = append(reopened, explained)
		case u.isNew(it):
			fresh = append(fresh, line)
		}
		if it.closed() {
			continue
		}
		if u.conversation != nil {
			for _, r := range u.conversation.refused {
				if r.finding == f.ID {
					refused = append(refused, listing{full: title + ": " + r.text()})
				}
			}
			command := markdown.Span("/prr ignore " + it.entry.handle() + " REASON")
			line = listing{title + " (to waive it, comment " + command + ")", title + " (" + command + ")"}
		}
		if !it.started && it.thread() == nil {
			unplaced = append(unplaced, line)
		}
	}
	for history, lines := range closedEarlier {
		closed[history] = append(closed[history], lines...)
	}
	if u.conversation != nil && len(u.result.Findings) > 0 {
		for _, r := range u.conversation.refused {
			if r.finding == "" {
				refused = append(refused, listing{full: r.text()})
			}
		}
	}
	list := func(label string, lines []listing) string { return titled(label, lines, limit) }
	text := list("Not shown inline", unplaced) + list("Waived", closed[schema.HistoryWaived]) + list("Not waived", refused) +
		list("Fixed", closed[schema.HistoryFixed]) + list("Withdrawn", closed[schema.HistoryWithdrawn])
	if u.summary != nil || len(u.known) > 0 || u.foreign != "" && u.conversation != nil {
		text += "\n\n### Since the last review\n\n" + u.changes() + list("New", fresh) + list("Reopened", reopened) +
			list("Gone: no longer raised", titles(u.gone)) +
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

func titles(entries []entry) []listing {
	lines := make([]listing, len(entries))
	for i, e := range entries {
		lines[i].full = markdown.Inline(e.Title)
	}
	return lines
}

// titled lists lines under a label: in full up to limit bytes, and then in short up to twice that.
// It counts those that are empty or do not fit.
func titled(label string, lines []listing, limit int) string {
	if len(lines) == 0 {
		return ""
	}
	text, listed := "", 0
	for _, l := range lines {
		line, room := l.full, limit
		if listed >= maxListed || len(text)+len(line) >= room {
			line, room = l.short, 2*limit
		}
		if line != "" && len(text)+len(line) < room {
			text += "\n- " + line
			listed++
		}
	}
	if listed < len(lines) {
		text += fmt.Sprintf("\n- and %d more", len(lines)-listed)
	}
	return "\n\n**" + label + "**\n" + text
}
