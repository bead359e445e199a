package git_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/schema"
)

// begin also checks that Begin can be repeated.
func begin(t *testing.T, scratch *gittest.Repo, worktree bool) (schema.Workspace, git.BeginOptions) {
	t.Helper()
	o := git.BeginOptions{Branch: "prr/run", WorktreeDir: filepath.Join(t.TempDir(), "runs", "tree"), Worktree: worktree}
	w, err := git.Begin(t.Context(), scratch.Dir, o)
	require.NoError(t, err)
	again, err := git.Begin(t.Context(), scratch.Dir, o)
	require.NoError(t, err)
	require.Equal(t, w, again)
	return w, o
}

func head(t *testing.T, w schema.Workspace) string {
	t.Helper()
	tree, err := git.Head(t.Context(), w)
	require.NoError(t, err)
	return tree
}

func changes(t *testing.T, w schema.Workspace) (string, []string) {
	t.Helper()
	diff, files, err := git.Changes(t.Context(), w)
	require.NoError(t, err)
	return diff, files
}

func unmerged(t *testing.T, w schema.Workspace) bool {
	t.Helper()
	holdsWork, err := git.Unmerged(t.Context(), w.Dir, w)
	require.NoError(t, err)
	return holdsWork
}

func TestACleanTreeGetsABranchInPlace(t *testing.T) {
	scratch := started(t)
	base := scratch.Git("rev-parse", "HEAD")
	w, o := begin(t, scratch.At("src"), false)
	assert.Equal(t, schema.Workspace{Dir: scratch.Dir, Branch: "prr/run", Base: base, From: "main", Scratch: o.WorktreeDir}, w)

	before := head(t, w)
	require.NoError(t, git.Commit(t.Context(), w, "nothing"))
	assert.Equal(t, base, scratch.Git("rev-parse", "HEAD"))
	assert.False(t, unmerged(t, w))

	scratch.Write("by-model.txt", "committed by the model\n")
	scratch.Write(".gitattributes", "* -diff\n")
	scratch.Commit("the model's own")
	require.NoError(t, os.RemoveAll(scratch.Path("src")))
	scratch.Write("src", "now a file\n")
	after := head(t, w)
	assert.NotEqual(t, before, after)
	require.NoError(t, git.Commit(t.Context(), w, "# Fix it"))
	assert.Equal(t, after, head(t, w))
	assert.Empty(t, scratch.Git("status", "--porcelain"))
	assert.Equal(t, "prr <prr@localhost> # Fix it", scratch.Git("log", "-1", "--format=%an <%ae> %s"))
	assert.Equal(t, base, scratch.Git("rev-parse", "main"))

	diff, files := changes(t, w)
	assert.ElementsMatch(t, []string{".gitattributes", "by-model.txt", "src", "src/a.txt"}, files)
	assert.Contains(t, diff, "+committed by the model\n")
	again, err := git.Begin(t.Context(), scratch.Dir, o)
	require.NoError(t, err)
	assert.Equal(t, w, again)

	assert.True(t, unmerged(t, w))
	scratch.Git("switch", "--quiet", "-")
	scratch.Git("merge", "--quiet", "prr/run")
	assert.False(t, unmerged(t, w))
}

func TestTheUsersWorkSendsTheModelToAWorktree(t *testing.T) {
	for name, dirty := range map[string]func(*gittest.Repo){
		"edited":    func(r *gittest.Repo) { r.Write("src/a.txt", "mine\n") },
		"staged":    func(r *gittest.Repo) { r.Write("mine.txt", "mine\n"); r.Git("add", ".") },
		"untracked": func(r *gittest.Repo) { r.Git("config", "status.showUntrackedFiles", "no"); r.Write("mine.txt", "x") },
		"bisecting": func(r *gittest.Repo) { r.Git("bisect", "start") },
		"asked":     func(*gittest.Repo) {},
	} {
		t.Run(name, func(t *testing.T) {
			scratch := started(t)
			dirty(scratch)
			status := scratch.Git("status", "--porcelain", "--branch", "-uall")
			index := scratch.Read(".git/index")
			w, o := begin(t, scratch, name == "asked")
			require.Equal(t, o.WorktreeDir, w.Dir)
			assert.True(t, w.Worktree)
			assert.False(t, unmerged(t, w))

			scratch.At(w.Dir).Write("fix.txt", "fix\n")
			assert.True(t, unmerged(t, w))
			require.NoError(t, git.Commit(t.Context(), w, "Fix"))
			assert.Equal(t, "fix.txt", scratch.Git("diff", "--name-only", "main", "prr/run"))
			assert.Equal(t, index, scratch.Read(".git/index"))
			assert.Equal(t, status, scratch.Git("status", "--porcelain", "--branch", "-uall"))

			require.NoError(t, os.RemoveAll(w.Dir))
			again, err := git.Begin(t.Context(), scratch.Dir, o)
			require.NoError(t, err)
			assert.Equal(t, w, again)
			assert.Equal(t, "fix\n", scratch.At(w.Dir).Read("fix.txt"))
		})
	}
}

func TestCommitStaysOnItsOwnBranch(t *testing.T) {
	scratch := started(t)
	w, _ := begin(t, scratch, false)
	scratch.Git("switch", "--quiet", "main")
	scratch.Write("fix.txt", "fix\n")
	require.ErrorContains(t, git.Commit(t.Context(), w, "Fix"), "is on main, and prr commits only on prr/run")
	assert.Equal(t, "?? fix.txt", scratch.Git("status", "--porcelain"))
}

