//go:build unix

package app

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnInputThatIsPartOfAScriptsName(t *testing.T) {
	for _, test := range []struct{ input, command, file string }{
		{"{default: mark}", `argv: [sh, '.prr/{{ .inputs.kind }}.sh']`, ".prr/new.sh"},
		{"{default: mark}", `argv: [sh, -c, 'sh .prr/{{ .inputs.kind }}.sh -v']`, ".prr/new.sh"},
		{"{default: mark}", `argv: [sh, '{{ .inputs.kind }}.sh'], dir: .prr`, ".prr/new.sh"},
		{"{default: mark}", `argv: [sh, -c, 'sh {{ .inputs.kind }}.sh -v'], dir: .prr`, ".prr/new.sh"},
		{"{default: mark}", `argv: [sh, -c, 'exec "$TOOL"'], env: {TOOL: '.prr/{{ .inputs.kind }}.sh'}`, ".prr/new.sh"},
		{"{enum: [mark, New]}", `argv: ['./tools/{{ .inputs.kind }}.sh']`, "tools/New.sh"},
		{"{type: string}", `argv: ['./tools/{{ .inputs.kind }}.sh']`, "tools/new.sh"},
	} {
		t.Run(test.command, func(t *testing.T) {
			r := newTrustRig(t)
			r.outside.Write("prr/recipes/check.yaml", "{version: 1, name: check, inputs: {kind: "+test.input+"}, steps: [{id: mark, command: {"+test.command+"}}]}")
			r.Write(test.file, "#!/bin/sh\n"+says("new"))
			require.NoError(t, os.Chmod(r.Path(test.file), 0o755))
			request := r.request("")
			request.Inputs = map[string][]string{"kind": {"new"}}
			_, err := r.caller().Start(t.Context(), request, UI{})
			r.asksAbout(err, test.file)
			r.trust()
			_, err = r.caller().Start(t.Context(), request, UI{})
			require.NoError(t, err)
			assert.Equal(t, "new\n", r.ran())
		})
	}
}

func TestACallerIsToldWhatCIWillRefuse(t *testing.T) {
	r := newTrustRig(t)
	request := r.request(stepReading)
	r.start(request)
	r.Write(".prr/architecture.md", "Layers.\n")
	t.Setenv("CI", "true")
	assert.ErrorContains(t, r.caller().TrustCheck(t.Context(), request.Config)(request.Recipe), "CI is set")
	r.Write(".prr/config.yaml", "roles: {reader: own}\n")
	assert.ErrorContains(t, r.refine(r.caller()), "Start the server")
}

func TestAServersRefNeedNotBeSpelledAsTheRuns(t *testing.T) {
	r := newTrustRig(t)
	r.Write(".prr/recipes/check.yaml", recipeOf(stepAsking+","+stepMarking))
	r.Commit("Base")
	r.Git("checkout", "-qb", "change")
	r.policy.Ref = "main"
	r.start(r.request(""))
	r.Write(".prr/mark.sh", says("branch"))
	r.Commit("Branch")
	r.policy.Ref = "refs/heads/main"
	assert.ErrorContains(t, r.resume(r.caller(), "go", "yes"), ".prr/mark.sh")
}

func TestAServersConfigForARunOfAnotherWorktree(t *testing.T) {
	r := newTrustRig(t)
	r.Write("ci/prr.yaml", providerSaying("policy"))
	r.Commit("Base")
	request := r.request(stepReading)
	r.policy = Policy{Ref: "main"}
	other, err := r.otherWorktree().UsePolicy(t.Context(), r.policy, Target{})
	require.NoError(t, err)
	review, err := other.Start(t.Context(), request, UI{})
	require.NoError(t, err)
	refine := func() error {
		_, err := r.caller().Refine(t.Context(), review, "Why?", nil, Settings{}, UI{})
		return err
	}
	r.ran()
	r.Git("checkout", "-qb", "change")
	r.Write("ci/prr.yaml", providerSaying("branch"))
	r.Write("ci/new.yaml", providerSaying("branch"))
	r.Commit("Branch")
	r.policy.ConfigFile = "ci/prr.yaml"
	require.NoError(t, refine())
	r.policy.ConfigFile = "ci/new.yaml"
	assert.ErrorContains(t, refine(), "ci/new.yaml")
	assert.Equal(t, "policy\n", r.ran())
}

