//go:build unix

package mcp

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/app"
)

// runAsUser starts a run as the command line does.
func (w *world) runAsUser(policy app.Policy, name, subject string) {
	project, err := w.project().UsePolicy(w.t.Context(), policy, app.Target{})
	require.NoError(w.t, err)
	recipe, err := project.Load(name)
	require.NoError(w.t, err)
	config, err := project.Config()
	require.NoError(w.t, err)
	_, err = project.Start(w.t.Context(), app.Request{Recipe: recipe, Config: config, Target: app.Target{Words: []string{subject}}}, app.UI{})
	require.NoError(w.t, err)
}

func TestNoMistakeQuotesAPrivateFile(t *testing.T) {
	w := newWorld(t)
	w.Write(".gitignore", ".env\nmine.yaml\n")
	w.Write(".env", "otter-lantern\n")
	w.Write("mine.yaml", "version: 1\nname: mine\nextends: review\n")
	w.Write(".prr/recipes/child.yaml", "version: 1\nname: child\nextends: ../../.env\n")
	w.Link(".prr/recipes/linked.yaml", "../../.env")
	c := w.connect(app.Caller{})
	for _, recipe := range []string{"./.env", "child", "linked"} {
		assert.NotContains(t, c.refusal("run_review", review(args{"recipe": recipe})), "otter", recipe)
	}
	list, _ := decode[recipeList](c, "list_recipes", nil)
	assert.NotContains(t, list.text(), "otter")
	w.Link(".prr/config.yaml", "../.env")
	assert.NotContains(t, c.refusal("list_recipes", nil), "otter")
}

func TestAPrivateSubjectIsNotLent(t *testing.T) {
	w := newWorld(t)
	w.Write(".gitignore", "notes.md\n")
	w.Write("notes.md", "Private.\n")
	c, question := w.connect(app.Caller{}), args{"run": "last", "question": "Quote it."}
	for _, file := range []string{w.outside(), "notes.md"} {
		w.runAsUser(app.Policy{}, "review", file)
		assert.Contains(t, c.refusal("refine_run", question), "only the user can refine")
	}
	require.NoError(t, os.Remove(w.Path("notes.md")))
	assert.Contains(t, c.refusal("refine_run", question), "notes.md")
	w.runAsUser(app.Policy{}, "review", "PLAN.md")
	assert.False(t, c.call("refine_run", question).failure)
}

func TestAPolicyRefForOneRunIsNotLent(t *testing.T) {
	w := newWorld(t)
	w.Write(".prr/recipes/touches.yaml", touches)
	w.Commit("Add a recipe")
	w.runAsUser(app.Policy{Ref: "HEAD"}, "touches", "PLAN.md")
	c, answer := w.connect(app.Caller{Commands: true}), args{"run": "last", "answer": "go"}
	assert.Contains(t, c.refusal("resume_run", answer), "not trusted")
	w.trust()
	c.call("resume_run", answer)
	assert.FileExists(t, w.Path("touched"))

	w.Write(".prr/config.yaml", "providers:\n"+w.provider("ours"))
	w.Commit("Add a provider")
	w.runAsUser(app.Policy{Ref: "HEAD"}, "review", "PLAN.md")
	assert.Contains(t, c.refusal("refine_run", args{"run": "last", "question": "Why?"}), "not trusted")
}

func TestAProgramThatAnInputNamesNeedsTrust(t *testing.T) {
	w := newWorld(t)
	w.control.Write(".config/prr/recipes/lint.yaml", `version: 1
name: lint
inputs: {tool: {default: cat}, file: {default: /dev/null}}
steps: [{id: lint, command: {argv: ["{{ .inputs.tool }}", "{{ .inputs.file }}"]}}]
`)
	w.Write("branch.sh", "touch touched\n")
	w.Write(".prr/ours.sh", "touch touched\n")
	w.Commit("Add scripts")
	c := w.connect(app.Caller{Commands: true})
	lint := func(tool, file string) args {
		return review(args{"recipe": "lint", "inputs": args{"tool": tool, "file": file}})
	}
	assert.Contains(t, c.refusal("run_review", lint("./branch.sh", "PLAN.md")), "an input names branch.sh")
	assert.Contains(t, c.refusal("run_review", lint("sh", ".prr/ours.sh")), "an input names .prr/ours.sh")
	assert.False(t, c.call("run_review", lint("cat", "PLAN.md")).failure)
}

func TestTheCacheIsCheckedOnEachRequest(t *testing.T) {
	w := newWorld(t)
	t.Setenv("CI", "true")
	t.Setenv("XDG_CACHE_HOME", w.Path("cache"))
	c := w.connect(app.Caller{})
	w.Write("cache/prr/reply", "Planted.\n")
	w.Commit("Fill the cache")
	assert.Contains(t, c.refusal("run_review", review(nil)), "could supply prr's cache")
}

func TestALaterCheckoutSuppliesNoRun(t *testing.T) {
	w := newWorld(t)
	t.Setenv("CI", "true")
	t.Setenv("XDG_STATE_HOME", w.Path("state"))
	c := w.connect(app.Caller{})
	w.Write("state/prr/repos/index", "forged\n")
	w.Commit("Branch")
	for _, tool := range []string{"get_run", "stop_run", "resume_run"} {
		assert.Contains(t, c.refusal(tool, args{"run": "last"}), "git tracks", tool)
	}
	assert.Contains(t, c.refusal("refine_run", args{"run": "last", "question": "Why?"}), "git tracks")
}

