package steps_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/schema"
)

func argument() *model {
	return &model{Replies: replies{
		"opening/ann":        {raises("low Conceded", "low Yielded", "low Maintained", "low Accepted", "low Shared", "low Alone")},
		"opening/bob":        {raises("high Also shared")},
		"exam/ann/challenge": {responds("F7 duplicate F5", "F1 accept", "F99 accept")},
		"exam/bob/challenge": {responds("F1 challenge", "F2 challenge", "F3 challenge")},
		"exam/cyd/challenge": {`{"responses": [{"id": "F4", "stance": "accept"}], "findings": [{"title": "Missed", "severity": "low"}]}`},
		"exam/ann/defend":    {responds("F1 concede", "F2 defend", "F3 defend", "F6 concede")},
		"exam/bob/close":     {responds("F2 yield", "F3 maintain")},
	}}
}

func TestEachRoundOverFindings(t *testing.T) {
	const challenges = "exam/ann exam/bob exam/cyd"
	for rounds, want := range map[int]struct{ statuses, calls string }{
		0: {"F7 single,F1 single,F2 single,F3 single,F4 single,F5 single,F6 single", ""},
		1: {"F5 consensus,F1 contested,F2 contested,F3 contested,F4 consensus,F6 single,F8 single", challenges},
		2: {"F5 consensus,F2 contested,F3 contested,F4 consensus,F6 single,F8 single,F1 withdrawn", challenges + " exam/ann"},
		3: {"F5 consensus,F2 survived,F3 contested,F4 consensus,F6 single,F8 single,F1 withdrawn", challenges + " exam/ann exam/bob"},
		9: {"F5 consensus,F2 survived,F3 contested,F4 consensus,F6 single,F8 single,F1 withdrawn", challenges + " exam/ann exam/bob"},
	} {
		result := run{Model: argument(), Recipe: strings.Replace(exam, "rounds: 3", fmt.Sprint("rounds: ", rounds), 1)}.Finished(t)
		assert.Equal(t, want.statuses, strings.Join(statuses(result), ","), rounds)
		assert.Equal(t, strings.TrimSpace("opening/ann opening/bob opening/cyd "+want.calls), calls(result), rounds)
	}
}

func TestEachRoleSeesWhatItHasToAnswerAndNoNames(t *testing.T) {
	m := argument()
	run{Model: m, Recipe: strings.Replace(ruling, "rounds: 3", "rounds: 3, prompts: [FIRST, LATER]", 1)}.Finished(t)
	assert.Regexp(t, `(?s)your own findings>>>\nF7 .*other reviewers>>>\nF1 .*FIRST`, m.Prompts("exam/bob/challenge")[0])
	defend, closing := m.Prompts("exam/ann/defend")[0], m.Prompts("exam/bob/close")[0]
	assert.Regexp(t, `(?s)Stance of Reviewer B: challenge: why I challenge.*LATER`, defend)
	assert.NotContains(t, defend, "Alone")
	assert.Regexp(t, `(?s)why I defend.*LATER`, closing)
	assert.NotContains(t, closing, "Conceded")
	for _, prompt := range m.Prompts("") {
		assert.NotRegexp(t, `\b(ann|bob|cyd|Anarchist|Bookkeeper|stand-in)\b`, prompt)
	}
	shared := func(prompt string) string { return prompt[:strings.Index(prompt, "<<<END")] }
	assert.Equal(t, shared(m.Prompts("opening/ann")[0]), shared(defend), "what stays the same comes first")
}

func TestNobodyIsCalledWithNothingToAnswer(t *testing.T) {
	assert.Len(t, run{Recipe: exam}.Finished(t).Calls, 3)
	result := run{Recipe: exam, Model: &model{Replies: replies{"opening/bob": {raises("low X")}}}}.Finished(t)
	assert.Equal(t, "opening/ann opening/bob opening/cyd exam/ann exam/cyd", calls(result))
}

func TestALostRolesFindingsAreStillExamined(t *testing.T) {
	lost := func() *model {
		return &model{Replies: replies{
			"opening/ann": {raises("low A")}, "opening/bob": {raises("low B")}, "exam/ann": {down}, "exam/bob": {responds("F1 challenge")},
		}}
	}
	m := lost()
	result := run{Model: m, Recipe: ruling}.Finished(t)
	assert.True(t, result.Degraded)
	assert.Equal(t, []string{"F1 contested", "F2 single"}, statuses(result))
	assert.Len(t, m.Requests("exam/ann"), 1)
	assert.Contains(t, m.Prompts("ruling")[0], "no chance to defend")

	result = run{Model: lost(), Recipe: strings.Replace(ruling, "reply: findings", "reply: findings, quorum: all", 1)}.Result(t)
	assert.Equal(t, schema.Incomplete, result.Outcome, "the quorum is that of the opening")
	assert.Len(t, result.Findings, 2)
}

