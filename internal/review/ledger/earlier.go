package ledger

import (
	"slices"

	"example.com/prr/schema"
)

// Continue makes new ids follow the count that earlier reviews have used.
func (l *Log) Continue(count int) { l.count = max(l.count, count) }

// Count returns how many ids have been used.
func (l *Log) Count() int { return l.count }

// Carry records the findings of an earlier review, under their own ids. Each keeps its status
// until Decide closes it, and one that was closed stays so.
func (v *View) Carry(findings []schema.Finding) {
	var entries []entry
	for _, f := range findings {
		entries = append(entries, entry{kind: raised, ids: []string{f.ID}, finding: &f, carried: true})
	}
	for _, f := range findings {
		entries = append(entries, entry{kind: decided, ids: []string{f.ID}, history: f.History, why: f.Why})
	}
	v.write(entries...)
}

// Decide records a recheck's result or a waiver: that a finding still stands, or how it was closed.
func (v *View) Decide(id string, history schema.History, why string) {
	v.write(entry{kind: decided, ids: []string{id}, history: history, why: why})
}

// Recognize records that a new finding is an earlier one, raised again. That reopens one that was
// fixed. A waiver or a withdrawal covers the new finding too, unless it is more severe.
func (v *View) Recognize(again, earlier schema.Finding) {
	entries := []entry{{kind: merged, ids: []string{earlier.ID, again.ID}}}
	if earlier.History.Closed() && earlier.History != schema.HistoryFixed && again.Rank <= earlier.Rank {
		entries = append(entries, entry{kind: decided, ids: Members(again), history: earlier.History, why: earlier.Why, severity: earlier.Severity})
	}
	v.write(entries...)
}

// Reword gives a carried finding the words in which it was reported again.
func (v *View) Reword(id string, again schema.Finding) {
	again.ID = id
	v.write(entry{kind: reworded, ids: []string{id}, finding: &again})
}

// decision returns the last entry that says whether a finding is open, or nil.
func (s *state) decision(id string) *entry {
	for _, e := range slices.Backward(s.history[id]) {
		if e.kind == decided {
			return e
		}
	}
	return nil
}

// closed reports whether a finding is fixed, or has an excuse that covers its present severity.
func (s *state) closed(id string) bool {
	e := s.decision(id)
	return e != nil && e.history.Closed() && (e.severity == "" || s.severity(id).Rank() <= e.severity.Rank())
}

var closedStatus = map[schema.History]schema.Status{
	schema.HistoryFixed: schema.Fixed, schema.HistoryWaived: schema.Ignored, schema.HistoryWithdrawn: schema.Withdrawn,
}

// setHistory says what became of a group that a carried finding leads. stands says whether any member does.
func (s *state) setHistory(f *schema.Finding, stands bool) {
	first, last := s.history[f.ID][0], s.decision(f.ID)
	if !first.carried || last == nil {
		return
	}
	f.History, f.Why, f.Upheld = last.history, last.why, f.Upheld || first.finding.Upheld
	// Its thread is not carried, so it keeps its status, unless being raised again gives it a stronger one.
	strength := map[schema.Status]int{schema.Single: 1, schema.Consensus: 2, schema.Survived: 2}
	if (stands || !last.history.Closed()) && (len(f.Duplicates) == 0 || strength[f.Status] <= strength[first.finding.Status]) {
		f.Status = first.finding.Status
	}
	switch {
	case !last.history.Closed():
		if f.Severity != first.finding.Severity {
			f.Why = "it was " + string(first.finding.Severity) + ", and has been raised again as more severe"
		}
	case !stands:
		f.Status, f.Reason = closedStatus[last.history], last.why
	case last.history == schema.HistoryFixed:
		f.History, f.Why = schema.HistoryCarried, "it was taken as fixed, and has been raised again"
	default:
		f.History, f.Why = schema.HistoryCarried, "it was "+string(last.history)+", and has been raised again as more severe"
	}
}
