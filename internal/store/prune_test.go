package store

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/base/disk"
	"example.com/prr/schema"
)

func unmerged(w schema.Workspace) bool { return w.Branch == "unmerged" }

// protectedRuns stores one run of each kind that must stay, and returns them newest first.
func protectedRuns(t *testing.T, s *Store) []*Run {
	live := start(t, s)
	paused := finished(t, s, schema.Result{Outcome: schema.Paused})
	working := finished(t, s, schema.Result{Outcome: schema.Passed, Workspace: &schema.Workspace{Branch: "unmerged"}})
	killed := start(t, s)
	require.NoError(t, killed.Close())
	require.NoError(t, os.MkdirAll(s.WorktreeDir(killed.ID), disk.DirMode))
	return []*Run{killed, working, paused, live}
}

func TestPrune(t *testing.T) {
	s := newStore(t)
	protected := protectedRuns(t, s)
	merged := finished(t, s, schema.Result{Outcome: schema.Passed, Workspace: &schema.Workspace{Branch: "merged"}})
	require.NoError(t, os.MkdirAll(s.WorktreeDir(merged.ID), disk.DirMode))
	debris, old, newest := passed(t, s), passed(t, s), passed(t, s)
	require.NoError(t, os.Remove(debris.path("summary.json")))

	for _, dryRun := range []bool{true, false} {
		assert.Len(t, must(s.History(0)), 7)
		report := must(s.Prune(PruneOptions{Keep: 1, DryRun: dryRun, Unmerged: unmerged}))
		assert.Equal(t, ids(old, merged), ids(report.Removed...))
		assert.Equal(t, 1, report.Recent)
		require.Len(t, report.Spared, len(protected))
		for i, reason := range []string{"its worktree", "unmerged work", "paused", "running"} {
			assert.Equal(t, protected[i].ID, report.Spared[i].ID)
			assert.Contains(t, report.Spared[i].Reason, reason)
		}
	}
	assert.Equal(t, append(ids(newest), ids(protected...)...), ids(must(s.History(0))...))
	assert.NoDirExists(t, old.dir)
	assert.NoDirExists(t, debris.dir)
	assert.DirExists(t, s.WorktreeDir(merged.ID))
	assert.ErrorIs(t, old.Lock(), ErrNotFound)
}

func TestPruneByAge(t *testing.T) {
	s := newStore(t)
	old := must(s.Create(json.RawMessage(`{}`), Summary{Started: time.Now().Add(-2 * time.Hour)}))
	require.NoError(t, old.Close())
	passed(t, s)
	assert.Empty(t, must(s.Prune(PruneOptions{Keep: 2, OlderThan: time.Hour})).Removed)
	assert.Equal(t, ids(old), ids(must(s.Prune(PruneOptions{OlderThan: time.Hour})).Removed...))
}

func TestRetain(t *testing.T) {
	s := newStore(t)
	protected := protectedRuns(t, s)
	var previous, newest *Run
	for range 10 {
		previous, newest = newest, passed(t, s)
		require.NoError(t, s.Retain(2, unmerged))
	}
	assert.Equal(t, append(ids(newest, previous), ids(protected...)...), ids(must(s.History(0))...))
}

func TestRetainMendsTheIndex(t *testing.T) {
	s := newStore(t)
	passed(t, s)
	newest := passed(t, s)
	require.NoError(t, os.WriteFile(s.indexPath(), append([]byte("?"), must(os.ReadFile(s.indexPath()))[1:]...), disk.FileMode))
	for range 2 {
		require.NoError(t, s.Retain(1, nil))
	}
	assert.Equal(t, ids(newest), ids(must(s.History(0))...))
}

func TestRetainDoesLittleAtATime(t *testing.T) {
	s := newStore(t)
	for range 20 {
		passed(t, s)
	}
	require.NoError(t, s.Retain(1, nil))
	assert.Len(t, must(s.History(0)), 20-retainBatch)
}

func TestRetainKeepsUpWhenEveryRunHasAWorkspace(t *testing.T) {
	s := newStore(t)
	for _, branch := range append(slices.Repeat([]string{"unmerged"}, 4), slices.Repeat([]string{"merged"}, 30)...) {
		finished(t, s, schema.Result{Outcome: schema.Passed, Workspace: &schema.Workspace{Branch: branch}})
		require.NoError(t, s.Retain(1, unmerged))
		require.LessOrEqual(t, len(must(s.History(0))), 5)
	}
	assert.Len(t, must(s.History(0)), 5)
}

