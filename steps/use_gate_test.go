package steps_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/runtest"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

const strictPack = pack + "gate: [{fail-if: outputs.mine > 0 && len(steps.look.findings) > 0, message: 'Mend {{ len .findings }}.'}]\n"

func raisingOne() *model {
	return &model{Replies: replies{"a.look": {raises("high one")}, "a.b.look/a_b_reader": {raises("high one")}}}
}

func after(first *schema.Result) runner.Options {
	return runner.Options{Previous: first.Memory, Subject: schema.Subject{Text: "Another plan."}}
}

func inLoop(steps string) string {
	return "steps:\n  - id: passes\n    repeat:\n      max: 2\n      steps:\n" + indented(steps, 6)
}

func withIf(step, cond string) string {
	return strings.Replace(step, "    use:\n", "    if: '"+cond+"'\n    use:\n", 1)
}

func TestUsedGateAppliesWhenEveryFileIsExcluded(t *testing.T) {
	gated := pack + `gate: [{fail-if: 'changed("vendor/**") || steps.look.ran', message: Hands off.}, {fail-if: '!steps.look.ran', message: Unknown.}]`
	for steps, outcome := range map[string]schema.Outcome{
		using("a", gated, ""):                            schema.Failed,
		using("a", "steps:\n"+using("b", gated, ""), ""): schema.Failed,
		using("a", gated, "allow-failure: true"):         schema.Passed,
		withIf(using("a", gated, ""), `changed("db")`):   schema.Passed,
	} {
		s := schema.Subject{Kind: schema.SubjectDiff, Skipped: []schema.Skip{{Path: "vendor/a.go", Reason: "excluded"}}}
		result := run{Recipe: "steps:\n" + steps, Options: runner.Options{Subject: s}}.Finished(t)
		require.Equal(t, outcome, result.Outcome, steps)
		if outcome == schema.Failed {
			assert.Equal(t, "Hands off.", result.Gate[0].Message)
		}
	}
}

func TestCarriedFindingsFailAUsedGateThatIsNotReached(t *testing.T) {
	const stop = "  - {id: halt, if: len(findings) > 0, stop: {}}\n"
	for _, steps := range []string{
		stop + using("a", strictPack, ""),
		withIf(using("a", strictPack, ""), "len(findings) == 0"),
		stop + using("a", "steps:\n"+using("b", strictPack, ""), ""),
		using("a", "steps:\n"+stop+using("b", strictPack, ""), ""),
	} {
		first := run{Model: raisingOne(), Recipe: "steps:\n" + steps}.Finished(t)
		for _, options := range []runner.Options{after(first), {Previous: first.Memory}} {
			second := run{Recipe: "steps:\n" + steps, Options: options}.Finished(t)
			require.Equal(t, schema.Failed, second.Outcome, steps)
			assert.Equal(t, "Mend 1.", second.Gate[0].Message)
		}
	}
}

func TestUsedFailureIsReviewedAgainOnlyIfMemoryCannotCarryIt(t *testing.T) {
	for steps, scope := range map[string]string{
		using("a", strictPack, ""):                            string(schema.ScopeNothing),
		using("a", "steps:\n"+using("b", strictPack, ""), ""): string(schema.ScopeNothing),
		using("a", pack+"gate: [{fail-if: len(findings) > 0 || steps.look.ran, message: Mend it.}]", ""):                 string(schema.ScopeAll),
		using("a", pack+"gate: [{fail-if: len(findings) > 0, message: m}, {warn-if: len(dropped) > 3, message: m}]", ""): string(schema.ScopeNothing),
		using("a", pack+"gate: [{fail-if: steps.look.ran, message: Mend it.}]", ""):                                      string(schema.ScopeAll),
		using("a", strictPack, "") + "  - {id: ruling, judge: {of: a, by: chair}}\nroles: {chair: {}}":                   string(schema.ScopeAll),
	} {
		m := raisingOne()
		m.Replies["ruling"] = []string{responds("F1 dismiss")}
		first := run{Model: m, Recipe: "steps:\n" + steps}.Finished(t)
		second := run{Model: raisingOne(), Recipe: "steps:\n" + steps, Options: runner.Options{Previous: first.Memory}}.Finished(t)
		assert.Equal(t, schema.Failed, second.Outcome, steps)
		assert.Equal(t, scope, string(second.Since.Scope), steps)
	}
}

