package policy

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

// The marks that start each line of an entry's code.
const citedMark, neighbourMark = ">", "|"

// about returns the decision i as an entry for m. It records m's place, so that it covers that one occurrence.
func (i Ignore) about(m schema.RaisedFinding, commit string) Ignore {
	i.Fingerprint, i.Title, i.Detail = m.Fingerprint, plaintext.Line(m.Title, maxTitle), plaintext.Line(m.Detail, maxReason)
	if i.File, i.Line = m.File, m.Line; m.Line == 0 || len(m.Code) == 0 {
		return i
	}
	var code strings.Builder
	for _, line := range m.Code {
		mark := neighbourMark
		if line.Cited {
			mark = citedMark
		}
		// Lines are compared without their white space.
		code.WriteString(strings.Join(append([]string{mark}, strings.Fields(line.Text)...), " ") + "\n")
	}
	i.Code, i.Commit = code.String(), commit
	if m.Side == "old" {
		i.Side = m.Side
	}
	return i
}

// Finding returns the ignored finding, as far as the entry records it.
func (i Ignore) Finding() schema.Finding {
	f := schema.Finding{
		Fingerprint: i.Fingerprint, Title: i.Title, Detail: i.Detail, Severity: i.Severity, File: i.File, Line: i.Line, Side: i.Side,
	}
	before := 0
	for line := range strings.Lines(i.Code) {
		text, cited := strings.CutPrefix(line, citedMark)
		if !cited {
			text = strings.TrimPrefix(line, neighbourMark)
		}
		if cited && f.EndLine == 0 {
			before = len(f.Code)
		}
		if cited {
			f.EndLine = i.Line + len(f.Code) - before
		}
		f.Code = append(f.Code, schema.CodeLine{Text: strings.TrimSpace(text), Cited: cited})
	}
	for n := range f.Code {
		f.Code[n].Number = i.Line + n - before
	}
	return f
}

// Key names an entry by what it is about.
func (i Ignore) Key() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %d", []string{i.Fingerprint, i.Title, i.File, i.Side, i.Commit, i.Code}, i.Line))
	return hex.EncodeToString(sum[:8])
}

// replaces reports whether a new entry is about the same finding as an old one, at the same line.
func (i Ignore) replaces(old Ignore) bool {
	if old.Code == "" {
		sameLine := i.Line == old.Line || min(i.Line, old.Line) == 0
		return i.Fingerprint == old.Fingerprint && sameLine && (i.Code == "" && old.Title == "" || strings.EqualFold(i.Title, old.Title))
	}
	return i.resembles(old) && i.Code == old.Code && i.Line == old.Line
}

// resembles reports whether two entries say the same of the same code, wherever in the file that is.
func (i Ignore) resembles(other Ignore) bool {
	return i.Code != "" && strings.EqualFold(i.Title, other.Title) && i.File == other.File && i.Side == other.Side && i.firstCited() == other.firstCited()
}

// sharesQuote reports whether two entries quote the same code for the same category of fault, in whatever words.
func (i Ignore) sharesQuote(other Ignore) bool {
	return i.Fingerprint == other.Fingerprint && i.Side == other.Side
}

func (i Ignore) firstCited() string {
	for _, line := range i.Finding().Code {
		if line.Cited {
			return line.Text
		}
	}
	return ""
}

// entriesFor returns the entries for a finding and for each member of its group, and the keys of
// the earlier ones that the review found to be about them.
func entriesFor(decision Ignore, f schema.Finding, result *schema.Result, commit string) (entries []Ignore, earlier, warnings []string) {
	group := schema.RaisedFinding{Title: f.Title, Detail: f.Detail, Fingerprint: f.Fingerprint, File: f.File, Line: f.Line, Side: f.Side, Code: f.Code}
	entries = []Ignore{decision.about(group, commit)}
	for _, w := range append([]schema.Wording{{ID: f.ID}}, f.Duplicates...) {
		m := schema.RaisedFinding{Title: w.Title, Detail: w.Detail, Fingerprint: w.Fingerprint, File: w.File, Line: w.Line}
		if n := slices.IndexFunc(result.Members, func(m schema.RaisedFinding) bool { return m.ID == w.ID }); n >= 0 {
			m = result.Members[n]
		} else if w.File == f.File && slices.ContainsFunc(f.Code, func(l schema.CodeLine) bool { return l.Cited && l.Number == w.Line }) {
			m.Line, m.Side, m.Code = f.Line, f.Side, f.Code // a run of the first release has the code of only one place
		}
		earlier = append(earlier, m.Entries...)
		entry := decision.about(m, commit)
		standsFor := func(other Ignore) bool {
			if entry.Code == "" { // the group is one fault, so the title tells nothing apart
				other.Title = entry.Title
			}
			return entry.replaces(other)
		}
		switch placeless := entry.Line > 0 && entry.Code == ""; {
		case w.ID == f.ID && (placeless || m.Fingerprint == ""): // the group's entry stands for it
		case m.Fingerprint == "":
			warnings = append(warnings, fmt.Sprintf("this run knows too little of the duplicate %s to ignore it; ignore it from a run that raises it", w.ID))
		case !slices.ContainsFunc(entries, standsFor):
			entries = append(entries, entry)
			if placeless {
				warnings = append(warnings, fmt.Sprintf("this run has no code for %s, so its entry covers the quoted line anywhere in its file", entry.label()))
			}
		}
	}
	return entries, earlier, warnings
}
