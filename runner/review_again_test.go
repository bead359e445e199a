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
	oneRole    = "roles: {ann: {access: none}}\nsteps:\n"
	oneReview  = "  - {id: opening, dispatch: {to: ann, reply: findings}}\n"
	gitCommand = "{id: check, command: {argv: [git, version]}}"
)

func TestWhenUnchangedFilesAreReviewedAgain(t *testing.T) {
	for steps, want := range map[string]schema.Scope{
		oneReview:                                schema.ScopeNothing,
		"  - " + gitCommand + "\n" + oneReview:   schema.ScopeNothing,
		oneReview + failIf("!steps.opening.ran"): schema.ScopeAll,
		oneReview + "  - {id: refuse, if: changed('x'), stop: {fail: true}}":                                              schema.ScopeAll,
		oneReview + "  - " + gitCommand:                                                                                   schema.ScopeAll,
		"  - {id: all, repeat: {max: 1, steps: [" + gitCommand + "]}}\n" + oneReview:                                      schema.ScopeAll,
		"  - " + gitCommand + "\n  - {id: opening, if: steps.check.exit_code == 0, dispatch: {to: ann, reply: findings}}": schema.ScopeAll,
		"  - {id: need, if: '!roles.ann.seated', stop: {fail: true}}\n" + oneReview:                                       schema.ScopeNothing,
	} {
		p := newPull(t, false)
		p.recipe = oneRole + steps
		p.review(nil)
		result := p.review(nil)
		assert.Equal(t, want, result.Since.Scope, steps)
		assert.Equal(t, schema.Passed, result.Outcome, steps)
	}
}

func TestAnotherAnswerIsAnotherReview(t *testing.T) {
	p := newPull(t, false)
	p.recipe = oneRole + "  - {id: depth, ask: {question: How, choices: [quick, deep]}}\n" + oneReview +
		"  - {id: deep, if: steps.depth.choice == \"deep\", dispatch: {to: ann, reply: findings}}"
	for _, answer := range []string{"quick", "deep"} {
		p.push(nil, runner.Options{Answers: map[string][]string{"depth": {answer}}})
	}
	assert.Len(t, p.model.Prompts("deep"), 1)
}

func TestAnAnswerThatAPersonaReadsIsAnotherReview(t *testing.T) {
	p := newPull(t, false)
	p.recipe = "roles: {ann: {persona: '{{ data \"focus\" .steps.focus.text }}'}}\nsteps:\n  - {id: focus, ask: {question: What}}\n" + oneReview
	for _, answer := range []string{"style", "security"} {
		p.push(nil, runner.Options{Answers: map[string][]string{"focus": {answer}}})
	}
	assert.Len(t, p.model.Prompts("opening"), 1)
}

func TestASkippedFileReachesALaterStop(t *testing.T) {
	p := newPull(t, false)
	r := run{Recipe: oneRole + oneReview + `  - {id: last, if: 'changed("vendor/**")', stop: {fail: true}}`, Options: runner.Options{Subject: p.subject(), Dir: p.Dir}}
	r.Options.Previous = r.Finished(t).Memory
	r.Options.Subject.Skipped = []schema.Skip{{Path: "vendor/x.go", Reason: "excluded"}}
	assert.Equal(t, schema.Failed, r.Result(t).Outcome)
}

func TestNewHouseRulesAreAnotherReview(t *testing.T) {
	p := newPull(t, false)
	p.recipe = "subject: {house-rules: true}\n" + oneRole + oneReview
	p.review(nil)
	p.Write("AGENTS.md", "Bound every query.\n")
	assert.Equal(t, schema.ScopeAll, p.review(nil).Since.Scope)
	assert.Equal(t, schema.ScopeNothing, p.review(nil).Since.Scope)
}

func TestAWaiverCoversOnlyItsOwnFault(t *testing.T) {
	waive := runner.Options{Waivers: []schema.Waiver{{Finding: "F1", Who: "kim"}}}
	start := func(tail string) *pull {
		p := newPull(t, false)
		p.recipe = oneRole + oneReview + tail
		require.Equal(t, schema.Failed, p.review(runtest.Replies{"opening": cites(blockerA)}).Outcome)
		return p
	}
	p := start("  - {id: last, if: 'any(findings, .rank >= high)', stop: {fail: true}}")
	assert.Equal(t, schema.Passed, p.push(runtest.Replies{"opening": cites(blockerA)}, waive).Outcome, "a stop leaves out its repeat")

	p = start(failIf("len(findings) > 0"))
	p.push(nil, waive)
	p.edit("a.py", lineA50, "other = query(name)")
	contradiction := runtest.Responds("F2 distinct", "F2 duplicate")
	result := p.review(runtest.Replies{"opening": cites("high|a.py|50|other = query(name)|No bound"), "same_fault": {contradiction}})
	assert.Equal(t, schema.Failed, result.Outcome, "neither a title nor a contradiction passes it to other code")
}

