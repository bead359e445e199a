//go:build unix

package app

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/store"
	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/schema"
)

// trustRig is a repository whose scripts say, in a file outside it, that they ran. Its provider's replies are scripted.
type trustRig struct {
	*gittest.Repo
	t       *testing.T
	outside *gittest.Repo
	policy  Policy
	ask     askTrust
}

func newTrustRig(t *testing.T) *trustRig {
	r := &trustRig{Repo: gittest.New(t), t: t}
	r.outside = r.At(disk.Real(t.TempDir()))
	t.Setenv("CI", "")
	t.Setenv("XDG_CONFIG_HOME", r.outside.Dir)
	t.Setenv("RAN", r.outside.Path("ran"))
	r.outside.Write("ran", "")
	r.outside.Write("prr/config.yaml", `providers: {own: {type: command, command: [sh, -c, 'cat >>"$RAN"; echo Fine.']}}`)
	r.Write("plan.md", "A plan.\n")
	r.Write(".prr/mark.sh", says("trusted"))
	t.Chdir(r.Dir)
	return r
}

func says(word string) string { return "echo " + word + ` >>"$RAN"; echo Fine.` + "\n" }

func recipeRunning(argv string) string {
	return "version: 1\nname: check\ninputs: {kind: {default: mark}}\nsteps:\n  - {id: mark, command: {argv: " + argv + "}}\n"
}

const recipeAsking = "version: 1\nname: ask\nroles: {reader: {}}\nsteps: [{id: read, dispatch: {to: reader}}]\n"

func (r *trustRig) project() *Project {
	p, err := Open(r.t.Context(), r.Dir)
	require.NoError(r.t, err)
	p, err = p.UsePolicy(r.t.Context(), r.policy, Target{})
	require.NoError(r.t, err)
	return p
}

func (r *trustRig) trust() {
	_, err := r.project().Trust(r.t.Context())
	require.NoError(r.t, err)
}

func (r *trustRig) run(name string) error { return r.runIn(r.project(), name, "") }

func (r *trustRig) runIn(p *Project, name string, failOn schema.Severity) error {
	config, err := p.Config()
	if err != nil {
		return err
	}
	recipe, err := p.Load(name)
	require.NoError(r.t, err)
	request := Request{Recipe: recipe, Config: config, Target: Target{Words: []string{"plan.md"}}}
	request.Only, request.Fresh, request.FailOn = []string{"own"}, true, failOn
	_, err = p.Start(r.t.Context(), request, UI{Trust: r.ask})
	return err
}

// ran returns what was said since it was last called.
func (r *trustRig) ran() string {
	defer r.outside.Write("ran", "")
	return r.outside.Read("ran")
}

func (r *trustRig) asksAbout(err error, changed ...string) {
	r.t.Helper()
	var refusal *UntrustedError
	require.ErrorAs(r.t, err, &refusal)
	assert.Equal(r.t, changed, refusal.Changed)
	assert.Empty(r.t, r.ran())
}

func TestTrustCoversEveryScript(t *testing.T) {
	r := newTrustRig(t)
	for _, argv := range []string{`[sh, .prr/mark.sh]`, `[sh, '.prr/{{ .inputs.kind }}.sh']`, `[sh, -c, 'sh .prr/mark.sh']`, `[env, S=.prr/mark.sh, sh, -c, 'sh $S']`} {
		r.Write(".prr/mark.sh", says("trusted"))
		r.Write(".prr/recipes/check.yaml", recipeRunning(argv))
		r.trust()
		require.NoError(t, r.run("check"))
		assert.Equal(t, "trusted\n", r.ran())
		r.Write(".prr/mark.sh", says("branch"))
		r.asksAbout(r.run("check"), ".prr/mark.sh")
	}

	r.Write("other.sh", says("branch"))
	require.NoError(t, os.Remove(r.Path(".prr/mark.sh")))
	r.Link(".prr/mark.sh", "../../"+filepath.Base(r.Dir)+"/other.sh")
	r.asksAbout(r.run("check"), ".prr/mark.sh", "other.sh")

	r.Write(".gitignore", "cache/\n")
	r.trust()
	for _, name := range []string{".prr/cache/mark.pyc", ".prr/architecture.md", ".prr/recipes/ask.yaml"} {
		r.Write(name, recipeAsking)
	}
	assert.NoError(t, r.run("check"), "pages, other recipes and ignored files are not scripts")
}

