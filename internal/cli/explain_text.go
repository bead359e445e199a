package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"example.com/prr/internal/authoring/explain"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

// maxCell keeps a row of an explanation to a line or two. The resolved recipe has the rest.
const maxCell = 100

func describeExplanation(e *explain.Explanation) string {
	var text strings.Builder
	section := func(title string, rows [][]string) {
		for _, row := range rows {
			row[0] = "  " + row[0]
		}
		if len(rows) > 0 {
			fmt.Fprintf(&text, "\n%s:\n%s", title, table(rows))
		}
	}
	fmt.Fprintf(&text, "%s\nMade of: %s\n", strings.TrimSuffix(e.Name+": "+plaintext.Line(e.Description, maxDescription), ": "), strings.Join(e.Files, ", "))
	section("Inputs", inputRows(e.Inputs))
	section("Roles", roleRows(e.Roles))
	if e.Unseated != "" {
		fmt.Fprintf(&text, "  Not seated: %s. See prr doctor.\n", e.Unseated)
	}
	section("Steps", stepRows(e.Steps, ""))
	section("Gate", gateRows(e.Gate))
	fmt.Fprintf(&text, "\nCalls: at least %d, at most %d", e.FewestCalls, e.MostCalls)
	if e.MostCalls == e.CallLimit {
		text.WriteString(" (the recipe's limit)")
	}
	text.WriteString(", for a subject of one part and not counting repairs.\n")
	if len(e.Effects) == 0 {
		text.WriteString("It runs no command, and lets no model write.\n")
	}
	for _, effect := range e.Effects {
		fmt.Fprintf(&text, "Effect: %s\n", effect)
	}
	for _, warning := range e.Warnings {
		fmt.Fprintf(&text, "Warning: %s\n", warning)
	}
	return text.String() + "\n--format yaml prints the resolved recipe, and --format mermaid a graph.\n"
}

func inputRows(inputs []explain.Input) (rows [][]string) {
	for _, input := range inputs {
		var encoded strings.Builder
		encoder := json.NewEncoder(&encoded)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(input.Value) // an input's value is plain
		value := encoded.String()
		if input.Value == nil {
			value = "(required)"
		}
		rows = append(rows, []string{"--" + kebab(input.Name), input.Type, plaintext.Line(value, maxCell)})
	}
	return rows
}

func roleRows(roles []explain.Role) (rows [][]string) {
	for _, role := range roles {
		seat, notes := "left out", []string{}
		if role.Seat != nil {
			seat = cmp.Or(strings.TrimSuffix(role.Seat.Provider+":"+role.Seat.Model, ":"), "no provider")
			notes = append(notes, describeAccess(role.Seat.Access))
		}
		if role.Seat != nil && role.Seat.Provider == "" && len(role.Prefer) > 0 {
			notes = append(notes, "prefers "+strings.Join(role.Prefer, ", "))
		}
		if role.Optional {
			notes = append(notes, "optional")
		}
		if len(role.Paths) > 0 {
			notes = append(notes, "only "+plaintext.Line(strings.Join(role.Paths, ", "), maxCell))
		}
		if len(role.Context) > 0 {
			notes = append(notes, "given "+plaintext.Line(strings.Join(role.Context, ", "), maxCell))
		}
		if role.If != "" {
			notes = append(notes, "if "+plaintext.Line(role.If, maxCell))
		}
		name := role.Name
		if role.Group != "" {
			name += " (" + role.Group + ")"
		}
		rows = append(rows, []string{name, seat, strings.Join(notes, "; ")})
	}
	return rows
}

func describeAccess(access schema.Access) string {
	return map[schema.Access]string{
		schema.AccessNone: "sees only its prompt", schema.AccessRead: "can read the repository", schema.AccessWeb: "can search the web",
	}[access]
}

func stepRows(steps []explain.Step, indent string) (rows [][]string) {
	for _, step := range steps {
		var notes []string
		if len(step.Roles) > 0 {
			notes = append(notes, strings.Join(step.Roles, ", "))
		}
		if len(step.Of) > 0 {
			notes = append(notes, "of: "+strings.Join(step.Of, ", "))
		}
		notes = append(notes, step.Bounds()...)
		if step.If != "" {
			notes = append(notes, "if: "+step.If)
		}
		for i := range notes {
			notes[i] = plaintext.Line(notes[i], maxCell)
		}
		rows = append(rows, []string{indent + step.ID, step.Kind, strings.Join(notes, "; ")})
		rows = append(rows, stepRows(step.Steps, indent+"  ")...)
	}
	return rows
}

func gateRows(rules []explain.Rule) (rows [][]string) {
	for _, rule := range rules {
		verb := "fails if"
		if rule.FailIf == "" {
			verb = "warns if"
		}
		rows = append(rows, []string{verb, plaintext.Line(rule.FailIf+rule.WarnIf, maxDescription)})
	}
	return rows
}
