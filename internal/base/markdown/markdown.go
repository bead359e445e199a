// Package markdown makes untrusted text safe to place in a Markdown document.
//
// What comes out holds no HTML, image, hidden link, mention, issue reference or workflow command,
// and no heading above level five. It is changed as little as that allows, since much of it is read raw.
package markdown

import (
	"strings"

	"example.com/prr/internal/base/lazy"
	"example.com/prr/internal/base/plaintext"
)

// zeroWidth splits what a backslash cannot: GitHub finds mentions and references after it has
// resolved escapes, and its runners read workflow commands from the raw text.
const zeroWidth = "\u200b"

var (
	commandStart = lazy.Regexp(`(?m)^([\s\pZ]*:):`)
	blockStart   = lazy.Regexp(`^(?:#{1,6}(?: |$)|>|[-+*](?: |$)|~~~|[-=*_ |:]+$)`)
	listNumber   = lazy.Regexp(`^(\d+)([.)](?: |$))`)
	languageName = lazy.Regexp(`^[\w+#.-]*$`)
	// GitHub or GitLab draws these, runs them or offers to commit them, instead of showing them.
	activeLanguage = lazy.Regexp(`(?i)^(?:suggestion|mermaid|geojson|topojson|stl|math|glql|(?:c4)?plantuml|(?:block|seq|act|nw|packet|rack)diag|` +
		`bpmn|bytefield|d2|dbml|diagramsnet|ditaa|erd|excalidraw|graphviz|nomnoml|pikchr|structurizr|svgbob|symbolator|tikz|umlet|vega|wavedrom|wireviz)`)
)

// Inline returns text as one line that starts no block. Code spans and emphasis are kept.
func Inline(text string) string {
	line := escapeDefinition(oneLine(text), ":") // callers join a title to what follows with a colon
	if blockStart().MatchString(line) {
		line = `\` + line
	}
	return Defuse(prose(listNumber().ReplaceAllString(line, `$1\$2`), false))
}

// Cell is Inline for a cell of a table.
func Cell(text string) string {
	return escapePipes(Inline(text))
}

// Span returns text as a code span that it cannot close. It does not belong in a table.
func Span(text string) string {
	line := oneLine(text)
	if line == "" {
		return ""
	}
	longest := longestRun(line, '`')
	if longest >= maxSpanTicks {
		return Inline(line)
	}
	if longest > 0 {
		line = " " + line + " "
	}
	ticks := strings.Repeat("`", longest+1)
	return Defuse(ticks + line + ticks)
}

// Code returns text in a fence that it cannot close, with no line feed after it.
func Code(text, language string) string {
	text = strings.TrimSuffix(plaintext.Printable(text), "\n")
	fence := strings.Repeat("`", max(minFence, longestRun(text, '`')+1))
	return Defuse(fence + safeLanguage(language) + "\n" + text + "\n" + fence)
}

// Defuse splits whatever a CI runner would read as a workflow command. It suits any text that is
// printed, once its lines are final.
func Defuse(text string) string {
	if strings.Contains(text, "::") {
		text = commandStart().ReplaceAllString(text, "${1}"+zeroWidth+":")
	}
	return strings.ReplaceAll(text, "##[", "##"+zeroWidth+"[")
}

// EscapeCommands is Defuse for HTML, where another spelling leaves the text as it is.
func EscapeCommands(page string) string {
	return strings.ReplaceAll(commandStart().ReplaceAllString(page, "${1}&#58;"), "##[", "##&#91;")
}

// Rejoin undoes the invisible splits, in text that is already rendered and is not bound for GitHub.
func Rejoin(rendered string) string {
	return strings.ReplaceAll(rendered, zeroWidth, "")
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(plaintext.Printable(text)), " ")
}

func safeLanguage(language string) string {
	if !languageName().MatchString(language) || activeLanguage().MatchString(language) {
		return "text"
	}
	return language
}

func escapePipes(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, `\|`, "|"), "|", `\|`)
}

// leadingRun counts the bytes equal to c at the start of text.
func leadingRun(text string, c byte) int {
	return len(text) - len(strings.TrimLeft(text, string(rune(c))))
}

func longestRun(text string, c byte) int {
	longest := 0
	for i := 0; i < len(text); i++ {
		n := leadingRun(text[i:], c)
		longest = max(longest, n)
		i += n
	}
	return longest
}
