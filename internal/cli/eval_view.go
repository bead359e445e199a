package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/eval"
	"example.com/prr/internal/eval/scorecard"
	"example.com/prr/internal/output/report"
)

var evalFormats = []string{formatText, formatMarkdown, formatJSON, formatHTML}

func describeEstimate(e eval.Estimate) string {
	price := func(cost *float64) string {
		if cost == nil {
			return "cost unknown"
		}
		return "about " + plaintext.Cost(cost)
	}
	parts := slices.Clip(e.Arms)
	if e.Matching != nil {
		parts = append(parts, *e.Matching)
	}
	var rows [][]string
	for _, part := range parts {
		rows = append(rows, []string{"  " + part.Name, strings.Join(part.Models, ", "), plaintext.Count(part.MostCalls, "call"), price(part.Cost)})
	}
	text := fmt.Sprintf("%s of %s: at most %s, %s. That leaves out repairs.\n%s", plaintext.Count(e.Reviews, "review"), plaintext.Count(e.Cases, "case"),
		plaintext.Count(e.MostCalls, "call"), price(e.Cost), table(rows))
	if e.Begun > 0 {
		text += fmt.Sprintf("%d of the reviews ran before, and their finished calls are not repeated.\n", e.Begun)
	}
	for _, warning := range e.Warnings {
		text += "warning: " + warning + "\n"
	}
	return text
}

// evalProgress prints a line for each review that ends and, at a terminal, keeps a count below them.
type evalProgress struct{ quiet, terminal, repeats bool }

func (p evalProgress) show(now eval.Progress) {
	if p.quiet {
		return
	}
	p.clear()
	if s := now.Ended; s != nil {
		line := s.Arm + ", " + s.Case
		if p.repeats {
			line += fmt.Sprintf(" (%d)", s.Repeat)
		}
		const maxLine = 300
		note("[%d/%d] %s", now.Done, now.Total, plaintext.Line(strings.TrimSuffix(line+": "+scorecard.Outcome(*s)+": "+s.Unfinished, ": "), maxLine))
	}
	if p.terminal {
		status := fmt.Sprintf("%d of %d reviews, %s sent, %d waiting", now.Done, now.Total, plaintext.Count(now.Sent, "call"), now.Waiting)
		if now.Spent > 0 {
			status += ", " + plaintext.Cost(&now.Spent)
		}
		fmt.Fprint(os.Stderr, ansi.Truncate(status, cmp.Or(windowWidth(os.Stderr), defaultWidth)-1, ""))
	}
}

func (p evalProgress) clear() {
	if p.terminal && !p.quiet {
		fmt.Fprint(os.Stderr, "\r"+ansi.EraseLineRight)
	}
}

// present writes the reports: files first, since whoever reads standard output may have gone.
func (f *evalFlags) present(scores *eval.Report) (err error) {
	toStdout := true
	for _, o := range f.view.files() {
		toStdout = toStdout && o.format != f.view.format
		text, failed := renderScores(o.format, scores)
		if failed == nil {
			failed = os.WriteFile(o.file, []byte(text), reportMode)
		}
		err = errors.Join(err, failed)
	}
	if !toStdout && err == nil {
		return nil
	}
	format := f.view.format
	if format == "" && isTerminal(os.Stdout) {
		format = formatText
	}
	text, failed := renderScores(format, scores)
	return errors.Join(err, failed, printBytes([]byte(text)))
}

func renderScores(format string, scores *eval.Report) (string, error) {
	switch format {
	case formatText:
		return scorecard.Text(scores), nil
	case formatHTML:
		return scorecard.HTML(scores)
	case formatJSON:
		encoded, err := json.MarshalIndent(scores, "", "  ")
		return report.InertJSON(string(encoded)) + "\n", err
	}
	return scorecard.Markdown(scores), nil
}
