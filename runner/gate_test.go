package runner_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/policy"
	"example.com/prr/internal/testkit/runtest"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

func TestAGateCountsAllThatStands(t *testing.T) {
	const recipe = opening + "  - {id: exam, cross-exam: {of: opening}}\n  - {id: ruling, judge: {of: exam, by: chair}}\n"
	for stance, want := range map[string]schema.Outcome{"undecided": schema.Failed, "dismiss": schema.Passed} {
		m := &model{Replies: replies{"opening/ann": {raises("critical A", "medium B")}, "exam": {responds("F1 challenge")}, "ruling": {responds("F1 " + stance)}}}
		result := run{Model: m, Recipe: recipe + gate}.Finished(t)
		assert.Equal(t, want, result.Outcome)
		assert.Equal(t, want == schema.Failed, result.Gate[0].Message == "2 to fix.")
		assert.Equal(t, want, run{Model: m, Recipe: recipe, Options: runner.Options{FailOn: schema.High}}.Finished(t).Outcome)
		assert.Equal(t, schema.Passed, run{Model: m, Recipe: recipe + strings.Replace(gate, "fail-if", "warn-if", 1)}.Finished(t).Outcome)
	}
}

func TestAGateFailsClosed(t *testing.T) {
	files := func(skipped ...schema.Skip) schema.Subject {
		return schema.Subject{Kind: schema.SubjectFiles, Files: []schema.File{{Path: "a.go", Text: "package a\n"}}, Skipped: skipped}
	}
	gap := schema.Skip{Path: "big.go", Reason: "too large", Gap: true}
	lost := replies{"opening/bob": {down}}
	for name, c := range map[string]struct {
		recipe  string
		replies replies
		subject schema.Subject
		reason  string
	}{
		"a role lost with no quorum stated": {opening, lost, files(), "states no quorum"},
		"a role lost within its quorum":     {strings.Replace(opening, "to: panel", "to: panel, quorum: 1", 1), lost, files(), ""},
		"a role lost in cross-examination":  {opening + "  - {id: exam, cross-exam: {of: opening}}\n", replies{"opening": {raises("low A")}, "exam/bob": {down}}, files(), "states no quorum"},
		"a file that went unreviewed":       {opening, nil, files(gap), "big.go"},
		"only files that went unreviewed":   {opening, nil, schema.Subject{Kind: schema.SubjectDiff, Skipped: []schema.Skip{gap}}, "big.go"},
		"a file that was excluded":          {opening, nil, files(schema.Skip{Path: "go.sum", Reason: "excluded"}), ""},
		"a subject that no step showed":     {strings.Replace(opening, "to: panel", "to: panel, subject: none", 1), nil, files(), "a.go"},
		"a subject in a recipe's prompt":    {cast + `  - {id: a, dispatch: {to: ann, subject: none, prompt: '{{ data "all" .subject.text }}'}}` + "\n", nil, files(), ""},
		"a subject that was truncated":      {cast + "  - {id: cut, truncate: {text: '{{ .subject.text }}', max-chars: 3}}\n  - {id: a, dispatch: {to: ann, subject: '{{ .steps.cut.text }}'}}\n", nil, files(), "a.go"},
		"a subject in a persona":            {`roles: {ann: {persona: '{{ data "all" .subject.text }}'}}` + "\nsteps: [{id: a, dispatch: {to: ann, subject: none, prompt: Well.}}]\n", nil, files(), ""},
		"a file that was also skipped":      {opening + "subject: {unread: any}\n", nil, files(schema.Skip{Path: "a.go", Reason: "binary"}), "a.go"},
		"a panel that was left out":         {"roles: {ann: {if: false}}\nsteps: [{id: a, dispatch: {to: ann, quorum: 1}}]\n", nil, files(), "no quorum"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, gated := range []run{{Recipe: c.recipe + gate}, {Recipe: c.recipe, Options: runner.Options{FailOn: schema.Low}}} {
				gated.Model, gated.Options.Subject = &model{Replies: c.replies}, c.subject
				result := gated.Result(t)
				assert.Equal(t, c.reason != "", result.Outcome == schema.Incomplete, result.Reason)
				assert.Contains(t, result.Reason, c.reason)
			}
			if c.reason != "no quorum" {
				run{Recipe: c.recipe, Model: &model{Replies: c.replies}, Options: runner.Options{Subject: c.subject}}.Finished(t)
			}
		})
	}
}

func TestAStepsOwnSubjectNeedsAReviewer(t *testing.T) {
	const unseated = `
roles: {ann: {}, web: {access: web, optional: true}}
steps:
  - {id: a, dispatch: {to: ann}}
  - {id: b, dispatch: {to: web, subject: "diff --git a/b.go b/b.go\n--- a/b.go\n+++ b/b.go\n@@ -1 +1 @@\n-a\n+b\n"}}
`
	m := &model{}
	specs := m.Specs()
	specs[0].Access = []schema.Access{schema.AccessRead}
	result := run{Recipe: unseated, Model: m, Options: runner.Options{Providers: specs, FailOn: schema.High}}.Result(t)
	assert.Equal(t, schema.Incomplete, result.Outcome)
	assert.Contains(t, result.Reason, "b.go")
}

