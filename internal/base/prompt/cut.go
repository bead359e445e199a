package prompt

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"example.com/prr/internal/base/plaintext"
)

// End is the end of a text that Cut keeps.
type End string

// The ends of a text.
const (
	Head End = "head"
	Tail End = "tail"
)

// Cut keeps at most limit characters of a text. It cuts at a paragraph, else at a sentence, else
// between characters, and adds a line that says how much is missing.
func Cut(text string, limit int, keep End) (string, bool) {
	total := utf8.RuneCountInString(text)
	if total <= limit {
		return text, false
	}
	var kept string
	if keep == Tail {
		kept = fromBoundary(text[plaintext.ByteOffset(text, total-limit):])
	} else {
		kept = toBoundary(text[:plaintext.ByteOffset(text, max(limit, 0))])
	}
	note := fmt.Sprintf("[truncated: %d of %d characters left out]", total-utf8.RuneCountInString(kept), total)
	if keep == Tail {
		return Join(note, kept), true
	}
	return Join(kept, note), true
}

// Fit is Cut for a provider's limit, which counts bytes. It keeps the head.
func Fit(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	text, _ = Cut(text, utf8.RuneCountInString(strings.ToValidUTF8(text[:max(bytes, 0)], "")), Head)
	return text
}

// boundaries are the places to cut, best first.
var boundaries = [][]string{{"\n\n"}, {". ", "! ", "? ", "\n", "。", "！", "？"}}

// A boundary is used only if it keeps this share of what fits: a lone heading is not worth more than the text.
const leastKept = 0.25

func toBoundary(text string) string {
	for _, marks := range boundaries {
		end := 0
		for _, mark := range marks {
			if i := strings.LastIndex(text, mark); i >= 0 {
				end = max(end, i+len(mark))
			}
		}
		if float64(end) >= leastKept*float64(len(text)) {
			return strings.TrimRight(text[:end], " \n")
		}
	}
	return text
}

func fromBoundary(text string) string {
	for _, marks := range boundaries {
		start := len(text)
		for _, mark := range marks {
			if i := strings.Index(text, mark); i >= 0 {
				start = min(start, i+len(mark))
			}
		}
		if float64(len(text)-start) >= leastKept*float64(len(text)) {
			return text[start:]
		}
	}
	return text
}
