package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"example.com/prr/internal/testkit/githubtest"
	"example.com/prr/internal/testkit/gittest"
)

const adminFinding = `{"findings": [{"title": "Everyone is an admin", "severity": "high", "file": "auth.go", "quote": "func Admin() {}"}]}`

// job is a CI job on a pull request that adds one line, which scripted reviewers object to.
type job struct {
	*testing.T
	github    *githubtest.Server
	repo      *gittest.Repo
	temp      string
	variables []string
}

func newJob(t *testing.T) *job {
	source, err := filepath.Abs("../..")
	require.NoError(t, err)
	prr, err := exec.LookPath("prr")
	require.NoError(t, err)
	j := &job{T: t, repo: gittest.New(t), temp: t.TempDir()}
	j.repo.Write(".prr/recipes/merge.yaml", "version: 1\nname: merge\nroles: {guard: {persona: Review.}}\nsteps: [{id: opening, dispatch: {to: guard, reply: findings}}]\n")
	j.repo.Write("auth.go", "package auth\n")
	j.repo.Commit("First")
	j.repo.Git("update-ref", "refs/remotes/origin/main", "HEAD")
	j.repo.Write("auth.go", "package auth\nfunc Admin() {}\n")
	j.repo.Commit("Let everyone in")
	j.github = githubtest.New(t, strings.TrimSpace(j.repo.Git("rev-parse", "HEAD")),
		githubtest.File{Name: "auth.go", Status: "modified", Patch: "@@ -1 +1,2 @@\n package auth\n+func Admin() {}"})
	require.NoError(t, write(filepath.Join(j.temp, ".config/prr/config.yaml"), scriptedConfig(source)))
	j.reply(adminFinding)
	j.variables = append(j.github.Env(), "CI=true", "GIT_CONFIG_NOSYSTEM=1", "HOME="+j.temp, "WORK="+j.temp, "RUNNER_TEMP="+j.temp,
		"GITHUB_STEP_SUMMARY="+filepath.Join(j.temp, "summary.md"), "PATH="+filepath.Dir(prr)+string(filepath.ListSeparator)+ownPath(t))
	return j
}

func (j *job) reply(text string) {
	require.NoError(j, write(filepath.Join(j.temp, "replies/opening"), text))
}

// step runs a step of the example workflow, which must exit with the code, and returns what it printed.
func (j *job) step(name string, code int) string {
	j.Helper()
	var workflow struct {
		Jobs map[string]struct {
			Steps []struct {
				Name, Run string
				Env       map[string]string
			}
		}
	}
	data, err := os.ReadFile("../../examples/ci/review.yml")
	require.NoError(j, err)
	require.NoError(j, yaml.Unmarshal(data, &workflow))
	for _, step := range workflow.Jobs["review"].Steps {
		if step.Name != name {
			continue
		}
		cmd := exec.CommandContext(j.Context(), "sh", "-ec", step.Run)
		cmd.Dir, cmd.Env = j.repo.Dir, append([]string{"BASE=" + strings.Replace(step.Env["BASE"], "${{ github.base_ref }}", "main", 1)}, j.variables...)
		out, err := cmd.CombinedOutput()
		require.Equal(j, code, cmd.ProcessState.ExitCode(), "%v\n%s", err, out)
		return string(out)
	}
	require.FailNow(j, "the workflow has no step named "+name)
	return ""
}

func (j *job) posted() (summaries, inline []githubtest.Comment) {
	j.github.Do(func() { summaries, inline = j.github.Comments, j.github.Inline })
	return summaries, inline
}

func TestTheExampleWorkflowGatesAndPostsOnce(t *testing.T) {
	j := newJob(t)
	assert.Contains(t, j.step("Review", 1), "::error file=auth.go,line=2")
	for _, name := range []string{"prr.sarif", "report.html", "summary.md"} {
		data, err := os.ReadFile(filepath.Join(j.temp, name))
		require.NoError(t, err)
		assert.Contains(t, string(data), "Everyone is an admin", name)
	}
	assert.Contains(t, j.step("Comment", 0), "Posted the summary and added 1 inline comment")

	j.step("Review", 1)
	assert.Contains(t, j.step("Comment", 0), "(0 new, 0 gone) and added 0 inline comments; 1 already there")
	summaries, inline := j.posted()
	require.Len(t, summaries, 1)
	require.Len(t, inline, 1)
	assert.Contains(t, summaries[0].Body, "Everyone is an admin")
	assert.Equal(t, []any{"auth.go", "RIGHT", 2}, []any{inline[0].Path, inline[0].Side, inline[0].Line})

	j.repo.Write("auth.go", "package auth\nfunc User() {}\n")
	j.repo.Commit("Fix it")
	j.github.Do(func() { j.github.Head = strings.TrimSpace(j.repo.Git("rev-parse", "HEAD")) })
	j.reply(`{"findings": []}`)
	j.step("Review", 0)
	assert.Contains(t, j.step("Comment", 0), "(0 new, 1 gone)")
}

func TestOnlyAForksReadOnlyTokenIsExcused(t *testing.T) {
	j := newJob(t)
	j.step("Review", 1)

	j.github.Do(func() { j.github.ReadOnly, j.github.Fork = true, true })
	assert.Contains(t, j.step("Comment", 0), "a fork's pull request gets a read-only token")

	j.github.Do(func() { j.github.Fork = false })
	assert.Contains(t, j.step("Comment", 3), "pull-requests: write")
	summaries, inline := j.posted()
	assert.Empty(t, summaries)
	assert.Empty(t, inline)
}
