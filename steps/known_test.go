package steps_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/runtest"
	"example.com/prr/providers"
)

// at returns a reply with a finding for each of these lines of a file made by files.
func at(file int, lines ...int) string {
	findings := []map[string]any{}
	for _, line := range lines {
		findings = append(findings, map[string]any{
			"title": fmt.Sprintf("Bug %d.%d", file, line), "severity": "medium", "detail": "Its detail.",
			"file": fmt.Sprintf("f%d.go", file), "line": line, "quote": fmt.Sprintf("f%d line %d", file, line),
		})
	}
	return runtest.JSON(map[string]any{"findings": findings})
}

const looks = cast + `
  - id: looks
    repeat:
      max: 5
      until: steps.look.added == 0
      steps: [{id: look, dispatch: {to: ann, reply: findings, part-chars: 3000, known: look, min-added: 1}}]
  - {id: ruling, judge: {of: look, by: chair}}
`

func TestFindingsBuildUpAndAPartThatAddedNothingIsNotSentAgain(t *testing.T) {
	m := &model{Answer: func(_ context.Context, r providers.Request) (string, error) {
		switch has := func(text string) bool { return strings.Contains(r.Prompt, text) }; {
		case r.Step != "look":
			return "", nil
		case has("f1 line 100"):
			return at(1, 5), nil // a repeat adds nothing
		case has("Bug 0.2"):
			return at(0), nil
		case has("Bug 0.1"):
			return at(0, 2), nil
		}
		return at(0, 1), nil
	}}
	result := run{Model: m, Recipe: looks, Options: files(2, 100)}.Finished(t)
	prompts := m.Prompts("look")
	require.Len(t, prompts, 5)
	assert.Contains(t, prompts[4], "Bug 0.1 (f0.go line 1)\nF3 [medium] Bug 0.2")
	assert.NotContains(t, prompts[4], "Bug 1.5", "a known finding goes with its own part")
	assert.Len(t, result.Findings, 4)
	assert.Regexp(t, `(?s)Bug 0\.1.*Bug 1\.5.*Bug 0\.2`, m.Prompts("ruling")[0])
	assert.Equal(t, []string{"f0.go", "f1.go"}, result.Coverage.Reviewed)
}

func TestReviewingAgainReplacesWhatWasBuiltOnTheEarlierReview(t *testing.T) {
	m := &model{Replies: replies{
		"first": {raises("low Old"), raises("low New")}, "more": {raises("low Old1"), raises("low Old2"), raises("low New1"), raises("low New2")},
	}}
	result := run{Model: m, Recipe: cast + `
  - id: outer
    repeat:
      max: 2
      steps:
        - {id: first, dispatch: {to: ann, reply: findings}}
        - {id: inner, repeat: {max: 2, steps: [{id: more, dispatch: {to: bob, reply: findings, known: [first, more]}}]}}`}.Finished(t)
	assert.Equal(t, []string{"F4 single", "F5 single", "F6 single"}, statuses(result))
	assert.NotContains(t, m.Prompts("more")[2], "Old")
}

func TestAKnownStepsQuorumDoesNotBindOtherRoles(t *testing.T) {
	result := run{Model: &model{Replies: replies{"more/bob": {down}}}, Recipe: cast + `
  - {id: first, dispatch: {to: ann, reply: findings}}
  - {id: more, dispatch: {to: [bob, cyd], reply: findings, known: first}}`}.Finished(t)
	assert.True(t, result.Degraded)
}

func TestMistakesInKnownAndPartChars(t *testing.T) {
	for keys, want := range map[string]string{
		"reply: findings, min-added: 1":       "add more to known",
		"reply: findings, known: more":        "only inside a loop",
		"known: opening":                      "known needs reply: findings",
		"part-chars: 10":                      "10 is out of range",
		"part-chars: 999, fields: {note: {}}": "never split",
	} {
		_, err := runtest.Check(t, opening+"  - {id: more, dispatch: {to: ann, "+keys+"}}")
		assert.ErrorContains(t, err, want, keys)
	}
}

