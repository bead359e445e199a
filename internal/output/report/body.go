package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/recipe/field"
	"example.com/prr/schema"
)

// recommendationField is the one field that a quiet report keeps.
const recommendationField = "recommendation"

func fullBody(r *schema.Result, verbose bool) []section {
	body := []section{{Title: "Summary", Text: block(r.Summary)}}
	body = append(body, each(r.Fields, fieldSection)...)
	findings, disputes := section{Title: "Findings", Items: worstFirst(r, verbose)}, section{Title: "What was challenged"}
	if verbose {
		findings.Text, disputes.Text = counts(r), challenges(r)
	}
	return slices.Concat(body, []section{findings, disputes, gridSection(r.Findings)}, turnSections(r, verbose), lastDrafts(r))
}

func quietBody(r *schema.Result) []section {
	body := []section{{Title: "Findings", Items: each(worstFirst(r, false), item.withoutRemarks)}}
	for _, field := range r.Fields {
		if field.Name == recommendationField {
			body = append(body, fieldSection(field))
		}
	}
	body = filled(body)
	if len(body) > 0 {
		return body
	}
	if r.Summary != "" {
		return []section{{Title: "Summary", Text: block(r.Summary)}}
	}
	return append(turnSections(r, false), lastDrafts(r)...)
}

// passages is the recipe's own report. There, a point that all agree on is nobody's in particular.
func passages(r *schema.Result, verbose bool) []section {
	byID := map[string]schema.Finding{}
	for _, f := range slices.Concat(r.Dropped, r.Findings) {
		byID[f.ID] = f
	}
	return each(r.Report, func(p schema.Passage) section {
		var items []item
		for _, id := range p.Findings {
			f, ok := byID[id]
			if !ok {
				continue
			}
			if f.Status == schema.Consensus && !verbose {
				f.RaisedBy, f.Thread = nil, slices.DeleteFunc(slices.Clone(f.Thread), agrees)
			}
			items = append(items, newItem(r, f, verbose))
		}
		return section{Title: p.Title, Text: block(p.Text), Items: items}
	})
}

func fieldTitle(f schema.FieldValue) string {
	return cmp.Or(f.Title, capital(strings.ReplaceAll(f.Name, "_", " ")))
}

func fieldSection(f schema.FieldValue) section {
	return section{Title: fieldTitle(f), Text: block(fieldText(f.Value))}
}

// fieldText is a field's value as raw Markdown. A stored result has its lists as []any and its numbers as float64.
func fieldText(value any) string {
	switch v := value.(type) {
	case nil:
		return ""
	case bool:
		return map[bool]string{true: "yes", false: "no"}[v]
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64)
	case []any:
		return fieldText(each(v, fieldText))
	case []string:
		return join("\n", each(v, func(entry string) string {
			entry = strings.TrimSpace(entry)
			if entry == "" {
				return ""
			}
			return "- " + strings.ReplaceAll(entry, "\n", "\n  ")
		})...)
	}
	return fmt.Sprint(value)
}

func severityCounts(findings []schema.Finding) string {
	var parts []string
	for _, severity := range field.Severities() {
		if n := count(findings, func(f schema.Finding) bool { return string(f.Severity) == severity }); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, severity))
		}
	}
	return strings.Join(parts, ", ")
}

func counts(r *schema.Result) safe {
	if len(r.Findings) == 0 {
		return ""
	}
	var sources []string
	totals := map[string]int{}
	for _, f := range byNumber(r.Findings) {
		source := cmp.Or(sourceOf(r, f), "no named role")
		if len(f.RaisedBy) > 1 {
			source = "several roles"
		}
		totals[source]++
		if totals[source] == 1 {
			sources = append(sources, source)
		}
	}
	sources = each(sources, func(source string) string { return fmt.Sprintf("%d from %s", totals[source], source) })
	return bullets(labelled("By severity", severityCounts(r.Findings)), labelled("By source", strings.Join(sources, ", ")))
}

// challenges traces each dispute in a line. The arguments stand with the finding.
func challenges(r *schema.Result) safe {
	var lines []safe
	for _, f := range slices.Concat(byNumber(r.Findings), r.Dropped) {
		if !slices.ContainsFunc(f.Thread, func(said schema.Remark) bool { return said.Stance == schema.Challenge }) {
			continue
		}
		it := outline(r, f)
		moves := each(f.Thread, func(said schema.Remark) string {
			move := newRemark(r, said)
			return move.Who + " " + move.Did
		})
		lines = append(lines, join(" ", bold(sentence(numbered(it))), inline(strings.Join(moves, " → ")+"."), bold(sentence(capital(statusWord(f.Status))))))
	}
	return bullets(lines...)
}

// numbered is an item's title, after its number if it counts.
func numbered(it item) string {
	if it.Number == 0 || it.Status.Dropped() {
		return it.Title
	}
	return fmt.Sprintf("(%d) %s", it.Number, it.Title)
}

// grid sorts findings by impact (high first) and then by effort (low first).
type grid struct {
	Cells    [2][2][]schema.Finding
	Unstated []schema.Finding
}

