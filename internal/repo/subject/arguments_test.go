package subject_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"

	"example.com/prr/internal/repo/subject"
)

func TestAGateReviewsNothingInPlaceOfWhatWasMeant(t *testing.T) {
	r := started(t)
	for _, name := range []string{"docs/a.md", "api/a", "db/b"} {
		r.Write(name, "old\n")
	}
	r.Commit("Before")
	r.Git("branch", "docs")
	r.Write("src/a.go", "new\n")
	r.Write("请检查输入/输出错误", "harmless\n")
	r.Git("add", ".")
	r.Write("notes/plan.md", "untracked\n")
	for name, c := range map[string]struct {
		req  subject.Request
		says string
	}{
		"a missing range":           {args("1.0..2.0", "src"), "1.0..2.0 .* a word"},
		"a missing ancestor":        {args("HEAD~9", "src"), "HEAD~9 .* a word"},
		"a glob that did not match": {args("src", "lib*"), `lib\* .* a word`},
		"paths in one argument":     {args("api db src"), "the text to review"},
		"a missing file":            {args("docs/the release plan.md"), "a word"},
		"a folder and a branch":     {args("docs"), "docs .* a path, though it names a revision"},
		"a folder after --branch":   {subject.Request{Branch: new("docs")}, "docs .* the REF"},
		"a REF that is missing":     {subject.Request{Branch: new(""), Args: []string{"develop"}}, "develop .* focus"},
		"an untracked path":         {subject.Request{Staged: true, Args: []string{"notes/plan.md"}}, "git does not track"},
		"a planted focus":           {subject.Request{Staged: true, Args: []string{"请检查输入/输出错误"}, Trusted: fstest.MapFS{}}, "a word"},
	} {
		assert.Regexp(t, "^[^:]*; [^;]*; .*"+c.says, outcome(t, r, c.req), name)
		c.req.Gated = true
		assert.Regexp(t, "^refused: .*"+c.says, outcome(t, r, c.req), name)
	}
	for line, want := range map[string]string{
		"lib|cmd|web":     "^refused: .*the text to review",
		"./docs":          "^docs/a.md; ; $",
		"Is api too big?": `^; Is api too big\?; $`,
	} {
		assert.Regexp(t, want, outcome(t, r, subject.Request{Args: strings.Split(line, "|"), Gated: true}), line)
	}
	assert.Contains(t, outcome(t, r, subject.Request{Args: []string{"error handling"}, Stdin: neverRead{t}, Gated: true}), "add -")
	assert.Equal(t, "; should we shard; ", outcome(t, r, args("should", "we", "shard")))
	assert.Equal(t, "; ; ", outcome(t, r, subject.Request{Staged: true, Args: []string{"api"}, Gated: true}), "a folder with no change")
}

func TestASavedPatchIsReadAsAPipedOneIs(t *testing.T) {
	r := started(t)
	pair := func(name string) string { return "--- " + r.Path(name) + ".orig\n+++ " + r.Path(name) + "\n" + edit }
	for text, want := range map[string]string{
		"Please check:\n" + gitEdit: "^a.go; Please check:; $",
		"":                          "^refused: .*empty",
		pair("build/key"):           "^build/key skipped;",
		pair("src/a.go"):            "^src/a.go;",
	} {
		r.Write("build/pr.patch", text)
		for _, req := range []subject.Request{piped(text), args("build/pr.patch")} {
			req.Rules = excluding("build")
			assert.Regexp(t, want, outcome(t, r, req), text)
		}
	}
}

func TestAnExclusionIsCleanedAsAnAreaIs(t *testing.T) {
	for glob, want := range map[string]bool{"web//gen": true, "././web/gen/": true, "/./web/./gen/**": true, "": false, ".": false, "/": false} {
		assert.Equal(t, want, subject.Excluded(excluding(glob), "web/gen/a.js"), glob)
	}
}
