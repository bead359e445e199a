package steps_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/prr/runner"
	"example.com/prr/schema"
)

func TestRepeatKeepsTheFindingsOfItsLastPass(t *testing.T) {
	m := &model{Replies: replies{"before": {raises("low Before")}, "review": {raises("high One", "high Two"), raises("medium Three")}}}
	result := run{Model: m, Recipe: cast + `
  - {id: before, dispatch: {to: ann, reply: findings}}
  - id: loop
    repeat:
      max: 5
      until: none(findings, .rank >= high)
      steps:
        - {id: fix, if: '!loop.first', dispatch: {to: bob, prompt: 'Fix {{ len .steps.ruling.findings }} of {{ len .findings }}.'}}
        - {id: review, dispatch: {to: ann, reply: findings}}
        - {id: once, if: loop.first, judge: {of: review, by: chair}}
        - {id: ruling, judge: {of: once, by: chair}}
outputs: {passes: steps.loop.passes, converged: steps.loop.converged, ran: steps.once.ran}`}.Finished(t)
	assert.Equal(t, []string{"F4 single", "F1 single"}, statuses(result))
	assert.Equal(t, map[string]any{"passes": 2, "converged": true, "ran": true}, result.Outputs)
	assert.Contains(t, m.Prompts("fix")[0], "Fix 2 of 3.")
}

func TestASkippedPassDoesNotUndoARuling(t *testing.T) {
	m := &model{Replies: replies{"review": {raises("high Wrong", "low Right")}, "ruling": {responds("F1 dismiss")}}}
	result := run{Model: m, Recipe: cast + `
  - id: loop
    repeat:
      max: 2
      steps:
        - {id: review, if: loop.first, dispatch: {to: ann, reply: findings}}
        - {id: exam, if: false, cross-exam: {of: review}}
        - {id: ruling, if: loop.first, judge: {of: exam, by: chair}}
outputs: {text: steps.ruling.text, converged: steps.loop.converged}`}.Finished(t)
	assert.Equal(t, []string{"F2 single", "F1 dismissed"}, statuses(result))
	assert.Equal(t, map[string]any{"text": "A summary.", "converged": false}, result.Outputs)
}

func TestAFailedLastPassDoesNotLookClean(t *testing.T) {
	m := &model{Replies: replies{"review": {raises("high One"), down}}}
	result := run{Model: m, Recipe: cast + "  - {id: loop, repeat: {max: 9, until: len(findings) == 0, steps: [{id: review, dispatch: {to: ann, reply: findings}}]}}"}.Result(t)
	assert.Equal(t, schema.Incomplete, result.Outcome)
	assert.Len(t, result.Calls, 2)
}

func TestLoopIsTheInnermost(t *testing.T) {
	var said []string
	observe := func(e schema.Event) {
		if e.Kind == schema.Said {
			said = append(said, e.Text)
		}
	}
	run{Session: runner.Session{Observe: observe}, Recipe: `
steps:
  - id: outer
    repeat:
      max: 2
      steps:
        - {id: twice, let: {values: {max: loop.pass * 2}}}
        - {id: inner, repeat: {max: steps.twice.max, steps: [{id: a, if: loop.last, say: {text: 'inner {{ .loop.pass }}'}}]}}
        - {id: b, say: {text: 'outer {{ .loop.pass }}'}}`}.Finished(t)
	assert.Equal(t, []string{"inner 2", "outer 1", "inner 4", "outer 2"}, said)
}

func TestTruncate(t *testing.T) {
	result := run{Recipe: `
steps:
  - {id: short, truncate: {text: 'One. Two.', max-chars: 9}}
  - {id: long, truncate: {text: 'One. Two.', max-chars: 3 + 3, keep: tail}}
outputs: {texts: '[steps.short.text, steps.long.text]', cut: '[steps.short.truncated, steps.long.truncated]'}`}.Finished(t)
	assert.Equal(t, []any{"One. Two.", "[truncated: 5 of 9 characters left out]\n\nTwo."}, result.Outputs["texts"])
	assert.Equal(t, []any{false, true}, result.Outputs["cut"])
}

func TestStopSkipsOnlyTheSteps(t *testing.T) {
	for fail, want := range map[string]schema.Outcome{"false": schema.Passed, "true": schema.Failed} {
		result := run{Recipe: cast + `
  - {id: loop, repeat: {max: 3, steps: [{id: end, stop: {message: Enough., fail: ` + fail + `}}]}}
  - {id: never, dispatch: {to: ann}}
outputs: {passes: steps.loop.passes}
gate: [{warn-if: '!steps.never.ran', message: Unasked.}]
report: [{title: T, text: '{{ .outputs.passes }} pass'}]`}.Finished(t)
		assert.Equal(t, want, result.Outcome)
		assert.Equal(t, "Enough.", result.Reason)
		assert.Empty(t, result.Calls)
		assert.Equal(t, "Unasked.", result.Gate[0].Message)
		assert.Equal(t, "1 pass", result.Report[0].Text)
	}
}

func TestAsk(t *testing.T) {
	const recipe = `
steps:
  - {id: loop, repeat: {max: 2, steps: [{id: go, ask: {question: 'Go?', choices: [go, quit], default: quit, edit: the plan}}]}}
outputs: {answer: '[steps.go.choice, steps.go.text]'}`
	once := map[string][]string{"go": {"go"}}
	paused := run{Recipe: recipe, Options: runner.Options{Answers: once}}.Result(t)
	assert.Equal(t, schema.Paused, paused.Outcome, "an answer serves once")
	assert.Equal(t, "Go?", paused.Question.Text)

	result := run{Recipe: recipe, Options: runner.Options{Answers: once, Yes: true}}.Finished(t)
	assert.Equal(t, []any{"quit", "the plan"}, result.Outputs["answer"])
}
