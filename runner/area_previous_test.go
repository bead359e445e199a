package runner_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/runtest"
	"example.com/prr/providers"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

// afterAFault returns a second review, after one in which a role raised F1 in pay/a.go.
func afterAFault(t *testing.T, recipe, role string, replies runtest.Replies, files ...string) runtest.Run {
	first := areaRun(recipe, runtest.Replies{"opening/" + role: raisesIn("pay/a.go", "Fault")}, "pay/a.go", "web/b.js")
	second := areaRun(recipe, replies, files...)
	second.Options.Previous = first.Finished(t).Memory
	return second
}

func TestAFindingIsRecheckedByTheAreaOfItsFile(t *testing.T) {
	r := afterAFault(t, areaRoles+areaOpening, "web", nil, "pay/a.go", "pay/c.go", "web/b.js")
	r.Finished(t)
	assert.Len(t, r.Model.Prompts("recheck/pay"), 1)
}

func TestAnAreaWhoseChangeWasUndoneRechecksItsFinding(t *testing.T) {
	p := newPull(t, false)
	p.recipe = "roles: {a: {group: panel, paths: [a.py]}, b: {group: panel, paths: [b.py], persona: Old.}}" + areaOpening
	p.review(runtest.Replies{"opening/a": cites("high|a.py|5|a_5 = compute(request, limit=5)|Fault")})
	require.NoError(t, os.Remove(p.Path("a.py")))
	p.recipe = strings.Replace(p.recipe, "Old.", "New.", 1)
	require.Equal(t, schema.ScopeAll, p.review(nil).Since.Scope)
	assert.Len(t, p.model.Prompts("recheck/a"), 1)
	assert.Empty(t, p.model.Prompts("opening/a"))

	disputed := runner.Options{Disputes: []schema.Reply{{Finding: "F1", Who: "dev", Text: "It is gone."}}}
	assert.Empty(t, p.push(runtest.Replies{"recheck": rechecks("F1", "withdrawn", "")}, disputed).Findings)
}

func TestProseAboutAPushIsHeardInItsArea(t *testing.T) {
	r := afterAFault(t, steadyAreaRoles+"  all: {}"+areaOpening+"  - {id: views, dispatch: {to: all}}\n  - {id: ruling, judge: {of: views, by: web}}\n"+
		"  - {id: general, judge: {of: views, by: all}}",
		"pay", runtest.Replies{"views": {"A general view"}}, "pay/a.go", "web/b.js", "web/c.js")
	r.Finished(t)
	assert.Contains(t, r.Model.Prompts("ruling")[0], "A general view")
}

func TestAnAreasRecheckIsShownTheWordsOfAText(t *testing.T) {
	review := func(text string, previous *schema.Memory) (runtest.Run, *schema.Result) {
		r := areaRun(areaRoles+areaOpening, runtest.Replies{"opening": {runtest.Raises("high No rollback")}})
		r.Options.Previous = previous
		r.Options.Subject = schema.Subject{Kind: schema.SubjectText, Text: text, Files: []schema.File{{Path: "pay/a.go", Text: "code\n"}}}
		return r, r.Finished(t)
	}
	_, first := review("Change pay/a.go.\n", nil)
	r, _ := review("Change pay/a.go.\nRoll back by reverting.\n", first.Memory)
	assert.Contains(t, strings.Join(r.Model.Prompts("recheck/pay"), ""), "Roll back by reverting.")
	assert.Empty(t, sentTo(r, "web"))
}

func TestOneCallCannotWithdrawWhatAnotherUpholds(t *testing.T) {
	for _, accepts := range []string{"code of pay/c.go", "code of pay/e.go"} {
		r := afterAFault(t, "limits: {part-chars: 200}"+areaRoles+areaOpening, "pay", nil, "pay/a.go", "pay/c.go", "pay/d.go", "pay/e.go", "web/b.js")
		r.Options.Disputes = []schema.Reply{{Finding: "F1", Who: "dev", Text: "It is fine."}}
		r.Model.Answer = func(_ context.Context, request providers.Request) (string, error) {
			switch {
			case !strings.Contains(request.Prompt, "It is fine."):
				return "", nil
			case strings.Contains(request.Prompt, accepts):
				return rechecks("F1", "withdrawn", "")[0], nil
			}
			return rechecks("F1", "stands", "")[0], nil
		}
		assert.Len(t, r.Finished(t).Findings, 1)
		assert.Greater(t, len(r.Model.Prompts("recheck")), 1)
	}
}

func TestOnlyRepliesThatWereShownAreAnswered(t *testing.T) {
	r := afterAFault(t, areaRoles+areaOpening, "pay", runtest.Replies{"recheck": rechecks("F1", "stands", "")}, "pay/a.go", "web/b.js")
	for i := range 12 {
		r.Options.Disputes = append(r.Options.Disputes, schema.Reply{Finding: "F1", Who: "dev", Text: fmt.Sprintf("Point %d.", i)})
	}
	r.Options.Previous = r.Finished(t).Memory
	r.Finished(t)
	prompts := r.Model.Prompts("recheck")
	require.Len(t, prompts, 2)
	assert.Contains(t, prompts[0], "Point 0.")
	assert.Contains(t, prompts[1], "Point 11.")
}

func TestResumingDoesNotRepeatARecheckThatTheRunWentOnWithout(t *testing.T) {
	recipe := areaRoles + areaOpening + "  - {id: go, if: len(subject.files) > 2, ask: {question: Go, choices: [go]}}"
	r := afterAFault(t, recipe, "pay", runtest.Replies{"recheck": {runtest.Down}}, "pay/a.go", "pay/c.go", "web/b.js")
	r.Session = runner.Session{Journal: &journal{}}
	require.Equal(t, schema.Paused, r.Result(t).Outcome)
	r.Model, r.Options.Answers = &runtest.Model{}, map[string][]string{"go": {"go"}}
	r.Finished(t)
	assert.Empty(t, r.Model.Requests(""))
}
