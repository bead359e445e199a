package git_test

import (
	"os"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/repo/git"
)

func TestIgnoredFilesStayOutWhenTheirFolderIsRenamed(t *testing.T) {
	for _, staged := range []bool{false, true} {
		scratch := started(t)
		scratch.Write(".gitignore", "/src/local.yml\n/src/keys/\n")
		scratch.Write("docs/keys/a.md", "one\n")
		scratch.Commit("rules")
		scratch.Write("src/local.yml", "private\n")
		scratch.Write("src/keys/one", "private\n")
		w, _ := begin(t, scratch, false)
		scratch.Git("mv", "src", "web")
		scratch.Write("docs/keys/b.md", "two\n")
		if staged {
			scratch.Git("add", "--all")
		}
		state, err := git.Look(t.Context(), w)
		require.NoError(t, err)
		assert.ElementsMatch(t, []string{"web/keys/", "web/local.yml"}, state.Unseen)
		require.NoError(t, git.Commit(t.Context(), w, "Rename"))
		touched, err := git.Touched(t.Context(), w)
		require.NoError(t, err)
		assert.Equal(t, []string{"docs/keys/b.md", "src/a.txt", "web/a.txt"}, touched)
	}
}

func TestWhatIsOnlyStagedDuringAPauseIsTheUsers(t *testing.T) {
	scratch := started(t)
	w, _ := begin(t, scratch, false)
	before, err := git.Look(t.Context(), w)
	require.NoError(t, err)
	scratch.Git("mv", "src/a.txt", "model.txt")
	scratch.Write("model.txt", "half done\n")
	left := head(t, w)
	before.Index = git.IndexTree(t.Context(), w)
	scratch.Write("mine.txt", "mine\n")
	scratch.Git("add", "mine.txt")
	require.NoError(t, os.Remove(scratch.Path("mine.txt")))
	resumed, err := git.Resumed(t.Context(), w, before, left)
	require.NoError(t, err)
	assert.Equal(t, []string{"mine.txt"}, resumed.Dirty)
}

func TestCommitConcludesOnlyAMergeThatTheModelResolved(t *testing.T) {
	scratch := started(t)
	w, _ := begin(t, scratch, false)
	scratch.Write(".git/REVERT_HEAD", w.Base+"\n")
	require.ErrorContains(t, git.Commit(t.Context(), w, "Fix", "src/a.txt"), "under way")
	require.NoError(t, os.Rename(scratch.Path(".git/REVERT_HEAD"), scratch.Path(".git/MERGE_HEAD")))
	scratch.Write("src/a.txt", "resolved\n")
	require.NoError(t, git.Commit(t.Context(), w, "Fix"))
}

func TestCommitRefusesAnUnresolvedMerge(t *testing.T) {
	scratch := started(t)
	w, _ := begin(t, scratch, false)
	scratch.Write(".git/MERGE_HEAD", w.Base+"\n")
	scratch.Write("src/a.txt", "<<<<<<< HEAD\none\n=======\ntwo\n>>>>>>> main\n")
	assert.ErrorContains(t, git.Commit(t.Context(), w, "Fix"), "under way")
}

func TestAMovedSubmoduleIsDirtyEvenIfSetToBeIgnored(t *testing.T) {
	scratch := started(t)
	scratch.Write(".gitmodules", "[submodule \"lib\"]\npath = lib\nurl = ./lib\nignore = all\n")
	first := scratch.Git("rev-parse", "HEAD")
	scratch.Commit("modules")
	w, _ := begin(t, scratch, false)
	require.NoError(t, os.Mkdir(scratch.Path("lib"), 0o700))
	scratch.Git("update-index", "--add", "--cacheinfo", "160000,"+first+",lib")
	state, err := git.Look(t.Context(), w)
	require.NoError(t, err)
	assert.Equal(t, []string{"lib"}, state.Dirty)
}

func TestRestoreLeavesABranchThatIsCheckedOutElsewhere(t *testing.T) {
	scratch := started(t)
	w, _ := begin(t, scratch, true)
	scratch.Git("worktree", "remove", w.Dir)
	scratch.Git("worktree", "add", t.TempDir(), w.Branch)
	assert.ErrorContains(t, git.Restore(t.Context(), scratch.Dir, w), "is checked out in")
}

func TestABranchNamedPrrIsNoObstacle(t *testing.T) {
	scratch := started(t)
	scratch.Git("branch", "prr")
	w, _ := begin(t, scratch, false)
	assert.Equal(t, "prr-run", w.Branch)
}

func TestAWorktreeIsForItsOwnerAlone(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("folders have no mode")
	}
	w, _ := begin(t, started(t), true)
	info, err := os.Stat(w.Dir)
	require.NoError(t, err)
	assert.Zero(t, info.Mode().Perm()&0o077)
}
