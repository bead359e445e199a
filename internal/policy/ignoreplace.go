package policy

import (
	"strings"

	"example.com/prr/schema"
)

// The marks that start each line of an entry's code.
const citedMark, neighbourMark = ">", "|"

// withPlace records where a finding is, so that the entry covers that one occurrence.
func (i Ignore) withPlace(f schema.Finding, commit string) Ignore {
	if i.Line = f.Line; f.Line == 0 || len(f.Code) == 0 {
		return i
	}
	var code strings.Builder
	for _, line := range f.Code {
		mark := neighbourMark
		if line.Cited {
			mark = citedMark
		}
		// Lines are compared without their white space.
		code.WriteString(strings.Join(append([]string{mark}, strings.Fields(line.Text)...), " ") + "\n")
	}
	i.Code, i.Commit = code.String(), commit
	if f.Side == "old" {
		i.Side = f.Side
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

// replaces reports whether a new entry is about the same finding as an old one.
func (i Ignore) replaces(old Ignore) bool {
	sameTitle := strings.EqualFold(i.Title, old.Title)
	if old.Code == "" {
		return i.Fingerprint == old.Fingerprint && (i.Code == "" || sameTitle)
	}
	return sameTitle && i.File == old.File && i.Code == old.Code && (i.Line == old.Line || i.Commit != old.Commit)
}
