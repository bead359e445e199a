package forge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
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
		e.Name, e.File, e.Line = e.Keys[0], t.Path, t.Line
	}
	return e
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
			if k.After = max(k.After, first.After); e.Name == "" {
				k.Name, k.File, k.Line = first.Name, first.File, first.Line
			}
		}
		k.Name = cmp.Or(k.Name, e.Keys[0])
		p.known = append(p.known, k)
	}
	for _, thread := range threads {
		if !joined[thread] {
			p.known = append(p.known, &known{entry: thread.entry(), thread: thread})
		}
	}
}
