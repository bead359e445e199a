package git_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/base/filetext"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/testkit/gittest"
)

func TestAWorktreeThatLostItsRepositoryIsNoPlainFolder(t *testing.T) {
	folder := gittest.Folder(t)
	folder.Write(".git", "gitdir: ../gone\n")
	_, err := git.Open(t.Context(), folder.Dir)
	require.ErrorContains(t, err, "gone")
	assert.NotErrorIs(t, err, git.ErrNoRepo)
}

func TestAHooksIndexMayBeAnywhere(t *testing.T) {
	scratch, other := started(t), started(t)
	t.Chdir(scratch.Dir)
	t.Setenv("GIT_INDEX_FILE", filepath.Join(t.TempDir(), "index"))
	scratch.Git("add", "src")
	for repo, want := range map[*gittest.Repo]int{scratch: 1, other: 2} {
		entries, err := open(t, repo).IndexEntries(t.Context())
		require.NoError(t, err)
		assert.Len(t, entries, want)
	}
}

func TestCommonSettingsDoNoHarm(t *testing.T) {
	scratch := started(t)
	scratch.Write(".gitattributes", "*.txt filter=lfs\n")
	id := scratch.Commit("LFS")
	scratch.Git("config", "filter.lfs.smudge", `test -n "$GIT_LFS_SKIP_SMUDGE" && cat`)
	scratch.Git("config", "filter.lfs.required", "true")
	scratch.Git("config", "blame.ignoreRevsFile", "absent")
	scratch.Git("remote", "add", "origin", "/first")
	scratch.Git("remote", "set-url", "--add", "origin", "/mirror")
	r := open(t, scratch)
	assert.Equal(t, "/first", r.RemoteURL(t.Context()))
	assert.NoError(t, r.WriteCommit(t.Context(), id, t.TempDir()))
	_, err := r.Blame(t.Context(), "", id, ".gitignore")
	assert.NoError(t, err)
}

func TestAHugeFileOfACommitGivesItsStart(t *testing.T) {
	scratch := started(t)
	scratch.Write("big.pdf", strings.Repeat("\x00", filetext.MaxBytes+1))
	files, err := open(t, scratch).FS(t.Context(), scratch.Commit("Big"))
	require.NoError(t, err)
	content, err := filetext.Read(files, "big.pdf", filetext.MaxBytes)
	require.NoError(t, err)
	assert.True(t, content.Binary() && !content.Whole())
	_, err = fs.ReadFile(files, "big.pdf")
	assert.ErrorContains(t, err, "larger than")
}

func TestAPartialCloneFetchesACommitInOneRequest(t *testing.T) {
	origin := started(t)
	origin.Git("config", "uploadpack.allowFilter", "true")
	id := origin.Git("rev-parse", "HEAD")
	for name, read := range map[string]func(*git.Repo) error{
		"write": func(r *git.Repo) error { return r.WriteCommit(t.Context(), id, t.TempDir()) },
		"grep":  func(r *git.Repo) error { _, err := r.Grep(t.Context(), id, "one", false); return err },
	} {
		clone := gittest.Folder(t)
		clone.Git("clone", "--quiet", "--no-checkout", "--filter=blob:none", "file://"+origin.Dir, ".")
		require.NoError(t, read(open(t, clone)))
		packs, _ := filepath.Glob(clone.Path(".git/objects/pack/*.pack"))
		assert.Len(t, packs, 2, name)
	}
}

func TestInPlaceKeepsOutWhatTheRepositoryWould(t *testing.T) {
	scratch := started(t)
	scratch.Write(".git/info/exclude", "later")
	scratch.Write(".git/more", "other\n")
	scratch.Git("config", "core.excludesFile", scratch.Path(".git/more"))
	scratch.Git("update-index", "--skip-worktree", "src/a.txt")
	w, err := git.Begin(t.Context(), scratch.Dir, git.BeginOptions{WorktreeDir: t.TempDir(), InPlace: true})
	require.NoError(t, err)
	for _, name := range []string{"later", "other", "src/a.txt", "fix"} {
		scratch.Write(name, "two\n")
	}
	_, files := changes(t, w)
	assert.Equal(t, []string{"fix"}, files)
}

func TestAFolderMayBecomeAnIgnoredLink(t *testing.T) {
	scratch := started(t)
	scratch.Write(".git/info/exclude", "src\n")
	w, _ := begin(t, scratch, false)
	require.NoError(t, os.RemoveAll(scratch.Path("src")))
	scratch.Link("src", t.TempDir())
	_, files := changes(t, w)
	assert.Equal(t, []string{"src/a.txt"}, files)
}

func TestAFileInAClosedFolderIsUnseen(t *testing.T) {
	scratch := started(t)
	w, _ := begin(t, scratch, false)
	require.NoError(t, os.Chmod(scratch.Path("src"), 0))
	defer func() { _ = os.Chmod(scratch.Path("src"), 0o700) }()
	if _, err := os.ReadDir(scratch.Path("src")); err == nil {
		t.Skip("this user can read any folder")
	}
	state, err := git.Look(t.Context(), w)
	require.NoError(t, err)
	assert.Equal(t, []string{"src/a.txt"}, state.Unseen)
}

func TestACachedCommitIsFoundWhateverTheToken(t *testing.T) {
	origin := started(t)
	id := origin.Git("rev-parse", "HEAD")
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	origin.Git("config", "--global", "url."+origin.Dir+".insteadOf", "http://127.0.0.1/policy")
	_, err := git.Pinned(t.Context(), "http://ci:first@127.0.0.1/policy", id)
	require.NoError(t, err)
	for _, user := range []string{"ci:first", "ci:second", "token"} {
		_, err = git.AlreadyPinned(t.Context(), "http://"+user+"@127.0.0.1/policy", id)
		assert.NoError(t, err, user)
	}
}
