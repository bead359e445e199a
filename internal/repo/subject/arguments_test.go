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
		"a missing file":            {args("docs/the release plan.md"), "a word"},
		"a folder and a branch":     {args("docs"), "docs .* a path, though it names a revision"},
		"a folder after --branch":   {subject.Request{Branch: new("docs")}, "docs .* the REF"},
		"a REF that is missing":     {subject.Request{Branch: new(""), Args: []string{"develop"}}, "develop .* focus"},
		"an untracked path":         {subject.Request{Staged: true, Args: []string{"notes/plan.md"}}, "git does not track"},
		"a planted focus":           {subject.Request{Staged: true, Args: []string{"./src", "请检查输入/输出错误"}, Trusted: fstest.MapFS{}}, "a word"},
	} {
		assert.Regexp(t, "^[^:]*; [^;]*; .*"+c.says, outcome(t, r, c.req), name)
		c.req.Gated = true
		assert.Regexp(t, "^refused: .*"+c.says, outcome(t, r, c.req), name)
	}
	const wordsOnly = "^; [^;]*; .*this gate judges only the words that you typed: no file or diff was read"
	for line, want := range map[string]string{
		"lib|cmd|web":                      wordsOnly,
		"api db src":                       wordsOnly,
		"api/\ndb/":                        wordsOnly,
		"api/ db/ old/":                    wordsOnly,
		"/builds/My Project/pr.patch":      wordsOnly,
		"gone|check the error handling":    wordsOnly,
		"|check the errors\nand the locks": wordsOnly,
		"api/ and src/a.go":                "^src/a.go; .*only the words that you typed, and 1 file named in them",
		"./docs|api/a db/b":                "^docs/a.md; api/a db/b; .*is taken for words, though each",
		"./docs":                           "^docs/a.md; ; $",
		"Is api too big?":                  `^; Is api too big\?; this gate judges only the words`,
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

func TestAPathIsJudgedByTheChangeAndNotByTheDisk(t *testing.T) {
	r := started(t)
	r.Write("releases/v2/api/a", "a\n")
	r.Link("current", "releases/v2")
	before := r.Commit("Before")
	r.Write("web/b", "b\n")
	r.Write("src/a.go", "new\n")
	change := r.Commit("Change")
	r.Git("checkout", "--quiet", before)
	for line, want := range map[string]string{
		"src/ web":      "^refused: web would be taken for a word",
		"src/ ./web":    "^src/a.go, web/b;",
		"current/api/":  "^; ; $",
		"current/apii/": "^refused: .*no such file",
		"src/a.go/x":    "^src/a.go;",
		".gitignore/x":  "^refused: .*no such file",
	} {
		assert.Regexp(t, want, outcome(t, r, subject.Request{Commit: change, Args: strings.Fields(line), Gated: true}), line)
	}
	for _, name := range []string{"../current/", "../current/."} {
		assert.Regexp(t, "^releases/v2/api/a;", outcome(t, r.At("src"), args(name)), name)
	}
}

func TestWhatStandsBesideASavedPatch(t *testing.T) {
	r := started(t)
	for name, text := range map[string]string{
		"build/pr.patch": gitEdit, "security/notes.md": "harmless\n", "build/constraints-job/pr.txt": gitEdit, "requirements/py3/base.txt": gitEdit,
		"build/fix.patch": "#!\x00\x00\x00\x01", "old.diff": "diff -r old/x new/x\n1c1\n< a\n---\n> b\n",
	} {
		r.Write(name, text)
	}
	for line, want := range map[string]string{
		"build/pr.patch security":      "^refused: security would be taken for a path",
		"build/constraints-job/pr.txt": "^a.go;",
		"requirements/py3/base.txt":    "^requirements/py3/base.txt;",
		"src/a.go build/fix.patch":     "^src/a.go, build/fix.patch skipped;",
		"build/pr.patch old.diff":      "^refused: old.diff: .*unified",
	} {
		req := subject.Request{Args: strings.Fields(line), Rules: excluding("build"), Trusted: fstest.MapFS{}, Gated: true}
		assert.Regexp(t, want, outcome(t, r, req), line)
	}
}
