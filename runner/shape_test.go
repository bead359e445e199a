package runner_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/runtest"
	"example.com/prr/recipes"
	"example.com/prr/runner"
	"example.com/prr/schema"
	"example.com/prr/steps"
)

func TestAPushIsReviewedAloneOnlyInAPlainRecipe(t *testing.T) {
	const scored = "  - {id: vote, dispatch: {to: ann, fields: {ok: {type: bool, default: true}}}}\n"
	start := oneRole + oneReview
	prompted := func(text string) string {
		return stepList("{id: deep, dispatch: {to: ann, reply: findings, prompt: '" + text + "'}}")
	}
	looped := func(keys string) string {
		return stepList("{id: passes, repeat: {" + keys + ", steps: [" + deepReview + "]}}")
	}
	used := func(rest string) string {
		return stepList("{id: u, use: {inputs: {deep: changed(\"c.py\")}, recipe: {version: 1, name: u, inputs: {deep: {type: bool}}, roles: {bob: {}}, " + rest + "}}}")
	}
	for name, recipe := range map[string]string{
		"a rule on a field":          start + scored + failIf("!steps.vote.fields.ok"),
		"a rule on a count":          start + failIf("steps.opening.added > 3"),
		"a rule on dropped":          start + failIf("len(dropped) > 3"),
		"a rule on an output":        start + "outputs: {n: steps.opening.added}\n" + failIf("outputs.n > 3"),
		"a stop on a field":          start + scored + stepList("{id: last, if: '!steps.vote.fields.ok', stop: {fail: true}}"),
		"a stage on a count":         start + stepList(deepIf("steps.opening.added > 0")),
		"a stage on findings":        start + stepList(deepIf(`any(findings, .history == "new")`)),
		"a stop before a stage":      start + stepList("{id: halt, if: steps.opening.added == 0, stop: {}}", deepReview),
		"passes that paths decide":   start + looped(`max: 'changed("c.py") ? 3 : 1'`),
		"an end that paths decide":   start + looped(`max: 3, until: '!changed("c.py") || steps.deep.added == 0'`),
		"an end on findings":         start + looped("max: 3, until: len(findings) > 0"),
		"a prompt on paths":          start + prompted(`{{ if has "c.py" .subject.files }}Look hard.{{ end }}`),
		"a prompt on findings":       start + prompted(`{{ if not .findings }}Look hard.{{ end }}`),
		"a prompt on a named value":  oneRole + stepList(`{id: n, let: {values: {hard: changed("c.py")}}}`) + oneReview + prompted(`{{ if .steps.n.hard }}Look hard.{{ end }}`),
		"a judge that paths turn on": start + stepList(`{id: ruling, if: changed("c.py"), judge: {of: opening, by: ann}}`),
		"drop-if on paths":           start + `drop-if: '.rank == low && !changed("c.py")'`,
		"a used recipe's input":      start + used("steps: [{id: look, dispatch: {to: bob, reply: findings, prompt: '{{ if .inputs.deep }}Look hard.{{ end }}'}}]"),
		"a question":                 start + stepList("{id: go, ask: {question: Go, choices: [go], default: go}}"),
	} {
		t.Run(name, func(t *testing.T) {
			p := newPull(t, false)
			p.recipe = recipe
			p.push(runtest.Replies{"opening": cites(blockerA)}, runner.Options{Yes: true})
			p.Write("c.py", "c = 1\n")
			result := p.push(nil, runner.Options{Yes: true})
			assert.Equal(t, schema.ScopeAll, result.Since.Scope)
			assert.NotContains(t, result.Since.Note, "no record")
			assert.Len(t, result.Findings, 1)
		})
	}
}

func TestTheRecipesThatShipReviewOnlyWhatChanged(t *testing.T) {
	const team = "../examples/team/.prr/recipes/"
	used := filepath.Join(t.TempDir(), "used.yaml")
	require.NoError(t, os.WriteFile(used, []byte("version: 1\nname: used\nroles: {chair: {}}\nsteps:\n"+stepList("{id: bugs, use: {recipe: hunt, inputs: {looks: 2}}}",
		`{id: sec, if: changed("auth/**"), use: {recipe: redteam}}`, "{id: ruling, judge: {of: [bugs, sec], by: chair}}")), 0o600))
	for _, name := range []string{"advocate", "code", "debug", "diff", "duel", "hunt", "plan", "review", team + "merge.yaml", team + "triage.yaml", used} {
		t.Run(filepath.Base(name), func(t *testing.T) {
			recipe, err := recipes.Load(name)
			require.NoError(t, err)
			plan, err := runner.Check(recipe, steps.All())
			require.NoError(t, err)
			p := newPull(t, false)
			review := func() *schema.Since {
				prepared, err := plan.Prepare(t.Context(), runner.Options{Subject: p.subject(), Dir: p.Dir, Previous: p.memory, Providers: new(runtest.Model).Specs()})
				require.NoError(t, err)
				result := prepared.Run(t.Context(), runner.Session{})
				p.memory = result.Memory
				return result.Since
			}
			review()
			p.Write("c.py", "c = 1\n")
			since := review()
			assert.Equal(t, schema.ScopeChanges, since.Scope, since.Note)
			since = review()
			assert.Equal(t, name != team+"merge.yaml", since.Scope == schema.ScopeNothing, since.Note) // merge's prompt quotes a command
		})
	}
}
