package runner_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/runtest"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

const (
	deepReview = "{id: deep, dispatch: {to: ann, reply: findings}}"
	haltIfAny  = "{id: halt, if: len(findings) > 0, stop: {}}"
)

func deepIf(cond string) string {
	return strings.Replace(deepReview, "deep,", "deep, if: '"+cond+"',", 1)
}

func stepList(steps ...string) string { return "  - " + strings.Join(steps, "\n  - ") + "\n" }

func twice(steps ...string) string {
	return stepList("{id: passes, repeat: {max: 2, steps: [" + strings.Join(steps, ", ") + "]}}")
}

func TestAWaiverLetsThroughWhatItsFindingHeldBack(t *testing.T) {
	p := newPull(t, false)
	commit := runner.Options{Subject: p.subject(), Dir: p.Dir}
	opening := strings.TrimSpace(strings.TrimPrefix(oneReview, "  - "))
	used := func(roleIf, stepIf string) string {
		return oneReview + stepList(`{id: u, use: {inputs: {depth: '{{ if .findings }}quick{{ else }}deep{{ end }}'}, recipe: {version: 1, name: u, inputs: {depth: {}}, `+
			"roles: {ann: {if: '"+roleIf+"'}}, steps: ["+deepIf(stepIf)+"]}}}")
	}
	for name, steps := range map[string]string{
		"a linter":               oneReview + stepList(haltIfAny, `{id: lint, command: {argv: [echo, '{"diagnostics": []}'], findings: rdjson}}`),
		"a judge of prose":       oneReview + stepList("{id: views, dispatch: {to: ann}}", haltIfAny, "{id: ruling, judge: {of: views, by: ann}}"),
		"a used step":            used("true", `inputs.depth == "deep"`),
		"a used role":            used(`inputs.depth == "deep"`, "true"),
		"a later step of a loop": twice(opening, deepIf("!loop.first && steps.tally.n == 0"), "{id: tally, let: {values: {n: len(findings)}}}"),
		"a later pass's step":    twice(deepIf("loop.last"), opening, haltIfAny),
		"a later pass":           twice(opening, haltIfAny),
		"a count":                oneReview + stepList(deepIf("steps.opening.added == 0")),
	} {
		t.Run(name, func(t *testing.T) {
			r := run{Recipe: oneRole + steps, Model: &model{Replies: replies{"opening": cites(blockerA)}}, Options: commit}
			r.Options.Previous = r.Finished(t).Memory
			r.Options.Waivers = []schema.Waiver{{Finding: "F1", Who: "kim"}}
			assert.Equal(t, schema.ScopeAll, r.Finished(t).Since.Scope)
		})
	}
}

func TestAReviewerThatAPushTurnsOnGetsEverything(t *testing.T) {
	start := oneRole + oneReview
	withRole := func(cond string) string {
		return "roles: {ann: {}, bob: {if: '" + cond + "'}}\nsteps:\n" + oneReview + stepList("{id: more, if: roles.bob.seated, dispatch: {to: bob, reply: findings}}")
	}
	for name, c := range map[string]struct {
		recipe string
		want   schema.Scope
	}{
		"findings":           {start + stepList(deepIf("len(findings) == 0")), schema.ScopeAll},
		"a command":          {oneRole + stepList(gitCommand) + oneReview + stepList(deepIf("steps.check.exit_code == 1")), schema.ScopeAll},
		"a step's paths":     {start + stepList(deepIf(`changed("c.py")`)), schema.ScopeAll},
		"a role's paths":     {withRole(`changed("c.py")`), schema.ScopeAll},
		"a stop's paths":     {start + stepList(`{id: halt, if: '!changed("c.py")', stop: {}}`, deepReview), schema.ScopeAll},
		"a step still off":   {start + stepList(deepIf(`changed("d.py")`)), schema.ScopeChanges},
		"a role still off":   {withRole(`changed("d.py")`), schema.ScopeChanges},
		"a stop still taken": {start + stepList(`{id: halt, if: '!changed("d.py")', stop: {}}`, deepReview), schema.ScopeAll},
		"a loop of no pass":  {start + strings.Replace(twice(deepReview), "max: 2", "max: 0", 1), schema.ScopeChanges},
		"a step that ran":    {start + stepList(deepIf("len(findings) > 0")), schema.ScopeAll},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPull(t, false)
			p.recipe = c.recipe
			p.review(runtest.Replies{"opening": cites(blockerA)})
			p.Write("c.py", "c = 1\n")
			since := p.review(nil).Since
			assert.Equal(t, c.want, since.Scope, since.Note)
		})
	}
}

func TestARunOfNoStepsRemembersWhoWasNotAsked(t *testing.T) {
	for cond, want := range map[string]schema.Scope{`changed("c.py")`: schema.ScopeAll, `changed("d.py")`: schema.ScopeChanges} {
		p := newPull(t, false)
		p.recipe = oneRole + oneReview + stepList(deepIf(cond))
		p.review(nil)
		require.Equal(t, schema.ScopeNothing, p.review(nil).Since.Scope, cond)
		p.Write("c.py", "c = 1\n")
		assert.Equal(t, want, p.review(nil).Since.Scope, cond)
	}
}
