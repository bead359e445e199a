package steps_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/schema"
)

func TestARulingWithNoReadableIDIsRepaired(t *testing.T) {
	m := &model{Replies: replies{
		"opening/ann": {raises("low A")}, "opening/bob": {raises()},
		"ruling": {
			`{"summary": "S", "responses": [{"id": "the first", "stance": "uphold", "severity": "critical"}]}`,
			`{"summary": "S", "responses": [{"id": "F1", "stance": "uphold", "severity": "critical"}]}`,
		},
	}}
	result := run{Model: m, Recipe: ruling}.Finished(t)
	require.Len(t, result.Findings, 1)
	assert.Equal(t, schema.Critical, result.Findings[0].Severity)
}
