package secret

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/prr/internal/base/plaintext"
)

// A finder returns the places of the secrets in a text.
type finder func(text string) []span

// A view is a text with parts left out, so that what they separate can be matched.
type view struct {
	text   strings.Builder
	pieces []piece
}

// A piece starts at one place in a view, and at another in the whole text.
type piece struct{ at, origin int }

func (v *view) keep(text string, from, to int) {
	if from < to {
		v.pieces = append(v.pieces, piece{v.text.Len(), from})
		v.text.WriteString(text[from:to])
	}
}

func (v *view) origin(at int) int {
	i, exact := slices.BinarySearchFunc(v.pieces, at, func(p piece, at int) int { return cmp.Compare(p.at, at) })
	if !exact {
		i--
	}
	return v.pieces[i].origin + at - v.pieces[i].at
}

// search returns the places in the whole text of what find sees in the view.
func (v *view) search(find finder) []span {
	text := v.text.String()
	spans := find(text)
	for i, sp := range spans {
		spans[i].decoded, spans[i].start, spans[i].end = sp.value(text), v.origin(sp.start), v.origin(sp.end-1)+1
	}
	return spans
}

// onEachSide searches a diff as the files before and after it, since a name and its value may be on different lines.
func onEachSide(text string, find finder) []span {
	const header = "@@ -"
	if !strings.HasPrefix(text, header) && !strings.Contains(text, "\n"+header) {
		return find(text)
	}
	var spans []span
	for _, otherSide := range []byte{'-', '+'} {
		var side view
		at, inHunk := 0, false
		for line := range strings.Lines(text) {
			switch {
			case !inHunk || strings.IndexByte(" +-", line[0]) < 0:
				side.keep(text, at, at+len(line))
				inHunk = strings.HasPrefix(line, header) || inHunk && strings.IndexByte("\\\r\n", line[0]) >= 0
			case line[0] != otherSide:
				side.keep(text, at+1, at+len(line))
			}
			at += len(line)
		}
		spans = append(spans, side.search(find)...)
	}
	return spans
}

// shownNUL stands for a NUL byte. UTF-16 that was not decoded has one after each letter, and a reader sees past it.
const shownNUL = '␀'

// alsoAsPrinted searches a text as it is, and without shownNUL and the colours and control characters that reports leave out.
func alsoAsPrinted(text string, find finder) []span {
	var printed view
	from := 0
	for at := 0; at < len(text); {
		if b := text[at]; ' ' <= b && b <= '~' || b == '\n' || b == '\t' || strings.HasPrefix(text[at:], "\r\n") {
			at++
			continue
		}
		r, width := utf8.DecodeRuneInString(text[at:])
		unseen := plaintext.Unprintable(text[at:])
		if r == shownNUL {
			unseen = width
		}
		if unseen > 0 {
			printed.keep(text, from, at)
			from, width = at+unseen, unseen
		}
		at += width
	}
	if from == 0 {
		return find(text)
	}
	printed.keep(text, from, len(text))
	return append(printed.search(find), find(text)...)
}
