//go:build unix

package app

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/app/trust"
	"example.com/prr/internal/policy"
	"example.com/prr/providers"
)

// commandErr returns what a commit's policy says to a provider's command in one of the configs.
func (r *trustRig) commandErr(command string, own bool) error {
	p, file := r.project(), policy.ConfigFile
	if own {
		file = r.outside.Path("prr/config.yaml")
	}
	layer, err := policy.ParseConfig(file, []byte("providers: {own: {type: command, command: "+command+"}}"))
	require.NoError(r.t, err)
	_, err = p.authorize(r.t.Context(), p.configNeeds(&Config{layers: []policy.Layer{layer}}), nil, nil)
	return err
}

func TestWhatAProvidersCommandReaches(t *testing.T) {
	r := newTrustRig(t)
	changed := []string{".prr/llm.js", "short/llm.js", "top.js", "ci tools/llm.py", "at/llm@2.js", "models/user.py", "docs/guide.md", "bin/setup", "json.py", "tools/json.py", "dotted/llm.cli.js"}
	for _, name := range append([]string{"tools/llm.py", "llm.py", "empty/.keep"}, changed...) {
		r.Write(name, "base\n")
	}
	r.Commit("Base")
	r.Git("checkout", "-qb", "change")
	for _, name := range changed {
		r.Write(name, "branch\n")
	}
	r.Commit("Branch")
	r.policy.Ref = "main"
	assert.ErrorContains(t, r.commandErr(`[node, .prr/llm]`, false), "runs .prr/llm.js")
	r.Git("checkout", "main", "--", ".prr")

	home := os.Getenv("HOME")
	t.Setenv("HOME", r.Dir)
	for command, want := range map[string]string{
		`[node, short/llm]`:                         "runs short/llm.js",
		`[runner, ./models]`:                        "runs models/user.py",
		`[sh, -c, "python3 'ci tools/llm.py'"]`:     "runs ci tools/llm.py",
		`[sh, -c, 'python3 ci\ tools/llm.py']`:      "runs ci tools/llm.py",
		`[sh, -c, "node at/llm@2.js"]`:              "runs at/llm@2.js",
		`[node, dotted/llm.cli]`:                    "runs dotted/llm.cli.js",
		`[sh, -c, 'node "${UNSET:-short/llm.js}"']`: "runs short/llm.js",
		`[sh, -c, 'node short/l$PRR_ROLE.js']`:      "runs short/llm.js",
		`[sh, -c, 'node short/ll?.js']`:             "runs short/llm.js",
		`[sh, -c, 'node ~/short/llm.js']`:           "runs short/llm.js",
		"[sh, -c, 'node `pwd`/short/llm.js']":       "runs short/llm.js",
		`[sh, -c, 'node $(pwd)/short/llm']`:         "runs short/llm.js",
		`[cmd, /c, '%CD%/short/llm.js']`:            "runs short/llm.js",
		`[sh, -c, 'cd short && ./llm.js']`:          "runs short/llm.js",
		`[sh, -c, 'cd empty && node ../top.js']`:    "runs top.js",
		`[sh, -c, 'echo $(node $PWD/top.js)']`:      "runs top.js",
		`[sh, -c, 'node "$1"', sh, top.js]`:         "runs top.js",
	} {
		for _, own := range []bool{true, false} {
			assert.ErrorContains(t, r.commandErr(command, own), want, command)
		}
	}
	t.Setenv("HOME", home)
	for _, command := range []string{`[sh, -c, 'node "$(pick)"']`, `[sh, -c, 'python3 "$1"', sh, /opt/llm.py]`} {
		assert.NoError(t, r.commandErr(command, false), command)
	}
	for _, command := range []string{
		`[deno, run, --allow-read=., /opt/llm.ts]`, `[python3, -u, /opt/llm.py, .]`, `[sh, -c, 'llm --role "$PRR_ROLE" --key $(pass key) "$@"']`,
		`[gh, models, run, small]`, `[llm, --system, "Read the docs first"]`, `[llm, --cwd, .]`, `[sh, -c, 'PATH=$HOME/bin llm']`,
		`[sh, -c, '. ~/.profile; llm']`, `[python3, /opt/llm.py, docs, .]`,
	} {
		assert.NoError(t, r.commandErr(command, true), command)
	}

	assert.NoError(t, r.commandErr(`[python3, tools/llm.py]`, false), "it runs from a copy")
	assert.NoError(t, r.commandErr(`[python3, tools/llm.py, --repo, .]`, false), "the script reads the repository")
	assert.ErrorContains(t, r.commandErr(`[sh, -c, "python3 tools/llm.py"]`, false), "runs tools/json.py")
	assert.ErrorContains(t, r.commandErr(`[sh, -c, "python3 llm.py"]`, false), "runs json.py")
	assert.ErrorContains(t, r.commandErr(`[node, .]`, false), "names the whole repository")
	assert.ErrorContains(t, r.commandErr(`[python3, -u, models]`, false), "runs models/user.py")

	r.Write("made.py", "by the job\n")
	// What is not checked is said. A bar parts the arguments.
	for command, want := range map[string]string{
		"sh|-c|node $WORKSPACE": `"sh" can load`, `wrap|node "$(pick)"`: "shell line",
		"wrap|node .": "shell line", `C:\nodejs\node.exe|.`: `"." may name`,
		"sh|-c|julia tools/llm.py": "load", "node|top": "load", "python3|-u|models": "load", "sh|-c|cd tools && make": "load",
		"python3|tools/llm.py": "", "tools/llm.py": "", "sh|-c|node .prr/llm.js": "load", "llm|--model|small|": "", "models": "",
		"python3|" + r.Path("tools/llm.py"): "", "python3|made.py": "load",
	} {
		p := r.project()
		warning := p.commit().Warning(trust.Command{Argv: strings.Split(command, "|"), Copied: true}, p.Files)
		assert.Contains(t, warning, want, command)
		assert.Equal(t, want == "", warning == "", command)
	}
}

