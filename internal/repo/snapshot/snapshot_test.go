package snapshot_test

import (
	"os"
	"runtime"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/snapshot"
	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/schema"
)

func TestFilesAreTheReviewedVersions(t *testing.T) {
	r, elsewhere := gittest.New(t), gittest.Folder(t)
	elsewhere.Write("key", "private")
	r.Write("a", "committed")
	r.Write(".gitignore", ".env\n")
	r.Link("out", elsewhere.Path("key"))
	r.Link("alias", ".env")
	base := r.Commit("First")
	r.Write("a", "staged")
	r.Git("add", "a")
	r.Git("update-index", "--add", "--cacheinfo", "160000,"+base+",lib")
	r.Write("a", "working")
	r.Write(".env", "private")
	for head, want := range map[string]string{base: "committed", "index": "staged", "": "working"} {
		files := snapshot.Open(t.Context(), r.Dir, schema.Subject{Base: base, Head: head})
		text, _ := files.Read("a", false)
		assert.Equal(t, want, text)
		text, _ = files.Read("a", true)
		assert.Equal(t, "committed", text)
		for _, name := range []string{"out", "../x", elsewhere.Path("key"), "nope", "a/x"} {
			_, ok := files.Read(name, false)
			assert.False(t, ok, name)
		}
		for _, name := range []string{".env", "alias", ".git/config"} {
			text, _ := files.Read(name, false)
			assert.Empty(t, text, name)
		}
	}
	_, ok := snapshot.Open(t.Context(), r.Dir, schema.Subject{}).Read("lib/x.go", false)
	assert.True(t, ok, "a file in a submodule that is not checked out may exist")
	_, ok = snapshot.Open(t.Context(), r.Dir, schema.Subject{Head: "index"}).Read("lib/x.go", false)
	assert.True(t, ok, "a file in a submodule may exist")
	r.Link("loop", "loop")
	_, ok = snapshot.Open(t.Context(), r.Dir, schema.Subject{}).Read("loop", false)
	assert.True(t, ok, "a link that cannot be followed exists")
	_, ok = snapshot.Open(t.Context(), elsewhere.Dir, schema.Subject{Head: base}).Read("a", false)
	assert.True(t, ok, "git's failure does not make a file invented")
}

func TestAListHoldsOnlyWhatMayBeRead(t *testing.T) {
	r, elsewhere := gittest.New(t), gittest.Folder(t)
	elsewhere.Write("key", "private")
	r.Write(".gitignore", "*.env\n")
	r.Write("src/a.go", "package a")
	r.Write("prod.env", "private")
	r.Link("inside", "src/a.go")
	r.Link("out", elsewhere.Path("key"))
	r.Link("outdir", elsewhere.Dir)
	r.Link("alias", "prod.env")
	r.Link("config", ".git/config")
	r.Link("loop", "loop")
	for _, rev := range []string{r.Commit("First"), git.Index, git.Working} {
		files := snapshot.At(t.Context(), r.Dir, rev)
		names, err := files.List()
		require.NoError(t, err)
		assert.Equal(t, []string{".gitignore", "inside", "src/a.go"}, names, rev)
		text, err := files.Read("inside")
		require.NoError(t, err)
		assert.Equal(t, "package a", text)
		for _, name := range []string{"prod.env", "alias", "out", "outdir/key", "config", ".git/HEAD", "src/../prod.env", "loop", "src"} {
			_, err := files.Read(name)
			assert.Error(t, err, "%s at %q", name, rev)
		}
	}
	names, err := snapshot.FromFS(fstest.MapFS{"a": {}, "lib/.GIT/config": {}}).List()
	require.NoError(t, err)
	assert.Equal(t, []string{"a"}, names)
}

func TestIfGitFailsTheWorkingFolderGivesNothing(t *testing.T) {
	for name, damage := range map[string]func(*testing.T, *gittest.Repo){
		"a corrupt index": func(_ *testing.T, r *gittest.Repo) { r.Write(".git/index", "corrupt") },
		"no git":          func(t *testing.T, _ *gittest.Repo) { t.Setenv("PATH", t.TempDir()) },
	} {
		t.Run(name, func(t *testing.T) {
			r := gittest.New(t)
			r.Write(".gitignore", "config/secrets.yml\n")
			r.Write("config/secrets.yml", "private")
			damage(t, r)
			files := snapshot.Open(t.Context(), r.Dir, schema.Subject{})
			text, exists := files.Read("config/secrets.yml", false)
			assert.Empty(t, text)
			assert.True(t, exists, "the finding that cites it is kept")
			names, err := files.After.List()
			assert.Error(t, err)
			assert.Empty(t, names)
		})
	}
}

