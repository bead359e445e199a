// Package report turns a result into Markdown, terminal text, HTML or JSON. Each is a pure
// function of the result, and the first three render one packet.
package report

import (
	"cmp"
	"slices"
	"strings"

	"example.com/prr/internal/base/lazy"
	"example.com/prr/internal/base/markdown"
	"example.com/prr/schema"
)

// Options adjust a report.
type Options struct {
	// Quiet keeps only the notices, the gate, the items, the recommendation and what was unread.
	Quiet bool
	// Verbose adds what only repeats or agrees with a finding.
	Verbose bool
	// Exchanges are printed in full.
	Exchanges []schema.Exchange
	// Width, in columns, and Color apply to the terminal.
	Width int
	Color bool
}

// safe is Markdown in which all untrusted text has been made inert. Any plain string in a packet is raw.
type safe string

func inline(text string) safe { return safe(markdown.Inline(text)) }
func block(text string) safe  { return safe(markdown.Block(text)) }
func span(text string) safe   { return safe(markdown.Span(text)) }
func fenced(text string) safe { return safe(markdown.Code(text, "")) }

// marks matches code spans and escapes, and the asterisks outside them.
var marks = lazy.Regexp("`+[^`]+`+|\\\\[[:punct:]]|\\*")

// bold escapes asterisks, which would pair with its own.
func bold(text string) safe {
	line := marks().ReplaceAllStringFunc(markdown.Inline(text), func(mark string) string {
		if mark == "*" {
			return `\*`
		}
		return mark
	})
	if line == "" {
		return ""
	}
	return safe("**" + line + "**")
}

// message is inline for a warning or an error, where a backslash is part of a path and escapes nothing.
func message(text string) safe {
	return inline(marks().ReplaceAllStringFunc(text, func(mark string) string {
		if mark[0] == '\\' {
			return strings.ReplaceAll(mark, `\`, `\\`)
		}
		return mark
	}))
}

// isPhrase reports whether inline would keep a text as it is: it is no list, and has no lines or spacing of its own.
func isPhrase(text string) bool {
	return !strings.ContainsAny(text, "\n\t") && !strings.Contains(text, "  ") && !strings.HasPrefix(text, "- ")
}

// packet is the content of a report.
type packet struct {
	Notices []notice
	Title   string
	Verdict verdict
	// Body is what the review says, and Record is the account of the run that no recipe can replace.
	Body, Record []section
	// ownBody is set when the recipe wrote the body.
	ownBody bool
}

// section is a titled part of a packet.
type section struct {
	Title string
	Text  safe
	Items []item
	// Grid is what Text tabulates, for a format that can draw it.
	Grid *grid
	// Folded marks background reading.
	Folded bool
}

func newPacket(r *schema.Result, o Options) packet {
	p := packet{Notices: notices(r), Title: title(r), Verdict: verdictOf(r), ownBody: len(r.Report) > 0}
	switch {
	case p.ownBody:
		p.Body = passages(r, o.Verbose)
	case o.Quiet:
		p.Body = quietBody(r)
	default:
		p.Body = fullBody(r, o.Verbose)
	}
	p.Body = slices.Insert(p.Body, 0, sinceSection(r, o.Quiet))
	if !o.Quiet {
		p.Record = append([]section{followUps(r)}, record(r, p.ownBody, o.Verbose)...)
	} else {
		p.Record = []section{{Title: "Coverage", Text: safe(Unread(r))}}
	}
	p.Body, p.Record = filled(p.Body), filled(append(p.Record, exchanges(o.Exchanges)))
	return p
}

// printed orders the sections for a stream. Scripts read the last line of a recipe's own report,
// so the record goes before it: before all of it, unless it ends in an untitled passage.
func (p packet) printed() []section {
	if !p.ownBody || len(p.Body) == 0 {
		return slices.Concat(p.Body, p.Record)
	}
	cut := len(p.Body) - 1
	if p.Body[cut].Title != "" {
		cut = 0
	}
	return slices.Concat(p.Body[:cut], p.Record, p.Body[cut:])
}

func title(r *schema.Result) string {
	return cmp.Or(join(": ", r.Recipe, r.Subject.Title), "Review")
}

func filled(sections []section) []section {
	return slices.DeleteFunc(sections, func(s section) bool { return s.Text == "" && len(s.Items) == 0 })
}

// join joins the parts that are not empty.
func join[T ~string](separator string, parts ...T) T {
	kept := make([]string, 0, len(parts))
	for _, part := range parts {
		if part != "" {
			kept = append(kept, string(part))
		}
	}
	return T(strings.Join(kept, separator))
}

func paragraphs(parts ...safe) safe { return join("\n\n", parts...) }

func bullets(lines ...safe) safe {
	list := join("\n- ", lines...)
	if list == "" {
		return ""
	}
	return "- " + list
}

// table takes raw cells. Its first row is the header, and with no other it is empty.
func table(rows [][]string) safe {
	if len(rows) < 2 {
		return ""
	}
	var lines []safe
	for _, row := range rows {
		line := "|"
		for _, cell := range row {
			line += " " + markdown.Cell(cell) + " |"
		}
		lines = append(lines, safe(line))
	}
	return join("\n", slices.Insert(lines, 1, safe("|"+strings.Repeat(" --- |", len(rows[0]))))...)
}
