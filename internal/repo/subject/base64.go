package subject

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"example.com/prr/internal/base/lazy"
	"example.com/prr/internal/repo/patch"
)

// Base64 costs many tokens and tells a reviewer nothing, so a prompt has a note in its place. Keys
// and checksums, which are shorter than these limits, stay.
const (
	minBase64Run = 1 << 10
	// Wrapped base64 is at least minBase64Block characters, in equal lines of at least minBase64Line.
	minBase64Block, minBase64Line = 4 << 10, 60
)

// omitBase64 rewrites a hunk's lines in place, and returns the indexes of those that it changed.
func omitBase64(lines []patch.Line) (changed []int) {
	for i := 0; i < len(lines); {
		if count := wrappedBase64(lines[i:]); count*len(strings.TrimSpace(lines[i].Text)) >= minBase64Block {
			var block strings.Builder
			for n := i; n < i+count; n++ {
				block.WriteString(lines[n].Text)
				lines[n].Text, changed = "…", append(changed, n)
			}
			lines[i].Text = base64Note(block.String())
			i += count
			continue
		}
		if text := withoutBase64Runs(lines[i].Text); text != lines[i].Text {
			lines[i].Text, changed = text, append(changed, i)
		}
		i++
	}
	return changed
}

// wrappedBase64 counts the leading lines that are all base64, of one length and on one side of a diff.
func wrappedBase64(lines []patch.Line) int {
	for i, line := range lines {
		text := strings.TrimSpace(line.Text)
		if len(text) < minBase64Line || len(line.Text) != len(lines[0].Text) || line.Op != lines[0].Op || base64End(text) < len(text) || !mixedCase(text) {
			return i
		}
	}
	return len(lines)
}

func withoutBase64Runs(text string) string {
	if len(text) < minBase64Run {
		return text
	}
	var b strings.Builder
	for text != "" {
		end := max(base64End(text), 1)
		if run := text[:end]; end >= minBase64Run && mixedCase(run) && strings.ContainsAny(run, "0123456789") {
			b.WriteString(base64Note(run))
		} else {
			b.WriteString(run)
		}
		text = text[end:]
	}
	return b.String()
}

// base64End returns the length of the base64 that text starts with. Inside a JSON string, it may hold \n and \/.
func base64End(text string) int {
	end := 0
	for ; end < len(text); end++ {
		switch c := text[end]; {
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', '0' <= c && c <= '9', c == '+', c == '/':
		case end >= minBase64Line && (strings.HasPrefix(text[end:], `\n`) || strings.HasPrefix(text[end:], `\/`)):
		default:
			return end
		}
	}
	return end
}

func mixedCase(text string) bool {
	return strings.ContainsFunc(text, unicode.IsUpper) && strings.ContainsFunc(text, unicode.IsLower)
}

// base64Note has a hash, so that a reviewer can tell whether the data changed.
func base64Note(data string) string {
	sum := sha256.Sum256([]byte(data))
	return fmt.Sprintf("[%d%s%x]", len(data), base64NoteWords, sum[:4])
}

const base64NoteWords = " characters of base64 left out, hash "

var base64NotePattern = lazy.Regexp(`\[(\d{1,8})` + base64NoteWords + `[0-9a-f]{8}\]`)

// ReplaceBase64Notes replaces the notes in a text that was copied from a prompt, and says how many characters they stand for.
func ReplaceBase64Notes(text, with string) (replaced string, omitted int) {
	for _, note := range base64NotePattern().FindAllStringSubmatch(text, -1) {
		length, _ := strconv.Atoi(note[1]) // eight digits at most
		omitted += length
	}
	return base64NotePattern().ReplaceAllLiteralString(text, with), omitted
}

// LeavesOutBase64 reports whether a prompt has a note in place of base64.
func LeavesOutBase64(prompt string) bool { return strings.Contains(prompt, base64NoteWords) }