func TestWhatCannotBeEvaluatedIsNeverFalse(t *testing.T) {
	const broken = `'findings[9].title == "x"'`
	for _, tail := range []string{
		"gate: [{fail-if: " + broken + ", message: m}]", "outputs: {a: " + broken + "}", "drop-if: " + broken,
		"report: [{if: " + broken + ", text: t}]", "  - {id: x, if: " + broken + ", stop: {}}",
		"  - {id: x, judge: {of: opening, by: chair, each: " + broken + "}}", "  - {id: x, cross-exam: {of: opening, rounds: len(findings) - 9}}",
	} {
		result := run{Recipe: opening + tail, Model: &model{Replies: replies{"opening": {raises("low A")}}}}.Result(t)
		assert.Equal(t, schema.Incomplete, result.Outcome, tail)
		assert.Contains(t, result.Reason, "recipe.yaml:")
		assert.Len(t, result.Findings, 2, tail)
		assert.Empty(t, result.Outputs)
	}
}

func TestAnEmptyDiffPassesWithNoCalls(t *testing.T) {
	result := run{Recipe: ruling + gate, Options: runner.Options{Subject: schema.Subject{Kind: schema.SubjectDiff}}}.Finished(t)
	assert.Equal(t, schema.Passed, result.Outcome)
	assert.Empty(t, result.Calls)
	assert.Contains(t, result.Reason, "no changes")
}

func TestDropIfSeesTheStatusThatAFindingWouldHave(t *testing.T) {
	m := &model{Replies: replies{
		"opening/ann": {raises("low Lone", "low Agreed", "low Worse than it looks")},
		"exam/bob":    {responds("F2 accept")},
		"ruling":      {`{"summary": "", "responses": [{"id": "F3", "stance": "uphold", "severity": "high"}]}`},
	}}
	result := run{Model: m, Recipe: opening + `
  - {id: exam, cross-exam: {of: opening}}
  - {id: ruling, judge: {of: exam, by: chair}}
drop-if: .status == "single" && .rank == low
outputs: {counts: '[len(steps.opening.findings), len(steps.exam.findings), len(findings)]'}
report: [{title: Worst, findings: 'filter(findings, .rank >= high)'}, {if: false, text: hidden}]`}.Finished(t)
	assert.Equal(t, []string{"F3 single", "F2 consensus", "F1 ignored"}, statuses(result))
	assert.Contains(t, result.Dropped[0].Reason, "drop-if")
	assert.Equal(t, schema.ByDropIf, result.Dropped[0].IgnoredBy)
	assert.Equal(t, []any{0, 1, 2}, result.Outputs["counts"])
	assert.Equal(t, []schema.Passage{{Title: "Worst", Findings: []string{"F3"}}}, result.Report)
}

func TestTheBriefReachesPromptsAndFindings(t *testing.T) {
	found := func(severity string) *model {
		return &model{Replies: replies{"opening/ann": {fmt.Sprintf(`{"findings": [{"title": "%s one", "severity": %[1]q, "quote": "one Redis node"}]}`, severity)}}}
	}
	first := run{Recipe: opening, Model: found("high")}.Finished(t)
	require.Len(t, first.Findings, 1)
	brief := &runner.Earlier{Brief: policy.Brief{
		Documents: []policy.Document{{Name: "notes", Text: "One region."}},
		Ignores:   []policy.Ignore{{Fingerprint: first.Findings[0].Fingerprint, Severity: schema.High, Reason: "Only a cache."}},
	}}
	for severity, want := range map[string]string{"medium": "F1 ignored", "critical": "F1 single"} {
		m := found(severity)
		assert.Equal(t, []string{want}, statuses(run{Recipe: opening, Model: m, Options: runner.Options{Earlier: brief}}.Finished(t)))
		assert.Regexp(t, `(?s)One region\..*Only a cache\..*Keep sessions.*First\.`, m.Prompts("opening/ann")[0])
	}
}

func TestAGateOnFindingsThatNoStepRaisesDrawsAWarning(t *testing.T) {
	const prose = cast + "  - {id: opening, dispatch: {to: [panel, chair]}}\n"
	const ownRule = "gate: [{warn-if: 'len(steps.opening.findings) > 0', message: m}]\n"
	for recipe, doubtful := range map[string]bool{
		prose + gate:                       true,
		prose + ownRule:                    true,
		prose + failIf("len(dropped) > 0"): true,
		prose + "  - {id: exam, cross-exam: {of: opening}}\n" + gate:         true,
		prose + "  - {id: ruling, judge: {of: opening, by: chair}}\n" + gate: false,
		prose + `gate: [{fail-if: 'steps.opening.text == ""', message: m}]`:  false,
		ruling + gate: false,

		prose + "  - {id: ruling, judge: {of: opening, by: chair, each: .rank >= high}}\n" + gate:   true,
		opening + "  - {id: ruling, judge: {of: opening, by: chair, each: .rank >= high}}\n" + gate: false,
	} {
		plan, err := runtest.Check(t, recipe)
		require.NoError(t, err)
		assert.Equal(t, doubtful, strings.Contains(plan.Warnings().Error(), "no step raises any"), recipe)
		result := run{Model: &model{}, Recipe: recipe}.Finished(t)
		assert.Equal(t, doubtful, strings.Contains(fmt.Sprint(result.Warnings), "no step raises any"), recipe)
	}
	for recipe, doubtful := range map[string]bool{prose: true, opening: false} {
		result := run{Model: &model{}, Recipe: recipe, Options: runner.Options{FailOn: schema.High}}.Finished(t)
		assert.Equal(t, doubtful, strings.Contains(fmt.Sprint(result.Warnings), "--fail-on looks at findings"), recipe)
	}
}