func TestUsedGateCountsARepeatOnce(t *testing.T) {
	for _, c := range []struct {
		name, recipe, again string
		waived              bool
		outcome             schema.Outcome
	}{
		{"waived", strictPack, "high one", true, schema.Passed},
		{"nested", "steps:\n" + using("b", strictPack, ""), "high one", true, schema.Passed},
		{"worse", strictPack, "critical one", true, schema.Failed},
		{"open", strictPack, "high one", false, schema.Failed},
		{"counted", pack + "gate: [{fail-if: len(findings) > 1, message: Many.}]", "high one", false, schema.Passed},
		{"open and worse", pack + "gate: [{fail-if: 'any(findings, .rank > high)', message: Bad.}]", "critical one", false, schema.Failed},
	} {
		recipe := "steps:\n" + using("a", c.recipe, "")
		options := after(run{Model: raisingOne(), Recipe: recipe}.Finished(t))
		if c.waived {
			options.Waivers = []schema.Waiver{{Finding: "F1", Who: "ann"}}
		}
		m := &model{Replies: replies{"a.look": {raises(c.again)}, "a.b.look/a_b_reader": {raises(c.again)}}}
		assert.Equal(t, c.outcome, run{Model: m, Recipe: recipe, Options: options}.Finished(t).Outcome, c.name)
	}
}

func TestUsedDropIfCoversItsCarriedFindings(t *testing.T) {
	recipe := func(drop string) string { return "steps:\n" + using("a", strictPack+drop, "") + using("b", pack, "") }
	m := raisingOne()
	m.Replies["b.look"] = []string{raises("high two")}
	second := run{Recipe: recipe("drop-if: .rank == high"), Options: after(run{Model: m, Recipe: recipe("")}.Finished(t))}.Finished(t)
	assert.Equal(t, []string{"two"}, titlesOf(second.Findings))
	assert.Equal(t, schema.Passed, second.Outcome)
}

func TestUsedGateInALoop(t *testing.T) {
	recipe := `
roles: {one: {}, two: {}}
steps: [{id: look, dispatch: {to: [one, two], quorum: 1, reply: findings}}]
gate: [{fail-if: len(findings) > 0 && len(steps.look.findings) > 0, message: Mend it.}, {warn-if: len(findings) > 0, message: Some remain.}]`
	for again, left := range map[string]int{down: 1, raises(): 0} {
		m := &model{Replies: replies{"a.look/a_two": {raises("high one"), again}}}
		result := run{Model: m, Recipe: inLoop(using("a", recipe, "")) + "outputs: {left: len(steps.a.findings)}"}.Finished(t)
		assert.Equal(t, left, result.Outputs["left"])
		assert.Equal(t, left > 0, result.Outcome == schema.Failed)
		assert.Equal(t, left > 0, strings.Contains(strings.Join(result.Warnings, "\n"), "Some remain."))
	}
}

const lintStep = `{id: lint, command: {argv: [echo, "f0.go:1: bad"], findings: lines}}`

// onDisk is files for one file that a linter can name.
func onDisk(t *testing.T, lines int) runner.Options {
	options := files(1, lines)
	options.Dir = t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(options.Dir, "f0.go"), []byte(options.Subject.Files[0].Text), 0o600))
	return options
}

func TestUseListsWhatItsLinterStillReports(t *testing.T) {
	recipe := "steps:\n" + using("a", "steps: ["+lintStep+"]", "") + "  - {id: halt, if: len(steps.a.findings) > 0, stop: {fail: true}}"
	first := run{Recipe: recipe, Options: onDisk(t, 3)}.Finished(t)
	options := onDisk(t, 4)
	options.Previous = first.Memory
	assert.Equal(t, schema.Failed, run{Recipe: recipe, Options: options}.Finished(t).Outcome)
}

func TestJudgeOfAUseStepRulesOnTheLintersThatItKnew(t *testing.T) {
	recipe := "roles: {chair: {}}\nsteps:\n  - " + lintStep + "\n" + using("a", pack, "") +
		"  - {id: ruling, judge: {of: a, by: chair}}\noutputs: {own: len(steps.a.findings)}"
	result := run{Model: &model{Replies: replies{"ruling": {responds("F1 dismiss")}}}, Recipe: recipe, Options: onDisk(t, 3)}.Finished(t)
	assert.Equal(t, []string{"F1 dismissed"}, statuses(result))
	assert.Equal(t, 0, result.Outputs["own"])
}

