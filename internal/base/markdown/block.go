package markdown

import (
	"slices"
	"strings"

	"example.com/prr/internal/base/lazy"
	"example.com/prr/internal/base/plaintext"
)

const (
	// codeIndent is the depth at which a line is code, or continues a paragraph, instead of starting a block.
	codeIndent = 4
	// Deeper lists and quotations, and wider tables, are shown as text: they take a parser minutes.
	maxNesting = 16
	maxColumns = 64
)

var (
	listMarker = lazy.Regexp(`^[ \t]*(?:(?:[-+*]|\d+[.)])[ \t]+)+`)
	checkbox   = lazy.Regexp(`^\[[ xX]\][ \t]+`)
	container  = lazy.Regexp(`^[ \t]*(?:>|(?:[-+*]|\d+[.)])[ \t])`)
	heading    = lazy.Regexp(`^(#{1,4})(?:[ \t]|$)`)
	underline  = lazy.Regexp(`^([ \t>]*)(?:=+|-+)[ \t]*$`)
	tableRule  = lazy.Regexp(`^[ \t>|:-]*-[ \t|:-]*$`)
	definition = lazy.Regexp(`^\[(?:\\.|[^\]\\])*(?:\]:|\\?$)`)
)

// Block returns Markdown with its formatting kept and every fence closed, with no line feed after
// it. Put a blank line on each side of it. It stays safe inside a quotation or a list item.
func Block(text string) string {
	lines := strings.Split(plaintext.Printable(text), "\n")
	var out []string
	margin := 0 // where the text of the open list item starts
	for len(lines) > 0 {
		var n int
		afterBlank := len(out) == 0 || out[len(out)-1] == ""
		switch {
		case isBlank(lines[0]):
			out, n = append(out, ""), 1
		case opensFence(lines[0]):
			margin = marginAfter(margin, lines[:1])
			out, n = appendFence(out, lines)
		case afterBlank && indentation(lines[0]) >= margin+codeIndent:
			out, n = appendIndented(out, lines, margin)
		default:
			out, n = appendProse(out, lines)
			margin = marginAfter(margin, lines[:n])
		}
		lines = lines[n:]
	}
	return Defuse(strings.Trim(strings.Join(out, "\n"), "\n"))
}

func isBlank(line string) bool { return strings.Trim(line, " \t") == "" }

// marginAfter follows the margin of list items through a run of lines.
func marginAfter(margin int, lines []string) int {
	margin = min(margin, indentation(lines[0]))
	for _, line := range lines {
		if marker := listMarker().FindString(line); marker != "" {
			margin = indentation(marker) + len(strings.TrimLeft(marker, " \t"))
		}
	}
	return margin
}

// appendProse escapes the lines up to the next blank line or fence, and returns how many there were.
func appendProse(out, lines []string) ([]string, int) {
	if end := slices.IndexFunc(lines, func(line string) bool { return isBlank(line) || opensFence(line) }); end >= 0 {
		lines = lines[:end]
	}
	rule := slices.IndexFunc(lines, func(line string) bool {
		return strings.ContainsAny(line, "|:") && tableRule().MatchString(line)
	})
	for i, line := range lines {
		match := underline().FindStringSubmatch(line)
		switch {
		case match == nil || i == 0:
			out = append(out, proseLine(line, rule >= 0 && i >= rule-1))
		case strings.HasPrefix(line, "---"):
			out = append(out, "", line)
		default:
			out = append(out, match[1]+`\`+line[len(match[1]):])
		}
	}
	return out, len(lines)
}

func proseLine(line string, inTable bool) string {
	if strings.Count(line, "|") > maxColumns && tableRule().MatchString(line) {
		line = strings.Replace(line, "-", `\-`, 1)
	}
	rest := line
	for range maxNesting {
		rest = rest[len(container().FindString(rest)):]
	}
	rest = strings.TrimLeft(rest, " \t")
	prefix := line[:len(line)-len(rest)]
	if container().MatchString(rest) {
		digits := len(rest) - len(strings.TrimLeft(rest, "0123456789"))
		rest = rest[:digits] + `\` + rest[digits:]
	}
	if match := heading().FindStringSubmatch(rest); match != nil {
		level := len(match[1])
		rest = strings.Repeat("#", 5+level/3) + rest[level:]
	}
	if strings.HasPrefix(rest, "~~~") {
		rest = `\` + rest
	}
	return prefix + prose(escapeDefinition(rest, ""), inTable)
}

// escapeDefinition keeps a line from starting a link's definition, whose label may go on for lines,
// even if next is put after it. GitHub takes a task's checkbox off before it looks for one.
func escapeDefinition(line, next string) string {
	if !strings.HasPrefix(line, "[") {
		return line
	}
	box := checkbox().FindString(line)
	if rest := line[len(box):]; definition().MatchString(rest + next) {
		return box + `\` + rest
	}
	return line
}