func TestAFileThatAPushRemovedIsNotInvented(t *testing.T) {
	for _, cited := range []string{"db/column.sql", "db/column.sql (deleted)", "db/Column.sql"} {
		p := newPull(t, false)
		p.recipe = oneRole + oneReview + failIf("len(findings) > 0")
		p.Write("db/column.sql", "alter table t add c int;\n")
		p.review(nil)
		p.Git("rm", "db/column.sql")
		assert.Equal(t, schema.Failed, p.review(runtest.Replies{"opening": cites("high|" + cited + "|0||Migration is gone")}).Outcome, cited)
	}
}

func TestARuleThatCannotHoldIsPointedOut(t *testing.T) {
	const recipe = "roles: {ann: {}, bob: {}}\nsteps:\n" + oneReview + "  - {id: audit, dispatch: {to: bob}}\n"
	for _, cond := range []string{`any(findings, .tool == "opening")`, `any(steps.opening.findings, .tool == "eslnt")`} {
		_, err := runtest.Check(t, recipe+failIf(cond))
		assert.Error(t, err, cond)
	}
	for cond, warnings := range map[string]int{
		`any(findings, .history == "waived")`:        1,
		`any(dropped, .history == "waived")`:         0,
		`any(steps.opening.replies, .role == "bob")`: 1,
		`any(steps.audit.replies, .role == "bob")`:   0,
	} {
		plan, err := runtest.Check(t, recipe+failIf(cond))
		require.NoError(t, err, cond)
		assert.Len(t, plan.Warnings(), warnings, "%s: %v", cond, plan.Warnings())
		t.Log(plan.Warnings())
	}
}

func TestWhatShapesAReviewIsDecidedAgain(t *testing.T) {
	const (
		ask     = "{id: depth, ask: {question: How, choices: [quick, deep], default: quick}}"
		command = "  - " + gitCommand + "\n"
		linter  = "  - {id: lint, command: {argv: [echo, '{\"diagnostics\": []}'], findings: rdjson}}\n"
		staged  = "  - {id: more, if: 'len(findings) == 0', dispatch: {to: ann, reply: findings}}\n"
	)
	for _, recipe := range []string{
		oneRole + "  - {id: all, repeat: {max: 1, steps: [" + ask + "]}}\n" + oneReview,
		oneRole + "  - " + ask + "\n" + oneReview + failIf(`steps.depth.choice == "deep" && steps.opening.ran`),
		"roles: {ann: {persona: 'Be {{ .steps.depth.choice }}.'}}\nsteps:\n  - " + ask + "\n" + oneReview,
		oneRole + "  - " + ask + "\n  - {id: opening, dispatch: {to: ann, reply: findings, prompt: '{{ data \"all\" .steps }}'}}",
		oneRole + "  - " + ask + "\n  - {id: opening, dispatch: {to: ann, reply: findings, prompt: '{{ data \"all\" $ }}'}}",
		oneRole + command + oneReview + "drop-if: steps.check.exit_code == 0",
		oneRole + linter + oneReview + strings.Replace(staged, "== 0", "> 0", 1),
	} {
		p := newPull(t, false)
		p.recipe = recipe
		require.Equal(t, schema.Passed, p.push(nil, runner.Options{Yes: true}).Outcome, recipe)
		assert.Equal(t, schema.ScopeAll, p.push(nil, runner.Options{Yes: true}).Since.Scope, recipe)
	}

	r := run{Recipe: oneRole + oneReview + staged, Model: &model{Replies: replies{"opening": {raises("low A")}}}}
	r.Options = runner.Options{Previous: r.Finished(t).Memory, Waivers: []schema.Waiver{{Finding: "F1", Who: "kim"}}}
	assert.Equal(t, schema.ScopeAll, r.Finished(t).Since.Scope, "a waiver makes the second stage due")
	r.Recipe, r.Model = oneRole+oneReview+failIf("len(findings) == 0 && steps.opening.ran"), &model{Replies: replies{"opening": {raises("low A"), down, raises()}}}
	r.Options.Previous = nil
	r.Options.Previous = r.Finished(t).Memory
	r.Options.Previous = r.Result(t).Memory
	assert.Equal(t, schema.Failed, r.Result(t).Outcome, "the waiver was used by a run that did not finish")

	r = run{Recipe: oneRole + oneReview + gate + "drop-if: '!roles.ann.seated'", Model: &model{Replies: replies{"opening": {raises("high A")}}}}
	r.Options.Previous = r.Finished(t).Memory
	assert.Equal(t, schema.Failed, r.Result(t).Outcome, "drop-if reads roles")

	p := newPull(t, false)
	r = run{Recipe: oneRole + oneReview + `drop-if: '!changed("go.sum")'`, Options: runner.Options{Subject: p.subject(), Dir: p.Dir}}
	r.Options.Previous = r.Finished(t).Memory
	r.Options.Subject.Skipped = []schema.Skip{{Path: "go.sum", Reason: "excluded"}}
	assert.Equal(t, schema.ScopeAll, r.Finished(t).Since.Scope, "drop-if reads a skipped file's name")
}
