package git_test

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/patch"
	"example.com/prr/internal/testkit/gittest"
)

func open(t testing.TB, scratch *gittest.Repo) *git.Repo {
	t.Helper()
	r, err := git.Open(t.Context(), scratch.Dir)
	require.NoError(t, err)
	return r
}

func started(t testing.TB) *gittest.Repo {
	t.Helper()
	scratch := gittest.New(t)
	scratch.Write("src/a.txt", "one\n")
	scratch.Write(".gitignore", ".env\n")
	scratch.Commit("first")
	return scratch
}

func TestOpen(t *testing.T) {
	scratch := started(t)
	assert.Equal(t, scratch.Dir, open(t, scratch.At("src")).Root)

	linked := gittest.Folder(t)
	_, err := git.Open(t.Context(), linked.Dir)
	require.ErrorIs(t, err, git.ErrNoRepo)

	scratch.Git("worktree", "add", "--quiet", "--detach", linked.Dir)
	t.Setenv("GIT_DIR", scratch.Path(".git"))
	r := open(t, linked)
	assert.Equal(t, []string{linked.Dir, scratch.Path(".git")}, []string{r.Root, r.CommonDir})

	require.NoError(t, os.RemoveAll(linked.Path(".git")))
	_, err = git.Open(t.Context(), linked.Dir)
	require.ErrorIs(t, err, git.ErrNoRepo, "what was found earlier does not outlast .git")
	require.NoError(t, os.Unsetenv("GIT_DIR"))
	linked.Git("init", "--quiet")
	assert.Equal(t, linked.Path(".git"), open(t, linked).CommonDir)

	damaged := gittest.New(t)
	damaged.Write(".git/config", "[broken")
	_, err = git.Open(t.Context(), damaged.Dir)
	require.Error(t, err)
	require.NotErrorIs(t, err, git.ErrNoRepo, "a damaged repository is not a plain folder")

	t.Setenv("PATH", "")
	_, err = git.Open(t.Context(), damaged.Dir)
	assert.ErrorIs(t, err, git.ErrNoRepo)
}

func TestARevisionIsNeverAnOption(t *testing.T) {
	scratch := started(t)
	r := open(t, scratch)
	for _, rev := range []string{"--output=" + scratch.Path("written"), "-h", "", "main\nmain", "main:src", "main..main", "nope"} {
		_, err := r.Resolve(t.Context(), rev)
		assert.ErrorIs(t, err, git.ErrUnknownRevision, rev)
	}
	assert.NoFileExists(t, scratch.Path("written"))

	scratch.Git("tag", "-a", "-m", "v1", "v1")
	id, err := r.Resolve(t.Context(), "v1")
	require.NoError(t, err)
	assert.Equal(t, scratch.Git("rev-parse", "HEAD"), id)
}

func TestSHA256Repositories(t *testing.T) {
	scratch := gittest.Folder(t)
	scratch.Git("init", "--quiet", "--object-format=sha256")
	scratch.Write(".gitattributes", "* -diff\n")
	scratch.Write("a.txt", "one\n")
	scratch.Git("add", ".")
	for _, head := range []string{git.Index, git.Working} {
		files, err := open(t, scratch).Diff(t.Context(), "", head, git.Scope{Wanted: func(f patch.File) bool { return f.Path == "a.txt" }})
		require.NoError(t, err)
		require.Len(t, files, 2)
		assert.Equal(t, []string{"", "@@ -0,0 +1 @@\n+one\n"}, []string{files[0].Hunks, files[1].Hunks})
	}
}

func TestDefaultBranch(t *testing.T) {
	scratch := started(t)
	r := open(t, scratch)
	expect := func(want string) {
		t.Helper()
		name, err := r.DefaultBranch(t.Context())
		require.NoError(t, err)
		assert.Equal(t, want, name)
	}
	expect("main")
	scratch.Git("branch", "-m", "odd")
	_, err := r.DefaultBranch(t.Context())
	require.ErrorIs(t, err, git.ErrNoDefaultBranch)
	scratch.Git("config", "init.defaultBranch", "odd")
	expect("odd")
	scratch.Git("update-ref", "refs/remotes/origin/master", "HEAD")
	expect("origin/master")
	scratch.Git("update-ref", "refs/remotes/origin/live", "HEAD")
	scratch.Git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/live")
	expect("origin/live")
	_, err = r.Resolve(t.Context(), "live")
	assert.ErrorContains(t, err, `did you mean "origin/live"`)
}

func TestACommitAsFiles(t *testing.T) {
	scratch := started(t)
	scratch.Write("src/deep/b é.txt", "two\n")
	plain := scratch.Commit("plain")
	scratch.Link("inside", "src/deep/../a.txt")
	scratch.Link("folder", "src")
	scratch.Link("up", "../outside")
	scratch.Link("absolute", scratch.Path("src/a.txt"))
	scratch.Link("loop", "loop")
	scratch.Commit("links")
	scratch.Write("src/a.txt", "uncommitted\n")
	r := open(t, scratch)

	fsys, err := r.FS(t.Context(), plain)
	require.NoError(t, err)
	require.NoError(t, fstest.TestFS(fsys, "src/a.txt", "src/deep/b é.txt"))

	fsys, err = r.FS(t.Context(), "HEAD")
	require.NoError(t, err)
	for _, name := range []string{"src/a.txt", "inside", "folder/a.txt"} {
		data, err := fs.ReadFile(fsys, name)
		require.NoError(t, err)
		assert.Equal(t, "one\n", string(data))
	}
	for _, name := range []string{"up", "absolute", "loop", "src/a.txt/x", "nope"} {
		_, err := fs.ReadFile(fsys, name)
		assert.ErrorIs(t, err, fs.ErrNotExist, name)
	}
}

func TestTheWorkingHashFollowsContent(t *testing.T) {
	scratch := started(t)
	r := open(t, scratch)
	hash := func() string {
		survey, err := r.Survey(t.Context())
		require.NoError(t, err)
		sum, err := survey.Hashes(t.Context(), []string{".prr/", scratch.Path("mine.yaml")})
		require.NoError(t, err)
		return sum.Working
	}
	seen := map[string]bool{hash(): true}
	for i, change := range []func(){
		func() { scratch.Write("src/a.txt", "two\n") },
		func() { scratch.Write("src/a.txt", "six\n") },
		func() { scratch.Write("new.txt", "") },
		func() { require.NoError(t, os.Remove(scratch.Path("src/a.txt"))) },
		func() {
			scratch.Git("update-index", "--assume-unchanged", ".gitignore")
			scratch.Write(".gitignore", ".env\nmore\n")
		},
	} {
		change()
		index := scratch.Read(".git/index")
		assert.False(t, seen[hash()], "change %d", i)
		assert.Equal(t, index, scratch.Read(".git/index"))
		seen[hash()] = true
	}
	before := hash()
	for _, name := range []string{".env", ".prr/recipes/x.yaml", "mine.yaml"} {
		scratch.Write(name, "x")
	}
	scratch.Commit("the same content")
	assert.Equal(t, before, hash())
}

func BenchmarkHashes(b *testing.B) {
	scratch := gittest.New(b)
	for i := range 2000 {
		scratch.Write(fmt.Sprintf("d%d/f%d", i%50, i), strings.Repeat(fmt.Sprintln(i), 100))
	}
	scratch.Commit("many")
	r := open(b, scratch)
	for b.Loop() {
		survey, err := r.Survey(b.Context())
		require.NoError(b, err)
		_, err = survey.Hashes(b.Context(), nil)
		require.NoError(b, err)
	}
}
