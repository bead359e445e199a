package runner_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/replay/script"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

func scriptedRun(t *testing.T, recipe, file string) run {
	replies, err := script.Parse("r.yaml", []byte(file))
	require.NoError(t, err)
	return run{Recipe: recipe, Options: runner.Options{Script: replies, Sandbox: true}}
}

func TestAScriptedEditIsLikeALiveOne(t *testing.T) {
	const (
		recipe = "roles: {dev: {}}\nsteps:\n  - {id: all, repeat: {max: 2, steps: [{id: edit, execute: {by: dev, prompt: Tidy up.}}]}}\n" +
			"  - {id: vet, command: {argv: [vet, {files: 'gone.go'}]}}\noutputs: {files: steps.edit.files, vetted: steps.vet.stdout}\n"
		diff = `diff --git a/a.go b/b.go\nsimilarity index 100%\nrename from a.go\nrename to b.go\n` +
			`diff --git a/gone.go b/gone.go\ndeleted file mode 100644\n--- a/gone.go\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n`
	)
	var prompts string
	r := scriptedRun(t, recipe, `replies: {edit: {diff: "`+diff+`"}, vet: {stdout: ran}}`)
	r.Session.Observe = func(e schema.Event) {
		if e.Kind == schema.CallEnded {
			prompts += e.Exchange.Prompt
		}
	}
	assert.Equal(t, map[string]any{"files": []any{"b.go", "gone.go"}, "vetted": ""}, r.Finished(t).Outputs)
	assert.Contains(t, prompts, "Tidy up.")
	assert.True(t, scriptedRun(t, recipe, "replies: {edit: {error: timeout}}").Result(t).Degraded)
	assert.Equal(t, schema.Incomplete, scriptedRun(t, recipe+"limits: {calls: 1}", "replies: {edit: {text: Done.}}").Result(t).Outcome)
}

func TestAScriptCanGiveAnEmptyAnswer(t *testing.T) {
	for answer, want := range map[string]string{`{choice: ""}`: "", "{text: dev}": "dev", "[]": "main"} {
		r := scriptedRun(t, "steps: [{id: q, ask: {question: Which, default: main}}]\noutputs: {said: steps.q.text}", "replies: {q: "+answer+"}")
		assert.Equal(t, want, r.Finished(t).Outputs["said"], answer)
	}
}

func TestARecordingKeepsWhatDecidedTheRun(t *testing.T) {
	var recorded []runner.Recorded
	run{
		Recipe:  twoSteps + "  - {id: check, command: {argv: [git, no-such-command]}}",
		Options: withFallback(t, &model{}, &model{MaxPrompt: 20_000}),
		Session: runner.Session{Record: func(entry runner.Recorded) { recorded = append(recorded, entry) }},
	}.Result(t)
	require.Len(t, recorded, 3)
	assert.Equal(t, 20_000, recorded[0].MaxPrompt, "the stand-in's window split the subject")
	assert.Empty(t, recorded[2].Failure)
	assert.Equal(t, 1, recorded[2].Result.(runner.Exit).ExitCode)
}
