package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/gittest"
)

const linterRecipe = `version: 1
name: merge
steps:
  - id: todo
    command: {argv: [sh, -c, 'grep -Hn TODO "$@" || true', sh, {files: "*.py"}], findings: lines}
gate:
  - fail-if: len(findings) > 0
    message: Finish it.
`

func TestALintersFindingsOverThreePushes(t *testing.T) {
	site, origin := githubStandIn(t), gittest.New(t)
	origin.Write(".prr/recipes/merge.yaml", linterRecipe)
	origin.Commit("Adopt a policy")
	origin.Git("switch", "-qc", "topic")
	push := func(code string, wantExit int) (threads []shownThread) {
		t.Helper()
		origin.Write("app.py", code)
		origin.Commit("Work")
		out, _ := site.runJob(t, origin, "version: 1\n", wantExit)
		site.do(func() { _, threads = site.page() })
		require.Len(t, threads, 2, out)
		return threads
	}

	threads := push("pay() # TODO\nship() # TODO\n", 1)
	assert.Regexp(t, `(?s)pay.*app.py:1.*todo`, threads[0].bodies[0])

	threads = push("start()\npay()\nship() # TODO\n", 1)
	assert.Equal(t, []bool{true, false}, []bool{threads[0].resolved, threads[1].resolved})
	assert.Contains(t, threads[0].bodies[0], "no longer reports it")

	site.do(func() { threads[1].reply("lead", "/prr ignore It is tracked.") })
	threads = push("start()\nlog()\npay()\nship() # TODO\n", 0)
	assert.True(t, threads[1].resolved)
}
