package steps_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/runtest"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

// using returns a use step with its recipe spelled out, as a stored run has it. keys are its other keys, one a line.
func using(id, recipe, keys string) string {
	return "  - id: " + id + "\n    use:\n      recipe:\n" + indented("version: 1\nname: pack\n"+recipe, 8) + indented(keys, 6)
}

func indented(lines string, by int) string {
	pad := strings.Repeat(" ", by)
	return pad + strings.ReplaceAll(strings.Trim(lines, "\n"), "\n", "\n"+pad) + "\n"
}

const pack = `
roles: {reader: {}}
steps: [{id: look, dispatch: {to: reader, reply: findings}}]
outputs: {mine: 'count(findings, "reader" in .raised_by)'}
`

func titlesOf(findings []schema.Finding) (titles []string) {
	for _, f := range findings {
		titles = append(titles, f.Title)
	}
	return titles
}

func TestUsedRecipeSeesAndDropsOnlyItsOwnFindings(t *testing.T) {
	m := &model{Replies: runtest.Replies{
		"a.look": {raises("low kept", "high wrong")}, "b.look": {raises("low dropped", "high real")}, "ruling": {responds("F2 dismiss")},
	}}
	result := run{Model: m, Recipe: "roles: {chair: {}}\nsteps:\n" + using("a", pack, "") + using("b", pack+"drop-if: .rank == low", "") + `
  - {id: ruling, judge: {of: [a, b], by: chair}}
outputs: {a: steps.a.outputs.mine, b: steps.b.outputs.mine, by: 'map(steps.b.findings, .raised_by[0])'}`}.Finished(t)

	assert.Equal(t, []string{"F4 single", "F1 single", "F2 dismissed", "F3 ignored"}, runtest.Statuses(result))
	assert.Contains(t, result.Dropped[1].Reason, ".rank == low")
	assert.Equal(t, map[string]any{"a": 2, "b": 1, "by": []any{"b_reader"}}, result.Outputs)
}

func TestUsedRecipeThatFails(t *testing.T) {
	gated := pack + "gate: [{fail-if: len(findings) > 0, message: 'Mend {{ .outputs.mine }}.'}, {warn-if: true, message: Careful.}]"
	stopping := "steps: [{id: halt, stop: {message: Mend 1., fail: true}}, {id: never, say: {text: Reached., warning: true}}]"
	for _, c := range []struct {
		name, recipe, keys string
		outcome            schema.Outcome
		warnings           []string
	}{
		{"gate", gated, "", schema.Failed, []string{"step a: Careful."}},
		{"stop", stopping, "", schema.Failed, nil},
		{"allowed", gated, "allow-failure: true", schema.Passed, []string{"step a: Careful."}},
		{"nested", "steps:\n" + using("b", gated, ""), "", schema.Failed, []string{"step a.b: Careful."}},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := &model{Replies: runtest.Replies{"a.look": {raises("high one")}, "a.b.look/a_b_reader": {raises("high one")}}}
			result := run{Model: m, Recipe: "steps:\n" + using("a", c.recipe, c.keys) + `
  - {id: after, let: {values: {failed: steps.a.failed, reason: steps.a.reason}}}
outputs: {failed: steps.after.failed, reason: steps.after.reason}`}.Finished(t)
			assert.Equal(t, c.outcome, result.Outcome)
			assert.Equal(t, map[string]any{"failed": true, "reason": "Mend 1."}, result.Outputs)
			assert.Equal(t, c.warnings, result.Warnings)
		})
	}
}

func TestUsedGateFailsClosed(t *testing.T) {
	recipe := `
roles: {one: {}, two: {}}
steps: [{id: look, dispatch: {to: [one, two], reply: findings}}]
gate: [{fail-if: len(findings) > 0, message: Mend it.}]`
	result := run{Model: &model{Replies: runtest.Replies{"a.look/a_two": {runtest.Down}}}, Recipe: "steps:\n" + using("a", recipe, "")}.Result(t)
	assert.Equal(t, schema.Incomplete, result.Outcome)
	require.Len(t, result.Losses, 1)
	assert.Equal(t, "a_two", result.Losses[0].Role)
}

