//go:build unix

package app

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/providers"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

const (
	stepAsking  = `{id: go, ask: {question: "Go?", choices: ["yes", "no"]}}`
	stepMarking = `{id: mark, command: {argv: [sh, -c, 'echo marked >>"$RAN"']}}`
	stepReading = `{id: read, dispatch: {to: reader}}`
	stepFailing = `{id: fail, command: {argv: [sh, -c, 'test -e "$RAN.mended"']}}`
	madeUpToken = "ghp_" + "Zq8xK2mP9vL4nR7tW1yB5cD3fG6hJ0sA2eUi"
)

func recipeOf(steps string) string {
	return "version: 1\nname: check\nroles: {reader: {}}\nsteps: [" + steps + "]\n"
}

// request asks for a run of a recipe of the user's own, unless steps is "" and the repository has one called check.
func (r *trustRig) request(steps string) Request {
	if steps != "" {
		r.outside.Write("prr/recipes/check.yaml", recipeOf(steps))
	}
	recipe, err := r.project().Load("check")
	require.NoError(r.t, err)
	config, err := r.project().Config()
	require.NoError(r.t, err)
	request := Request{Recipe: recipe, Config: config, Target: Target{Words: []string{"plan.md"}}}
	request.Only, request.Fresh = []string{"own"}, true
	return request
}

func (r *trustRig) start(request Request) *Review {
	review, err := r.project().Start(r.t.Context(), request, UI{})
	require.NoError(r.t, err)
	return review
}

func (r *trustRig) last() *schema.Result {
	review, err := r.project().Find("last")
	require.NoError(r.t, err)
	return review.Result
}

// resume takes pairs of a step and its answer.
func (r *trustRig) resume(p *Project, answers ...string) error {
	settings := Settings{Answers: map[string][]string{}}
	for i := 0; i < len(answers); i += 2 {
		settings.Answers[answers[i]] = []string{answers[i+1]}
	}
	_, err := p.Resume(r.t.Context(), "last", settings, UI{})
	return err
}

func (r *trustRig) refine(p *Project) error {
	review, err := p.Find("last")
	require.NoError(r.t, err)
	_, err = p.Refine(r.t.Context(), review, "Why?", nil, Settings{}, UI{})
	return err
}

func (r *trustRig) caller() *Project { return r.project().For(Caller{Commands: true}) }

func (r *trustRig) runTrustedOnce() {
	r.policy.Trust = true
	r.start(r.request(""))
	r.policy.Trust = false
	r.ran()
}

func TestAStoredRecipeWithNoScriptNeedsTrust(t *testing.T) {
	r := newTrustRig(t)
	r.Git("clean", "-fdq", ".prr")
	r.Write(".prr/recipes/check.yaml", recipeOf(stepAsking+","+stepMarking))
	r.Commit("Base")
	r.runTrustedOnce()
	r.asksAbout(r.resume(r.caller(), "go", "yes"), ".prr/recipes/check.yaml")
	r.policy.Ref = "main"
	r.asksAbout(r.resume(r.caller(), "go", "yes"), ".prr/recipes/check.yaml")
	r.policy.Ref = ""
	require.NoError(t, r.project().Distrust())
	r.asksAbout(r.resume(r.project(), "go", "yes"), ".prr/recipes/check.yaml")
	r.trust()
	require.NoError(t, r.resume(r.caller(), "go", "yes"))
	assert.Equal(t, "marked\n", r.ran())
}

func TestACallerCannotResumeARecipeThatWasOnlyNamed(t *testing.T) {
	r := newTrustRig(t)
	r.Write("check.yaml", recipeOf(stepAsking+","+stepMarking))
	require.NoError(t, r.run("./check.yaml"))
	r.asksAbout(r.resume(r.caller(), "go", "yes"), ".prr/mark.sh", "check.yaml")
	require.NoError(t, r.resume(r.project(), "go", "yes"))
	assert.Equal(t, "marked\n", r.ran())
}

