package yamlfile

import (
	"strconv"
	"unicode/utf8"

	"example.com/prr/schema"
)

// Locate returns the place in its file of a byte offset in a scalar's value. For a value that is
// not spelt out there, such as a default, it returns the scalar's own place.
func Locate(files map[string]string, scalar schema.Expr, offset int) schema.Pos {
	text, known := files[scalar.Pos.File]
	if !known || scalar.Pos.Line == 0 {
		return scalar.Pos
	}
	src := newSource(scalar.Pos.File, text)
	offset = min(max(offset, 0), len(scalar.Source))
	if text == scalar.Source {
		return src.pos(utf8.RuneCountInString(text[:offset]))
	}
	// Every style of scalar changes only white space and escapes, so the other characters pair up.
	reader := newScalarReader(src, src.index(scalar.Pos.Line, scalar.Pos.Column))
	for i, want := range scalar.Source {
		if isSpace(want) {
			if i >= offset {
				break
			}
			continue
		}
		got, at := reader.visible()
		if got != want {
			return scalar.Pos
		}
		if i >= offset {
			return src.pos(at)
		}
	}
	return src.pos(reader.next)
}

// scalarReader yields the characters of a scalar from the way that it is written.
type scalarReader struct {
	src   *source
	quote rune
	next  int
}

func newScalarReader(src *source, start int) *scalarReader {
	switch first := src.at(start); first {
	case '"', '\'':
		return &scalarReader{src: src, quote: first, next: start + 1}
	case '|', '>':
		return &scalarReader{src: src, next: src.lineEnd(start)}
	}
	return &scalarReader{src: src, next: start}
}

// visible returns the next character that is not white space, and its index.
func (r *scalarReader) visible() (char rune, at int) {
	for r.next < len(r.src.chars) {
		at = r.next
		char, width := r.src.at(at), 1
		if char == '\'' && r.quote == '\'' {
			width = 2
		} else if char == '\\' && r.quote == '"' {
			char, width = r.escape(at)
		}
		r.next = min(at+width, len(r.src.chars))
		if !isSpace(char) {
			return char, at
		}
	}
	return utf8.RuneError, r.next
}

// escape returns the character that a backslash begins, and how many it takes to write.
func (r *scalarReader) escape(at int) (char rune, width int) {
	letter := r.src.at(at + 1)
	if digits := map[rune]int{'x': 2, 'u': 4, 'U': 8}[letter]; digits > 0 {
		code, _ := strconv.ParseInt(r.src.rest(at+2, digits), 16, 32)
		return rune(code), 2 + digits
	}
	named := map[rune]rune{
		'0': 0, 'a': '\a', 'b': '\b', 't': '\t', 'n': '\n', 'v': '\v', 'f': '\f', 'r': '\r',
		'e': '\x1b', 'N': '\u0085', '_': '\u00a0', 'L': '\u2028', 'P': '\u2029',
	}
	if char, ok := named[letter]; ok {
		return char, 2
	}
	return letter, 2
}
