package filetext

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"
)

// Text returns the content as plain UTF-8, and a warning if some of it could not be read. Contents
// give the same text only if they differ in nothing but their encoding and their line endings, or if one
// spells out what stands for a byte of the other.
func (c Content) Text() (text, warning string) {
	text, _ = decode(c.Data)
	text = strings.ReplaceAll(text, "\r\n", "\n")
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

// decode returns the text after a byte order mark, and the mark. Invalid bytes and line endings stay.
func decode(data []byte) (text, mark string) {
	if rest, ok := bytes.CutPrefix(data, []byte("\uFEFF")); ok {
		return string(rest), "\uFEFF"
	}
	for mark, order := range map[string]textunicode.Endianness{"\xff\xfe": textunicode.LittleEndian, "\xfe\xff": textunicode.BigEndian} {
		if units, ok := bytes.CutPrefix(data, []byte(mark)); ok && !isASCIIInDisguise(units) {
			// The decoder replaces what it cannot read, which would make different contents look alike.
			if decoded, _ := textunicode.UTF16(order, textunicode.IgnoreBOM).NewDecoder().Bytes(units); !bytes.ContainsRune(decoded, utf8.RuneError) {
				return string(decoded), mark
			}
		}
	}
	return string(data), ""
}

var asciiWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[a-z]{2}[\s/$]`) })

// isASCIIInDisguise reports whether what UTF-16 would turn into characters beyond Latin is, byte by
// byte, maybe a script. A shell runs such a file, while its reader sees nonsense. Chinese and
// Japanese have many bytes that are ASCII by chance, but few that are small letters.
func isASCIIInDisguise(units []byte) bool {
	const fewest = 6
	// In UTF-16 every space and line end has a NUL byte.
	if len(units) > 0 && bytes.IndexByte(units, 0) < 0 {
		return true
	}
	var wide []byte
	for ; len(units) >= 2; units = units[2:] {
		if units[0] != 0 && units[1] != 0 {
			wide = append(wide, units[:2]...)
		}
	}
	ascii, small := 0, 0
	for _, c := range wide {
		if c < utf8.RuneSelf {
			ascii++
		}
		if 'a' <= c && c <= 'z' {
			small++
		}
	}
	return len(wide) >= fewest && ascii*5 >= len(wide)*4 && small*3 >= len(wide) && asciiWord().Match(wide)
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
	oldText, oldMark := decode(before.Data)
	newText, newMark := decode(after.Data)
	oldLines := endings(oldText)
	for line, used := range endings(newText) {
		if earlier, kept := oldLines[line]; kept && earlier != used {
			return true
		}
	}
	return oldMark != newMark || strings.Contains(oldText, "\r\n") != strings.Contains(newText, "\r\n")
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