func TestAStoredPrivateFileNeedsTrust(t *testing.T) {
	r := newTrustRig(t)
	r.Write(".prr/recipes/check.yaml", recipeOf(stepReading)+"context: [.env]\n")
	r.Commit("Base")
	r.Write(".env", "The launch is on the third.\n")
	r.runTrustedOnce()
	require.NoError(t, r.refine(r.project()))
	assert.Contains(t, r.ran(), "launch")
	r.asksAbout(r.refine(r.caller()), ".prr/recipes/check.yaml", ".prr/recipes/check.yaml -> .env")
	require.NoError(t, r.project().Distrust())
	r.asksAbout(r.refine(r.project()), ".prr/recipes/check.yaml", ".prr/recipes/check.yaml -> .env")
	r.trust()
	assert.NoError(t, r.refine(r.caller()))
}

func TestTrustOnAResumeHoldsForTheRun(t *testing.T) {
	r := newTrustRig(t)
	r.Write(".prr/recipes/check.yaml", recipeOf(stepAsking+", {id: mark, command: {argv: [sh, .prr/mark.sh]}}"))
	r.runTrustedOnce()
	r.Write(".prr/mark.sh", says("mended"))
	require.NoError(t, r.project().Distrust())
	r.policy.Trust = true
	require.NoError(t, r.resume(r.project()))
	r.policy.Trust = false
	require.NoError(t, r.resume(r.project(), "go", "yes"))
	assert.Equal(t, "mended\n", r.ran())
}

func TestACallerInheritsNoAllowedSecrets(t *testing.T) {
	r := newTrustRig(t)
	request := r.request(stepReading + "," + stepAsking)
	request.AllowSecrets = true
	r.start(request)
	assert.ErrorContains(t, r.refine(r.caller()), "--allow-secrets")
	assert.ErrorContains(t, r.resume(r.caller(), "go", "yes"), "--allow-secrets")
	assert.NoError(t, r.refine(r.project()))
}

func providerSaying(word string) string {
	return fmt.Sprintf("providers: {own: {type: command, command: [sh, -c, 'echo %s >>\"$RAN\"; echo Fine.']}}\n", word)
}

func TestAStoredRunsConfig(t *testing.T) {
	r := newTrustRig(t)
	r.Write("tools/prr.yaml", providerSaying("first"))
	r.Commit("Base")
	r.policy.ConfigFile = "tools/prr.yaml"
	r.start(r.request(stepAsking + "," + stepReading))
	r.policy.ConfigFile = ""
	require.NoError(t, r.resume(r.project()))
	r.Write("tools/prr.yaml", providerSaying("second"))
	require.ErrorContains(t, r.resume(r.project()), "tools/prr.yaml again")
	require.ErrorContains(t, r.refine(r.caller()), "tools/prr.yaml again")

	r.outside.Write("other.yaml", providerSaying("other"))
	r.policy.ConfigFile = r.outside.Path("other.yaml")
	require.NoError(t, r.resume(r.project()))
	r.policy.ConfigFile = ""
	r.outside.Write("other.yaml", providerSaying("edited"))
	require.NoError(t, r.resume(r.project(), "go", "yes"))
	require.NoError(t, r.refine(r.project()))
	assert.Equal(t, "edited\nedited\n", r.ran())

	_, _, err := r.project().configAgain(t.Context(), r.project(), origin{Policy: Policy{ConfigFile: "/dev/fd/63"}}, Policy{})
	assert.ErrorContains(t, err, "pass --config again")
}

func TestCIRefusesTheBranchsConfigOnResume(t *testing.T) {
	r := newTrustRig(t)
	r.Write("ci/prr.yaml", providerSaying("branch"))
	r.Commit("Branch")
	t.Setenv("CI", "true")
	request := r.request(stepAsking + "," + stepReading)
	request.FailOn = "high"
	r.start(request)
	r.policy.ConfigFile = "ci/prr.yaml"
	require.ErrorContains(t, r.resume(r.project()), "CI is set, and ci/prr.yaml")
	r.policy.ConfigFile = ""
	r.Write(".prr/config.yaml", "roles: {reader: own}\n")
	require.ErrorContains(t, r.resume(r.project()), "CI is set, and .prr/")
	r.policy.Trust = true
	require.NoError(t, r.resume(r.project()))
	r.policy.Trust = false
	assert.NoError(t, r.resume(r.project()), "the run has been allowed that config")
}

