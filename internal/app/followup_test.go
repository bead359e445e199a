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
