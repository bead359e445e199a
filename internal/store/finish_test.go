package store

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/base/disk"
	"example.com/prr/schema"
)

func TestAStoredResultIsSavedThoughItsSummaryLags(t *testing.T) {
	r := start(t, newStore(t))
	require.NoError(t, os.Remove(r.path("summary.json")))
	require.NoError(t, os.Mkdir(r.path("summary.json"), disk.DirMode))
	require.NoError(t, r.Finish(&schema.Result{Outcome: schema.Passed}))
	assert.Equal(t, schema.Passed, r.Outcome)
}

func TestAWorkingTreeThatIsGivenBackCanBeClaimed(t *testing.T) {
	s, tree := newStore(t), t.TempDir()
	first, second := start(t, s), start(t, s)
	require.True(t, s.Claim(first, tree))
	require.False(t, s.Claim(second, tree))
	first.Unclaim()
	assert.True(t, s.Claim(second, tree))
}