func TestAServersPolicyHoldsForAStoredRun(t *testing.T) {
	r := newTrustRig(t)
	r.Write(".prr/config.yaml", providerSaying("policy"))
	r.Commit("Base")
	r.Git("checkout", "-qb", "change")
	r.Git("rm", "-q", ".prr/config.yaml")
	r.start(r.request(stepReading))
	r.ran()
	r.policy.Ref = "main"
	require.NoError(t, r.refine(r.caller()))
	assert.Equal(t, "policy\n", r.ran())
}

func TestAJobMayMakeItsConfigInThePolicysFolder(t *testing.T) {
	r := newTrustRig(t)
	r.Commit("Base")
	r.Git("checkout", "-qb", "change")
	r.Write(".prr/ci.yaml", providerSaying("job"))
	r.policy = Policy{Ref: "main", ConfigFile: ".prr/ci.yaml"}
	require.NoError(t, r.run("quick"))
	r.Commit("Branch")
	assert.ErrorContains(t, r.run("quick"), "Merge the policy first")
}

func TestAPullRequestsCommandsNeedItsFiles(t *testing.T) {
	r := newTrustRig(t)
	base := r.Commit("Base")
	r.Git("checkout", "-qb", "change")
	r.Write("plan.md", "Another plan.\n")
	request := r.request(stepFailing + "," + stepAsking)
	request.Target = Target{Pull: &Pull{Base: base, Head: r.Commit("Branch")}}
	require.Equal(t, schema.Incomplete, r.start(request).Result.Outcome)
	r.outside.Write("ran.mended", "")
	r.Git("checkout", "-q", "main")
	require.NoError(t, r.resume(r.project(), "go", "yes"))
	assert.Equal(t, schema.Incomplete, r.last().Outcome)
	assert.Contains(t, r.last().Reason, "needs the pull request's files")
	r.Git("checkout", "-q", "change")
	require.NoError(t, r.resume(r.project()))
	r.Git("checkout", "-q", "main")
	require.NoError(t, r.resume(r.project(), "go", "yes"))
	assert.Equal(t, schema.Passed, r.last().Outcome, "no command is left to run")
}

func TestAnswersOnResume(t *testing.T) {
	r := newTrustRig(t)
	request := r.request(stepFailing + "," + stepAsking + `, {id: end, if: 'steps.go.choice == "no"', stop: {fail: true, message: Declined}}`)
	request.Answers = map[string][]string{"go": {"yes"}}
	r.start(request)
	r.outside.Write("ran.mended", "")
	assert.ErrorContains(t, r.resume(r.project(), "og", "no"), `unknown question "og"`)
	assert.ErrorContains(t, r.resume(r.project(), "go", "on"), `"on" is no answer`)
	require.NoError(t, r.resume(r.project(), "go", "no", "fail", "rerun"))
	assert.Equal(t, schema.Failed, r.last().Outcome)
}

func TestAnswersToNestedSteps(t *testing.T) {
	r := newTrustRig(t)
	later := `{id: later, ask: {question: "More?"}}`
	r.outside.Write("prr/recipes/inner.yaml", "{version: 1, name: inner, steps: ["+stepAsking+"]}")
	for step, steps := range map[string]string{"go": "{id: loop, repeat: {max: 1, steps: [" + stepAsking + "]}}", "sec.go": "{id: sec, use: {recipe: inner}}"} {
		request := r.request(steps + "," + later)
		request.Answers = map[string][]string{step: {"yes"}}
		r.start(request)
		assert.ErrorContains(t, r.resume(r.project(), step, "no", "later", "yes"), `already answered with "yes"`)
	}
	request := r.request("{id: loop, repeat: {max: 2, steps: [" + stepAsking + "," + stepFailing + "]}}")
	request.Answers = map[string][]string{"go": {"yes"}}
	r.start(request)
	r.outside.Write("ran.mended", "")
	require.NoError(t, r.resume(r.project(), "go", "no"))
	assert.Equal(t, schema.Passed, r.last().Outcome)
}

