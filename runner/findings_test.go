package runner_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/internal/testkit/runtest"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

// editor is a kind that takes the opening, and does what it likes with its record.
type editor struct {
	edit func(context.Context, *runner.Frame, *runner.Record) error
}

func (*editor) Result() schema.Type   { return schema.TypeOf[struct{}]() }
func (*editor) Check(*runner.Checker) {}

func (e *editor) Run(ctx context.Context, f *runner.Frame) (runner.Output, error) {
	record := f.Take(schema.Names{{Value: "opening"}})
	return runner.Output{Record: &record}, e.edit(ctx, f, &record)
}

func edited(t *testing.T, edit func(context.Context, *runner.Frame, *runner.Record) error) *schema.Result {
	return run{
		Recipe: opening + "  - {id: mine, editor: {}}\n", Kinds: []runner.Kind{{Name: "editor", New: func() runner.Step { return &editor{edit} }}},
		Model: &model{Replies: replies{"opening/ann": {raises("high A", "high B", "high C")}}},
	}.Finished(t)
}

func TestAKindCannotLoseAFindingByLeavingItOut(t *testing.T) {
	result := edited(t, func(ctx context.Context, f *runner.Frame, record *runner.Record) error {
		record.Findings = nil
		_, err := f.Raise(ctx, nil, []schema.Finding{{Title: "D", Severity: schema.Low}})
		return err
	})
	assert.Equal(t, []string{"F1 single", "F2 single", "F3 single", "F4 single"}, statuses(result))
}

func TestAKindCanChangeFindingsInItsRecord(t *testing.T) {
	result := edited(t, func(_ context.Context, _ *runner.Frame, record *runner.Record) error {
		findings := record.Findings
		findings[0].Thread = append(findings[0].Thread, schema.Remark{Stance: schema.Dismiss, Reason: "Generated."})
		findings[1].Severity, findings[1].Fix = schema.Low, "Mend it."
		findings[2].Status = schema.Dismissed
		record.Findings = append(findings, schema.Finding{Title: "By hand", Severity: schema.Critical})
		return nil
	})
	require.Equal(t, []string{"F4 single", "F3 single", "F2 single", "F1 dismissed"}, statuses(result))
	assert.Equal(t, "low Mend it.", fmt.Sprint(result.Findings[2].Severity, " ", result.Findings[2].Fix))
	assert.Contains(t, result.Dropped[0].Reason, "Generated.")
}

func TestAGateWhenEveryFileIsExcluded(t *testing.T) {
	subject := schema.Subject{Kind: schema.SubjectDiff, Skipped: []schema.Skip{{Path: "vendor/x.go", Reason: "excluded"}}}
	const outputs = `
outputs:
  block: changed("vendor/**") || any(findings, .rank >= high)
  text: steps.ruling.text
  verdict: 'steps.ruling.text == "no" or outputs.block ? "NO" : "YES"'
`
	for rule, want := range map[string]schema.Outcome{
		`changed("vendor/**") || any(findings, .rank >= high)`: schema.Failed,
		`steps.ruling.text == "no" || changed("vendor/**")`:    schema.Failed,
		`!(steps.ruling.ran && !changed("vendor/**"))`:         schema.Failed,
		`outputs.block`:           schema.Failed,
		`outputs.verdict == "NO"`: schema.Failed,
		`changed("src/**") || any(findings, .rank >= high)`: schema.Passed,
		`changed("vendor/**") && !steps.ruling.ran`:         schema.Passed,
		`outputs.text != "yes"`:                             schema.Passed,
		`!roles.ann.seated`:                                 schema.Passed,
	} {
		result := run{Recipe: ruling + outputs + "gate: [{fail-if: '" + rule + "', message: m}]", Options: runner.Options{Subject: subject}}.Finished(t)
		assert.Equal(t, want, result.Outcome, rule)
	}
}

