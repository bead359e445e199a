package runner_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/runner"
	"example.com/prr/schema"
)

func failIf(cond string) string { return "gate: [{fail-if: '" + cond + "', message: m}]\n" }

func TestRunningAgainDoesNotTurnAGateGreen(t *testing.T) {
	const tally = "  - {id: tally, let: {values: {n: 'count(steps.ruling.findings, .rank >= high)'}}}\n"
	for _, c := range []struct {
		tail, ruling string
		raisedAgain  bool
	}{
		{failIf("any(dropped, .rank >= high)"), "F1 dismiss", true},
		{failIf("any(steps.opening.findings, .rank >= high)"), "F1 dismiss", true},
		{failIf(`any(findings, any(.thread, .stance == "uphold"))`), "F1 uphold", false},
		{failIf("any(steps.ruling.findings, len(.duplicates) > 0)"), "F2 duplicate F1", false},
		{gate + "drop-if: len(.thread) == 0\n", "F1 uphold", false},
		{tally + failIf("steps.tally.n > 0"), "F1 uphold", false},
	} {
		var previous *schema.Memory
		for i := range 3 {
			m := &model{}
			if i == 0 || c.raisedAgain {
				m.Replies = replies{"opening/ann": {raises("high A", "low B")}, "ruling": {responds(c.ruling, "F3 dismiss", "F5 dismiss")}}
			}
			result := run{Recipe: ruling + c.tail, Model: m, Options: runner.Options{Previous: previous}}.Finished(t)
			require.Equal(t, schema.Failed, result.Outcome, "run %d of %s", i+1, c.tail)
			previous = result.Memory
		}
	}
}

func TestAnOpeningCommandStillDecides(t *testing.T) {
	const steps = `
roles: {ann: {}}
steps:
  - {id: check, command: {argv: [git, config, test.coverage], allow-failure: true}}
  - {id: opening, dispatch: {to: ann, reply: findings}}
`
	for tail, want := range map[string]schema.Outcome{
		failIf("int(trim(steps.check.stdout)) < 80"):                               schema.Incomplete,
		"outputs: {n: int(trim(steps.check.stdout))}\n" + failIf("outputs.n < 80"): schema.Incomplete,
		failIf("steps.check.exit_code != 0 && steps.opening.ran"):                  schema.Failed,
		"  - {id: last, if: steps.check.exit_code != 0, stop: {fail: true}}\n":     schema.Failed,
	} {
		p := newPull(t, false)
		p.recipe = steps + tail
		p.Git("config", "test.coverage", "90")
		require.Equal(t, schema.Passed, p.review(nil).Outcome, tail)
		p.Git("config", "--unset", "test.coverage")
		assert.Equal(t, want, p.review(nil).Outcome, tail)
	}
}

func TestAnUnchangedRunSaysNothingOfStepsThatDidNotRun(t *testing.T) {
	r := run{Model: &model{Replies: replies{"opening/ann": {raises("high A")}}}, Recipe: opening + `
gate:
  - {fail-if: len(findings) > 0, message: '{{ (index .steps.opening.replies 0).role }} objects.'}
  - {warn-if: steps.opening.ran, message: m}`}
	r.Options.Previous = r.Finished(t).Memory
	const cond = "len(findings) > 0"
	assert.Equal(t, []schema.Verdict{{Level: "fail", Triggered: true, Condition: cond, Message: "This holds: " + cond}}, r.Finished(t).Gate)
}

func TestARuleCanRefuseAnEmptyDiff(t *testing.T) {
	empty := runner.Options{Subject: schema.Subject{Kind: schema.SubjectDiff}}
	assert.Equal(t, schema.Failed, run{Recipe: ruling + failIf("len(subject.files) == 0"), Options: empty}.Finished(t).Outcome)
}

func TestARuleOnRepliesIsDecidedAgainWhenItsOtherHalfChanges(t *testing.T) {
	p := newPull(t, false)
	r := run{Recipe: oneRole + oneReview + failIf(`changed("go.sum") && steps.opening.ran`), Options: runner.Options{Subject: p.subject(), Dir: p.Dir}}
	r.Options.Previous = r.Finished(t).Memory
	r.Options.Subject.Skipped = []schema.Skip{{Path: "go.sum", Reason: "excluded"}}
	assert.Equal(t, schema.Failed, r.Result(t).Outcome)

	for _, cond := range []string{"len(findings) == 0 && steps.opening.ran", "len(dropped) > 0"} {
		r = run{Model: &model{Replies: replies{"opening": {raises("low A")}}}, Recipe: oneRole + oneReview + failIf(cond)}
		r.Options = runner.Options{Previous: r.Finished(t).Memory, Waivers: []schema.Waiver{{Finding: "F1", Who: "kim"}}}
		r.Model = &model{}
		assert.Equal(t, schema.Failed, r.Result(t).Outcome, cond)
	}
}

func TestAnUnchangedRunMakesUpNoValue(t *testing.T) {
	r := run{
		Model:  &model{Replies: replies{"opening/ann": {raises("low A", "low B", "low C")}, "ruling": {responds("F1 dismiss", "F2 dismiss")}}},
		Recipe: ruling + gate + "outputs: {said: steps.ruling.text, gone: len(dropped), left: len(findings)}",
	}
	r.Options.Previous = r.Finished(t).Memory
	result := r.Finished(t)
	assert.Equal(t, schema.Passed, result.Outcome)
	assert.Equal(t, map[string]any{"left": 1}, result.Outputs)
}

func TestAnEmptyDiffNeedsOnlyTheOutputsThatRulesRead(t *testing.T) {
	for cond, want := range map[string]schema.Outcome{"len(findings) > 0": schema.Passed, `outputs.first == "a"`: schema.Incomplete} {
		r := run{Recipe: opening + "outputs: {first: 'subject.files[0]'}\n" + failIf(cond), Options: runner.Options{Subject: schema.Subject{Kind: schema.SubjectDiff}}}
		assert.Equal(t, want, r.Result(t).Outcome, cond)
	}
}

func TestWhatWasMaskedIsNamedOnEveryPush(t *testing.T) {
	p := newPull(t, false)
	p.Write("plot.txt", "image = "+strings.Repeat("iVBORw0K", 500)+"\n")
	masked := p.review(nil).Coverage.Masked
	require.NotEmpty(t, masked)
	assert.Equal(t, masked, p.review(nil).Coverage.Masked, "with nothing changed")
	p.Write("c.py", "c = 1\n")
	assert.Equal(t, masked, p.review(nil).Coverage.Masked, "after a push to another file")
}
