package ledger

import (
	"math/big"
	"slices"
	"sync"

	"example.com/prr/schema"
)

// View is the part of the log that one run of one step knows of: the entries of the steps that
// it took, and its own. The step writes to the log through it.
type View struct {
	log           *Log
	step, address string
	// seen has a bit for each entry. Entries share it, so it is replaced and never changed.
	seen *big.Int
}

// View returns an empty view for one run of a step.
func (l *Log) View(step, address string) *View {
	return &View{log: l, step: step, address: address, seen: new(big.Int)}
}

// Join adds what another view knows of.
func (v *View) Join(other *View) { v.seen = new(big.Int).Or(v.seen, other.seen) }

// JoinSince adds all that was written since the log had this length, less the findings that have been replaced.
func (v *View) JoinSince(length int) {
	v.joinUnreplaced(func(e *entry) bool { return e.seq >= length })
}

// JoinCurrent adds what another view knows of, less the findings that have been replaced.
func (v *View) JoinCurrent(other *View) {
	v.joinUnreplaced(func(e *entry) bool { return other.seen.Bit(e.seq) == 1 })
}

func (v *View) joinUnreplaced(include func(*entry) bool) {
	gone := v.log.replaced()
	v.seen = new(big.Int).Set(v.seen)
	for _, e := range v.log.entries {
		if include(e) && (e.kind != raised || !gone[e.ids[0]]) {
			v.seen.SetBit(v.seen, e.seq, 1)
		}
	}
}

// write appends entries that were made at the same time, so that none overrules another.
func (v *View) write(entries ...entry) {
	saw := v.seen
	v.seen = new(big.Int).Set(saw)
	for _, e := range entries {
		e.seq, e.step, e.address, e.saw = len(v.log.entries), v.step, v.address, saw
		v.log.entries = append(v.log.entries, &e)
		v.seen.SetBit(v.seen, e.seq, 1)
	}
}

func (v *View) fold() *state {
	return v.log.fold(func(e *entry) bool { return v.seen.Bit(e.seq) == 1 })
}

// Findings returns the findings as this view has them, by id, including dropped ones.
func (v *View) Findings() []schema.Finding { return v.fold().list() }

// Unmerged is Log.Unmerged for what this view knows of.
func (v *View) Unmerged() map[string]*schema.Finding {
	return v.log.fold(func(e *entry) bool { return e.kind != merged && v.seen.Bit(e.seq) == 1 }).groups
}

// Raise records new findings, whose ids come from Log.NextID, and returns them with their status.
func (v *View) Raise(findings []schema.Finding) []schema.Finding {
	entries, start := make([]entry, len(findings)), v.log.Len()
	for i, f := range findings {
		entries[i] = entry{kind: raised, ids: []string{f.ID}, finding: &f}
	}
	v.write(entries...)
	return v.log.fold(func(e *entry) bool { return e.seq >= start }).list()
}

// Heard returns the ids of the findings whose authors were asked to answer every challenge.
func (v *View) Heard() []string {
	s := v.fold()
	var ids []string
	for _, f := range s.list() {
		unanswered := func(id string) bool {
			latest := s.latest(id, func(e *entry) bool { return e.kind == heard || e.remark.Stance == schema.Challenge })
			return slices.ContainsFunc(latest, func(e *entry) bool { return e.kind != heard })
		}
		if has(f, schema.Challenge) && !slices.ContainsFunc(Members(f), unanswered) {
			ids = append(ids, f.ID)
		}
	}
	return ids
}

// Adopt records how a step's own copy of the view's findings differs from them: new remarks, duplicates,
// severities and texts. Leaving a finding out changes nothing. New texts go through screen.
// asked holds the ids of those whose authors the step asked to defend them.
func (v *View) Adopt(findings []schema.Finding, asked []string, screen func(string) string) {
	s := v.fold()
	// A copy may be from before the step's own rulings and merges, and must not undo them.
	taken := sync.OnceValue(func() *state {
		return v.log.fold(func(e *entry) bool { return v.seen.Bit(e.seq) == 1 && (e.address != v.address || e.kind == raised) })
	})
	var entries []entry
	for _, f := range findings {
		known := s.groups[f.ID]
		if known == nil {
			continue
		}
		for _, remark := range f.Thread[min(len(known.Thread), len(f.Thread)):] {
			remark.Reason = screen(remark.Reason)
			entries = append(entries, entry{kind: said, ids: Members(*known), remark: remark})
		}
		for _, wording := range f.Duplicates {
			if s.mayMerge(f.ID, wording.ID) {
				entries = append(entries, entry{kind: merged, ids: []string{f.ID, wording.ID}})
			}
		}
		if f.ID == known.ID && f.Severity != known.Severity && f.Severity.Rank() > 0 && f.Severity != taken().groups[f.ID].Severity {
			entries = append(entries, entry{kind: rated, ids: Members(*known), severity: f.Severity})
		}
		if f.ID == known.ID && texts(f) != texts(*known) {
			f.Title, f.Detail, f.Fix, f.Category = screen(f.Title), screen(f.Detail), screen(f.Fix), screen(f.Category)
			entries = append(entries, entry{kind: reworded, ids: []string{f.ID}, finding: &f})
		}
	}
	v.write(entries...)
	for _, id := range asked {
		if f := s.groups[id]; f != nil {
			v.write(entry{kind: heard, ids: Members(*f)})
		}
	}
}

func texts(f schema.Finding) [5]string {
	return [...]string{f.Title, f.Detail, f.Fix, f.Category, f.Effort}
}

// Supersede takes out of the run the findings of earlier passes that this step has reviewed
// again. Findings that the step was given stay, and come back if they had been taken out.
func (v *View) Supersede(ids []string) {
	given, gone := v.fold().groups, v.log.replaced()
	var entries []entry
	for _, e := range v.log.entries {
		switch id := e.ids[0]; {
		case e.kind != raised:
		case gone[id] && given[id] != nil && e.finding.Tool == "": // a linter's last pass has the last word
			entries = append(entries, entry{kind: restored, ids: e.ids})
		case !gone[id] && given[id] == nil && slices.Contains(ids, id):
			entries = append(entries, entry{kind: replaced, ids: e.ids})
		}
	}
	v.write(entries...)
}

// Raised returns the findings that were raised through this view, as they were then.
func (v *View) Raised() []schema.Finding {
	var findings []schema.Finding
	for _, e := range v.log.entries {
		if e.kind == raised && e.address == v.address && v.seen.Bit(e.seq) == 1 {
			findings = append(findings, *e.finding)
		}
	}
	return findings
}
