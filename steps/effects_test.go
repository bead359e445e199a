package steps_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/providers"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

func TestCommand(t *testing.T) {
	t.Setenv("STAND_IN_KEY", "a-key-of-a-provider")
	specs := (&model{}).Specs()
	specs[0].KeyEnv = []string{"STAND_IN_KEY"}
	result := run{Options: runner.Options{Providers: specs, Subject: schema.Subject{Text: "$(echo no); x"}}, Recipe: `
steps:
  - id: c
    command:
      argv: [sh, -c, 'printf "%s|%s|" "$1" "$STAND_IN_KEY"; cat; echo oops >&2; exit 3', sh, '{{ .subject.text }}']
      stdin: input
      allow-failure: true
outputs: {out: steps.c.stdout, err: steps.c.stderr, code: steps.c.exit_code}`}.Finished(t)
	assert.Equal(t, map[string]any{"out": "$(echo no); x||input", "err": "oops\n", "code": 3}, result.Outputs)
}

func TestACommandThatFailsEndsTheRun(t *testing.T) {
	for keys, want := range map[string]string{
		"argv: [sh, -c, 'echo oops; exit 1']":                     "oops",
		"argv: [no-such-program], allow-failure: true":            "no-such-program",
		"argv: [sleep, '60'], timeout: 50ms, allow-failure: true": "did not end within 50ms",
	} {
		result := run{Recipe: "steps: [{id: c, command: {" + keys + "}}]"}.Result(t)
		assert.Equal(t, schema.Incomplete, result.Outcome)
		assert.Contains(t, result.Reason, want)
	}
}

func TestExecuteCommitsOnItsOwnBranch(t *testing.T) {
	for _, dirty := range []bool{false, true} {
		repo := gittest.New(t)
		repo.Write("a.txt", "a\n")
		base := repo.Commit("start")
		if dirty {
			repo.Write("mine.txt", "unsaved\n")
		}
		m := &model{Answer: func(_ context.Context, r providers.Request) (string, error) {
			if r.Access == schema.AccessWrite {
				repo.At(r.Dir).Write("new.txt", "new\n")
			}
			return "", nil
		}}
		result := run{Model: m, Options: runner.Options{Dir: repo.Dir}, Session: runner.Session{WorktreeDir: t.TempDir() + "/tree"}, Recipe: cast + `
  - {id: first, execute: {by: ann}}
  - {id: again, execute: {by: ann}}
  - {id: look, dispatch: {to: ann}}
outputs: {changed: '[steps.first.changed, steps.again.changed]', files: steps.again.files, base: steps.again.base}`}.Finished(t)
		assert.Equal(t, map[string]any{"changed": []any{true, false}, "files": []any{"new.txt"}, "base": base}, result.Outputs)
		assert.Equal(t, dirty, result.Workspace.Worktree)
		assert.Equal(t, "new.txt", repo.Git("diff", "--name-only", "main", result.Workspace.Branch))
		assert.Equal(t, base, repo.Git("rev-parse", "main"))
		look := m.Requests("look")[0]
		assert.Equal(t, []any{result.Workspace.Dir, schema.AccessRead}, []any{look.Dir, look.Access})
	}
}
