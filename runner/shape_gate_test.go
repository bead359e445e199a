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
		"another use's finding, in a used recipe": {
			oneRole + stepList("{id: p, use: {recipe: {version: 1, name: p, gate: [{fail-if: len(steps.v.findings) > 0, message: m}], steps: ["+
				strings.Trim(pack("id: u", counts), " -\n")+", "+strings.Trim(pack("id: v", counts), " -\n")+"]}}}"),
			runtest.Replies{"p.u.look": cites(blockerA)}, schema.Passed,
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
	for _, rule := range []string{"steps.proof.reproduced > 0", `any(findings, .proof == "reproduced")`} {
		p := newProvingPull(t)
		p.recipe = strings.Replace(p.recipe, "[sh, run.sh]", "[sh, -c, 'test -f "+p.Dir+"/.git/ready && sh run.sh']", 1) + failIf(rule)
		require.Equal(t, schema.Passed, p.review(runtest.Replies{"opening": cites(blockerA)}).Outcome)
		p.Write(".git/ready", "")
		assert.Equal(t, schema.Failed, p.review(runtest.Replies{"proof": tries(guardTest)}).Outcome, rule)
	}
}

func TestWhatALaterReviewGetsAgain(t *testing.T) {
	const start = "roles: {ann: {}, db: {paths: [db]}}\nsteps:\n" + oneReview + "  - {id: own, dispatch: {to: db, reply: findings}}\n"
	for name, c := range map[string]struct{ recipe, file, text string }{
		"a use that is given the paths": {
			start + strings.Replace(pack("id: u", "outputs: {n: len(findings)}"), "use: {", "use: {subject: '{{ range .subject.files }}{{ . }} {{ end }}', ", 1), "key.p12", "\x00\x01",
		},
		"a prompt on a role": {
			start + stepList("{id: deep, dispatch: {to: ann, reply: findings, prompt: '{{ if .roles.db.seated }}Check the queries.{{ end }}'}}"), "db/1.sql", "a\n",
		},
		"a last step that reads an opening one": {
			oneRole + stepList("{id: check, command: {argv: [git, version]}}") + oneReview + stepList("{id: note, if: steps.check.exit_code != 0, say: {text: Broken.}}"), "", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPull(t, false)
			p.recipe = c.recipe
			require.Equal(t, schema.Passed, p.review(nil).Outcome)
			if c.file != "" {
				p.Write(c.file, c.text)
			}
			assert.Equal(t, schema.ScopeAll, p.review(nil).Since.Scope)
		})
	}
}

func TestAReviewInPlaceOfARoleIsMadeOnceThatRoleHasNoSeat(t *testing.T) {
	p := newPull(t, false)
	p.recipe = "roles: {ann: {}, old: {paths: [old.py]}}\nsteps:\n" + oneReview + stepList("{id: own, dispatch: {to: old, reply: findings}}", deepIf("!roles.old.seated"))
	before := p.Read("old.py")
	p.Write("old.py", before+"more = 1\n")
	p.review(nil)
	p.Write("old.py", before)
	p.review(nil)
	asked := p.model.Prompts("deep")
	p.review(nil)
	assert.Contains(t, strings.Join(append(asked, p.model.Prompts("deep")...), "\n"), lineA50)
}

func TestAGateOnTheProofsOfAUseTriesAnUntriedFindingAgain(t *testing.T) {
	p := newProvingPull(t)
	p.recipe = oneRole + stepList("{id: u, use: {recipe: {version: 1, name: u, roles: {ann: {}}, steps: [{id: look, dispatch: {to: ann, reply: findings}}, "+
		"{id: proof, reproduce: {of: look, by: ann, argv: [sh, -c, 'test -f "+p.Dir+"/.git/ready && sh run.sh'], tests: ['*_test.sh'], prefix: [env]}}]}}}") +
		failIf(`any(steps.u.findings, .proof == "reproduced")`)
	require.Equal(t, schema.Passed, p.review(runtest.Replies{"u.look": cites(blockerA)}).Outcome)
	p.Write(".git/ready", "")
	assert.Equal(t, schema.Failed, p.review(runtest.Replies{"u.proof": tries(guardTest)}).Outcome)
}