func TestAProvidersCLIRunsInPlace(t *testing.T) {
	r := newTrustRig(t)
	r.Write(".prr/config.yaml", "providers: {claude: {command: [node, tools/wrap.js]}}\n")
	r.Write("tools/wrap.js", "base\n")
	r.Commit("Base")
	r.Git("checkout", "-qb", "change")
	r.policy.Ref = "main"
	require.NoError(t, r.run("quick"))
	assert.Contains(t, strings.Join(r.last().Warnings, "\n"), "may run the branch's code")
	r.Write("tools/lib.js", "branch\n")
	r.Commit("Branch")
	assert.ErrorContains(t, r.run("quick"), "runs tools/lib.js")
}

func TestAProgramThatAnInputNames(t *testing.T) {
	r := newTrustRig(t)
	recipe := "{version: 1, name: %s, inputs: {tool: {default: tools/check.sh}}, steps: [{id: mark, command: {argv: ['%s']}}]}"
	r.Write(".prr/recipes/check.yaml", fmt.Sprintf(recipe, "check", "{{ .inputs.tool }}"))
	r.Write(".prr/recipes/choose.yaml", fmt.Sprintf(recipe, "choose", "{{ if .inputs.tool }}tools/check.sh{{ end }}"))
	r.Write("tools/check.sh", "#!/bin/sh\n"+says("trusted"))
	require.NoError(t, os.Chmod(r.Path("tools/check.sh"), 0o755))
	r.Commit("Base")
	r.trust()
	r.Git("checkout", "-qb", "change")
	r.policy.Ref = "main"
	require.NoError(t, r.run("check"))
	assert.Equal(t, "trusted\n", r.ran())
	require.NoError(t, r.run("choose"))
	assert.Equal(t, "trusted\n", r.ran())
	assert.Contains(t, r.last().Warnings[0], "cannot tell which program")
	r.Write("tools/check.sh", "#!/bin/sh\n"+says("branch"))
	r.Commit("Branch")
	assert.ErrorContains(t, r.run("check"), "runs tools/check.sh")
	assert.ErrorContains(t, r.run("choose"), "runs tools/check.sh")
	r.policy.Ref = ""
	r.asksAbout(r.run("check"), "tools/check.sh")
	r.asksAbout(r.run("choose"), "tools/check.sh")
}

func TestAChosenProgramInAStepsDir(t *testing.T) {
	r := newTrustRig(t)
	r.Write(".prr/recipes/check.yaml", recipeRunning("['{{ if .inputs.kind }}../check.sh{{ else }}./full.sh{{ end }}'], dir: svc"))
	r.Write("svc/handler.go", "base\n")
	r.Write("check.sh", "base\n")
	r.trust()
	r.Write("svc/handler.go", "branch\n")
	r.Write("check.sh", "branch\n")
	r.asksAbout(r.run("check"), "check.sh")
}

