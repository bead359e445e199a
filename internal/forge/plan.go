package forge

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"example.com/prr/internal/review/anchor"
	"example.com/prr/internal/review/locate"
	"example.com/prr/internal/review/memory"
	"example.com/prr/schema"
)

// relation is how the reviewed version stands to the pull request's head.
type relation int

const (
	// sameCommit means that the head itself was reviewed.
	sameCommit relation = iota
	// mergeOfHead is a merge of the head and its base, which CI systems check out.
	mergeOfHead
	// noCommit is a review of staged or working files, or of a patch.
	noCommit
	// otherCommit is an older head, or a commit that was never pushed.
	otherCommit
)

// update is what a result changes on a pull request.
type update struct {
	*page
	result *schema.Result
	// conversation is nil unless the run built on this pull request's. Only then is its memory stored.
	conversation *Conversation
	relation     relation
	files        []File
	// whole is set if the run's subject was all of the pull request.
	whole bool
	// revision is that of the comments that this post writes.
	revision int
	items    []*item
	// gone and unseen are the last post's findings that this run did not raise. It cannot vouch for the unseen.
	gone, unseen []entry
	// kept are remembered and not mentioned.
	kept     []entry
	warnings []string
	// unanswered holds the ids of the findings whose answers could not be posted.
	unanswered []string
	// limit is set once a rate limit has stopped a write to a thread. No more are tried, so that the summary gets its turn.
	limit error
}

// item is a finding of the result, open or closed.
type item struct {
	finding schema.Finding
	entry   entry
	oldKeys []string
	// known is the earlier finding that it is, or nil.
	known *known
	// adopted is set if it enters the memory with a thread that was started for an earlier wording.
	adopted bool
	// restated is set if its thread does not say what the finding is now.
	restated bool
	// ignored is set if it is open in the memory, and no longer counts.
	ignored bool
	// started is set once this post has given it a thread.
	started bool
}

func (it *item) thread() *findingThread {
	if it.known == nil {
		return nil
	}
	return it.known.thread
}

func (it *item) closed() bool { return it.ignored || it.finding.History.Closed() }

// relate looks in the local repository first, since a CI server's own merge is nowhere else.
func (u *update) relate(ctx context.Context, localParents []string) (relation, error) {
	reviewed, parents := u.result.Subject.Head, localParents
	switch {
	case reviewed == u.pull.Head:
		return sameCommit, nil
	case !memory.IsCommit(reviewed):
		return noCommit, nil
	case len(parents) == 0:
		var err error
		if parents, err = u.forge.Parents(ctx, reviewed); err != nil && !Denied(err) && StatusOf(err) != http.StatusUnprocessableEntity {
			return otherCommit, fmt.Errorf("looking up the reviewed commit: %w", err)
		}
	}
	at := slices.Index(parents, u.pull.Head)
	if len(parents) != 2 || at < 0 {
		return otherCommit, nil
	}
	if other := parents[1-at]; other != u.pull.BaseCommit && other != u.result.Subject.Base {
		tip, err := u.forge.Tip(ctx, u.pull.Base)
		if err != nil && !Denied(err) {
			return otherCommit, fmt.Errorf("looking up its base: %w", err)
		}
		if other != tip {
			return otherCommit, nil
		}
	}
	return mergeOfHead, nil
}

// ofHead reports whether the run reviewed the pull request as it now is.
func (u *update) ofHead() bool { return u.relation == sameCommit || u.relation == mergeOfHead }

// GitHub cuts its lists of a pull request's files and commits at these lengths, and does not say so.
const maxListedFiles, maxListedCommits = 3000, 250

// coversAll reports whether the run's subject had every file and every commit of the pull request.
func (u *update) coversAll(ctx context.Context) (bool, error) {
	r := u.result
	if u.conversation != nil || !u.ofHead() {
		return u.conversation != nil, nil
	}
	inSubject := map[string]bool{}
	for _, path := range r.Coverage.Reviewed {
		inSubject[path] = true
	}
	for _, skip := range r.Coverage.Skipped {
		inSubject[skip.Path] = true
	}
	if len(u.files) >= maxListedFiles || slices.ContainsFunc(u.files, func(f File) bool { return !inSubject[f.Path] }) {
		return false, nil
	}
	if r.Subject.Base == u.pull.BaseCommit {
		return true, nil
	}
	commits, err := u.forge.Commits(ctx)
	if err != nil && !Denied(err) {
		return false, fmt.Errorf("reading its commits: %w", err)
	}
	return err == nil && len(commits) < maxListedCommits && !slices.Contains(commits, r.Subject.Base), nil
}

