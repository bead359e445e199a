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

// Excerpt returns, ready for a prompt and in about maxBytes, the lines of a subject that are within
// margin of those that findings cite. A finding about another file brings the code that it was placed on.
func Excerpt(s schema.Subject, findings []schema.Finding, margin, maxBytes int) string {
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
	found := make([]bool, len(findings))
	for _, section := range sections {
		body = section.appendCited(body, findings, margin, found)
	}
	for i, finding := range findings {
		if !found[i] && len(finding.Code) > 0 {
			body = fmt.Appendf(body, "=== %s (outside the subject) ===\n", shown(finding.File))
			for _, line := range finding.Code {
				body = fmt.Appendf(body, "%d | %s\n", line.Number, line.Text)
			}
		}
	}
	return excerptIntro + f.wrap(prompt.Fit(string(body), max(maxBytes-f.overhead()-len(excerptIntro), minBody)), 1, 1)
}

// appendCited writes the section's lines near the findings, and marks in found each whose own line it wrote.
func (s *section) appendCited(b []byte, findings []schema.Finding, margin int, found []bool) []byte {
	var here []int
	for i, f := range findings {
		if f.File == s.path && (f.File != "" || f.Line > 0) || f.File != "" && f.File == s.oldPath {
			here = append(here, i)
		}
	}
	header := s.header
	for _, h := range s.hunks {
		inRun := false
		for _, line := range h.Lines {
			near := false
			for _, i := range here {
				away := distance(findings[i], line)
				near, found[i] = near || away <= margin, found[i] || away == 0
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
func distance(f schema.Finding, line patch.Line) int {
	if f.Line == 0 {
		return 0
	}
	number := line.New
	if f.Side == "old" {
		number = line.Old
	}
	return max(f.Line-number, number-max(f.Line, f.EndLine), 0)
}
