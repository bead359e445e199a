package snapshot_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/snapshot"
	"example.com/prr/internal/testkit/gittest"
)

func TestACheckoutIsMadeOnlyWhereTheWorkingFolderDiffers(t *testing.T) {
	repo := gittest.New(t)
	repo.Write("a.txt", "first\n")
	first := repo.Commit("First")
	repo.Write("a.txt", "second\n")
	second := repo.Commit("Second")
	check := func(rev, want string, made bool) {
		t.Helper()
		c := snapshot.NewCheckout(repo.Dir, rev)
		dir, err := c.Current(t.Context())
		require.NoError(t, err)
		assert.Equal(t, want, repo.At(dir).Read("a.txt"))
		assert.Equal(t, made, dir != repo.Dir)
		again, _ := c.Current(t.Context())
		assert.Equal(t, dir, again)
		require.NoError(t, c.Remove())
		_, err = os.Stat(dir)
		assert.Equal(t, made, os.IsNotExist(err))
	}
	check(first, "first\n", true)
	check(second, "second\n", false)
	repo.Write("a.txt", "staged\n")
	repo.Git("add", "a.txt")
	check(second, "second\n", true)
	check(git.Index, "staged\n", false)
	repo.Write("untracked.txt", "other code\n")
	check(git.Index, "staged\n", true)
}

func TestACheckoutRunsNoFilterAndKeepsNoLinkOut(t *testing.T) {
	repo, outside := gittest.New(t), gittest.Folder(t)
	outside.Write("private.txt", "private\n")
	large := strings.Repeat("large\n", 1<<20)
	repo.Write("docs/a.txt", "as stored\n")
	repo.Write("large.txt", large)
	repo.Write(".gitattributes", "*.txt filter=shout\n")
	repo.Link("inside", "docs/a.txt")
	repo.Link("absolute", outside.Dir)
	repo.Link("chained", "absolute/private.txt")
	repo.Link("docs/up", "../..")
	commit := repo.Commit("Files")
	repo.Git("config", "filter.shout.smudge", "tr a-z A-Z")
	repo.Write("uncommitted.go", "other code\n")

	c := snapshot.NewCheckout(repo.Dir, commit)
	t.Cleanup(func() { assert.NoError(t, c.Remove()) })
	dir, err := c.Current(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "as stored\n", repo.At(dir).Read("inside"))
	assert.Len(t, repo.At(dir).Read("large.txt"), len(large))
	for _, name := range []string{"absolute", "chained", "docs/up", ".git"} {
		_, err := os.Lstat(filepath.Join(dir, name))
		assert.ErrorIs(t, err, os.ErrNotExist, name)
	}
}

func TestAnEditDuringTheRunLeadsToACheckout(t *testing.T) {
	repo := gittest.New(t)
	repo.Write("a.txt", "reviewed\n")
	c := snapshot.NewCheckout(repo.Dir, repo.Commit("First"))
	t.Cleanup(func() { assert.NoError(t, c.Remove()) })
	for range 2 {
		dir, err := c.Current(t.Context())
		require.NoError(t, err)
		assert.Equal(t, "reviewed\n", repo.At(dir).Read("a.txt"))
		repo.Write("a.txt", "later work\n")
		c.Recheck()
	}
}

func TestACheckoutRemovesThoseOfKilledRunsOnly(t *testing.T) {
	repo, temp := gittest.New(t), gittest.Folder(t)
	repo.Write("a.txt", "reviewed\n")
	commit := repo.Commit("First")
	repo.Write("a.txt", "later work\n")
	t.Setenv("TMPDIR", temp.Dir)
	temp.Write("prr-tree-1/lock", "")
	temp.Write("prr-tree-1/files/a.txt", "left by a kill\n")
	temp.Write("prr-tree-notes/files/a.txt", "not a checkout\n")
	var inUse []string
	for range 2 {
		c := snapshot.NewCheckout(repo.Dir, commit)
		t.Cleanup(func() { assert.NoError(t, c.Remove()) })
		dir, err := c.Current(t.Context())
		require.NoError(t, err)
		inUse = append(inUse, dir)
	}
	assert.NoDirExists(t, temp.Path("prr-tree-1"))
	assert.DirExists(t, temp.Path("prr-tree-notes"))
	assert.DirExists(t, inUse[0])
}