func TestOutsideGitTheWorkingHashFollowsLinks(t *testing.T) {
	folder, elsewhere := gittest.Folder(t), gittest.Folder(t)
	elsewhere.Write("a.py", "one")
	elsewhere.Link("back", folder.Dir)
	folder.Link("src", elsewhere.Dir)
	folder.Link("broken", "nothing")
	id := func() string {
		id, err := snapshot.TakeLook(t.Context(), folder.Dir, []string{"report.md", "src/report.md"}).Hashes()
		require.NoError(t, err)
		return id.Working
	}
	before := id()
	folder.Write("report.md", "written by prr")
	folder.Write("src/report.md", "written by prr")
	assert.Equal(t, before, id())
	elsewhere.Write("a.py", "one more")
	assert.NotEqual(t, before, id())
}

func TestOutsideGitHiddenFilesAreWithheld(t *testing.T) {
	folder := gittest.Folder(t)
	folder.Write("plan.md", "public")
	folder.Write(".netrc", "private")
	folder.Write(".ssh/config", "private")
	folder.Link("alias", ".netrc")
	files := snapshot.Open(t.Context(), folder.Dir, schema.Subject{})
	for name, want := range map[string]string{"plan.md": "public", ".netrc": "", ".ssh/config": "", "alias": ""} {
		text, exists := files.Read(name, false)
		assert.Equal(t, want, text, name)
		assert.True(t, exists, name)
	}
}

func TestFilesOutsideASparseCheckoutExist(t *testing.T) {
	r := gittest.New(t)
	r.Write("in/a.go", "inside")
	r.Write("other/client.go", "outside")
	r.Commit("First")
	r.Git("sparse-checkout", "set", "in")
	files := snapshot.Open(t.Context(), r.Dir, schema.Subject{})
	text, _ := files.Read("other/client.go", false)
	assert.Equal(t, "outside", text)
	names, err := files.List()
	require.NoError(t, err)
	assert.Equal(t, []string{"in/a.go", "other/client.go"}, names)
}

func TestANameNeedNotBeUTF8(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the disk refuses such names")
	}
	const name = "caf\xe9/caf\xe9.c"
	r := gittest.New(t)
	r.Write(name, "text")
	for _, rev := range []string{r.Commit("First"), git.Index, git.Working} {
		files := snapshot.At(t.Context(), r.Dir, rev)
		names, err := files.List()
		require.NoError(t, err)
		assert.Equal(t, []string{name}, names)
		text, _ := files.Read(name)
		assert.Equal(t, "text", text)
		c, err := snapshot.NewCopy(t.Context(), r.Dir, rev)
		require.NoError(t, err)
		assert.Equal(t, "text", r.At(c.Dir()).Read(name))
		require.NoError(t, c.Remove())
	}
}

func TestTheWorkingHashChangesWithAFilesModeAndNotWithStaging(t *testing.T) {
	r := gittest.New(t)
	r.Write("deploy.sh", "true\n")
	r.Commit("First")
	id := func() string {
		id, err := snapshot.TakeLook(t.Context(), r.Dir, nil).Hashes()
		require.NoError(t, err)
		return id.Working
	}
	before := id()
	require.NoError(t, os.Chmod(r.Path("deploy.sh"), 0o755))
	after := id()
	assert.NotEqual(t, before, after)
	r.Git("add", ".")
	assert.Equal(t, after, id())
}

func TestTheWorkingHashCoversFilesOutsideASparseCheckout(t *testing.T) {
	r := gittest.New(t)
	r.Write("web/a", "a\n")
	r.Write("api/b", "first\n")
	first := r.Commit("First")
	r.Write("api/b", "second\n")
	r.Commit("Second")
	r.Git("sparse-checkout", "set", "web")
	before, err := snapshot.TakeLook(t.Context(), r.Dir, nil).Hashes()
	require.NoError(t, err)
	r.Git("checkout", "--quiet", first)
	after, err := snapshot.TakeLook(t.Context(), r.Dir, nil).Hashes()
	require.NoError(t, err)
	assert.NotEqual(t, before.Working, after.Working)
}