func TestAGateThatReadsFindingsThroughAValueDrawsTheWarning(t *testing.T) {
	for rule, doubtful := range map[string]bool{"outputs.blockers > 0": true, "outputs.blocked": true, "steps.tally.some": true, "outputs.words > 0": false} {
		plan, err := runtest.Check(t, cast+`
  - {id: opening, dispatch: {to: [panel, chair]}}
  - {id: tally, let: {values: {n: len(findings), some: values.n > 0}}}
outputs: {blockers: 'count(findings, .rank >= high)', blocked: outputs.blockers > 0, words: len(steps.opening.text)}
gate: [{fail-if: `+rule+`, message: m}]`)
		require.NoError(t, err)
		assert.Equal(t, doubtful, len(plan.Warnings()) > 0, rule)
	}
}

// olderCommit reviews a commit that changes a.go, and whose helper.go has been deleted since.
func olderCommit(t *testing.T) runner.Options {
	r := gittest.New(t)
	r.Write("a.go", "before()\n")
	r.Write("helper.go", "help()\n")
	r.Commit("First")
	r.Write("a.go", "after()\n")
	reviewed := r.Commit("Second")
	r.Git("rm", "--quiet", "helper.go")
	r.Commit("Third")
	repo, err := git.Open(t.Context(), r.Dir)
	require.NoError(t, err)
	s, _, err := subject.Resolve(t.Context(), subject.Request{Dir: r.Dir, Repo: repo, Commit: reviewed})
	require.NoError(t, err)
	return runner.Options{Dir: r.Dir, Subject: s}
}

func TestAStepWithNoSubjectIsGroundedInTheRunsDiff(t *testing.T) {
	m := &model{Replies: replies{"a": {`{"findings": [
		{"title": "A", "severity": "high", "file": "a.go", "quote": "after()"}, {"title": "B", "severity": "low", "file": "planned.go"}]}`}}}
	result := run{Model: m, Options: olderCommit(t), Recipe: cast + `
  - {id: a, dispatch: {to: ann, subject: none, reply: findings, prompt: '{{ data "all" .subject.text }}'}}
gate: [{fail-if: 'any(findings, .in_diff)', message: m}]`}.Finished(t)
	assert.Equal(t, schema.Failed, result.Outcome)
	assert.Equal(t, []string{"F1 single", "F2 single"}, statuses(result))
}

func TestAStepsCopyOfTheDiffIsGroundedInTheReviewedCommit(t *testing.T) {
	m := &model{Replies: replies{"a": {`{"findings": [{"title": "A", "severity": "high", "file": "helper.go", "quote": "help()"}]}`}}}
	result := run{Model: m, Options: olderCommit(t), Recipe: cast + `
  - {id: a, dispatch: {to: ann, reply: findings, subject: "{{ .subject.text }}\n"}}`}.Finished(t)
	require.Equal(t, []string{"F1 single"}, statuses(result))
	assert.Equal(t, schema.Located, result.Findings[0].Grounding)
}

func TestAStaleCopyDoesNotUndoARuling(t *testing.T) {
	result := edited(t, func(_ context.Context, f *runner.Frame, _ *runner.Record) error {
		f.Rule([]runner.Response{{Remark: schema.Remark{Stance: schema.Uphold}, ID: "F1", Severity: schema.Critical}})
		return nil
	})
	assert.Equal(t, schema.Critical, result.Findings[0].Severity)
}

func TestWhatAKindPutsInItsRecordIsScreened(t *testing.T) {
	key := "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
	result := edited(t, func(_ context.Context, _ *runner.Frame, record *runner.Record) error {
		record.Findings[0].Detail, record.Findings[0].Thread = key, []schema.Remark{{Stance: schema.Accept, Reason: key}}
		record.Findings = append(record.Findings, schema.Finding{Title: "A key", Detail: key, Severity: schema.High})
		return nil
	})
	assert.Len(t, result.Findings, 4)
	assert.NotContains(t, fmt.Sprint(result.Findings), key)
}

func TestAJudgeCannotMergeWhatItWasNotShown(t *testing.T) {
	m := &model{Replies: replies{"opening/ann": {raises("low A", "critical B")}, "ruling": {responds("F1 duplicate F2", "F1 dismiss")}}}
	result := run{Model: m, Recipe: opening + "  - {id: ruling, judge: {of: opening, by: chair, each: .rank == low}}\n"}.Finished(t)
	assert.Equal(t, []string{"F2 single", "F1 dismissed"}, statuses(result))
	assert.Contains(t, fmt.Sprint(result.Warnings), "did not merge F1 with F2")
}
