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

// pack is a use step whose recipe has one reviewer, in a step named look.
func pack(keys, rest string) string {
	return stepList("{" + keys + ", use: {recipe: {version: 1, name: u, roles: {bob: {access: none}}, " +
		"steps: [{id: look, dispatch: {to: bob, reply: findings}}], " + rest + "}}}")
}

func TestALaterReviewGivesTheVerdictOfAFullOne(t *testing.T) {
	const counts = "outputs: {n: len(findings)}"
	const suggests = `{"findings": [{"title": "A", "severity": "high", "file": "a.py", "line": 50, "quote": "` + lineA50 + `", "replacement": "x = 1"}]}`
	start := oneRole + oneReview
	for name, c := range map[string]struct {
		recipe  string
		replies runtest.Replies
		want    schema.Outcome
	}{
		"a use that a role turns on":  {start + pack("id: u, if: roles.ann.seated", counts) + failIf("steps.u.outputs.n > 0"), nil, schema.Passed},
		"a use that a role turns off": {start + pack("id: u, if: '!roles.ann.seated'", counts) + failIf("steps.u.outputs.n > 0"), nil, schema.Passed},
		"a use in place of a step": {
			start + stepList(deepIf("subject.added < 0")) + pack("id: u, if: '!steps.deep.ran'", counts) + failIf("steps.u.outputs.n > 0"), nil, schema.Passed,
		},
		"another use's finding": {
			oneRole + pack("id: u", counts) + pack("id: v", counts) + failIf("len(steps.v.findings) > 0"), runtest.Replies{"u.look": cites(blockerA)}, schema.Passed,
		},
		"a use's own finding": {
			oneRole + pack("id: u", counts) + pack("id: v", counts) + failIf("len(steps.u.findings) > 0"), runtest.Replies{"u.look": cites(blockerA)}, schema.Failed,
		},
		"a replacement": {start + failIf(`any(findings, .replacement != "")`), runtest.Replies{"opening": {suggests}}, schema.Failed},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPull(t, false)
			p.recipe = c.recipe
			require.Equal(t, c.want, p.review(c.replies).Outcome)
			assert.Equal(t, c.want, p.review(nil).Outcome, "with nothing changed")
			p.Write("c.py", "c = 1\n")
			assert.Equal(t, c.want, p.review(nil).Outcome, "after a push")
		})
	}
}

func TestALintersFindingReachesTheRulesOnLaterSteps(t *testing.T) {
	const report = `{"diagnostics": [{"message": "Bad", "severity": "ERROR", "location": {"path": "a.py", "range": {"start": {"line": 50}}}}]}`
	start := oneRole + stepList("{id: lint, command: {argv: [git, config, test.report], findings: rdjson}}")
	for _, recipe := range []string{
		start + oneReview + failIf("len(steps.opening.findings) > 0"),
		start + pack("id: u", "gate: [{fail-if: len(steps.look.findings) > 0, message: m}]") + failIf("steps.u.failed"),
	} {
		p := newPull(t, false)
		p.recipe = recipe
		p.Git("config", "test.report", `{"diagnostics": []}`)
		require.Equal(t, schema.Passed, p.review(nil).Outcome, recipe)
		p.Git("config", "test.report", report)
		assert.Equal(t, schema.Failed, p.review(nil).Outcome, "new: %s", recipe)
		assert.Equal(t, schema.Failed, p.review(nil).Outcome, "carried: %s", recipe)
		p.Write("c.py", "c = 1\n")
		assert.Equal(t, schema.Failed, p.review(nil).Outcome, "after a push: %s", recipe)
	}
}

func TestStepsThatAreOffLeaveAGatePlain(t *testing.T) {
	for _, tail := range []string{
		stepList("{id: ruling, if: changed('x'), judge: {of: opening, by: ann}}") + failIf("len(steps.opening.findings) > 0"),
		pack("id: u, if: changed('x')", "gate: [{fail-if: steps.look.added > 0, message: m}]") + failIf("steps.u.failed"),
	} {
		p := newPull(t, false)
		p.recipe = oneRole + oneReview + tail
		p.review(nil)
		result := p.review(nil)
		assert.Equal(t, schema.ScopeNothing, result.Since.Scope, tail)
		assert.Equal(t, schema.Passed, result.Outcome, tail)
	}
}

func TestAPromptOnAUsedOutputIsReviewedAgainWithOtherFiles(t *testing.T) {
	p := newPull(t, false)
	p.recipe = oneRole + pack("id: u", `outputs: {hard: changed("c.py")}`) +
		stepList("{id: deep, dispatch: {to: ann, reply: findings, prompt: '{{ if .steps.u.outputs.hard }}Look hard.{{ end }}'}}")
	p.review(nil)
	p.Write("c.py", "c = 1\n")
	assert.Equal(t, schema.ScopeAll, p.review(nil).Since.Scope)
}

func TestAFileThatALaterPushAddsNeedsAReviewer(t *testing.T) {
	p := newPull(t, false)
	p.recipe = "roles: {py: {access: none, paths: ['*.py']}, web: {access: none, paths: [web]}}\nsteps:\n" +
		stepList("{id: a, dispatch: {to: py, reply: findings}}", "{id: b, if: changed('x'), dispatch: {to: web, reply: findings}}") + gate
	require.Equal(t, schema.Passed, p.review(nil).Outcome)
	p.Write("web/x.js", "x = 1\n")
	result := p.push(nil, runner.Options{})
	assert.Equal(t, schema.Incomplete, result.Outcome)
	assert.Contains(t, result.Reason, "web/x.js")
}

func TestAGateOnProofsTriesAnUntriedFindingAgain(t *testing.T) {
	p := newProvingPull(t)
	p.recipe = strings.Replace(p.recipe, "[sh, run.sh]", "[sh, -c, 'test -f "+p.Dir+"/.git/ready && sh run.sh']", 1) + failIf("steps.proof.reproduced > 0")
	require.Equal(t, schema.Passed, p.review(runtest.Replies{"opening": cites(blockerA)}).Outcome)
	p.Write(".git/ready", "")
	assert.Equal(t, schema.Failed, p.review(runtest.Replies{"proof": tries(guardTest)}).Outcome)
}
