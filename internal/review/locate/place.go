package locate

import (
	"slices"
	"strings"

	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/review/anchor"
	"example.com/prr/schema"
)

const (
	// A finding's code is at most maxCited of its lines, and codeMargin on either side.
	maxCited, codeMargin = 20, 2
)

// place writes a match into a finding. quoted says how far into it the quotation starts, or is -1.
func place(f *schema.Finding, d *document, m match, quoted int) {
	m, f.InDiff = withinDiff(m, quoted)
	f.Line, f.EndLine = m.page.lines[m.first].number, m.page.lines[m.last].number
	if m.page.old {
		f.Side = "old"
	}
	last := min(f.EndLine, f.Line+maxCited-1)
	p := m.page
	// Near a change, the hunk has the lines around it. Further off, the hunk may end before the file does.
	_, hasStart := p.index(max(f.Line-codeMargin, 1))
	_, hasEnd := p.index(last + codeMargin)
	if !f.InDiff && (!hasStart || !hasEnd) && slices.Index(d.shown(), p) == 0 {
		if whole := d.whole(); len(whole) > 0 {
			p = whole[0]
		}
	}
	for number := max(f.Line-codeMargin, 1); number <= last+codeMargin; number++ {
		if i, ok := p.index(number); ok {
			f.Code = append(f.Code, schema.CodeLine{Number: number, Text: anchor.Shorten(p.lines[i].text), Cited: f.Line <= number && number <= f.EndLine})
		}
	}
}

// maxReplacement is the most bytes of a replacement.
const maxReplacement = 4000

// fitsReplacement reports whether a finding's replacement can be applied unread: its quotation was
// found in just the lines that it named, and neither they nor it hold a placeholder, or leave anything out.
func fitsReplacement(claimed, f schema.Finding, found reading) bool {
	var cited []string
	for _, line := range f.Code {
		if line.Cited && len(line.Text) <= anchor.MaxLine {
			cited = append(cited, line.Text)
		}
	}
	old := strings.Join(cited, "\n")
	exact := f.Line == claimed.Line && f.EndLine == max(claimed.EndLine, claimed.Line) && len(cited) == f.EndLine-f.Line+1
	return !namesNothing(f.Replacement) && exact && f.Grounding == schema.Located && f.Side != "old" && found.needle != "" && found.omitted == 0 &&
		f.Replacement != old && len(f.Replacement) <= maxReplacement && !secret.HasPlaceholder(old+"\n"+f.Replacement) && !subject.LeavesOutBase64(f.Replacement)
}

// withinDiff reports whether a code host would take a comment on these lines. A range that runs past the lines
// around a change is cut down to them: to those at its quotation, or else at its first change, or else at its start.
func withinDiff(m match, quoted int) (match, bool) {
	lines := m.lines()
	first := min(quoted, len(lines)-1)
	if first < 0 || !lines[first].inDiff {
		first = max(slices.IndexFunc(lines, func(l line) bool { return l.changed }), 0)
	}
	if !lines[first].inDiff {
		return m, false
	}
	last := first
	for first > 0 && lines[first-1].inDiff && adjacent(lines[first-1], lines[first]) {
		first--
	}
	for last+1 < len(lines) && lines[last+1].inDiff && adjacent(lines[last], lines[last+1]) {
		last++
	}
	m.first, m.last = m.first+first, m.first+last
	return m, true
}
