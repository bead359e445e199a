package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gopkg.in/yaml.v3"

	"example.com/prr/internal/testkit/githubtest"
	"example.com/prr/internal/testkit/gittest"
)

const (
	mergeRecipe  = "version: 1\nname: merge\nroles: {guard: {persona: Review.}}\nsteps:\n  - {id: opening, dispatch: {to: guard, reply: findings}}\n"
	adminFinding = `{"findings": [{"title": "Everyone is an admin", "severity": "high", "file": "auth.go", "line": 2,
"quote": "func Admin() {}", "replacement": "func Admin() { check() }"}]}`
)

// ciRunner is a CI runner with an empty home folder.
type ciRunner struct {
	*testing.T
	temp, prr, path string
}

func newRunner(t *testing.T, config string) *ciRunner {
	prr, err := exec.LookPath("prr")
	require.NoError(t, err)
	r := &ciRunner{T: t, temp: t.TempDir(), prr: prr, path: filepath.Dir(prr) + string(filepath.ListSeparator) + ownPath(t)}
	require.NoError(t, write(filepath.Join(r.temp, ".config/prr/config.yaml"), config))
	r.install(r.temp + "/prr-bin")
	return r
}

// install puts prr where a job's cache would.
func (r *ciRunner) install(dir string) {
	require.NoError(r, os.MkdirAll(dir, 0o755))
	require.NoError(r, os.Symlink(r.prr, filepath.Join(dir, "prr")))
}

// sh runs a script, which must exit with the code, and returns what it printed.
func (r *ciRunner) sh(dir string, env []string, script string, code int) string {
	r.Helper()
	cmd := exec.CommandContext(r.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, slices.Concat([]string{
		"CI=true", "GIT_CONFIG_NOSYSTEM=1", "HOME=" + r.temp, "WORK=" + r.temp, "RUNNER_TEMP=" + r.temp, "PATH=" + r.path,
	}, env)
	out, err := cmd.CombinedOutput()
	require.Equal(r, code, cmd.ProcessState.ExitCode(), "%v\n%s", err, out)
	return string(out)
}

func readYAML(t *testing.T, name string, into any) {
	data, err := os.ReadFile("../../" + name)
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(data, into))
}

// actionScript returns the last step of action.yml, with its default inputs.
func actionScript(t *testing.T) string {
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct{ Steps []struct{ Run string } }
	}
	readYAML(t, "action.yml", &action)
	return fmt.Sprintf("PRR_RECIPE=%q PRR_FAIL_ON=%q PRR_ARGS=%q\n", action.Inputs["recipe"].Default, action.Inputs["fail-on"].Default, action.Inputs["args"].Default) +
		action.Runs.Steps[len(action.Runs.Steps)-1].Run
}

// job is a GitHub job on a pull request that adds one line, which scripted reviewers object to.
type job struct {
	*ciRunner
	github *githubtest.Server
	repo   *gittest.Repo
}

func newJob(t *testing.T, recipe string) *job {
	source, err := filepath.Abs("../..")
	require.NoError(t, err)
	j := &job{ciRunner: newRunner(t, scriptedConfig(source)), repo: gittest.New(t)}
	j.repo.Write(".prr/recipes/merge.yaml", recipe)
	j.repo.Write("auth.go", "package auth\n")
	base := j.repo.Commit("First")
	j.repo.Git("switch", "-qc", "topic")
	j.repo.Write("auth.go", "package auth\nfunc Admin() {}\n")
	j.github = githubtest.New(t, j.repo.Commit("Let everyone in"), githubtest.File{Name: "auth.go", Status: "modified", Patch: "@@ -1 +1,2 @@\n package auth\n+func Admin() {}"})
	j.github.Do(func() {
		j.github.Branches["main"], j.github.Title, j.github.Description = base, "Add admins", "Only staff get in."
	})
	j.reply(adminFinding)
	return j
}

func (j *job) reply(text string) {
	require.NoError(j, write(filepath.Join(j.temp, "replies/opening"), text))
}

