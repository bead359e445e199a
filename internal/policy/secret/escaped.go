package secret

import (
	"strconv"
	"strings"
	"unicode/utf16"

	"example.com/prr/internal/base/lazy"
	"example.com/prr/internal/base/plaintext"
)

// maxEscaping is how many layers of escapes are seen through: a reply's JSON, code that it quotes, and JSON in that code.
const maxEscaping = 3

// restOfColour matches what follows the escape character in a terminal's control sequence.
var restOfColour = lazy.Regexp(`\A\[[0-?]*[@-Z^-~]`)

// inEscapes finds the secrets that show only once JSON's escapes are decoded, as in "key = \"...\"".
// find looks for them in a decoded line.
func inEscapes(text string, layers int, find finder) []span {
	var spans []span
	for from := 0; layers > 0; {
		i := strings.IndexByte(text[from:], '\\')
		if i < 0 {
			break
		}
		start := from + strings.LastIndexByte(text[from:from+i], '\n') + 1
		line, _, _ := strings.Cut(text[start:], "\n")
		from = start + len(line)
		decoded, origin := unescape(line)
		if len(decoded) == len(line) {
			continue
		}
		for _, sp := range append(inEscapes(decoded, layers-1, find), find(decoded)...) {
			sp.decoded = sp.value(decoded)
			last := int(origin[sp.end-1])
			_, width := nextPiece(line[last:])
			sp.start, sp.end = start+int(origin[sp.start]), start+last+width
			spans = append(spans, sp)
		}
	}
	return spans
}

// unescape decodes a line, and gives the place in it of each decoded byte and of the end. A bare quote
// becomes a line feed, so that no secret runs from one string into the next.
func unescape(line string) (string, []int32) {
	decoded, origin := make([]byte, 0, len(line)), make([]int32, 0, len(line)+1)
	for at := 0; at < len(line); {
		piece, width := nextPiece(line[at:])
		decoded = append(decoded, piece...)
		for range len(piece) {
			origin = append(origin, int32(at))
		}
		at += width
	}
	return string(decoded), append(origin, int32(len(line)))
}

// nextPiece decodes the byte or the escape that text starts with.
func nextPiece(text string) (piece string, width int) {
	const escapes, meanings, unicodeWidth = `"\/nrt`, "\"\\/\n\r\t", len(`\u0000`)
	switch {
	case text[0] == '"':
		return "\n", 1
	case text[0] != '\\' || len(text) == 1:
	case strings.IndexByte(escapes, text[1]) >= 0:
		i := strings.IndexByte(escapes, text[1])
		return meanings[i : i+1], 2
	case text[1] == 'b' || text[1] == 'f':
		return "", 2
	case text[1] == 'u' && len(text) >= unicodeWidth:
		code, err := strconv.ParseUint(text[2:unicodeWidth], 16, 16)
		if err != nil {
			break
		}
		if next := text[unicodeWidth:]; utf16.IsSurrogate(rune(code)) && len(next) >= unicodeWidth && strings.HasPrefix(next, `\u`) {
			if low, err := strconv.ParseUint(next[2:unicodeWidth], 16, 16); err == nil && utf16.IsSurrogate(rune(low)) {
				return string(utf16.DecodeRune(rune(code), rune(low))), 2 * unicodeWidth
			}
		}
		// Reports leave these out, which would join the halves of a secret.
		if code == '\x1b' {
			return "", unicodeWidth + len(restOfColour().FindString(text[unicodeWidth:]))
		}
		if code == shownNUL || code != '\r' && plaintext.Printable(string(rune(code))) == "" {
			return "", unicodeWidth
		}
		return string(rune(code)), unicodeWidth
	}
	return text[:1], 1
}
