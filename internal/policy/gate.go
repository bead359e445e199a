package policy

import (
	"slices"

	"example.com/prr/schema"
)

// Gated reports whether a run's exit code is a verdict on its subject.
func Gated(gate []schema.Rule, failOn schema.Severity) bool {
	return failOn != "" || slices.ContainsFunc(gate, func(rule schema.Rule) bool { return rule.FailIf.Source != "" })
}
