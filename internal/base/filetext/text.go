package filetext

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const littleEndian, bigEndian = "\xff\xfe", "\xfe\xff"

// Text returns the content as plain UTF-8, and a warning if some of it could not be read. Contents
// give the same text only if they differ in nothing but their encoding and their line endings, or if one
// spells out what stands for a byte of the other.
func (c Content) Text() (text, warning string) {
	text = strings.ReplaceAll(decode(c.Data), "\r\n", "\n")
	switch {
	case strings.Contains(text, "\x00"):
		warning = "has NUL bytes, shown as ␀; if it is UTF-16, save it with a byte order mark"
	case !utf8.ValidString(text):
		warning = "has bytes that are not valid text, each shown as \uFFFD and its value; save it as UTF-8"
	case !strings.Contains(text, "\n") && strings.Contains(strings.TrimSpace(text), "\r"):
		warning = "ends its lines with CR alone, so it counts as one line; save it with LF or CRLF"
	}
	return spellInvalid(strings.ReplaceAll(text, "\x00", "␀")), warning
}

// decode returns the text after a byte order mark. Line endings, and bytes that are not valid UTF-8, stay.
func decode(data []byte) string {
	text, _, _ := transform.Bytes(textunicode.BOMOverride(transform.Nop), data) // it never fails
	return string(text)
}

// markOf returns the byte order mark that data starts with, if any.
func markOf(data []byte) string {
	for _, mark := range []string{"\uFEFF", littleEndian, bigEndian} {
		if bytes.HasPrefix(data, []byte(mark)) {
			return mark
		}
	}
	return ""
}

func spellInvalid(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	var b strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		b.WriteRune(r)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&b, "%X", text[0])
		}
		text = text[size:]
	}
	return b.String()
}

// Recoded reports whether two versions of a text differ in their encoding or their line endings.
func Recoded(before, after Content) bool {
	oldText, newText := decode(before.Data), decode(after.Data)
	oldLines := endings(oldText)
	for line, used := range endings(newText) {
		if earlier, kept := oldLines[line]; kept && earlier != used {
			return true
		}
	}
	return markOf(before.Data) != markOf(after.Data) || strings.Contains(oldText, "\r\n") != strings.Contains(newText, "\r\n")
}

type lineEndings struct{ lf, crlf bool }

// endings returns the endings that each distinct line has.
func endings(text string) map[string]lineEndings {
	byLine := map[string]lineEndings{}
	for line := range strings.Lines(text) {
		line, ended := strings.CutSuffix(line, "\n")
		line, crlf := strings.CutSuffix(line, "\r")
		if ended {
			used := byLine[line]
			byLine[line] = lineEndings{used.lf || !crlf, used.crlf || crlf}
		}
	}
	return byLine
}
