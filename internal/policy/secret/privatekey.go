package secret

import "strings"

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
	pemLabelBytes = setOf(letters + digits + " _")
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
			lines, covered = keyLines(text, end, maxHeaderWords)
			spans = append(spans, lines...)
		case strings.HasPrefix(label, "END") && at > covered:
			spans = append(spans, keyEnd(text[:at], covered)...)
			covered = end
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
	end = pemLabelBytes.skip(text, start, maxLabel)
	if end == start || !strings.HasPrefix(text[end:], dashes) {
		return "", at
	}
	return strings.ToUpper(text[start:end]), end + len(dashes)
}

// keyLines collects lines from the given place until a marker or too many other words, and says where it stopped.
func keyLines(text string, from, patience int) (lines []span, stop int) {
	afterFullLine := false
	for patience >= 0 && len(lines) < maxKeyLines {
		start, end := nextWord(text, from)
		if start == end {
			return lines, start
		}
		full := end-start >= minKeyLine
		quoted := len(lines) > 0 && (end-start)%quantum == 0 && strings.IndexByte(`"'`, text[start-1]) >= 0
		if full || (afterFullLine || quoted) && endsLine(text[end:]) {
			lines = append(lines, span{start: start, end: end, kind: "private-key", follows: len(lines) > 0})
			patience = maxStrayWords
		} else {
			patience--
		}
		from, afterFullLine = end, full
	}
	return lines, from
}

// nextWord finds the next run of base64 that is not a line number. It is empty at a marker or after maxGap.
func nextWord(text string, from int) (start, end int) {
	at := from
	for limit := min(len(text), from+maxGap); at < limit; {
		if label, _ := marker(text, at); label != "" {
			break
		}
		switch rest := text[at:]; {
		case strings.HasPrefix(rest, `\n`), strings.HasPrefix(rest, `\r`):
			at += 2
		case rest[0] == '+' || !base64Bytes[rest[0]]: // a leading + may be a diff's
			at++
		default:
			end := base64Bytes.skip(text, at, maxToken)
			if strings.ContainsAny(text[at:end], letters) {
				return at, end
			}
			at = end
		}
	}
	return at, at
}

func endsLine(rest string) bool {
	rest = strings.TrimLeft(rest[:min(len(rest), maxGap)], " \t")
	return rest == "" || strings.IndexByte("\r\n\\\"'`-", rest[0]) >= 0
}

// keyEnd finds the lines before an END marker whose BEGIN is out of sight. text stops at the marker.
func keyEnd(text string, floor int) []span {
	// The marker's own line, a checksum and the key's last line are short.
	const shortLines = 3
	from := len(text)
	for n, end := 0, len(text); n < maxKeyLines && end > floor; n++ {
		start := max(floor, end-maxToken)
		start += strings.LastIndexByte(text[start:end], '\n') + 1
		if len(longestWord(text[start:end])) >= minKeyLine {
			from = start
		} else if n >= shortLines {
			break
		}
		end = start - 1
	}
	if from < len(text) {
		lines, _ := keyLines(text, from, maxHeaderWords)
		return lines
	}
	return lastLineOnly(text)
}

// lastLineOnly finds a key's short last line, where a hunk shows nothing before it.
func lastLineOnly(text string) []span {
	end := len(strings.TrimRight(text, " \t+-\r\n"))
	start := base64Bytes.skipBack(text, end, minKeyLine)
	before := strings.TrimRight(text[:start], " \t-")
	if start < end && text[start] == '+' {
		start++
	}
	if start == end || (end-start)%quantum != 0 || !strings.HasSuffix(before, "@@\n") {
		return nil
	}
	return []span{{start: start, end: end, kind: "private-key"}}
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

// keyMiddles finds hunks that open inside armoured base64 and never say what it is. It might be
// a certificate, but hiding that costs a reviewer nothing.
func keyMiddles(text string) []span {
	var spans []span
	for from := 0; ; {
		i := strings.Index(text[from:], " @@")
		if i < 0 {
			return spans
		}
		from += i + len(" @@")
		if !opensInBlock(text[from:min(len(text), from+maxGap*minBlockLines)]) {
			continue
		}
		// Git repeats an earlier line, which is part of the key too, in the hunk's header.
		lines, stop := keyLines(text, from, maxStrayWords)
		if label, _ := marker(text, stop); !strings.HasPrefix(label, "END") {
			for _, line := range lines {
				line.kind = "possible-private-key"
				spans = append(spans, line)
			}
		}
		from = stop
	}
}

func opensInBlock(hunk string) bool {
	const pemWidth, openSSHWidth = 64, 70
	_, rest, _ := strings.Cut(hunk, "\n")
	for range minBlockLines {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		line = strings.TrimSpace(line[min(1, len(line)):])
		if len(line) != pemWidth && len(line) != openSSHWidth || longestWord(line) != line ||
			line == strings.ToLower(line) || line == strings.ToUpper(line) {
			return false
		}
	}
	return true
}