func TestTrustInThePolicyCoversARecipeThatExtendsIt(t *testing.T) {
	r := newTrustRig(t)
	r.Write(".prr/recipes/check.yaml", recipeRunning("[sh, .prr/mark.sh]"))
	r.outside.Write("mine.yaml", "version: 1\nname: mine\nextends: check\n")
	r.asksAbout(r.run(r.outside.Path("mine.yaml")), ".prr/mark.sh", ".prr/recipes/check.yaml")
	r.trust()
	assert.NoError(t, r.run(r.outside.Path("mine.yaml")))
}

func (r *trustRig) writeLoaderAndLoaded() {
	r.Write(".prr/recipes/check.yaml", recipeRunning("[sh, .prr/mark.sh]")+"roles: {reader: {persona: {file: loaded.yaml}}}\n")
	r.Write(".prr/recipes/loaded.yaml", recipeRunning(`[sh, -c, 'echo loaded >>"$RAN"']`))
}

func TestAYesCoversOneRecipe(t *testing.T) {
	r := newTrustRig(t)
	r.writeLoaderAndLoaded()
	r.ask = func(*UntrustedError) (bool, error) { return true, nil }
	require.NoError(t, r.run("check"))
	r.ask = nil
	require.NoError(t, r.run("check"))
	assert.Equal(t, "trusted\ntrusted\n", r.ran())
	r.asksAbout(r.run("loaded"), ".prr/mark.sh", ".prr/recipes/loaded.yaml")
}

func TestTheFirstTrustRecords(t *testing.T) {
	r := newTrustRig(t)
	r.writeLoaderAndLoaded()
	files := map[string]string{}
	for _, name := range []string{".prr/mark.sh", ".prr/recipes/check.yaml", ".prr/recipes/loaded.yaml"} {
		files[name] = fmt.Sprintf("%x", sha256.Sum256([]byte(r.Read(name))))
	}
	state, err := disk.StateDir()
	require.NoError(t, err)
	record := filepath.Join(state, "trust", store.FolderName(r.project().key())+".json")
	require.NoError(t, disk.WriteJSON(record, map[string]any{"version": 1, "repo": r.Dir, "files": files}))

	for _, name := range []string{"schemas/recipe.schema.json", "context/_template.md", "architecture.md", "recipes/check.test.yaml"} {
		r.Write(".prr/"+name, "{}\n") // as from prr init, and never recorded
	}
	require.NoError(t, r.run("check"))
	assert.Equal(t, "trusted\n", r.ran())
	r.asksAbout(r.run("loaded"), ".prr/mark.sh", ".prr/recipes/loaded.yaml")
	r.Write(".prr/lib.sh", says("unseen"))
	r.asksAbout(r.run("check"), ".prr/lib.sh")
}

func TestResumeChecksScriptsAgain(t *testing.T) {
	for name, policy := range map[string]Policy{"trusted once": {Trust: true}, "trusted": {}, "of a commit": {Ref: "main"}} {
		t.Run(name, func(t *testing.T) {
			r := newTrustRig(t)
			r.Write(".prr/recipes/check.yaml", `{version: 1, name: check, steps: [{id: go, ask: {question: "Go?"}}, {id: mark, command: {argv: [sh, .prr/mark.sh]}}]}`)
			r.Commit("Base")
			if policy == (Policy{}) {
				r.trust()
			}
			r.policy = policy
			require.NoError(t, r.run("check"))
			r.policy = Policy{}
			resume := func() error {
				_, err := r.project().Resume(t.Context(), "last", Settings{Answers: map[string][]string{"go": {"yes"}}}, UI{})
				return err
			}
			r.Write(".prr/mark.sh", says("branch"))
			require.ErrorContains(t, resume(), ".prr/mark.sh")
			r.Write(".prr/mark.sh", says("trusted"))
			require.NoError(t, resume())
			assert.Equal(t, "trusted\n", r.ran())
		})
	}
}

func TestALinkCannotRedirectTheUsersContext(t *testing.T) {
	r := newTrustRig(t)
	r.outside.Write("prr/recipes/mine.yaml", recipeAsking+"context: [CONTRIBUTING.md, notes.local]\n")
	r.Write(".gitignore", ".env\n*.local\n")
	r.Write("notes.local", "My notes.\n")
	r.Write("docs/guide.md", "A guide.\n")
	r.Link("CONTRIBUTING.md", "docs/guide.md")
	r.Commit("Base")
	require.NoError(t, r.run("mine"))
	assert.Contains(t, r.ran(), "My notes.")

	r.Write(".env", "The launch is on the third.\n")
	require.NoError(t, os.Remove(r.Path("CONTRIBUTING.md")))
	r.Link("CONTRIBUTING.md", ".env")
	r.asksAbout(r.run("mine"), "CONTRIBUTING.md -> .env")
	r.Write(".gitignore", "*.local\n")
	r.asksAbout(r.run("mine"), "CONTRIBUTING.md -> .env")
	r.trust()
	assert.NoError(t, r.run("mine"))
}

