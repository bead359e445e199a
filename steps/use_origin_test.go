package steps_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/prr/runner"
	"example.com/prr/schema"
)

const (
	pairPack = "roles: {one: {}, two: {}}\nsteps: [{id: look, dispatch: {to: [one, two], quorum: 1, reply: findings}}]\n"
	examOfA  = "  - {id: exam, cross-exam: {of: a, rounds: 1}}\n"
	addsOne  = `{"summary": "S", "responses": [], "findings": [{"severity": "medium", "title": "added"}]}`
)

func TestWhatAnOuterStepRaisedIsNeverAUsedRecipes(t *testing.T) {
	anyFinding := failingIf("len(findings) > 0")
	for recipe, want := range map[string]schema.Outcome{
		using("a", pairPack+"drop-if: .rank < high", "") + examOfA + anyFinding:    schema.Failed,
		using("a", pairPack+failingIf("any(findings, .rank > low)"), "") + examOfA: schema.Passed,
	} {
		options := runner.Options{}
		m := &model{Replies: replies{"a.look/a_two": {raises("low own")}, "exam/a_one": {addsOne}}}
		for range 3 {
			result := run{Model: m, Recipe: "steps:\n" + recipe, Options: options}.Finished(t)
			assert.Contains(t, titlesOf(result.Findings), "added", recipe)
			assert.Equal(t, want, result.Outcome, recipe)
			options.Previous, m = result.Memory, &model{}
		}
	}
}

func TestABorrowedRoleDoesNotFailItsSkippedRecipe(t *testing.T) {
	recipe := "steps:\n" + withIf(using("a", pack+failingIf("len(findings) > 0"), ""), "1 > 2") + "  - {id: more, dispatch: {to: a_reader, reply: findings}}"
	assert.Equal(t, schema.Passed, run{Model: &model{Replies: replies{"more": {raises("high one")}}}, Recipe: recipe}.Finished(t).Outcome)
}

func TestUsedDropIfCoversARoleThatItBorrowed(t *testing.T) {
	recipe := func(drop string) string {
		return "steps:\n" + using("a", "steps:\n"+using("b", pack, "")+"  - {id: look, dispatch: {to: b_reader, reply: findings}}\n"+drop, "")
	}
	first := run{Model: &model{Replies: replies{"a.look": {raises("high one")}}}, Recipe: recipe("")}.Finished(t)
	assert.Len(t, first.Findings, 1)
	assert.Empty(t, run{Recipe: recipe("drop-if: .rank == high"), Options: after(first)}.Finished(t).Findings)
}

func TestUsedMemoryByLeavesOtherFindingsAlone(t *testing.T) {
	recipe, m := "steps:\n"+using("b", pack+"memory: {by: reader}", "")+using("a", pack, ""), &model{}
	run{Model: m, Recipe: recipe, Options: after(run{Model: raisingOne(), Recipe: recipe}.Finished(t))}.Finished(t)
	assert.Equal(t, "a_reader", m.Requests("")[0].Role)
}

// veto is a kind of step that fails the run.
type veto struct{}

func (*veto) Result() schema.Type     { return schema.Type{Kind: schema.KindObject} }
func (*veto) Check(c *runner.Checker) { c.MayFail() }

func (*veto) Run(context.Context, *runner.Frame) (runner.Output, error) {
	return runner.Output{}, &runner.Stop{Fail: true, Message: "No."}
}

func (*veto) Estimate(*runner.Frame) (runner.Estimate, *runner.Record) { return runner.Estimate{}, nil }

func TestACustomKindFailsTheRunFromAUsedRecipe(t *testing.T) {
	const used = "steps: [{id: mine, veto: {}}]"
	r := run{Kinds: []runner.Kind{{Name: "veto", New: func() runner.Step { return new(veto) }}}}
	for steps, want := range map[string]schema.Outcome{
		using("a", used, ""):                            schema.Failed,
		using("a", "steps:\n"+using("b", used, ""), ""): schema.Failed,
		using("a", used, "allow-failure: true"):         schema.Passed,
	} {
		r.Recipe = "steps:\n" + steps
		assert.Equal(t, want, r.Finished(t).Outcome, steps)
	}
}

func TestUsedProseThatIsOnlyKnownIsStillWeighed(t *testing.T) {
	prompt := func(known string) string {
		m := &model{Replies: replies{"a.look": {"It leaks."}}}
		used := "roles: {reader: {}}\nsteps: [{id: look, dispatch: {to: reader}}, {id: more, dispatch: {to: reader, reply: findings" + known + "}}]"
		run{Model: m, Recipe: "roles: {chair: {}}\nsteps:\n" + using("a", used, "") + judges("ruling", "a")}.Finished(t)
		return strings.Join(m.Prompts("ruling"), "")
	}
	assert.Equal(t, prompt(""), prompt(", known: [look]"))
}

