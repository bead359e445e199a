package runner_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/runtest"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

func TestAPreviewOfAQuestion(t *testing.T) {
	r := run{Recipe: oneRole + "  - {id: q, ask: {question: What}}\n  - {id: look, dispatch: {to: ann, subject: '{{ .steps.q.text }}'}}"}
	plan, options := r.Plan(t)
	preview, err := plan.Preview(t.Context(), options)
	require.NoError(t, err)
	assert.Contains(t, fmt.Sprint(preview.Warnings), "could go no further")

	options.Answers = map[string][]string{"q": {"The roof."}}
	preview, err = plan.Preview(t.Context(), options)
	require.NoError(t, err)
	assert.Contains(t, fmt.Sprint(preview.Prompts), "The roof.")
}

func TestTheCallLimitWarningCountsRechecks(t *testing.T) {
	first := run{Recipe: oneRole + oneReview, Model: &model{Replies: replies{"opening": {raises("high A")}}}}.Finished(t)
	options := runner.Options{Previous: first.Memory, Subject: schema.Subject{Text: "Another plan."}}
	assert.Contains(t, fmt.Sprint(run{Recipe: oneRole + oneReview + "limits: {calls: 1}", Options: options}.Result(t).Warnings), "cannot fit")
}

func TestWarningsAboutStepsAndRules(t *testing.T) {
	for steps, want := range map[string]string{
		"  - {id: all, repeat: {max: 2, until: steps.all.passes > 1, steps: [{id: look, dispatch: {to: ann}}]}}":                                                                    "loop.pass",
		"  - {id: b, bounce-until: {between: [ann, ann], document: A., prompt: '{{ .document }}'}}":                                                                                 "unfenced",
		"  - {id: a, dispatch: {to: ann, prompt: '{{ toJson . }}'}}":                                                                                                                "unfenced",
		"  - {id: a, dispatch: {to: ann, prompt: '{{ div 1 0 }}'}}":                                                                                                                 "divides by zero",
		"  - {id: a, dispatch: {to: ann, reply: findings}}\ndrop-if: .tool != nil":                                                                                                  "never nil",
		"  - {id: a, dispatch: {to: ann, reply: findings}}\noutputs: {bad: '[\"critical\", \"High\"]'}\ngate: [{message: No., fail-if: 'any(findings, .severity in outputs.bad)'}]": `"High"`,
	} {
		plan, err := runtest.Check(t, oneRole+steps)
		require.NoError(t, err)
		assert.ErrorContains(t, plan.Warnings(), want)
	}
}

func TestANumberSharedByAnAnchorKeepsEachRange(t *testing.T) {
	run{Recipe: "inputs: {n: {type: int, default: 0}}" + opening + "  - {id: exam, cross-exam: {of: opening, rounds: &n inputs.n}}\n" +
		"  - {id: more, if: inputs.n > 0, dispatch: {to: panel, quorum: *n}}"}.Finished(t)
}

func TestResumingACommand(t *testing.T) {
	resumed := func(first, second string) *schema.Result {
		var result *schema.Result
		session := runner.Session{Journal: &journal{}}
		for _, keys := range []string{first, second} {
			plan, options := run{Recipe: "steps: [{id: c, command: {" + keys + "}}]"}.Plan(t)
			prepared, err := plan.Prepare(t.Context(), options)
			require.NoError(t, err)
			result = prepared.Run(t.Context(), session)
		}
		return result
	}
	assert.Contains(t, resumed("argv: ['false'], allow-failure: true", "argv: ['false']").Reason, "exited with 1")
	const slow = "argv: [sleep, '9'], timeout: 10ms"
	assert.Equal(t, schema.Paused, resumed(slow, slow).Outcome)
}
