package lang

import (
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"example.com/prr/internal/base/lazy"
)

var errEmptyWord = errors.New("the word to look for is empty")

func (m *meter) mentions(word string) (bool, error) {
	word = fold(strings.TrimSpace(word))
	if word == "" {
		return false, errEmptyWord
	}
	if m.folded == nil {
		text := display(m.subject("text"))
		if display(m.subject("kind")) == "diff" {
			text = wordsOfDiff(text)
		}
		m.folded = new(fold(text))
	}
	text := *m.folded
	// A plain search is several times as fast as other reading, and the largest subject must allow many words.
	if err := m.spend(len(text)/(bytesReadPerStep*8), 1); err != nil {
		return false, err
	}
	for at := 0; ; at++ {
		next := strings.Index(text[at:], word)
		if next < 0 {
			return false, nil
		}
		at += next
		if isWordEdge(text, at) && isWordEdge(text, at+len(word)) {
			return true, nil
		}
		if err := m.spend(1, 1+len(word)/bytesReadPerStep); err != nil {
			return false, err
		}
	}
}

var diffHeader = lazy.Regexp(`^(?:(?:old|new|new file|deleted file) mode|(?:rename|copy) (?:from|to)|Binary files|Files|---|\+\+\+) `)

// wordsOfDiff returns a diff's paths and lines without git's headers and marks, and the words before it as they are.
// Removed lines come last, so that none splits a phrase of the new version.
func wordsOfDiff(text string) string {
	var kept, removed strings.Builder
	inDiff, inHunks := false, false
	for line := range strings.Lines(text) {
		switch paths, isFile := strings.CutPrefix(line, "diff --git "); {
		case isFile:
			inDiff, inHunks = true, false
			kept.WriteString(strings.NewReplacer(" a/", " ", " b/", " ", ` "a/`, " ", ` "b/`, " ").Replace(" " + paths))
		case inDiff && strings.HasPrefix(line, "@@ "):
			_, heading, _ := strings.Cut(line[2:], "@@")
			inHunks = true
			kept.WriteString(heading)
		case inHunks && line[0] == '-':
			removed.WriteString(line[1:])
		case inHunks && (line[0] == '+' || line[0] == ' '):
			kept.WriteString(line[1:])
		case !inDiff || line[0] != '\\' && !diffHeader().MatchString(line):
			kept.WriteString(line)
		}
	}
	return kept.String() + "\n" + removed.String()
}

// fold gives one spelling to texts that differ only in case, in white space, or in how accents are encoded.
func fold(text string) string {
	spaced := false
	return strings.Map(func(r rune) rune {
		repeated := spaced
		switch spaced = unicode.IsSpace(r); {
		case spaced && repeated:
			return -1
		case spaced:
			return ' '
		}
		return unicode.ToLower(unicode.ToUpper(r)) // σ and ς share a capital
	}, norm.NFC.String(text))
}

func isWordEdge(text string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	return !joinsWord(before) || !joinsWord(after)
}

// joinsWord leaves out the scripts that are written without spaces, where a word may end anywhere, and the mark that ends an emoji.
func joinsWord(r rune) bool {
	return r == '_' || unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) &&
		!unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Variation_Selector) &&
		!strings.ContainsRune("ーｰﾞﾟ", r) // kana that Unicode gives to no script
}
