package forge

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/review/ledger"
	"example.com/prr/internal/review/memory"
	"example.com/prr/schema"
)

// maxSpareChars bounds each text of a spare copy.
const maxSpareChars = 300

// maxSpareTestBytes bounds the test in a spare copy, which shares a comment with the finding's text.
const maxSpareTestBytes = 6000

// unknownHead dates a copy that cannot be believed. Git shows no change since, so none proves it fixed.
const unknownHead = "unknown"

// spare returns a copy of what the memory holds of an open finding, to keep beside it, or nil for a closed one.
func (u *update) spare(f schema.Finding) *schema.Remembered {
	if f.History.Closed() {
		return nil
	}
	r := memory.Remember(f)
	if m := u.result.Memory; m != nil {
		if i := indexOf(m.Findings, f.ID); i >= 0 {
			r = m.Findings[i]
		}
	}
	r.ID, r.History, r.Why, r.Edits, r.Late, r.Head = "", "", "", nil, false, u.pull.Head
	r.Replacement = ""                                            // it is of no use when cut short
	r.OtherTests = make([]schema.Reproduction, len(r.OtherTests)) // they have no room, and the first test alone must not close it
	for _, text := range []*string{&r.Title, &r.Detail, &r.Fix, &r.Quote} {
		*text = plaintext.Line(*text, maxSpareChars)
	}
	r.Code = r.Code[:min(len(r.Code), maxCodeLines)]
	test := r.Reproduction
	if r.Reproduction = nil; r.ProofState == schema.Reproduced && test != nil {
		r.Reproduction = &schema.Reproduction{Failing: test.Failing, Missing: test.Missing}
		if memory.TestBytes(test.Tests) <= maxSpareTestBytes {
			r.Reproduction.Tests = test.Tests
		}
	}
	return &r
}

func indexOf(held []schema.Remembered, id string) int {
	return slices.IndexFunc(held, func(r schema.Remembered) bool { return r.ID == id })
}

// brief cuts a spare copy down for the summary, which holds one of every finding.
func brief(whole *schema.Remembered) *schema.Remembered {
	if whole == nil {
		return nil
	}
	r := *whole
	r.Detail, r.Fix, r.Quote, r.Code, r.Reproduction = "", "", "", nil, nil
	if i := slices.IndexFunc(whole.Code, func(line schema.CodeLine) bool { return line.Cited }); i >= 0 {
		r.Code = whole.Code[i : i+1]
	}
	return &r
}

// facts cuts a spare copy down to the small fields, which rules read.
func facts(whole *schema.Remembered) *schema.Remembered {
	r := brief(whole)
	if r != nil {
		r.Title, r.Fingerprint, r.Code = "", "", nil
	}
	return r
}

// sameFacts reports whether two copies agree on all but their words and lines, which change with most pushes.
func sameFacts(a, b *schema.Remembered) bool {
	encode := func(whole *schema.Remembered) string {
		r := facts(whole)
		if r != nil {
			r.Head, r.Line, r.EndLine, r.Linted.Base = "", 0, 0, ""
		}
		data, _ := json.Marshal(r) // plain data
		return string(data)
	}
	return encode(a) == encode(b)
}

// severity returns how severe an open finding is, or "" if it is closed or has never been in a memory.
func (e entry) severity() schema.Severity {
	if e.Open == nil {
		return ""
	}
	return e.Open.Severity
}

// recoverOpen adds to the memory each finding that the page shows as open and the memory lacks, as when
// it is lost, or a job was stopped between a thread and the summary. Silence must not close or lower those either.
func (c *Conversation) recoverOpen() {
	p, m := c.page, c.Previous
	if c.lost() {
		m = &schema.Memory{Version: schema.MemoryVersion}
		if i := slices.IndexFunc(p.last.Findings, func(e entry) bool { return e.Open != nil }); i >= 0 && !p.altered() {
			m.Head = p.last.Findings[i].Open.Head
		}
		m.Head = cmp.Or(m.Head, p.threadsHead())
	}
	c.recovered = map[string]string{}
	for _, k := range p.known {
		if c.lost() {
			k.ID = "" // the ids start again
		}
	}
	for _, k := range p.known {
		f, open := p.remembered(k)
		if !open {
			continue
		}
		if f.Head == m.Head && (m.Reviewed == nil || m.Reviewed.Head == m.Head) { // or older changes could prove it fixed
			f.Head = ""
		}
		if k.ID == "" {
			if k.ID = p.forgottenID(m.Findings, f); k.ID == "" {
				m.Raised++
				k.ID = ledger.ID(m.Raised)
				f.ID = k.ID
				m.Findings, c.Previous = append(m.Findings, f), m
			}
			c.recovered[k.Name] = k.ID
		}
		i := indexOf(m.Findings, k.ID)
		if i < 0 {
			continue
		}
		switch held := &m.Findings[i]; {
		case p.ahead(k.thread) && k.thread.entry().Open != nil && (held.History.Closed() || held.Severity.Rank() < f.Severity.Rank()):
			*held = restored(f, *held)
		case f.Reproduction != nil:
			restoreTest(held.Reproduction, *f.Reproduction)
		}
	}
}

