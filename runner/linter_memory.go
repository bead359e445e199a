package runner

import (
	"slices"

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
func (f *Frame) settleCarried(result linted) (fresh []schema.Finding, repeats map[int]schema.Finding) {
	r := f.run
	earlier := slices.DeleteFunc(r.ledger.Findings(), func(e schema.Finding) bool { return r.carried(e.ID) == nil || e.Tool != f.Step() })
	repeats = map[int]schema.Finding{}
	for _, finding := range result.Findings {
		i := slices.IndexFunc(earlier, func(e schema.Finding) bool {
			return e.File == finding.File && e.Line == finding.Line && e.Category == finding.Category && memory.SameTitle(e, finding)
		})
		if i < 0 {
			fresh = append(fresh, finding)
			continue
		}
		was := earlier[i]
		earlier = slices.Delete(earlier, i, i+1)
		if !memory.Excused(was) {
			f.state.view.Decide(was.ID, schema.HistoryCarried, "step "+f.Step()+" still reports it")
		}
		if r.carried(was.ID).Edited || finding.Severity.Rank() > was.Rank && !was.Upheld {
			repeats[len(fresh)], fresh = was, append(fresh, finding)
		}
	}
	for _, was := range earlier {
		if c := r.carried(was.ID); r.settledByLinter(*c) && !was.History.Closed() && !c.Unread && !slices.Contains(result.Unseen, c.File) {
			f.state.view.Decide(was.ID, schema.HistoryFixed, "step "+f.Step()+" no longer reports it")
		}
	}
	return fresh, repeats
}

// settleUndone closes linters' findings in files that have left the change, for which their steps may never run again.
func (f *Frame) settleUndone() {
	r := f.run
	for _, c := range r.recalled.Findings {
		inChange := slices.ContainsFunc(r.Subject.Files, func(file schema.File) bool { return file.Path == c.File }) ||
			slices.ContainsFunc(r.Subject.Skipped, func(skip schema.Skip) bool { return skip.Path == c.File })
		if r.settledByLinter(c) && !c.History.Closed() && c.InDiff && r.Subject.Base != "" && !c.Unread && !inChange {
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
		if f.Tool == step && r.carried(f.ID) != nil {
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