func TestAnInheritedConfigIsComparedByItsText(t *testing.T) {
	r := newTrustRig(t)
	r.Write("ci/prr.yaml", providerSaying("policy"))
	r.Commit("Base")
	r.policy = Policy{Ref: "main", ConfigFile: "ci/prr.yaml"}
	r.start(r.request(stepReading))
	r.policy = Policy{}
	assert.NoError(t, r.refine(r.caller()))
	r.Write("ci/prr.yaml", "roles: {reader: own}\n")
	assert.ErrorContains(t, r.refine(r.caller()), "ci/prr.yaml again")
}

func TestACallerResumesARecipeWithAFileOfTwoOrigins(t *testing.T) {
	r := newTrustRig(t)
	r.Write(".prr/rules.md", "Rules.\n")
	r.Write(".prr/recipes/base.yaml", "version: 1\nname: base\nroles: {reader: {}, critic: {persona: {file: ../rules.md}}}\n"+
		"steps: ["+stepAsking+","+stepMarking+", {id: read, dispatch: {to: [reader, critic]}}]\n")
	r.Write(".prr/recipes/child.yaml", "version: 1\nname: child\nextends: base\nroles: {reader: {persona: {file: ../rules.md}}}\n")
	r.Commit("Base")
	r.trust()
	require.NoError(t, r.run(".prr/recipes/child.yaml"))
	assert.NoError(t, r.resume(r.caller(), "go", "yes"))
}

func TestWhatACallerMayNotSee(t *testing.T) {
	r := newEncryptingRig(t, "prod.yaml")
	r.Write("prod.yaml", "launch: third\n")
	r.Commit("Base")
	_, err := r.caller().Load("prod.yaml")
	assert.ErrorContains(t, r.caller().Withhold(t.Context(), err), "only the user")
	assert.False(t, r.caller().Withholds(t.Context(), r.Path("missing.yaml")))

	const recipe = "version: 1\nname: ask\nroles: {reader: {persona: {file: prod.yaml}}}\nsteps: [" + stepReading + "]\n"
	r.Write("ask.yaml", recipe)
	r.outside.Write("ask.yaml", recipe)
	r.outside.Write("prod.yaml", privateText)
	for _, file := range []string{"./ask.yaml", r.outside.Path("ask.yaml")} {
		require.NoError(t, r.run(file))
		assert.ErrorContains(t, r.refine(r.caller()), "only the user", file)
	}
}

func TestAnInputsProgramIsExcusedOnlyIfGitIgnoresIt(t *testing.T) {
	r := newTrustRig(t)
	r.outside.Write("prr/recipes/check.yaml", "{version: 1, name: check, inputs: {kind: {default: mark}}, steps: [{id: mark, command: {argv: ['./tools/{{ .inputs.kind }}.sh']}}]}")
	r.Write("tools/new.sh", says("new"))
	r.Write("tools/NEW.sh", says("new"))
	r.Write("tools/local.sh", says("local"))
	require.NoError(t, os.Symlink("local.sh", r.Path("tools/link.sh")))
	r.Write(".gitignore", "local.sh\nNEW.sh\n")
	r.Git("add", "-f", "tools/new.sh", "tools/link.sh")
	for kind, count := range map[string]int{"local": 0, "link": 1, "NEW": 1} {
		needs, err := r.caller().inputNeeds(t.Context(), r.request("").Recipe, map[string][]string{"kind": {kind}})
		require.NoError(t, err)
		assert.Len(t, needs, count, kind)
	}
}

func TestACallerPutsNoWordsToAPrivateRun(t *testing.T) {
	r := newTrustRig(t)
	r.Write(".gitignore", "notes.md\n")
	r.Write("notes.md", privateText)
	r.outside.Write("prr/recipes/check.yaml", recipeOf(stepAsking+`, {id: why, ask: {question: "Why?"}}`))
	request := r.request("")
	request.Target = Target{Words: []string{"notes.md"}}
	r.start(request)
	require.NoError(t, r.resume(r.caller(), "go", "yes"))
	assert.ErrorContains(t, r.resume(r.caller(), "why", "Quote it."), "only the user")
	assert.NoError(t, r.resume(r.project(), "why", "Quote it."))
}
