package subject_test

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/schema"
)

func TestAGateRefusesWhatIsOtherwiseAWarning(t *testing.T) {
	r := started(t)
	for _, name := range []string{"auth/a", "user guide/a", "cmd/server", "yarn.lock"} {
		r.Write(name, "old\n")
	}
	r.Commit("Before")
	r.Git("rm", "--quiet", "-r", "auth", "user guide")
	for _, name := range []string{"api/a", "db/b", "web/c"} {
		r.Write(name, "new\n")
	}
	r.Link("client", "cmd")
	r.Git("add", ".")
	r.Write(".env", "private\n")
	read := func(line string, gated bool) string {
		rest, staged := strings.CutPrefix(line, "staged|")
		rest, trusted := strings.CutPrefix(rest, "trusted|")
		req := subject.Request{Args: strings.Split(rest, "|"), Staged: staged, Gated: gated, Rules: excluding("*.lock")}
		if trusted {
			req.Trusted = fstest.MapFS{"auth/a": {}, "cmd/server": {}}
		}
		return outcome(t, r, req)
	}
	for line, want := range map[string]string{
		"staged|trusted|api/|auth":                 "^api/a, auth/a; ; $",
		"staged|api/|auth":                         "^api/a, auth/a; ; $",
		"staged|error|handling|./auth|./api":       "^api/a, auth/a;",
		"staged|./api|./user guide":                "^api/a, user guide/a; ; $",
		"staged|api/|timeouts":                     "^api/a; timeouts; $",
		"trusted|api|db|web":                       "^api/a, db/b, web/c;",
		"src|security":                             "^src/a.go; security; $",
		strings.TrimSpace(gitEdit) + "|security":   "^a.go; security;",
		"should|we|shard":                          "; should we shard; (this gate judges only the words.*)?$",
		"Can one fetch /static/../../.env":         "; Can one fetch",
		strings.TrimSpace(gitEdit) + "|be careful": "^a.go; be careful;",
	} {
		assert.Regexp(t, want, read(line, false), line)
		assert.Regexp(t, want, read(line, true), line)
	}
	for line, want := range map[string]string{
		"release":                         "^; release;",
		"|should|we|shard":                "^; should we shard;",
		"请检查src/a.go是否安全":                 "^src/a.go; 请",
		"staged|trusted|./api|user guide": "^api/a; user guide;",
		"|check the error handling":       "^; check",
		"security|-|performance":          "^; security - performance",
		"staged|auth|must|hold":           "^auth/a; must hold",
		"HEAD~9":                          "^; HEAD~9;",
		"Dockerfile":                      "^; Dockerfile;",
		"src|.gitattributes":              "^src/a.go; .gitattributes;",
		"./docs/release plan.md":          "^; ./docs",
		"should|we|commit|yarn.lock|now":  "^yarn.lock skipped; should.*is taken",
	} {
		assert.Regexp(t, want, read(line, false), line)
		assert.Contains(t, read(line, false), "is taken for", line)
		assert.Regexp(t, `^refused: .*\./`, read(line, true), line)
	}
	for _, line := range []string{"staged|trusted|look|for|client/server|bugs", "staged|trusted|user guide", "staged|trusted|.|web", "staged|use|read|/|write|locks"} {
		assert.Regexp(t, "^api/a, auth/a, client, db/b, user guide/a, web/c; .*the focus on the whole diff", read(line, true), line)
	}
}

func TestNoLinkInARepositoryLeadsAReviewOut(t *testing.T) {
	r, other, outside := started(t), started(t), gittest.Folder(t)
	outside.Write("key", "private\n")
	outside.Link("mine", "key")
	other.Link("plan.md", outside.Path("key"))
	r.Git("init", "--quiet", "sub")
	r.Link("sub/plan.md", outside.Path("key"))
	r.Link("Plan.md", outside.Path("key"))
	r.Write("secrets/prod.yaml", "private\n")
	r.Link("secrets/pub", "../src")
	r.Link("src/l", "../secrets/prod.yaml")
	r.Write("releases/v2/a", "a\n")
	r.Write("releases/notes.md", "meant\n")
	r.Write("notes.md", "another\n")
	r.Link("current", "releases/v2")
	for _, name := range []string{"sub/plan.md", "Plan.md", other.Path("plan.md"), "secrets/pub/l", "current/../notes.md"} {
		assert.Regexp(t, "^refused.*link", outcome(t, r, subject.Request{Args: []string{name}, Rules: excluding("secrets")}), name)
	}
	assert.Regexp(t, "^refused", outcome(t, r, subject.Request{Given: &subject.Given{Paths: []string{"secrets/pub/l"}}, Rules: excluding("secrets")}))
	assert.Regexp(t, "^refused", outcome(t, outside, args(other.Path("plan.md"))))
	assert.Regexp(t, "mine; ; $", outcome(t, r, args(outside.Path("mine"))))
}

