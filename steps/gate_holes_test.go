package steps_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

func TestAReviewThatFindingsHeldBackIsMadeOnceTheyAreWaived(t *testing.T) {
	used := using("a", reader+"steps:\n"+reviews+"outputs: {n: '"+blockers+"'}"+failingIf(blockers+" > 0"), "")
	rapid.Check(t, func(rt *rapid.T) {
		cond := rapid.SampledFrom([]string{"!steps.a.failed", `steps.a.reason == ""`, "steps.a.outputs.n == 0", "len(steps.a.findings) == 0", "len(findings) == 0"}).Draw(rt, "if")
		recipe := "roles: {ann: {}}\nsteps:\n" + used + rapid.SampledFrom([]string{
			"  - {id: deep, if: '%s', dispatch: {to: ann}}",
			"  - {id: due, let: {values: {on: '%s'}}}\n  - {id: deep, if: steps.due.on, dispatch: {to: ann}}",
			"  - {id: halt, if: '!(%s)', stop: {}}\n  - {id: deep, dispatch: {to: ann}}",
			"  - {id: more, if: '%s', repeat: {max: 1, steps: [{id: deep, dispatch: {to: ann}}]}}",
		}).Draw(rt, "way")
		r := run{Recipe: fmt.Sprintf(recipe, cond), Model: raisingOne()}
		r.Options = runner.Options{Previous: r.Finished(t).Memory, Waivers: []schema.Waiver{{Finding: "F1", Who: "kim"}}}
		require.Empty(rt, r.Model.Prompts("deep"))
		r.Model = &model{}
		r.Finished(t)
		require.NotEmpty(rt, r.Model.Prompts("deep"), r.Recipe)
	})
}

func TestProseForAnAreasJudgeNeverPassesUnweighed(t *testing.T) {
	const judge = "{id: ruling, judge: {of: %s, by: chair}}"
	rapid.Check(t, func(rt *rapid.T) {
		between, of := "", "views"
		if rapid.Bool().Draw(rt, "handed on") {
			between, of = "{id: exam, cross-exam: {of: views}}, ", "exam"
		}
		rest := between + fmt.Sprintf(judge, of)
		rest = rapid.SampledFrom([]string{
			"{id: halt, if: 1 < 2, stop: {}}, " + rest,
			"{id: more, if: 1 > 2, repeat: {max: 1, steps: [" + rest + "]}}",
			strings.Replace(rest, "ruling,", "ruling, if: 1 > 2,", 1),
		}).Draw(rt, "way")
		recipe := "roles: {ann: {group: all}, bob: {group: all}, chair: {paths: [pay]}}\nsteps: [{id: views, dispatch: {to: all}}, " + rest + "]"
		for range rapid.IntRange(0, 2).Draw(rt, "depth") {
			recipe = "steps:\n" + using("a", recipe, "")
		}
		subject := schema.Subject{Kind: schema.SubjectFiles, Files: []schema.File{{Path: "pay/a.go", Text: "a\n"}}}
		result := run{Recipe: recipe, Options: runner.Options{Subject: subject, FailOn: schema.High}}.Result(t)
		require.Equal(rt, schema.Incomplete, result.Outcome, recipe)
		require.Contains(rt, result.Reason, "no judge was shown", recipe)
	})
}

func TestALintersFindingCountsWhoeverLeadsItsGroup(t *testing.T) {
	const lint = "  - {id: lint, command: {argv: [echo, '{\"diagnostics\": []}'], findings: rdjson}}\n"
	inner := reader + "steps:\n" + reviews + lint + failingIf("len(steps.lint.findings) > 0")
	for _, c := range []struct{ recipe, step, leader, tool string }{
		{inner, "look", "reader", "lint"},
		{"steps:\n" + using("a", inner, ""), "a.look", "a_reader", "a.lint"},
		{"roles: {ann: {}}\nsteps:\n  - {id: own, dispatch: {to: ann}}\n" + using("a", inner, ""), "a.look", "ann", "a.lint"},
	} {
		previous := run{Recipe: c.recipe, Model: &model{Replies: replies{c.step: {raises("high one")}}}}.Finished(t).Memory
		previous.Findings[0].RaisedBy, previous.Findings[0].Duplicates = []string{c.leader}, []schema.Wording{{ID: "F2", Tool: c.tool}}
		r := run{Recipe: c.recipe, Options: runner.Options{Previous: previous, Subject: onlyVendored()}}
		assert.Equal(t, schema.Failed, r.Result(t).Outcome, c.recipe)
		r.Options.Subject = schema.Subject{Text: "Another plan."}
		assert.Equal(t, schema.Passed, r.Result(t).Outcome, "the linter has run, and found nothing: %s", c.recipe)
	}
}

func TestNothingToReviewPassesEachTime(t *testing.T) {
	const steps = reader + "steps:\n  - {id: plan, let: {values: {ok: 1 < 2}}}\n" + reviews
	for _, cond := range []string{"!steps.plan.ok", "len(findings) == 0"} {
		r := run{Recipe: steps + failingIf(cond), Options: runner.Options{Subject: onlyVendored()}}
		r.Options.Previous = r.Finished(t).Memory
		assert.Equal(t, schema.Passed, r.Result(t).Outcome, cond)
	}
}

