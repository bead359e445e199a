package steps_test

import (
	"context"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/providers"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

const patch = "diff --git a/a.go b/a.go\n--- a/a.go\n+++ b/a.go\n@@ -1,2 +1,2 @@\n keep\n-old line\n+new line\n"

func TestDispatchAsksEachRoleAtOnceAndAlone(t *testing.T) {
	var arrived sync.WaitGroup
	arrived.Add(3)
	m := &model{Answer: func(_ context.Context, r providers.Request) (string, error) {
		arrived.Done()
		arrived.Wait()
		return `{"text": "view of ` + r.Role + `", "fields": {"score": "` + map[string]string{"ann": "1", "bob": "2", "cyd": "3"}[r.Role] + `"}}`, nil
	}}
	result := run{Model: m, Recipe: cast + `
  - {id: ask, dispatch: {to: [bob, panel], prompt: 'Rate {{ .subject.kind }}.', fields: {score: {type: int}}}}
outputs: {roles: 'map(steps.ask.replies, .role)', text: steps.ask.text, first: steps.ask.fields.score, sum: 'sum(map(steps.ask.replies, .fields.score))'}`}.Finished(t)
	assert.Equal(t, map[string]any{"roles": []any{"bob", "ann", "cyd"}, "text": "view of bob", "first": 2, "sum": 6}, result.Outputs)
	assert.Regexp(t, `(?s)<<<DATA.*1\W+Keep sessions.*<<<END.*You are first\..*Rate text\..*Reply with one JSON`, m.Prompts("ask/ann")[0])
	assert.NotContains(t, m.Prompts("ask/ann")[0], "You are second")
}

func TestQuorum(t *testing.T) {
	for _, c := range []struct {
		quorum string
		down   []string
		want   schema.Outcome
	}{
		{"", []string{"ann", "bob"}, schema.Passed},
		{"", []string{"ann", "bob", "cyd"}, schema.Incomplete},
		{"quorum: 2", []string{"ann"}, schema.Passed},
		{"quorum: 2", []string{"ann", "bob"}, schema.Incomplete},
		{"quorum: all", nil, schema.Passed},
		{"quorum: all", []string{"bob"}, schema.Incomplete},
	} {
		m := &model{Replies: replies{"a": {raises("high X")}}}
		for _, role := range c.down {
			m.Replies["a/"+role] = []string{down}
		}
		result := run{Model: m, Recipe: cast + "  - {id: a, dispatch: {to: panel, reply: findings, " + c.quorum + "}}"}.Result(t)
		assert.Equal(t, c.want, result.Outcome, "%+v", c)
		assert.Len(t, result.Losses, len(c.down))
		assert.Equal(t, len(c.down) > 0, result.Degraded)
		assert.Len(t, result.Findings, 3-len(c.down), "what was paid for is kept")
	}
}

func TestAQuorumThatCannotBeMetCostsNothing(t *testing.T) {
	result := run{Recipe: cast + "  - {id: a, dispatch: {to: panel, quorum: 2 + 2}}"}.Result(t)
	assert.Equal(t, schema.Incomplete, result.Outcome)
	assert.Empty(t, result.Calls)
}

func TestAPanelThatSaysNothingUsableIsNoCleanReview(t *testing.T) {
	for _, recipe := range []string{opening, cast + "  - {id: opening, dispatch: {to: panel}}"} {
		for _, reply := range []string{"", " \n", `{"error": "quota"}`, down} {
			result := run{Recipe: recipe, Model: &model{Replies: replies{"opening": {reply}}}}.Result(t)
			assert.Equal(t, schema.Incomplete, result.Outcome, reply)
		}
	}
}

func TestAnEmptySubjectIsNoCleanReview(t *testing.T) {
	blank := runner.Options{Subject: schema.Subject{Kind: schema.SubjectText, Text: " \n"}}
	for _, r := range []run{{Recipe: opening, Options: blank}, {Recipe: cast + "  - {id: a, dispatch: {to: ann, subject: '{{ \"\" }}'}}"}} {
		result := r.Result(t)
		assert.Equal(t, schema.Incomplete, result.Outcome)
		assert.Contains(t, result.Reason, "nothing to review")
	}
}

func TestAStepsOwnSubject(t *testing.T) {
	m := &model{Replies: replies{
		"write": {patch},
		"check": {`{"findings": [{"title": "A", "severity": "low", "quote": "old line"}, {"title": "B", "severity": "low", "file": "b.go"}]}`},
	}}
	result := run{Model: m, Recipe: cast + `
  - {id: write, dispatch: {to: ann, subject: none}}
  - {id: check, dispatch: {to: bob, subject: '{{ .steps.write.text }}', reply: findings}}`}.Finished(t)
	assert.NotContains(t, strings.Join(m.Prompts(""), ""), "Redis")
	assert.Equal(t, []string{"F1 single", "F2 ungrounded"}, statuses(result), "a diff is still a diff")
	f := result.Findings[0]
	assert.Equal(t, []any{"a.go", 2, "old", true}, []any{f.File, f.Line, f.Side, f.InDiff})
}

func TestALargeSubjectIsSplitUnlessThereAreFields(t *testing.T) {
	m := &model{Answer: func(_ context.Context, r providers.Request) (string, error) {
		for _, name := range []string{"f0", "f1", "f2"} {
			if r.Step == "opening" && strings.Contains(r.Prompt, name+" line 1\n") {
				return raises("low "+r.Role+" "+name+" first", "low "+r.Role+" "+name+" second"), nil
			}
		}
		return "", nil
	}}
	result := run{Model: m, Options: files(3, 100), Recipe: opening + `
  - {id: vote, dispatch: {to: chair, fields: {ok: {type: bool, default: true}}}}
limits: {part-chars: 3000}`}.Finished(t)
	require.Len(t, result.Findings, 18)
	for id, title := range map[int]string{1: "ann f0 first", 2: "ann f0 second", 3: "ann f1 first", 7: "bob f0 first", 18: "cyd f2 second"} {
		assert.Equal(t, title, result.Findings[id-1].Title)
	}
	assert.Len(t, m.Requests("vote"), 1)
	assert.Equal(t, []string{"f0.go", "f1.go", "f2.go"}, result.Coverage.Reviewed)
}

func TestEveryPartNeedsItsQuorum(t *testing.T) {
	m := &model{Answer: func(_ context.Context, r providers.Request) (string, error) {
		if strings.Contains(r.Prompt, "f1 line 1\n") {
			return "", &providers.Error{Failure: providers.Refused}
		}
		return "", nil
	}}
	result := run{Model: m, Options: files(3, 100), Recipe: opening + "limits: {part-chars: 3000}"}.Result(t)
	assert.Equal(t, schema.Incomplete, result.Outcome)
	assert.Equal(t, []string{"f0.go", "f2.go"}, result.Coverage.Reviewed)
	assert.Equal(t, "f1.go", result.Coverage.Skipped[0].Path)
}

func TestALongPromptMakesThePartsSmaller(t *testing.T) {
	m := &model{MaxPrompt: 30_000}
	result := run{Model: m, Options: files(4, 800), Recipe: cast + `  - {id: a, dispatch: {to: ann, reply: findings, prompt: ` + strings.Repeat("rule ", 3000) + "}}"}.Finished(t)
	assert.False(t, result.Degraded)
	assert.Len(t, result.Coverage.Reviewed, 4)
}

func TestTextIsNeverEvaluatedAsATemplate(t *testing.T) {
	m := &model{Replies: replies{"a": {"{{ .run.id }}"}}}
	run{Model: m, Options: runner.Options{Subject: schema.Subject{Text: "{{ fail }}"}}, Recipe: cast + `
  - {id: a, dispatch: {to: ann}}
  - {id: b, dispatch: {to: bob, prompt: '{{ data "view" .steps.a.text }}'}}`}.Finished(t)
	assert.Regexp(t, `(?s)\{\{ fail }}.*view>>>\n\{\{ \.run\.id }}\n<<<END`, m.Prompts("b")[0])
}
