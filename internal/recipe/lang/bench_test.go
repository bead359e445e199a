package lang

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/prr/schema"
)

// BenchmarkCompileRecipe checks 20 expressions and 20 texts against a scope with 32 steps that hold findings.
func BenchmarkCompileRecipe(b *testing.B) {
	steps, _ := scope.Member("steps")
	for i := range 30 {
		steps = steps.With(fmt.Sprint("step", i), schema.TypeOf[testStep]())
	}
	wide := scope.With("steps", steps)
	conditions := []string{
		`inputs.rounds - 1 > 0`,
		`any(findings, .rank >= high && .status in ["consensus", "survived"])`,
		`steps.review.fields.verdict == "APPROVED" || !steps.step29.ran`,
		`changed("db/**") && len(filter(steps.step7.findings, .in_diff)) > 2`,
	}
	texts := []string{
		`Fix {{ .steps.review.text }}`,
		`{{ if .steps.review.ran }}{{ data "earlier feedback" .steps.review.findings }}{{ end }}`,
		`{{ range .findings }}- {{ .title }} ({{ .severity | upper }}, {{ join ", " .raised_by }}){{ else }}None.{{ end }}`,
		`{{ with .steps.step12 }}VERDICT: {{ .fields.verdict }} issues={{ len .findings }}{{ end }}`,
	}
	for b.Loop() {
		for i := range 20 {
			_, inExpr := CompileExpr(conditions[i%len(conditions)], wide, schema.KindBool)
			_, inText := CompileTemplate(texts[i%len(texts)], wide)
			if len(inExpr)+len(inText) > 0 {
				b.Fatal(inExpr, inText)
			}
		}
	}
}

func BenchmarkValue(b *testing.B) {
	findings := slices.Repeat(sampleVars().Findings, 50)
	for b.Loop() {
		require.Len(b, Value(findings), 100)
	}
}