func TestRunsThatWereNeverStoredDoNotCountTowardsKeep(t *testing.T) {
	s := newStore(t)
	first, second := passed(t, s), passed(t, s)
	require.Error(t, s.register(func(string) error { return os.ErrPermission }))
	halfMade := passed(t, s)
	require.NoError(t, os.Remove(halfMade.path("summary.json")))
	third := passed(t, s)
	require.NoError(t, s.Retain(3, nil))
	assert.Equal(t, ids(third, second, first), ids(must(s.History(0))...))
	assert.NoDirExists(t, halfMade.dir)
	assert.Len(t, must(os.ReadFile(s.indexPath())), 3*lineLength)
}

func TestPruneNamesAWorktreeUntilItIsRemoved(t *testing.T) {
	s := newStore(t)
	var want []LeftWorktree
	for range 2 {
		r := finished(t, s, schema.Result{Outcome: schema.Passed, Workspace: &schema.Workspace{Branch: "merged", Worktree: true}})
		require.NoError(t, disk.WriteFile(filepath.Join(s.WorktreeDir(r.ID), ".git")))
		require.NoError(t, s.Retain(1, unmerged))
		want = slices.Insert(want, 0, LeftWorktree{r.ID, s.WorktreeDir(r.ID)})
	}
	assert.Equal(t, want[1:], must(s.Prune(PruneOptions{Keep: 1})).Worktrees)
	for _, dryRun := range []bool{true, false, false} {
		assert.Equal(t, want, must(s.Prune(PruneOptions{DryRun: dryRun, Unmerged: unmerged})).Worktrees)
	}
	require.NoError(t, os.RemoveAll(want[1].Dir))
	assert.Equal(t, want[:1], must(s.Prune(PruneOptions{})).Worktrees)
}

func TestARunThatCannotBeRemovedIsAnErrorEachTime(t *testing.T) {
	if os.Geteuid() <= 0 {
		t.Skip("permissions do not stop root, and Windows has none of this kind")
	}
	s := newStore(t)
	stuck, other := passed(t, s), passed(t, s)
	require.NoError(t, disk.WriteFile(stuck.path("folder/file")))
	require.NoError(t, os.Chmod(stuck.path("folder"), 0o500))
	for range 2 {
		report, err := s.Prune(PruneOptions{})
		assert.ErrorIs(t, err, os.ErrPermission)
		assert.ErrorContains(t, err, stuck.ID+" could not be removed")
		assert.Empty(t, report.Spared)
	}
	assert.NoDirExists(t, other.dir)
	require.NoError(t, os.Chmod(stuck.path("folder"), disk.DirMode))
	must(s.Prune(PruneOptions{}))
	assert.NoDirExists(t, stuck.dir)
}

func TestPruneLeavesARunThatAppearsWhileItWorks(t *testing.T) {
	s := newStore(t)
	const count = 40
	var done atomic.Bool
	var pruning sync.WaitGroup
	pruning.Go(func() {
		for !done.Load() {
			must(s.Prune(PruneOptions{Keep: 1000, OlderThan: time.Hour}))
		}
	})
	for range count {
		passed(t, s)
	}
	done.Store(true)
	pruning.Wait()
	assert.Len(t, must(s.History(0)), count)

	// The same order of events, without the race: the folder had no summary when prune looked.
	late := passed(t, s)
	assert.Equal(t, "it is new", must(s.remove(s.run(late.ID), false, PruneOptions{})))
}

func TestCache(t *testing.T) {
	newStore(t)
	cache, fresh := must(OpenCache(false)), must(OpenCache(true))
	const key = "../any key"
	cache.Put(key, json.RawMessage(`"old"`))
	_, hit := fresh.Get(key)
	assert.False(t, hit)
	fresh.Put(key, json.RawMessage(`"new"`))
	value, _ := cache.Get(key)
	assert.Equal(t, `"new"`, string(value))

	path := filepath.Join(cache.dir, entryName(key))
	whole := must(os.ReadFile(path))
	for i := range whole {
		damaged := append([]byte(nil), whole...)
		damaged[i] ^= 2
		for _, data := range [][]byte{damaged, whole[:i]} {
			require.NoError(t, os.WriteFile(path, data, disk.FileMode))
			_, hit := cache.Get(key)
			require.False(t, hit, "%s", data)
		}
	}
}

