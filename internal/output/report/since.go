package report

import (
	"fmt"
	"slices"
	"strings"

	"example.com/prr/schema"
)

// sinceSection says what became of the previous review's findings. It stands beside any body,
// since a recipe's own report need not list findings.
func sinceSection(r *schema.Result, quiet bool) section {
	if r.Since == nil {
		return section{}
	}
	all := slices.Concat(r.Findings, slices.DeleteFunc(slices.Clone(r.Dropped), func(f schema.Finding) bool {
		return !f.History.Closed() || slices.Contains(r.Since.ClosedEarlier, f.ID)
	}))
	var counts []string
	var lines []safe
	for _, history := range []schema.History{schema.HistoryNew, schema.HistoryCarried, schema.HistoryFixed, schema.HistoryWaived, schema.HistoryWithdrawn} {
		found := slices.DeleteFunc(slices.Clone(all), func(f schema.Finding) bool { return f.History != history })
		if len(found) > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", len(found), history))
		}
		for _, f := range found {
			if history != schema.HistoryNew {
				entry := join(" · ", inline(numbered(outline(r, f))), span(place(f)), inline(f.Why))
				lines = append(lines, join(" ", bold(capital(string(history))+":"), entry))
			}
		}
	}
	for _, f := range r.Dropped {
		if f.History == schema.HistoryCarried {
			lines = append(lines, join(" ", bold("Carried, but ignored:"), join(" · ", inline(f.Title), span(place(f)), inline(f.Reason))))
		}
	}
	if quiet {
		lines = nil
	}
	return section{Title: "Since the previous review", Text: paragraphs(inline(join(" ", r.Since.Note, sentence(strings.Join(counts, ", ")))), bullets(lines...))}
}
