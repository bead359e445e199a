package subject_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"

	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/testkit/gittest"
)

func TestAGateDoesNotPassOverWhatWasNamed(t *testing.T) {
	r := started(t)
	for name, text := range map[string]string{
		"vendor/run.sh": "x\n", "vendor/x": gitEdit, "vendor/lost.patch": "Not Found\n", "vendor/blank": "", "gen/a.go": "x\n", "mixed/a.go": "x\n", "mixed/b.md": "x\n",
		"changes": gitEdit, "more": gitEdit, "security/notes.md": "x\n", "cover.patch": mailStart + "About it\n", "empty.patch": "",
	} {
		r.Write(name, text)
	}
	for name, target := range map[string]string{"out": "vendor", "vendor/pr.patch": "x", "vendor/run": "run.sh", "code": "gen", "some": "mixed"} {
		r.Link(name, target)
	}
	for _, c := range [][3]string{
		{"out/run.sh", "vendor", "^refused.*link.*excluded"},
		{"vendor/pr.patch", "vendor", "^refused.*link"},
		{"vendor/run", "vendor", "^vendor/run skipped;"},
		{"code", "gen/*", "^refused.*link.*excluded"},
		{"code", "**/*.go", "^gen/a.go skipped;"},
		{"some", "mixed/*.go", "^mixed/b.md, mixed/a.go skipped;"},
		{"vendor/lost.patch", "vendor", "^refused.*patch"},
		{"vendor/lost.patch ./src", "vendor", "^src/a.go, vendor/lost.patch skipped;.*is excluded"},
		{"vendor/blank", "vendor", "is empty"},
		{"changes security", "x", "^refused: security would be taken"},
		{"changes more", "x", "^a.go"},
		{"cover.patch empty.patch", "x", "^refused.*empty.patch.*empty"},
		{"should we commit vendor/ too", "vendor/", "^refused: vendor/ would be taken for a word"},
		{"what does .. mean here", "x", "^refused: .. would be taken for a word"},
		{"check the locks .", "x", "src/a.go.*; check the locks .; .*whole folder"},
	} {
		req := subject.Request{Args: strings.Fields(c[0]), Rules: excluding(c[1]), Trusted: fstest.MapFS{}, Gated: true}
		assert.Regexp(t, c[2], outcome(t, r, req), c[0])
	}
	assert.Contains(t, outcome(t, r, subject.Request{Args: strings.Fields("is a // right"), Staged: true}), "; is a // right;")
	t.Chdir(r.Path("out"))
	assert.Regexp(t, "^refused.*link.*excluded", outcome(t, r.At("vendor"), subject.Request{Args: []string{"."}, Rules: excluding("vendor")}))
}

func TestALinkToAnExcludedSubmoduleIsRefused(t *testing.T) {
	r := started(t)
	r.Write("third/app/a.go", "x\n")
	r.Write("third/lib/b.go", "x\n")
	r.Git("init", "--quiet", "third/lib")
	r.At("third/lib").Commit("First")
	r.Link("code", "third")
	r.Commit("Link")
	assert.Regexp(t, "^refused.*link.*excluded", outcome(t, r, subject.Request{Args: []string{"code"}, Rules: excluding("third/*/"), Gated: true}))
}

func TestAPipeInAnExcludedFolderIsRead(t *testing.T) {
	r := started(t)
	if exec.CommandContext(t.Context(), "mkfifo", r.Path("src/pipe")).Run() != nil {
		t.Skip("this system has no named pipes")
	}
	go func() { _ = os.WriteFile(r.Path("src/pipe"), []byte(gitEdit), 0o600) }()
	assert.Equal(t, "a.go; ; ", outcome(t, r, subject.Request{Args: []string{"src/pipe"}, Rules: excluding("src")}))
}

func TestAFolderIsKnownByEachOfItsNames(t *testing.T) {
	r, outside := started(t), gittest.Folder(t)
	outside.Link("project", r.Dir)
	assert.Contains(t, outcome(t, r, subject.Request{Given: &subject.Given{Paths: []string{outside.Path("project")}}}), "src/a.go")
	r.Write("api/a", "a\n")
	r.Git("add", "api")
	r.Git("rm", "--quiet", "-r", "--cached", "src")
	assert.Equal(t, "src/a.go; ; ", outcome(t, r, subject.Request{Args: []string{"src"}, Staged: true, Gated: true}))
	r.Git("init", "--quiet", "api/lib")
	r.Write("api/lib/b", "b\n")
	assert.Equal(t, "api/a, api/lib/b; ; ", outcome(t, r, args("api", "api/lib")))
}

func TestAFilterHidesNoNamedFile(t *testing.T) {
	r := started(t)
	r.Git("config", "filter.dump.clean", "false")
	r.Git("config", "filter.dump.required", "true")
	r.Git("config", "filter.pointer.clean", `cat >/dev/null; printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%064d\nsize 9\n' 0`)
	r.Git("config", "filter.strip.clean", "sed 1!d")
	for name, text := range map[string]string{
		".gitattributes": "*.db filter=dump\n*.patch filter=x ident\n*.pdf filter=pointer\n*.ini filter=strip\n",
		"app.db":         png, "a.ini": "a\ncaf\xe9\n", "docs/a.pdf": strings.Repeat("text\n", 2<<20),
		"pr.patch": "--- a/a.go\n+++ b/a.go\n@@ -1 +1 @@\n-a\n+\"$Id:\"; evil(); \"$\"\n", "plain.patch": gitEdit,
	} {
		r.Write(name, text)
	}
	r.Link("linked.patch", "pr.patch")
	for line, want := range map[string]string{
		"src app.db": "^src/a.go, app.db gap;", "src docs": "^src/a.go, docs/a.pdf skipped;", "a.ini": "^a.ini; ; $",
		"pr.patch": "^refused.*alter", "linked.patch": "^refused.*alter", "plain.patch": "^a.go; ; $",
	} {
		assert.Regexp(t, want, outcome(t, r, args(strings.Fields(line)...)), line)
	}
}
