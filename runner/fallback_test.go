package runner_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/providers"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

const twoSteps = `
roles: {ann: {prefer: first}}
steps:
  - {id: one, dispatch: {to: ann, reply: findings}}
  - {id: two, dispatch: {to: ann, reply: findings, prompt: Again.}}
`

func failing(failure providers.Failure) *model {
	return &model{Answer: func(context.Context, providers.Request) (string, error) {
		return "", &providers.Error{Failure: failure, Detail: "scripted"}
	}}
}

// withFallback offers three providers, and names only the last as a stand-in.
func withFallback(t *testing.T, first, spare *model) runner.Options {
	unnamed := &model{}
	t.Cleanup(func() { assert.Empty(t, unnamed.Requests(""), "a provider that nobody named got the subject") })
	specs := append(append(first.Specs(), unnamed.Specs()...), spare.Specs()...)
	for i, name := range []string{"first", "unnamed", "spare"} {
		specs[i].Name = name
	}
	return runner.Options{Providers: specs, Fallback: []string{"spare"}, FailOn: "high"}
}

func TestOnlyAnOutageMovesASeat(t *testing.T) {
	for failure, moves := range map[providers.Failure]bool{
		providers.Unavailable: true, providers.Quota: true, providers.NotLoggedIn: true, providers.Timeout: true,
		providers.Refused: false, providers.TooLarge: false, providers.Other: false,
	} {
		first, spare := failing(failure), &model{}
		result := run{Recipe: twoSteps, Options: withFallback(t, first, spare)}.Result(t)
		if !moves {
			assert.Equal(t, schema.Incomplete, result.Outcome)
			assert.Empty(t, spare.Requests(""))
			continue
		}
		assert.Equal(t, schema.Passed, result.Outcome, result.Reason)
		assert.False(t, result.Degraded)
		assert.Len(t, first.Requests(""), 1, "it is not tried again in this run")
		assert.Equal(t, []string{"spare", "first"}, []string{result.Seats[0].Provider, result.Seats[0].StandsInFor})
		assert.Equal(t, []string{"spare stood in for first as ann (first: " + strings.ReplaceAll(string(failure), "_", " ") + ": scripted)"}, result.Warnings)
	}
}

func TestARoleIsLostWhenItsStandInIsDownToo(t *testing.T) {
	result := run{Recipe: twoSteps, Options: withFallback(t, failing(providers.Quota), failing(providers.Unavailable))}.Result(t)
	assert.Equal(t, schema.Incomplete, result.Outcome)
	assert.Equal(t, "unavailable: scripted (it stood in for first: quota: scripted)", result.Losses[0].Message)
}

func TestAResumedRunKeepsAStandInsAnswers(t *testing.T) {
	session := runner.Session{Journal: &journal{}}
	spare := &model{Replies: replies{"one": {"no JSON", raises("low A")}}}
	// The limit ends the run between the stand-in's bad reply and its repair.
	cut := run{Recipe: twoSteps + "limits: {calls: 2}", Options: withFallback(t, failing(providers.Unavailable), spare), Session: session}.Result(t)
	require.Equal(t, schema.Incomplete, cut.Outcome)

	recovered := &model{}
	result := run{Recipe: twoSteps, Options: withFallback(t, recovered, spare), Session: session}.Finished(t)
	assert.Len(t, spare.Requests("one"), 2)
	assert.Empty(t, recovered.Requests("one"))
	assert.Len(t, recovered.Requests("two"), 1)
	assert.Len(t, result.Findings, 1)
	assert.Contains(t, result.Warnings, "spare stood in for first as ann (first: unavailable: scripted)")
}

func TestAStandInsAnswerIsCachedAsItsOwn(t *testing.T) {
	const recipe = "roles: {ann: {prefer: first, access: none}}\nsteps: [{id: one, dispatch: {to: ann, reply: findings}}]"
	session, spare := runner.Session{Cache: &cache{}}, &model{Replies: replies{"one": {raises("low A")}}}
	for range 2 {
		assert.Len(t, run{Recipe: recipe, Options: withFallback(t, failing(providers.Unavailable), spare), Session: session}.Finished(t).Findings, 1)
	}
	assert.Len(t, spare.Requests(""), 1)
	assert.Empty(t, run{Recipe: recipe, Options: withFallback(t, &model{}, spare), Session: session}.Finished(t).Findings)
}

func TestStandInsAreCheckedAndShownBeforeAnythingIsSent(t *testing.T) {
	spare := &model{MaxPrompt: 20_000}
	o := withFallback(t, failing(providers.Unavailable), spare)
	o.Providers[2].Access = nil
	o.Subject = schema.Subject{Kind: schema.SubjectText, Text: strings.Repeat("A line of the text under review.\n", 1000)}
	preview, err := run{Recipe: twoSteps, Options: o}.Prepare(t).Preview(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []schema.Seat{{Role: "ann", Title: "ann", Provider: "spare", Family: "spare", Access: schema.AccessNone, StandsInFor: "first"}}, preview.Fallback)
	assert.Empty(t, run{Recipe: twoSteps, Options: o}.Finished(t).Losses, "each part fits the stand-in")
	assert.Equal(t, schema.AccessNone, spare.Requests("")[0].Access)

	o.MaxCost, o.Providers[0].ReportsCost = 1, true
	plan, o := run{Recipe: twoSteps, Options: o}.Plan(t)
	_, err = plan.Prepare(t.Context(), o)
	assert.ErrorContains(t, err, "spare (role ann) has none")
}

func TestHalfDoneEditsAreNotHandedOn(t *testing.T) {
	const recipe = "roles: {ann: {prefer: first}}\nsteps: [{id: work, execute: {by: ann, prompt: Do it.}}]"
	for _, wrote := range []bool{false, true} {
		spare, first := &model{}, &model{Answer: func(_ context.Context, r providers.Request) (string, error) {
			if wrote {
				assert.NoError(t, os.WriteFile(filepath.Join(r.Dir, "half"), []byte("x"), 0o600))
			}
			return "", &providers.Error{Failure: providers.Quota}
		}}
		result := run{Recipe: recipe, Options: withFallback(t, first, spare)}.Result(t)
		assert.Equal(t, !wrote, result.Outcome.Finished(), result.Reason)
		assert.Equal(t, !wrote, len(spare.Requests("")) == 1)
	}
}

func TestAnEstimateIsMarked(t *testing.T) {
	o := runner.Options{Providers: (&model{}).Specs()}
	assert.False(t, run{Recipe: opening, Options: o}.Finished(t).Usage.Estimated)
	o.Providers[0].Price = func(string) *schema.Price { return &schema.Price{Input: 1} }
	assert.True(t, run{Recipe: opening, Options: o}.Finished(t).Usage.Estimated)
}

func TestASeatFollowsWhoeverLastPlayedIt(t *testing.T) {
	session := runner.Session{Journal: &journal{}}
	run{Recipe: twoSteps + "limits: {calls: 2}", Options: withFallback(t, failing(providers.Quota), &model{}), Session: session}.Result(t)
	resumed := run{Recipe: twoSteps, Options: withFallback(t, &model{}, &model{}), Session: session}
	assert.Equal(t, "first", resumed.Finished(t).Seats[0].Provider)
	resumed.Options.Roles = map[string]string{"ann": "spare"}
	assert.Contains(t, resumed.Finished(t).Warnings, "spare stood in for first as ann (first: quota: scripted)")
}
