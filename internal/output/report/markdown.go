package report

import (
	"fmt"
	"io"
	"strings"

	"example.com/prr/internal/base/markdown"
	"example.com/prr/schema"
)

// Markdown writes the report as Markdown that is safe to post, and to print in a CI log.
func Markdown(w io.Writer, r *schema.Result, o Options) error {
	p := newPacket(r, o)
	parts := append(each(p.Notices, notice.markdown), "# "+inline(p.Title), p.Verdict.markdown())
	for i, s := range p.printed() {
		if s.Title == "" && i > 0 {
			parts = append(parts, "---")
		}
		parts = append(parts, s.markdown())
	}
	_, err := fmt.Fprintln(w, p.keepOwnLabel(string(paragraphs(parts...)), markdown.HideLabels))
	return err
}

// Finding returns one finding as Markdown that stands alone, for an inline comment or an issue.
func Finding(r *schema.Result, f schema.Finding) string {
	it := newItem(r, f, false)
	text := paragraphs(bold(it.Title), it.markdown())
	if r.Scripted {
		text = paragraphs(text, "*"+safe(capital(scriptedLabel))+".*")
	}
	return string(text)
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
		parts = append(parts, join(" ", "###", it.label(), inline(it.Title)), it.markdown())
	}
	return paragraphs(parts...)
}

func heading(level safe, title string) safe {
	if text := inline(title); text != "" {
		return level + " " + text
	}
	return ""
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
	return paragraphs(about, bold(it.Doubt), code, it.Detail, it.Fix, it.ProofNote, it.Evidence, bullets(each(it.Remarks, remark.markdown)...), inline(it.Agreement))
}

func (said remark) markdown() safe {
	return join(": ", join(" ", bold(said.Who), inline(said.Did)), said.Text)
}
