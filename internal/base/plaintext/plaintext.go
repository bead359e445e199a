// Package plaintext turns bytes into text, makes text safe to print, and words figures and hints.
package plaintext

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode reads UTF-8, or UTF-16 with a byte order mark, and gives every line a plain line feed.
// Bytes that are not text become U+FFFD.
func Decode(data []byte) string {
	// These decoders replace what they cannot read, and never fail.
	text, _, _ := transform.Bytes(textunicode.BOMOverride(textunicode.UTF8.NewDecoder()), data)
	return strings.ReplaceAll(strings.ToValidUTF8(string(text), "\uFFFD"), "\r\n", "\n")
}

const escapePattern = `\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(\a|\x1b\\))`

var escapeSequence, leadingEscape = regexp.MustCompile(escapePattern), regexp.MustCompile(`\A` + escapePattern)

func isUnprintable(r rune) bool {
	return r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

// Unprintable returns the length of the escape or character that text starts with, if Printable removes it, or else 0.
func Unprintable(text string) int {
	r, width := utf8.DecodeRuneInString(text)
	switch {
	case r == '\x1b':
		return max(width, len(leadingEscape.FindString(text)))
	case isUnprintable(r):
		return width
	}
	return 0
}

// Printable removes terminal escapes, control characters other than tab and line feed, and the
// marks that reorder text on screen.
func Printable(text string) string {
	if strings.Contains(text, "\x1b") {
		text = escapeSequence.ReplaceAllString(text, "")
	}
	return strings.Map(func(r rune) rune {
		// Some programs take these for the end of a line, and others do not.
		if r == '\u2028' || r == '\u2029' {
			return ' '
		}
		if isUnprintable(r) {
			return -1
		}
		return r
	}, text)
}

// Line returns text as one printable line of at most limit characters.
func Line(text string, limit int) string {
	line := []rune(strings.Join(strings.Fields(Printable(text)), " "))
	if len(line) > limit {
		return string(line[:limit-1]) + "…"
	}
	return string(line)
}

// ByteOffset returns where a character starts, counting from the end if the position is negative.
func ByteOffset(text string, position int) int {
	at := 0
	if position < 0 {
		for at = len(text); position < 0 && at > 0; position++ {
			_, size := utf8.DecodeLastRuneInString(text[:at])
			at -= size
		}
		return at
	}
	for ; position > 0 && at < len(text); position-- {
		_, size := utf8.DecodeRuneInString(text[at:])
		at += size
	}
	return at
}

// Count returns "1 file" or "2 files".
func Count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