func TestUsedGateCountsCarriedFindings(t *testing.T) {
	recipe := "steps:\n" + using("a", pack+"gate: [{fail-if: len(steps.look.findings) > 0 && len(findings) > 0, message: Mend it.}]", "")
	first := run{Model: &model{Replies: runtest.Replies{"a.look": {raises("high one")}}}, Recipe: recipe}.Finished(t)
	second := run{Recipe: recipe, Options: runner.Options{Previous: first.Memory}}.Finished(t)
	assert.Equal(t, []string{"one"}, titlesOf(second.Findings))
	assert.Equal(t, schema.Failed, second.Outcome)
}

func TestUsedGateLeavesOutWhatOthersRaisedBefore(t *testing.T) {
	recipe := "steps:\n" + using("a", pack, "") + using("b", pack+"gate: [{fail-if: len(steps.look.findings) + len(findings) > 0, message: Mend it.}]", "")
	first := run{Model: &model{Replies: runtest.Replies{"a.look": {raises("high one")}}}, Recipe: recipe}.Finished(t)
	second := run{Recipe: recipe, Options: runner.Options{Previous: first.Memory, Subject: schema.Subject{Text: "Another plan."}}}.Finished(t)
	assert.Equal(t, []string{"one"}, titlesOf(second.Findings))
	assert.Equal(t, schema.Passed, second.Outcome)
}

func TestUseSaysWhatItDoesNotDo(t *testing.T) {
	r := run{Recipe: "steps:\n" + using("a", "subject: {exclude: 'private/**'}\nsteps: [{id: halt, stop: {message: Too short.}}]", "")}
	plan, _ := r.Plan(t)
	assert.Contains(t, plan.Warnings().Error(), "recipe pack sets subject.exclude, which has no effect")
	assert.Equal(t, []string{"step a stopped before it asked any model: Too short."}, r.Finished(t).Warnings)
}

func TestUseWarnsOfModelTextThatReachesAPromptUnfenced(t *testing.T) {
	recipe := `
inputs: {bare: {}, fenced: {}}
roles: {reader: {persona: '{{ .inputs.bare }} {{ data "note" .inputs.fenced }}'}}
steps: [{id: look, dispatch: {to: reader}}]`
	plan, _ := run{Recipe: "steps:\n" + using("a", pack, "") +
		using("b", recipe, "inputs: {bare: '{{ .steps.a.reason }}', fenced: '{{ .steps.a.reason }}'}")}.Plan(t)
	require.Len(t, plan.Warnings(), 1)
	assert.Contains(t, plan.Warnings().Error(), "steps.a.reason goes into a prompt unfenced")
}

func TestUsedRecipeSeesThePullRequest(t *testing.T) {
	recipe := strings.Replace(pack, "{}", `{if: '"risky" in subject.pr.labels'}`, 1)
	for label, calls := range map[string]int{"risky": 2, "docs": 0} {
		options := runner.Options{Subject: schema.Subject{PR: schema.PullRequest{Labels: []string{label}}}}
		result := run{Options: options, Recipe: "steps:\n" + using("a", recipe, "") + using("b", recipe, "subject: Only this.")}.Finished(t)
		assert.Len(t, result.Calls, calls)
	}
}

func TestUsedRecipeSaysWhoRechecks(t *testing.T) {
	used := "steps:\n" + using("a", strings.Replace(pack, "{reader: {}}", "{chair: {}, reader: {}}", 1)+"memory: {by: chair}", "")
	for recipe, role := range map[string]string{used: "a_chair", used + "memory: {by: a_reader}": "a_reader"} {
		m := &model{Replies: runtest.Replies{"a.look": {raises("high one")}}}
		first := run{Model: m, Recipe: recipe}.Finished(t)
		run{Model: m, Recipe: recipe, Options: runner.Options{Previous: first.Memory, Subject: schema.Subject{Text: "Another plan."}}}.Result(t)
		assert.Equal(t, role, m.Requests("")[1].Role)
	}
}