func TestAStoredCommandWithASecret(t *testing.T) {
	r := newTrustRig(t)
	step := `{id: mark, command: {argv: [sh, -c, 'echo marked >>"$RAN"', ` + madeUpToken + `], env: {URL: "postgres://app:Xk29fjq0Lm@localhost/test"}}}`
	r.start(r.request(step + "," + stepAsking))
	require.NoError(t, r.resume(r.project(), "go", "yes"))
	assert.Equal(t, schema.Passed, r.last().Outcome)
	assert.Equal(t, "marked\n", r.ran())

	r.start(r.request(stepAsking + "," + step))
	require.NoError(t, r.resume(r.project(), "go", "yes"))
	assert.Contains(t, r.last().Reason, "has a secret in this command")
	assert.Empty(t, r.ran())
}

func TestARunThatBuildsOnAnother(t *testing.T) {
	r := newTrustRig(t)
	r.Commit("Base")
	r.Write("plan.md", "Another plan.\n")
	r.outside.Write("reply", `{"findings": [{"title": "Leaks `+madeUpToken+`", "severity": "high", "file": "plan.md", "quote": "Another plan"}]}`)
	r.outside.Write("prr/config.yaml", fmt.Sprintf("providers: {own: {type: command, command: [cat, %q]}}", r.outside.Path("reply")))
	request := r.request("{id: read, dispatch: {to: reader, reply: findings}}")
	request.AllowSecrets, request.Target = true, Target{}
	request.Previous, request.AllowSecrets = r.start(request).Result.Memory, false
	require.Contains(t, request.Previous.Findings[0].Title, madeUpToken)
	r.Write("plan.md", "Another plan.\nAnd more.\n")
	stored, err := r.start(request).Stored.Start()
	require.NoError(t, err)
	assert.NotContains(t, string(stored), madeUpToken)
	assert.NoError(t, r.refine(r.project()))
}

func TestWarningsAreScreened(t *testing.T) {
	r := newTrustRig(t)
	request := r.request(stepReading)
	o := origin{Root: r.Dir, Subject: schema.Subject{Text: "A plan."}, Settings: request.Settings, Warnings: []string{madeUpToken + " is not committed"}}
	e, err := r.project().newExecution(t.Context(), o, nil, request.Recipe, request.Config, UI{})
	require.NoError(t, err)
	assert.Regexp(t, `^\[secret:.* is not committed`, e.origin.Warnings[0])
	assert.Equal(t, e.origin.Warnings[0], e.run(t.Context()).Result.Warnings[0])
}

func TestAReviewOfACommandsOutputCanBeConfirmed(t *testing.T) {
	r := newTrustRig(t)
	request := r.request(`{id: log, command: {argv: [echo, A log]}}, {id: read, dispatch: {to: reader, subject: '{{ .steps.log.stdout }}'}}`)
	asked := false
	_, err := r.project().Start(t.Context(), request, UI{Confirm: func(*runner.Preview) (bool, error) { asked = true; return true, nil }})
	require.NoError(t, err)
	assert.True(t, asked)
	assert.Contains(t, r.ran(), "A log")
}

func TestChoicesFitTheProvidersThatAreAllowed(t *testing.T) {
	config := &Config{Specs: []providers.Spec{{Name: "claude", Aliases: map[string]string{"opus": "opus"}}, {Name: "codex"}}}
	recipe := &schema.Recipe{Roles: []schema.Role{{Name: schema.Name{Value: "judge"}}}}
	for _, test := range []struct{ pin, only, want string }{
		{"codex", "codex:gpt-5", "codex:gpt-5"}, {"opus", "claude", "opus"}, {"claude:sonnet", "opus", "opus"}, {"codex", "claude", ""},
	} {
		config.Roles = map[string]string{"judge": test.pin}
		only := Choices{Only: []string{test.only}}
		assert.Equal(t, test.want, config.pins(recipe, only)["judge"], test)
		stored := Settings{Choices: Choices{Roles: config.Roles}}
		stored.update(Settings{Choices: only}, config)
		assert.Equal(t, test.want, stored.Roles["judge"], test)
	}
}

