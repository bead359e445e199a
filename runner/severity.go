package runner

import (
	"strings"

	"example.com/prr/schema"
)

// severityRule is what a recipe says counts as one severity.
type severityRule struct {
	label string
	text  schema.Text
}

func (p *Plan) severityRules() []severityRule {
	s := p.recipe.Severity
	return []severityRule{{"Critical", s.Critical}, {"High", s.High}, {"Medium", s.Medium}, {"Low", s.Low}}
}

// SeverityPolicy returns the recipe's own standard for severities, worded for a prompt, or "" if it has none.
// In a used recipe, the standards of the recipes that use it come first.
func (f *Frame) SeverityPolicy() (string, error) {
	lines, err := f.severityLines()
	if err != nil || len(lines) == 0 {
		return "", err
	}
	return "This project has its own standard of severity. Where it applies, it overrides the general one below.\n" + strings.Join(lines, "\n"), nil
}

func (f *Frame) severityLines() (lines []string, err error) {
	if f.in != nil {
		if lines, err = f.run.frameIn(f.in.parent).severityLines(); err != nil {
			return nil, err
		}
	}
	for _, rule := range f.plan().severityRules() {
		text, err := f.Render(rule.text)
		if err != nil {
			return nil, err
		}
		if text = strings.TrimSpace(text); text != "" {
			lines = appendNew(lines, []string{rule.label + ": " + text})
		}
	}
	return lines, nil
}
