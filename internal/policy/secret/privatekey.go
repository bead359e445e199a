package secret

import (
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
)

const (
	// minKeyLine is the shortest run of base64 that is taken for a full line of a key.
	minKeyLine = 32
	// maxHeaderWords may stand before a key's first line, as in "Proc-Type: 4,ENCRYPTED", and
	// maxStrayWords between two lines, as in source code that builds the key.
	maxHeaderWords, maxStrayWords = 24, 4
	// maxGap is the most bytes between two lines of a key, and maxKeyLines the most lines.
	maxGap, maxKeyLines = 400, 1000
	// minBlockLines of the usual width, at the very start of a hunk, are taken for the middle of a key.
	minBlockLines = 3
	// The length of base64 is a multiple of quantum.
	quantum = 4
	dashes  = "-----"
)

var (
	base64Bytes   = setOf(letters + digits + "+/=")
	pemLabelBytes = setOf(letters + digits + " _-")
)

// privateKeys finds the lines of armoured private keys. Each line is a span of its own, so that
// whatever is around it stays: the prefix in a diff, a line number, or the quotes of source code.
// A hunk may show a key's start, its end or only its middle.
func privateKeys(text string) []span {
	var spans []span
	covered := 0
	for from := 0; ; {
		i := strings.Index(text[from:], dashes)
		if i < 0 {
			return append(spans, keyMiddles(text)...)
		}
		at := from + i
		label, end := marker(text, at)
		from = max(end, at+1)
		switch {
		case !strings.Contains(label, "PRIVATE KEY"):
		case strings.HasPrefix(label, "BEGIN"):
			var lines []span
			lines, covered = keyLines(text, end)
			spans = append(spans, lines...)
		case strings.HasPrefix(label, "END"):
			spans = append(spans, keyEnd(text[:at], covered)...)
			spans = append(spans, lastLine(text[:at], len(spans) > 0)...)
			covered = max(covered, end)
		}
	}
}

