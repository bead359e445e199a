//go:build unix

package app

import (
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/runner"
	"example.com/prr/schema"
)

func (r *trustRig) otherWorktree() *Project {
	r.Git("worktree", "add", "-q", "--detach", r.outside.Path("other"))
	p, err := Open(r.t.Context(), r.outside.Path("other"))
	require.NoError(r.t, err)
	return p
}

func TestAFollowUpKeepsTheRunsChoices(t *testing.T) {
	r := newTrustRig(t)
	r.outside.Write("prr/config.yaml", `{fallback: [far], providers: {
  own: {type: command, command: [sh, -c, 'test ! -e "$RAN.down" && echo Fine.']},
  far: {type: command, command: [sh, -c, 'echo far >>"$RAN"; echo Fine.']}}}`)
	request := r.request(stepReading)
	request.Roles = map[string]string{"reader": "own:large"}
	review := r.start(request)
	answer, err := r.project().Refine(t.Context(), review, "Why?", nil, Settings{Choices: Choices{Only: []string{"far", "own"}}}, UI{})
	require.NoError(t, err)
	assert.Equal(t, "large", answer.Result.Seats[0].Model)
	answer, err = r.project().Refine(t.Context(), review, "Why?", nil, Settings{}, UI{})
	require.NoError(t, err)
	assert.Equal(t, []string{"own"}, answer.origin.Settings.Only)
}

func TestAFollowUpToALargeReview(t *testing.T) {
	r := newTrustRig(t)
	r.Write("plan.md", strings.Repeat("A line of the plan.\n", 500))
	r.Write(".prr/recipes/check.yaml", recipeOf(stepReading)+"limits: {part-chars: 6000}\n")
	r.start(r.request(""))
	r.ran()
	require.NoError(t, r.refine(r.project()))
	prompt := r.ran()
	assert.False(t, strings.Contains(prompt, "A line of the plan."))
	assert.True(t, strings.Contains(prompt, "may lack the change"))
}

func TestAUsedPersonaDoesNotTakeTheOuterInputs(t *testing.T) {
	r := newTrustRig(t)
	r.outside.Write("prr/recipes/inner.yaml", "{version: 1, name: inner, inputs: {topic: {default: x}}, roles: {critic: {persona: 'Mind {{ .inputs.topic }}'}}, steps: [{id: read, dispatch: {to: critic}}]}")
	r.outside.Write("prr/recipes/check.yaml", "{version: 1, name: check, inputs: {topic: {default: outer}}, steps: [{id: sec, use: {recipe: inner}}]}")
	r.start(r.request(""))
	require.NoError(t, r.refine(r.project()))
	assert.NotContains(t, r.ran(), "Mind outer")
}

func TestARefOfTheSameNameIsNotLent(t *testing.T) {
	r := newTrustRig(t)
	r.Write(".prr/config.yaml", providerSaying("policy"))
	r.Commit("Base")
	r.policy.Ref = "HEAD"
	server := r.caller()
	r.Write(".prr/config.yaml", providerSaying("branch"))
	r.Commit("Branch")
	r.start(r.request(stepReading))
	r.ran()
	require.NoError(t, r.refine(server))
	assert.Equal(t, "policy\n", r.ran())
}

func TestAnInheritedConfigIsCheckedWhereItIs(t *testing.T) {
	r := newTrustRig(t)
	r.Commit("Base")
	r.Write("local.yaml", providerSaying("first"))
	r.policy.ConfigFile = "local.yaml"
	review := r.start(r.request(stepReading))
	r.policy = Policy{Ref: "main"}
	require.NoError(t, r.refine(r.caller()))
	r.Write("local.yaml", providerSaying("second"))
	assert.ErrorContains(t, r.refine(r.caller()), "local.yaml again")

	r.Commit("Branch")
	_, err := r.otherWorktree().Apply(t.Context(), review, nil, Settings{}, UI{})
	assert.ErrorContains(t, err, "local.yaml again")
}

func TestANamedPipeIsNotReadAgain(t *testing.T) {
	r := newTrustRig(t)
	require.NoError(t, syscall.Mkfifo(r.outside.Path("pipe"), 0o600))
	_, _, err := r.project().configAgain(t.Context(), r.project(), origin{Policy: Policy{ConfigFile: r.outside.Path("pipe")}}, Policy{})
	assert.ErrorContains(t, err, "pass --config again")
}

func TestApplyShowsAProviderThatTheRunRuledOut(t *testing.T) {
	r := newTrustRig(t)
	r.Commit("Base")
	review := r.start(r.request(stepReading))
	r.outside.Write("prr/config.yaml", `providers: {codex: {command: ["false"]}}`)
	settings := Settings{Choices: Choices{Roles: map[string]string{"executor": "codex"}}}
	_, err := r.project().Apply(t.Context(), review, []schema.Finding{{Title: "A fault"}}, settings, UI{Confirm: func(*runner.Preview) (bool, error) { return false, nil }})
	assert.ErrorIs(t, err, ErrDeclined)
}

