// Package ledger keeps a run's findings in one append-only log, and works out their status from it.
//
// Only an explicit act removes or lowers a finding: a dismissal or a new severity that names it,
// the concession of all who raised it, an ignore, a later pass that reviewed again or, for a finding
// of an earlier review, a recheck or a waiver. Each act
// but the ignore is an entry in the log. Ignores are applied last, to the result, with [Ignore].
package ledger

import (
	"fmt"
	"math/big"
	"slices"

	"example.com/prr/schema"
)

// Log holds all that has happened to the findings of a run. The zero value is an empty log.
type Log struct {
	entries []*entry
	count   int // of findings raised
}

// kind is what an entry records. To add one, give it a case in Log.fold and, if it can remove
// or lower a finding, in Log.Verify.
type kind int

const (
	raised   kind = iota // finding is new
	said                 // a role took the stance in remark
	merged               // the two ids are one fault
	rated                // severity was set, or confirmed
	reworded             // finding has the new texts
	heard                // the authors were asked to defend it
	replaced             // a later pass reviewed again
	restored             // a step took up a replaced finding again
	decided              // a recheck or a waiver closed a finding of an earlier review, or left it open
	tried                // finding has the proof that an attempt to reproduce it gave
)

type entry struct {
	kind kind
	// ids are the findings that it applies to. For an act on a group, these are the members that
	// the group had at the time, so a later merge does not widen the act.
	ids      []string
	finding  *schema.Finding
	remark   schema.Remark
	severity schema.Severity
	// atLeast marks a severity that can raise a finding, but overrules no other.
	atLeast bool
	// carried marks a finding that an earlier review raised. history and why say what was decided.
	carried bool
	history schema.History
	why     string

	seq int
	// step is the id of the step that wrote it, and address tells that step's passes apart.
	step, address string
	// saw has a bit set for the seq of each entry that its writer knew of.
	saw *big.Int
}

// overrules reports whether e was written knowing of another entry, or by a later pass of the same step.
func (e *entry) overrules(other *entry) bool {
	return !e.atLeast && (e.saw.Bit(other.seq) == 1 || e.isLaterPass(other))
}

func (e *entry) isLaterPass(other *entry) bool {
	return e.seq > other.seq && e.step == other.step && e.address != other.address
}

// Len returns the number of entries.
func (l *Log) Len() int { return len(l.entries) }

// NextID returns an id that no finding of the run has.
func (l *Log) NextID() string {
	l.count++
	return ID(l.count)
}

// Findings returns the findings of the run by id, including dropped ones but not replaced ones.
func (l *Log) Findings() []schema.Finding {
	gone := l.replaced()
	return l.fold(func(e *entry) bool { return e.kind != raised || !gone[e.ids[0]] }).list()
}

// Unmerged returns each finding by id, as it would be if no two had been merged.
func (l *Log) Unmerged() map[string]*schema.Finding {
	return l.fold(func(e *entry) bool { return e.kind != merged }).groups
}

func (l *Log) replaced() map[string]bool {
	gone := map[string]bool{}
	for _, e := range l.entries {
		if e.kind == replaced || e.kind == restored {
			gone[e.ids[0]] = e.kind == replaced
		}
	}
	return gone
}

// Verify checks a run's result against the log, without using the fold: each finding that was
// raised must stand at its severity or above, unless some entry names it and says why not.
func (l *Log) Verify(result []schema.Finding) error {
	reported, gone := map[string]schema.Finding{}, l.replaced()
	for _, f := range result {
		for _, id := range Members(f) {
			reported[id] = f
		}
	}
	acts := map[string][]*entry{}
	for _, e := range l.entries {
		for _, id := range e.ids {
			acts[id] = append(acts[id], e)
		}
	}
	for _, first := range l.entries {
		if first.kind != raised || gone[first.ids[0]] {
			continue
		}
		was := first.finding
		some := func(match func(*entry) bool) bool { return slices.ContainsFunc(acts[was.ID], match) }
		holdsOut := func(author string) bool {
			return !some(func(e *entry) bool { return e.remark.Role == author && e.remark.Stance == schema.Concede })
		}
		now, found := reported[was.ID]
		mayDrop := now.Status == schema.Ignored && !now.History.Closed() || was.Grounding == schema.FileInvented ||
			some(func(e *entry) bool { return e.remark.Stance == schema.Dismiss || e.history.Closed() }) ||
			len(was.RaisedBy) > 0 && !slices.ContainsFunc(was.RaisedBy, holdsOut)
		mayLower := some(func(e *entry) bool { return e.kind == rated && !e.atLeast && e.severity.Rank() <= now.Rank }) ||
			was.Tool != "" && acts[now.ID] != nil && acts[now.ID][0].carried && some(func(e *entry) bool { return e.remark.Stance == schema.Dismiss })
		if !found || now.Status.Dropped() && !mayDrop || now.Rank < was.Severity.Rank() && !mayLower {
			return fmt.Errorf("internal error: finding %s (%s) of step %s was lost or lowered with no reason", was.ID, was.Title, first.address)
		}
	}
	return nil
}