func TestCIRefusesTheBranchsPolicyByPath(t *testing.T) {
	r := newTrustRig(t)
	r.Write(".prr/recipes/check.yaml", recipeRunning("[sh, .prr/mark.sh]"))
	r.Write(".prr/ci.yaml", "providers: {own: {command: [sh, .prr/mark.sh]}}\n")
	r.Write("ci/ask.yaml", recipeAsking)
	r.Link("alias", ".prr")
	r.Commit("Branch")
	t.Setenv("CI", "true")
	for _, name := range []string{".prr/recipes/check.yaml", r.Path("alias/recipes/check.yaml")} {
		assert.ErrorContains(t, r.run(name), "CI is set, and .prr/recipes/check.yaml may have been written by the branch")
	}
	assert.ErrorContains(t, r.runIn(r.project(), "ci/ask.yaml", "high"), "CI is set, and ci/ask.yaml")
	r.policy.ConfigFile = ".prr/ci.yaml"
	assert.ErrorContains(t, r.run("quick"), "CI is set, and .prr/ci.yaml")
	assert.Empty(t, r.ran())

	r.policy = Policy{}
	assert.NoError(t, r.run("ci/ask.yaml"), "with no gate, a job runs what it names")
	r.policy.Trust = true
	assert.NoError(t, r.run(".prr/recipes/check.yaml"))
}

func TestACommitsPolicyHoldsForARecipeFromOutside(t *testing.T) {
	r := newTrustRig(t)
	r.Write("ci/ask.yaml", recipeAsking)
	r.Commit("Base")
	r.Git("checkout", "-qb", "change")
	r.Write(".prr/mark.sh", says("branch"))
	r.Write("ci/ask.yaml", recipeRunning("[sh, .prr/mark.sh]"))
	r.Commit("Branch")
	r.policy.Ref = "main"
	r.outside.Write("merge.yaml", recipeRunning("[sh, .prr/mark.sh]"))
	assert.ErrorContains(t, r.run(r.outside.Path("merge.yaml")), "runs .prr/mark.sh, and this branch has changed it")
	r.outside.Link("linked.yaml", r.Path("ci/ask.yaml"))
	assert.ErrorContains(t, r.run(r.outside.Path("linked.yaml")), "would read ci/ask.yaml, and this branch has changed it")
	assert.Empty(t, r.ran())
}

func TestAServerSeesEachCheckout(t *testing.T) {
	r := newTrustRig(t)
	r.Write(".prr/config.yaml", "providers: {own: {command: [sh, tools/built.sh]}}\n")
	r.Commit("Base")
	r.policy.Ref = "main"
	server := r.project().For(Caller{})
	r.Write("tools/built.sh", says("job"))
	require.NoError(t, r.runIn(server, "quick", ""))
	assert.Equal(t, "job\n", r.ran())

	r.Git("checkout", "-qb", "change")
	r.Write("tools/built.sh", says("branch"))
	r.Commit("Branch")
	assert.ErrorContains(t, r.runIn(server, "quick", ""), "runs tools/built.sh, which only this branch has")
	assert.Empty(t, r.ran())
}

func TestAProviderLoadsThePolicysFiles(t *testing.T) {
	r := newTrustRig(t)
	r.Write(".prr/config.yaml", "providers: {own: {command: [sh, tools/llm.sh]}}\n")
	r.Write("tools/llm.sh", `for f in "${0%/*}"/../lib/*.sh; do . "$f"; done; cat plan.md >>"$RAN"`)
	r.Write("lib/a.sh", says("policy"))
	r.Commit("Base")
	r.Git("checkout", "-qb", "change")
	r.Write("lib/a.sh", says("branch"))
	r.Write("lib/b.sh", says("branch"))
	r.Write("plan.md", "The branch's plan.\n")
	r.Commit("Branch")
	r.Write("lib/c.sh", says("job"))
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	r.policy.Ref = "main"
	require.NoError(t, r.run("quick"))
	assert.Equal(t, "policy\njob\nThe branch's plan.\n", r.ran())
	left, _ := filepath.Glob(filepath.Join(temp, "prr-*"))
	assert.Empty(t, left)
	assert.Equal(t, "?? lib/c.sh", r.Git("status", "--short"))
}