func TestUseInALoopStartsAfresh(t *testing.T) {
	recipe := `
inputs: {pass: {type: int}}
roles:
  reader: {persona: 'Pass {{ .inputs.pass }}, after {{ len .steps.more.findings }}.'}
  late: {if: inputs.pass == 2}
steps:
  - {id: look, dispatch: {to: [reader, late], reply: findings}}
  - {id: loop, repeat: {max: 1, steps: [{id: more, dispatch: {to: reader, reply: findings, known: [look, more]}}]}}`
	m := &model{Replies: runtest.Replies{"a.look/a_reader": {raises("high old"), raises("high new")}, "a.more": {raises("low old too"), raises()}}}
	result := run{Model: m, Recipe: "steps:\n  - id: passes\n    repeat:\n      max: 2\n      steps:\n" + indented(using("a", recipe, "inputs: {pass: loop.pass}"), 6)}.Finished(t)

	assert.Equal(t, []string{"new"}, titlesOf(result.Findings))
	assert.Contains(t, m.Prompts("a.look/a_reader")[1], "Pass 2, after 0.")
	assert.NotContains(t, m.Prompts("a.more")[1], "old too")
	assert.Len(t, m.Prompts("a.look/a_late"), 1)
}

func TestUseWithASubjectLeavesTheRunsFilesUnread(t *testing.T) {
	recipe := "inputs: {tags: {type: list}}\nseverity: {high: Inner.}\n" + strings.Replace(pack, "{}", `{persona: '{{ .subject.kind }} {{ join "+" .inputs.tags }}'}`, 1)
	m, options := &model{}, files(1, 3)
	options.FailOn = schema.High
	result := run{Model: m, Options: options, Recipe: "severity: {high: Outer.}\nsteps:\n" +
		using("a", recipe, "subject: Only this.\ninputs: {tags: [x, '{{ .subject.kind }}']}")}.Result(t)

	for _, want := range []string{"Only this.", "text x+files", "High: Outer.\nHigh: Inner."} {
		assert.Contains(t, m.Prompts("a.look")[0], want)
	}
	assert.Equal(t, schema.Incomplete, result.Outcome)
	assert.Contains(t, result.Reason, "1 file went unreviewed")
}

func TestUseIsEstimatedWithItsInputs(t *testing.T) {
	recipe := `
inputs: {times: {type: int, max: 5}}
roles: {reader: {}}
steps: [{id: loop, repeat: {max: inputs.times, steps: [{id: look, dispatch: {to: reader}}]}}, {id: end, stop: {}}]`
	preview, err := run{Recipe: "steps:\n" + using("a", recipe, "inputs: {times: 2}") + using("b", recipe, "inputs: {times: 1 + 2}")}.Prepare(t).Preview(t.Context())
	require.NoError(t, err)
	assert.Equal(t, [2]int{5, 5}, [2]int{preview.FewestCalls, preview.MostCalls})
	assert.Equal(t, "a.look", preview.Prompts[0].Step)
}

func TestAUsedRecipeCoversOnlyWhatItsCallsShowed(t *testing.T) {
	for shown, want := range map[string]schema.Outcome{
		"": schema.Passed, "subject: none": schema.Incomplete, "subject: none, prompt: '{{ .subject.text }}'": schema.Passed,
	} {
		recipe := "roles: {reader: {}}\nsteps: [{id: look, dispatch: {to: reader, " + shown + "}}]"
		result, _ := gatedRun(t, "steps:\n"+using("a", recipe, "subject: 'Look: {{ .subject.text }}'"), files(2, 40).Subject)
		assert.Equal(t, want, result.Outcome, shown)
	}
}
