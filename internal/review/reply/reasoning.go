package reply

import (
	"regexp"
	"strings"
)

// reasoningNames are the tags that models put around their reasoning.
const reasoningNames = `(?i:think|thinking|thought|thoughts|reasoning|reflection|scratchpad|seed:think)`

var (
	leadingTag = regexp.MustCompile(`\A<` + reasoningNames + `>`)
	tagOrFence = regexp.MustCompile("(?m)^[ \t]*```|</?" + reasoningNames + ">")
)

// isMention reports whether the tag at text[start:end] is in quotes or a code span.
func isMention(text string, start, end int) bool {
	return start > 0 && end < len(text) && text[start-1] == text[end] && strings.IndexByte("`'\"", text[end]) >= 0
}

func startsLine(text string, at int) bool {
	before := strings.TrimRight(text[:at], " \t\uFEFF")
	return before == "" || before[len(before)-1] == '\n'
}

// afterReasoning returns the offset after the tag that closes an opening one, or -1. It looks from an offset on.
func afterReasoning(text string, from int, opening string) int {
	closing := "</" + opening[1:]
	for {
		i := strings.Index(text[from:], closing)
		if i < 0 {
			return -1
		}
		start := from + i
		from = start + len(closing)
		if !isMention(text, start, from) {
			return from
		}
	}
}

// withoutReasoning cuts the reasoning that a prose reply starts with. Tags further on are its content.
func withoutReasoning(text, prompt string) string {
	text = strings.TrimSpace(text)
	opening := leadingTag.FindString(text)
	if opening == "" {
		return strings.TrimSpace(text[afterUnopenedReasoning(text, prompt):])
	}
	// A document may itself start with such a tag.
	for opening != "" && !strings.HasPrefix(strings.TrimSpace(prompt), opening) {
		end := afterReasoning(text, 0, opening)
		if end < 0 {
			return ""
		}
		text = strings.TrimSpace(text[end:])
		opening = leadingTag.FindString(text)
	}
	return text
}

// afterUnopenedReasoning returns where reasoning ends whose opening tag the server dropped, or 0. The
// closing tag must be the first tag, have a line of its own outside code, and not come from the prompt.
func afterUnopenedReasoning(text, prompt string) int {
	inCode := false
	for _, span := range tagOrFence.FindAllStringIndex(text, -1) {
		start, end := span[0], span[1]
		switch mark := text[start:end]; {
		case strings.HasSuffix(mark, "```"):
			inCode = !inCode
		case inCode || isMention(text, start, end):
		case mark[1] != '/' || strings.Contains(prompt, mark):
			return 0
		case startsLine(text, start) && restOfLine(text[end:]) == "":
			return end
		}
	}
	return 0
}

func restOfLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return strings.TrimSpace(line)
}
