package locate

import (
	"slices"
	"strings"

	"example.com/prr/internal/review/anchor"
	"example.com/prr/schema"
)

// Exact is Locate for findings whose paths and new-side lines are known to be right, as a linter's are.
// It guesses nothing, and gives each its first line as its Quote.
func Exact(findings []schema.Finding, s schema.Subject, files Files) []schema.Finding {
	located, l := slices.Clone(findings), newLocator(s, files, "")
	for i := range located {
		l.exact(&located[i])
	}
	return located
}

func (l *locator) exact(f *schema.Finding) {
	d := l.inSubject[f.File]
	if f.Side, f.Grounding = "new", schema.Located; f.File == "" {
		f.Grounding = schema.Unlocated
	} else if d == nil || d.path != f.File {
		d = l.real(f.File)
	}
	c := claim{line: f.Line, endLine: f.EndLine}
	f.Line, f.EndLine = 0, 0
	if m, ok := c.onNewSide(d); ok {
		f.Quote = anchor.Shorten(strings.TrimSpace(m.page.lines[m.first].text))
		place(f, d, c.extend(m), -1)
	}
	f.Fingerprint = fingerprint(*f, "")
	f.Fingerprint = QuoteFingerprint(*f)
}

func (c claim) onNewSide(d *document) (match, bool) {
	if d == nil || c.line == 0 {
		return match{}, false
	}
	for _, p := range slices.Concat(d.whole(), d.shown()) {
		if i, ok := p.index(c.line); ok && !p.old {
			return match{page: p, first: i, last: i}, true
		}
	}
	return match{}, false
}
