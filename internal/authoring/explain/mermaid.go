package explain

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"example.com/prr/internal/base/plaintext"
)

// maxLabel is the most characters in one line of a label.
const maxLabel = 120

// Mermaid returns the steps as a Mermaid flowchart. Solid arrows are the order of a run, and
// dotted ones lead from a step to those that take it as their "of".
func (e *Explanation) Mermaid() string {
	g := &graph{}
	g.line("flowchart TD")
	g.line("  start([%s])", label(e.Name))
	open := g.steps(e.Steps, []exit{{from: "start"}}, "  ")
	closing := []string{"report"}
	for _, rule := range e.Gate {
		if rule.FailIf != "" {
			closing = append(closing, "fail if "+rule.FailIf)
		} else {
			closing = append(closing, "warn if "+rule.WarnIf)
		}
	}
	g.line("  finish([%s])", label(closing...))
	g.join(append(open, g.stops...), "finish")
	// An arrow inside a subgraph would pull both its ends in, so all arrows come last.
	return g.nodes.String() + g.arrows.String()
}

type graph struct {
	nodes, arrows strings.Builder
	stops         []exit
}

// exit is an arrow whose end is not known yet.
type exit struct{ from, label string }

func (g *graph) line(format string, args ...any) { fmt.Fprintf(&g.nodes, format+"\n", args...) }

func (g *graph) join(exits []exit, to string) {
	for _, e := range exits {
		if e.label == "" {
			fmt.Fprintf(&g.arrows, "  %s --> %s\n", e.from, to)
		} else {
			fmt.Fprintf(&g.arrows, "  %s -->|%s| %s\n", e.from, label(e.label), to)
		}
	}
}

// steps draws the steps, joins the unfinished arrows to the first, and returns the arrows that leave the last.
func (g *graph) steps(steps []Step, open []exit, indent string) []exit {
	for _, step := range steps {
		var skipped []exit
		if test := nodeName("if", step.ID); step.If != "" {
			g.line("%s%s{{%s}}", indent, test, label("if "+step.If))
			g.join(open, test)
			open, skipped = []exit{{test, "yes"}}, []exit{{test, "no"}}
		}
		open = append(g.step(step, open, indent), skipped...)
	}
	return open
}

func (g *graph) step(step Step, open []exit, indent string) []exit {
	node, title := nodeName("step", step.ID), cmp.Or(step.Title, step.ID)
	if step.Recipe != "" {
		return g.use(step, open, indent)
	}
	if len(step.Steps) > 0 {
		return g.loop(step, open, indent)
	}
	action := step.Kind
	if len(step.Roles) > 0 {
		action += ": " + strings.Join(step.Roles, ", ")
	}
	g.line("%s%s[%s]", indent, node, label(append([]string{title, action}, step.Bounds()...)...))
	g.join(open, node)
	for _, source := range step.Of {
		fmt.Fprintf(&g.arrows, "  %s -.->|of| %s\n", nodeName("step", source), node)
	}
	switch step.Kind {
	case "stop":
		g.stops = append(g.stops, exit{from: node})
		return nil
	case "bounce-until":
		g.join([]exit{{node, "again"}}, node)
	}
	return []exit{{from: node}}
}

func (g *graph) loop(step Step, open []exit, indent string) []exit {
	test, first := nodeName("until", step.ID), step.Steps[0]
	for first.If == "" && len(first.Steps) > 0 {
		first = first.Steps[0]
	}
	top := nodeName("step", first.ID)
	if first.If != "" {
		top = nodeName("if", first.ID)
	}
	g.line("%ssubgraph %s [%s]", indent, nodeName("step", step.ID), label(cmp.Or(step.Title, step.ID)))
	open = g.steps(step.Steps, open, indent+"  ")
	g.line("%s  %s{{%s}}", indent, test, label(step.Bounds()...))
	g.line("%send", indent)
	g.join(open, test)
	g.join([]exit{{test, "again"}}, top)
	return []exit{{test, "done"}}
}

// use draws a used recipe, whose stops lead to the step after it.
func (g *graph) use(step Step, open []exit, indent string) []exit {
	outer := g.stops
	g.stops = nil
	g.line("%ssubgraph %s [%s]", indent, nodeName("step", step.ID), label(cmp.Or(step.Title, step.ID)+": "+step.Recipe))
	open = g.steps(step.Steps, open, indent+"  ")
	g.line("%send", indent)
	open, g.stops = append(open, g.stops...), outer
	return open
}

// nodeName has a prefix, since an id such as "end" is one of Mermaid's own words.
func nodeName(prefix, id string) string { return prefix + "_" + strings.ReplaceAll(id, ".", "_IN_") }

// label quotes untrusted lines of text as a Mermaid label.
func label(lines ...string) string {
	escaped := make([]string, len(lines))
	for i, line := range lines {
		escaped[i] = cmp.Or(escape(plaintext.Line(line, maxLabel)), " ")
	}
	return `"` + strings.Join(escaped, "<br>") + `"`
}

// escape replaces each character that means something in Mermaid, Markdown or HTML with its numeric code.
func escape(line string) string {
	isWord := func(char rune) bool { return unicode.IsLetter(char) || unicode.IsDigit(char) }
	chars := []rune(" " + line + " ")
	var text strings.Builder
	for i, char := range chars[1 : len(chars)-1] {
		before, after := chars[i], chars[i+2]
		startsList := unicode.IsDigit(before) && strings.Trim(text.String(), " 0123456789") == "" && after == ' '
		switch {
		case isWord(char), strings.ContainsRune(" ,(=?'/", char), strings.ContainsRune(".)", char) && !startsList, char == ':' && after == ' ',
			strings.ContainsRune("-_", char) && isWord(before) && isWord(after):
			text.WriteRune(char)
		default:
			fmt.Fprintf(&text, "#%d;", char)
		}
	}
	// Mermaid takes a line with "direction TB" anywhere in it for a statement.
	return strings.ReplaceAll(text.String(), "direction ", "direction#32;")
}
