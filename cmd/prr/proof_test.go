//go:build linux

package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/internal/testkit/mockmodel"
)

// provingRecipe has a prefix that confines nothing, since these tests write all that it runs.
const provingRecipe = `version: 1
name: merge
roles: {guard: {persona: Review.}}
steps:
  - {id: opening, dispatch: {to: guard, reply: findings}}
  - {id: proof, reproduce: {of: opening, by: guard, argv: [sh, run.sh], tests: ["*_test.sh"], repeats: 2, prefix: [env]}}
gate:
  - {fail-if: steps.proof.reproduced > 0, message: A test shows a bug.}
`

const unboundedCode = "def page(rows):\n    return rows[:]\n"

// scriptedProver raises one finding while the code has it, and proves it.
func scriptedProver(request mockmodel.Request) mockmodel.Reply {
	switch {
	case strings.Contains(request.Text, "Put the tests in new files"):
		return mockmodel.Reply{Text: `{"reason": null, "fix": [{"path": "app.py", "old": "[:]", "new": "[:50]"}], "tests": [{"path": "page_test.sh",
"content": "if grep -q :50 app.py; then echo 'ok 1 - bounded'; else echo 'not ok 1 - bounded'; exit 1; fi"}]}`}
	case strings.Contains(request.Text, "No bound") || strings.Contains(request.Text, "[0:50]"):
		return mockmodel.Reply{Text: `{"findings": []}`}
	}
	return mockmodel.Reply{Text: `{"findings": [{"title": "No bound", "severity": "medium", "file": "app.py", "quote": "return rows[:]"}]}`}
}

func provingRepo(t *testing.T) *gittest.Repo {
	repo := gittest.New(t)
	repo.Write(".prr/recipes/merge.yaml", provingRecipe)
	repo.Write("run.sh", "[ ! -f page_test.sh ] || sh page_test.sh\n")
	repo.Commit("Adopt a policy")
	repo.Git("switch", "-qc", "topic")
	return repo
}

func TestAProofOverPushes(t *testing.T) {
	t.Run("GitHub", func(t *testing.T) { proofOverPushes(t, githubStandIn(t)) })
	t.Run("GitLab", func(t *testing.T) { proofOverPushes(t, gitlabStandIn(t)) })
}

func proofOverPushes(t *testing.T, site standIn) {
	model, origin := mockmodel.Start(t, scriptedProver), provingRepo(t)
	// push runs the job on a new runner, so the test can come only from the pull request.
	push := func(code string, wantExit, wantCalls int) (summary string, thread shownThread) {
		t.Helper()
		origin.Write("app.py", code)
		origin.Commit("Work")
		before := len(model.Requests())
		out, clone := site.runJob(t, origin, mockConfig(model.URL), wantExit)
		assert.Len(t, model.Requests()[before:], wantCalls, out)
		assert.NoFileExists(t, clone.Path("page_test.sh"))
		var summaries []string
		var threads []shownThread
		site.do(func() { summaries, threads = site.page() })
		require.Len(t, summaries, 1, out)
		require.Len(t, threads, 1, out)
		return summaries[0], threads[0]
	}

	summary, thread := push(unboundedCode, 1, 2)
	assert.Contains(t, summary, "A test shows a bug.")
	for _, shown := range []string{"page_test.sh", "not ok 1 - bounded", "+[:50]"} {
		assert.Contains(t, thread.bodies[0], shown)
	}

	// Only the reviewer is called from here on: the test says whether it is fixed.
	summary, thread = push("# Paging.\n"+unboundedCode, 1, 1)
	assert.Contains(t, summary, "A test shows a bug.")
	assert.False(t, thread.resolved)

	_, thread = push(strings.Replace(unboundedCode, "[:]", "[0:50]", 1), 0, 1)
	assert.True(t, thread.resolved)
	assert.Contains(t, thread.bodies[0], "its test now passes")
}

func TestAProofThroughEachMakersStrictServer(t *testing.T) {
	repo := provingRepo(t)
	repo.Write("app.py", unboundedCode)
	repo.Commit("Work")
	for _, maker := range mockmodel.Makers() {
		t.Run(string(maker), func(t *testing.T) {
			mock := mockmodel.StartStrict(t, maker, scriptedProver)
			runner := newRunner(t, fmt.Sprintf("providers: {lab: {type: %s, base-url: %q, model: scripted, api-key-env: LAB_KEY, tools: false}}", maker, mock.URL+"/v1"))
			out := runner.sh(repo.Dir, []string{"LAB_KEY=" + labKey}, "prr trust; prr run merge --base main", 1)
			assert.Contains(t, out, "Reproduced:")
			require.Len(t, mock.Requests(), 2)
			request := mock.Requests()[1]
			assert.Empty(t, request.Rejected)
			sent := gjson.Get(request.Body, "[text.format.schema,response_format.json_schema.schema,output_config.format.schema,format].0")
			if sent.IsObject() || maker == mockmodel.OpenAI || maker == mockmodel.Anthropic {
				assert.True(t, sent.Get("properties.tests.items.properties.content").Exists(), request.Body)
				assertStrictSchema(t, sent)
			}
		})
	}
}

// assertStrictSchema holds a schema to what strict structured output asks: each object is closed, and requires all of its keys.
func assertStrictSchema(t *testing.T, schema gjson.Result) {
	if items := schema.Get("items"); items.Exists() {
		assertStrictSchema(t, items)
	}
	properties := schema.Get("properties").Map()
	if len(properties) == 0 {
		return
	}
	assert.Equal(t, "false", schema.Get("additionalProperties").Raw)
	assert.ElementsMatch(t, slices.Collect(maps.Keys(properties)), schema.Get("required").Value())
	for _, property := range properties {
		assertStrictSchema(t, property)
	}
}
