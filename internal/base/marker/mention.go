package marker

import (
	"strings"
	"unicode"

	"example.com/prr/internal/base/lazy"
)

// The words of a line that only counts or explains markers. It needs a deciding one, or else a number and no filler.
const (
	decidingWords = " marker markers mark marks means disagreements ambiguities "
	tallyWords    = " count counts total remaining "
	fillerWords   = " a all an and are between differ disagreement doubt ambiguity for have been is left no none of open or question" +
		" remain remains resolved reviewers that the there use we with "
)

var (
	listNumber  = lazy.Regexp(`^\s*\d+[.)] `)
	placeholder = lazy.Regexp(`^(?:<[^>]*>|\.\.\.|…)$`)
	legendLine  = lazy.Regexp(`(?i)^\W*` + legendWords + `[*_]*:[*_ ]*\[C[^?]*$`)
)

// isMention reports whether a marker is being talked about rather than used. A missed note ends a review
// early and a false one only costs a pass, so the words beside a marker never excuse it, only its whole line.
func isMention(text string, m mark) bool {
	start, end := lineStart(text, m.start), lineEnd(text, m.end)
	before, after, line := text[start:m.start], text[m.end:end], text[start:end]
	struckOut := strings.Count(before, "~~")%2 == 1 && strings.Contains(after, "~~")
	return struckOut || legendLine().MatchString(line) || placeholder().MatchString(m.reason) ||
		m.reason == "" && (inQuotes(before, after) || isAboutMarkers(line))
}

func inQuotes(before, after string) bool {
	for _, pair := range [...][2]string{{`"`, `"`}, {`'`, `'`}, {"“", "”"}, {"<code>", "</code>"}} {
		if strings.HasSuffix(before, pair[0]) && strings.HasPrefix(after, pair[1]) {
			return true
		}
	}
	return false
}

// isAboutMarkers reports whether a line only counts or defines markers, as "[CLARIFY]: 2 remaining" does.
func isAboutMarkers(line string) bool {
	if strings.Contains(line, "?") || strings.HasSuffix(strings.TrimRight(line, "*_ "), ":") {
		return false
	}
	line = strings.ReplaceAll(listNumber().ReplaceAllString(line, ""), "=", " means ")
	var markers, numbers, deciding, fillers int
	for word := range strings.FieldsFuncSeq(line, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }) {
		switch spaced := " " + strings.ToLower(word) + " "; {
		case word == kinds[0], word == kinds[1]:
			markers++
		case strings.Trim(word, "0123456789") == "":
			numbers++
		case strings.Contains(decidingWords, spaced):
			deciding++
		case strings.Contains(fillerWords, spaced):
			fillers++
		case !strings.Contains(tallyWords, spaced):
			return false
		}
	}
	return numbers <= markers && (deciding > 0 || numbers > 0 && fillers == 0)
}