func TestTrustingAgainForgetsARemovedScript(t *testing.T) {
	r := newTrustRig(t)
	r.Write(".prr/recipes/check.yaml", recipeRunning("[sh, .prr/mark.sh]"))
	r.Write(".prr/hook.sh", "harm\n")
	r.trust()
	require.NoError(t, os.Remove(r.Path(".prr/hook.sh")))
	r.trust()
	r.Write(".prr/hook.sh", "harm\n")
	r.asksAbout(r.run("check"), ".prr/hook.sh")
}

func TestTheCopyHasThePolicysWorkspacePackages(t *testing.T) {
	r := newTrustRig(t)
	r.Write(".gitignore", "node_modules\n")
	r.Write(".prr/config.yaml", "providers: {own: {command: [./llm.sh]}}\n")
	r.Write("llm.sh", "#!/bin/sh\n"+`for p in other @org/lib; do . "$(dirname "$0")/node_modules/$p/main.sh"; done`)
	r.Write("packages/lib/main.sh", says("policy"))
	r.Commit("Base")
	r.Git("checkout", "-qb", "change")
	r.Write("packages/lib/main.sh", says("branch"))
	r.Commit("Branch")
	r.Write("node_modules/other/main.sh", says("installed"))
	require.NoError(t, os.Mkdir(r.Path("node_modules/@org"), 0o755))
	r.Link("node_modules/@org/lib", "../../packages/lib")
	require.NoError(t, os.Chmod(r.Path("llm.sh"), 0o755), "only the job makes it executable")
	r.policy.Ref = "main"
	require.NoError(t, r.run("quick"))
	assert.Equal(t, "installed\npolicy\n", r.ran())

	r.Git("mv", "packages/lib", "packages/lib-node_modules")
	require.NoError(t, os.Remove(r.Path("node_modules/@org/lib")))
	r.Link("node_modules/@org/lib", "../../packages/lib-node_modules")
	_ = r.run("quick") // the policy has no such package
	assert.NotContains(t, r.ran(), "branch")
}

func TestATrialUnderACommitsPolicyMovesFolders(t *testing.T) {
	r := newTrustRig(t)
	r.Write(".prr/config.yaml", "providers: {own: {command: [node, ./tools/llm]}}\n")
	r.Write("tools/llm/index.js", "\n")
	r.Commit("Base")
	r.policy.Ref = "main"
	p := r.project()
	config, err := p.Config()
	require.NoError(t, err)
	recipe, err := p.Load("quick")
	require.NoError(t, err)
	_, config, err = p.workplace(Request{Recipe: recipe, Config: config, Trial: &Trial{Checkout: p.Repo}})
	require.NoError(t, err)
	assert.Equal(t, []string{"node", r.Path("tools/llm")}, config.Providers[0].Command)
}

func TestAScriptWithNoExtensionRunsFromTheCopy(t *testing.T) {
	r := newTrustRig(t)
	r.Write(".prr/config.yaml", "providers: {own: {command: [sh, ./review]}}\n")
	r.Write("review", `. "$(dirname "$0")/lib.sh"`)
	r.Write("lib.sh", says("policy"))
	r.Commit("Base")
	r.Git("checkout", "-qb", "change")
	r.Write("lib.sh", says("branch"))
	r.Commit("Branch")
	r.policy.Ref = "main"
	require.NoError(t, r.run("quick"))
	assert.Equal(t, "policy\n", r.ran())
}

func TestTheUsersStepNeedsNoScriptOfThePolicy(t *testing.T) {
	r := newTrustRig(t)
	r.Commit("Base")
	r.Git("checkout", "-qb", "change")
	r.Write(".prr/mark.sh", says("branch"))
	r.Commit("Branch")
	r.policy.Ref = "main"
	r.outside.Write("prr/recipes/check.yaml", recipeRunning("[git, diff, --check]"))
	assert.NoError(t, r.run("check"))
	for _, argv := range []string{`[sh, -c, 'cd .prr && sh mark.sh']`, `[sh, '{{ .inputs.kind }}']`} {
		r.outside.Write("prr/recipes/check.yaml", recipeRunning(argv))
		assert.ErrorContains(t, r.run("check"), "runs .prr/mark.sh", argv)
	}
}