// EndsInKey reports whether text stops inside an armoured private key. The lines that follow
// cannot be recognised without it.
func EndsInKey(text string) bool {
	// longestKey is ample for the largest keys, and ends the wait after a marker that is only quoted.
	const longestKey = 16 << 10
	at := strings.LastIndex(text, dashes+"BEGIN")
	if at < 0 || len(text)-at > longestKey {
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

// keyLines collects lines from the given place until a marker or too many other words, and says where it stopped.
func keyLines(text string, from int) (lines []span, stop int) {
	afterFullLine, patience := false, maxHeaderWords
	for patience >= 0 && len(lines) < maxKeyLines {
		word, start, end := nextWord(text, from)
		if start == end {
			return lines, start
		}
		full := len(word) >= minKeyLine && (len(lines) > 0 || isKeyLine(word))
		// A short line may also be a string of its own, or replace the short line before it.
		setApart := len(lines) > 0 && len(word)%quantum == 0 &&
			(strings.IndexByte(`"'`, text[start-1]) >= 0 || text[lines[len(lines)-1].end:start] == "\n+")
		if full || (afterFullLine || setApart) && endsLine(text[end:]) {
			lines = append(lines, span{start: start, end: end, kind: "private-key", follows: len(lines) > 0, decoded: word})
			patience = maxStrayWords
		} else {
			patience--
		}
		from, afterFullLine = end, full
	}
	return lines, from
}

// isKeyLine tells a line of a key from a long name or path, which is mostly small letters.
func isKeyLine(word string) bool {
	const longestName, pathSlashes = 60, 4
	small := 0
	for _, b := range []byte(word) {
		if 'a' <= b && b <= 'z' {
			small++
		}
	}
	return len(word) > longestName && strings.Count(word, "/") < pathSlashes || len(word) >= minKeyLine && 3*small < 2*len(word)
}

// nextWord finds and decodes the next run of base64 that is not a line number. It is empty at a marker or after maxGap.
func nextWord(text string, from int) (word string, start, end int) {
	at := from
	for limit := min(len(text), from+maxGap); at < limit; {
		if label, _ := marker(text, at); label != "" {
			break
		}
		if b, width := keyByte(text[at:]); b == '+' || !base64Bytes[b] { // a leading + may be a diff's
			at += width
			continue
		}
		var run []byte
		for start = at; at < len(text) && len(run) < maxToken; {
			b, width := keyByte(text[at:])
			if !base64Bytes[b] {
				break
			}
			run, at = append(run, b), at+width
		}
		if word = string(run); strings.ContainsAny(word, letters) {
			return word, start, at
		}
	}
	return "", at, at
}

// keyByte returns the first byte of text, or the one that it spells in any layers of escapes.
func keyByte(text string) (b byte, width int) {
	if text[0] != '\\' {
		return text[0], max(1, plaintext.Unprintable(text)) // a colour code is read whole
	}
	outer := len(text) - len(strings.TrimLeft(text, `\`)) - 1
	decoded, width := nextPiece(text[outer:])
	if decoded == "" {
		return 0, outer + width
	}
	return decoded[0], outer + width
}

func endsLine(rest string) bool {
	rest = strings.TrimLeft(rest[:min(len(rest), maxGap)], " \t")
	return rest == "" || strings.IndexByte("\r\n\\\"'`", rest[0]) >= 0 || strings.HasPrefix(rest, dashes)
}

// keyEnd finds the lines before an END marker whose BEGIN is out of sight. text stops at the marker.
func keyEnd(text string, floor int) []span {
	// The marker's own line, a checksum and the key's last line are short.
	const shortLines = 3
	from := len(text)
	for n, short, end := 0, 0, len(text); n < maxKeyLines && end > floor; n++ {
		start := max(floor, end-maxToken)
		start += strings.LastIndexByte(text[start:end], '\n') + 1
		if isKeyLine(longestWord(text[start:end])) {
			from, short = start, 0
		} else if short++; short > shortLines {
			break
		}
		end = start - 1
	}
	var lines []span
	for from < len(text) {
		more, stop := keyLines(text, from)
		lines, from = append(lines, more...), max(stop, from+1)
	}
	return lines
}

// lastLine finds a key's short last line by its place alone: it ends the line before an END marker,
// or stands right before that. text stops at the marker.
func lastLine(text string, follows bool) (lines []span) {
	from := max(0, len(text)-maxGap)
	own := max(0, strings.LastIndexByte(text[from:], '\n'))
	from += strings.LastIndexByte(strings.TrimRight(text[from:from+own], " \t+-\r\n"), '\n') + 1
	for {
		word, start, end := nextWord(text, from)
		if start == end {
			return lines
		}
		if couldEndKey(word) && endsLine(text[end:]) {
			lines = append(lines, span{start: start, end: end, kind: "private-key", follows: follows, decoded: word})
		}
		from = end
	}
}

// couldEndKey reports whether a run of base64 is whole, and neither a name nor the start of an assignment.
func couldEndKey(word string) bool {
	return len(word)%quantum == 0 && !identifierPattern().MatchString(strings.TrimSuffix(word, "="))
}

func longestWord(line string) string {
	longest := ""
	for at := 0; at < len(line); {
		end := base64Bytes.skip(line, at, len(line))
		if end-at > len(longest) {
			longest = line[at:end]
		}
		at = end + 1
	}
	return longest
}

// keyMiddles finds the hunks whose heading or opening is armoured base64, and that never say what it is.
// It might be a certificate, but hiding that costs a reviewer nothing.
func keyMiddles(text string) []span {
	var spans []span
	for from := 0; ; {
		i := strings.Index(text[from:], " @@")
		if i < 0 {
			return spans
		}
		from += i + len(" @@")
		opening := text[from:min(len(text), from+maxGap*minBlockLines)]
		// Git repeats an earlier line in the hunk's header, however far above the hunk that is.
		heading, _, _ := strings.Cut(opening, "\n")
		var lines []span
		if word := longestWord(heading); " "+word == strings.TrimRight(heading, "\r") && word != strings.ToLower(word) && (isKeyLine(word) || couldEndKey(word)) {
			lines = []span{{start: from + 1, end: from + 1 + len(word)}}
		}
		if opensInBlock(opening) {
			hunk, _, _ := strings.Cut(text[from:], "\n@@ ")
			inHeading, _ := keyLines(text[:from+len(heading)], from)
			body, stop := keyLines(text[:from+len(hunk)], from+len(heading))
			if label, _ := marker(text, stop); !strings.HasPrefix(label, "END") || strings.Contains(label, "PRIVATE KEY") {
				lines = slices.Concat(lines, inHeading, body)
			}
			from = stop
		}
		for i, line := range lines {
			line.kind, line.follows = "possible-private-key", i > 0
			spans = append(spans, line)
		}
	}
}

func opensInBlock(hunk string) bool {
	const pemWidth, openSSHWidth = 64, 70
	_, rest, _ := strings.Cut(hunk, "\n")
	for range minBlockLines {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		line = longestWord(line[min(1, len(line)):])
		if len(line) != pemWidth && len(line) != openSSHWidth || line == strings.ToLower(line) || line == strings.ToUpper(line) {
			return false
		}
	}
	return true
}
