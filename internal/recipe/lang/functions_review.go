package lang

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"example.com/prr/internal/base/markdown"
	"example.com/prr/internal/base/marker"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/base/prompt"
)

const (
	// bytesParsedPerStep is the cost of reading Markdown or comparing lines.
	bytesParsedPerStep = 16
	stepsPerMarker     = 100
)

// reviewFunctions are prr's own, the same in both languages.
func reviewFunctions() []function {
	return []function{
		{"changed", "GLOB...", reads, givesBool, anyAnswer("changed", (*meter).changed), "Whether a file of the subject matches any glob. ** crosses folders when it is a whole segment, as in **/*.sql."},
		{"glob", "PATH GLOB...", reads, givesBool, matchPath, "Whether a path, such as a finding's file, matches any glob, as in changed. An empty path matches none."},
		{"mentions", "WORD...", reads, givesBool, anyAnswer("mentions", (*meter).mentions), "Whether the subject has any of these whole words or phrases, in any case and with any white space between words."},
		{"markers", "TEXT", reads, givesInt, countMarkers, "The number of open [CONTESTED] and [CLARIFY] notes."},
		{"notes", "TEXT", reads, givesText, showNotes, "Each open note with its line number and the lines around it."},
		{"diff", "OLD NEW", reads, givesText, diffTexts, "A unified diff of two texts; empty if they are the same."},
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
	text := strings.Join(shown, "\n\n")
	return text, m.built(text)
}

func diffTexts(m *meter, args []any) (any, error) {
	before, after := asLines(args[0].(string)), asLines(args[1].(string))
	lines := strings.Count(before, "\n") + strings.Count(after, "\n")
	if err := m.spend((len(before)+len(after))/bytesParsedPerStep+lines*stepsPerItemBuilt, 1); err != nil {
		return nil, err
	}
	text := udiff.Unified("old", "new", before, after)
	return text, m.built(text)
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
