package pick

import (
	"strings"
	"unicode"

	"example.com/prr/internal/base/lazy"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

const (
	todoMark = "TODO(prr):"
	// maxTODOChars keeps a comment to a line that can be read in an editor.
	maxTODOChars = 200
)

// todo returns the comment for a finding, with no indentation or line ending.
func (s syntax) todo(f schema.Finding, asciiOnly bool) string {
	text := f.Title
	if f.Fix != "" {
		text = strings.TrimRight(text, ". ") + ". Fix: " + f.Fix
	}
	text = plaintext.Line(text, 2*maxTODOChars)
	if short := []rune(text); len(short) > maxTODOChars {
		text = string(short[:maxTODOChars]) + "..."
	}
	return strings.Join(strings.Fields(s.comment.open+" "+todoMark+" "+harmless(text, asciiOnly)+" "+s.comment.close), " ")
}

// activePairs finds the places where two characters together open or close a comment, a tag or a
// template in some language, or where a word and a colon would name the file's encoding.
var activePairs = lazy.Regexp(`(?i)\*[/)]|[/(-]\*|--|\][\]=]|\[[\[%]|\?\?|<[^ =]|[^ ]>|[=|]#|#[=|(]|[@%]\(|coding[:=]`)

// harmless makes text that can do nothing in any language, even where a comment turns out to be
// inside a string: it has no quotes, escapes, interpolation or comment marks.
func harmless(text string, asciiOnly bool) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case strings.ContainsRune("\"'`$‘’‚‛“”„", r):
			return -1
		case r == '\\' || !unicode.IsPrint(r):
			return ' '
		case r == '{':
			return '('
		case r == '}':
			return ')'
		case asciiOnly && r > unicode.MaxASCII:
			return '?'
		}
		return r
	}, text)
	// Pairs can overlap, so each search starts at the second half of the last pair.
	var out strings.Builder
	for pair := activePairs().FindStringIndex(text); pair != nil; pair = activePairs().FindStringIndex(text) {
		chars := []rune(text[:pair[1]])
		head := string(chars[:len(chars)-1])
		out.WriteString(head + " ")
		text = text[len(head):]
	}
	return out.String() + text
}
