// Package scorecard prints an evaluation's report as text, Markdown or HTML.
package scorecard

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/eval"
	"example.com/prr/internal/eval/stats"
)

const (
	maxCellChars = 200
	// fewestCases is the number from which the test of difference can give a chance below 0.05.
	fewestCases = 6
	none        = "-"
)

// section is a part of the report, in plain words that each format makes safe in its own way.
type section struct {
	Title, Note string
	// Rows starts with the headings.
	Rows [][]string
	// Long marks a list that a page shows on request.
	Long bool
}

func title(r *eval.Report) string { return "Evaluation on " + r.Suite }

// notices are what a reader must know before any figure.
func notices(r *eval.Report) []string {
	var lines []string
	if r.Unfinished > 0 {
		lines = append(lines, fmt.Sprintf("Incomplete: %d of %s did not finish, and count in no figure. The same command, without --fresh, goes on with them.",
			r.Unfinished, plaintext.Count(len(r.Samples), "review")))
	}
	for _, warning := range r.Warnings {
		lines = append(lines, "Warning: "+warning)
	}
	return lines
}

func introduction(r *eval.Report) string {
	bugs, clean := 0, 0
	for _, c := range r.Cases {
		if bugs += len(c.Bugs); c.Clean {
			clean++
		}
	}
	text := fmt.Sprintf("%s (%d clean) with %s; %s of each.", plaintext.Count(len(r.Cases), "case"), clean,
		plaintext.Count(bugs, "known bug"), plaintext.Count(r.Repeat, "sample"))
	if r.Match == "place" {
		text += " Findings were matched to bugs by file and line alone."
	} else if r.Matching.Calls > 0 {
		text += fmt.Sprintf(" Matches are model-labelled, by %s in %s (cost: %s), which no figure below includes.",
			r.Matcher, plaintext.Count(r.Matching.Calls, "call"), plaintext.Cost(r.Matching.Cost))
	}
	return text
}

// sections leaves out those with no rows.
func sections(all ...section) []section {
	return slices.DeleteFunc(all, func(s section) bool { return len(s.Rows) < 2 })
}

func scores(r *eval.Report) section {
	s := section{Title: "Scores", Note: "Brackets hold 95% intervals."}
	row := func(label string, cell func(a eval.Arm) string) {
		cells := []string{label}
		for _, a := range r.Arms {
			cells = append(cells, cell(a))
		}
		if slices.ContainsFunc(cells[1:], func(cell string) bool { return cell != none }) || label == "" {
			s.Rows = append(s.Rows, cells)
		}
	}
	row("", func(a eval.Arm) string { return a.Name })
	row("Models", func(a eval.Arm) string { return strings.Join(a.Models, ", ") })
	row("Reviews finished", func(a eval.Arm) string { return fmt.Sprintf("%d of %d", a.Reviews, a.Reviews+a.Unfinished) })
	row("Known bugs found", func(a eval.Arm) string { return share(a.Found, a.Known, a.FoundShare) })
	row("Clean cases blocked", func(a eval.Arm) string { return share(a.CleanBlocked, a.Clean, a.BlockedShare) })
	row("Gates that flipped", func(a eval.Arm) string { return share(a.Flipped, a.Repeated, a.FlippedShare) })
	row("Extra findings a review", func(a eval.Arm) string { return figure(a.PerReview.Extra, tenths) })
	row("Calls a review", func(a eval.Arm) string { return figure(a.PerReview.Calls, tenths) })
	row("Prompt bytes a review", func(a eval.Arm) string { return figure(a.PerReview.PromptBytes, thousands) })
	row("Tokens a review", func(a eval.Arm) string { return figure(a.PerReview.Tokens, thousands) })
	row("Cost a review", func(a eval.Arm) string {
		if a.Cost == nil {
			return "unknown"
		}
		return figure(a.PerReview.Cost, dollars)
	})
	row("Time a review", func(a eval.Arm) string { return figure(a.PerReview.Seconds, plaintext.Seconds) })
	return s
}

func differences(r *eval.Report) section {
	s := section{
		Title: "Differences", Note: "How much more one review has, on the cases that both finished.",
		Rows: [][]string{{"Comparison", "Measure", "Difference", "Cases", "p", "Verdict"}},
	}
	names := map[string]string{"found": "known bugs found", "extra": "extra findings", "clean_blocked": "clean cases blocked", "calls": "calls", "cost": "dollars"}
	for _, d := range r.Differences {
		verdict, signed := "may be noise", func(v float64) string { return fmt.Sprintf("%+.2f", v) }
		if d.BeyondNoise {
			verdict = "more than noise"
		} else if d.Cases < fewestCases {
			verdict = "too few cases to tell"
		}
		if d.Measure == "cost" {
			signed = func(v float64) string { return fmt.Sprintf("%+f", v)[:1] + dollars(math.Abs(v)) }
		}
		s.Rows = append(s.Rows, []string{
			d.Arm + " against " + d.Than, names[d.Measure], figure(&d.Estimate, signed), strconv.Itoa(d.Cases), fmt.Sprintf("%.3g", d.P), verdict,
		})
	}
	return s
}

