package snapshot_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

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
	_, ok := snapshot.Open(t.Context(), r.Dir, schema.Subject{Head: "index"}).Read("lib/x.go", false)
	assert.True(t, ok, "a file in a submodule may exist")
	_, ok = snapshot.Open(t.Context(), elsewhere.Dir, schema.Subject{Head: base}).Read("a", false)
	assert.True(t, ok, "git's failure does not make a file invented")
}