func (j *job) run(script string, code int, env ...string) string {
	j.Helper()
	return j.sh(j.repo.Dir, append(j.github.Env(), env...), script, code)
}

func (j *job) posted() (summaries, inline []githubtest.Comment) {
	j.github.Do(func() { summaries, inline = j.github.Comments, j.github.Inline })
	return summaries, inline
}

const gate = "prr run merge --fail-on high "

func TestPostingARunThatKnowsNothingOfThePullRequest(t *testing.T) {
	j := newJob(t, mergeRecipe)
	// The CI server merges the base in, as a commit that GitHub never sees.
	j.repo.Git("switch", "-q", "main")
	j.repo.Write("other.go", "package auth\n")
	j.repo.Commit("Later work")
	j.repo.Git("switch", "-q", "--detach", "topic")
	j.repo.Git("merge", "-q", "--no-edit", "main")
	j.run(gate+"--base main", 1)

	j.github.Do(func() { j.github.ReadOnly, j.github.Fork = true, true })
	assert.Contains(t, j.run("prr post", 0), "a fork's pull request gets a read-only token")
	assert.Contains(t, j.run(gate+"--pr --post", 1), "nothing was posted")
	j.github.Do(func() { j.github.Fork = false })
	assert.Contains(t, j.run("prr post 2", 3), "pull-requests: write")
	assert.Contains(t, j.run("prr run merge --pr --post", 3), "pull-requests: write", "a pass that cannot be posted is none")
	j.github.Do(func() { j.github.ReadOnly = false })

	j.run(gate+"--base main", 1)
	assert.Contains(t, j.run("prr post last", 0), "Posted the summary and added 1 inline comment")
	assert.Contains(t, j.run("prr post last", 0), "(0 new, 0 gone) and added 0 inline comments; 1 already there")
	summaries, inline := j.posted()
	require.Len(t, summaries, 1)
	require.Len(t, inline, 1)
	assert.Equal(t, []any{"auth.go", "RIGHT", 2}, []any{inline[0].Path, inline[0].Side, inline[0].Line})

	j.repo.Git("switch", "-q", "topic")
	j.repo.Write("auth.go", "package auth\nfunc User() {}\n")
	j.github.Do(func() { j.github.Head = j.repo.Commit("Fix it") })
	j.reply(`{"findings": []}`)
	assert.Contains(t, j.run(gate+"--base main; prr post", 0), "(0 new, 1 gone)")
}

func TestAPullRequestFromALaptop(t *testing.T) {
	j := newJob(t, mergeRecipe)
	j.repo.Git("switch", "-q", "main")
	j.repo.Write(".prr/recipes/merge.yaml", "not the policy")
	out := j.run(gate+"--pr 7", 1, "CI=", "GITHUB_REF=")
	assert.Regexp(t, "(?s)so this is a full review.*Add admins.*Everyone is an admin", out)
	assert.Contains(t, j.repo.Read(j.temp+"/prompts/opening.guard"), "Only staff get in.")
	summaries, _ := j.posted()
	assert.Empty(t, summaries)

	for args, says := range map[string]string{
		"--post": "needs --pr", "--pr ''": "it is empty", "--pr=x": "number", "--pr --staged": "leave out --staged", "--pr 7 auth.go": "whole pull request",
	} {
		assert.Contains(t, j.run(gate+args, 2), says)
	}
	j.repo.Write(j.temp+"/own.yaml", mergeRecipe+"inputs: {pr: {type: string}, post: {type: bool, default: false}}\n")
	assert.Contains(t, j.run("prr run $HOME/own.yaml --pr 12 --post --base topic~ some words", 0, "CI="), "merge", "a recipe's own inputs keep their flags")
}

