package subject

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/prr/internal/base/prompt"
	"example.com/prr/internal/repo/patch"
	"example.com/prr/schema"
)

const excerptIntro = "Only the passages that the findings cite are shown here, so do not take what is left out for missing. "

// otherSidePerLine is how many lines of a diff's other side are shown for each line of margin.
const otherSidePerLine = 4

// Excerpt returns, ready for a prompt and in about maxBytes, the lines of a subject that are within
// margin of those that findings cite. A finding about another file brings the code that it was placed on.
// fits is false if their end had to be cut off.
func Excerpt(s schema.Subject, findings []schema.Finding, margin, maxBytes int) (text string, fits bool) {
	f := frame{kind: s.Kind, title: cmp.Or(s.Title, "subject"), list: fileList(s, min(maxBytes/listShare, maxList))}
	sections := fileSections(s)
	if strings.TrimSpace(s.Text) != "" {
		words := wordsSection(s.Text, "")
		if text := words.String(); len(sections) > 0 && len(text) <= maxBytes/wordsShare {
			f.words = text
		} else {
			sections = slices.Insert(sections, 0, words)
		}
	}
	var body []byte
	found := make([]ends, len(findings))
	for _, section := range sections {
		body = section.appendCited(body, findings, margin, found)
	}
	for i, finding := range findings {
		if found[i] != (ends{true, true}) && len(finding.Code) > 0 {
			body = fmt.Appendf(body, "=== %s (outside the subject) ===\n", shown(finding.File))
			for _, line := range finding.Code {
				body = fmt.Appendf(body, "%d | %s\n", line.Number, line.Text)
			}
		}
	}
	room := max(maxBytes-f.overhead()-len(excerptIntro), minBody)
	return excerptIntro + f.wrap(prompt.Fit(string(body), room), 1, 1), len(body) <= room
}

// ends says which of a finding's first and last lines were written.
type ends struct{ first, last bool }

// appendCited writes the section's lines near the findings, and marks in found those of their ends that it wrote.
func (s *section) appendCited(b []byte, findings []schema.Finding, margin int, found []ends) []byte {
	var here []int
	for i, f := range findings {
		if f.File == s.path && (f.File != "" || f.Line > 0) || f.File != "" && f.File == s.oldPath {
			here = append(here, i)
		}
	}
	header := s.header
	for _, h := range s.hunks {
		inRun, blockStart := false, 0
		for n, line := range h.Lines {
			if line.Op != h.Lines[blockStart].Op {
				blockStart = n
			}
			near := false
			for _, i := range here {
				f := findings[i]
				is := func(number int) bool {
					return distance(schema.Finding{Line: number, Side: f.Side}, line, n-blockStart) == 0
				}
				near = near || distance(f, line, n-blockStart) <= margin
				found[i] = ends{found[i].first || is(f.Line), found[i].last || is(max(f.Line, f.EndLine))}
			}
			if near && !inRun {
				b, header = append(b, header+"@@\n"...), ""
			}
			if inRun = near; near {
				b = s.appendRow(b, line)
			}
		}
	}
	return b
}

// distance counts the lines from a finding to a line of its file. A finding with no line is about all of them.
// The other side's lines all have one number, so they count by depth, their place in a block of removed or added lines.
func distance(f schema.Finding, line patch.Line, depth int) int {
	if f.Line == 0 {
		return 0
	}
	number, otherSide := line.New, byte(patch.Removed)
	if f.Side == "old" {
		number, otherSide = line.Old, patch.Added
	}
	away := max(f.Line-number, number-max(f.Line, f.EndLine), 0)
	if line.Op == otherSide {
		return max(away, depth/otherSidePerLine)
	}
	return away
}