// identify finds which earlier finding each of the result's is.
func (u *update) identify() {
	r := u.result
	findings := slices.Concat(r.Findings, slices.DeleteFunc(slices.Clone(r.Dropped), func(f schema.Finding) bool { return !f.History.Closed() && !u.ignoredWithThread(f) }))
	old := slices.Clone(findings)
	for i, f := range old {
		old[i].Fingerprint = locate.QuoteFingerprint(f)
	}
	oldNames := slices.Concat(anchor.Identities(old[:len(r.Findings)]), anchor.Identities(old[len(r.Findings):]))
	for i, f := range findings {
		oldKeys := []string{digest(oldNames[i])}
		for _, alias := range locate.Aliases(f, nil) {
			oldKeys = append(oldKeys, digest(alias+strings.TrimPrefix(oldNames[i], old[i].Fingerprint)))
		}
		u.items = append(u.items, &item{finding: f, entry: newEntry(f), oldKeys: oldKeys, ignored: u.ignoredWithThread(f)})
	}
	if u.conversation != nil {
		u.identifyByMemory()
	} else {
		u.identifyByPlace()
	}
	for i, it := range u.items {
		fresh := digest(fmt.Sprint(u.recipe, r.ID, r.Subject.Head, u.revision, len(u.known), i, it.entry))[:8]
		e, k := &it.entry, it.known
		switch thread := it.thread(); {
		case k == nil || it.adopted && thread == nil:
			e.Name = fresh
		case it.adopted:
			e.Name, e.After, e.Adopted = k.Name, thread.lastComment(), thread.lastComment()
		default:
			e.Name, e.Handle, e.After, e.Adopted = k.Name, k.Handle, k.After, k.Adopted
		}
		if u.conversation == nil {
			if k != nil && (k.listed || !k.thread.altered()) {
				e.Open = k.Open
			}
			continue
		}
		if e.Open = u.spare(it.finding); k != nil && k.borrowed() {
			e.Adopted = k.thread.lastComment()
		}
		// Whoever waives a finding must see what it says now, so the waivers so far lapse.
		if e.Name != fresh && (u.changed(it) || it.adopted || u.altered()) {
			e.Handle = fresh
		}
		if it.restated = it.thread() != nil && u.changed(it); it.restated {
			e.After = max(e.After, lastWaiver(it.thread().Thread))
		}
	}
	u.sortTheRest()
}

// ignoredWithThread reports whether a finding that the memory had on the page is now ignored, which its thread must say.
func (u *update) ignoredWithThread(f schema.Finding) bool {
	return u.conversation != nil && f.IgnoredBy != "" && f.History == schema.HistoryCarried &&
		slices.ContainsFunc(u.conversation.page.known, func(k *known) bool { return k.ID == f.ID && k.thread != nil })
}

// changed reports whether the page may have shown a known finding as something else, or as milder than it is.
func (u *update) changed(it *item) bool {
	if thread := it.thread(); thread != nil && (thread.altered() || it.entry.Title != thread.entry().Title) {
		return true
	}
	// A crowded summary keeps no titles, so the memory is asked too.
	was := u.conversation.held(it.finding.ID)
	return !it.closed() && (it.known.showsOtherThan(it.finding.Severity, it.finding.Title) || was != nil && was.Title != it.finding.Title)
}