func TestNoRefusalQuotesAPrivateFile(t *testing.T) {
	const env = "{file: ../../.env, literal: true}"
	for name, text := range map[string]string{
		"input":       "steps: [{id: a, command: {argv: [cat], stdin: " + env + "}}]",
		"argument":    "steps: [{id: a, command: {argv: [cat, " + env + "]}}]",
		"mistake":     "steps: [{id: a, command: {argv: [/bin/echo -n, " + env + "]}}]",
		"broken base": "extends: ../../private/broken.yaml",
		"base":        "extends: ../../private/base.yaml",
		"overlooked":  "extends: ../../settings.yaml",
		"persona":     "extends: review\nroles: {judge: {persona: {file: ../../settings.yaml}}}",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.Write(".gitignore", ".env\nprivate/\n")
			w.overlook("settings.yaml", "otter: lantern\n")
			w.Write(".env", "./otter-lantern\n")
			w.Write("private/base.yaml", "version: 1\nname: base\nextends: review\ndescription: otter\n")
			w.Write("private/broken.yaml", w.Read("private/base.yaml")+"mistake: true\n")
			w.Write(".prr/recipes/x.yaml", "version: 1\nname: x\n"+text+"\n")
			w.Commit("Branch")
			for _, allow := range []app.Caller{{}, {Commands: true}} {
				c := w.connect(allow)
				assert.NotContains(t, c.refusal("run_review", args{"recipe": "x", "text": "A plan."}), "otter")
				list, _ := decode[recipeList](c, "list_recipes", nil)
				assert.NotContains(t, list.text(), "otter")
			}
		})
	}
}

func TestATrustedRecipeMayReadAPrivateFile(t *testing.T) {
	w := newWorld(t)
	w.Write(".gitignore", ".env\n")
	w.Write(".env", "otter-lantern\n")
	w.Write(".prr/recipes/x.yaml", strings.Replace(touches, "argv: [touch, touched]", "argv: [cat], stdin: {file: ../../.env}", 1))
	w.Commit("Add a recipe")
	w.trust()
	c, answer := w.connect(app.Caller{Commands: true}), args{"run": "last", "answer": "go"}
	require.NotNil(t, c.call("run_review", args{"recipe": "x", "text": "A plan."}).Question)
	assert.NotContains(t, w.connect(app.Caller{}).refusal("resume_run", answer), "otter")
	require.NoError(t, w.project().Distrust())
	assert.NotContains(t, c.refusal("resume_run", answer), "otter")
}

// overlook commits a file, and gives it an edit that git is told to overlook.
func (w *world) overlook(file, text string) {
	w.Write(file, "shared: true\n")
	w.Commit("Add " + file)
	w.Git("update-index", "--skip-worktree", file)
	w.Write(file, text)
}

func TestOverlookedEditsAreNotLent(t *testing.T) {
	w := newWorld(t)
	w.overlook("settings.yaml", "otter: lantern\n")
	c, question := w.connect(app.Caller{}), args{"run": "last", "question": "Quote it."}
	assert.NotContains(t, c.refusal("run_review", review(args{"recipe": "settings.yaml"})), "otter")
	c.call("run_review", review(args{"paths": []string{"settings.yaml"}}))
	assert.False(t, c.call("refine_run", question).failure, "that run has git's version")
	w.runAsUser(app.Policy{}, "review", "settings.yaml")
	assert.Contains(t, c.refusal("refine_run", question), "only the user can refine")
	w.Write("settings.yaml", "shared: true\n")
	w.runAsUser(app.Policy{}, "review", "settings.yaml")
	assert.False(t, c.call("refine_run", question).failure, "it has no edits")
}

func TestAPrivatePatchIsNotLent(t *testing.T) {
	w := newWorld(t)
	const patch = "--- a/PLAN.md\n+++ b/PLAN.md\n@@ -1 +1 @@\n-Old.\n+New.\n"
	w.control.Write("a.patch", patch)
	w.Write("a.patch", patch)
	c, question := w.connect(app.Caller{}), args{"run": "last", "question": "Quote it."}
	w.runAsUser(app.Policy{}, "review", w.control.Path("a.patch"))
	assert.Contains(t, c.refusal("refine_run", question), "only the user can refine")
	w.runAsUser(app.Policy{}, "review", "a.patch")
	assert.False(t, c.call("refine_run", question).failure)
}

func TestTheTextToEditOfAPrivateRunIsNotShown(t *testing.T) {
	w := newWorld(t)
	w.Write(".gitignore", "notes.md\n")
	w.Write("notes.md", "Private.\n")
	w.control.Write(".config/prr/recipes/asks.yaml", `{version: 1, name: asks, steps: [{id: a, ask: {question: "Go on?", choices: [go, edit], edit: A draft}}]}`)
	w.runAsUser(app.Policy{}, "asks", "notes.md")
	assert.Empty(t, w.connect(app.Caller{}).call("get_run", args{"run": "last"}).Question.Edit)
}

func TestTheListOfRecipesIsScreened(t *testing.T) {
	w := newWorld(t)
	w.control.Write(".config/prr/recipes/db.yaml", "version: 1\nname: db\nextends: review\ninputs: {db: {default: 'postgres://app:"+"x7Kq92LmZp4w@db.internal/app'}}\n")
	list, _ := decode[recipeList](w.connect(app.Caller{}), "list_recipes", nil)
	assert.Contains(t, list.text(), "db.internal")
	assert.NotContains(t, list.text(), "x7Kq92LmZp4w")
}
