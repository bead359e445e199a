package runner

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"example.com/prr/internal/repo/snapshot"
	"example.com/prr/internal/review/ledger"
	"example.com/prr/internal/review/memory"
	"example.com/prr/schema"
)

// settledByLinter reports whether running a linter, and not a recheck, says if a carried finding is
// fixed. One that a role raised too needs the recheck, since a linter can be silenced.
func (p *Plan) settledByLinter(c memory.Carried) bool {
	return p.isLinter(c.Tool) && len(c.RaisedBy) == 0
}

// settleCarried sets a linter's findings against those that it raised before, and closes the ones that
// it no longer reports. It returns those to raise. Under its index, repeats has the carried finding
// that one of them must join, to give that a new place or a higher severity.
func (f *Frame) settleCarried(ctx context.Context, l Linter, result linted) (fresh []schema.Finding, repeats map[int]schema.Finding) {
	r := f.run
	earlier := slices.DeleteFunc(r.ledger.Findings(), func(e schema.Finding) bool { return r.carried(e.ID) == nil || e.Tool != f.Step() })
	matched, earlier := r.matchCarried(result, earlier)
	repeats = map[int]schema.Finding{}
	for i, finding := range result.Findings {
		said := schema.Linted{Severity: finding.Severity, LeftOut: result.LeftOut[finding.File], Line: result.LostLines[i], Given: l.filesIn(finding.File)}
		if r.isInChange(finding.File) || len(said.Given) > 0 {
			said.Base = r.Subject.Base
		}
		if was, found := matched[i]; found {
			r.linted[was.ID] = said
			if !f.reportAgain(was, finding) {
				continue
			}
			repeats[len(fresh)] = was
		}
		finding.ID = r.ledger.NextID()
		r.linted[finding.ID] = said
		fresh = append(fresh, finding)
	}
	if r.recalled != nil {
		f.settleUnreported(ctx, l, result, earlier)
	}
	return fresh, repeats
}

// settleUnreported closes the carried findings that a linter has checked and no longer reports.
func (f *Frame) settleUnreported(ctx context.Context, l Linter, result linted, unreported []schema.Finding) {
	r := f.run
	isGone, hasLeft := r.goneFiles(ctx), r.leftFiles(ctx)
	// A file that was not given counts if the finding's own code was edited.
	checks := func(name string, edited bool) bool {
		_, missing := os.Lstat(filepath.Join(r.Dir, name)) // as it is outside a sparse checkout
		return result.Thorough && (edited || l.covers(name)) && (missing == nil || r.Sandbox) && result.warningOf(name) == ""
	}
	for _, was := range unreported {
		c := r.carried(was.ID)
		allGiven := !slices.ContainsFunc(c.Linted.Given, func(name string) bool { return !checks(name, false) && !hasLeft(*c, name) })
		checked := !c.Unread && (checks(c.File, c.Edited) || isGone(c.File)) && allGiven
		switch {
		case !r.settledByLinter(*c) || was.History.Closed() || !checked:
		case slices.ContainsFunc(result.Still, func(now schema.Finding) bool { return isAtPlaceOf(*c, now) }):
			f.state.view.Decide(was.ID, schema.HistoryCarried, "step "+f.Step()+" still reports it")
		case result.LeftOut[c.File] > c.Linted.LeftOut:
			f.state.view.Decide(was.ID, schema.HistoryCarried, "it may have moved, since step "+f.Step()+" reports more than before in the rest of its file")
		default:
			if history, why := r.heedTest(was.ID, schema.HistoryFixed, "step "+f.Step()+" no longer reports it"); history == schema.HistoryFixed {
				r.closing[was.ID] = why
			} else {
				f.state.view.Decide(was.ID, history, why)
			}
		}
	}
	// On the same base, a file outside the change is given to no linter, so a sound run on what remains must do.
	sound := result.Thorough || !l.runs() && len(result.Unread) == 0
	f.closeGroups(func(c memory.Carried, w schema.Wording) bool {
		checked := checks(w.File, false) || isGone(w.File) || sound && hasLeft(c, w.File) && result.warningOf(w.File) == ""
		return w.Tool == f.Step() && checked && !slices.ContainsFunc(result.Still, func(now schema.Finding) bool { return isAtMember(c, w, now) })
	})
}

// reportAgain records that a linter still reports a carried finding. It says whether the report must be raised as a repeat too,
// since a judge's lower rating holds only until the linter's own rises, or the line or the message changes.
func (f *Frame) reportAgain(was, now schema.Finding) (isRepeat bool) {
	c := f.run.carried(was.ID)
	delete(f.run.closing, was.ID)
	isRepeat = c.Edited || !sameReport(c.Finding(), now) || now.Severity.Rank() > lintersRank(*c)
	// A repeat reopens a fixed finding for as long as it stands itself.
	if !memory.Excused(was) && (!isRepeat || c.History != schema.HistoryFixed) {
		f.state.view.Decide(was.ID, schema.HistoryCarried, "step "+f.Step()+" still reports it")
	}
	if !sameReport(was, now) {
		f.state.view.Reword(was.ID, now)
	}
	return isRepeat
}

// groupLinter is a carried group's id, and the step of a linter that reported some of its members.
type groupLinter struct{ group, tool string }

