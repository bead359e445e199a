package examples_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/examples/demo"
	"example.com/prr/internal/replay/script"
	"example.com/prr/recipes"
	"example.com/prr/runner"
	"example.com/prr/schema"
	"example.com/prr/steps"
)

func TestTheDemosRepliesMakeAWholeReview(t *testing.T) {
	result := demoReview(t)
	assert.Equal(t, schema.Passed, result.Outcome)
	assert.False(t, result.Degraded)

	statuses := map[string]schema.Status{}
	for _, f := range append(result.Findings, result.Dropped...) {
		statuses[f.ID] = f.Status
		assert.Equal(t, schema.Located, f.Grounding, f.Title)
		if f.ID == "F2" {
			assert.Equal(t, 12, f.Line, "the reply says 15")
			assert.Equal(t, schema.Critical, f.Severity, "the reply says high")
		}
	}
	assert.Equal(t, map[string]schema.Status{
		"F1": schema.Consensus, "F2": schema.Survived, "F3": schema.Consensus, "F4": schema.Dismissed,
		"F5": schema.Consensus, "F7": schema.Withdrawn, "F8": schema.Contested, "F9": schema.Single,
	}, statuses)

	require.Len(t, result.Fields, 4)
	for _, field := range result.Fields {
		assert.NotEmpty(t, field.Value, field.Name)
	}
}

func demoReview(t *testing.T) *schema.Result {
	t.Helper()
	recipe, err := recipes.Load("redteam")
	require.NoError(t, err)
	plan, err := runner.Check(recipe, steps.All())
	require.NoError(t, err)
	replies, err := script.Parse("replies.yaml", []byte(demo.Replies))
	require.NoError(t, err)

	result, err := plan.Run(t.Context(), runner.Options{
		Script: replies, Sandbox: true,
		Subject: schema.Subject{Kind: schema.SubjectFiles, Files: []schema.File{{Path: "PLAN.md", Text: demo.Plan}}},
		Inputs:  map[string][]string{"rounds": {"3"}},
		Dir:     t.TempDir(),
	})
	require.NoError(t, err)
	assert.Empty(t, replies.Unused())
	return result
}
