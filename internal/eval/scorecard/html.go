package scorecard

import (
	_ "embed" // for the page
	"fmt"
	"html/template"
	"slices"
	"strings"

	"example.com/prr/internal/base/markdown"
	"example.com/prr/internal/eval"
)

//go:embed page.html
var pageSource string

type page struct {
	Title, Introduction string
	Notices, Arms       []string
	Plot                *plot
	Before, After       []section
	Grid                []gridRow
}

// gridRow is one case. It has a cell for each arm, and in it an entry for each repeat.
type gridRow struct {
	Name  string
	Cells [][]gridEntry
}

type gridEntry struct {
	Outcome string
	// Alarm marks a review that did not finish, and a clean case that was blocked.
	Alarm bool
	Bugs  []gridBug
}

type gridBug struct {
	Found bool
	Label string
}

// HTML returns the report as one page, with no script and nothing to fetch.
func HTML(r *eval.Report) (string, error) {
	layout, err := template.New("page").Funcs(template.FuncMap{"line": oneLine}).Parse(pageSource)
	if err != nil {
		return "", err
	}
	p := page{
		Title: title(r), Introduction: introduction(r), Notices: notices(r), Plot: newPlot(r.Arms), Grid: grid(r),
		Before: sections(scores(r), differences(r)), After: sections(unfinished(r), contributions(r), extras(r)),
	}
	for _, a := range r.Arms {
		p.Arms = append(p.Arms, a.Name)
	}
	var out strings.Builder
	err = layout.Execute(&out, p)
	return markdown.EscapeCommands(out.String()), err
}

func grid(r *eval.Report) []gridRow {
	var rows []gridRow
	cells := samplesByCell(r)
	for _, c := range r.Cases {
		row := gridRow{Name: c.Name}
		for _, a := range r.Arms {
			var cell []gridEntry
			for _, s := range cells[[2]string{c.Name, a.Name}] {
				entry := gridEntry{Outcome: Outcome(s), Alarm: s.Unfinished != "" || c.Clean && s.Blocked}
				for i, bug := range c.Bugs {
					if s.Unfinished == "" {
						entry.Bugs = append(entry.Bugs, gridBug{slices.Contains(s.Found, i+1), fmt.Sprintf("%s %s", eval.Place(bug.File, bug.Line), bug.What)})
					}
				}
				cell = append(cell, entry)
			}
			row.Cells = append(row.Cells, cell)
		}
		rows = append(rows, row)
	}
	return rows
}
