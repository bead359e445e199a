package secret

import (
	"strings"

	"example.com/prr/internal/base/plaintext"
)

// A block is long runs of base64 within reach of each other, and the short lines that end them.
type block struct {
	lines []span
	// wide counts the lines of a key's usual width, and lastFull is the index of the last long one.
	wide, lastFull int
}

// as gives the lines a kind. Keys may start alike, so the last full line is the one that counts.
func (b block) as(kind string) []span {
	for i := range b.lines {
		b.lines[i].kind, b.lines[i].follows = kind, b.lines[i].decoded != b.lines[b.lastFull].decoded
	}
	return b.lines
}

// blocks returns those of text[from:to].
func blocks(text string, from, to int) (found []block) {
	afterFull := false
	for {
		word, start, end := nextWord(text[:to], from)
		if start == end {
			return found
		}
		var b *block
		gap := ""
		if len(found) > 0 {
			last := &found[len(found)-1]
			if gap = text[last.lines[len(last.lines)-1].end:start]; len(gap) <= maxGap {
				b = last
			}
		}
		if b == nil && isKeyLine(word) {
			found = append(found, block{})
			b = &found[len(found)-1]
		}
		isFull := b != nil && len(word) >= minKeyLine
		if isFull {
			b.lastFull = len(b.lines)
			if minWidth <= len(word) && len(word) <= maxWidth && word != strings.ToLower(word) && word != strings.ToUpper(word) && meaningless(word) {
				b.wide++
			}
		}
		// A changed last line follows the old one, with only a diff's prefix between them.
		isNextLine := b != nil && lineBreaks(gap) == 1 && (b.lastFull == len(b.lines)-1 || !strings.ContainsAny(gap, letters))
		if isFull || b != nil && endsLine(text[end:]) && lineBreaks(gap) <= 2 &&
			(afterFull || couldEndKey(text, start, word) || isNextLine && len(word)%quantum == 0) {
			b.lines = append(b.lines, span{start: start, end: end, decoded: word})
		}
		from, afterFull = end, isFull
	}
}

// lineBreaks counts the real ones or the escaped ones. Source code may have both for each line.
func lineBreaks(text string) int { return max(strings.Count(text, "\n"), strings.Count(text, `\n`)) }

// hasWideRun spares most hunks a reading word by word.
func hasWideRun(text string) bool {
	for at := 0; at < len(text); {
		end := base64Bytes.skip(text, at, minWidth)
		if end-at == minWidth {
			return true
		}
		at = end + 1
	}
	return false
}

// lastLines finds a key's short last line by its place alone, just before the END marker that is at to.
func lastLines(text string, from, to int, follows bool) (lines []span) {
	for from = max(from, to-maxGap); ; {
		word, start, end := nextWord(text[:to], from)
		if start == end {
			return lines
		}
		isLast := endsLine(text[end:]) || follows && strings.IndexAny(strings.TrimLeft(text[end:to], " \t"), "&<>|,;)") == 0
		if couldEndKey(text, start, word) && isLast && lineBreaks(text[end:to]) <= 2 {
			lines = append(lines, span{start: start, end: end, kind: keyKind, follows: follows, onlyHere: !follows, decoded: word})
		}
		from = end
	}
}

// headingLine finds a key's line in a hunk's header, where git repeats a line from however far above.
func headingLine(text string, from, to int) []span {
	heading, _, _ := strings.Cut(text[from:min(to, from+maxGap)], "\n")
	word, start, end := nextWord(heading, 0)
	if start != len(" ") || strings.Trim(heading[end:], "\\nr\r \"',+") != "" || word == strings.ToLower(word) ||
		strings.Trim(word, strings.ToUpper(letters)) == "" || !isKeyLine(word) && !couldEndKey(heading, start, word) {
		return nil
	}
	return []span{{start: from + start, end: from + end, kind: possibleKeyKind, decoded: word}}
}

// couldEndKey reports whether the run of base64 at start is neither a name nor an assignment.
// A last line has an even length, which a + before it may be part of.
func couldEndKey(text string, start int, word string) bool {
	return (len(word)%2 == 0 || strings.HasSuffix(text[:start], "+")) && !strings.Contains(strings.TrimRight(word, "="), "=") &&
		!identifierPattern().MatchString(strings.TrimSuffix(word, "="))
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

// nextWord finds and decodes the next run of base64 that is not a line number. It is empty if there is none.
func nextWord(text string, from int) (word string, start, end int) {
	at := from
	for at < len(text) {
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
