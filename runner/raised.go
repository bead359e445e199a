package runner

import (
	"slices"

	"example.com/prr/internal/review/ledger"
	"example.com/prr/internal/review/memory"
	"example.com/prr/schema"
)

// asRaised returns what ignoring a finding takes and the finding does not say: the place of each
// member of its group, and the entries that are about them already.
func (r *run) asRaised() (members []schema.RaisedFinding) {
	unmerged := r.ledger.Unmerged()
	for _, group := range slices.Concat(r.result.Findings, r.result.Dropped) {
		for _, id := range ledger.Members(group) {
			f := unmerged[id]
			if f == nil {
				continue
			}
			m := schema.RaisedFinding{ID: id, Title: f.Title, Detail: f.Detail, Fingerprint: f.Fingerprint, File: f.File, Line: f.Line, Side: f.Side, Code: f.Code}
			for _, match := range r.matches[id] {
				// A group that took this member's place has an entry there under its own title.
				if match.Holds && !match.Ask || match.Ignore.Code != "" && memory.SameTitle(group, match.Ignore.Finding()) {
					m.Entries = append(m.Entries, match.Ignore.Key())
				}
			}
			if len(group.Duplicates) > 0 || len(m.Entries) > 0 {
				members = append(members, m)
			}
		}
	}
	return members
}
