//go:build unix

package mcp

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/app"
	"example.com/prr/schema"
)

const touches = `version: 1
name: touches
steps:
  - {id: approve, ask: {question: "Go on?", choices: [go]}}
  - {id: touch, command: {argv: [touch, touched]}}
`

func TestCommandsAndWritesAreOffUnlessAllowed(t *testing.T) {
	w := newWorld(t)
	w.Write(".prr/recipes/touches.yaml", touches)
	w.trust()
	commands, writes := w.connect(app.Caller{Commands: true}), w.connect(app.Caller{Writes: true})
	run, answer := args{"recipe": "touches", "text": "A plan."}, args{"run": "last", "answer": "go"}

	assert.Contains(t, commands.refusal("run_review", args{"recipe": "dev-review", "text": "A task."}), "adding --allow-writes")
	assert.Contains(t, writes.refusal("run_review", run), "adding --allow-commands")
	assert.Equal(t, schema.Paused, commands.call("run_review", run).Outcome)
	assert.Contains(t, writes.refusal("resume_run", answer), "adding --allow-commands")
	assert.NoFileExists(t, w.Path("touched"))
	assert.Empty(t, w.calls())

	assert.Equal(t, schema.Passed, commands.call("resume_run", answer).Outcome)
	assert.FileExists(t, w.Path("touched"))
	assert.NotEmpty(t, writes.call("run_review", args{"recipe": "dev-review", "text": "A task.", "inputs": args{"plan_only": true}}).Run)
}

func TestACallerCannotGrantTrust(t *testing.T) {
	w := newWorld(t)
	w.Write(".prr/recipes/touches.yaml", touches)
	w.Write("loose.yaml", touches)
	w.Commit("Add recipes")
	c := w.connect(app.Caller{Commands: true, Writes: true})
	for _, recipe := range []string{"touches", ".prr/recipes/touches.yaml", "loose.yaml", w.Path("loose.yaml")} {
		assert.Contains(t, c.refusal("run_review", args{"recipe": recipe, "text": "A plan."}), "Only the user can trust it")
	}

	// On the command line in CI, the base's policy is trusted.
	t.Setenv("CI", "true")
	assert.Contains(t, c.refusal("run_review", args{"recipe": "touches", "base": "HEAD"}), "Start the server with --policy-ref")
	t.Setenv("CI", "")

	w.trust()
	assert.Equal(t, schema.Paused, c.call("run_review", args{"recipe": ".prr/recipes/touches.yaml", "text": "A plan."}).Outcome)
	assert.Contains(t, c.refusal("run_review", args{"recipe": "loose.yaml", "text": "A plan."}), "not trusted")
}

func TestTrustForOneRunIsNotLent(t *testing.T) {
	w := newWorld(t)
	w.Write(".prr/config.yaml", "providers:\n"+w.provider("ours"))
	once, err := w.project().UsePolicy(t.Context(), app.Policy{Trust: true}, app.Target{})
	require.NoError(t, err)
	recipe, err := once.Load("quick")
	require.NoError(t, err)
	config, err := once.Config()
	require.NoError(t, err)
	_, err = once.Start(t.Context(), app.Request{Recipe: recipe, Config: config, Target: app.Target{Words: []string{"Is it so?"}}}, app.UI{})
	require.NoError(t, err)

	c := w.connect(app.Caller{})
	assert.Contains(t, c.refusal("run_review", review(nil)), "not trusted")
	assert.Contains(t, c.refusal("refine_run", args{"run": "last", "question": "Why?"}), "not trusted")
}

func TestNoPathLeavesTheRepository(t *testing.T) {
	w := newWorld(t)
	w.control.Write("outside.yaml", "version: 1\nname: outside\nextends: review\n")
	w.Link("link.md", w.outside())
	w.Link("folder", w.control.Dir)
	w.Link("link.yaml", w.control.Path("outside.yaml"))
	w.Write(".gitignore", ".env\nprivate/\n")
	w.Write(".env", "A=b\n")
	w.Write("private/notes.md", "Private.\n")
	w.Link("env.md", ".env")
	up, err := filepath.Rel(w.Dir, w.outside())
	require.NoError(t, err)
	c := w.connect(app.Caller{})

	for want, paths := range map[string][]string{
		"leads out of":   {w.outside(), up, "..", "link.md", "folder", "folder/model.sh", "/dev/stdin"},
		"ignored by git": {".env", "env.md", ".git/config", "private/notes.md", "private", ".git", ".git/refs"},
		"no such file":   {"-"},
	} {
		for _, path := range paths {
			assert.Contains(t, c.refusal("run_review", review(args{"paths": []string{path}})), want, path)
		}
	}
	for _, recipe := range []string{w.control.Path("outside.yaml"), filepath.Join(filepath.Dir(up), "outside.yaml"), "link.yaml", "folder/outside.yaml"} {
		assert.Regexp(t, "outside /|escapes", c.refusal("run_review", review(args{"recipe": recipe})))
	}
	assert.Empty(t, w.calls())
}

func TestOutsideGit(t *testing.T) {
	w := newWorld(t)
	w.Repo = w.control.At("loose")
	w.Write("PLAN.md", "A plan.\n")
	w.Write(".keys/id", "HIDDEN\n")
	c := w.connect(app.Caller{})
	for _, path := range []string{".keys", ".keys/id"} {
		assert.Contains(t, c.refusal("run_review", review(args{"paths": []string{path}})), "hidden")
	}
	assert.True(t, c.call("run_review", review(args{"paths": []string{"."}})).Whole)
	assert.NotContains(t, w.control.Read("prompt-opening"), "HIDDEN")

	require.ErrorContains(t, Serve(t.Context(), &app.Project{Root: "/"}, nil, Options{}), "--dir")
}