func TestEventsThatNeedCare(t *testing.T) {
	j := newJob(t, mergeRecipe+"  - {id: check, command: {argv: [sh, -c, 'echo \"ran:$GITHUB_TOKEN\" >$HOME/ran']}}\n")
	j.repo.Write(j.temp+"/event.json", `{"pull_request": {"number": 7, "head": {"sha": "0123456789"}}}`)
	assert.Contains(t, j.run(gate+"--pr --post", 3, "GITHUB_EVENT_PATH="+j.temp+"/event.json"), "has moved on")

	j.github.Do(func() { j.github.Fork = true })
	assert.Contains(t, j.run(gate+"--pr", 2, "GITHUB_EVENT_NAME=issue_comment"), "check out the base branch")
	j.repo.Git("switch", "-q", "--detach", "main")
	assert.Contains(t, j.run(gate+"--pr", 2, "GITHUB_EVENT_NAME=issue_comment"), "a fork's code in a job that has secrets")
	assert.Contains(t, j.run(gate+"--pr", 2), "git switch --detach")
	assert.NoFileExists(t, j.temp+"/ran")

	// A merge queue squashes the change onto the base.
	j.repo.Git("merge", "-q", "--squash", "topic")
	j.repo.Commit("Queued")
	j.run(gate+"--pr --post", 1, "GITHUB_EVENT_NAME=merge_group", "GITHUB_REF=refs/heads/gh-readonly-queue/main/pr-7-0a1b")
	assert.Equal(t, "ran:\n", j.repo.Read(j.temp+"/ran"), "a step does not get the forge's token")
}

func TestAChangedBaseIsReviewed(t *testing.T) {
	j := newJob(t, mergeRecipe)
	j.repo.Write("notes.txt", "More.\n")
	j.github.Do(func() {
		j.github.Base, j.github.Branches["stack"], j.github.Head = "stack", j.github.Head, j.repo.Commit("Add notes")
	})
	j.reply(`{"findings": []}`)
	j.run(gate+"--pr --post", 0)
	j.github.Do(func() { j.github.Base = "main" })
	j.reply(adminFinding)
	j.run(gate+"--pr --post", 1)
	assert.Contains(t, j.repo.Read(j.temp+"/prompts/opening.guard"), "func Admin")
	_, inline := j.posted()
	require.Len(t, inline, 1)
	assert.Contains(t, inline[0].Body, "\n```suggestion\nfunc Admin() { check() }\n```")
}

// The markers are as the first release posted them for adminFinding.
func TestAPullRequestThatTheFirstReleasePostedOn(t *testing.T) {
	reworded := strings.NewReplacer("Everyone is an admin", "No check", `"severity"`, `"category": "security", "severity"`).Replace(adminFinding)
	for _, reply := range []string{adminFinding, reworded} {
		j := newJob(t, mergeRecipe)
		j.github.Do(func() {
			bot := githubtest.User{Login: githubtest.Bot}
			j.github.Comments = []githubtest.Comment{{ID: 1, NodeID: "one", User: bot, Body: "<!-- prr:summary merge eyJ2IjoxLCJoZWFkIjoiYmE0YTdhYjRhZDQ1MTU1OTg0NTcyOGZlOTU1YWFkOTRkYzAwNjk2ZiIsImZpbmRpbmdzIjpbeyJrIjpbIjc4OGYwOWY1MTA5OCJdLCJ0IjoiRXZlcnlvbmUgaXMgYW4gYWRtaW4ifV19 -->\n\nText."}}
			j.github.Inline = []githubtest.Comment{{ID: 2, NodeID: "two", User: bot, Path: "auth.go", Line: 2, Body: "<!-- prr:finding merge eyJ2IjoxLCJmaW5kaW5ncyI6W3siayI6WyI3ODhmMDlmNTEwOTgiXX1dfQ== -->\n\nText."}}
			j.github.Permissions = map[string]string{"lead": "admin"}
		})
		j.reply(reply)
		assert.Regexp(t, `(?s)posted without a memory.*\(0 new, 0 gone\) and added 0 inline comments; 1 already there`, j.run(gate+"--pr --post", 1))
		j.github.Do(func() { j.github.Say("lead", 2, "/prr ignore It is a stub.") })
		j.run(gate+"--pr --post", 0)
		summaries, _ := j.posted()
		assert.Contains(t, summaries[0].Body, "**Passed.** No findings stand; 1 dropped.")
		assert.Equal(t, 1, strings.Count(summaries[0].Body, "It is a stub."))
	}
}