func contributions(r *eval.Report) section {
	s := section{
		Title: "Roles and steps", Note: "What each added that no other did, and what it removed, over all reviews.",
		Rows: [][]string{{"Recipe", "Part", "Calls", "Prompt bytes", "Bugs added", "Extras added", "Bugs removed", "Extras removed"}},
	}
	for _, a := range r.Arms {
		for i, c := range slices.Concat(a.Roles, a.Steps) {
			part := c.Name
			switch {
			case strings.HasPrefix(part, "("):
			case i < len(a.Roles):
				part = "role " + part
			default:
				part = "step " + part
			}
			s.Rows = append(s.Rows, []string{
				a.Name, part, strconv.Itoa(c.Calls), plaintext.Tokens(c.PromptBytes),
				strconv.Itoa(c.Found), strconv.Itoa(c.Extra), strconv.Itoa(c.FoundRemoved), strconv.Itoa(c.ExtraRemoved),
			})
		}
	}
	return s
}

// samplesByCell groups the samples by case and arm.
func samplesByCell(r *eval.Report) map[[2]string][]eval.Sample {
	cells := map[[2]string][]eval.Sample{}
	for _, s := range r.Samples {
		cells[[2]string{s.Case, s.Arm}] = append(cells[[2]string{s.Case, s.Arm}], s)
	}
	return cells
}

func cases(r *eval.Report) section {
	s, cells := section{Title: "Cases", Rows: [][]string{{"Case"}}}, samplesByCell(r)
	for _, a := range r.Arms {
		s.Rows[0] = append(s.Rows[0], a.Name)
	}
	for _, c := range r.Cases {
		row := []string{c.Name}
		for _, a := range r.Arms {
			var outcomes []string
			for _, sample := range cells[[2]string{c.Name, a.Name}] {
				outcomes = append(outcomes, Outcome(sample))
			}
			row = append(row, strings.Join(outcomes, "; "))
		}
		s.Rows = append(s.Rows, row)
	}
	return s
}

// Outcome says in a few words what came of a sample.
func Outcome(s eval.Sample) string {
	if s.Unfinished != "" {
		return "did not finish"
	}
	text := "clean"
	if s.Known > 0 {
		text = fmt.Sprintf("%d of %d", len(s.Found), s.Known)
	}
	if s.Extra > 0 {
		text += fmt.Sprintf(", %d extra", s.Extra)
	}
	if s.Blocked {
		text += ", blocked"
	}
	return text
}

func caseName(r *eval.Report, s eval.Sample) string {
	if r.Repeat == 1 {
		return s.Case
	}
	return fmt.Sprintf("%s (%d)", s.Case, s.Repeat)
}

func unfinished(r *eval.Report) section {
	s := section{Title: "Reviews that did not finish", Rows: [][]string{{"Recipe", "Case", "Why"}}}
	for _, sample := range r.Samples {
		if sample.Unfinished != "" {
			s.Rows = append(s.Rows, []string{sample.Arm, caseName(r, sample), plaintext.Line(sample.Unfinished, 2*maxCellChars)})
		}
	}
	return s
}

func extras(r *eval.Report) section {
	s := section{
		Title: "Extra findings", Note: "These match no known bug. They may well be real, since no list of bugs is complete.", Long: true,
		Rows: [][]string{{"Recipe", "Case", "Severity", "Place", "Finding"}},
	}
	for _, sample := range r.Samples {
		for _, f := range sample.Findings {
			if f.IsExtra() && sample.Unfinished == "" {
				s.Rows = append(s.Rows, []string{sample.Arm, caseName(r, sample), string(f.Severity), eval.Place(f.File, f.Line), plaintext.Line(f.Title, maxCellChars)})
			}
		}
	}
	return s
}

func share(hits, of int, e *stats.Estimate) string {
	if e == nil {
		return none
	}
	return fmt.Sprintf("%d of %d, %s", hits, of, figure(e, percent))
}

func figure(e *stats.Estimate, format func(float64) string) string {
	switch {
	case e == nil:
		return none
	case e.Low == nil:
		return format(e.Value)
	}
	return fmt.Sprintf("%s (%s to %s)", format(e.Value), format(*e.Low), format(*e.High))
}

func percent(v float64) string   { return fmt.Sprintf("%.0f%%", 100*v) }
func tenths(v float64) string    { return fmt.Sprintf("%.1f", v) }
func thousands(v float64) string { return plaintext.Tokens(int(v)) }
func dollars(v float64) string   { return plaintext.Cost(&v) }
