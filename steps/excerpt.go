package steps

import (
	"slices"
	"sort"

	"example.com/prr/internal/repo/subject"
	"example.com/prr/schema"
)

// extent is how much of the subject goes with a list of findings.
type extent string

const showCited extent = "cited"

// smallSubject is the size in bytes up to which an excerpt would save too little to be worth what it hides.
const smallSubject = 8000

// An excerpt has from widestMargin down to narrowestMargin lines on each side of what is cited.
const widestMargin, narrowestMargin = 32, 4

// excerpt returns the passages that findings cite, as wide as will leave out half of the subject.
// A finding that points at no code can be checked only against all of it.
func (b *batcher) excerpt(findings []schema.Finding) string {
	if slices.ContainsFunc(withDuplicates(findings...), b.isUnplaced) {
		if len(b.parts) == 1 {
			return b.parts[0].Text
		}
		b.warnUnplaced()
	}
	for margin := widestMargin; ; margin /= 2 {
		switch text, fits := subject.Excerpt(*b.whole, withDuplicates(findings...), margin, b.partRoom); {
		case margin > narrowestMargin && (!fits || len(text) > b.partRoom/2):
		case fits:
			return text
		default:
			// The excerpt's own words can push out code that one part holds whole.
			if part, ok := b.onlyPartWith(withDuplicates(findings...)); ok {
				return part.Text
			}
			b.frame.Warn("step %s weighed a finding with only some of the code that it cites, which is too large for one prompt", b.frame.Step())
			return text
		}
	}
}

// onlyPartWith returns the part that holds all that findings cite, if no other holds any of it.
func (b *batcher) onlyPartWith(findings []schema.Finding) (subject.Part, bool) {
	part := b.parts[max(0, slices.IndexFunc(b.parts, func(p subject.Part) bool { return p.Holds(findings[0]) }))]
	return part, len(b.parts) == 1 || !slices.ContainsFunc(findings, func(f schema.Finding) bool {
		return !part.Holds(f) || slices.ContainsFunc(b.parts, func(p subject.Part) bool { return p.Holds(f) && p.Text != part.Text })
	})
}

func (b *batcher) isUnplaced(f schema.Finding) bool {
	if f.File == "" {
		return f.Line == 0
	}
	return len(f.Code) == 0 && !slices.ContainsFunc(b.parts, func(p subject.Part) bool { return p.Holds(f) })
}

// withDuplicates returns the findings, and one more for each other place that their duplicates cite, since a ruling covers those too.
func withDuplicates(findings ...schema.Finding) []schema.Finding {
	all := slices.Clone(findings)
	for _, f := range findings {
		for _, w := range f.Duplicates {
			if isElsewhere(w, f) {
				all = append(all, asFinding(w, f))
			}
		}
	}
	return all
}

// asFinding returns a duplicate at its own place, under its group's id and severity.
func asFinding(w schema.Wording, group schema.Finding) schema.Finding {
	return schema.Finding{
		ID: group.ID, Severity: group.Severity, Title: w.Title, Fingerprint: w.Fingerprint,
		File: w.File, Line: w.Line, EndLine: w.EndLine, Side: w.Side, Code: w.Code,
	}
}

func isElsewhere(w schema.Wording, f schema.Finding) bool {
	return w.File != "" && w.File != f.File || w.Line > 0 && (w.Line != f.Line || w.EndLine > max(f.Line, f.EndLine) || (w.Side == "old") != (f.Side == "old"))
}

// divide cuts a batch wherever the passages that its findings cite would outgrow a prompt.
func (b *batcher) divide(one batch) (batches []batch) {
	if !b.cited && one.part != severalParts || len(b.parts) == 1 {
		return []batch{one}
	}
	for rest := one.findings; len(rest) > 0; {
		n := max(1, sort.Search(len(rest), func(last int) bool {
			_, fits := subject.Excerpt(*b.whole, withDuplicates(rest[:last+1]...), narrowestMargin, b.partRoom)
			return !fits
		}))
		batches, rest = append(batches, batch{part: one.part, findings: rest[:n:n]}), rest[n:]
	}
	return batches
}
