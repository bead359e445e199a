package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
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

// describeParts lists the files of each part: once if all roles get the same, and otherwise for each role.
func describeParts(prompts []runner.Prompt) string {
	var byRole strings.Builder
	lists := map[string]string{}
	for _, prompt := range prompts {
		paths := cmp.Or(plaintext.Line(strings.Join(prompt.Paths, ", "), maxPathsLine), "the text")
		lists[prompt.Role] += fmt.Sprintf("Part %d: %s\n", prompt.Part, paths)
		fmt.Fprintf(&byRole, "Part %d for %s: %s\n", prompt.Part, prompt.Role, paths)
	}
	if distinct := slices.Compact(slices.Collect(maps.Values(lists))); len(distinct) == 1 {
		return distinct[0]
	}
	return byRole.String()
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
	text.WriteString(describeParts(p.Prompts))
	for _, prompt := range p.Prompts {
		fmt.Fprintf(&text, "\n===== %s/%s, part %d, %s =====\n%s\n", prompt.Step, prompt.Role, prompt.Part, plaintext.Count(len(prompt.Text), "byte"), prompt.Text)
	}
	return printText(text.String())
}
