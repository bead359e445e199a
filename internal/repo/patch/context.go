package patch

import "strings"

// spareContext is how many bytes of extra context a whole diff may have, shared among its files.
// It lets a small change come with most of its function.
const spareContext = 24 << 10

// WidestContext is how many unchanged lines to ask git for, on each side of a change, for Proportion to trim.
const WidestContext = 60

// Proportion trims the hunks of one file, out of so many, to the widest context that keeps them
// within twice their usual size plus the file's share of spareContext. At each width it first tries
// to go on to the end of the function.
func Proportion(text string, files int) string {
	text = WithoutCutWords(text)
	if !strings.Contains(text, "\n ") {
		return text // no context, as in a new file
	}
	hunks := Hunks(text)
	usual := trim(hunks, UsualContext, Hunk.Distances)
	limit := 2*size(usual) + spareContext/max(files, 1)
	for _, context := range []int{20, 12, 6} {
		for _, measure := range []func(Hunk) []int{Hunk.distancesOutsideFunctions, Hunk.Distances} {
			switch trimmed := trim(hunks, context, measure); {
			case size(trimmed) > limit:
			case size(trimmed) == size(hunks):
				return text
			default:
				return format(trimmed)
			}
		}
	}
	return format(usual)
}

// distancesOutsideFunctions is Distances, but with 0 for the lines from a change to the end of its
// function, if the hunk reaches that far.
func (h Hunk) distancesOutsideFunctions() []int {
	distances := h.Distances()
	// Lines from start to just before end are the rest of a changed function, as far as it has been read.
	inFunction, start, end := h.Heading != "", -1, -1
	for i, line := range h.Lines {
		if line.Op != Removed && IsHeading(line.Text) {
			if start >= 0 {
				clear(distances[start:end])
			}
			inFunction, start = true, -1
		}
		if line.Op != Kept && inFunction && start < 0 {
			start, end = i, i
		}
		// Blank lines and comments in the margin, unless more of the body follows, belong to the next function.
		if line.Text != "" && strings.ContainsAny(line.Text[:1], " \t})]") {
			end = i + 1
		}
	}
	isClosed := end > 0 && strings.IndexAny(h.Lines[end-1].Text, "})]") == 0
	if start >= 0 && (isClosed || h.Distances()[len(distances)-1] < WidestContext) { // or the file ends
		clear(distances[start:end])
	}
	return distances
}

func size(hunks []Hunk) (bytes int) {
	for _, h := range hunks {
		for _, line := range h.Lines {
			bytes += len(line.Text) + len("+\n")
		}
	}
	return bytes
}

// Around returns the text of hunks with only the wanted lines, and context lines on each side of them.
func Around(hunks []Hunk, context int, wanted func(Line) bool) string {
	var kept []Hunk
	for _, h := range hunks {
		start, end := 0, 0
		for i, line := range h.Lines {
			if !wanted(line) {
				continue
			}
			if end == 0 || i-context > end {
				start, kept = max(i-context, 0), append(kept, Hunk{Heading: h.Heading})
				for _, above := range h.Lines[:start] {
					if above.Op != Removed && IsHeading(above.Text) {
						kept[len(kept)-1].Heading = above.Text
					}
				}
			}
			end = min(i+context+1, len(h.Lines))
			kept[len(kept)-1].Lines = h.Lines[start:end]
		}
	}
	return format(kept)
}
