package store

import (
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/base/disk"
	"example.com/prr/schema"
)

func TestAResumedRunHasNoResultUntilItEndsAgain(t *testing.T) {
	for _, earlier := range []schema.Outcome{schema.Paused, schema.Passed} {
		s := newStore(t)
		r := finished(t, s, schema.Result{Outcome: earlier, Degraded: true, Findings: make([]schema.Finding, 1)})
		require.NoError(t, r.Lock())
		require.NoError(t, r.Update(func(s *Summary) { s.Kept = []int{1} }))
		require.NoError(t, r.Reopen())
		assert.Equal(t, "running", must(s.Find("last")).State())

		require.NoError(t, r.Close())
		killed := must(s.Find("last"))
		assert.Equal(t, "killed", killed.State())
		assert.Nil(t, killed.Kept)
		_, err := killed.Result()
		assert.ErrorIs(t, err, ErrNoResult)
		assert.Equal(t, ids(r), ids(must(s.Prune(PruneOptions{})).Removed...))
	}
}

func TestTheResultCountsWhenAKillLeftTheSummaryBehind(t *testing.T) {
	s := newStore(t)
	r := start(t, s)
	finishWithoutSummary := func(outcome schema.Outcome) {
		require.NoError(t, r.Lock())
		before := must(os.ReadFile(r.path("summary.json")))
		require.NoError(t, r.Finish(&schema.Result{Outcome: outcome}))
		require.NoError(t, r.Close())
		require.NoError(t, disk.WriteFile(r.path("summary.json"), before))
		assert.Equal(t, string(outcome), must(s.Find("last")).State())
	}
	finishWithoutSummary(schema.Paused)
	assert.Contains(t, must(s.Prune(PruneOptions{})).Spared[0].Reason, "paused")
	finishWithoutSummary(schema.Failed)
}

func TestARunThatFinishesOrIsPrunedIsNotCalledKilled(t *testing.T) {
	s := newStore(t)
	var reader *Run
	for range 100 {
		writer := start(t, s)
		reader = must(s.Find(writer.ID))
		var writing sync.WaitGroup
		writing.Go(func() {
			assert.NoError(t, writer.Finish(&schema.Result{Outcome: schema.Passed}))
			assert.NoError(t, writer.Close())
		})
		for _, err := reader.Result(); err != nil; _, err = reader.Result() {
			require.ErrorContains(t, err, "still running")
		}
		writing.Wait()
		assert.Equal(t, "passed", reader.State())
	}
	must(s.Prune(PruneOptions{}))
	_, err := reader.Result()
	assert.ErrorIs(t, err, ErrNotFound)
	assert.ErrorContains(t, err, "pruned")
}
