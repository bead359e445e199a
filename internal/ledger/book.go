package ledger

import (
	"slices"

	"example.com/prr/schema"
)

// book is a private copy of some findings. The id of a merged finding leads to its group.
type book struct {
	byID map[string]*schema.Finding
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
	pool(lead, *member, 0)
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
			findings = append(findings, Settle(*f))
		}
	}
	SortByID(findings)
	return findings
}

// pool adds to lead what member has, less the first shared remarks of its thread.
func pool(lead *schema.Finding, member schema.Finding, shared int) {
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
// what either learned of it.
func Union(lists ...[]schema.Finding) []schema.Finding {
	b := newBook(nil)
	all := slices.Concat(lists...)
	for _, f := range all {
		known := b.find(f.ID)
		if known == nil {
			b.byID[f.ID] = &f
			continue
		}
		shared := sharedRemarks(known.Thread, f.Thread)
		switch {
		case shared == len(known.Thread):
			*known = f // a later state of the same finding
		case shared < len(f.Thread):
			pool(known, f, shared)
		}
	}
	for _, f := range all {
		for _, wording := range f.Duplicates {
			if b.find(wording.ID) != nil {
				b.merge(f.ID, wording.ID)
			}
		}
	}
	return b.list()
}

func sharedRemarks(a, b []schema.Remark) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
