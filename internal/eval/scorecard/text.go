package scorecard

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"example.com/prr/internal/base/markdown"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/eval"
)

func allSections(r *eval.Report) []section {
	return sections(unfinished(r), scores(r), differences(r), contributions(r), cases(r), extras(r))
}

func oneLine(text string) string { return plaintext.Line(text, math.MaxInt32) }

func joinCells(cells []string, safe func(string) string, between string) string {
	cells = slices.Clone(cells)
	for i, cell := range cells {
		cells[i] = safe(cell)
	}
	return strings.Join(cells, between)
}

// Text returns the report for a terminal.
func Text(r *eval.Report) string {
	var out strings.Builder
	for _, line := range slices.Concat([]string{title(r)}, notices(r), []string{introduction(r)}) {
		fmt.Fprintln(&out, oneLine(line))
	}
	for _, s := range allSections(r) {
		fmt.Fprintf(&out, "\n%s\n", strings.TrimSpace(s.Title+"\n"+s.Note))
		columns := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
		for _, row := range s.Rows {
			fmt.Fprintln(columns, "  "+joinCells(row, oneLine, "\t"))
		}
		_ = columns.Flush() // a strings.Builder never fails
	}
	return markdown.Defuse(out.String())
}

// Markdown returns the report as Markdown.
func Markdown(r *eval.Report) string {
	var out strings.Builder
	fmt.Fprintf(&out, "# %s\n\n", markdown.Inline(title(r)))
	for _, notice := range notices(r) {
		fmt.Fprintf(&out, "> %s\n\n", markdown.Inline(notice))
	}
	fmt.Fprintln(&out, markdown.Inline(introduction(r)))
	for _, s := range allSections(r) {
		fmt.Fprintf(&out, "\n## %s\n\n", strings.TrimSpace(s.Title+"\n\n"+s.Note))
		for i, row := range s.Rows {
			fmt.Fprintf(&out, "| %s |\n", joinCells(row, markdown.Cell, " | "))
			if i == 0 {
				fmt.Fprintln(&out, strings.Repeat("|---", len(row))+"|")
			}
		}
	}
	return out.String()
}
