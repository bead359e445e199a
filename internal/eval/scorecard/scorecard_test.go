package scorecard

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/eval"
)

func TestPage(t *testing.T) {
	small := eval.Difference{Measure: "cost", P: 0.0498}
	small.Value = -0.0004
	page, err := HTML(&eval.Report{Unfinished: 1, Warnings: []string{"##[error]x"}, Differences: []eval.Difference{small}})
	require.NoError(t, err)
	assert.NotContains(t, page, "##[")
	for _, want := range []string{"without --fresh", "-$0.0004", "0.0498"} {
		assert.Contains(t, page, want)
	}
}