func gridSection(findings []schema.Finding) section {
	var g grid
	for _, f := range byNumber(findings) {
		if f.Effort == "" {
			g.Unstated = append(g.Unstated, f)
			continue
		}
		row, column := 1, 1
		if f.Severity.Rank() >= schema.High.Rank() {
			row = 0
		}
		if f.Effort == "low" {
			column = 0
		}
		g.Cells[row][column] = append(g.Cells[row][column], f)
	}
	if len(g.Unstated) == len(findings) {
		return section{}
	}
	numbers := func(cell []schema.Finding) string {
		return strings.Join(each(cell, func(f schema.Finding) string { return strconv.Itoa(f.Number) }), ", ")
	}
	text := table([][]string{
		{"Impact", "Low effort", "More effort"},
		{"High", cmp.Or(numbers(g.Cells[0][0]), "none"), cmp.Or(numbers(g.Cells[0][1]), "none")},
		{"Lower", cmp.Or(numbers(g.Cells[1][0]), "none"), cmp.Or(numbers(g.Cells[1][1]), "none")},
	})
	return section{Title: "Impact and effort", Text: paragraphs(text, labelled("Effort not stated", numbers(g.Unstated))), Grid: &g}
}

// turnSections has the openings and the later rounds. Where nobody summed them up, each turn is a section.
func turnSections(r *schema.Result, verbose bool) []section {
	var alone []section
	var openings, later []safe
	for _, turn := range r.Turns {
		if r.Summary != "" && (turn.Text == r.Summary || !verbose && restatesFindings(r, turn)) {
			continue
		}
		text := block(turn.Text)
		for _, field := range turn.Fields {
			text = paragraphs(text, labelled(fieldTitle(field), fieldText(field.Value)))
		}
		if text == "" {
			continue
		}
		who := speaker(r, turn)
		alone = append(alone, section{Title: who, Text: text})
		text = paragraphs("### "+inline(who), text)
		if turn.Round == 0 {
			openings = append(openings, text)
		} else {
			later = append(later, text)
		}
	}
	if r.Summary == "" && len(r.Findings) == 0 {
		return alone
	}
	return []section{
		{Title: "Openings", Text: paragraphs(openings...), Folded: true},
		{Title: "Later rounds", Text: paragraphs(later...), Folded: true},
	}
}

// restatesFindings reports whether a turn is the opening of a role whose findings the report lists.
func restatesFindings(r *schema.Result, turn schema.Turn) bool {
	// A stored result may not say which steps have findings. The role's first is then taken for it.
	marked := slices.ContainsFunc(r.Steps, func(s schema.StepRun) bool { return s.HasFindings })
	first := slices.IndexFunc(r.Turns, func(t schema.Turn) bool {
		return t.Role == turn.Role && (!marked || slices.ContainsFunc(r.Steps, func(s schema.StepRun) bool { return s.ID == t.Step && s.HasFindings }))
	})
	return first >= 0 && turn.Step == r.Turns[first].Step && turn.Round == 0 && len(turn.Fields) == 0 &&
		slices.ContainsFunc(r.Findings, func(f schema.Finding) bool { return slices.Contains(f.RaisedBy, turn.Role) })
}

func speaker(r *schema.Result, turn schema.Turn) string {
	who := roleTitle(r, turn.Role)
	if by := answeredBy(r, turn); by != "" {
		who += " (" + by + ")"
	}
	if slices.ContainsFunc(r.Turns, func(t schema.Turn) bool {
		return t.Role == turn.Role && t.Round == turn.Round && t.Step != turn.Step
	}) {
		who += ", " + turn.Step
	}
	if turn.Round > 0 {
		who += fmt.Sprintf(", round %d", turn.Round)
	}
	return who
}

// answeredBy names the providers that answered for a role in a turn's step. Its seat has only the last to play it.
func answeredBy(r *schema.Result, turn schema.Turn) string {
	seat := seatOf(r, turn.Role)
	var names []string
	for _, call := range r.Calls {
		if call.Step == turn.Step && call.Role == turn.Role && call.Error == "" {
			if call.Provider == seat.Provider {
				call.Model = seat.Model
			}
			names = append(names, join(":", call.Provider, call.Model))
		}
	}
	slices.Sort(names)
	return cmp.Or(join(" or ", slices.Compact(names)...), join(":", seat.Provider, seat.Model))
}

func followUps(r *schema.Result) section {
	var parts []safe
	for _, asked := range r.FollowUps {
		parts = append(parts, labelled("Question", asked.Question))
		seated := &schema.Result{Seats: slices.Concat(asked.Seats, r.Seats)}
		for _, answer := range asked.Answers {
			parts = append(parts, "### "+inline(speaker(seated, answer)), block(answer.Text))
		}
	}
	return section{Title: "Follow-ups", Text: paragraphs(parts...)}
}

// lastDrafts has the document that each step ended with.
func lastDrafts(r *schema.Result) (sections []section) {
	for i, d := range r.Drafts {
		if slices.ContainsFunc(r.Drafts[i+1:], func(later schema.Draft) bool { return later.Step == d.Step }) {
			continue
		}
		title := "Document"
		if slices.ContainsFunc(r.Drafts, func(other schema.Draft) bool { return other.Step != d.Step }) {
			title += ": " + d.Step
		}
		sections = append(sections, section{Title: title, Text: paragraphs("*"+inline(draftCaption(r, d))+"*", block(d.Text))})
	}
	return sections
}

func draftCaption(r *schema.Result, d schema.Draft) string {
	when := "As given"
	if d.Pass > 0 {
		when = fmt.Sprintf("Pass %d, by %s", d.Pass, roleTitle(r, d.Role))
	}
	return fmt.Sprintf("%s: %s, %s", when, plaintext.Count(d.Markers, "open note"), plaintext.Count(d.Words, "word"))
}
