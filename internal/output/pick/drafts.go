package pick

import (
	"fmt"
	"path"
	"strings"

	"example.com/prr/internal/base/markdown"
	"example.com/prr/schema"
)

// Checklist returns findings of the run r as a Markdown task list.
func Checklist(r *schema.Result, kept []schema.Finding) string {
	var out strings.Builder
	out.WriteString(provenance(r) + "\n\n")
	for _, f := range kept {
		fmt.Fprintf(&out, "- [ ] **%s:** %s", markdown.Inline(string(f.Severity)), markdown.Inline(f.Title))
		if where := place(f); where != "" {
			out.WriteString("\n  - Where: " + where)
		}
		if f.Fix != "" {
			out.WriteString("\n  - Fix: " + markdown.Inline(f.Fix))
		}
		out.WriteString("\n")
	}
	return out.String()
}

// Issues returns one Markdown draft for each finding: a heading for the title, then a body that stands alone.
func Issues(r *schema.Result, kept []schema.Finding) string {
	drafts := make([]string, len(kept))
	for i, f := range kept {
		drafts[i] = issue(r, f)
	}
	return strings.Join(drafts, "\n---\n\n")
}

func issue(r *schema.Result, f schema.Finding) string {
	facts := "- Severity: " + markdown.Inline(string(f.Severity))
	for _, fact := range [][2]string{{"Category", markdown.Inline(f.Category)}, {"Effort", markdown.Inline(f.Effort)}, {"Where", place(f)}} {
		if fact[1] != "" {
			facts += "\n- " + fact[0] + ": " + fact[1]
		}
	}
	parts := []string{"# " + markdown.Inline(f.Title), facts}
	if f.Detail != "" {
		parts = append(parts, "## Problem", markdown.Block(f.Detail))
	}
	if code := citedCode(f); code != "" {
		parts = append(parts, markdown.Code(code, strings.TrimPrefix(path.Ext(f.File), ".")))
	}
	if f.Fix != "" {
		parts = append(parts, "## Suggested fix", markdown.Block(f.Fix))
	}
	return strings.Join(append(parts, provenance(r)), "\n\n") + "\n"
}

func citedCode(f schema.Finding) string {
	var code strings.Builder
	for _, line := range f.Code {
		if line.Cited {
			code.WriteString(line.Text + "\n")
		}
	}
	return code.String()
}

func place(f schema.Finding) string {
	if f.Line == 0 {
		return markdown.Span(f.File)
	}
	if f.File == "" {
		return fmt.Sprintf("line %d", f.Line)
	}
	text := fmt.Sprintf("%s:%d", f.File, f.Line)
	if f.EndLine > f.Line {
		text += fmt.Sprintf("-%d", f.EndLine)
	}
	if f.Side == "old" {
		return markdown.Span(text) + ", before the change"
	}
	return markdown.Span(text)
}

func provenance(r *schema.Result) string {
	text := fmt.Sprintf("From prr run %s of the recipe %s.", markdown.Span(r.ID), markdown.Span(r.Recipe))
	switch {
	case !r.Outcome.Finished():
		text += " The review did not finish."
	case r.Degraded:
		text += " The review was degraded: a role was lost."
	}
	if r.Scripted {
		text += " Its replies were scripted: no model was called."
	}
	return text
}