func TestAQuotedDiffIsReadHoweverGitWroteIt(t *testing.T) {
	const quick = reader + "steps: [{id: look, dispatch: {to: reader, subject: none, prompt: '{{ .subject.text }}'}}]"
	for _, diff := range []string{
		`diff --git \"a/caf\\303\\251.go\" \"b/caf\\303\\251.go\"\n--- \"a/caf\\303\\251.go\"\n+++ \"b/caf\\303\\251.go\"\n@@ -1 +1 @@\n-a\n+b\n`,
		`diff --git a/b.go b/b.go\n--- a/b.go\n+++ b/b.go\n@@ -1 +1 @@\n-a\r\n+b\r\n`,
	} {
		result := run{Recipe: "steps:\n" + using("a", quick, `subject: "`+diff+`"`)}.Finished(t)
		assert.Len(t, result.Coverage.Reviewed, 1, diff)
	}
}

func TestWhatAGateSaysOfItsRules(t *testing.T) {
	token := "ghp_" + strings.Repeat("aB3dE5gH7", 4)
	result := run{Recipe: reader + "steps:\n" + reviews + failingIf(`subject.text != "`+token+`"`)}.Finished(t)
	assert.NotContains(t, result.Gate[0].Condition, token)

	warns := reader + "steps:\n" + reviews + `gate: [{warn-if: 'changed("vendor/**")', message: Vendored.}]`
	recipe := "steps:\n  - {id: plan, let: {values: {on: 1 > 2}}}\n" + withIf(using("a", "steps:\n"+using("b", warns, ""), ""), "steps.plan.on")
	assert.Empty(t, run{Recipe: recipe, Options: runner.Options{Subject: onlyVendored()}}.Finished(t).Warnings, "its step may be off")

	recipe = "steps: [{id: tally, let: {values: {findings: 1 + 1}}}]" + failingIf("steps.tally.findings > 2")
	assert.Empty(t, run{Recipe: recipe}.Finished(t).Warnings, "a value's name")
}

func TestAVerdictThatNobodyGaveDecidesNoRule(t *testing.T) {
	inner := "roles: {reader: {}, chair: {access: web, optional: true}}\nsteps:\n" + reviews +
		"  - {id: ruling, judge: {of: look, by: chair, fields: {verdict: {enum: [GO, NO-GO]}}}}\n"
	options := runner.Options{Providers: (&model{}).Specs()}
	options.Providers[0].Access = []schema.Access{schema.AccessRead}
	rule := failingIf(`steps.ruling.fields.verdict == "NO-GO"`)
	for _, recipe := range []string{
		inner + rule,
		inner + "outputs: {v: steps.ruling.fields.verdict}" + failingIf(`outputs.v == "NO-GO"`),
		"steps:\n" + using("a", inner+rule, ""),
	} {
		result := run{Recipe: recipe, Options: options}.Result(t)
		assert.Equal(t, schema.Incomplete, result.Outcome, recipe)
		assert.Contains(t, result.Reason, "no provider suits", recipe)
	}
	assert.Equal(t, schema.Passed, run{Recipe: inner + failingIf(blockers+" > 0"), Options: options}.Result(t).Outcome)
}

func TestAPassWithNothingToShowReplacesNoFindings(t *testing.T) {
	const diff = `diff --git a/a.png b/a.png\nindex 1111111..2222222 100644\nBinary files a/a.png and b/a.png differ\n`
	recipe := reader + `steps: [{id: again, repeat: {max: 2, steps: [{id: look, dispatch: {to: reader, reply: findings, ` +
		`subject: "{{ if .loop.first }}A plan.{{ else }}` + diff + `{{ end }}"}}]}}]`
	r := run{Recipe: recipe, Model: &model{Replies: replies{"look": {raises("high one")}}}, Options: runner.Options{FailOn: schema.High}}
	assert.Equal(t, schema.Failed, r.Result(t).Outcome)
}

func TestAJudgeWithEachSaysWhatItLeavesOut(t *testing.T) {
	const steps = "roles: {reader: {}, chair: {}}\nsteps:\n" + reviews + "  - {id: views, dispatch: {to: reader}}\n"
	result := run{Recipe: steps + "  - {id: ruling, judge: {of: [look, views], by: chair, each: .rank >= high}}"}.Finished(t)
	assert.Contains(t, strings.Join(result.Warnings, "\n"), "prose")

	r := run{Recipe: steps + "  - {id: ruling, judge: {of: look, by: chair, each: .rank >= high, fields: {ok: {type: bool}}}}", Model: &model{}}
	r.Options.Subject = schema.Subject{Text: "A small plan."}
	r.Result(t)
	assert.Contains(t, r.Model.Prompts("ruling")[0], "A small plan.")
}

func TestAFindingAboutAJudgesSecondSubjectIsNotInvented(t *testing.T) {
	const diff = `"diff --git a/cache.go b/cache.go\n--- a/cache.go\n+++ b/cache.go\n@@ -1 +1 @@\n-a\n+b\n"`
	recipe := "roles: {reader: {}, chair: {}}\nsteps:\n" + reviews + "  - {id: edit, dispatch: {to: reader, subject: " + diff + "}}\n" +
		"  - {id: ruling, judge: {of: [look, edit], by: chair}}"
	m := &model{Replies: replies{"ruling": {`{"summary": "s", "responses": [], "findings": [{"title": "Bug", "severity": "high", "file": "cache.go"}]}`}}}
	repo := gittest.New(t)
	repo.Write("a.go", "a\n")
	repo.Commit("First")
	options := files(1, 3)
	options.Dir, options.FailOn, options.Subject.Kind = repo.Dir, schema.High, schema.SubjectDiff
	assert.Equal(t, schema.Failed, run{Recipe: recipe, Model: m, Options: options}.Result(t).Outcome)
}