func TestJudgeOfAUseStepSeesTheSubjectOfItsFindings(t *testing.T) {
	recipe := "roles: {chair: {}}\nsteps:\n" + using("a", `
roles: {reader: {}}
steps: [{id: aside, dispatch: {to: reader, reply: findings, subject: An aside.}}, {id: look, dispatch: {to: reader, reply: findings}}]`, "") +
		"  - {id: ruling, judge: {of: a, by: chair}}"
	m := raisingOne()
	assert.Empty(t, run{Model: m, Recipe: recipe}.Finished(t).Warnings)
	assert.Contains(t, m.Prompts("ruling")[0], runtest.Subject)

	m = raisingOne()
	m.Replies["a.aside"] = []string{raises("low other")}
	assert.Contains(t, strings.Join(run{Model: m, Recipe: recipe}.Finished(t).Warnings, "\n"), "went without the subject of step a.look")
}

func TestUsedNamesAreShortenedOnce(t *testing.T) {
	result := run{Model: raisingOne(), Recipe: "steps:\n" + using("a", `
roles: {a_lead: {}}
steps: [{id: look, dispatch: {to: a_lead, reply: findings}}, {id: named, let: {values: {findings: findings}}}]
outputs: {by: 'steps.named.findings[0].raised_by[0]'}`, "") + "outputs: {by: steps.a.outputs.by}"}.Finished(t)
	assert.Equal(t, "a_lead", result.Outputs["by"])
}

func TestEachUsedRecipeRechecksItsOwnFindings(t *testing.T) {
	used := strings.Replace(pack, "{reader: {}}", "{chair: {}, reader: {}}", 1) + "memory: {by: chair}"
	recipe, m := "steps:\n"+using("b", used, "")+using("a", used, ""), &model{}
	run{Model: m, Recipe: recipe, Options: after(run{Model: raisingOne(), Recipe: recipe}.Finished(t))}.Finished(t)
	assert.Equal(t, "a_chair", m.Requests("")[0].Role)
}

func TestUsedRoleThatIsLeftOutIsNotAskedFurtherOut(t *testing.T) {
	used := "inputs: {deep: {type: bool}}\n" + strings.Replace(pack, "{reader: {}}", "{reader: {}, late: {if: inputs.deep}}", 1)
	result := run{Model: raisingOne(), Recipe: "roles: {chair: {}}\nsteps:\n  - {id: plan, let: {values: {deep: 1 > 2}}}\n" +
		using("a", used, "inputs: {deep: steps.plan.deep}") +
		"  - {id: ruling, judge: {of: a, by: [a_late, chair]}}\noutputs: {seated: roles.a_late.seated}"}.Finished(t)
	assert.Equal(t, "a.look/a_reader ruling/chair", calls(result))
	assert.Equal(t, false, result.Outputs["seated"])
}

func TestUsedRecipeWithAnUntouchedAreaIsQuiet(t *testing.T) {
	used := "roles: {reader: {paths: [db]}}\nsteps: [{id: look, dispatch: {to: reader, reply: findings}}, {id: halt, stop: {}}]"
	assert.Empty(t, run{Recipe: "steps:\n" + using("a", used, "") + using("b", pack, ""), Options: files(1, 3)}.Finished(t).Warnings)
}

