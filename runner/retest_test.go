//go:build unix

package runner_test

import (
	"context"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/runtest"
	"example.com/prr/providers"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

// provingRecipe has a prefix that confines nothing, since these tests write all that it runs.
const provingRecipe = `
roles: {ann: {access: none}}
steps:
  - {id: opening, dispatch: {to: ann, reply: findings}}
  - {id: proof, reproduce: {of: opening, by: ann, argv: [sh, run.sh], tests: ["*_test.sh"], repeats: 2, prefix: [env]}}
`

func newProvingPull(t *testing.T) *pull {
	p := newPull(t, false)
	p.recipe = provingRecipe
	p.Write("run.sh", "[ ! -f a_test.sh ] || sh a_test.sh\n")
	return p
}

func tries(tests ...string) (replies []string) {
	for _, test := range tests {
		replies = append(replies, runtest.JSON(map[string]any{
			"tests": []schema.TestFile{{Path: "a_test.sh", Content: test}},
			"fix":   []schema.FixEdit{{Path: "a.py", Old: "a_50 =", New: "guarded ="}},
		}))
	}
	return replies
}

var foundNothing = []string{`{"findings": []}`}

const guardTest = "if grep -q guarded a.py; then echo 'ok 1 - guard'; else echo 'not ok 1 - guard'; exit 1; fi"

func TestOnlyAFixOrAWaiverClosesAFindingWhoseTestFails(t *testing.T) {
	p := newProvingPull(t)
	require.Equal(t, schema.Reproduced, p.review(runtest.Replies{"opening": cites(blockerA), "proof": tries(guardTest)}).Findings[0].Proof)
	proved := p.memory

	p.edit("a.py", "a_51 =", "check(a_50)\na_51 =")
	for _, stance := range []string{"fixed", "withdrawn"} {
		p.memory = proved
		result := p.push(runtest.Replies{"recheck": rechecks("F1", stance, "check(a_50)")}, runner.Options{Disputes: []schema.Reply{{Finding: "F1", Text: "It is fine."}}})
		assert.Equal(t, []string{"F1 carried a.py:50"}, histories(result), stance)
		assert.Contains(t, result.Since.Answers[0].Text, "its test still fails")
	}

	p.memory = proved
	assert.Equal(t, []string{"F1 waived a.py:50"}, histories(p.push(nil, runner.Options{Waivers: []schema.Waiver{{Finding: "F1", Who: "lead"}}})))

	// The command is today's, and not the one that is stored with the test.
	p.memory = proved
	p.Git("mv", "run.sh", "suite.sh")
	p.recipe = strings.Replace(p.recipe, "run.sh", "suite.sh", 1)
	p.edit("a.py", "a_50 =", "guarded =")
	assert.Equal(t, []string{"F1 fixed a.py:50"}, histories(p.review(nil)))
	assert.Empty(t, p.model.Requests("recheck"))
}

func TestARunWithNoConfinementKeepsEarlierFindings(t *testing.T) {
	p := newProvingPull(t)
	p.review(runtest.Replies{"opening": cites(blockerA), "proof": tries(guardTest)})
	p.recipe = strings.Replace(p.recipe, "[env]", "[prr-no-such-program]", 1)
	assert.Equal(t, schema.Incomplete, p.review(nil).Outcome)
	assert.Empty(t, p.model.Requests(""))
	assert.NotEmpty(t, p.memory.Findings[0].Reproduction.Tests)
}

func TestTheProverSeesScreenedOutput(t *testing.T) {
	const start, rest = "ghp_", "Zx81kkq93Lm4Vb7Tq2Wd5Ys8Hc1Nf6Rj0Ga3"
	p := newProvingPull(t)
	leaks := "printf %s%s\\\\n " + start + " " + rest + "; echo 'not ok 1 - always'; exit 1"
	result := p.review(runtest.Replies{"opening": cites(blockerA), "proof": tries(leaks, guardTest)})
	assert.Equal(t, schema.Reproduced, result.Findings[0].Proof)
	second := p.model.Prompts("proof")[1]
	assert.Contains(t, second, "still fails with the fix\n\n[secret:")
	assert.NotContains(t, second, start+rest)
}

func TestFindingsAreAskedAboutSideBySide(t *testing.T) {
	p := newProvingPull(t)
	var both sync.WaitGroup
	both.Add(2)
	model := &runtest.Model{Replies: runtest.Replies{"opening": cites(blockerA, blockerB), "proof": {`{"tests": []}`}}}
	model.Answer = func(_ context.Context, r providers.Request) (string, error) {
		if r.Form == "reproduce" {
			both.Done()
			both.Wait()
		}
		return "", nil
	}
	result := runtest.Run{Recipe: p.recipe, Model: model, Options: runner.Options{Subject: p.subject(), Dir: p.Dir}}.Finished(t)
	require.Len(t, result.Findings, 2)
	for _, f := range result.Findings {
		assert.Equal(t, schema.Unreproduced, f.Proof)
	}
}

func TestAProverIsAskedOnlyAboutItsArea(t *testing.T) {
	p := newProvingPull(t)
	p.recipe = strings.NewReplacer("roles: {", "roles: {bob: {access: none, paths: [a.py]}, ", "by: ann", "by: bob").Replace(p.recipe)
	result := p.review(runtest.Replies{"opening": cites(blockerA, blockerB), "proof": tries(guardTest)})
	assert.Equal(t, []schema.ProofState{schema.Reproduced, schema.NoProof}, []schema.ProofState{result.Findings[0].Proof, result.Findings[1].Proof})
	require.Len(t, p.model.Prompts("proof"), 1)
	assert.NotContains(t, p.model.Prompts("proof")[0], "b_20")
}

func TestTriesThatWereCutShortAreMadeByTheNextReview(t *testing.T) {
	for name, limits := range map[string]string{"a lost call": "", "a limit": "limits: {calls: 2}\n"} {
		p := newProvingPull(t)
		p.recipe += limits
		first := p.review(runtest.Replies{"opening": cites(blockerA), "proof": append(tries("true"), "no JSON", "no JSON")})
		assert.Equal(t, schema.NoProof, first.Findings[0].Proof, name)
		p.recipe = provingRecipe
		assert.Equal(t, schema.Reproduced, p.review(runtest.Replies{"opening": foundNothing, "proof": tries(guardTest)}).Findings[0].Proof, name)
	}
}

func TestAGateOnTheCountOfProofsFailsAgain(t *testing.T) {
	p := newProvingPull(t)
	p.recipe = strings.Replace(p.recipe, "  - {id: proof", "  - {id: quiet, if: 'all(findings, .history == \"carried\")', stop: {message: Nothing.}}\n  - {id: proof", 1) +
		"gate: [{fail-if: steps.proof.reproduced > 0, message: Shown.}]\n"
	assert.Equal(t, schema.Failed, p.review(runtest.Replies{"opening": cites(blockerA), "proof": tries(guardTest)}).Outcome)
	assert.Equal(t, schema.Failed, p.review(runtest.Replies{"opening": foundNothing}).Outcome)
}

func TestASecretIsHiddenBeforeTheOutputIsCut(t *testing.T) {
	const rest = "Zx81kkq93Lm4Vb7Tq2Wd5Ys8Hc1Nf6Rj0Ga3"
	p := newProvingPull(t)
	// The last 4,077 bytes are kept, which begin within the token.
	leaks := "printf '%9000s ghp_%s\\n%4045s\\n' x " + rest + " x; " + guardTest + " >/dev/null"
	p.review(runtest.Replies{"opening": cites(blockerA), "proof": tries(leaks, guardTest)})
	_, output, found := strings.Cut(p.model.Prompts("proof")[1], "[output left out]")
	require.True(t, found)
	output, _, _ = strings.Cut(output, "    ")
	assert.NotContains(t, output, rest[20:])
}

func TestABugThatIsAMissingNameStillFails(t *testing.T) {
	p := newProvingPull(t)
	p.review(runtest.Replies{"opening": cites(blockerA), "proof": tries("echo 'rows.map is not a function'; " + guardTest)})
	p.edit("a.py", "a_51 =", "check(a_50)\na_51 =")
	result := p.review(runtest.Replies{"opening": foundNothing, "recheck": rechecks("F1", "fixed", "check(a_50)")})
	assert.Equal(t, []string{"F1 carried a.py:50"}, histories(result))
	assert.Empty(t, result.Warnings)
}

func TestATestThatIsNotRunIsWarnedOf(t *testing.T) {
	p := newProvingPull(t)
	p.review(runtest.Replies{"opening": cites(blockerA), "proof": tries(guardTest)})
	p.recipe = pullRecipe
	assert.Contains(t, p.review(runtest.Replies{"opening": foundNothing}).Warnings, `the test of "No bound" was not run, since this run has no reproduce step`)

	p.recipe = provingRecipe
	p.edit("a.py", "a_50 =", "guarded =")
	require.Equal(t, []string{"F1 fixed a.py:50"}, histories(p.review(runtest.Replies{"opening": foundNothing})))
	p.Write("run.sh", "exit 1\n")
	assert.Contains(t, strings.Join(p.review(runtest.Replies{"opening": foundNothing}).Warnings, "\n"), `the test of "No bound" settles nothing`)
}

func TestAStepWithNoProverNeedsNoConfinement(t *testing.T) {
	p := newProvingPull(t)
	p.recipe = strings.NewReplacer("roles: {", "roles: {bob: {access: none, if: 'false'}, ", "by: ann", "by: bob", "[env]", "[prr-no-such-program]").Replace(p.recipe)
	assert.True(t, p.review(runtest.Replies{"opening": cites(blockerA)}).Outcome.Finished())
}

func TestALintersFindingThatHasATest(t *testing.T) {
	p := newProvingPull(t)
	p.recipe = strings.Replace(p.recipe, "dispatch: {to: ann, reply: findings}", "command: {argv: [sh, -c, 'grep -sHn TODO a.py || true'], findings: lines}", 1)
	p.edit("a.py", "limit=50)", "limit=50) # TODO")
	require.Equal(t, schema.Reproduced, p.review(runtest.Replies{"proof": tries("[ -f a.py ] || exit 2; " + guardTest)}).Findings[0].Proof)
	proved := p.memory

	p.edit("a.py", " # TODO", "")
	assert.Equal(t, []string{"F1 carried a.py:50"}, histories(p.review(nil)), "silencing the linter is no fix")

	p.memory = proved
	p.Git("rm", "-q", "a.py")
	p.recipe = strings.Replace(p.recipe, "id: opening,", "id: opening, if: 'false',", 1)
	assert.Empty(t, p.review(nil).Findings, "its file has left the change")
}

func TestMergedFindingsCloseOnlyWhenEachTestPasses(t *testing.T) {
	p := newProvingPull(t)
	p.recipe = strings.Replace(p.recipe, "{ann:", "{judge: {access: none}, ann:", 1) + "  - {id: ruling, judge: {of: proof, by: judge}}\n"
	stricter := strings.Replace(guardTest, "grep -q guarded a.py", "grep -q 'guarded =' a.py", 1)
	result := p.review(runtest.Replies{"opening": cites(blockerA, blockerB), "proof": tries(guardTest, stricter), "ruling": merges})
	require.Equal(t, []string{"F1 single a.py:50"}, histories(result))
	require.Len(t, p.memory.Findings[0].OtherTests, 1)
	p.edit("a.py", "a_49 =", "guarded()\na_49 =")
	for range 2 {
		assert.Equal(t, []string{"F1 carried a.py:51"}, histories(p.review(runtest.Replies{"opening": foundNothing, "recheck": rechecks("F1", "fixed", "guarded()")})))
		assert.Len(t, p.memory.Findings[0].OtherTests, 1)
		assert.NotEmpty(t, p.memory.Findings[0].Reproduction.Fix)
	}
	p.edit("a.py", "a_50 =", "guarded =")
	assert.Equal(t, []string{"F1 fixed a.py:51"}, histories(p.review(runtest.Replies{"opening": foundNothing})))
}

func TestAMergedTestIsRunThoughTheFirstWasNotKept(t *testing.T) {
	p := newProvingPull(t)
	p.review(runtest.Replies{"opening": cites(blockerA), "proof": tries(guardTest)})
	kept := &p.memory.Findings[0]
	kept.OtherTests, kept.Reproduction = []schema.Reproduction{*kept.Reproduction}, &schema.Reproduction{Failing: []string{"large"}}
	p.edit("a.py", "a_51 =", "check(a_50)\na_51 =")
	assert.Equal(t, []string{"F1 carried a.py:50"}, histories(p.review(runtest.Replies{"opening": foundNothing, "recheck": rechecks("F1", "fixed", "check(a_50)")})))
}

func TestStoredTestsOnAnUnchangedSubject(t *testing.T) {
	p := newProvingPull(t)
	p.recipe = strings.Replace(p.recipe, "id: proof,", "id: proof, if: roles.ann.seated,", 1)
	p.review(runtest.Replies{"opening": cites(blockerA), "proof": tries(guardTest)})
	assert.Empty(t, p.review(nil).Warnings, "the step is on, though no model is needed")
}

func TestAReplyIsNotJudgedWithoutTheTestsProgram(t *testing.T) {
	p := newProvingPull(t)
	// With no prover, the program is not needed until there is a stored test.
	p.recipe = strings.NewReplacer("roles: {", "roles: {bob: {access: none, if: 'false'}, ", "by: ann", "by: bob", "[sh,", "[prr-no-such-program,", ", prefix: [env]", "").Replace(p.recipe)
	p.review(runtest.Replies{"opening": cites(blockerA)})
	kept := &p.memory.Findings[0]
	kept.ProofState, kept.Reproduction = schema.Reproduced, &schema.Reproduction{Tests: []schema.TestFile{{Path: "a_test.sh", Content: guardTest}}, Failing: []string{"guard"}}
	result := p.push(runtest.Replies{"recheck": rechecks("F1", "withdrawn", "")}, runner.Options{Disputes: []schema.Reply{{Finding: "F1", Text: "It is fine."}}})
	assert.Equal(t, schema.Incomplete, result.Outcome)
	assert.Empty(t, p.model.Requests(""))
}

func TestTheStepThatRanATestSaysWhyItSettlesNothing(t *testing.T) {
	p := newProvingPull(t)
	p.review(runtest.Replies{"opening": cites(blockerA), "proof": tries(guardTest)})
	p.recipe += "  - {id: python, reproduce: {of: proof, by: ann, argv: [sh, run.sh], tests: ['*.py'], prefix: [env]}}\n"
	p.Write("run.sh", "exit 1\n")
	assert.Contains(t, strings.Join(p.review(runtest.Replies{"opening": foundNothing}).Warnings, "\n"), "no longer builds")
}

func TestALinterCannotCloseAGroupWhoseTestFails(t *testing.T) {
	p := newProvingPull(t)
	p.recipe = strings.Replace(p.recipe, "dispatch: {to: ann, reply: findings}", "command: {argv: [sh, -c, 'grep -sHn TODO a.py b.py || true'], findings: lines}", 1)
	p.edit("a.py", "limit=50)", "limit=50) # TODO")
	p.review(runtest.Replies{"proof": tries(guardTest)})
	p.memory.Findings[0].Duplicates = []schema.Wording{{Tool: "opening", File: "b.py", Line: 20, Title: "TODO"}}
	p.Git("rm", "-q", "a.py")
	result := p.review(nil)
	require.Len(t, result.Findings, 1)
	assert.Equal(t, schema.HistoryCarried, result.Findings[0].History)
}
