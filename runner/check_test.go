package runner_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/runtest"
	"example.com/prr/schema"
)

// underlined returns the text that a problem's carets are under.
func underlined(p schema.Problem) string {
	return string([]rune(p.Source)[p.Column-1:][:p.Length])
}

func TestEachMistakeIsNamedAtItsPlace(t *testing.T) {
	step := func(keys string) string { return ruling + "  - {id: x, " + keys + "}" }
	for _, c := range []struct{ recipe, at, want string }{
		{step("dispach: {to: ann}"), "dispach", `did you mean "dispatch"?`},
		{step("dispatch: {to: ann, promt: x}"), "promt", `did you mean "prompt"?`},
		{step("dispatch: {to: pannel}"), "pannel", "choose from: ann, bob, chair, panel"},
		{step("judge: {of: openin, by: chair}"), "openin", "choose from: opening, ruling"},
		{step("judge: {of: x, by: chair}"), "x", "has not run yet"},
		{step("stop: {}, truncate: {}"), "truncate", "a step has one kind"},
		{step("if: steps.x.ran, stop: {}"), "steps.x.ran", "has not run yet"},
		{step("if: loop.first, stop: {}"), "loop.first", "only inside a loop"},
		{step("stop: {message: '{{ .steps.ruling.txt }}'}"), "txt", `did you mean "text"?`},
		{step("cross-exam: {of: opening, rounds: -1}"), "-1", "out of range"},
		{step("repeat: {max: 101, steps: [{id: y, stop: {}}]}"), "101", "out of range"},
		{step("repeat: {max: 1, steps: [{id: ruling, stop: {}}]}"), "ruling", "already used"},
		{step("ask: {question: q, choices: [go], default: og}"), "og", `unknown choice "og"`},
		{step("command: {argv: [go vet]}"), "go", "write argv: [go, vet]"},
		{step("dispatch: {to: ann, fields: {Score: {}}}"), "Score", "snake_case, such as score"},
		{ruling + "inputs: {fail_on: {}}", "fail_on", "reserved flag --fail-on"},
		{ruling + "drop-if: .category == 'é' && .fle == 'a'", "fle", `did you mean "file"?`},
		{ruling + "outputs: {a: outputs.b, b: 1}", "b", `"b"`},
		{ruling + "report: [{findings: subject.files}]", "subject.files", "a list of findings"},
		{strings.Replace(ruling, "chair: {}", "chair: {if: run.degraded}", 1), "run.degraded", "only inputs and subject"},
		{strings.Replace(ruling, "chair: {}", "chair: {unlike: an}", 1), "an", `did you mean "ann"?`},
	} {
		_, err := runtest.Check(t, c.recipe)
		problems, _ := errors.AsType[schema.Problems](err)
		if assert.Len(t, problems, 1, c.want) {
			assert.Contains(t, problems[0].Message, c.want)
			assert.Equal(t, c.at, underlined(problems[0]), c.want)
		}
	}
}

func TestAllMistakesComeAtOnce(t *testing.T) {
	_, err := runtest.Check(t, ruling+`  - {id: x, judge: {of: nothing, by: nobody, each: '.severity >= "high"'}}
gate: [{fail-if: len(finding) > 0, message: '{{ .nope }}'}]`)
	problems, _ := errors.AsType[schema.Problems](err)
	assert.Len(t, problems, 5)
}

func TestAPathIsNotTakenForItsValueInAText(t *testing.T) {
	for _, path := range []string{"steps.opening.text", ".subject.text"} {
		_, err := runtest.Check(t, opening+"  - {id: x, dispatch: {to: ann, subject: "+path+"}}")
		assert.ErrorContains(t, err, `write "{{ .`+strings.TrimPrefix(path, ".")+` }}"`)
	}
	_, err := runtest.Check(t, opening+`  - {id: x, command: {argv: [run, run.sh, subject.txt, findings, ., steps., '{{ "subject.text" }}']}}`)
	assert.NoError(t, err)
}

func TestWarningsDoNotStopARun(t *testing.T) {
	plan, err := runtest.Check(t, opening+`
  - {id: x, dispatch: {to: ann, prompt: '{{ .steps.opening.text }} {{ data "a" .steps.opening.text }} {{ len .findings }}'}}
inputs: {spare: {default: a}}`)
	require.NoError(t, err)
	require.Len(t, plan.Warnings(), 3)
	assert.Regexp(t, `(?s)role "chair" is unused.*unfenced.*input "spare" is unused`, plan.Warnings().Error())
}

func TestTooManyRolesAreRefused(t *testing.T) {
	recipe := "steps: [{id: s, stop: {}}]\nroles:\n"
	for i := range 33 {
		recipe += fmt.Sprintf("  r%d: {}\n", i)
	}
	_, err := runtest.Check(t, recipe)
	assert.ErrorContains(t, err, "at most 32 roles")
}
