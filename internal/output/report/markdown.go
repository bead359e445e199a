package report

import (
	"fmt"
	"io"
	"strings"

	"example.com/prr/schema"
)

// Markdown writes the report as Markdown that is safe to post, and to print in a CI log.
func Markdown(w io.Writer, r *schema.Result, o Options) error {
	p := newPacket(r, o)
	label := p.ownLabel()
	parts := append(each(p.Notices, notice.markdown), heading("#", p.Title), p.Verdict.markdown())
	for i, s := range p.printed() {
		if s.Title == "" && i > 0 {
			parts = append(parts, "---")
		}
		parts = append(parts, s.markdown())
	}
	_, err := fmt.Fprintln(w, paragraphs(hideLabels(paragraphs(parts...)), label))
	return err
}

// Finding returns one finding as Markdown that stands alone, for an inline comment or an issue.
func Finding(r *schema.Result, f schema.Finding) string {
	it := newItem(r, f, false)
	text := paragraphs(bold(it.Title), it.markdown())
	if r.Scripted {
		text = paragraphs(text, "*"+safe(capital(scriptedLabel))+".*")
	}
	return string(hideLabels(text))
}

func (n notice) markdown() safe {
	lines := strings.Split(string(paragraphs(n.Headline(), n.More)), "\n")
	return safe(strings.Join(each(lines, func(line string) string { return join(" ", ">", line) }), "\n"))
}

func (v verdict) markdown() safe {
	return paragraphs(join(" ", bold(v.Word), inline(v.Text)), v.Rules)
}

func (s section) markdown() safe {
	parts := []safe{heading("##", s.Title), s.Text}
	for _, it := range s.Items {
		parts = append(parts, heading(join(" ", "###", it.label()), it.Title), it.markdown())
	}
	return paragraphs(parts...)
}

func heading(level safe, title string) safe {
	text := string(inline(title))
	if text == "" {
		return ""
	}
	if open := strings.TrimRight(text, "#"); open != text && strings.HasSuffix(open, " ") { // Markdown would drop them
		text = open + `\` + text[len(open):]
	}
	return level + " " + safe(text)
}

func (it item) label() safe {
	if it.Number == 0 {
		return ""
	}
	return safe(fmt.Sprintf("%d.", it.Number))
}

// markdown is all of an item but its title.
func (it item) markdown() safe {
	about := join(" · ", bold(capital(string(it.Severity))), span(it.Place), inline(join(" · ", it.Source, it.Standing())))
	var code safe
	if len(it.Code) > 0 {
		code = fenced(strings.Join(each(it.Code, func(line schema.CodeLine) string {
			return strings.TrimRight(suffixed(gutter(it.Code, line), " | ")+line.Text, " ")
		}), "\n"))
	}
	return paragraphs(about, bold(it.Doubt), code, it.Detail, it.Fix, it.ProofNote, it.Evidence, it.AlsoAt,
		bullets(each(each(it.Remarks, remark.markdown), indented)...), inline(it.Agreement))
}

func (said remark) markdown() safe {
	lead := join(" ", bold(said.Who), inline(said.Did))
	if strings.Contains(string(said.Text), "\n") {
		return paragraphs(lead+":", said.Text)
	}
	return join(": ", lead, said.Text)
}

// indented keeps the later lines of a text inside its bullet.
func indented(text safe) safe { return safe(strings.ReplaceAll(string(text), "\n", "\n  ")) }