func TestUsedProseThatAStopKeptFromItsJudgeBlocksTheGate(t *testing.T) {
	used := "roles: {one: {}, two: {}, chair: {paths: ['*.go']}}\n" + inLoop(`
  - {id: look, dispatch: {to: [one, two]}}
  - {id: halt, if: '!loop.first', stop: {}}
  - {id: exam, cross-exam: {of: look, rounds: 1}}
  - {id: ruling, judge: {of: exam, by: chair}}`) + failingIf("len(findings) > 0")
	m := &model{Replies: replies{"a.look/a_one": {"Fine.", "It leaks."}}}
	assert.Contains(t, run{Model: m, Recipe: "steps:\n" + using("a", used, ""), Options: files(1, 3)}.Result(t).Reason, "no judge was shown")
}

func TestAFolderNameIsNoOptionThroughAUsedInput(t *testing.T) {
	o := files(1, 1)
	o.Subject.Files[0].Path = "packages/--fix/x.js"
	used := "inputs: {pkgs: {type: list}}\nsteps: [{id: c, command: {argv: [echo, {list: inputs.pkgs}]}}]"
	result := run{Options: o, Recipe: "steps:\n" + using("a", used, `inputs: {pkgs: 'map(subject.files, split(#, "/")[1])'}`)}.Result(t)
	assert.Contains(t, result.Reason, "taken for an option")
}

func TestALaterPassReplacesWhatWasAddedToJudgedProse(t *testing.T) {
	used := "roles: {one: {}, two: {}, chair: {}}\nsteps:\n  - {id: look, dispatch: {to: [one, two]}}\n" + judges("ruling", "look")
	m := &model{Replies: replies{"a.ruling": {addsOne, responds()}, "exam/a_one": {strings.Replace(addsOne, "added", "later", 1), responds()}}}
	result := run{Model: m, Recipe: inLoop(using("a", used, "") + examOfA)}.Finished(t)
	assert.NotEmpty(t, m.Prompts("exam"))
	assert.Empty(t, titlesOf(result.Findings))
}

func TestAUsedRecipeThatStopsAtOnceKeepsItsLastRecord(t *testing.T) {
	used := "inputs: {first: {type: bool}}\nroles: {reader: {}}\nsteps: [{id: halt, if: '!inputs.first', stop: {}}, {id: look, dispatch: {to: reader, reply: findings}}]"
	m := raisingOne()
	m.Replies["ruling"] = []string{responds("F1 dismiss")}
	recipe := "roles: {chair: {}}\n" + inLoop(using("a", used, "inputs: {first: loop.first}")) + judges("ruling", "a")
	assert.Equal(t, []string{"F1 dismissed"}, statuses(run{Model: m, Recipe: recipe}.Finished(t)))
}

func TestAJudgeOfUsedProseWarnsOfASubjectThatItLacks(t *testing.T) {
	used := "roles: {reader: {}}\nsteps: [{id: aside, dispatch: {to: reader, subject: An aside.}}, {id: look, dispatch: {to: reader}}]"
	result := run{Recipe: "roles: {chair: {}}\nsteps:\n" + using("a", used, "") + judges("ruling", "a")}.Finished(t)
	assert.Contains(t, strings.Join(result.Warnings, "\n"), "went without the subject of step a.look")
}

func TestAUsedRoleThatCameBackIsCrossExamined(t *testing.T) {
	used := "roles: {one: {}, two: {}}\n" + inLoop("  - {id: look, dispatch: {to: [one, two], quorum: 1, reply: findings}}")
	m := &model{Replies: replies{"a.look/a_one": {raises("low one")}, "a.look/a_two": {down, raises("high two")}}}
	assert.Contains(t, calls(run{Model: m, Recipe: "steps:\n" + using("a", used, "") + examOfA}.Finished(t)), "exam/a_two")
}

func TestAUsedRolesIfFailsOnlyWhereItsStepRuns(t *testing.T) {
	used := "inputs: {tags: {type: list}}\n" + strings.Replace(pack, "{}", `{if: 'inputs.tags[0] == "db"'}`, 1)
	step := using("a", used, "inputs: {tags: inputs.tags}")
	for step, refused := range map[string]bool{step: true, withIf(step, "len(inputs.tags) > 0"): false} {
		plan, options := run{Recipe: "inputs: {tags: {type: list, default: []}}\nsteps:\n" + using("b", pack, "") + step}.Plan(t)
		_, err := plan.Prepare(t.Context(), options)
		assert.Equal(t, refused, err != nil, err)
	}
}
