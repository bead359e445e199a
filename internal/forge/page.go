package forge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

// page is a pull request, with what prr's own account has posted on it for one recipe.
type page struct {
	forge           Forge
	recipe, account string
	pull            Pull
	threads         []Thread
	// summary is nil before the first post, and last is what it remembers.
	summary *Thread
	last    marker
	// foreign is the author of a summary that is not prr's, if there is one.
	foreign string
	known   []*known
	// twins are second threads for one finding, which posts that overlap can start.
	twins []Thread
}

// known is a finding of an earlier post.
type known struct {
	entry
	// thread is nil if the finding has none.
	thread *findingThread
	// listed is set if the last summary had it, and taken once a finding of this post is found to be it.
	listed, taken bool
}

// findingThread is a thread that prr started.
type findingThread struct {
	Thread
	marker marker
}

func (t *findingThread) entry() entry {
	e := t.marker.Findings[0]
	if e.Name == "" {
		e.Name, e.File, e.Line, e.followed = e.Keys[0], t.Path, t.Line, true
	}
	if t.altered() {
		e.After, e.Adopted = 0, 0
	}
	return e
}

func (t *findingThread) altered() bool { return t.Comments[0].Altered }

func (t *findingThread) lastComment() int64 { return t.Comments[len(t.Comments)-1].ID }

// altered reports whether someone else may have written what the summary says of its findings.
func (p *page) altered() bool {
	return p.summary != nil && (p.summary.Comments[0].Altered || p.last.Altered)
}

// ahead reports whether a thread was written by a review that was stopped before its summary.
// One that was overtaken has the same revision as the summary.
func (p *page) ahead(t *findingThread) bool {
	return t != nil && !t.altered() && t.marker.Revision >= max(p.last.Revision, 1)
}

// nextRevision is higher than any that prr has written on the page.
func (p *page) nextRevision() int {
	last := 0
	if !p.altered() {
		last = p.last.Revision
	}
	for _, k := range p.known {
		if k.thread != nil && !k.thread.altered() {
			last = max(last, k.thread.marker.Revision)
		}
	}
	return last + 1
}

// open reports whether the summary or the thread has a spare copy of the finding.
func (k *known) open() bool {
	return k.Open != nil || k.thread != nil && k.thread.entry().Open != nil
}

// showsOtherThan reports whether the summary or the thread shows an open finding as closed, as less severe, or under another title.
func (k *known) showsOtherThan(s schema.Severity, title string) bool {
	differs := func(e entry) bool {
		return e.severity().Rank() < s.Rank() || e.Open != nil && e.Open.Title != "" && e.Open.Title != plaintext.Line(title, maxSpareChars)
	}
	return differs(k.entry) || k.thread != nil && differs(k.thread.entry())
}

// plainThread reports whether a plain post started the thread of a finding that the memory holds open.
func (k *known) plainThread() bool {
	return k.Open != nil && k.thread != nil && !k.thread.marker.Closed && k.thread.entry().Open == nil
}

// borrowed reports whether that thread is about another fault at the same place.
func (k *known) borrowed() bool {
	return k.plainThread() && k.thread.entry().Title != plaintext.Line(k.Open.Title, maxTitleChars)
}

// joinParted leaves one finding for each name, as the memory has. A plain post lists the parts of a merged one apart.
func (p *page) joinParted() {
	var all []*known
	for _, k := range p.known {
		switch i := slices.IndexFunc(all, func(other *known) bool { return other.Name == k.Name && other.thread == k.thread }); {
		case i < 0:
			all = append(all, k)
		case all[i].ID == "" && k.ID != "":
			all[i] = k
		}
	}
	p.known = all
}

func readPage(ctx context.Context, f Forge, recipe string, pull Pull) (*page, error) {
	p := &page{forge: f, recipe: recipe, pull: pull}
	var err error
	if p.account, err = f.Account(ctx); err == nil {
		p.threads, err = f.Threads(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("reading its comments: %w", err)
	}
	for i, thread := range p.threads {
		m, marked := readMarker(thread.Comments[0].Body, summaryKind, recipe)
		switch {
		case !marked || p.summary != nil || thread.Path != "":
		case p.wrote(thread.Comments[0]):
			p.summary, p.last = &p.threads[i], m
		default:
			p.foreign = thread.Comments[0].Author.Name
		}
	}
	p.listKnown(p.findingThreads(p.threads))
	return p, nil
}

// wrote reports whether a comment is by prr's own account. Anyone can copy a marker, so the author decides.
func (p *page) wrote(c Comment) bool {
	return p.account != "" && strings.EqualFold(c.Author.Name, p.account)
}

func (p *page) findingThreads(threads []Thread) []*findingThread {
	var own []*findingThread
	for _, thread := range threads {
		if m, _ := readMarker(thread.Comments[0].Body, findingKind, p.recipe); len(m.Findings) > 0 && p.wrote(thread.Comments[0]) {
			own = append(own, &findingThread{thread, m})
		}
	}
	return own
}

// listKnown joins the summary's findings to their threads, and adds those that only a thread remembers.
func (p *page) listKnown(threads []*findingThread) {
	joined := map[*findingThread]bool{}
	for _, e := range p.last.Findings {
		k := &known{entry: e, listed: true}
		if i := slices.IndexFunc(threads, func(t *findingThread) bool {
			return t.entry().Name == e.Name || e.Name == "" && !joined[t] && shareKey(t.entry().Keys, e.Keys)
		}); i >= 0 {
			k.thread, joined[threads[i]] = threads[i], true
			first := k.thread.entry()
			last := k.thread.lastComment()
			k.After, k.Adopted = min(max(k.After, first.After), last), min(max(k.Adopted, first.Adopted), last)
			if e.Name == "" || first.followed && len(e.Code.Lines) == 0 {
				k.Name, k.File, k.Line, k.followed = first.Name, first.File, first.Line, first.followed
			}
		}
		k.Name = cmp.Or(k.Name, e.Keys[0])
		p.known = append(p.known, k)
	}
	for _, thread := range threads {
		twin := func(k *known) bool {
			return k.thread != nil && !k.thread.altered() && k.Name == thread.marker.Findings[0].Name
		}
		switch {
		case joined[thread]:
		case slices.ContainsFunc(p.known, twin):
			p.twins = append(p.twins, thread.Thread)
		default:
			k := &known{entry: thread.entry(), thread: thread}
			k.Handle = digest(thread.ID)[:8] // only the summary knew which of its handles still counted
			p.known = append(p.known, k)
		}
	}
}
