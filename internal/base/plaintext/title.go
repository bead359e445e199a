package plaintext

import (
	"math"
	"strings"
	"unicode"
)

// Title is Line for a text that is yet to be screened. It drops a word rather than cut it, since
// most of a secret is no longer recognised as one.
func Title(text string, limit int) string {
	if enough := 8 * limit; len(text) > enough {
		text = withoutLastWord(strings.ToValidUTF8(text[:enough], ""))
	}
	line := []rune(Line(text, math.MaxInt))
	if len(line) > limit {
		return withoutLastWord(string(line[:limit-1]))
	}
	return string(line)
}

func withoutLastWord(text string) string {
	return strings.TrimRightFunc(text, func(r rune) bool {
		// These scripts put no spaces between words.
		return !unicode.IsSpace(r) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
	}) + "…"
}