// closeGroups notes each linter that has checked all its members of a carried group at once, and closes the groups that wait for no other.
// A member that its linter still reports has then come back as new.
func (f *Frame) closeGroups(isChecked func(memory.Carried, schema.Wording) bool) {
	r := f.run
	for _, c := range r.recalled.Findings {
		waits := false
		for _, w := range c.Duplicates {
			if !isApart(c, w) {
				continue
			}
			if !slices.ContainsFunc(c.Duplicates, func(m schema.Wording) bool { return m.Tool == w.Tool && isApart(c, m) && !isChecked(c, m) }) {
				r.relinted[groupLinter{c.ID, w.Tool}] = true
			}
			waits = waits || r.isLinter(w.Tool) && !r.relinted[groupLinter{c.ID, w.Tool}]
		}
		if why, ok := r.closing[c.ID]; ok && !waits {
			delete(r.closing, c.ID)
			f.state.view.Decide(c.ID, schema.HistoryFixed, why)
		}
	}
}

// goneFiles returns a test of whether the reviewed version lacks a file. After a model's edit, that is the working folder.
func (r *run) goneFiles(ctx context.Context) func(name string) bool {
	files := snapshot.Open(ctx, r.Dir, r.Subject)
	if r.result.Workspace != nil {
		files = snapshot.Open(ctx, r.Dir, schema.Subject{})
	}
	return func(name string) bool {
		if deleted := slices.Contains(deletedFiles(r.Subject), name); deleted || r.Sandbox || name == "" || name == "." {
			return deleted
		}
		_, exists := files.Read(name, false)
		_, missing := os.Lstat(filepath.Join(r.Dir, name))
		// An untracked file is in no commit. A supplied patch, which has no base, may not have been applied.
		return !exists && (r.result.Workspace != nil || missing != nil && (!r.isInChange(name) || r.Subject.Base != ""))
	}
}

// leftFiles returns a test of whether a file that a carried finding rests on is gone, or is again as on the base that it was raised on.
func (r *run) leftFiles(ctx context.Context) func(c memory.Carried, name string) bool {
	files, isGone := snapshot.Open(ctx, r.Dir, r.Subject), r.goneFiles(ctx)
	return func(c memory.Carried, name string) bool {
		if gone := isGone(name); gone || r.Subject.Base == "" || c.Linted.Base != r.Subject.Base || r.isInChange(name) {
			return gone
		}
		before, existed := files.Read(name, true)
		after, _ := files.Read(name, false)
		return existed && before == after
	}
}

func (r *run) isInChange(path string) bool {
	return slices.ContainsFunc(r.Subject.Files, func(file schema.File) bool { return file.Path == path }) ||
		slices.ContainsFunc(r.Subject.Skipped, func(skip schema.Skip) bool { return skip.Path == path })
}

// lintedAs returns what a linter last said of the finding with an id, in this review or an earlier one.
func (r *run) lintedAs(id string) (said schema.Linted) {
	if c := r.carried(id); c != nil {
		said = c.Linted
	}
	if now, ok := r.linted[id]; ok {
		said = now
	}
	return said
}

// dismissedOfLinters returns the linters' findings in a dismissed group. They will be reported again, in a run that may call no judge.
func (r *run) dismissedOfLinters(group schema.Finding, unmerged map[string]*schema.Finding) (kept []schema.Remembered) {
	for _, id := range ledger.Members(group) {
		if member := unmerged[id]; member != nil && member.Tool != "" {
			one := memory.Remember(*member)
			one.History, one.Why, one.Linted = schema.HistoryWithdrawn, group.Reason, r.lintedAs(id)
			kept = append(kept, one)
		}
	}
	return kept
}

// settleUndone closes linters' findings in files that have left the change, for which their steps may never run again.
// On another base, a file may have left because its fault was committed.
func (f *Frame) settleUndone(ctx context.Context) {
	r := f.run
	isGone, hasLeft := r.goneFiles(ctx), r.leftFiles(ctx)
	for _, c := range r.recalled.Findings {
		undone := c.Linted.Base == r.Subject.Base && len(c.Linted.Given) == 0 || c.InDiff && (c.Edited || isGone(c.File))
		if r.settledByLinter(c) && !c.History.Closed() && undone && r.Subject.Base != "" && !c.Unread && !r.isInChange(c.File) {
			r.closing[c.ID] = "its file is no longer part of the change"
		}
	}
	// With nothing to review, no linter will run to release a group's other members.
	f.closeGroups(func(c memory.Carried, w schema.Wording) bool {
		return isGone(w.File) || r.nothingToReview() && hasLeft(c, w.File)
	})
}

// withCarriedOf adds to a linter's standing findings those that it raised in an earlier review, and so did not raise again.
func (r *run) withCarriedOf(step string, own []schema.Finding) []schema.Finding {
	if !r.isLinter(step) {
		return own
	}
	var all []schema.Finding
	for _, f := range r.findings {
		if r.carried(f.ID) != nil && slices.Contains(r.toolsOf(f), step) {
			own = slices.DeleteFunc(own, func(again schema.Finding) bool {
				return slices.ContainsFunc(f.Duplicates, func(w schema.Wording) bool { return w.ID == again.ID })
			})
			if !f.Status.Dropped() {
				all = append(all, f)
			}
		}
	}
	return append(all, own...)
}

// toolsOf returns the linters that reported any member of a group. An earlier review speaks for those that have not checked their members in this one.
func (r *run) toolsOf(group schema.Finding) []string {
	tools := []string{group.Tool}
	for _, w := range r.withPast(group).Duplicates {
		if !r.relinted[groupLinter{group.ID, w.Tool}] || slices.Contains(ledger.Members(group), w.ID) {
			tools = append(tools, w.Tool)
		}
	}
	return tools
}
