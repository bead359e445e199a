package store

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/base/disk"
	"example.com/prr/schema"
)

const childVariable = "PRR_STORE_TEST_REPO"

// As a child, the test binary starts a run, prints its id and waits to be killed.
func TestMain(m *testing.M) {
	repo := os.Getenv(childVariable)
	if repo == "" {
		os.Exit(m.Run())
	}
	r := must(must(Open(repo, repo)).Create(json.RawMessage(`{}`), Summary{Recipe: "child"}))
	if err := must(r.Journal()).Put("call/1", json.RawMessage(`"paid for"`)); err != nil {
		panic(err)
	}
	fmt.Println(r.ID)
	must(io.Copy(io.Discard, os.Stdin))
	runtime.KeepAlive(r)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newStore(t testing.TB) *Store {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	repo := t.TempDir()
	return must(Open(repo, repo))
}

func start(t testing.TB, s *Store) *Run {
	r := must(s.Create(json.RawMessage(`{"recipe":"text"}`), Summary{Recipe: "review", Title: "a plan"}))
	t.Cleanup(func() { r.Close() })
	return r
}

func finished(t testing.TB, s *Store, result schema.Result) *Run {
	r := start(t, s)
	require.NoError(t, r.Finish(&result))
	require.NoError(t, r.Close())
	return r
}

func passed(t testing.TB, s *Store) *Run {
	return finished(t, s, schema.Result{Outcome: schema.Passed})
}

func ids(runs ...*Run) []string {
	var list []string
	for _, r := range runs {
		list = append(list, r.ID)
	}
	return list
}

func TestARunIsReadBackWhole(t *testing.T) {
	s := newStore(t)
	result := schema.Result{Version: 1, Outcome: schema.Failed, Degraded: true, Findings: []schema.Finding{{Proof: schema.Reproduced}, {Proof: schema.NoProof}}, Workspace: &schema.Workspace{Branch: "b"}}
	written := finished(t, s, result)

	r := must(s.Find("last"))
	assert.Equal(t, &result, must(r.Result()))
	assert.JSONEq(t, `{"recipe":"text"}`, string(must(r.Start())))
	assert.True(t, written.Started.Equal(r.Started))
	assert.Equal(t, Summary{
		Recipe: "review", Title: "a plan", Outcome: schema.Failed, Degraded: true, Findings: 2,
		Started: r.Started, Worktree: s.worktree, Workspace: result.Workspace,
	}, r.Summary)

	keepNone := func(s *Summary) { s.Kept = []int{} }
	require.ErrorIs(t, r.Update(keepNone), errNotLocked)
	require.NoError(t, r.Lock())
	require.NoError(t, r.Update(keepNone))
	require.NoError(t, r.Close())
	assert.Equal(t, []int{}, must(s.Find("1")).Kept)
}

func TestEverythingIsTheOwnersOnly(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no mode bits")
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_STATE_HOME", "relative")
	t.Setenv("XDG_CACHE_HOME", "")
	r := start(t, must(Open(home, home)))
	require.NoError(t, must(r.Journal()).Put("k", json.RawMessage(`1`)))
	require.NoError(t, r.Finish(&schema.Result{}))
	must(OpenCache(false)).Put("k", json.RawMessage(`1`))
	for _, dir := range []string{".local/state/prr", ".cache/prr"} {
		require.NoError(t, filepath.Walk(filepath.Join(home, dir), func(path string, info fs.FileInfo, err error) error {
			require.NoError(t, err)
			assert.Zero(t, info.Mode().Perm()&0o077, path)
			return nil
		}))
	}
	t.Setenv("HOME", "")
	_, err := Open(home, home)
	assert.ErrorContains(t, err, "set HOME or XDG_STATE_HOME")
}

func TestFind(t *testing.T) {
	s := newStore(t)
	_, err := s.Find("last")
	require.ErrorContains(t, err, "no stored runs for this repository")
	assert.NoDirExists(t, s.dir, "reading writes nothing")

	mine := passed(t, s)
	other := &Store{dir: s.dir, worktree: t.TempDir()}
	_, err = other.Find("last")
	require.ErrorContains(t, err, "no stored runs for this worktree")
	assert.Equal(t, mine.ID, must(s.Find(mine.ID[:4])).ID)

	var newest *Run
	for range 40 {
		newest = passed(t, other)
	}
	for ref, want := range map[string]*Run{"last": mine, " LAST ": mine, "1": newest, "#41": mine, mine.ID: mine} {
		assert.Equal(t, want.ID, must(s.Find(ref)).ID, ref)
	}
	assert.Equal(t, newest.ID, must(other.Find("last")).ID)
	for ref, want := range map[string]string{
		"0": "numbered from 1", "42": "has 41 runs", "99999999999": "has 41 runs", "": `no run ""`, "lst": "or `last`",
		"../" + mine.ID: "has no run", "zzzzzzzzzz": "has no run", mine.ID[:3]: "several runs start with",
	} {
		_, err := s.Find(ref)
		assert.ErrorIs(t, err, ErrNotFound)
		assert.ErrorContains(t, err, want)
	}
	assert.Empty(t, must(must(Open(t.TempDir(), s.worktree)).History(0)), "another repository has its own store")
}

func TestRunsSideBySide(t *testing.T) {
	s := newStore(t)
	const count = 24
	var group sync.WaitGroup
	for i := range count {
		group.Go(func() {
			finished(t, s, schema.Result{Outcome: schema.Paused})
			assert.NoError(t, s.Retain(1, nil))
			if i%4 == 0 {
				must(s.Prune(PruneOptions{}))
			}
		})
	}
	group.Wait()
	list := ids(must(s.History(0))...)
	slices.Reverse(list)
	assert.True(t, slices.IsSorted(list))
	assert.Len(t, slices.Compact(list), count)
	assert.Equal(t, list[count-1], must(s.Find("last")).ID)
}

func TestIDsSortWhateverTheClockSays(t *testing.T) {
	assert.Regexp(t, `^[a-z][0-9a-z]{9}$`, NewID())
	assert.Equal(t, "y000000010", idAfter("y00000000z"))
}

func TestRunningIsToldFromKilled(t *testing.T) {
	s := newStore(t)
	child := exec.Command(must(os.Executable()))
	child.Env = []string{childVariable + "=" + s.worktree, "XDG_STATE_HOME=" + os.Getenv("XDG_STATE_HOME")}
	defer must(child.StdinPipe()).Close()
	output := bufio.NewScanner(must(child.StdoutPipe()))
	require.NoError(t, child.Start())
	require.True(t, output.Scan())

	r := must(s.Find(output.Text()))
	assert.Equal(t, "running", r.State())
	assert.ErrorIs(t, r.Lock(), errLive)
	_, err := r.Result()
	assert.ErrorContains(t, err, "still running")
	assert.Equal(t, "it is running", must(s.Prune(PruneOptions{})).Spared[0].Reason)

	require.NoError(t, child.Process.Kill())
	require.Error(t, child.Wait())
	assert.Equal(t, "killed", r.State())
	_, err = r.Result()
	assert.ErrorIs(t, err, ErrNoResult)
	assert.ErrorContains(t, err, "prr resume "+r.ID)
	require.NoError(t, r.Lock())
	defer r.Close()
	assert.Equal(t, []Record{{"call/1", json.RawMessage(`"paid for"`)}}, must(r.Journal()).Records(""))
}

func TestTheIndexCanBeLost(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"empty":  func([]byte) []byte { return nil },
		"torn":   func(data []byte) []byte { return data[:len(data)-5] },
		"zeroed": func(data []byte) []byte { return make([]byte, len(data)) },
	} {
		s := newStore(t)
		first, second := passed(t, s), passed(t, s)
		require.NoError(t, os.WriteFile(s.indexPath(), damage(must(os.ReadFile(s.indexPath()))), disk.FileMode))
		assert.Equal(t, second.ID, must(s.Find("last")).ID, name)
		third := passed(t, s)
		assert.Equal(t, ids(third, second, first), ids(must(s.History(0))...), name)
		require.NoError(t, os.RemoveAll(third.dir))
		assert.Equal(t, ids(second, first), ids(must(s.History(2))...), name)
	}
}

