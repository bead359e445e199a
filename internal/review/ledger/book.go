package ledger

import (
	"cmp"
	"slices"

	"example.com/prr/schema"
)

// book is a private copy of some findings. The id of a merged finding leads to its group.
type book struct {
	byID map[string]*schema.Finding
	// overlapping says that the findings come from several steps, so that one remark may be in two threads.
	overlapping bool
}

func newBook(findings []schema.Finding) *book {
	b := &book{byID: make(map[string]*schema.Finding, len(findings))}
	for _, f := range findings {
		b.byID[f.ID] = &f
	}
	return b
}

func (b *book) find(id string) *schema.Finding { return b.byID[id] }

func (b *book) remark(id string, remark schema.Remark) {
	f := b.find(id)
	f.Thread = append(slices.Clip(f.Thread), remark)
}

// merge makes one group of two, under the lower id.
func (b *book) merge(id, otherID string) {
	lead, member := b.find(id), b.find(otherID)
	if lead == member {
		return
	}
	if compareIDs(lead.ID, member.ID) > 0 {
		lead, member = member, lead
	}
	b.pool(lead, *member)
	lead.Duplicates = addWordings(lead.Duplicates, wordingOf(*member))
	if lead.Grounding != schema.Located && member.Grounding == schema.Located {
		takePlace(lead, *member)
	}
	b.byID[member.ID] = lead
	for _, wording := range member.Duplicates {
		b.byID[wording.ID] = lead
	}
}

// list returns each group once, settled, in the order of their ids.
func (b *book) list() []schema.Finding {
	findings := make([]schema.Finding, 0, len(b.byID))
	for id, f := range b.byID {
		if id == f.ID {
			findings = append(findings, settle(*f))
		}
	}
	SortByID(findings)
	return findings
}

// pool adds to lead what member has.
func (b *book) pool(lead *schema.Finding, member schema.Finding) {
	shared := 0
	if b.overlapping {
		shared = sharedRemarks(lead.Thread, member.Thread)
	}
	for _, author := range member.RaisedBy {
		if !slices.Contains(lead.RaisedBy, author) {
			lead.RaisedBy = append(slices.Clip(lead.RaisedBy), author)
		}
	}
	lead.Thread = slices.Concat(lead.Thread, member.Thread[shared:])
	lead.Duplicates = addWordings(lead.Duplicates, member.Duplicates...)
	if member.Severity.Rank() > lead.Severity.Rank() {
		lead.Severity = member.Severity
	}
}

func addWordings(wordings []schema.Wording, more ...schema.Wording) []schema.Wording {
	all := slices.Concat(wordings, more)
	slices.SortStableFunc(all, func(a, b schema.Wording) int { return compareIDs(a.ID, b.ID) })
	return slices.CompactFunc(all, func(a, b schema.Wording) bool { return a.ID == b.ID })
}

func wordingOf(f schema.Finding) schema.Wording {
	return schema.Wording{
		ID: f.ID, RaisedBy: f.RaisedBy, Title: f.Title, Detail: f.Detail, Fix: f.Fix,
		File: f.File, Line: f.Line, Fingerprint: f.Fingerprint,
	}
}

func takePlace(f *schema.Finding, from schema.Finding) {
	f.File, f.Line, f.EndLine, f.Side, f.Quote = from.File, from.Line, from.EndLine, from.Side, from.Quote
	f.InDiff, f.Grounding, f.Code = from.InDiff, from.Grounding, from.Code
}

// Union joins the findings of several steps. Where two steps carry the same finding, it keeps
// what either learned of it, and an earlier state adds nothing to a later one.
func Union(lists ...[]schema.Finding) []schema.Finding {
	b := newBook(nil)
	b.overlapping = true
	all := slices.Concat(lists...)
	// Threads and groups only grow, so this puts each finding's latest state first.
	slices.Reverse(all)
	slices.SortStableFunc(all, func(a, b schema.Finding) int {
		return cmp.Or(len(b.Thread)-len(a.Thread), len(b.Duplicates)-len(a.Duplicates))
	})
	for _, f := range all {
		if known := b.find(f.ID); known == nil {
			b.byID[f.ID] = &f
		} else if !b.holds(known, f) {
			b.pool(known, f)
		}
		for _, wording := range f.Duplicates {
			if b.find(wording.ID) == nil {
				b.byID[wording.ID] = b.find(f.ID)
			}
			b.merge(f.ID, wording.ID)
		}
	}
	return b.list()
}

// holds reports whether a group already has all that f could add.
func (b *book) holds(group *schema.Finding, f schema.Finding) bool {
	elsewhere := func(w schema.Wording) bool { return b.find(w.ID) != group }
	return sharedRemarks(group.Thread, f.Thread) == len(f.Thread) && !slices.ContainsFunc(f.Duplicates, elsewhere)
}

// sharedRemarks returns how much of the start of a member's thread a group's thread already has.
func sharedRemarks(group, member []schema.Remark) int {
	most := 0
	for start := range group {
		n := 0
		for start+n < len(group) && n < len(member) && group[start+n] == member[n] {
			n++
		}
		most = max(most, n)
	}
	return most
}
