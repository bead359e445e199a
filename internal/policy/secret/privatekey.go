package secret

import (
	"slices"
	"strings"
)

const (
	// minKeyLine is the shortest run of base64 that is taken for a full line of a key.
	minKeyLine = 32
	// maxGap is the most bytes from a line of a key to the next, or to a marker.
	maxGap = 400
	// minBlockLines of a key's usual width, in a diff, are taken for the middle of a key.
	minBlockLines, minWidth, maxWidth = 3, 60, 76
	// The length of base64 is a multiple of quantum.
	quantum = 4
	dashes  = "-----"
	// hunkMark ends the numbers in a hunk's header.
	hunkMark = " @@"
)

const keyKind, possibleKeyKind = "private-key", "possible-private-key"

var (
	base64Bytes   = setOf(letters + digits + "+/=")
	pemLabelBytes = setOf(letters + digits + " _-")
)

// A border is a marker, or the start of a hunk or file in a diff.
type border struct {
	start, end int
	label      string
}

func (b border) is(word string) bool { return strings.HasPrefix(b.label, word) }
func (b border) isPrivate() bool     { return strings.Contains(b.label, "PRIVATE KEY") }

// borders returns those of a text in order, and then its end.
func borders(text string) (found []border) {
	for _, at := range places(text, dashes) {
		if label, end := marker(text, at); strings.HasPrefix(label, "BEGIN") || strings.HasPrefix(label, "END") {
			found = append(found, border{at, end, label})
		}
	}
	for _, word := range []string{hunkMark, "diff --git "} {
		for _, at := range places(text, word) {
			found = append(found, border{at, at + len(word), word})
		}
	}
	slices.SortFunc(found, func(a, b border) int { return a.start - b.start })
	return append(found, border{start: len(text), end: len(text)})
}

// privateKeys finds the lines of armoured private keys: each block of base64 within reach of a key's marker,
// and in a diff each that does not say what it is. That might be a certificate, but hiding one costs a reviewer nothing.
// Each line is a span of its own, so that whatever is around it stays: a diff's prefix, a line number, or quotes.
func privateKeys(text string) (spans []span) {
	var before border
	inDiff, isPublic := false, false
	keyReach := -1 // a block that starts up to here continues a private key
	for _, after := range borders(text) {
		from, to := min(before.end, after.start), after.start
		endsKey := after.is("END") && after.isPrivate()
		var lines []span
		if from <= keyReach || endsKey || before.isPrivate() || after.isPrivate() || inDiff && hasWideRun(text[from:to]) {
			for _, b := range blocks(text, from, to) {
				isFirst, isLast := b.lines[0].start <= from+maxGap, b.lines[len(b.lines)-1].end >= to-maxGap
				// Code may keep a key's body beside its markers, and join them later.
				isBeside := (isFirst && before.isPrivate() || isLast && after.isPrivate()) &&
					(b.wide > 0 || slices.ContainsFunc(b.lines, func(line span) bool { return len(line.decoded) > maxWidth }))
				switch {
				case b.lines[0].start <= keyReach || isLast && endsKey || isBeside:
					lines, keyReach = append(lines, b.as(keyKind)...), b.lines[len(b.lines)-1].end+maxGap
				case inDiff && b.wide >= minBlockLines && (!isFirst || !isPublic) && (!isLast || !after.is("END")):
					lines = append(lines, b.as(possibleKeyKind)...)
				}
			}
		}
		if endsKey {
			lines = append(lines, lastLines(text, from, to, len(lines) > 0)...)
		}
		if spans = append(spans, lines...); before.is(hunkMark) {
			spans = append(spans, headingLine(text, from, to)...)
		}
		if after.is("BEGIN") && after.isPrivate() {
			keyReach = after.end + maxGap
		} else if after.is("BEGIN") || after.is("END") {
			keyReach = -1
		}
		// A marker in a hunk's heading may be far above the hunk.
		isPublic = after.is("BEGIN") && (!before.is(hunkMark) || strings.Contains(text[from:to], "\n") || strings.Contains(text[from:to], `\n`))
		before, inDiff = after, inDiff || after.is(hunkMark)
	}
	return spans
}

// EndsInKey reports whether text stops inside an armoured private key. The lines that follow
// cannot be recognised without it.
func EndsInKey(text string) bool {
	// longestKey ends the wait after a marker that is only quoted, unless lines of a key are still arriving.
	const longestKey = 16 << 10
	at := strings.LastIndex(text, dashes+"BEGIN")
	if at < 0 || len(text)-at > longestKey && !hasWideRun(text[len(text)-maxGap:]) {
		return false
	}
	label, end := marker(text, at)
	return strings.Contains(label, "PRIVATE KEY") && !strings.Contains(text[end:], dashes+"END")
}

// marker reads -----LABEL----- at the given place, or returns "".
func marker(text string, at int) (label string, end int) {
	const maxLabel = 100
	if !strings.HasPrefix(text[at:], dashes) {
		return "", at
	}
	start := at + len(dashes)
	label, _, closed := strings.Cut(text[start:pemLabelBytes.skip(text, start, maxLabel)], dashes)
	if !closed || label == "" || label[0] == '-' {
		return "", at
	}
	return strings.ToUpper(label), start + len(label) + len(dashes)
}