func TestOnlyCitedPassagesAreSentAgain(t *testing.T) {
	recipe := opening + `
  - {id: exam, cross-exam: {of: opening, show: cited}}
  - {id: ruling, judge: {of: exam, by: chair, show: cited}}`
	m := &model{Replies: replies{"opening/ann": {at(0, 200)}, "opening/bob": {at(2, 7)}}}
	run{Model: m, Recipe: recipe, Options: files(3, 400)}.Finished(t)
	for _, prompt := range []string{m.Prompts("exam/cyd")[0], m.Prompts("ruling")[0]} {
		assert.Regexp(t, `(?s)f0 line 168\n.*f0 line 232\n.*f2 line 7\n`, prompt)
		assert.NotRegexp(t, `f0 line (167|233)\n|f1 line`, prompt)
	}
	assert.Regexp(t, `(?s)your own findings>>>.*Its detail\..*other reviewers>>>`, m.Prompts("exam/ann")[0])

	m = &model{Replies: replies{"opening/ann": {raises("low Nowhere")}}}
	run{Model: m, Recipe: recipe, Options: files(3, 400)}.Finished(t)
	assert.Contains(t, m.Prompts("ruling")[0], "f1 line 400", "a finding with no place needs all of the subject")
}

func TestAPeerCanMergeOthersFindingsDisputeASeverityOrNotKnow(t *testing.T) {
	m := &model{Replies: replies{
		"opening/ann": {raises("high A", "high B", "high C")}, "opening/bob": {raises("high A again")},
		"exam/cyd/challenge": {`{"responses": [{"id": "F4", "stance": "duplicate", "same_as": "F1"},
			{"id": "F2", "stance": "accept", "severity": "low", "reason": "Rare."}, {"id": "F3", "stance": "undecided", "reason": "Unseen."}]}`},
	}}
	result := run{Model: m, Recipe: ruling}.Finished(t)
	assert.Equal(t, []string{"F1 consensus", "F2 consensus", "F3 single"}, statuses(result))
	assert.EqualValues(t, "high", result.Findings[1].Severity, "only a judge changes it")
	assert.Regexp(t, `(?s)accept, rating it low: Rare\..*undecided: Unseen\.`, m.Prompts("ruling")[0])
}

func TestAPolicysSeverityReachesAllWhoRate(t *testing.T) {
	m := argument()
	run{Model: m, Recipe: ruling + "severity: {high: A wrong invoice.}"}.Finished(t)
	for _, key := range []string{"opening/ann", "exam/bob/challenge", "ruling"} {
		assert.Contains(t, m.Prompts(key)[0], "\nHigh: A wrong invoice.", key)
	}
	_, err := runtest.Check(t, ruling+`severity: {high: "{{ .inputs.nope }}"}`)
	assert.ErrorContains(t, err, "nope")
}

func TestAddedCountsEachPlaceOnce(t *testing.T) {
	options := files(1, 50)
	options.Subject.Files[0].Text += "return nil\n\nreturn nil\n"
	returns := func(line int) string {
		return fmt.Sprintf(`{"findings": [{"title": "Lost error", "severity": "low", "file": "f0.go", "line": %d, "quote": "return nil"}]}`, line)
	}
	m := &model{Replies: replies{"first/ann": {returns(51)}, "first/bob": {returns(51)}, "first/cyd": {returns(51)}, "more": {returns(53)}}}
	result := run{Model: m, Options: options, Recipe: cast + `
  - {id: first, dispatch: {to: panel, reply: findings}}
  - {id: more, dispatch: {to: ann, reply: findings, known: first}}
outputs: {first: steps.first.added, more: steps.more.added}`}.Finished(t)
	assert.EqualValues(t, 1, result.Outputs["first"], "three roles found one bug")
	assert.EqualValues(t, 1, result.Outputs["more"], "the same mistake in another place")
}

func TestAFindingAboutAWholeFileCrowdsOutNoOthersCode(t *testing.T) {
	const recipe = cast + `
  - {id: opening, dispatch: {to: ann, reply: findings}}
  - {id: ruling, judge: {of: opening, by: chair, show: cited}}
`
	reviewer := func() *model {
		return &model{Replies: replies{"opening": {`{"findings": [{"title": "All", "severity": "low", "file": "f0.go"}]}`, at(1, 10), at(0), at(0), at(0), at(0)}}}
	}
	m := reviewer()
	result := run{Model: m, Recipe: recipe + "limits: {part-chars: 9000}", Options: files(2, 800)}.Finished(t)
	assert.Contains(t, strings.Join(m.Prompts("ruling"), ""), "f1 line 11\n")
	assert.Contains(t, strings.Join(result.Warnings, ""), "only some of the code")

	m = reviewer()
	result = run{Model: m, Recipe: recipe, Options: files(1, 800)}.Finished(t)
	assert.Contains(t, m.Prompts("ruling")[0], "f0 line 800\n", "a subject of one part is never cut")
	assert.Empty(t, result.Warnings)
}
