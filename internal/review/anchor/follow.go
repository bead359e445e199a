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
			case l.Old > line:
				return line + shift, true
			case l.Op == patch.Added:
				shift = l.New + 1 - l.Old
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

// Occurrence is Find for screened lines, and does not take the same line written elsewhere for the finding's own:
// the line must still have half of its neighbours, and no other place may have those and more.
func Occurrence(f schema.Finding, lines map[int]string) (int, bool) {
	number, found := find(f, lines, isLine)
	known, same := knownLines(f, isLine)
	maps.DeleteFunc(known, func(distance int, text string) bool { return distance == 0 || !hasWords(text) })
	if !found || len(known) == 0 {
		return number, found
	}
	squeezed := make(map[int]string, len(lines))
	for n, text := range lines {
		squeezed[n] = squeeze(text)
	}
	// has reports whether a line has the neighbour of some distance. Lines may have been put in between, or taken out.
	has := func(line, distance int) bool {
		step := cmp.Compare(distance, 0)
		for at := step; at*step <= distance*step+maxInserted; at += step {
			if text, ok := squeezed[line+at]; ok && same(text, known[distance]) {
				return true
			}
		}
		return false
	}
	var kept, lost []int
	for distance := range known {
		if has(number, distance) {
			kept = append(kept, distance)
		} else {
			lost = append(lost, distance)
		}
	}
	if len(kept) < len(lost) {
		return 0, false
	}
	for other := range lines {
		// Where the line was deleted, those above it are one closer.
		hasThere := func(distance int) bool { return has(other, distance) || distance < 0 && has(other+1, distance) }
		lacksThere := func(distance int) bool { return !hasThere(distance) }
		if max(other-number, number-other) > maxInserted && slices.ContainsFunc(lost, hasThere) && !slices.ContainsFunc(kept, lacksThere) {
			return 0, false
		}
	}
	return number, true
}

// Gap returns where a finding's line was before it was edited, going by its neighbours alone.
func Gap(f schema.Finding, lines map[int]string) (int, bool) {
	known, same := knownLines(f, isLine)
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

// Reads reports whether a line reads as a recorded one does.
func Reads(line, recorded string) bool { return isLine(squeeze(line), squeeze(recorded)) }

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
