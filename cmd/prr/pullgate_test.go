package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestALostMemoryIsNoPass(t *testing.T) {
	j := newJob(t, mergeRecipe)
	j.run(gate+"--pr --post", 1)
	for _, reply := range []string{adminFinding, `{"findings": []}`} {
		j.github.Do(func() { j.github.Comments = nil })
		j.reply(reply)
		assert.Contains(t, j.run(gate+"--fresh --pr --post", 1), "so this is a full review")
	}
	j.run(gate+"--pr --post", 1)
	summaries, inline := j.posted()
	require.Len(t, inline, 1)
	assert.Contains(t, summaries[0].Body, "Everyone is an admin")

	j.github.Do(func() {
		j.github.Comments, j.github.Permissions = nil, map[string]string{"lead": "write"}
		j.github.Say("lead", inline[0].ID, "/prr ignore It is a stub.")
	})
	j.run(gate+"--pr --post", 0)
}

func TestAPullRequestsRecipeCannotTakeTheFlags(t *testing.T) {
	j := newJob(t, mergeRecipe)
	j.repo.Write(".prr/recipes/merge.yaml", mergeRecipe+"inputs: {pr: {type: bool}, post: {type: string}}\n")
	j.repo.Write("high", "Nothing to see.\n")
	j.github.Do(func() { j.github.Head = j.repo.Commit("Add inputs") })
	j.run("prr run merge --pr --post --fail-on high", 1)
}

func TestAMergedPullRequestKeepsItsReview(t *testing.T) {
	j := newJob(t, mergeRecipe)
	j.github.Do(func() { j.github.Branches["main"] = j.github.Head })
	assert.Contains(t, j.run(gate+"--pr --post", 2), "already in its base")
	summaries, _ := j.posted()
	assert.Empty(t, summaries)
}

func TestOnlyAPullRequestsOwnJobRunsAForksCode(t *testing.T) {
	j := newJob(t, mergeRecipe)
	j.github.Do(func() { j.github.Fork = true })
	for _, env := range [][]string{
		{"GITHUB_EVENT_NAME=repository_dispatch", "GITHUB_REF=refs/heads/main"},
		{"GITHUB_EVENT_NAME=pull_request", "GITHUB_REF=refs/pull/8/merge"},
		{"GITHUB_REF="}, // another CI system
	} {
		assert.Contains(t, j.run(gate+"--pr 7", 2, env...), "check out the base branch")
	}
	j.repo.Write(j.temp+"/event.json", `{"pull_request": {"number": 7, "head": {"sha": "`+j.github.Head+`"}}}`)
	j.run(gate+"--pr 7", 1, "GITHUB_EVENT_NAME=pull_request", "GITHUB_EVENT_PATH="+j.temp+"/event.json")
}

func TestAJobGetsNoOtherCommitsVerdict(t *testing.T) {
	j := newJob(t, mergeRecipe)
	const old = "GITHUB_SHA=0123456789"
	assert.Contains(t, j.run(gate+"--pr 7", 3, "GITHUB_EVENT_NAME=push", "GITHUB_REF=refs/heads/topic", old), "has moved on")
	j.run(gate+"--pr 7", 1, "GITHUB_EVENT_NAME=schedule", "GITHUB_REF=refs/heads/main", old)
}

func TestAJobMustKnowItsCommit(t *testing.T) {
	assert.Contains(t, newJob(t, mergeRecipe).run(gate+"--pr", 3, "GITHUB_EVENT_NAME=pull_request", "GITHUB_EVENT_PATH=missing"), "GITHUB_EVENT_PATH")
}

func TestTheBasesRecipeCannotTakeTheFlagsInCI(t *testing.T) {
	j := newJob(t, mergeRecipe+"inputs: {pr: {type: string, default: none}}\n")
	j.run("prr run merge --pr 7 --post --fail-on=high", 1)
	assert.Contains(t, j.run("prr run merge --pr 7 --base main", 0, "CI="), "no pull request is read")
}

func TestAPullRequestThatCannotBeReadLeavesNoEarlierReport(t *testing.T) {
	j := newJob(t, mergeRecipe)
	j.repo.Write(j.temp+"/event.json", `{"pull_request": {"number": 7, "head": {"sha": "0123456789"}}}`)
	j.repo.Write(j.temp+"/review.json", `{"outcome": "passed"}`)
	j.run(gate+"--pr -o $HOME/review.json", 3, "GITHUB_EVENT_PATH="+j.temp+"/event.json")
	assert.Contains(t, j.repo.Read(j.temp+"/review.json"), `"incomplete"`)
}

func TestAResumedPullRequestsStepsGetNoToken(t *testing.T) {
	j := newJob(t, mergeRecipe+`  - {id: wait, ask: {question: Go on, choices: [go, halt]}}
  - {id: check, command: {argv: [sh, -c, 'echo "ran:$GITHUB_TOKEN" >$HOME/ran']}}
`)
	j.run(gate+"--pr", 4)
	assert.Contains(t, j.run("prr resume --answer wait=go", 1), "posts nothing")
	assert.Equal(t, "ran:\n", j.repo.Read(j.temp+"/ran"))
}

func TestARecordingIsRefusedOnceAPullRequestHasAReview(t *testing.T) {
	j := newJob(t, mergeRecipe)
	j.run(gate+"--pr --post --record $HOME/merge.test.yaml", 1)
	assert.Contains(t, j.run(gate+"--pr --record $HOME/merge.test.yaml", 2), "no previous review")
}
