package steps_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/runner"
	"example.com/prr/schema"
)

var (
	plan      = "# Plan\n\n" + strings.Repeat("Do one more thing. ", 20) + "\n\n## Risks\n\nFew."
	contested = plan + "\n\n[CONTESTED] Use two nodes instead."
)

func bounce(t *testing.T, m *model, keys string) *schema.Result {
	t.Helper()
	return run{Model: m, Options: runner.Options{Subject: schema.Subject{Text: plan}}, Recipe: cast + `
  - {id: b, bounce-until: {document: '{{ .subject.text }}', between: [ann, bob], ` + keys + `}}
outputs: {document: steps.b.document, state: '[steps.b.passes, steps.b.markers]', converged: steps.b.converged}`}.Result(t)
}

func TestABounceEndsWhenNoNoteIsOpen(t *testing.T) {
	settled := plan + "\n\nNo `[CONTESTED]` notes are left."
	m := &model{Replies: replies{"b": {contested, "```markdown\n" + settled + "\n```"}}}
	result := bounce(t, m, "prompt: 'Pass {{ .loop.pass }} of {{ .loop.max }}.'")
	assert.Equal(t, "b/ann b/bob", calls(result))
	assert.Equal(t, map[string]any{"document": settled, "state": []any{2, 0}, "converged": true}, result.Outputs)
	assert.Regexp(t, `(?s)Use two nodes.*Pass 2 of 6\.`, m.Prompts("b/bob")[0])
	assert.Equal(t, 1, strings.Count(m.Prompts("b/ann")[0], "## Risks"), "a document that is the subject is sent once")
	assert.Len(t, result.Drafts, 3)
}

func TestANoteThatSurvivesTwoPassesMustBeDecided(t *testing.T) {
	m := &model{Replies: replies{"b": {contested, contested, contested + "\n\n[CLARIFY] Which region?"}}}
	result := bounce(t, m, "max: 4")
	assert.Equal(t, []any{4, 2}, result.Outputs["state"])
	assert.Equal(t, false, result.Outputs["converged"])
	prompts := m.Prompts("b")
	assert.NotContains(t, prompts[2], "must be decided")
	_, overdue, _ := strings.Cut(prompts[3], "must be decided")
	assert.Contains(t, overdue, "Use two nodes")
	assert.NotContains(t, overdue, "Which region")
}

func TestUntilSeesTheDocumentAndThePass(t *testing.T) {
	result := bounce(t, &model{Replies: replies{"b": {plan}}}, "until: 'loop.pass == 3 && markers(document) == 0'")
	assert.Equal(t, "b/ann b/bob b/ann", calls(result))
}

func TestASummaryNeverReplacesTheDocument(t *testing.T) {
	for _, summary := range []string{"I settled the note.", "", strings.Repeat("I changed a thing. ", 15)} {
		mended := bounce(t, &model{Replies: replies{"b": {contested, summary, plan}}}, "")
		assert.Equal(t, "b/ann b/bob b/bob", calls(mended))
		assert.Equal(t, plan, mended.Outputs["document"])
		assert.False(t, mended.Degraded)

		lost := bounce(t, &model{Replies: replies{"b": {contested, summary}}}, "")
		assert.Equal(t, map[string]any{"document": contested, "state": []any{1, 1}, "converged": false}, lost.Outputs)
		assert.True(t, lost.Degraded)
	}
}

func TestABounceWithNoPassIsIncomplete(t *testing.T) {
	assert.Equal(t, schema.Incomplete, bounce(t, &model{Replies: replies{"b": {down}}}, "").Outcome)
}

func TestASwollenDocumentIsReported(t *testing.T) {
	result := bounce(t, &model{Replies: replies{"b": {strings.Repeat(plan+"\n\n", 12)}}}, "")
	require.NotEmpty(t, result.Warnings)
	assert.Contains(t, result.Warnings[len(result.Warnings)-1], "has grown")
}

func TestWhichNotesAreOverdue(t *testing.T) {
	for want, notes := range map[string][]string{
		"bold":  {"**[CONTESTED]** bold"},
		"grown": {"[CONTESTED] grown.", "[CONTESTED] grown. No.", "[CONTESTED] grown. No. Yes."},
		"bare":  {"bare [CONTESTED]"},
		"":      {"One. [CONTESTED]", "Two. [CONTESTED]", "Three. [CONTESTED]"},
	} {
		m := &model{Replies: replies{}}
		for _, note := range notes {
			m.Replies["b"] = append(m.Replies["b"], plan+"\n\n"+note)
		}
		bounce(t, m, "max: 4")
		_, overdue, found := strings.Cut(m.Prompts("b")[3], "must be decided")
		assert.Equal(t, want != "", found, want)
		assert.Contains(t, overdue, want)
	}
}

const onePass = cast + "  - {id: b, bounce-until: {document: '{{ .subject.text }}', between: [ann], max: 1}}"

func TestWhatCountsAsASummary(t *testing.T) {
	prose := strings.Repeat("Do one more thing. ", 15)
	for _, c := range []struct {
		document, revised string
		want              schema.Outcome
	}{
		{strings.Repeat("先迁移数据库。", 30), "已解决所有问题。", schema.Incomplete},
		{strings.Repeat("Deploy [CLARIFY: where?] "+prose+"\n\n", 3), "I settled all three notes.", schema.Incomplete},
		{prose + "\n```sh\n# a\n# b\nmake\n```", prose + "\n```sh\nmake\n```", schema.Passed},
	} {
		r := run{Model: &model{Replies: replies{"b": {c.revised}}}, Recipe: onePass, Options: runner.Options{Subject: schema.Subject{Text: c.document}}}
		assert.Equal(t, c.want, r.Result(t).Outcome, c.revised)
	}
}

func TestWhatGoesWithTheDocument(t *testing.T) {
	m, o := &model{Replies: replies{"b": {plan}}}, files(1, 3)
	o.Subject.Kind, o.Subject.Text = schema.SubjectText, plan
	run{Model: m, Recipe: onePass, Options: o}.Finished(t)
	assert.Contains(t, m.Prompts("b")[0], "f0 line 2")

	m = &model{MaxPrompt: 30_000, Replies: replies{"b": {"D"}}}
	run{Model: m, Options: files(1, 900), Recipe: cast + "  - {id: b, bounce-until: {document: D, between: [ann], prompt: " + strings.Repeat("x", 18_000) + "}}"}.Finished(t)
}
