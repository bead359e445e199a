// Package ci writes a result in the formats that CI systems read.
package ci

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"unicode"

	"example.com/prr/internal/base/markdown"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/output/report"
	"example.com/prr/schema"
)

const toolName = "prr"

// A message stays under the 4,096 characters that GitHub keeps of an annotation.
const (
	maxTitleChars    = 200
	maxDetailChars   = 2000
	maxFixChars      = 1000
	maxCategoryChars = 40
)

// level is how loudly a tool shows something, in SARIF's words.
type level string

const (
	levelError   level = "error"
	levelWarning level = "warning"
	levelNote    level = "note"
)

func levelOf(s schema.Severity) level {
	switch s {
	case schema.Critical, schema.High:
		return levelError
	case schema.Medium:
		return levelWarning
	}
	return levelNote
}

// place is where a finding is in the new version of the repository. Its lines are 0 if it has none
// there, and its file is empty if it has none.
type place struct {
	file        string
	first, last int
}

func placeOf(f schema.Finding) place {
	switch {
	case !fs.ValidPath(f.File) || f.Grounding == schema.FileMissing:
		return place{}
	case f.Side == "old" || f.Line < 1:
		return place{file: f.File}
	}
	return place{f.File, f.Line, max(f.Line, f.EndLine)}
}

// whereabouts says in words what the finding's place cannot.
func whereabouts(f schema.Finding) string {
	at, file := placeOf(f), pathText(plaintext.Line(f.File, maxTitleChars))
	switch {
	case f.File == "" && f.Grounding == schema.QuoteMissing:
		return "This is about no one file. The text that this quotes was not found."
	case f.File == "" && f.Line > 0:
		return fmt.Sprintf("This is about line %d of the text.", f.Line)
	case f.File == "":
		return "This is about no one file."
	case f.Side == "old" && f.Line > 0:
		return fmt.Sprintf("This is about line %d of %s before the change.", f.Line, file)
	case at.file == "" && f.Grounding == schema.Located && f.Line > 0:
		return fmt.Sprintf("This is about line %d of %s, which is outside the repository.", f.Line, file)
	case at.file == "":
		return fmt.Sprintf("This is about %s, which was not found in the repository.", file)
	case f.Grounding == schema.QuoteMissing:
		return "The text that this quotes was not found in the file."
	case at.first == 0:
		return "This is about the file as a whole."
	}
	return ""
}

// pathText quotes a path that Markdown would read as emphasis, such as __init__.py.
func pathText(path string) string {
	if strings.Contains(path, "__") || strings.Contains(path, "*") {
		return markdown.Span(path)
	}
	return path
}

func title(f schema.Finding) string { return plaintext.Line(f.Title, maxTitleChars) }

// paragraphs is a finding's message, title first, as plain text.
func paragraphs(r *schema.Result, f schema.Finding) []string {
	parts := []string{title(f), whereabouts(f), shorten(f.Detail, maxDetailChars)}
	if fix := shorten(f.Fix, maxFixChars); strings.Contains(fix, "\n") {
		parts = append(parts, "Fix:", fix) // a fence must start its line
	} else if fix != "" {
		parts = append(parts, "Fix: "+fix)
	}
	if places := report.OtherPlaces(r, f); len(places) > 0 {
		for i, at := range places {
			places[i] = pathText(at)
		}
		parts = append(parts, plaintext.Line("Also reported at "+strings.Join(places, ", ")+".", maxTitleChars))
	}
	facts := fmt.Sprintf("Finding %d: %s severity, %s.", f.Number, f.Severity, f.Status)
	if f.Tool != "" {
		facts += " Reported by " + markdown.Span(plaintext.Line(f.Tool+": "+cmp.Or(f.Category, "no rule"), maxTitleChars)) + "."
	}
	if f.Proof == schema.Reproduced {
		facts += " Reproduced: prr saw a test fail, and then pass with a fix."
	}
	if r.Scripted {
		facts += " Scripted: no model was called."
	}
	return slices.DeleteFunc(append(parts, facts), func(part string) bool { return part == "" })
}

// inert joins paragraphs for a tool that may show them as Markdown.
func inert(paragraphs ...string) string {
	blocks := make([]string, len(paragraphs))
	for i, text := range paragraphs {
		blocks[i] = markdown.Block(text) // each closes its own fences
	}
	return strings.Join(blocks, "\n\n")
}

func shorten(text string, limit int) string {
	chars := []rune(strings.TrimSpace(plaintext.Printable(text)))
	if len(chars) > limit {
		return string(chars[:limit]) + "…"
	}
	return string(chars)
}

// category is a finding's category as a rule's name. Severity is left out of it, because GitHub
// opens a new alert when the rule changes.
func category(f schema.Finding) string {
	limit := maxCategoryChars
	if f.Tool != "" { // a linter's rules may differ only at their ends
		limit = maxTitleChars
	}
	words := strings.FieldsFunc(strings.ToLower(plaintext.Line(f.Category, limit)), func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	return cmp.Or(strings.Join(words, "-"), "general")
}

func writeJSON(w io.Writer, value any) error {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(w, report.InertJSON(out.String()))
	return err
}
