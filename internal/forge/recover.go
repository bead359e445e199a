package forge

import (
	"cmp"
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

// spare returns a copy of an open finding to keep beside the memory, or nil for a closed one.
func spare(f schema.Finding) *schema.Remembered {
	if f.History.Closed() {
		return nil
	}
	r := memory.Remember(f)
	r.ID, r.History, r.Why = "", "", ""
	for _, text := range []*string{&r.Title, &r.Detail, &r.Fix, &r.Quote} {
		*text = plaintext.Line(*text, maxSpareChars)
	}
	r.Code = r.Code[:min(len(r.Code), maxCodeLines)]
	if r.Reproduction = nil; f.Proof == schema.Reproduced && memory.TestBytes(f.Reproduction.Tests) <= maxSpareTestBytes {
		r.Reproduction = &schema.Reproduction{Tests: f.Reproduction.Tests, Failing: f.Reproduction.Failing, Missing: f.Reproduction.Missing}
	}
	return &r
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

// severity returns how severe an open finding is, or "" if it is closed or has never been in a memory.
func (e entry) severity() schema.Severity {
	if e.Open == nil {
		return ""
	}
	return e.Open.Severity
}

// recoverOpen adds to the memory each finding that the page shows as open and the memory lacks, as when
// it is lost, or a job was stopped between a thread and the summary. Silence must not close those either.
func (c *Conversation) recoverOpen() {
	p, m := c.page, c.Previous
	if c.lost() {
		m = &schema.Memory{Version: schema.MemoryVersion}
		if p.summary != nil && !p.summary.Comments[0].Altered {
			m.Head = p.last.Head
		}
	}
	held := m.Findings
	c.recovered = map[string]string{}
	for _, k := range p.known {
		if c.lost() {
			k.ID = "" // the ids start again
		}
		f, open := k.remembered()
		if i := slices.IndexFunc(held, func(r schema.Remembered) bool { return r.ID == k.ID }); i >= 0 && f.Reproduction != nil {
			restoreTest(held[i].Reproduction, *f.Reproduction)
		}
		// A summary that is short of room forgets the ids of some that its memory holds.
		isHeld := func(r schema.Remembered) bool {
			return r.File == f.File && plaintext.Line(r.Title, maxSpareChars) == f.Title && (p.last.Partial || r.Ignore != "")
		}
		if k.ID != "" || !open || slices.ContainsFunc(held, isHeld) {
			continue
		}
		m.Raised++
		f.ID = ledger.ID(m.Raised)
		k.ID, c.recovered[k.Name] = f.ID, f.ID
		m.Findings, c.Previous = append(m.Findings, f), m
	}
}

// restoreTest takes from a thread the test that the memory had no room for.
func restoreTest(held *schema.Reproduction, spare schema.Reproduction) {
	if held != nil && len(held.Tests) == 0 && slices.Equal(held.Failing, spare.Failing) {
		held.Tests = spare.Tests
	}
}

// remembered restores a finding from its spare copies. It is open if either says so, and as severe as the
// worse says, so that editing one of them gains nothing.
func (k *known) remembered() (f schema.Remembered, open bool) {
	best := k.entry
	if k.thread != nil {
		if own := k.thread.entry(); own.severity().Rank() >= best.severity().Rank() {
			best = own
		}
	}
	if best.severity().Rank() == 0 {
		return f, false
	}
	f = *best.Open
	if k.thread == nil || k.thread.Comments[0].Altered {
		f.Reproduction = nil // someone else's test could close it by passing
	}
	f.History, f.Title = schema.HistoryCarried, cmp.Or(f.Title, "A finding of an earlier review")
	f.File, f.Line = cmp.Or(f.File, k.File), cmp.Or(f.Line, k.Line)
	if !slices.Contains([]schema.Status{schema.Consensus, schema.Survived, schema.Contested}, f.Status) {
		f.Status = schema.Single
	}
	return f, true
}
