package anchor

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"example.com/prr/internal/repo/patch"
	"example.com/prr/schema"
)

// maxInserted is how many lines may come between a line and a neighbour that still vouches for it.
const maxInserted = 3

// Through returns the number that a line has after a file's hunks. If they remove it, kept is
// false and the number is that of what took its place.
func Through(line int, hunks []patch.Hunk) (number int, kept bool) {
	shift := 0
	for _, h := range hunks {
		for _, l := range h.Lines {
			switch {
			case l.Op == patch.Added:
				shift = l.New + 1 - l.Old
			case l.Old > line:
				return line + shift, true
			case l.Old == line:
				return l.New, l.Op == patch.Kept
			case l.Op == patch.Removed:
				shift = l.New - l.Old - 1
			default:
				shift = l.New - l.Old
			}
		}
	}
	return line + shift, true
}

// Occurrence is Find, but does not take the same line written elsewhere for the finding's own:
// a line that has moved must still have one of its neighbours.
func Occurrence(f schema.Finding, lines map[int]string) (int, bool) {
	number, found := Find(f, lines)
	known, same := knownLines(f)
	delete(known, 0)
	if !found || number == f.Line || !slices.ContainsFunc(slices.Collect(maps.Values(known)), hasWords) {
		return number, found
	}
	for distance, want := range known {
		// Lines may have been put in between.
		for at := distance; hasWords(want) && max(at-distance, distance-at) <= maxInserted; at += cmp.Compare(distance, 0) {
			if text, ok := lines[number+at]; ok && same(squeeze(text), want) {
				return number, true
			}
		}
	}
	return 0, false
}

// Gap returns where a finding's line was before it was edited, going by its neighbours alone.
func Gap(f schema.Finding, lines map[int]string) (int, bool) {
	known, same := knownLines(f)
	delete(known, 0)
	best, most, tied := 0, 0, false
	for number := range lines {
		switch points := evidence(known, lines, number, same); {
		case points > most:
			best, most, tied = number, points, false
		case points == most:
			tied = true
		}
	}
	if most > 0 && evidence(known, lines, f.Line, same) == most {
		return f.Line, true
	}
	return best, most >= distinctive/2 && !tied
}

// Intact reports whether all the lines that a finding cites are as they were, starting at first.
func Intact(f schema.Finding, lines map[int]string, first int) bool {
	for _, line := range f.Code {
		if text, ok := lines[first+line.Number-f.Line]; line.Cited && (!ok || !isLine(squeeze(text), squeeze(line.Text))) {
			return false
		}
	}
	return true
}

// Count returns how many of the lines read as a recorded line does.
func Count(recorded string, lines map[int]string) (count int) {
	recorded = squeeze(recorded)
	for _, text := range lines {
		if isLine(squeeze(text), recorded) {
			count++
		}
	}
	return count
}

func hasWords(recorded string) bool {
	return strings.ContainsFunc(visible(recorded), func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}