func TestCachePrune(t *testing.T) {
	newStore(t)
	cache := must(OpenCache(false))
	put := func(key string, age time.Duration) {
		cache.Put(key, json.RawMessage(`1`))
		require.NoError(t, os.Chtimes(filepath.Join(cache.dir, entryName(key)), time.Time{}, time.Now().Add(-age)))
	}
	has := func(key string) bool { _, hit := cache.Get(key); return hit }
	put("used", 3*time.Hour)
	put("idle", 2*time.Hour)
	put("expired", 2*CacheAge)
	require.True(t, has("used"))

	report := must(cache.Prune(CacheAge, CacheBytes, true))
	assert.Equal(t, []int{1, 2}, []int{report.Removed, report.Kept})
	assert.Equal(t, 2, must(cache.Prune(CacheAge, report.KeptBytes-1, false)).Removed)
	assert.Equal(t, []bool{true, false, false}, []bool{has("used"), has("idle"), has("expired")})

	put("expired", 2*CacheAge)
	must(OpenCache(false)).Put("soon after", json.RawMessage(`1`))
	assert.FileExists(t, filepath.Join(cache.dir, entryName("expired")))
	require.NoError(t, os.Chtimes(cache.dir+".tidied", time.Time{}, time.Now().Add(-2*tidyEvery)))
	must(OpenCache(false)).Put("days later", json.RawMessage(`1`))
	assert.False(t, has("expired"))
}

func TestAResumedRunIsAsNewAsItsResume(t *testing.T) {
	s := newStore(t)
	resumed := must(s.Create(json.RawMessage(`{}`), Summary{Started: time.Now().Add(-2 * time.Hour)}))
	passed(t, s)
	require.NoError(t, resumed.Reopen())
	require.NoError(t, resumed.Finish(&schema.Result{Outcome: schema.Passed}))
	require.NoError(t, resumed.Close())
	require.NoError(t, s.Retain(1, nil))
	assert.Empty(t, must(s.Prune(PruneOptions{Keep: 1})).Removed)
	assert.Empty(t, must(s.Prune(PruneOptions{OlderThan: time.Hour})).Removed)
	assert.True(t, resumed.exists())

	newest := passed(t, s)
	require.NoError(t, s.Retain(1, nil))
	assert.Equal(t, ids(newest), ids(must(s.History(0))...))
}

func resume(t *testing.T, r *Run) {
	require.NoError(t, r.Lock())
	require.NoError(t, r.Reopen())
	require.NoError(t, r.Finish(&schema.Result{Outcome: schema.Passed}))
	require.NoError(t, r.Close())
}

func TestAnUnreadableRunStillDatesTheCutOff(t *testing.T) {
	s := newStore(t)
	longAgo := must(s.Create(json.RawMessage(`{}`), Summary{Resumed: time.Now().Add(-time.Hour)}))
	require.NoError(t, longAgo.Close())
	lately, damaged := passed(t, s), passed(t, s)
	require.NoError(t, disk.WriteFile(damaged.path("summary.json"), []byte("{")))
	require.NoError(t, lately.Lock())
	require.NoError(t, lately.Update(func(s *Summary) { s.Resumed = time.Now().Add(time.Minute) }))
	require.NoError(t, lately.Close())
	assert.Equal(t, ids(longAgo), ids(must(s.Prune(PruneOptions{Keep: 1})).Removed...))
	require.NoError(t, s.Retain(1, nil))
	assert.True(t, lately.exists())
}

func TestARunCanBeResumedWhilePruningDecides(t *testing.T) {
	s := newStore(t)
	r := finished(t, s, schema.Result{Outcome: schema.Passed, Workspace: &schema.Workspace{Branch: "merged"}})
	report := must(s.Prune(PruneOptions{Unmerged: func(schema.Workspace) bool { resume(t, r); return false }}))
	require.Len(t, report.Spared, 1)
	assert.Equal(t, "it has just changed", report.Spared[0].Reason)
}

func TestPruneAllTakesARunFromTheFuture(t *testing.T) {
	s := newStore(t)
	later := time.Now().Add(time.Hour)
	r := must(s.Create(json.RawMessage(`{}`), Summary{Started: later, Resumed: later}))
	require.NoError(t, r.Close())
	assert.Len(t, must(s.Prune(PruneOptions{})).Removed, 1)
	assert.Equal(t, "killed", r.State(), "as it was listed")
}

func TestAResumeForgetsTheEarlierCost(t *testing.T) {
	r := must(newStore(t).Create(json.RawMessage(`{}`), Summary{Cost: new(1.0), Models: []string{"a"}, Kept: []int{1}}))
	defer r.Close()
	require.NoError(t, r.Reopen())
	assert.Equal(t, Summary{Started: r.Started, Resumed: r.Resumed, Worktree: r.Worktree}, r.Summary)
}

func TestLastFindsAFolderWhoseNameIsNotUTF8AfterAPrune(t *testing.T) {
	s := newStore(t)
	s.worktree = "/caf\xe9\xe9"
	r := passed(t, s)
	must(s.Prune(PruneOptions{Keep: 1}))
	assert.Equal(t, r.ID, must(s.Find("last")).ID)
}