func TestNewerAndDamagedFilesAreRefused(t *testing.T) {
	s := newStore(t)
	r := passed(t, s)
	for content, want := range map[string]string{`{"version":2,"findings":"new"}` + "\n": "upgrade prr", "{\n{\n": "damaged", "{}\n{}": "damaged"} {
		for name, read := range map[string]func() error{
			"start.json":    func() error { _, err := r.Start(); return err },
			"result.json":   func() error { _, err := r.Result(); return err },
			"journal.jsonl": func() error { _, err := r.Journal(); return err },
			"summary.json":  func() error { _, err := s.Find("last"); return err },
		} {
			require.NoError(t, os.WriteFile(r.path(name), []byte(content), disk.FileMode))
			assert.ErrorContains(t, read(), want)
			assert.ErrorContains(t, read(), name)
		}
		assert.Equal(t, "unreadable", must(s.History(1))[0].State())
		assert.Contains(t, must(s.Prune(PruneOptions{})).Spared[0].Reason, want)
	}
}

// The files under testdata/v1 stand for what users have on disk. Never write them again.
func TestVersion1OpensWhole(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/v1")))
	s := &Store{dir: filepath.Join(dir, "store"), worktree: "/project"}
	_, total, err := s.readIndex(1)
	require.NoError(t, err)
	assert.Equal(t, 1, total)

	r := must(s.Find("last"))
	workspace := &schema.Workspace{Dir: "/project", Branch: "prr/work", Base: "1234abc", From: "main"}
	assert.Equal(t, Summary{
		Recipe: "review", Title: "a plan", Outcome: schema.Paused, Degraded: true, Findings: 1,
		Started: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), Worktree: "/project", Kept: []int{1}, Workspace: workspace,
	}, r.Summary)
	assert.JSONEq(t, `{"recipe":"review"}`, string(must(r.Start())))
	result := must(r.Result())
	assert.True(t, result.Scripted)
	assert.Equal(t, []schema.Finding{{ID: "F1", Title: "No failover", Severity: schema.High, Proof: schema.NoProof}}, result.Findings)
	assert.Equal(t, workspace, result.Workspace)

	require.NoError(t, r.Lock())
	defer r.Close()
	require.NoError(t, must(r.Journal()).Put("call/c", json.RawMessage(`3`)))
	assert.Equal(t, []Record{
		{"call/b", json.RawMessage(`"<é>"`)}, {"call/a", json.RawMessage(`{"done":true}`)}, {"call/c", json.RawMessage(`3`)},
	}, must(must(s.Find("1")).Journal()).Records("call/"))

	value, _ := (&Cache{dir: filepath.Join(dir, "replies")}).Get("key")
	assert.JSONEq(t, `{"text":"scripted"}`, string(value))
}
