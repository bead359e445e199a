package steps_test

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/runtest"
	"example.com/prr/providers"
	"example.com/prr/schema"
)

func TestTheJudgeRulesMergesAndAdds(t *testing.T) {
	m := argument()
	m.Replies["ruling"] = []string{`{"summary": "Not yet.", "fields": {"verdict": "no-go"},
		"findings": [{"title": "Mine", "severity": "low", "sources": ["A", "B"]}],
		"responses": [
			{"id": "F1", "stance": "uphold", "severity": "critical"}, {"id": "F2", "stance": "dismiss", "reason": "It is guarded."},
			{"id": "F3", "stance": "undecided", "severity": "critical"}, {"id": "F5", "stance": "uphold", "severity": "medium"},
			{"id": "F8", "stance": "duplicate", "same_as": "F6"}]}`}
	result := run{Model: m, Recipe: exam + "  - {id: ruling, judge: {of: exam, by: chair, fields: {verdict: {enum: [GO, NO-GO]}}}}"}.Finished(t)
	assert.Equal(t, []string{"F1 survived", "F3 contested", "F5 consensus", "F6 consensus", "F4 consensus", "F9 single", "F2 dismissed"}, statuses(result))
	assert.Equal(t, schema.Critical, result.Findings[1].Severity)
	assert.Equal(t, schema.Medium, result.Findings[2].Severity)
	assert.Equal(t, []string{"chair"}, result.Findings[5].RaisedBy, "a judge cannot make up agreement")
	assert.Equal(t, "the judge dismissed it: It is guarded.", result.Dropped[0].Reason)
	assert.Equal(t, "Not yet.", result.Summary)
	assert.Equal(t, "NO-GO", result.Fields[0].Value)
	assert.NotContains(t, m.Prompts("ruling")[0], "no chance to defend")
}

func TestWithoutItsJudgeARunIsIncomplete(t *testing.T) {
	m := argument()
	m.Replies["ruling"] = []string{"I uphold them all."}
	result := run{Model: m, Recipe: ruling}.Result(t)
	assert.Equal(t, schema.Incomplete, result.Outcome)
	assert.Contains(t, result.Reason, "no judge")
	assert.Len(t, result.Findings, 6)
}

const extracted = `{"summary": "S", "findings": [
	{"title": "Both", "severity": "low", "sources": ["Reviewer A", "c"]}, {"title": "Nobody", "severity": "low", "sources": ["Reviewer Z"]}]}`

func TestOverTextTheJudgeExtractsFindings(t *testing.T) {
	m := &model{Replies: replies{"opening/bob": {"Bob's view."}, "ruling": {extracted}}}
	result := run{Model: m, Recipe: strings.Replace(ruling, "reply: findings", "reply: text", 1)}.Finished(t)
	assert.Equal(t, []string{"F1 consensus", "F2 single"}, statuses(result))
	assert.Equal(t, []string{"ann", "cyd"}, result.Findings[0].RaisedBy)
	assert.Equal(t, []string{"chair"}, result.Findings[1].RaisedBy)
	assert.Regexp(t, `(?s)Reviewer B at first>>>\nBob's view.*round 3`, m.Prompts("ruling")[0])
}

func TestAJudgeOfSeveralSteps(t *testing.T) {
	m := argument()
	m.Replies["second"], m.Replies["aside"] = []string{raises("low Second")}, []string{raises("low Aside")}
	m.Replies["ruling"] = []string{responds("F9 duplicate F6", "F10 dismiss")}
	result := run{Model: m, Recipe: exam + `
  - {id: second, dispatch: {to: bob, reply: findings}}
  - {id: aside, dispatch: {to: cyd, reply: findings}}
  - {id: note, truncate: {text: A NOTE, max-chars: 99}}
  - {id: ruling, judge: {of: [exam, opening, second, note], by: chair}}`}.Finished(t)
	assert.Equal(t, []string{"F5 consensus", "F6 consensus", "F2 survived", "F3 contested", "F4 consensus", "F8 single", "F10 single", "F1 withdrawn"}, statuses(result))
	prompt := m.Prompts("ruling")[0]
	assert.Equal(t, 1, strings.Count(prompt, "] Yielded"))
	assert.Contains(t, prompt, "A NOTE")
	assert.NotContains(t, prompt, "Aside")
}

func TestBesideFindingsTheJudgeStillExtractsFromText(t *testing.T) {
	for _, found := range []string{raises(), raises("high Typed")} {
		m := &model{Replies: replies{"opening/bob": {found}, "ruling": {extracted}}}
		result := run{Model: m, Recipe: opening + `
  - {id: prose, dispatch: {to: [ann, cyd]}}
  - {id: ruling, judge: {of: [opening, prose], by: chair}}`}.Finished(t)
		assert.Contains(t, m.Prompts("ruling")[0], "each distinct point")
		assert.Equal(t, []string{"ann", "cyd"}, result.Findings[len(result.Findings)-2].RaisedBy)
	}
}

