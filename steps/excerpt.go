package steps

import (
	"slices"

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
// A finding that names no place can be checked only against all of it.
func (b *batcher) excerpt(findings []schema.Finding) string {
	if slices.ContainsFunc(findings, func(f schema.Finding) bool { return f.File == "" && f.Line == 0 }) {
		if len(b.parts) == 1 {
			return b.parts[0].Text
		}
		b.warnUnplaced()
	}
	for margin := widestMargin; ; margin /= 2 {
		if text := subject.Excerpt(*b.cited, findings, margin, b.partRoom); len(text) <= b.partRoom/2 || margin <= narrowestMargin {
			return text
		}
	}
}
