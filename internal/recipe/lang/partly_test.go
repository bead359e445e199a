package lang

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/schema"
)

func evalWithoutSteps(t *testing.T, source string) (any, bool, error) {
	t.Helper()
	e, mistakes := CompileExpr(source, scope, schema.KindAny)
	require.Empty(t, mistakes, source)
	return e.EvalPartly(envOf(sampleVars()), func(use Use) bool { return use.Path[0] == "steps" && len(use.Path) > 1 })
}

func TestEvalPartly(t *testing.T) {
	const unknown = "unknown"
	for source, want := range map[string]any{
		`steps.review.ran || changed("auth/**")`:                              true,
		`!(steps.review.ran && changed("db/**"))`:                             true,
		`let a = changed("auth/**"); let b = steps.review.ran; b || a`:        true,
		`steps.review.ran ? changed("auth/**") : changed("auth/**", "db/**")`: true,
		`(subject.kind + inputs.name)[:2] == "di" || steps.review.ran`:        true,
		`(changed("auth/**") ? "block" : steps.review.text) == "block"`:       true,
		`any(subject.files, steps.review.ran || glob(#, "*.md"))`:             true,
		`none(subject.files, steps.review.ran || #index == 1)`:                false,
		`count(subject.files, true || steps.review.ran)`:                      2,
		`steps.review.ran || 0 < count(findings, .rank > 1) < 2`:              true,
		`steps.review.ran || all(1..700, all(1..700, # > 0))`:                 true,
		`subject.kind ?? steps.review.text`:                                   "diff",
		`steps.review.ran || changed("db/**")`:                                unknown,
		`"é" != "" && steps.review.ran`:                                       unknown,
		`let s = steps; s.review.ran`:                                         unknown,
		`let s = steps; any([1], s.review.ran || false)`:                      unknown,
		`steps.review.ran ? 1 : 2`:                                            unknown,
		`steps.review.ran || int(inputs.name) > 0`:                            unknown,
		`all(subject.files, steps.review.ran)`:                                unknown,
		`len(filter(subject.files, steps.review.ran))`:                        unknown,
		`findings | any(.rank > steps.review.fields.score)`:                   unknown,
		`first(steps.review.findings)?.id ?? "x"`:                             unknown,
	} {
		got, known, err := evalWithoutSteps(t, source)
		if !known {
			got = unknown
		}
		assert.NoError(t, err, source)
		assert.Equal(t, want, got, source)
	}
	for source, message := range map[string]string{
		`len(steps.review.findings) > int(inputs.name)`:         "not a number",
		`steps.review.ran || any(1..9000, any(1..9000, false))`: "too much work",
	} {
		_, _, err := evalWithoutSteps(t, source)
		assert.ErrorContains(t, err, message, source)
	}
}

func TestEvalPartlyAgreesWithEval(t *testing.T) {
	for source, want := range exprValues {
		if strings.Contains(source, "loose") {
			continue
		}
		e, mistakes := CompileExpr("let unread = loose; ("+source+")", scope, schema.KindAny)
		require.Empty(t, mistakes, source)
		got, _, err := e.EvalPartly(envOf(sampleVars()), func(use Use) bool { return use.Path[0] == "loose" })
		assert.NoError(t, err, source)
		assert.Equal(t, want, got, source)
	}
}

func TestEveryKindOfUseCanBeUnknown(t *testing.T) {
	for _, source := range []string{`changed("**")`, `"a" | mentions()`, `any(findings, .upheld)`, `any(findings, #.upheld)`, `(subject).text`} {
		e, mistakes := CompileExpr(source, scope, schema.KindAny)
		require.Empty(t, mistakes, source)
		for _, hidden := range e.Uses() {
			_, known, err := e.EvalPartly(envOf(sampleVars()), func(use Use) bool { return use.Offset == hidden.Offset })
			assert.NoError(t, err, source)
			assert.False(t, known, source)
		}
	}
}