func TestEachTypedFileIsShownOrListed(t *testing.T) {
	r, outside := started(t), gittest.Folder(t)
	outside.Write("out/src/fix.patch", gitEdit)
	outside.Write("app/secrets/key", "private\n")
	for name, text := range map[string]string{
		"scripts/build": "x\n", "app/[slug]/page": "x\n", "donne\u0301es/d": "x\n", "one.patch": gitEdit, "empty.patch": "", "build/pr.patch": gitEdit, "demo.mp4": png,
		"CMakeLists.txt": "#[[\n--- a/build/x\n+++ b/build/x\n" + edit,
	} {
		r.Write(name, text)
	}
	require.NoError(t, os.Truncate(r.Path("demo.mp4"), 65<<20))
	for _, c := range [][3]string{
		{"scripts/build", "**/build/**", "^scripts/build;"},
		{"app", "app/[slug]", "page skipped"},
		{"donne\u0301es/d", "donn\u00e9es", "d skipped"},
		{"one.patch empty.patch", "x", "^a.go, empty.patch gap;"},
		{"build/pr.patch build/pr.patch", "build", "^a.go;"},
		{"CMakeLists.txt", "build", "^CMakeLists.txt;"},
		{"src demo.mp4", "x", "^src/a.go, demo.mp4 skipped;"},
		{outside.Path("out/src/fix.patch") + " " + outside.Path("out/src"), "**/out", "^[^,]*fix.patch;"},
	} {
		assert.Regexp(t, c[2], outcome(t, r, subject.Request{Args: strings.Fields(c[0]), Rules: excluding(c[1])}), c[0])
	}
	assert.Contains(t, outcome(t, outside.At("app"), subject.Request{Args: []string{".."}, Rules: excluding("secrets")}), " secrets/key skipped")
}

func moved(from, to string) string {
	return "diff --git a/" + from + " b/" + to + "\nrename from " + from + "\nrename to " + to + "\n"
}

func TestEveryNameOfAPatchCounts(t *testing.T) {
	read := func(text string) schema.Subject {
		s, err := subject.FromText(text, excluding("vendor"))
		require.NoError(t, err)
		return s
	}
	assert.Equal(t, map[string]bool{"docs/a.md": true}, gapsOf(read("--- a/db/1.sql x\n+++ b/docs/a.md\n"+edit)))
	assert.Equal(t, map[string]bool{"run.sh": true, "l.png": false}, gapsOf(read(moved("l.png", "run.sh")+edit)))
	assert.Empty(t, read(strings.ReplaceAll(gitEdit, "a.go", "./vendor/x")).Files)
	assert.Len(t, read(strings.Replace(gitEdit, "100644", "160000", 1)).Files, 1)
	assert.True(t, subject.ByRule(read(moved("vendor/a", "vendor/b")).Skipped[1]))
	assert.Contains(t, subject.Text(read("--- /dev/null\n+++ b/a.sh\n@@ -0,0 +1,2 @@\n+\uFEFFa\n+\uFEFF# b\n")), "\n+a\n+\uFEFF# b")
	s := read(moved("lib/x", "db/x") + moved("tmp/x", "lib/x") + edit + moved("db/x", "tmp/x"))
	assert.Len(t, subject.NewArea(schema.Names{{Value: "db"}}, s).Of(s).Files, 3)
}

func TestACutDiffIsJudgedAsAWholeOneIs(t *testing.T) {
	const cut, private = "@@ -1,9 +1,9 @@\n-a\n", "@@ -1,9 +1,9 @@\n+private\n[cut]\n+private\n"
	rules := excluding("{vendor,é}")
	for _, text := range []string{
		"diff --git i/vendor/x w/vendor/x\n--- i/vendor/x\n+++ w/vendor/x\n" + private,
		"diff --git vendor/x vendor/x\n--- vendor/x\n+++ vendor/x\n" + private,
		"\x1b[1mdiff --git a/vendor/x b/vendor/x\x1b[m\n" + private,
		`diff --git "a/\303\251/x" "b/\303\251/x"` + "\n" + private,
		"diff -ru old/vendor/x new/vendor/x\n--- old/vendor/x\n+++ new/vendor/x\n" + private,
		"diff --cc vendor/x\n--- a/vendor/x\n+++ b/vendor/x\n@@@ -1 -1 +1 @@@\n++private\n",
		"diff --git a/vendor/k b/vendor/k\nindex 1111111..2222222 100644\nGIT binary patch\nliteral 99\nzprivate" + strings.Repeat("0", 58) + "\nzprivate\n",
		moved("vendor/x", "x") + private,
		moved("vendor/x", "vendor/y") + edit + "[cut]\n" + private,
	} {
		s := subject.FromOutput(text+"Check this\n"+gitEdit, rules)
		assert.NotContains(t, s.Text, "private", text)
		assert.Contains(t, s.Text, "Check this\n"+gitEdit, text)
		assert.NotEmpty(t, s.Skipped, text)
	}
	assert.Contains(t, subject.FromOutput(moved("x", "vendor/x")+cut, rules).Text, cut)
	s := subject.FromOutput("diff --git a/run.sh b/run.sh\nindex 1111111..2222222 100644\nBinary files a/run.sh and b/run.sh differ\n"+moved("a", "b")+cut, rules)
	assert.Equal(t, map[string]bool{"run.sh": true}, gapsOf(s))
}

func TestALargeFileInAFolderIsJudgedAfterItsFilter(t *testing.T) {
	r := started(t)
	r.Git("config", "filter.strip.clean", "sed 1!d")
	r.Write(".gitattributes", "*.ipynb filter=strip\n")
	for _, name := range []string{"books/a.ipynb", "books/b.md"} {
		r.Write(name, strings.Repeat(strings.Repeat("x", 1023)+"\n", 9<<10))
	}
	assert.Equal(t, "books/a.ipynb, books/b.md gap; ; ", outcome(t, r, args("books")))
}
