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
		dir, err := c.Current(t.Context(), lookAt(t, repo))
		require.NoError(t, err)
		assert.Equal(t, want, repo.At(dir).Read("a.txt"))
		assert.Equal(t, made, dir != repo.Dir)
		again, _ := c.Current(t.Context(), lookAt(t, repo))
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
	repo.Write("__init__.py", "")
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
	dir, err := c.Current(t.Context(), lookAt(t, repo))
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
		dir, err := c.Current(t.Context(), lookAt(t, repo))
		require.NoError(t, err)
		assert.Equal(t, "reviewed\n", repo.At(dir).Read("a.txt"))
		repo.Write("a.txt", "later work\n")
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
		dir, err := c.Current(t.Context(), lookAt(t, repo))
		require.NoError(t, err)
		inUse = append(inUse, dir)
	}
	assert.NoDirExists(t, temp.Path("prr-tree-1"))
	assert.DirExists(t, temp.Path("prr-tree-notes"))
	assert.DirExists(t, inUse[0])
}

func TestACheckoutIsNeverARepository(t *testing.T) {
	repo := gittest.New(t)
	for _, name := range []string{"HEAD", "objects/x", "refs/x", "config"} {
		repo.Write(name, "ref: refs/heads/main\n")
	}
	repo.Write("config", "[core]\nbare = false\n")
	blob := repo.Git("hash-object", "-w", "config")
	repo.Git("add", ".")
	aliases := []string{`.git\config`, ".git./config", "GIT~1/config"}
	for _, name := range aliases {
		repo.Git("-c", "core.protectNTFS=false", "update-index", "--add", "--cacheinfo", "100644,"+blob+","+name)
	}
	for _, rev := range []string{git.Index, git.Working} {
		c, err := snapshot.NewCopy(t.Context(), repo.Dir, rev)
		require.NoError(t, err)
		_, err = repo.At(c.Dir()).Try("rev-parse", "--git-dir")
		assert.Error(t, err)
		for _, name := range aliases {
			assert.NoFileExists(t, filepath.Join(c.Dir(), name))
		}
		require.NoError(t, c.Remove())
	}
}

func TestACopyHoldsWhatGitWouldCommit(t *testing.T) {
	repo := gittest.New(t)
	repo.Write("app.ini", "template\n")
	repo.Write("empty", "")
	repo.Commit("First")
	repo.Git("update-index", "--skip-worktree", "app.ini", "empty")
	require.NoError(t, os.Remove(repo.Path("empty")))
	repo.Write("app.ini", "private\n")
	repo.Write("new.go", "package a\n")
	repo.Git("add", "-N", "new.go")
	for rev, want := range map[string]int{git.Index: 2, git.Working: 3} {
		c, err := snapshot.NewCopy(t.Context(), repo.Dir, rev)
		require.NoError(t, err)
		assert.Equal(t, "template\n", repo.At(c.Dir()).Read("app.ini"))
		entries, err := os.ReadDir(c.Dir())
		require.NoError(t, err)
		assert.Len(t, entries, want)
		require.NoError(t, c.Remove())
	}
}

func TestAPartialCloneFetchesOnlyWhatIsRead(t *testing.T) {
	origin, clone := gittest.New(t), gittest.Folder(t)
	for _, name := range []string{"a", "b", "c", "d"} {
		origin.Write(name, name)
	}
	commit := origin.Commit("First")
	origin.Git("config", "uploadpack.allowFilter", "true")
	clone.Git("clone", "--quiet", "--no-checkout", "--filter=blob:none", "file://"+origin.Dir, ".")
	fetches := func() int {
		packs, err := filepath.Glob(clone.Path(".git/objects/pack/*.pack"))
		require.NoError(t, err)
		return len(packs) - 1
	}
	text, err := snapshot.At(t.Context(), clone.Dir, commit).Read("a")
	require.NoError(t, err)
	assert.Equal(t, "a", text)
	assert.Equal(t, 1, fetches())
	c, err := snapshot.NewCopy(t.Context(), clone.Dir, commit)
	require.NoError(t, err)
	assert.Equal(t, 2, fetches())
	require.NoError(t, c.Remove())
}

func lookAt(t *testing.T, repo *gittest.Repo) func() snapshot.Look {
	return func() snapshot.Look { return snapshot.TakeLook(t.Context(), repo.Dir, nil) }
}
