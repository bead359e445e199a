package runner_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/recipe/library"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

type givesString struct{}

func (*givesString) Result() schema.Type   { return schema.Type{Kind: schema.KindObject} }
func (*givesString) Check(*runner.Checker) {}
func (*givesString) Run(context.Context, *runner.Frame) (runner.Output, error) {
	return runner.Output{Value: "text"}, nil
}

func TestAStepWhoseValueIsNoObjectFails(t *testing.T) {
	recipe, err := library.Parse("r", "{version: 1, name: r, steps: [{id: one, own: {}}]}")
	require.NoError(t, err)
	plan, err := runner.Check(recipe, []runner.Kind{{Name: "own", New: func() runner.Step { return new(givesString) }}})
	require.NoError(t, err)
	result, err := plan.Run(t.Context(), runner.Options{Subject: schema.Subject{Kind: schema.SubjectText, Text: "A plan."}})
	require.NoError(t, err)
	assert.Equal(t, schema.Incomplete, result.Outcome)
	assert.Contains(t, result.Reason, "step one: its kind gave a string as Output.Value")
}
