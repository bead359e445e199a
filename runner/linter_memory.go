package runner

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"example.com/prr/internal/repo/snapshot"
	"example.com/prr/internal/review/anchor"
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
func (f *Frame) settleCarried(ctx context.Context, result linted, covered func(memory.Carried) bool) (fresh []schema.Finding, repeats map[int]schema.Finding) {
	r := f.run
	earlier := slices.DeleteFunc(r.ledger.Findings(), func(e schema.Finding) bool { return r.carried(e.ID) == nil || e.Tool != f.Step() })
	matched, earlier := r.matchCarried(result.Findings, earlier)
	repeats = map[int]schema.Finding{}
	for i, finding := range result.Findings {
		was, found := matched[i]
		if !found {
			fresh = append(fresh, finding)
			continue
		}
		if r.noteLinted(was.ID, finding, result); !memory.Excused(was) {
			f.state.view.Decide(was.ID, schema.HistoryCarried, "step "+f.Step()+" still reports it")
		}
		reworded := !sameReport(was, finding)
		if reworded {
			f.state.view.Reword(was.ID, finding)
		}
		// A judge's rating holds until the linter's own rises, or the line or the message changes.
		c := r.carried(was.ID)
		if c.Edited || reworded || finding.Severity.Rank() > lintersRank(*c) {
			repeats[len(fresh)], fresh = was, append(fresh, finding)
		}
	}
	isGone := r.goneFiles(ctx)
	for _, was := range earlier {
		c := r.carried(was.ID)
		_, missing := os.Lstat(filepath.Join(r.Dir, c.File)) // as it is outside a sparse checkout
		checked := !c.Unread && (result.Thorough && covered(*c) && (missing == nil || r.Sandbox) || isGone(c.File))
		switch {
		case !r.settledByLinter(*c) || was.History.Closed() || !checked:
		case slices.ContainsFunc(result.Still, func(now schema.Finding) bool { return isAtPlaceOf(*c, now) }):
			f.state.view.Decide(was.ID, schema.HistoryCarried, "step "+f.Step()+" still reports it")
		case result.LeftOut[c.File] > c.Linted.LeftOut:
			f.state.view.Decide(was.ID, schema.HistoryCarried, "it may have moved, since step "+f.Step()+" reports more than before in the rest of its file")
		default:
			history, why := r.heedTest(was.ID, schema.HistoryFixed, "step "+f.Step()+" no longer reports it")
			f.state.view.Decide(was.ID, history, why)
		}
	}
	return fresh, repeats
}

// maxDrift is how far an edit of a finding's own line may take it from the place of what replaced that line.
const maxDrift = 3

// matchCarried returns the carried finding that each of a linter's findings is, by its index, and the rest.
// The surest matches come first, so that a deleted line's waiver does not pass to its neighbour.
func (r *run) matchCarried(findings, earlier []schema.Finding) (matched map[int]schema.Finding, rest []schema.Finding) {
	matched = map[int]schema.Finding{}
	edited := func(e schema.Finding) bool { return r.carried(e.ID).Edited }
	unmoved := func(e, now schema.Finding) bool {
		if r.result.Workspace != nil && len(e.Code) > 0 {
			return hasCodeOf(e, now)
		}
		return e.Line == now.Line && !edited(e)
	}
	for _, is := range []func(e, now schema.Finding) bool{
		func(e, now schema.Finding) bool { return sameReport(e, now) && unmoved(e, now) },
		func(e, now schema.Finding) bool {
			return sameReport(e, now) && e.Line == now.Line && !e.History.Closed()
		},
		func(e, now schema.Finding) bool {
			return sameReport(e, now) && edited(e) && !e.History.Closed() && max(e.Line-now.Line, now.Line-e.Line) <= maxDrift
		},
		// An excuse does not outlast an edit of its line, since other code may have taken that place.
		func(e, now schema.Finding) bool {
			return sameReport(e, now) && e.Line == now.Line && !memory.Excused(e)
		},
		// Nor does it outlast a new message, which an open finding does.
		func(e, now schema.Finding) bool {
			return sameRule(e, now) && unmoved(e, now) && !e.History.Closed() && now.Severity.Rank() >= lintersRank(*r.carried(e.ID))
		},
	} {
		for i, now := range findings {
			if _, taken := matched[i]; taken {
				continue
			}
			if j := slices.IndexFunc(earlier, func(e schema.Finding) bool { return is(e, now) }); j >= 0 {
				matched[i] = earlier[j]
				earlier = slices.Delete(earlier, j, j+1)
			}
		}
	}
	return matched, earlier
}

func sameRule(a, b schema.Finding) bool { return a.File == b.File && a.Category == b.Category }

func sameReport(a, b schema.Finding) bool { return sameRule(a, b) && memory.SameTitle(a, b) }

func lintersRank(c memory.Carried) int { return cmp.Or(c.Linted.Severity, c.Severity).Rank() }

// isAtPlaceOf reports whether a finding has a carried one's rule, and is on its line, which is as it was.
func isAtPlaceOf(c memory.Carried, now schema.Finding) bool {
	return !c.Edited && c.File == now.File && c.Line == now.Line && c.Category == now.Category
}

// hasCodeOf reports whether a finding is on an earlier one's line, wherever a model's edit has moved that.
func hasCodeOf(earlier, now schema.Finding) bool {
	lines := map[int]string{}
	for _, line := range now.Code {
		lines[line.Number] = line.Text
	}
	line, found := anchor.Occurrence(earlier, lines)
	return found && line == now.Line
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
		// A supplied patch, which has no base, may not have been applied.
		return !exists && (r.result.Workspace != nil || !r.isInChange(name) || r.Subject.Base != "" && missing != nil)
	}
}

func (r *run) isInChange(path string) bool {
	return slices.ContainsFunc(r.Subject.Files, func(file schema.File) bool { return file.Path == path }) ||
		slices.ContainsFunc(r.Subject.Skipped, func(skip schema.Skip) bool { return skip.Path == path })
}

// noteLinted keeps for memory what a linter itself said of the finding with an id.
func (r *run) noteLinted(id string, finding schema.Finding, result linted) {
	said := schema.Linted{Severity: finding.Severity, LeftOut: result.LeftOut[finding.File]}
	if r.isInChange(finding.File) {
		said.Base = r.Subject.Base
	}
	r.linted.Store(id, said)
}

// lintedAs returns what a linter last said of the finding with an id, in this review or an earlier one.
func (r *run) lintedAs(id string) (said schema.Linted) {
	if c := r.carried(id); c != nil {
		said = c.Linted
	}
	if now, ok := r.linted.Load(id); ok {
		said, _ = now.(schema.Linted)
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
	isGone := r.goneFiles(ctx)
	for _, c := range r.recalled.Findings {
		undone := c.Linted.Base == r.Subject.Base || c.InDiff && (c.Edited || isGone(c.File))
		if r.settledByLinter(c) && !c.History.Closed() && undone && r.Subject.Base != "" && !c.Unread && !r.isInChange(c.File) {
			f.state.view.Decide(c.ID, schema.HistoryFixed, "its file is no longer part of the change")
		}
	}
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

// toolsOf returns the linters that reported any member of a group. An earlier review speaks for those that have not run in this one.
func (r *run) toolsOf(group schema.Finding) []string {
	tools := []string{group.Tool}
	for _, w := range r.withPast(group).Duplicates {
		if r.runs[w.Tool] == 0 || slices.Contains(ledger.Members(group), w.ID) {
			tools = append(tools, w.Tool)
		}
	}
	return tools
}