func TestWhatAUseStepGivesIsChecked(t *testing.T) {
	proving := func(argv string) string {
		return "inputs: {cmd: {default: x}}\nroles: {reader: {}}\nsteps:\n  - {id: look, dispatch: {to: reader, reply: findings}}\n" +
			"  - {id: proof, reproduce: {of: look, by: reader, tests: ['*_test.go'], argv: ['" + argv + "']}}"
	}
	typed := func(kind string) string {
		return "inputs: {file: {type: " + kind + "}}\n" + strings.Replace(pack, "{}", "{persona: '{{ .inputs.file }}'}", 1)
	}
	const policy, fromModel = "never a model's", "subject: '{{ .steps.a.reason }}'"
	for _, c := range []struct{ recipe, keys, want string }{
		{proving("{{ .subject.text }}"), fromModel, policy},
		{"steps:\n" + using("c", proving("{{ .subject.text }}"), ""), fromModel, policy},
		{"steps:\n" + using("c", proving("{{ .inputs.cmd }}"), "inputs: {cmd: '{{ .subject.text }}'}"), fromModel, policy},
		{proving("{{ .inputs.cmd }}"), fromModel, ""},
		{proving(`{{ join " " (values .inputs) }}`), "inputs: {cmd: '{{ .steps.a.reason }}'}", policy},
		{typed("string"), "inputs: {file: main.go}", ""},
		{"steps:\n" + using("c", typed("string"), "inputs: {file: main.go}"), "", ""},
		{typed("string"), "inputs: {file: ['{{ .subject.kind }}']}", "not a list"},
		{typed("list"), "inputs: {file: steps.a.findings}", "must be a list of strings"},
		{typed("list"), "inputs: {file: 'map(steps.a.findings, .title)'}", "goes into a prompt unfenced"},
	} {
		plan, err := runtest.Check(t, "steps:\n"+using("a", pack, "")+using("b", c.recipe, c.keys))
		switch {
		case c.want == "":
			assert.NoError(t, err, c.keys)
		case strings.Contains(c.want, "unfenced"):
			require.NoError(t, err)
			assert.ErrorContains(t, plan.Warnings(), c.want)
		default:
			assert.ErrorContains(t, err, c.want, c.recipe)
		}
	}
}

func TestWrongUsedInputIsRefusedBeforeAnyCall(t *testing.T) {
	step := using("b", "inputs: {times: {type: int, max: 5}}\n"+pack, "inputs: {times: inputs.n}")
	for step, refused := range map[string]bool{step: true, withIf(step, "inputs.n <= 5"): false} {
		plan, options := run{Recipe: "inputs: {n: {type: int, default: 9}}\nsteps:\n" + using("a", pack, "") + step}.Plan(t)
		_, err := plan.Prepare(t.Context(), options)
		assert.Equal(t, refused, err != nil && strings.Contains(err.Error(), "step b: input times must be"), err)
	}
}

func TestALeftOverFindingStaysWithItsDispatch(t *testing.T) {
	for step, want := range map[string]schema.Outcome{"style": schema.Failed, "security": schema.Passed} {
		used := "inputs: {first: {type: bool}}\nroles: {ann: {}}\nsteps:\n" +
			"  - {id: style, if: inputs.first, dispatch: {to: ann, reply: findings}}\n  - {id: security, dispatch: {to: ann, reply: findings}}\n" +
			"gate: [{fail-if: '!inputs.first && len(steps." + step + ".findings) > 0', message: Found.}]"
		m := &model{Replies: replies{"a.style": {raises("low one")}}}
		assert.Equal(t, want, run{Recipe: inLoop(using("a", used, "inputs: {first: loop.first}")), Model: m}.Finished(t).Outcome, step)
	}
}

func TestAUsedGateCountsHoweverItIsRead(t *testing.T) {
	excluded := runner.Options{Subject: schema.Subject{Kind: schema.SubjectDiff, Skipped: []schema.Skip{{Path: "vendor/a.go", Reason: "excluded"}}}}
	handsOff, needsStep := pack+failingIf(`changed("vendor/**")`), pack+failingIf("steps.look.ran")
	named := run{Recipe: "steps:\n" + using("a", handsOff, "allow-failure: true") + failingIf("let s = steps.a; s.failed"), Options: excluded}
	assert.Equal(t, schema.Failed, named.Result(t).Outcome, "through a let")

	broken := run{Recipe: "inputs: {level: {default: x}}\nsteps:\n" + withIf(using("a", handsOff, ""), "int(inputs.level) > 1"), Options: excluded}
	assert.Contains(t, broken.Result(t).Reason, "not a number", "under an if that fails")

	for _, rule := range []string{"any([steps.a], .failed)", `steps[lower("A")].failed`, "let s = steps.a; any([s], .failed)"} {
		r := run{Recipe: "steps:\n" + withIf(using("a", needsStep, "allow-failure: true"), "len(findings) == 0") + failingIf(rule), Model: raisingOne()}
		r.Options = after(r.Finished(t))
		assert.Equal(t, schema.Incomplete, r.Result(t).Outcome, rule)
	}
}
