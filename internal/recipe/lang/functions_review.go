package lang

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"github.com/bmatcuk/doublestar/v4"

	"example.com/prr/internal/base/markdown"
	"example.com/prr/internal/base/marker"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/base/prompt"
)

const (
	// maxGlobChoices bounds the ways to read a glob's {a,b} groups, each of which is tried on every path.
	maxGlobChoices = 256
	// bytesParsedPerStep is the cost of reading Markdown or comparing lines.
	bytesParsedPerStep = 16
	stepsPerMarker     = 100
)

var errEmptyWord = errors.New("the word to look for is empty")

// reviewFunctions are prr's own, the same in both languages.
func reviewFunctions() []function {
	return []function{
		{"changed", "GLOB...", reads, givesBool, anyAnswer("changed", (*meter).changed), "Whether a file of the subject matches any glob. ** crosses folders."},
		{"glob", "PATH GLOB...", reads, givesBool, matchPath, "Whether a path, such as a finding's file, matches any glob, as in changed. An empty path matches none."},
		{"mentions", "WORD...", reads, givesBool, anyAnswer("mentions", (*meter).mentions), "Whether the subject has any of these whole words or phrases, in any case."},
		{"markers", "TEXT", reads, givesInt, countMarkers, "The number of open [CONTESTED] and [CLARIFY] notes."},
		{"notes", "TEXT", builds, givesText, showNotes, "Each open note with its line number and the lines around it."},
		{"diff", "OLD NEW", builds, givesText, diffTexts, "A unified diff of two texts; empty if they are the same."},
		{"data", "LABEL VALUE", builds, givesText, fenceData, "A text fenced as data for a model. A list or an object is written as JSON."},
		{"codeBlock", "LANGUAGE TEXT", builds, givesText, fenceCode, "A text as a Markdown code block that it cannot close."},
		{"shellWord", "TEXT", builds, givesText, quoteForShell, "A text as one word of a POSIX shell command, quoted if it has to be."},
	}
}

type question struct{ function, about string }

func anyAnswer(name string, ask func(*meter, string) (bool, error)) runFunc {
	return func(m *meter, args []any) (any, error) {
		if m.answers == nil {
			m.answers = map[question]bool{}
		}
		for _, arg := range args {
			q := question{name, arg.(string)}
			if _, asked := m.answers[q]; !asked {
				answer, err := ask(m, q.about)
				if err != nil {
					return nil, err
				}
				m.answers[q] = answer
			}
			if m.answers[q] {
				return true, nil
			}
		}
		return false, nil
	}
}

func (m *meter) subject(field string) any {
	subject, _ := m.vars["subject"].(map[string]any)
	return subject[field]
}

// CheckGlob refuses a glob that is malformed, or that can match no path of a repository.
func CheckGlob(glob string) error {
	switch {
	case glob == "" || !doublestar.ValidatePattern(glob):
		return fmt.Errorf("%q is not a valid glob: it is empty, or a [ or { is not closed", glob)
	case globChoices(glob) > maxGlobChoices:
		return fmt.Errorf("the glob has more than %d alternatives; split it into several", maxGlobChoices)
	case strings.HasPrefix(glob, "/"), strings.HasPrefix(glob, "./"):
		_, relative, _ := strings.Cut(glob, "/")
		return fmt.Errorf("the glob %q matches no file: paths start at the repository's top, so write %q", glob, relative)
	case strings.HasSuffix(glob, "/"):
		return fmt.Errorf("the glob %q matches no file; write %q", glob, glob+"**")
	}
	return nil
}

func globChoices(glob string) int {
	choices := 1
	for group := range strings.SplitSeq(glob, "{") {
		choices = min(choices*(strings.Count(group, ",")+1), maxGlobChoices+1)
	}
	return choices
}

func (m *meter) changed(glob string) (bool, error) {
	paths, _ := m.subject("files").([]any)
	return m.matchAny(glob, paths)
}

func matchPath(m *meter, args []any) (any, error) {
	for _, glob := range args[1:] {
		if matches, err := m.matchAny(glob.(string), args[:1]); matches || err != nil {
			return matches && args[0] != "", err
		}
	}
	return false, nil
}

func (m *meter) matchAny(glob string, paths []any) (bool, error) {
	if err := CheckGlob(glob); err != nil {
		return false, err
	}
	if err := m.spend(len(paths), 1+(globChoices(glob)+len(glob)/bytesParsedPerStep)/2); err != nil {
		return false, err
	}
	return slices.ContainsFunc(paths, func(path any) bool { return doublestar.MatchUnvalidated(glob, display(path)) }), nil
}

func (m *meter) mentions(word string) (bool, error) {
	word = strings.ToLower(strings.TrimSpace(word))
	if word == "" {
		return false, errEmptyWord
	}
	if m.folded == nil {
		m.folded = new(strings.ToLower(display(m.subject("text"))))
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

func isWordEdge(text string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	after, _ := utf8.DecodeRuneInString(text[at:])
	return !joinsWord(before) || !joinsWord(after)
}

// joinsWord leaves out the scripts that are written without spaces, where a word may end anywhere.
func joinsWord(r rune) bool {
	return r == '_' || unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) &&
		!unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

func (m *meter) spendOnMarkers(text string) error {
	markers := strings.Count(text, "CONTESTED") + strings.Count(text, "CLARIFY")
	if markers == 0 {
		return nil
	}
	return m.spend(len(text)/bytesParsedPerStep+markers*stepsPerMarker, 1)
}

func countMarkers(m *meter, args []any) (any, error) {
	if err := m.spendOnMarkers(args[0].(string)); err != nil {
		return nil, err
	}
	return marker.Count(args[0].(string)), nil
}

func showNotes(m *meter, args []any) (any, error) {
	if err := m.spendOnMarkers(args[0].(string)); err != nil {
		return nil, err
	}
	var shown []string
	for i, note := range marker.Notes(args[0].(string)) {
		context := "   > " + strings.ReplaceAll(note.Context, "\n", "\n   > ")
		shown = append(shown, fmt.Sprintf("%d. %s, line %d\n%s", i+1, note.Kind, note.Line, strings.ReplaceAll(context, "   > \n", "   >\n")))
	}
	return strings.Join(shown, "\n\n"), nil
}

func diffTexts(m *meter, args []any) (any, error) {
	before, after := asLines(args[0].(string)), asLines(args[1].(string))
	lines := strings.Count(before, "\n") + strings.Count(after, "\n")
	if err := m.spend((len(before)+len(after))/bytesParsedPerStep+lines*stepsPerItemBuilt, 1); err != nil {
		return nil, err
	}
	return udiff.Unified("old", "new", before, after), nil
}

// asLines ends every line alike, since how a model or an editor ended them is no change.
func asLines(text string) string {
	if text == "" {
		return ""
	}
	return strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n") + "\n"
}

func fenceData(_ *meter, args []any) (any, error) {
	if isContainer(args[1]) {
		return prompt.Fence(args[0].(string), toJSON(args[1], "  ")), nil
	}
	return prompt.Fence(args[0].(string), display(args[1])), nil
}

func fenceCode(_ *meter, args []any) (any, error) {
	return markdown.Code(args[1].(string), args[0].(string)), nil
}

func quoteForShell(_ *meter, args []any) (any, error) {
	return plaintext.ShellWord(args[0].(string)), nil
}