// threadsHead returns the earliest commit that a thread's spare copy is of, or "".
func (p *page) threadsHead() (head string) {
	least := math.MaxInt
	for _, k := range p.known {
		if t := k.thread; t != nil && !t.altered() && t.entry().Open != nil && t.marker.Revision < least {
			head, least = t.entry().Open.Head, t.marker.Revision
		}
	}
	return head
}

// restored returns a spare copy that is later than the memory's finding, with what it had no room for.
func restored(f, held schema.Remembered) schema.Remembered {
	f.ID = held.ID
	f.OtherTests = slices.Concat(held.OtherTests, f.OtherTests[min(len(held.OtherTests), len(f.OtherTests)):])
	if held.Reproduction != nil {
		restoreTest(f.Reproduction, *held.Reproduction)
	}
	for cut, whole := range map[*string]string{&f.Title: held.Title, &f.Detail: held.Detail, &f.Fix: held.Fix, &f.Quote: held.Quote} {
		if *cut == plaintext.Line(whole, maxSpareChars) {
			*cut = whole
		}
	}
	return f
}

// forgottenID returns the id under which the memory holds a spare copy's finding, if the summary had no room for that id.
func (p *page) forgottenID(held []schema.Remembered, f schema.Remembered) string {
	for _, r := range held {
		if r.File == f.File && plaintext.Line(r.Title, maxSpareChars) == f.Title && r.Severity.Rank() >= f.Severity.Rank() &&
			(r.Line == f.Line || newCode(r.Side, r.Code).overlap(newCode(f.Side, f.Code)) > 1) &&
			!slices.ContainsFunc(p.known, func(k *known) bool { return k.ID == r.ID }) {
			return r.ID
		}
	}
	return ""
}

// restoreTest takes from another copy the test that one had no room for.
func restoreTest(held *schema.Reproduction, spare schema.Reproduction) {
	if held != nil && len(held.Tests) == 0 && slices.Equal(held.Failing, spare.Failing) {
		held.Tests = spare.Tests
	}
}

// remembered restores a finding from its spare copies. It is open if either says so, and as severe as the
// worse says. The rest is from one that nobody else has edited, and of two such, from the later.
func (p *page) remembered(k *known) (f schema.Remembered, open bool) {
	var listed, own entry
	if k.listed {
		listed = k.entry
	}
	if k.thread != nil {
		own = k.thread.entry()
	}
	inSummary, inThread := listed.severity().Rank() > 0, own.severity().Rank() > 0
	var altered bool
	switch {
	case inThread && (!inSummary || p.ahead(k.thread) || p.altered() && !k.thread.altered()):
		f, altered = *own.Open, k.thread.altered()
	case inSummary:
		f, altered = *listed.Open, p.altered()
		if inThread && !k.thread.altered() {
			whole := own.Open
			f.Title, f.Fingerprint = cmp.Or(f.Title, whole.Title), cmp.Or(f.Fingerprint, whole.Fingerprint)
			f.Detail, f.Fix, f.Quote, f.Reproduction = whole.Detail, whole.Fix, whole.Quote, whole.Reproduction
			if whole.Line == f.Line && (whole.Head == f.Head || len(f.Code) == 1 && slices.Contains(whole.Code, f.Code[0])) {
				f.Code = whole.Code
			}
		}
	default:
		return f, false
	}
	for _, e := range []entry{listed, own} {
		if e.severity().Rank() > f.Severity.Rank() {
			f.Severity = e.severity()
		}
	}
	if altered { // someone else's test could close it by passing, and their edits by being quoted
		f.Reproduction, f.Edits, f.Head = nil, nil, unknownHead
	}
	f.History, f.Title = schema.HistoryCarried, cmp.Or(f.Title, "A finding of an earlier review")
	f.File, f.Line = cmp.Or(f.File, k.File), cmp.Or(f.Line, k.Line)
	if !slices.Contains([]schema.Status{schema.Consensus, schema.Survived, schema.Contested}, f.Status) {
		f.Status = schema.Single
	}
	return f, true
}