func TestCommitNeedsNoHookOrKeyAndKeepsTheUsersName(t *testing.T) {
	scratch := started(t)
	for _, hook := range []string{"pre-commit", "prepare-commit-msg", "post-commit", "reference-transaction", "post-index-change"} {
		scratch.Write(".git/hooks/"+hook, "#!/bin/sh\n: > hook-ran\nexit 1\n")
		require.NoError(t, os.Chmod(scratch.Path(".git/hooks/"+hook), 0o755))
	}
	scratch.Git("config", "commit.gpgSign", "true")
	scratch.Git("config", "gpg.program", "false")
	scratch.Git("config", "user.name", "Configured")
	w, _ := begin(t, scratch, false)
	scratch.Write("fix.txt", "fix\n")
	require.NoError(t, git.Commit(t.Context(), w, "Fix"))
	assert.NoFileExists(t, scratch.Path("hook-ran"))
	assert.Equal(t, "Configured Fix", scratch.Git("log", "-1", "--format=%an %s"))
}

func TestIgnoredFilesStayOutWhenTheModelRewritesGitignore(t *testing.T) {
	scratch := started(t)
	scratch.Write(".env", "private\n")
	w, _ := begin(t, scratch, false)
	require.False(t, w.Worktree)
	scratch.Write(".gitignore", "other\n")
	require.NoError(t, git.Commit(t.Context(), w, "Fix"))
	_, files := changes(t, w)
	assert.Equal(t, []string{".gitignore"}, files)
	assert.Equal(t, ".gitignore\nsrc/a.txt", scratch.Git("ls-files"))
}

func TestWhatTheUserEditsBetweenCallsStaysUncommitted(t *testing.T) {
	scratch := started(t)
	w, _ := begin(t, scratch, false)
	scratch.Write("src/a.txt", "mine\n")
	scratch.Write("staged.txt", "mine\n")
	scratch.Git("add", "staged.txt")
	before, err := git.Look(t.Context(), w)
	require.NoError(t, err)
	assert.Equal(t, []string{"src/a.txt", "staged.txt"}, before.Dirty)

	scratch.Write("fix.txt", "fix\n")
	require.NoError(t, os.Remove(scratch.Path(".gitignore")))
	require.NoError(t, git.Commit(t.Context(), w, "Fix", before.Dirty...))
	assert.Equal(t, "D\t.gitignore\nA\tfix.txt", scratch.Git("diff", "--name-status", "main", "prr/run"))
	assert.Equal(t, " M src/a.txt\nA  staged.txt", scratch.Git("status", "--porcelain"))
	_, files, err := git.Committed(t.Context(), w)
	require.NoError(t, err)
	assert.Equal(t, []string{".gitignore", "fix.txt"}, files)
}

func TestBeginRefuses(t *testing.T) {
	scratch := gittest.New(t)
	try := func(branch string) error {
		_, err := git.Begin(t.Context(), scratch.Dir, git.BeginOptions{Branch: branch, WorktreeDir: t.TempDir()})
		return err
	}
	require.ErrorContains(t, try("prr/run"), "make a first commit")
	scratch.Commit("first")
	scratch.Git("branch", "theirs")
	assert.ErrorContains(t, try("theirs"), "prr did not make it")
	assert.ErrorContains(t, try("main"), "prr did not make it")
	assert.ErrorContains(t, try("--force"), "cannot be the name")
	assert.ErrorContains(t, try(""), "cannot be the name")
}

func TestADetachedHeadCanBeBranchedFrom(t *testing.T) {
	scratch := started(t)
	scratch.Git("switch", "--quiet", "--detach")
	w, _ := begin(t, scratch, false)
	assert.Empty(t, w.From)
	assert.Equal(t, "prr/run", scratch.Git("branch", "--show-current"))
}

func TestOutsideGitThereIsStillADiff(t *testing.T) {
	folder := gittest.Folder(t)
	folder.Write("a.txt", "one\n")
	o := git.BeginOptions{Branch: "prr/run", WorktreeDir: folder.Path("state/tree")}
	w, err := git.Begin(t.Context(), folder.Dir, o)
	require.NoError(t, err)
	assert.Equal(t, schema.Workspace{Dir: folder.Dir, Scratch: o.WorktreeDir}, w)

	before := head(t, w)
	folder.Write("a.txt", "two\n")
	folder.Write("b.txt", "new\n")
	require.NoError(t, git.Commit(t.Context(), w, "Fix"))
	assert.NotEqual(t, before, head(t, w))
	_, err = git.Begin(t.Context(), folder.Dir, o)
	require.NoError(t, err)

	diff, files := changes(t, w)
	assert.Equal(t, []string{"a.txt", "b.txt"}, files)
	assert.Contains(t, diff, "-one\n+two\n")
	assert.NoDirExists(t, folder.Path(".git"))
}

func TestABranchIsUnmergedAfterItsWorktreeIsRemoved(t *testing.T) {
	scratch := started(t)
	w, err := git.Begin(t.Context(), scratch.Dir, git.BeginOptions{Branch: "prr/gone", WorktreeDir: filepath.Join(t.TempDir(), "tree"), Worktree: true})
	require.NoError(t, err)
	scratch.Git("-C", w.Dir, "commit", "--allow-empty", "-m", "Work")
	scratch.Git("worktree", "remove", w.Dir)
	for _, want := range []bool{true, false} {
		holdsWork, err := git.Unmerged(t.Context(), scratch.Dir, w)
		require.NoError(t, err)
		assert.Equal(t, want, holdsWork)
		scratch.Git("merge", w.Branch)
	}
}
