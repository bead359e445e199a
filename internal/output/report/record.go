package report

import (
	"cmp"
	"fmt"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

var accessWords = map[schema.Access]string{"none": "prompt only", "read": "repository", "web": "web"}

// record is the account of a run. A brief one leaves room for a recipe's own report.
func record(r *schema.Result, brief, verbose bool) []section {
	seats := seatTable(r)
	if brief {
		seats = seatList(r)
	}
	return []section{
		{Title: "Dropped findings", Text: dropped(r, brief, verbose)},
		{Title: "Coverage", Text: coverage(r)},
		{Title: "Workspace", Text: workspace(r.Workspace)},
		{Title: "Warnings", Text: bullets(each(r.Warnings, message)...)},
		{Title: "Run", Text: paragraphs(seats, usage(r))},
	}
}

func dropped(r *schema.Result, brief, verbose bool) safe {
	return bullets(each(r.Dropped, func(f schema.Finding) safe {
		it := outline(r, f)
		entry := join(" · ", bold(it.Title), inline(string(f.Severity)), span(it.Place), inline(it.Source))
		entry += "\n  - " + join(" ", bold(capital(string(f.Status))+":"), inline(cmp.Or(f.Reason, "no reason was given")))
		if brief && !verbose {
			return entry
		}
		remarks, _ := remarksOn(r, f, verbose)
		for _, said := range remarks {
			if verbose || !strings.HasSuffix(string(inline(f.Reason)), string(inline(said.reason))) {
				entry += indented("\n- " + indented(said.markdown()))
			}
		}
		return entry
	})...)
}

func workspace(w *schema.Workspace) safe {
	switch {
	case w == nil:
		return ""
	case w.Branch == "":
		return "A model was allowed to write in place, in " + span(w.Dir) + "."
	}
	where := safe("in ")
	if w.Worktree {
		where = "in the worktree "
	}
	return "A model was allowed to write on the branch " + span(w.Branch) + ", " + where + span(w.Dir) +
		". It started from " + span(cmp.Or(w.From, w.Base)) + "."
}

func seatTable(r *schema.Result) safe {
	rows := [][]string{{"Role", "Provider", "Model", "Could read"}}
	for _, s := range r.Seats {
		rows = append(rows, []string{cmp.Or(s.Title, s.Role), join(", ", s.Provider, standingIn(s)), cmp.Or(s.Model, "default"), accessWords[s.Access]})
	}
	return table(rows)
}

func seatList(r *schema.Result) safe {
	return bullets(each(r.Seats, func(s schema.Seat) safe {
		access := ""
		if word := accessWords[s.Access]; word != "" {
			access = "could read: " + word
		}
		return inline(cmp.Or(s.Title, s.Role) + ": " + join(", ", join(":", s.Provider, s.Model), standingIn(s), access))
	})...)
}

func standingIn(s schema.Seat) string {
	if s.StandsInFor == "" {
		return ""
	}
	return "standing in for " + s.StandsInFor
}

func usage(r *schema.Result) safe {
	u := r.Usage
	parts := []string{plaintext.Count(u.Calls, "call")}
	if u.Cached > 0 {
		parts = append(parts, fmt.Sprintf("%d reused from the cache", u.Cached))
	}
	if u.InputTokens+u.OutputTokens > 0 {
		parts = append(parts, fmt.Sprintf("%s tokens in, %s out", plaintext.Tokens(u.InputTokens), plaintext.Tokens(u.OutputTokens)))
	}
	if u.Calls > 0 {
		parts = append(parts, "cost "+plaintext.Cost(u.Cost))
	}
	if u.Estimated {
		parts = append(parts, "usage partly estimated")
	}
	if r.Seconds > 0 {
		parts = append(parts, plaintext.Seconds(r.Seconds))
	}
	line := inline(strings.Join(parts, " · "))
	if r.ID != "" {
		line += " · run " + span(r.ID)
	}
	return line
}

func exchanges(all []schema.Exchange) section {
	var parts []safe
	for _, e := range all {
		parts = append(parts,
			"### "+inline(e.Address),
			inline(join(" · ", join(":", e.Provider, e.Model), plaintext.Seconds(e.Seconds), "cost "+plaintext.Cost(e.Usage.Cost))),
			labelled("Error", e.Error),
			transcript("Prompt", e.Prompt), transcript("Reply", e.Reply),
		)
		if e.Log != "" {
			parts = append(parts, transcript("Provider log", e.Log))
		}
	}
	return section{Title: "Exchanges", Text: paragraphs(parts...), Folded: true}
}

func transcript(label, text string) safe {
	caption := bold(label) + safe(" ("+plaintext.Count(len(text), "byte")+")")
	if text == "" {
		return caption
	}
	return paragraphs(caption, fenced(text))
}
