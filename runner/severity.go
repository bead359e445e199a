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
func (f *Frame) SeverityPolicy() (string, error) {
	var lines []string
	for _, rule := range f.run.severityRules() {
		text, err := f.Render(rule.text)
		if err != nil {
			return "", err
		}
		if text = strings.TrimSpace(text); text != "" {
			lines = append(lines, rule.label+": "+text)
		}
	}
	if len(lines) == 0 {
		return "", nil
	}
	return "This project has its own standard of severity. Where it applies, it overrides the general one below.\n" + strings.Join(lines, "\n"), nil
}
