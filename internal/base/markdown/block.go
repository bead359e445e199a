package markdown

import (
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
)

const (
	minFence = 3
	// codeIndent is the depth at which a line is code, or continues a paragraph, instead of starting a block.
	codeIndent = 4
	// Deeper lists and quotations, and wider tables, are shown as text: they take a parser minutes.
	maxNesting = 16
	maxColumns = 64
)

var (
	fenceOpening = pattern("^( *)(?:(```+)([^`]*)|(~~~+)(.*))$")
	container    = pattern(`^[ \t]*(?:>|(?:[-+*]|\d+[.)])[ \t])`)
	heading      = pattern(`^(#{1,4})(?:[ \t]|$)`)
	underline    = pattern(`^([ \t>]*)(?:=+|-+)[ \t]*$`)
	tableRule    = pattern(`^[ \t>|:-]*-[ \t|:-]*$`)
	definition   = pattern(`^\[(?:\\.|[^\]\\])*(?:\]:|\\?$)`)
)

// Block returns Markdown with its formatting kept and every fence closed, with no line feed after
// it. Put a blank line on each side of it. It stays safe inside a quotation or a list item.
func Block(text string) string {
	lines := strings.Split(plaintext.Printable(text), "\n")
	var out []string
	for len(lines) > 0 {
		var n int
		switch {
		case isBlank(lines[0]):
			out, n = append(out, ""), 1
		case opensFence(lines[0]):
			out, n = appendFence(out, lines)
		default:
			out, n = appendProse(out, lines)
		}
		lines = lines[n:]
	}
	return Defuse(strings.Trim(strings.Join(out, "\n"), "\n"))
}

func isBlank(line string) bool { return strings.Trim(line, " \t") == "" }

func opensFence(line string) bool { return fenceOpening().MatchString(line) }

// appendFence copies the fenced code that starts lines, and returns how many lines it took. Every
// line gets the fence's indentation, so that the end of a list item cannot end the code early.
func appendFence(out, lines []string) ([]string, int) {
	match := fenceOpening().FindStringSubmatch(lines[0])
	indent, fence, info := match[1], match[2]+match[4], match[3]+match[5]
	if len(indent) >= codeIndent && len(out) > 0 && out[len(out)-1] != "" {
		out = append(out, "")
	}
	var body []string
	length, taken := len(fence), 1
	for _, line := range lines[1:] {
		taken++
		depth, bare := leadingRun(line, ' '), strings.Trim(line, " \t")
		if run := leadingRun(bare, fence[0]); run >= len(fence) && run == len(bare) {
			if depth < len(indent)+codeIndent && line[depth] != '\t' {
				break
			}
			length = max(length, run+1)
		}
		if line != "" && depth < len(indent) {
			line = indent + line[depth:]
		}
		body = append(body, line)
	}
	fence = indent + strings.Repeat(fence[:1], length)
	language, _, _ := strings.Cut(strings.TrimSpace(info), " ")
	out = append(append(out, fence+safeLanguage(language)), body...)
	return append(out, fence), taken
}

// appendProse escapes the lines up to the next blank line or fence, and returns how many there were.
func appendProse(out, lines []string) ([]string, int) {
	if end := slices.IndexFunc(lines, func(line string) bool { return isBlank(line) || opensFence(line) }); end >= 0 {
		lines = lines[:end]
	}
	inTable := slices.ContainsFunc(lines, func(line string) bool {
		return strings.ContainsAny(line, "|:") && tableRule().MatchString(line)
	})
	for i, line := range lines {
		match := underline().FindStringSubmatch(line)
		switch {
		case match == nil || i == 0:
			out = append(out, proseLine(line, inTable))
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
	if strings.HasPrefix(rest, "~~~") || startsDefinition(rest) {
		rest = `\` + rest
	}
	return prefix + prose(rest, inTable)
}

// startsDefinition reports whether a link's definition, whose label may go on for lines, could start here.
func startsDefinition(line string) bool {
	return strings.HasPrefix(line, "[") && definition().MatchString(line)
}
