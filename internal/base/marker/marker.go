// Package marker finds the open [CONTESTED] and [CLARIFY] notes in a Markdown document.
package marker

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// reach is how many bytes on each side of a marker are read, so that one long line of many markers stays cheap.
const reach = 400

var kinds = [...]string{"CONTESTED", "CLARIFY"}

// Note is one open note.
type Note struct {
	// Kind is CONTESTED or CLARIFY.
	Kind string
	// Text is the note itself, from its marker to the next marker or the end of its line.
	Text string
	// Context is the note's line with the lines around it.
	Context string
	// Line counts from 1.
	Line int
}

// mark is one occurrence of a marker, which may be a note or only a mention.
type mark struct {
	kind string
	// start and end are byte offsets, brackets included.
	start, end int
	// reason is what follows the kind inside the brackets.
	reason string
}

// Count returns the number of open notes.
func Count(text string) int {
	return len(openMarks(normalize(text)))
}

// Notes returns the open notes in order. Markers in code, links, legends and tallies are not notes.
func Notes(text string) []Note {
	text = normalize(text)
	marks := openMarks(text)
	notes := make([]Note, len(marks))
	line, counted := 1, 0
	for i, m := range marks {
		line += strings.Count(text[counted:m.start], "\n")
		counted = m.start
		end := lineEnd(text, m.end)
		if i+1 < len(marks) {
			end = min(end, marks[i+1].start)
		}
		notes[i] = Note{Kind: m.kind, Text: wording(text, m, end), Context: surroundings(text, m), Line: line}
	}
	return notes
}

func normalize(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n")
}

func openMarks(text string) []mark {
	marks := findMarks(text)
	if len(marks) == 0 {
		return nil
	}
	quoted := quotedBytes([]byte(text))
	open := marks[:0]
	for _, m := range marks {
		if !quoted[m.start] && !isMention(text, m) {
			open = append(open, m)
		}
	}
	return open
}

func findMarks(text string) []mark {
	var marks []mark
	for at := 0; at < len(text); {
		next := strings.IndexByte(text[at:], '[')
		if next < 0 {
			break
		}
		at += next
		if m, ok := markAt(text, at); ok {
			marks = append(marks, m)
			at = m.end
		} else {
			at++
		}
	}
	return marks
}

func markAt(text string, start int) (mark, bool) {
	inside := strings.TrimLeft(text[start+1:], "*_")
	for _, kind := range kinds {
		rest, ok := strings.CutPrefix(inside, kind)
		if !ok {
			continue
		}
		rest = strings.TrimLeft(rest, `*_\`)
		if next, _ := utf8.DecodeRuneInString(rest); !unicode.IsLetter(next) {
			at := len(text) - len(rest)
			end := reasonEnd(text, at)
			return mark{kind: kind, start: start, end: end, reason: strings.Trim(text[at:end], `:：-–—]\* `)}, true
		}
	}
	return mark{}, false
}

// reasonEnd finds the bracket that closes a marker. One never closed ends with its paragraph or at the next marker.
func reasonEnd(text string, from int) int {
	depth := 1
	for at := from; at < len(text); at++ {
		rest := text[at:]
		switch {
		case strings.HasPrefix(rest, "\n\n"), strings.HasPrefix(rest, "["+kinds[0]), strings.HasPrefix(rest, "["+kinds[1]):
			return at
		case rest[0] == '[':
			depth++
		case rest[0] == ']':
			depth--
			if depth == 0 {
				return at + 1
			}
		}
	}
	return len(text)
}

func wording(text string, m mark, end int) string {
	rest := text[m.end:end]
	if strings.HasSuffix(text[:m.start], "*") || strings.HasSuffix(text[:m.start], "_") {
		rest = strings.TrimLeft(rest, "*_")
	}
	return text[m.start:m.end] + strings.TrimRight(rest, "*_ \t")
}

// surroundings returns a marker's line, the last line with text before it, and the next line of its paragraph.
func surroundings(text string, m mark) string {
	start, end := lineStart(text, m.start), lineEnd(text, m.end)
	if start > 0 && text[start-1] == '\n' {
		start = lineStart(text, len(strings.TrimRight(text[:start], " \t\n")))
	}
	if end < len(text) && text[end] == '\n' {
		end = lineEnd(text, end+1)
	}
	return strings.TrimSpace(text[start:end])
}

// lineStart returns where the line that holds an offset starts, looking back no further than reach.
func lineStart(text string, at int) int {
	from := max(0, at-reach)
	for from < at && !utf8.RuneStart(text[from]) {
		from++
	}
	return from + strings.LastIndexByte(text[from:at], '\n') + 1
}

// lineEnd returns where the line that holds an offset ends, looking ahead no further than reach.
func lineEnd(text string, at int) int {
	to := min(len(text), at+reach)
	if newline := strings.IndexByte(text[at:to], '\n'); newline >= 0 {
		return at + newline
	}
	for to > at && to < len(text) && !utf8.RuneStart(text[to]) {
		to--
	}
	return to
}
