package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/internal/testkit/mockmodel"
)

// withOneKey returns a repository, and a way to run prr there with a loopback server as its only provider.
func withOneKey(t *testing.T, mock *mockmodel.Server, settings string) (*gittest.Repo, func(code int, args ...string) string) {
	repo, home, path := gittest.New(t), t.TempDir(), ownPath(t)
	repo.Write("greet.sh", "echo hi\n")
	repo.Write("old.sh", "echo old\n")
	repo.Commit("First")
	require.NoError(t, write(filepath.Join(home, ".config/prr/config.yaml"),
		fmt.Sprintf("providers: {lab: {type: anthropic, base-url: %q, model: scripted, api-key-env: LAB_KEY, %s}}", mock.URL+"/v1", settings)))
	return repo, func(code int, args ...string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), "prr", args...)
		cmd.Dir, cmd.Env = repo.Dir, []string{"HOME=" + home, "PATH=" + path, "GIT_CONFIG_NOSYSTEM=1", "LAB_KEY=" + labKey}
		out, err := cmd.CombinedOutput()
		require.Equal(t, code, cmd.ProcessState.ExitCode(), "%v\n%s", err, out)
		return string(out)
	}
}

// scriptedDeveloper reads greet.sh in every call, edits where it may, and approves only the edited file.
func scriptedDeveloper(req mockmodel.Request) mockmodel.Reply {
	switch {
	case req.Turn == 0:
		return mockmodel.Reply{Calls: []mockmodel.Call{{Name: "read_file", Args: `{"path":"greet.sh"}`}}}
	case slices.Contains(req.Tools, "edit_file") && req.Turn == 1:
		return mockmodel.Reply{Calls: []mockmodel.Call{
			{Name: "edit_file", Args: `{"path":"greet.sh","old_text":"hi","new_text":"hello"}`},
			{Name: "create_file", Args: `{"path":"docs/greet.md","content":"It greets.\n"}`},
			{Name: "delete_file", Args: `{"path":"old.sh"}`},
		}}
	case !strings.Contains(req.Body, `"json_schema"`):
		return mockmodel.Reply{Text: "Make greet.sh say hello."}
	case !strings.Contains(req.Results[0], "echo hello"):
		return mockmodel.Reply{Text: `{"findings": [{"title": "Too curt", "severity": "high", "file": "greet.sh", "quote": "echo hi"}]}`}
	case strings.Contains(req.Body, `"scope_creep":{`):
		return mockmodel.Reply{Text: `{"summary": "Checked.", "fields": {"verdict": "APPROVED", "confidence": 90}}`}
	}
	return mockmodel.Reply{Text: `{"findings": []}`}
}

func TestDevReviewOverHTTPAlone(t *testing.T) {
	repo, prr := withOneKey(t, mockmodel.StartStrict(t, mockmodel.Anthropic, scriptedDeveloper), "")
	assert.Contains(t, prr(0, "doctor"), "can ask for any file")
	assert.Regexp(t, `(?s)executor +lab +scripted +can read the repository.*Reading: lab can ask for any file of commit`, prr(0, "dev-review", "--dry-run", "Say hello"))

	out := prr(0, "dev-review", "--verify", "--worktree", "Say hello")
	assert.Contains(t, out, "compose: Composer read greet.sh:1-1")
	assert.Contains(t, out, "execute: Executor edited greet.sh")
	assert.Contains(t, out, "VERDICT: APPROVED")
	branch := strings.TrimSpace(prr(0, "show", "last", "--get", "branch"))
	assert.Equal(t, "A\tdocs/greet.md\nM\tgreet.sh\nD\told.sh", repo.Git("diff", "--name-status", "main", branch))
	assert.Equal(t, "echo hi\n", repo.Read("greet.sh"))
	assert.Contains(t, prr(0, "show", "last", "--format", "html"), "<small>read greet.sh:1-1</small>")
}

func TestToolsCanBeTurnedOff(t *testing.T) {
	mock := mockmodel.StartStrict(t, mockmodel.Anthropic, mockmodel.Script("A plan."))
	_, prr := withOneKey(t, mock, "tools: false")
	preview := prr(0, "dev-review", "--plan-only", "--dry-run", "Say hello")
	assert.Contains(t, preview, "sees only its prompt")
	assert.NotContains(t, preview, "Reading:")
	prr(0, "dev-review", "--plan-only", "--bounces", "0", "Say hello")
	assert.Empty(t, mock.Requests()[0].Tools)
	assert.Contains(t, prr(2, "dev-review", "Say hello"), "needs a provider with write access")
}

func TestPickedFindingsAreFixedOverHTTPAlone(t *testing.T) {
	repo, prr := withOneKey(t, mockmodel.StartStrict(t, mockmodel.Anthropic, scriptedDeveloper), "")
	repo.Write("review.yaml", "version: 1\nname: look\nroles: {ann: {}}\nsteps: [{id: look, dispatch: {to: ann, reply: findings}}]\n")
	assert.Contains(t, prr(0, "run", "./review.yaml", "greet.sh"), "Too curt")
	prr(0, "pick", "last", "--keep", "1", "--as", "changes", "--yes")
	assert.Equal(t, "echo hello\n", repo.Read("greet.sh"))
	assert.Equal(t, "First", repo.Git("log", "--all", "--format=%s"))
}
