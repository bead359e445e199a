package runner_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/policy"
	"example.com/prr/providers"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

func TestASecretOfTheHouseRulesIsHiddenInTheSubject(t *testing.T) {
	const password = "Zq8vN3" + "kTw7Lp2x"
	p := newPull(t, false)
	p.recipe = "subject: {house-rules: true}\n" + oneRole + oneReview
	p.Write("db.py", `connect("app", "`+password+`")`+"\n")
	r := run{Recipe: p.recipe, Model: &model{}, Options: runner.Options{Subject: p.subject(), Dir: p.Dir}}
	p.Write("AGENTS.md", "Use postgres://app:"+password+"@db/prod\n")
	r.Finished(t)
	assert.False(t, strings.Contains(r.Model.Prompts("")[0], password))
}

func TestAPasswordThatACommandShowsErasesNoInstructionOfAGate(t *testing.T) {
	r := run{Model: &model{}, Recipe: oneRole + "  - {id: show, command: {argv: [printf, '%s%s', 'x://u:SQL-', 'injection@h']}}\n" +
		"  - {id: review, dispatch: {to: ann, reply: findings, prompt: Report SQL-injection.}}\n" + gate}
	r.Finished(t)
	assert.Contains(t, r.Model.Prompts("")[0], "Report SQL-injection.")
}

func TestAMadeUpPasswordErasesNothingFromAGatedText(t *testing.T) {
	const text = "# x://u:shutil.rmtree@h\nshutil.rmtree(home)"
	for tail, isKept := range map[string]bool{gate: true, "": false} {
		r := run{Model: &model{}, Recipe: oneRole + oneReview + tail, Options: runner.Options{Subject: schema.Subject{Text: text}}}
		r.Finished(t)
		assert.Equal(t, isKept, strings.Contains(r.Model.Prompts("")[0], "shutil.rmtree(home)"))
		assert.NotContains(t, r.Model.Prompts("")[0], "u:shutil")
	}
}

func TestASubjectWithNoKindKeepsItsDescription(t *testing.T) {
	r := run{Recipe: oneRole + oneReview, Model: &model{}, Options: runner.Options{Subject: schema.Subject{Text: "A plan.", Description: "It is faster."}}}
	r.Finished(t)
	assert.Contains(t, r.Model.Prompts("")[0], "It is faster.")
}

func TestStoredIntentFitsASmallerProvider(t *testing.T) {
	long := strings.Repeat("Bound every query.\n", 900)
	brief := policy.Brief{HouseRules: []policy.Document{{Name: "AGENTS.md", Text: long}}, Messages: long}
	run{Recipe: oneRole + oneReview, Model: &model{MaxPrompt: 16_000}, Options: runner.Options{Earlier: &runner.Earlier{Brief: brief}}}.Finished(t)
}

func TestAStepsDiffThatCannotBeParsed(t *testing.T) {
	review := func(diff string) run {
		return run{
			Recipe: "subject: {exclude: [private]}\ninputs: {diff: {type: string}}\n" + oneRole + oneReview +
				"  - {id: own, dispatch: {to: ann, reply: findings, subject: '{{ .inputs.diff }}'}}\n" + gate,
			Model: &model{}, Options: runner.Options{Inputs: map[string][]string{"diff": {diff}}},
		}
	}
	merge := review("commit 0123456789abcdef0123456789abcdef01234567\nMerge: 1234567 89abcde\nAuthor: A <a@example.com>\nDate:   Thu Jan 1 00:00:00 2026 +0000\n\n    Merge\n")
	assert.Equal(t, schema.Incomplete, merge.Result(t).Outcome)

	const file = "diff --git a/NAME b/NAME\n--- a/NAME\n+++ b/NAME\n@@ -1 +1 @@\n-in NAME\n"
	cut := review(strings.ReplaceAll(file+"+b\n", "NAME", "private/x") + strings.ReplaceAll(file, "NAME", "open"))
	cut.Finished(t)
	assert.Contains(t, cut.Model.Prompts("own")[0], "in open")
	assert.NotContains(t, cut.Model.Prompts("own")[0], "in private")
}

func TestThePreviewAndAnOpeningQuestion(t *testing.T) {
	r := run{Recipe: oneRole + "  - {id: q, ask: {question: What}}\n  - {id: opening, dispatch: {to: ann, subject: '{{ .steps.q.text }}'}}"}
	_, err := r.Prepare(t).Preview(t.Context())
	assert.NoError(t, err, "a made-up answer proves no mistake")
	r.Options.Answers = map[string][]string{"q": {"The cache."}}
	preview, err := r.Prepare(t).Preview(t.Context())
	require.NoError(t, err)
	assert.Contains(t, preview.Prompts[0].Text, "The cache.")
}

func TestAnOutlineHoldsForEveryRun(t *testing.T) {
	outline := func(recipe string, o runner.Options) *runner.Outline {
		plan, o := run{Recipe: recipe, Options: o}.Plan(t)
		outline, err := plan.Outline(o)
		require.NoError(t, err)
		return outline
	}
	o := withFallback(t, &model{}, &model{})
	o.Providers[0].Provider, o.Providers[0].Missing, o.Roles = nil, "not installed", map[string]string{"ann": "first"}
	assert.NoError(t, outline(twoSteps, o).Unseated)

	const step = "\nsteps: [{id: opening, if: 'COND', dispatch: {to: panel}}]"
	two := runner.Options{Providers: withFallback(t, &model{}, &model{}).Providers[:2]}
	assert.Len(t, outline("roles: {ann: {group: panel}, db: {group: panel, paths: [db]}, tester: {group: panel, optional: true}}"+
		strings.Replace(step, "COND", "true", 1), two).Seats, 3)
	assert.Equal(t, 2, outline("roles: {ann: {group: panel}, bob: {group: panel}}"+
		strings.Replace(step, "COND", "roles.ann.family != roles.bob.family", 1), runner.Options{Providers: []providers.Spec{}}).MostCalls)
}

func TestWhatALaterRunOfOnePreparationKeeps(t *testing.T) {
	r := run{Recipe: oneRole + oneReview, Options: runner.Options{Subject: schema.Subject{Text: "Use postgres://app:Zq8vN3" + "kTw7Lp2x@db/prod"}}}
	prepared := r.Prepare(t)
	first := prepared.Run(t.Context(), runner.Session{})
	assert.NotEqual(t, first.ID, prepared.Run(t.Context(), runner.Session{}).ID)
	r.Options = prepared.Options()
	assert.Equal(t, first.Warnings, r.Finished(t).Warnings, "a resumed run says that a secret was replaced")
}

func TestAnEffectShowsWhatItsCommandIsFed(t *testing.T) {
	plan, _ := run{Recipe: "steps: [{id: x, command: {argv: [python3], stdin: print(1)}}]"}.Plan(t)
	assert.Contains(t, plan.Effects()[0].String(), "print(1)")
}
