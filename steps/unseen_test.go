package steps_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/prr/internal/testkit/runtest"
	"example.com/prr/schema"
)

func TestAPassReplacesOnlyWhatItLookedAtAgain(t *testing.T) {
	m := &model{Replies: replies{"deep": {raises("critical A")}}}
	result := run{Model: m, Recipe: cast + `
  - id: passes
    repeat:
      max: 2
      steps:
        - {id: first, dispatch: {to: ann, reply: findings}}
        - {id: deep, if: loop.first, dispatch: {to: bob, reply: findings, known: first}}`}.Finished(t)
	assert.Equal(t, []string{"F1 single"}, statuses(result))

	m = &model{Replies: replies{"review/bob": {raises(), down}, "ruling": {`{"summary": "S", "findings": [{"title": "Added", "severity": "high"}]}`, responds()}}}
	result = run{Model: m, Recipe: cast + `
  - id: passes
    repeat:
      max: 2
      steps:
        - {id: review, dispatch: {to: [ann, bob], reply: findings, quorum: 1}}
        - {id: ruling, judge: {of: review, by: ann}}`}.Finished(t)
	assert.Equal(t, []string{"F1 single"}, statuses(result))
}

func TestASummaryCannotRuleOnWhatEachPassedOver(t *testing.T) {
	m := &model{Replies: replies{"opening/ann": {raises("critical A")}, "ruling": {responds("F1 dismiss")}}}
	result := run{Model: m, Recipe: opening + "  - {id: ruling, judge: {of: opening, by: chair, each: .rank == low, fields: {note: {default: ''}}}}"}.Finished(t)
	assert.Equal(t, []string{"F1 single"}, statuses(result))
}

func TestEachSeesWhatDropIfDropsAndTheEvidence(t *testing.T) {
	m := &model{Replies: replies{"opening/ann": {raises("critical A")}, "ruling": {responds("F1 uphold")}}}
	result := run{Model: m, Recipe: opening + `
  - {id: note, truncate: {text: A NOTE, max-chars: 99}}
  - {id: ruling, judge: {of: [opening, note], by: chair, each: .status == "single"}}
drop-if: len(.thread) == 0`}.Finished(t)
	assert.Len(t, result.Findings, 1)
	assert.Contains(t, strings.Join(m.Prompts("ruling"), ""), "A NOTE")
}

func TestAJudgeSeesEveryPlaceOfAGroup(t *testing.T) {
	at := func(file, quote string) []string {
		return []string{runtest.JSON(map[string]any{"findings": []any{map[string]any{"title": file, "severity": "high", "file": file, "line": 7, "quote": quote}}})}
	}
	for _, show := range []string{"cited", "subject"} {
		m := &model{Replies: replies{"opening/ann": at("f0.go", "f0 line 7"), "opening/bob": at("f2.go", "f2 line 7"), "exam/cyd": {responds("F2 duplicate F1")}}}
		run{Model: m, Options: files(3, 400), Recipe: exam + "  - {id: ruling, judge: {of: exam, by: chair, show: " + show + "}}"}.Finished(t)
		assert.Contains(t, m.Prompts("ruling")[0], "f2 line 8")
		assert.Contains(t, m.Prompts("ruling")[0], "(f2.go line 7)")
	}
}

func TestAJudgeReadsAnEarlierJudge(t *testing.T) {
	m := &model{Replies: replies{"first": {`{"summary": "Too risky.", "findings": [], "responses": []}`}}}
	run{Model: m, Recipe: opening + "  - {id: first, judge: {of: opening, by: chair}}\n  - {id: last, judge: {of: first, by: chair}}"}.Finished(t)
	assert.Contains(t, m.Prompts("last")[0], "Too risky.")
}

func TestProseThatNoJudgeReadWholeStopsAGate(t *testing.T) {
	m := &model{MaxPrompt: 16_000, Replies: replies{"opening": {strings.Repeat("A point. ", 3000)}}}
	result := run{Model: m, Recipe: cast + `
  - {id: opening, dispatch: {to: ann}}
  - {id: ruling, judge: {of: opening, by: chair}}
gate: [{fail-if: len(findings) > 0, message: m}]`}.Result(t)
	assert.Equal(t, schema.Incomplete, result.Outcome)
	assert.Contains(t, result.Reason, "too long")
}

func TestAStepsFindingsAgreeWithTheRunsUnderDropIf(t *testing.T) {
	m := &model{Replies: replies{"opening/ann": {raises("low A", "low B", "medium C")}}}
	result := run{Model: m, Recipe: opening + "drop-if: .rank == low && len(findings) > 2\noutputs: {n: len(steps.opening.findings)}"}.Finished(t)
	assert.EqualValues(t, 1, result.Outputs["n"])
}

func TestAPassKeepsTheFindingsOfARoleThatItLeftOut(t *testing.T) {
	for _, to := range []string{"deep", "[deep, quick]"} {
		recipe := "inputs: {pass: {type: int}}\nroles: {quick: {}, deep: {if: inputs.pass == 1}}\nsteps: [{id: look, dispatch: {to: " + to + ", reply: findings}}]"
		m := &model{Replies: replies{"a.look/a_deep": {raises("critical A")}}}
		result := run{Model: m, Recipe: "steps:\n  - id: passes\n    repeat:\n      max: 2\n      steps:\n" + indented(using("a", recipe, "inputs: {pass: loop.pass}"), 6)}.Finished(t)
		assert.Equal(t, []string{"F1 single"}, statuses(result), to)
	}
}