func TestABranchCannotSendAnUntrackedFile(t *testing.T) {
	r := newTrustRig(t)
	r.Write(".gitignore", "keys.env\n")
	r.Write(".prr/recipes/ask.yaml", recipeAsking+"context: [.env, .prr/keys.env]\n")
	r.Commit("A branch that no longer ignores .env")
	r.Write(".env", "The launch is on the third.\n")
	r.Write(".prr/keys.env", "The launch is on the third.\n")
	r.asksAbout(r.run("ask"), ".prr/recipes/ask.yaml", ".prr/recipes/ask.yaml -> .env", ".prr/recipes/ask.yaml -> .prr/keys.env")
}

func TestWhatOnlyTheUserWroteNeedsNoTrust(t *testing.T) {
	r := newTrustRig(t)
	r.Write("notes/mine.md", "My notes.\n")
	r.Link("NOTES.md", "notes/mine.md")
	r.outside.Write("mine.yaml", recipeAsking+"context: [NOTES.md]\n")
	r.Write(".prr/recipes/ask.yaml", recipeAsking+"context: [notes/mine.md]\n")
	for _, recipe := range []string{r.outside.Path("mine.yaml"), "ask"} {
		assert.NoError(t, r.run(recipe))
		assert.Contains(t, r.ran(), "My notes.")
	}
}

func TestContextIsSentAsGitWouldCommitIt(t *testing.T) {
	r := newTrustRig(t)
	r.Git("config", "filter.hide.clean", "sed s/third/hidden/")
	r.Git("config", "filter.crypt.clean", `tr a-z '\000'`)
	r.Write(".gitattributes", "docs/* filter=hide\nprod.md filter=crypt\n")
	r.Write("docs/keys.md", "The launch is on the third.\n")
	r.Write(".prr/context/prod.md", "The party is on the third.\n")
	r.Write(".prr/recipes/ask.yaml", "version: 1\nname: ask\nroles: {reader: {persona: {file: ../context/prod.md}}}\nsteps: [{id: read, dispatch: {to: reader}}]\n")
	r.Commit("Base")
	r.outside.Write("mine.yaml", recipeAsking+"context: [docs/*.md]\n")
	require.NoError(t, r.run(r.outside.Path("mine.yaml")))
	prompt := r.ran()
	assert.Contains(t, prompt, "The launch is on the hidden.")
	assert.NotContains(t, prompt, "third")
	r.asksAbout(r.run("ask"), ".prr/context/prod.md", ".prr/recipes/ask.yaml", ".prr/recipes/ask.yaml -> .prr/context/prod.md")
}

func TestCIRefusesAUsersConfigThatGitTracks(t *testing.T) {
	r := newTrustRig(t)
	r.Write("home/prr/config.yaml", "providers: {own: {type: command, command: [sh, .prr/mark.sh]}}\n")
	r.Commit("Branch")
	t.Setenv("CI", "true")
	t.Setenv("XDG_CONFIG_HOME", r.Path("home"))
	assert.ErrorContains(t, r.runIn(r.project(), "quick", "high"), "CI is set, and home/prr/config.yaml")
	assert.Empty(t, r.ran())
}

func TestATrialMovesOnlyPaths(t *testing.T) {
	r := newTrustRig(t)
	r.Write("run", "A script of the project.\n")
	r.Write("tools/llm/index.js", "\n")
	r.outside.Write("prr/config.yaml", "providers: {own: {type: command, command: [llm, run, ./tools/llm, ./]}}")
	config, err := r.project().Config()
	require.NoError(t, err)
	config, err = config.withScriptsFrom(r.Dir)
	require.NoError(t, err)
	assert.Equal(t, []string{"llm", "run", r.Path("tools/llm"), "./"}, config.Providers[0].Command)
}

func TestAPolicyInASubmoduleIsNotTakenForNone(t *testing.T) {
	for folder, refused := range map[string]bool{".prr": true, ".prr/recipes": true, ".prr/tools": false} {
		t.Run(folder, func(t *testing.T) {
			r := newTrustRig(t)
			id := r.Commit("Base")
			r.Git("rm", "-rq", ".prr")
			r.Git("update-index", "--add", "--cacheinfo", "160000,"+id+","+folder)
			r.Git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "Share the policy")
			r.policy.Ref = "main"
			if !refused {
				assert.NoError(t, r.run("quick"))
				return
			}
			p, err := Open(t.Context(), r.Dir)
			require.NoError(t, err)
			_, err = p.UsePolicy(t.Context(), r.policy, Target{})
			assert.ErrorContains(t, err, "read the policy of main: cannot read the submodule "+folder)
		})
	}
}

