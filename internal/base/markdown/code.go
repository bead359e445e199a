package markdown

import (
	"strings"

	"example.com/prr/internal/base/lazy"
)

const minFence = 3

var (
	fenceOpening = lazy.Regexp("^( *)(?:(```+)([^`]*)|(~~~+)(.*))$")
	// fenceLead is what may come before a fence: a list's marker, or the quotation marks or tabs that start each of its lines.
	fenceLead = lazy.Regexp(`^(?:( *(?:[-+*]|\d{1,9}[.)]) )|( {0,3}>(?: ?>){0,3} ?|\t+))?`)
)

func opensFence(line string) bool {
	return (strings.Contains(line, "```") || strings.Contains(line, "~~~")) && fenceOpening().MatchString(line[len(fenceLead().FindString(line)):])
}

// appendFence copies the fenced code that starts lines, and returns how many lines it took. Every
// line gets the fence's indentation, so that the end of a list item cannot end the code early.
func appendFence(out, lines []string) ([]string, int) {
	lead := fenceLead().FindStringSubmatch(lines[0])
	marker, prefix := lead[1], lead[2]
	match := fenceOpening().FindStringSubmatch(strings.Repeat(" ", len(marker)) + lines[0][len(lead[0]):])
	indent, fence, info := match[1], match[2]+match[4], match[3]+match[5]
	quote, margin := "", strings.Repeat(" ", indentation(prefix))
	if strings.Contains(prefix, ">") {
		quote = strings.TrimRight(prefix, " ")
		margin = quote + " "
	}
	if marker != "" {
		// On a line of its own, the fence opens even where the marker starts no list.
		out = append(endParagraph(out, ""), strings.TrimRight(marker, " "))
	} else if len(indent) >= codeIndent || strings.HasPrefix(prefix, "\t") {
		out = endParagraph(out, quote)
	}
	var body []string
	length, taken := len(fence), 1
	for _, line := range lines[1:] {
		line, inside := strings.CutPrefix(line, prefix)
		if !inside {
			if strings.TrimRight(line, " \t") != quote {
				break
			}
			line = ""
		}
		taken++
		depth, bare := leadingRun(line, ' '), strings.Trim(line, " \t")
		if run := leadingRun(bare, fence[0]); run >= len(fence) && run == len(bare) {
			if depth < len(indent)+codeIndent && line[depth] != '\t' {
				break
			}
			length = max(length, run+1)
		}
		if line == "" {
			body = append(body, quote)
		} else {
			body = append(body, margin+indent+line[min(depth, len(indent)):])
		}
	}
	fence = margin + indent + strings.Repeat(fence[:1], length)
	language, _, _ := strings.Cut(strings.TrimSpace(info), " ")
	out = append(append(out, fence+safeLanguage(language)), body...)
	return append(out, fence), taken
}

func endParagraph(out []string, blank string) []string {
	if len(out) == 0 || out[len(out)-1] == "" {
		return out
	}
	return append(out, blank)
}

// appendIndented puts the indented code that starts lines in a fence, which is code whatever list
// it turns out to be in. It returns how many lines it took.
func appendIndented(out, lines []string, margin int) ([]string, int) {
	var body []string
	taken := 0
	for i, line := range lines {
		if !isBlank(line) {
			if indentation(line) < margin+codeIndent {
				break
			}
			taken = i + 1
		}
		for column := 0; column < margin+codeIndent && line != ""; line = line[1:] {
			column = nextColumn(column, line[0])
		}
		body = append(body, line)
	}
	for line := range strings.SplitSeq(Code(strings.Join(body[:taken], "\n"), ""), "\n") {
		if line != "" {
			line = strings.Repeat(" ", margin) + line
		}
		out = append(out, line)
	}
	return out, taken
}

// indentation counts the columns of white space that start a line.
func indentation(line string) (columns int) {
	for i := 0; i < len(line) && (line[i] == ' ' || line[i] == '\t'); i++ {
		columns = nextColumn(columns, line[i])
	}
	return columns
}

func nextColumn(column int, space byte) int {
	if space == '\t' {
		return column + codeIndent - column%codeIndent
	}
	return column + 1
}