// identifyByMemory goes by ids. The place serves only for findings that were posted outside the memory.
func (u *update) identifyByMemory() {
	u.joinParted()
	var free []*known
	byID := map[string]*known{}
	for _, k := range u.known {
		if id, recovered := u.conversation.recovered[k.Name]; recovered || u.conversation.lost() {
			k.ID, k.listed = id, k.listed || recovered
		}
		if byID[k.ID] = k; k.ID == "" {
			free = append(free, k)
		}
	}
	var rest []*item
	for _, it := range u.items {
		it.entry.ID = it.finding.ID
		if k := byID[it.finding.ID]; k != nil && k.ID != "" {
			it.known, k.taken = k, true
		} else {
			rest = append(rest, it)
		}
	}
	// A closed finding must not close the thread of another fault on its line.
	pair(rest, free, func(it *item, k *known) bool { return !it.closed() || k.thread == nil || it.entry.Title == k.Title })
	for _, it := range rest {
		it.adopted = it.known != nil
	}
}

// identifyByPlace serves a run that knew nothing of the pull request.
func (u *update) identifyByPlace() {
	pair(u.items, u.known, mayStandFor)
	for _, it := range u.items {
		if it.known != nil {
			it.entry.ID = it.known.ID
			continue
		}
		// It may have been merged into another last time, whose thread then speaks for both.
		for _, k := range u.known {
			if i := slices.Index(k.Keys[1:], it.entry.Keys[0]); i >= 0 && k.thread != nil && likeness(it.entry, it.oldKeys, k.entry) > 0 && mayStandFor(it, k) {
				it.known, k.Keys = k, slices.Delete(slices.Clone(k.Keys), i+1, i+2)
				break
			}
		}
	}
	for _, k := range u.known {
		merged := func(it *item) bool {
			return shareKey(it.entry.Keys[1:], k.Keys) && likeness(it.entry, it.oldKeys, k.entry) > 0
		}
		if !k.taken && k.listed && slices.ContainsFunc(u.items, merged) {
			k.taken, u.kept = true, append(u.kept, k.entry)
		}
	}
}

// mayStandFor keeps a plain post from showing an open finding as closed, whether the memory's or its own.
func mayStandFor(it *item, k *known) bool {
	sameTitle := k.thread == nil || it.entry.Title == k.thread.entry().Title
	switch {
	case it.closed():
		return !k.open() && sameTitle
	case k.thread == nil:
		return k.ID == "" || k.open()
	}
	return !k.thread.marker.Closed || sameTitle && (mayMark(it, k) || !k.thread.says(historyWords[schema.HistoryFixed]))
}

// mayMark reports whether a plain post may close or reopen a thread. That takes a history, and no word from the memory.
func mayMark(it *item, k *known) bool { return it.finding.History != "" && k.ID == "" && !k.open() }

// sortTheRest decides what to say of the earlier findings that the result does not have.
func (u *update) sortTheRest() {
	forgotten := u.conversation != nil && u.conversation.lost()
	for _, k := range u.known {
		if u.conversation != nil && slices.ContainsFunc(u.result.Dropped, func(f schema.Finding) bool { return f.ID == k.ID && f.IgnoredBy != "" }) {
			k.Closed = true
		}
		switch closed := k.Closed || k.thread != nil && k.thread.marker.Closed || k.ID != "" && k.Open == nil; {
		case k.taken || !k.listed && (!forgotten || closed):
		case k.ID != "" && (closed || u.conversation != nil):
			u.kept = append(u.kept, k.entry)
		case closed:
		case k.ID == "" && !k.open() && u.conversation == nil && u.read(k.entry):
			u.gone = append(u.gone, k.entry)
		default:
			u.unseen = append(u.unseen, k.entry)
		}
	}
}

// thorough reports whether the run's silence about a file that it read means anything.
func (u *update) thorough() bool {
	r := u.result
	return u.whole && r.Outcome.Finished() && !r.Degraded && len(r.Coverage.Reviewed) > 0 &&
		(r.Since == nil || r.Since.Scope == schema.ScopeAll) &&
		!slices.ContainsFunc(r.Coverage.Skipped, func(skip schema.Skip) bool { return skip.Gap })
}

// read reports whether the run looked where an earlier finding was.
func (u *update) read(e entry) bool {
	c := u.result.Coverage
	return u.thorough() && (e.NoPlace || e.File == "" && len(c.Skipped) == 0 || slices.Contains(c.Reviewed, e.File))
}
