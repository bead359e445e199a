package lang

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/prr/schema"
)

func TestWarnings(t *testing.T) {
	for source, want := range map[string]string{
		`any(findings, .severity in (inputs.plan_only ? ["critical", "hihg"] : ["critical"]))`: `"hihg"`,
		`any(findings, (inputs.plan_only ? "hihg" : "critical") == .severity)`:                 `"hihg"`,
		`any(findings, .severity in concat(["critical"], ["major"]))`:                          `"major"`,
		`sum(findings, ({critical: 10, hihg: 5})[.severity] ?? 0)`:                             `"hihg"`,
		`all(["review", "tset"], steps[#].ran)`:                                                `"tset"`,
		`any(findings, .severity in {critical: true, hihg: true})`:                             `"hihg"`,
		`"jugde" in roles`:                            `did you mean "judge"?`,
		`any(filter(findings, true), .file != nil)`:   `never nil`,
		`nil == steps.review.fields.verdict`:          `never nil`,
		`any(steps.review.findings, .severity == "")`: `unknown value ""`,
		`int(steps.review.ran)`:                       `a number or a string`,
		`any(findings, float(.severity) > 1)`:         `a number or a string`,
		`sortBy(findings, .effort)`:                   `by the alphabet`,
		`any(["auth/", "db/**"], changed(#))`:         `write "auth/**"`,
		`any(["(a"], subject.text matches #)`:         `bad regular expression`,
		`changed("db/**.sql")`:                        `**/*.sql`,
		`changed("{auth,db}**")`:                      `crosses no folder`,
		`changed("src/.")`:                            `matches no file`,
		`changed("{auth/,db/**}")`:                    `matches no file`,
		`changed("{db/**,./auth/**}")`:                `matches no file`,
		`glob("a", "../shared/**")`:                   `matches no file`,
		`"Found: {{ .findings }}"`:                    `not filled in`,
		`"{{- .subject.text }}"`:                      `not filled in`,
		`{{ int .findings }}`:                         `a number or a string`,
		`{{ div 1 0 }}`:                               `divides by zero`,

		`any(findings, .severity == .effort || .severity in (true ? ["high"] : ["low"]))`:  "",
		`sum(findings, ({critical: 10, high: 5})[.severity] ?? 0) > 0 && "judge" in roles`: "",
		`first(findings) == nil || first(findings)?.file == nil || loose == nil`:           "",
		`steps.review.fields.verdict == "" && int(inputs.name) + int("7") > 0`:             "",
		`changed("{auth/,db/}**", "**/*.{go,md}", ".github/**", "{**/a,b/**}")`:            "",
		`subject.text contains "${{ inputs." || mentions("${{ steps.build.outputs.x }}")`:  "",
	} {
		var warnings []Mistake
		if strings.HasPrefix(source, "{{") {
			if template, mistakes := CompileTemplate(source, scope); assert.Empty(t, mistakes, source) {
				warnings = template.Warnings()
			}
		} else if e, mistakes := CompileExpr(source, scope, schema.KindAny); assert.Empty(t, mistakes, source) {
			warnings = e.Warnings()
		}
		if want == "" {
			assert.Empty(t, warnings, source)
		} else if assert.Len(t, warnings, 1, source) {
			assert.Contains(t, warnings[0].Message, want, source)
		}
	}
}