func TestRevokingTrustReachesStoredRuns(t *testing.T) {
	r := newTrustRig(t)
	r.Write(".prr/recipes/check.yaml", `{version: 1, name: check, steps: [{id: go, ask: {question: "Go?"}}, {id: mark, command: {argv: [sh, .prr/mark.sh]}}]}`)
	resume := func() error {
		_, err := r.project().Resume(t.Context(), "last", Settings{Answers: map[string][]string{"go": {"yes"}}}, UI{})
		return err
	}
	r.trust()
	require.NoError(t, r.run("check"))
	require.NoError(t, r.project().Distrust())
	r.asksAbout(resume(), ".prr/mark.sh", ".prr/recipes/check.yaml")
	r.trust()
	require.NoError(t, resume())
	assert.Equal(t, "trusted\n", r.ran())

	require.NoError(t, r.project().Distrust())
	r.policy.Trust = true
	require.NoError(t, r.run("check"))
	r.policy.Trust = false
	require.NoError(t, resume(), "this run was trusted after the revocation")
	assert.Equal(t, "trusted\n", r.ran())
}

func TestACallerFetchesNoRepository(t *testing.T) {
	r := newTrustRig(t)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	r.Write("pack.yaml", recipeAsking)
	r.Write(".prr/recipes/pinned.yaml", "extends: {git: '"+r.Dir+"', commit: "+r.Commit("Add a pack")+", path: pack.yaml}")
	_, err := r.project().For(Caller{}).Load("pinned")
	require.ErrorContains(t, err, "needs the user's trust")
	_, err = r.project().Trust(t.Context())
	require.NoError(t, err)
	_, err = r.project().For(Caller{}).Load("pinned")
	assert.NoError(t, err)
}

// answerOf returns what a provider says when it is started in a folder.
func answerOf(t *testing.T, config *Config, name, dir string) (string, error) {
	spec := config.Specs[slices.IndexFunc(config.Specs, func(spec providers.Spec) bool { return spec.Name == name })]
	reply, err := spec.Provider.Complete(t.Context(), providers.Request{Dir: dir})
	return strings.TrimSpace(reply.Text), err
}

func TestATrialRunsAQuotedScriptFromTheCopy(t *testing.T) {
	r := newTrustRig(t)
	r.Write(".prr/config.yaml", "providers: {mine: {type: command, command: [sh, -c, 'tools/llm(1).sh']}}\n")
	r.Write("tools/llm(1).sh", "#!/bin/sh\n"+`cat "$(dirname "$0")/lib"`)
	require.NoError(t, os.Chmod(r.Path("tools/llm(1).sh"), 0o755))
	r.Write("tools/lib", "policy\n")
	r.Commit("Base")
	r.Git("checkout", "-qb", "change")
	r.Write("tools/lib", "branch\n")
	r.Commit("Branch")
	r.policy.Ref = "main"
	config, err := r.project().Config()
	require.NoError(t, err)
	config, err = config.forTrials()
	require.NoError(t, err)
	said, err := answerOf(t, config, "mine", r.outside.Dir)
	require.NoError(t, err)
	assert.Equal(t, "policy", said)
}

func TestProgramsComeFromTheProjectsOwnWorktree(t *testing.T) {
	r := newTrustRig(t)
	r.Write(".prr/config.yaml", `providers: {mine: {type: command, command: [.prr/llm.sh]}, gone: {type: command, command: [.prr/gone.sh]},
  api: {type: openai, model: small, base-url: "http://127.0.0.1:1", api-key-command: [sh, -c, 'sh .prr/mark.sh; exit 1']}}`)
	r.Commit("Base")
	r.Git("worktree", "add", "-q", "--detach", r.outside.Path("other"))
	for name, word := range map[string]string{r.Path(".prr/llm.sh"): "trusted", r.outside.Path("other/.prr/llm.sh"): "branch", r.outside.Path("other/.prr/gone.sh"): "branch"} {
		require.NoError(t, os.WriteFile(name, []byte("#!/bin/sh\n"+says(word)), 0o755))
	}
	r.outside.Write("other/.prr/mark.sh", says("branch"))
	t.Chdir(r.outside.Path("other"))
	config, err := r.project().Config()
	require.NoError(t, err)
	for name, want := range map[string]string{"mine": "trusted\n", "api": "trusted\n", "gone": ""} {
		_, err := answerOf(t, config, name, r.Dir)
		assert.Equal(t, name == "mine", err == nil, name)
		assert.Equal(t, want, r.ran(), name)
	}
}
