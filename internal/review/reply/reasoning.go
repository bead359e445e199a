package reply

import (
	"errors"
	"strings"
)

// reasoningNames are the tags that models put around their reasoning.
const reasoningNames = `(?i:think|thinking|thought|thoughts|reasoning|reflection|scratchpad|seed:think)`

var (
	leadingTag = pattern(`\A<` + reasoningNames + `>`)
	tagOrFence = pattern("(?m)^[ \t]*(?:```|~~~)|</?" + reasoningNames + ">")

	errUnclearProse = errors.New("it is not clear where its reasoning ends; give only the answer, and put a tag that is part of it in backticks")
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
func withoutReasoning(text, prompt string) (string, error) {
	text = strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF"))
	opening := leadingTag().FindString(text)
	if opening == "" {
		end, err := afterUnopenedReasoning(text, prompt)
		return strings.TrimSpace(text[end:]), err
	}
	// A document may itself start with such a tag.
	for opening != "" && !strings.HasPrefix(firstLine(prompt), opening) {
		end := afterReasoning(text, 0, opening)
		if end < 0 {
			return "", nil
		}
		text = strings.TrimSpace(text[end:])
		opening = leadingTag().FindString(text)
	}
	return text, nil
}

// afterUnopenedReasoning returns where reasoning ends whose opening tag the server dropped, or 0. The closing tag must be
// the first tag outside code, have a line of its own, and not come from the prompt. One that only may be such is an error.
func afterUnopenedReasoning(text, prompt string) (int, error) {
	fence, isFirst := "", true
	for _, span := range tagOrFence().FindAllStringIndex(text, maxObjects) {
		start, end := span[0], span[1]
		mark := strings.TrimSpace(text[start:end])
		before, after := text[strings.LastIndexByte(text[:start], '\n')+1:start], restOfLine(text[end:])
		switch {
		case mark == fence:
			fence = ""
		case fence != "":
		case mark[0] != '<':
			fence = mark
		case isMention(text, start, end) || strings.HasPrefix(before, "    ") || strings.HasPrefix(before, "\t"):
		case mark[1] != '/':
			return 0, nil
		case after != "" && (strings.HasSuffix(before, " ") || strings.Count(before, "`")%2 == 1): // a sentence names it
			isFirst = false
		case hasLine(prompt, before+mark+after):
			return 0, nil
		case isFirst && startsLine(text, start) && after == "" && !strings.Contains(prompt, mark):
			return end, nil
		default:
			return 0, errUnclearProse
		}
	}
	return 0, nil
}

// hasLine reports whether a text has a line, however either is spaced.
func hasLine(text, line string) bool {
	want := strings.Join(strings.Fields(line), "")
	for other := range strings.Lines(text) {
		if strings.Join(strings.Fields(other), "") == want {
			return true
		}
	}
	return false
}

func firstLine(text string) string { return restOfLine(strings.TrimLeft(text, " \t\r\n\uFEFF")) }

func restOfLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return strings.TrimSpace(line)
}
