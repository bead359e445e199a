package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/output/report"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

const maxPathsLine = 200

// describePreview is what a user needs to know before agreeing to a run.
func describePreview(p *runner.Preview) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s\n%s", p.Recipe, p.Subject.Title, describeSeats(p.Seats))
	if len(p.Fallback) > 0 {
		text.WriteString("If a provider is down, its role goes to:\n" + describeSeats(p.Fallback))
	}
	if p.Reading != "" {
		fmt.Fprintf(&text, "Reading: %s\n", p.Reading)
	}
	for _, effect := range p.Effects {
		fmt.Fprintf(&text, "Effect: %s\n", effect)
	}
	for _, warning := range p.Warnings {
		fmt.Fprintf(&text, "Warning: %s\n", warning)
	}
	cost := "Cost unknown."
	if p.Cost != nil {
		cost = fmt.Sprintf("Roughly %s for that many.", plaintext.Cost(p.Cost))
	}
	fmt.Fprintf(&text, "At most %s (at least %d), not counting repairs. %s\n", plaintext.Count(p.MostCalls, "call"), p.FewestCalls, cost)
	return text.String()
}

func describeSeats(seats []schema.Seat) string {
	var rows [][]string
	for _, seat := range seats {
		rows = append(rows, []string{"  " + seat.Role, seat.Provider, cmp.Or(seat.Model, "(its default model)"), describeAccess(seat.Access)})
	}
	return table(rows)
}

func printPreview(p *runner.Preview, format string) error {
	if format == formatJSON {
		var encoded bytes.Buffer
		return cmp.Or(report.WriteJSON(&encoded, p), printBytes(encoded.Bytes()))
	}
	var text strings.Builder
	text.WriteString("Dry run: nothing was sent.\n\n" + describePreview(p))
	for _, skip := range p.Skipped {
		fmt.Fprintf(&text, "Skipped: %s (%s)\n", skip.Path, skip.Reason)
	}
	for _, prompt := range p.Prompts {
		if prompt.Role == p.Prompts[0].Role {
			paths := cmp.Or(plaintext.Line(strings.Join(prompt.Paths, ", "), maxPathsLine), "the text")
			fmt.Fprintf(&text, "Part %d: %s\n", prompt.Part, paths)
		}
	}
	for _, prompt := range p.Prompts {
		fmt.Fprintf(&text, "\n===== %s/%s, part %d, %s =====\n%s\n", prompt.Step, prompt.Role, prompt.Part, plaintext.Count(len(prompt.Text), "byte"), prompt.Text)
	}
	return printText(text.String())
}