func TestEachMatchGetsAFreshCall(t *testing.T) {
	m := &model{Replies: replies{
		"opening/ann": {raises("high First", "low Minor", "critical Second", "high Dismissed")},
		"ruling":      {responds("F4 dismiss")},
		"recheck":     {`{"summary": "Other.", "responses": [{"id": "F1", "stance": "dismiss"}, {"id": "F2", "stance": "dismiss"}]}`},
	}}
	result := run{Model: m, Recipe: ruling + "  - {id: recheck, judge: {of: ruling, by: chair, each: .rank >= high}}"}.Finished(t)
	assert.Equal(t, []string{"F3 single", "F2 single", "F1 dismissed", "F4 dismissed"}, statuses(result))
	assert.Equal(t, "A summary.", result.Summary)
	require.Len(t, m.Prompts("recheck"), 2)
	for _, prompt := range m.Prompts("recheck") {
		assert.Len(t, listed.FindAllString(prompt, -1), 1)
	}
}

// listed matches a finding that a prompt gives in full.
var listed = regexp.MustCompile(`(?m)^(F\d+) \[.*\nRaised by`)

// wordy raises findings at length in each file that it is shown, and argues at length over all that it is asked about.
func wordy(words string, perFile int) func(context.Context, providers.Request) (string, error) {
	return func(_ context.Context, r providers.Request) (string, error) {
		findings, responses := []any{}, []any{}
		for _, match := range regexp.MustCompile(`(f\d) line 1\n`).FindAllStringSubmatch(r.Prompt, -1) {
			for i := 0; r.Form == "findings" && i < perFile; i++ {
				findings = append(findings, map[string]any{"title": words, "severity": "high", "detail": words, "fix": words, "file": match[1] + ".go", "line": 1})
			}
		}
		stance := map[string]string{"challenge": "challenge", "defend": "defend", "close": "maintain", "judge": "uphold"}[r.Form]
		for _, match := range listed.FindAllStringSubmatch(r.Prompt, -1) {
			responses = append(responses, map[string]string{"id": match[1], "stance": stance, "reason": words})
		}
		summary := words
		if strings.Contains(string(r.Schema), `"score"`) { // only the last call asks for the fields
			summary = "The one summary."
		}
		return runtest.JSON(map[string]any{"findings": findings, "responses": responses, "summary": summary, "fields": map[string]int{"score": 1}}), nil
	}
}

func TestNoPromptOutgrowsItsProvider(t *testing.T) {
	for _, maxPrompt := range []int{16_000, 40_000} {
		for name, words := range map[string]string{"terse": "Short.", "wordy": strings.Repeat("word ", 900), "wide": strings.Repeat("語🙂", 2000)} {
			t.Run(fmt.Sprint(maxPrompt, name), func(t *testing.T) {
				m := &model{MaxPrompt: maxPrompt, Answer: wordy(words, 2)}
				options := files(2, 1500)
				options.AllowSecrets = true
				result := run{Model: m, Options: options, Recipe: exam + "  - {id: ruling, judge: {of: exam, by: chair, fields: {score: {type: int}}}}"}.Finished(t)
				require.Empty(t, result.Losses)
				require.Len(t, result.Findings, 12)
				for _, f := range result.Findings {
					assert.Equal(t, schema.Survived, f.Status)
					assert.Len(t, f.Thread, 6, "two challenges, a defence, two closes and a ruling")
				}
				for _, prompt := range m.Prompts("ruling") {
					assert.Equal(t, strings.Contains(prompt, "(f1.go line 1)\nRaised"), strings.Contains(prompt, "f1 line 1\n"), "a finding comes with its part")
				}
				assert.Equal(t, "The one summary.", result.Summary)
				assert.Len(t, result.Fields, 1)
			})
		}
	}
}

func TestLongProseIsShortenedToFitAndTheResultSaysSo(t *testing.T) {
	long := []string{strings.Repeat("語 word. ", 3000)}
	m := &model{MaxPrompt: 20_000, Replies: replies{"opening": long, "exam": long}}
	result := run{Model: m, Recipe: strings.Replace(ruling, "reply: findings", "reply: text", 1)}.Finished(t)
	assert.Empty(t, result.Losses)
	assert.Contains(t, result.Warnings, "step ruling was shown shortened replies, since its provider takes no more")
}

func TestAFindingOnTheWordsOfASplitSubjectIsJudgedWithThem(t *testing.T) {
	s := schema.Subject{Kind: schema.SubjectText, Text: "Drop the table.\nThen restore it.", Files: []schema.File{{Path: "a.go", Text: strings.Repeat("some code\n", 5000)}}}
	m := &model{MaxPrompt: 30_000, Replies: replies{"opening/ann": {`{"findings": [{"title": "T", "severity": "high", "quote": "Drop the table."}]}`, raises()}}}
	recipe := cast + "  - {id: opening, dispatch: {to: ann, reply: findings}}\n  - {id: ruling, judge: {of: opening, by: chair}}\n"
	r := run{Model: m, Recipe: recipe}
	r.Options.Subject = s
	r.Finished(t)
	assert.Greater(t, len(m.Prompts("opening")), 1)
	assert.Contains(t, m.Prompts("ruling")[0], "the text under review")
}