func TestOnlyALostRoleReopensARun(t *testing.T) {
	r := newTrustRig(t)
	r.outside.Write("prr/config.yaml", `providers: {own: {type: command, command: [sh, -c, 'test $PRR_ROLE = reader -o -e "$RAN.mended" && echo Fine.']}}`)
	r.outside.Write("prr/recipes/check.yaml", "{version: 1, name: check, roles: {reader: {}, critic: {}}, steps: [{id: read, dispatch: {to: [reader, critic], quorum: 1}}, {id: sum, dispatch: {to: reader}}]}")
	require.True(t, r.start(r.request("")).Result.Degraded)
	move := func(ctx context.Context, role string, ui UI) *schema.Result {
		review, err := r.project().Resume(ctx, "last", Settings{Choices: Choices{Roles: map[string]string{role: "own"}}}, ui)
		require.NoError(t, err)
		return review.Result
	}
	warnings := move(t.Context(), "reader", UI{}).Warnings
	assert.Contains(t, warnings[len(warnings)-1], "was not moved")

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	require.False(t, move(ctx, "critic", UI{Started: func(string, bool) { interrupt() }}).Outcome.Finished())
	r.outside.Write("ran.mended", "")
	require.NoError(t, r.resume(r.project()))
	assert.False(t, r.last().Degraded)
}

func TestTheRepositorysPinsMoveNoSeat(t *testing.T) {
	r := newTrustRig(t)
	const both = `providers: {own: {type: command, command: [sh, -c, 'echo own >>"$RAN"; echo Fine.']}, far: {type: command, command: [sh, -c, 'echo far >>"$RAN"; echo Fine.']}}`
	for usersPins, want := range map[string]string{"": "own\n", "\nroles: {reader: far}": "far\n"} {
		r.outside.Write("prr/config.yaml", both)
		r.Write(".prr/config.yaml", "roles: {reader: own}")
		request := r.request(stepAsking + "," + stepReading)
		request.Only = nil
		r.start(request)
		r.outside.Write("prr/config.yaml", both+usersPins)
		r.Write(".prr/config.yaml", "roles: {reader: far}")
		require.NoError(t, r.resume(r.caller(), "go", "yes"))
		assert.Equal(t, want, r.ran())
	}
}

func TestAWorktreeDoesNotCoverTheCommandsBeforeIt(t *testing.T) {
	r := newTrustRig(t)
	base := r.Commit("Base")
	r.Git("checkout", "-qb", "change")
	r.Write("plan.md", "Another plan.\n")
	request := r.request(stepAsking + "," + stepMarking)
	request.Target = Target{Pull: &Pull{Base: base, Head: r.Commit("Branch")}}
	run := r.start(request).Stored
	r.Git("checkout", "-q", "main")
	e, err := r.project().reopen(t.Context(), run, nil, Settings{}, UI{})
	require.NoError(t, err)
	e.stored, run.Workspace = run, &schema.Workspace{Worktree: true, Branch: "prr/1"}
	require.NoError(t, e.holdToPull(t.Context()))
	assert.ErrorContains(t, e.session.NoCommands, "needs the pull request's files")
}

func TestCommandsInARunsWorktreeNeedNoCheckout(t *testing.T) {
	r := newTrustRig(t)
	base := r.Commit("Base")
	r.Git("checkout", "-qb", "change")
	r.Write("plan.md", "Another plan.\n")
	request := r.request(`{id: edit, execute: {by: reader, worktree: true, prompt: Edit.}},` + stepAsking + "," + stepMarking)
	request.Target = Target{Pull: &Pull{Base: base, Head: r.Commit("Branch")}}
	r.outside.Write("prr/config.yaml", `providers: {own: {type: command, command: [sh, -c, 'echo More >>plan.md; echo Done.']}}`)
	request.Config = r.request("").Config
	require.Equal(t, schema.Paused, r.start(request).Result.Outcome)
	r.Git("checkout", "-q", "main")
	require.NoError(t, r.resume(r.project(), "go", "yes"))
	assert.Equal(t, "marked\n", r.ran())
}

func TestACallerCannotGiveAPrivateRunAStandIn(t *testing.T) {
	r := newTrustRig(t)
	r.Write(".gitignore", "plan.md\n")
	r.start(r.request(stepAsking + "," + stepReading))
	require.NoError(t, r.resume(r.caller()))
	r.Write(".prr/config.yaml", "fallback: [codex]")
	assert.ErrorContains(t, r.resume(r.caller()), "change its providers")
	assert.NoError(t, r.resume(r.project()))
}