func TestALongListGoesInMoreCallsAndIsNeverCut(t *testing.T) {
	var findings []string
	for i := range 20 {
		findings = append(findings, fmt.Sprintf("low point %d.", i))
	}
	m := &model{Replies: replies{"opening/ann": {raises(findings...)}}}
	run{Model: m, Recipe: strings.Replace(exam, "rounds: 3", "max-chars: 200", 1)}.Finished(t)
	prompts := m.Prompts("exam/bob")
	assert.Greater(t, len(prompts), 3)
	for i := range findings {
		assert.Equal(t, 1, strings.Count(strings.Join(prompts, ""), fmt.Sprintf("point %d.", i)))
	}
}

func TestASkippedStepHandsOnWhatItWasGiven(t *testing.T) {
	result := run{Model: argument(), Recipe: opening + `
  - {id: exam, if: false, cross-exam: {of: opening}}
  - {id: ruling, if: false, judge: {of: exam, by: chair}}
outputs: {handed: len(steps.ruling.findings), ran: steps.exam.ran || steps.ruling.ran}`}.Finished(t)
	assert.Len(t, result.Findings, 7)
	assert.Equal(t, map[string]any{"handed": 7, "ran": false}, result.Outputs)
}

const debate = cast + `
  - {id: opening, dispatch: {to: panel}}
  - {id: exam, cross-exam: {of: opening, rounds: 3, max-chars: 40}}
outputs: {last: 'map(steps.exam.replies, .text)'}`

func TestRoundsOverText(t *testing.T) {
	m := &model{Replies: replies{
		"opening/ann": {"A0"}, "exam/ann": {"A1", "A2", "A3"},
		"opening/bob": {"B0. " + strings.Repeat("word ", 20) + "END0"}, "exam/bob": {"B1", "B2", "B3"},
		"opening/cyd": {"C0"}, "exam/cyd": {"C1", down},
	}}
	result := run{Model: m, Recipe: debate}.Finished(t)
	prompts := m.Prompts("exam/ann")
	require.Len(t, prompts, 3)
	assert.Regexp(t, `(?s)said by you at first>>>\nA0.*Reviewer B at first>>>\nB0.*\[truncated.*C0`, prompts[0])
	assert.NotContains(t, prompts[0], "END0")
	assert.Regexp(t, `(?s)\nA0\n.*\nA1\n.*\nA2\n.*\nB2\n.*\nC1\n`, prompts[2], "its own turns, and the others' latest")
	assert.NotRegexp(t, `\n(B0|B1|C0)\b|\b(bob|cyd)\b`, prompts[2])
	assert.Len(t, m.Requests("exam/cyd"), 2)
	assert.Equal(t, []any{"A3", "B3", "C1"}, result.Outputs["last"])
	assert.Len(t, result.Turns, 10)
}

func TestALoneRoleHasNobodyToDebate(t *testing.T) {
	m := &model{Replies: replies{"opening/ann": {down}, "opening/bob": {down}}}
	run{Model: m, Recipe: debate}.Finished(t)
	assert.Empty(t, m.Requests("exam"))
}

func TestAnUndecidedPeerChangesNothingAndCostsNoRepair(t *testing.T) {
	result := run{Recipe: exam, Model: &model{Replies: replies{
		"opening/ann":        {raises("high A", "high B")},
		"exam/bob/challenge": {responds("F1 undecided", "F2 challenge")},
		"exam/ann/defend":    {responds("F2 undecided")},
	}}}.Finished(t)
	assert.Equal(t, []string{"F1 single", "F2 contested"}, statuses(result))
	assert.Equal(t, "opening/ann opening/bob opening/cyd exam/bob exam/cyd exam/ann", calls(result))
}

func TestAMergedFindingsIDStandsForItsGroup(t *testing.T) {
	result := run{Recipe: exam, Model: &model{Replies: replies{
		"opening/ann":        {raises("high A")},
		"opening/bob":        {raises("high B")},
		"exam/ann/challenge": {responds("F2 duplicate F1")},
		"exam/cyd/challenge": {responds("F2 challenge")},
		"exam/ann/defend":    {responds("F1 concede")},
		"exam/bob/defend":    {responds("F2 concede")},
	}}}.Finished(t)
	assert.Equal(t, []string{"F1 withdrawn"}, statuses(result))
}