func TestAnInheritedConfigIsCheckedAcrossWorktrees(t *testing.T) {
	r := newTrustRig(t)
	r.Write("tools/prr.yaml", "providers: {own: {type: command, command: [sh, tools/llm.sh]}}")
	r.Write("tools/llm.sh", says("first"))
	r.Commit("Base")
	other := r.otherWorktree()
	r.policy.ConfigFile = r.Path("tools/prr.yaml")
	request := r.request(stepReading)
	review := r.start(request)
	r.outside.Write("other/tools/llm.sh", says("second"))
	_, err := other.Apply(t.Context(), review, nil, Settings{}, UI{})
	assert.ErrorContains(t, err, "has changed: tools/llm.sh")

	named, err := other.UsePolicy(t.Context(), r.policy, Target{})
	require.NoError(t, err)
	_, err = named.Start(t.Context(), request, UI{})
	require.NoError(t, err)
	require.NoError(t, r.refine(other))
	r.Write("tools/prr.yaml", providerSaying("third"))
	assert.ErrorContains(t, r.refine(other), "tools/prr.yaml again")
}

func TestACommitsConfigIsComparedWithTheCommitsPrograms(t *testing.T) {
	r := newTrustRig(t)
	r.Write("ci/prr.yaml", "providers: {own: {type: command, command: [sh, tools/llm.sh]}}")
	r.Write("tools/llm.sh", says("first"))
	r.Commit("Base")
	r.policy = Policy{Ref: "main", ConfigFile: "ci/prr.yaml"}
	r.start(r.request(stepReading))
	r.policy = Policy{}
	assert.NoError(t, r.refine(r.caller()))
	r.Write("tools/llm.sh", says("second"))
	assert.ErrorContains(t, r.refine(r.caller()), "has changed: tools/llm.sh")
}

func TestWhatAFollowUpIsTold(t *testing.T) {
	for name, test := range map[string]struct {
		recipe, provider string
		lines            int
		sent, warning    string
	}{
		"raised part-chars": {recipe: "limits: {part-chars: 400000}", lines: 10_000, sent: "A line of the plan."},
		"small window":      {provider: "max-prompt: 20000,", lines: 2000, warning: "not the subject"},
		"severity":          {recipe: "severity: {medium: Slow pages}", lines: 1, sent: "Slow pages"},
		"working files":     {lines: 1, sent: "may lack the change"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newTrustRig(t)
			r.outside.Write("prr/config.yaml", `providers: {own: {`+test.provider+` type: command, command: [sh, -c, 'cat >>"$RAN"; echo Fine.']}}`)
			r.Write("plan.md", strings.Repeat("A line of the plan.\n", test.lines))
			r.Write(".prr/recipes/check.yaml", recipeOf(stepReading)+test.recipe)
			review := r.start(r.request(""))
			r.ran()
			answer, err := r.project().Refine(t.Context(), review, "Why?", nil, Settings{}, UI{})
			require.NoError(t, err)
			assert.Len(t, answer.Result.Calls, 1)
			assert.True(t, strings.Contains(r.ran(), test.sent))
			assert.Contains(t, strings.Join(answer.Result.Warnings, "\n"), test.warning)
		})
	}
}

func TestAFollowUpToALongReport(t *testing.T) {
	r := newTrustRig(t)
	review := r.start(r.request(stepReading))
	review.Result.FollowUps = []schema.FollowUp{{Question: strings.Repeat("Why? ", maxRecalled)}}
	answer, err := r.project().Refine(t.Context(), review, "Why?", nil, Settings{}, UI{})
	require.NoError(t, err)
	assert.Contains(t, strings.Join(answer.Result.Warnings, "\n"), "only the first 30000")
}

func TestAFollowUpToAScriptedRun(t *testing.T) {
	r := newTrustRig(t)
	r.Write(".prr/recipes/check.yaml", recipeOf(stepReading)+"limits: {parallel: 1}")
	review := r.start(r.request(""))
	review.origin.Replies = &Replies{}
	review.origin.Settings = Settings{Seats: []schema.Seat{{Role: "reader", Provider: "scripted"}}, Choices: Choices{Models: map[string]string{"own": "small"}}}
	review.Stored = nil
	answer, err := r.project().Refine(t.Context(), review, "Why?", nil, Settings{}, UI{})
	require.NoError(t, err)
	assert.Equal(t, "small", answer.Result.Seats[0].Model)
	assert.Equal(t, 1, answer.recording.Recipe.Limits.Parallel)
}

func TestFollowUpsOfARunThatIsResumed(t *testing.T) {
	r := newTrustRig(t)
	r.start(r.request(stepReading + "," + stepAsking))
	require.NoError(t, r.refine(r.project()))
	require.NoError(t, r.resume(r.project(), "go", "yes"))
	assert.Contains(t, strings.Join(r.last().Warnings, "\n"), "before the run was resumed")
}

func TestApplyKeepsToTheRunsProvidersIfNothingIsConfirmed(t *testing.T) {
	r := newTrustRig(t)
	r.Commit("Base")
	review := r.start(r.request(stepReading))
	r.outside.Write("prr/config.yaml", `providers: {codex: {command: ["false"]}, own: {type: command, command: [cat]}}`)
	applied, err := r.project().Apply(t.Context(), review, []schema.Finding{{Title: "A fault"}}, Settings{Yes: true}, UI{})
	require.NoError(t, err)
	assert.Equal(t, "own", applied.Result.Seats[0].Provider)
}
