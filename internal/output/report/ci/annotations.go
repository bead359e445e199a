package ci

import (
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"example.com/prr/internal/base/markdown"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

// Annotations writes a result as GitHub Actions workflow commands. GitHub shows only the first ten
// of each level, so what concerns the whole run comes first, then the findings, worst first.
func Annotations(w io.Writer, r *schema.Result) error {
	var out strings.Builder
	for _, n := range notices(r) {
		out.WriteString(annotation{level: n.level, title: toolName + ": " + n.kind, message: n.text}.command())
	}
	for _, f := range r.Findings {
		out.WriteString(annotation{
			level:   levelOf(f.Severity),
			place:   placeOf(f),
			title:   fmt.Sprintf("%s: %s (%s)", toolName, category(f), f.Severity),
			message: strings.Join(paragraphs(r, f), "\n\n"),
		}.command())
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// Problems writes the mistakes in recipes and settings as GitHub Actions workflow commands.
func Problems(w io.Writer, problems schema.Problems) error {
	var out strings.Builder
	for _, p := range problems {
		a := annotation{
			level:   levelError,
			place:   place{filepath.ToSlash(p.File), p.Line, p.Line},
			column:  p.Column,
			width:   p.Length,
			title:   toolName + " lint",
			message: shorten(p.Message, maxDetailChars),
		}
		if p.Warning {
			a.level = levelWarning
		}
		out.WriteString(a.command())
	}
	_, err := io.WriteString(w, out.String())
	return err
}

type annotation struct {
	place
	level          level
	column, width  int
	title, message string
}

func (a annotation) command() string {
	var properties []string
	add := func(known bool, name, value string) {
		if known {
			properties = append(properties, name+"="+strings.NewReplacer(":", "%3A", ",", "%2C").Replace(escapeData(value)))
		}
	}
	add(a.file != "", "file", a.file)
	add(a.first > 0, "line", strconv.Itoa(a.first))
	add(a.last > a.first, "endLine", strconv.Itoa(a.last))
	add(a.column > 0, "col", strconv.Itoa(a.column))
	add(a.column > 0 && a.width > 0, "endColumn", strconv.Itoa(a.column+a.width-1))
	add(true, "title", a.title)
	name := string(a.level)
	if a.level == levelNote {
		name = "notice"
	}
	return fmt.Sprintf("::%s %s::%s\n", name, strings.Join(properties, ","), escapeData(a.message))
}

func escapeData(text string) string {
	return strings.NewReplacer("%", "%25", "\n", "%0A").Replace(markdown.Defuse(plaintext.Printable(text)))
}
