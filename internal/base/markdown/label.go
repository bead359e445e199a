package markdown

import (
	"slices"
	"strings"
	"unicode"

	"example.com/prr/internal/base/lazy"
	"example.com/prr/internal/base/plaintext"
)

// A label is a word in capitals and a colon at the start of a line, as in "VERDICT: APPROVED". Scripts match such lines.
var label = lazy.Regexp(`(?m)^([A-Z][A-Z0-9_-]+):`)

var labelWord = lazy.Regexp(`[A-Z0-9_-]+:`)

// HasLabel reports whether a line of text starts with a label.
func HasLabel(text string) bool { return label().MatchString(text) }

// SplitLabels parts each label from its colon, invisibly. It suits any text whose lines are final.
func SplitLabels(text string) string { return label().ReplaceAllString(text, "${1}"+zeroWidth+":") }

// SplitLastLabel is SplitLabels for the last line of a rendered template, unless the template spells out that label itself.
func SplitLastLabel(rendered, template string) string {
	text := strings.TrimRightFunc(plaintext.Printable(rendered), unicode.IsSpace)
	line := strings.TrimSpace(text[strings.LastIndexByte(text, '\n')+1:])
	if name := label().FindString(line); name == "" || slices.Contains(labelWord().FindAllString(template, -1), name) {
		return rendered
	}
	return strings.TrimSuffix(text, line) + SplitLabels(line)
}

// EscapeLabels is SplitLabels for HTML, where a colon has another spelling.
func EscapeLabels(page string) string { return label().ReplaceAllString(page, "${1}&#58;") }

// HideLabels is SplitLabels for Markdown that this package wrote. Code that is copied must still work,
// so a fence that holds a label is indented by a space, which Markdown takes off again.
func HideLabels(document string) string {
	if !HasLabel(document) {
		return document
	}
	lines := strings.Split(document, "\n")
	for i := 0; i < len(lines); i++ {
		match := fenceOpening().FindStringSubmatch(lines[i])
		if match == nil {
			lines[i] = SplitLabels(lines[i])
			continue
		}
		length := slices.Index(lines[i+1:], match[1]+match[2]+match[4])
		if length < 0 {
			continue
		}
		code := lines[i : i+length+2]
		if slices.ContainsFunc(code, HasLabel) {
			for j := range code {
				code[j] = " " + code[j]
			}
		}
		i += len(code) - 1
	}
	return strings.Join(lines, "\n")
}
