package secret

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

// A span is the place of a secret in a text.
type span struct {
	start, end int
	kind       string
	// follows marks all but one piece of a secret, which are no further secrets.
	follows bool
	// onlyHere marks a value that is not hidden where else it occurs.
	onlyHere bool
	// user is that of the login which holds the secret, if any.
	user string
	// decoded is the secret, if the text spells it with escapes.
	decoded string
}

func (sp span) value(text string) string { return cmp.Or(sp.decoded, text[sp.start:sp.end]) }

func byPlace(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end) }

func placeholderPlaces(text string) [][]int {
	if !strings.Contains(text, placeholderStart) {
		return nil
	}
	return placeholderPattern().FindAllStringIndex(text, -1)
}

func endingAfter(places [][]int, at int) [][]int {
	return places[sort.Search(len(places), func(i int) bool { return places[i][1] > at }):]
}

// disjoint sorts spans, joins those that overlap and cuts the placeholders out of them.
// Of two with the same place, the first is kept.
func disjoint(text string, spans []span) (pieces []span) {
	if len(spans) == 0 {
		return nil
	}
	slices.SortStableFunc(spans, byPlace)
	joined := spans[:1]
	for _, sp := range spans[1:] {
		if last := &joined[len(joined)-1]; sp.start >= last.end {
			joined = append(joined, sp)
		} else if sp.end > last.end {
			last.end, last.decoded = sp.end, ""
		}
	}
	taken := placeholderPlaces(text)
	for _, sp := range joined {
		for next := endingAfter(taken, sp.start); len(next) > 0 && next[0][0] < sp.end; next = next[1:] {
			if sp.start < next[0][0] {
				pieces = append(pieces, span{start: sp.start, end: next[0][0], kind: sp.kind, follows: sp.follows})
				sp.follows = true
			}
			sp.start, sp.decoded = next[0][1], ""
		}
		if sp.start < sp.end {
			pieces = append(pieces, sp)
		}
	}
	return pieces
}
