package reply

import (
	"errors"
	"strings"

	"example.com/prr/internal/base/lazy"
)

// reasoningNames are the tags that models put around their reasoning.
const reasoningNames = `(?i:think|thinking|thought|thoughts|reasoning|reflection|scratchpad|seed:think)`

const openingTag = `<` + reasoningNames + `(?:\s+[\w-]+\s*=[^<>]*)?>`

var (
	leadingTag = lazy.Regexp(`\A` + openingTag)
	tagOrFence = lazy.Regexp("(?m)^[ \t]*(?:```+|~~~+)|</" + reasoningNames + ">|" + openingTag)

	errUnclearProse = errors.New("it is not clear where its reasoning ends; give only the answer, and put a tag that is part of it in backticks")
)

// isMention reports whether the tag at text[start:end] is in quotes or a code span.
func isMention(text string, start, end int) bool {
	return start > 0 && end < len(text) && text[start-1] == text[end] && strings.IndexByte("`'\"", text[end]) >= 0 &&
		strings.HasPrefix(text[end:], "```") == strings.HasSuffix(text[:start], "```")
}

func closingTag(opening string) string {
	return "</" + strings.Fields(strings.Trim(opening, "<>"))[0] + ">"
}

func startsLine(text string, at int) bool {
	before := strings.TrimRight(text[:at], " \t\uFEFF")
	return before == "" || before[len(before)-1] == '\n'
}

// afterReasoning returns the offset after the tag that closes an opening one, or -1. It looks from an offset on.
func afterReasoning(text string, from int, opening string) int {
	closing := closingTag(opening)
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
	if !leadingTag().MatchString(text) {
		end, err := afterUnopenedReasoning(text, prompt)
		if end == 0 {
			return text, err
		}
		text = strings.TrimSpace(text[end:])
	}
	// A document may itself start with such a tag.
	opening, own := leadingTag().FindString(text), leadingTag().FindString(firstLine(prompt))
	for opening != "" && (own == "" || closingTag(own) != closingTag(opening)) {
		end := afterReasoning(text, 0, opening)
		if end < 0 {
			return "", nil
		}
		text = strings.TrimSpace(text[end:])
		opening = leadingTag().FindString(text)
	}
	if end, err := afterUnopenedReasoning(text, prompt); end > 0 || err != nil || leadingBlocks(text) > max(1, leadingBlocks(prompt)) {
		return "", errUnclearProse
	}
	return text, nil
}

// leadingBlocks counts the closed blocks of reasoning that a text starts with.
func leadingBlocks(text string) (n int) {
	for ; ; n++ {
		text = strings.TrimLeft(text, " \t\r\n\uFEFF")
		opening := leadingTag().FindString(text)
		if opening == "" {
			return n
		}
		end := afterReasoning(text, 0, opening)
		if end < 0 {
			return n
		}
		text = text[end:]
	}
}

// afterUnopenedReasoning returns where reasoning ends whose opening tag the server dropped, or 0. The closing tag must be
// the first tag outside code, have a line of its own, and not come from the prompt. One that only may be such is an error.
func afterUnopenedReasoning(text, prompt string) (int, error) {
	// hidesTag is about the open code block, and hidTag about any so far.
	fence, isFirst, hidesTag, hidTag := "", true, false, false
	opened, seen := map[string]int{}, map[string]int{}
	for _, span := range tagOrFence().FindAllStringIndex(text, maxObjects) {
		start, end := span[0], span[1]
		mark := strings.TrimSpace(text[start:end])
		before, after := text[strings.LastIndexByte(text[:start], '\n')+1:start], restOfLine(text[end:])
		line := flatten(before + mark + after)
		switch {
		case fence != "" && strings.HasPrefix(mark, fence) && after == "":
			fence, hidesTag = "", false
		case hidesTag && strings.HasPrefix(mark, fence): // a new block opens, so the one with the tag was never closed
			return 0, errUnclearProse
		case fence != "":
			hidesTag = hidesTag || mark[1] == '/' && !isMention(text, start, end)
			hidTag = hidTag || hidesTag
		case mark[0] != '<':
			if !strings.Contains(after, "`") { // otherwise it is a code span
				fence = mark
			}
		case isMention(text, start, end):
		case mark[1] != '/':
			if !strings.HasSuffix(before, " ") || !strings.HasPrefix(text[end:], " ") { // otherwise a sentence names it
				opened[closingTag(mark)]++
			}
			isFirst = false
		case opened[mark] > 0:
			opened[mark]--
		case startsLine(text, start) && (strings.HasPrefix(before, "    ") || strings.HasPrefix(before, "\t")):
		case after != "" && (strings.HasSuffix(before, " ") || strings.Count(before, "`")%2 == 1): // a sentence names it
			isFirst = false
		case seen[line] < countLine(prompt, line):
			seen[line]++
			isFirst = false
		case isFirst && startsLine(text, start) && after == "" && !strings.Contains(prompt, mark):
			return end, nil
		default:
			return 0, errUnclearProse
		}
	}
	if hidTag && fence != "" { // the fences do not pair up, so the tag may be outside code
		return 0, errUnclearProse
	}
	return 0, nil
}

// countLine counts how often a text has a flattened line.
func countLine(text, line string) (n int) {
	for other := range strings.Lines(text) {
		if strings.Contains(other, "</") && flatten(other) == line {
			n++
		}
	}
	return n
}

func firstLine(text string) string { return restOfLine(strings.TrimLeft(text, " \t\r\n\uFEFF")) }

func restOfLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return strings.TrimSpace(line)
}
