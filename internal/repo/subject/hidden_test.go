package subject_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/schema"
)

func TestRedirectedOutputDoesNotHideABranch(t *testing.T) {
	r := started(t)
	r.Git("switch", "--quiet", "-c", "topic")
	r.Write("bug.go", "bug\n")
	r.Commit("Bug")
	r.Write("review.md", "")
	assert.Contains(t, subject.Paths(resolve(t, r, subject.Request{})), "bug.go")
	assert.Equal(t, []string{"review.md"}, subject.Paths(resolve(t, r, byDefault("working"))))
}

func TestAChangeCannotLeadANarrowingPathAway(t *testing.T) {
	r := started(t)
	r.Write("services/api/a.go", "a\n")
	r.Write("legacy/api/b.go", "b\n")
	r.Link("api", "src")
	r.Commit("Before")
	r.Git("rm", "--quiet", "-r", "services", "src")
	r.Link("services", "legacy")
	r.Git("add", ".")
	r.Git("update-index", "--add", "--cacheinfo", "160000,"+r.Git("rev-parse", "HEAD")+",lib")
	require.NoError(t, os.MkdirAll(r.Path("lib/src"), 0o700))
	outside := gittest.Folder(t)
	outside.Link("project", r.Dir)
	for arg, want := range map[string][]string{
		"services/api": {"services", "services/api/a.go"}, "api": {"src/a.go"}, "lib/src": {"lib"},
		outside.Path("project"): {"services", "services/api/a.go", "src/a.go", "lib"},
	} {
		assert.ElementsMatch(t, want, subject.Paths(resolve(t, r, subject.Request{Staged: true, Args: []string{arg}})), arg)
	}
}

func TestWhatAPatchHidesIsAGapHoweverItStarts(t *testing.T) {
	const binary = "diff --git a/run.sh b/run.sh\nindex 1234567..89abcde 100644\nBinary files a/run.sh and b/run.sh differ\n"
	for text, want := range map[string]map[string]bool{
		"Only in new: evil.go\n": {"new/evil.go": true},
		"Common subdirectories: old/a and new/a\nOnly in new: evil.go\n":                                         {"new/evil.go": true},
		"Binary files old/run.sh and new/run.sh differ\n":                                                        {"run.sh": true},
		"Only in new/vendor: b.go\nFiles old/a.go and new/a.go differ\n":                                         {"a.go": true, "vendor/b.go": false},
		" run.sh | Bin 5 -> 9 bytes\n 1 file changed, 0 insertions(+)\n\n" + binary:                              {"run.sh": true},
		"Fix\n```\nexample\n```\n" + binary:                                                                      {"run.sh": true},
		"Fix\n```\n" + binary:                                                                                    {"run.sh": true},
		"diff --git a/a.py b/vendor/a.py\ncopy from a.py\ncopy to vendor/a.py\n":                                 {"vendor/a.py": false},
		"diff --git a/a.py b/a.dat\nrename from a.py\nrename to a.dat\nBinary files a/a.py and b/a.dat differ\n": {"a.dat": true, "a.py": false},
	} {
		s, err := subject.FromText(text, excluding("vendor"))
		require.NoError(t, err, text)
		assert.Equal(t, want, gapsOf(s), text)
	}
}

func TestDamagedOutputIsRefusedHoweverItStarts(t *testing.T) {
	const merge = "commit 1234567\nMerge: 2345678 3456789\nAuthor: A <a@example.com>\n\n    Merge topic\n"
	miscounted := "diff --git a/a.go b/a.go\n" + strings.Replace(smallPatch, "-1,2", "-1,3", 1)
	for text, want := range map[string]string{
		"tag v1.2\nTagger: A <a@example.com>\n\n" + numbered(50) + merge: "--commit",
		"Review this:\n" + merge:                         "--commit",
		"Review this:\n" + strings.Repeat(miscounted, 5): "damaged",
	} {
		_, err := subject.FromText(text, schema.SubjectRules{})
		require.ErrorContains(t, err, want, text)
	}
	for _, text := range []string{
		"commit 1a2b3c4 broke the build.\n```diff\n" + miscounted + "```\n",
		"A sketch:\n" + miscounted + strings.Repeat("- a step of the plan\n", 20),
		"Only in production: why is the cache on?",
	} {
		s, err := subject.FromText(text, schema.SubjectRules{})
		require.NoError(t, err, text)
		assert.Equal(t, schema.SubjectText, s.Kind, text)
	}
}

func TestAPatchTellsOfWhatItsLinesDoNotShow(t *testing.T) {
	r := started(t)
	for _, name := range []string{"crlf.sh", "bom.sh", "end.sh", "auth.go"} {
		r.Write(name, name+"\ntrue\n")
	}
	r.Write(".gitattributes", "auth.go -diff\n")
	r.Commit("Before")
	require.NoError(t, os.Remove(r.Path("auth.go")))
	r.Write("crlf.sh", "crlf.sh\r\ntrue\r\n")
	r.Write("bom.sh", "\uFEFFbom.sh\ntrue\n")
	r.Write("end.sh", "end.sh\ntrue")
	r.Write("new.sh", "new\n")
	require.NoError(t, os.Chmod(r.Path("new.sh"), 0o700))
	working := resolve(t, r, subject.Request{})
	r.Commit("After")
	const recoded = "modified, line endings or encoding changed"
	for _, s := range []schema.Subject{working, resolve(t, r, piped(r.Git("show"))), resolve(t, r, piped(subject.Text(working)))} {
		assert.Equal(t, map[string]string{
			"auth.go": "deleted", "crlf.sh": recoded, "bom.sh": recoded, "end.sh": "modified", "new.sh": "added, executable",
		}, changesOf(s), s.Title)
	}
}

func TestATitleHoldsNoPartOfAWord(t *testing.T) {
	line := "Revoke the leaked deploy token, which is ghp_" + strings.Repeat("x", 36)
	r := started(t)
	r.Write("b.go", "b\n")
	r.Commit(line)
	for _, req := range []subject.Request{args(line), {Commit: "HEAD"}, args(strings.Replace(line, "is ", "is"+strings.Repeat(" ", 520), 1))} {
		assert.Regexp(t, "which is …$", resolve(t, r, req).Title)
	}
	assert.Equal(t, strings.Repeat("文", 71)+"…", resolve(t, r, args(strings.Repeat("文", 300))).Title)
}

func TestAFilterIsFoundOrTheFileIsNotSent(t *testing.T) {
	r := started(t)
	r.Git("config", "filter.redact.clean", "sed /private/d")
	r.Write(".gitattributes", "/stale/** filter=redact\n/empty/** filter=redact\n")
	r.Write("stale/prod.ini", "public\nprivate\n")
	r.Write("empty/prod.ini", "public\nprivate\n")
	r.Commit("Add")
	r.Write("stale/.git", "gitdir: ../gone\n")
	require.NoError(t, os.Mkdir(r.Path("empty/.git"), 0o700))
	for _, name := range []string{"stale/prod.ini", "empty/prod.ini"} {
		assert.Equal(t, "public\n", subject.Text(resolve(t, r, args(name))), name)
	}

	unopened := started(t)
	unopened.Write("docs/a.md", "public\n")
	unopened.Write("src/.gitattributes", "*.go filter=redact\n")
	t.Setenv("PATH", t.TempDir())
	assert.Equal(t, "public\n", subject.Text(resolve(t, unopened, args("docs/a.md"))))
	assert.ErrorContains(t, refusal(t, unopened, args("docs/a.md", "src/a.go")), "git is not on PATH")
}

func TestEditsThatGitOverlooksAreSentOnlyByName(t *testing.T) {
	for _, flag := range []string{"--skip-worktree", "--assume-unchanged"} {
		r := started(t)
		r.Write("conf/local.ini", "placeholder\n")
		r.Commit("Add")
		r.Git("update-index", flag, "conf/local.ini")
		r.Write("conf/local.ini", "private\n")
		for _, req := range []subject.Request{piped("See conf/local.ini"), args("conf"), {Given: &subject.Given{Paths: []string{"conf/local.ini"}}}} {
			assert.Equal(t, []schema.File{{Path: "conf/local.ini", Text: "placeholder\n"}}, resolve(t, r, req).Files, flag)
		}
		assert.Equal(t, "private\n", subject.Text(resolve(t, r, args("conf/local.ini"))))
	}
}

func TestAFilterMayMakeTextOfABinaryFile(t *testing.T) {
	r := started(t)
	r.Git("config", "filter.dump.clean", "cat >/dev/null; echo INSERT")
	r.Write(".gitattributes", "*.db filter=dump\n*.png filter=none\n")
	r.Commit("Filter")
	r.Write("data/seed.db", png)
	r.Write("data/big.png", png+strings.Repeat("\x00", 2<<20))
	for _, req := range []subject.Request{{}, args("data"), args("data/seed.db", "data/big.png")} {
		s := resolve(t, r, req)
		assert.Contains(t, subject.Text(s), "INSERT\n", s.Title)
		assert.Equal(t, map[string]bool{"data/big.png": false}, gapsOf(s), s.Title)
	}
}

func TestAGlobExcludesNoMoreThanItSays(t *testing.T) {
	r, outside := started(t), gittest.Folder(t)
	for _, name := range []string{"out/src/a.go", "out/src/out/b.go"} {
		outside.Write(name, "a\n")
	}
	for _, arg := range []string{"out/src", "out/src/a.go"} {
		s := resolve(t, r, subject.Request{Args: []string{outside.Path(arg)}, Rules: excluding("**/out")})
		require.Len(t, s.Files, 1, arg)
		assert.Regexp(t, "src/a.go$", s.Files[0].Path)
	}
	r.Write("scripts/out", "a\n")
	r.Write("web/out/a.js", "b\n")
	s := resolve(t, r, subject.Request{Rules: excluding("**/out/")})
	assert.Equal(t, map[string]string{"scripts/out": "added"}, changesOf(s))
}

func TestAnOddNameIsAttached(t *testing.T) {
	r := started(t)
	for _, name := range []string{"@types/a.ts", "types/a.ts", "app/[id]/page.tsx", "app/(auth)/page.tsx", "routes/$id.tsx", "page.tsx"} {
		r.Write(name, "a\n")
	}
	r.Git("init", "--quiet", "lib")
	r.Write("lib/a.go", "a\n")
	for text, want := range map[string]string{
		"Is `@types/a.ts` right?": "@types/a.ts", "See @src/a.go.": "src/a.go", "See [this](src/a.go).": "src/a.go",
		"src/a.goは安全ですか": "src/a.go", "请检查src/a.go是否安全": "src/a.go", "Is routes/$id.tsx safe?": "routes/$id.tsx",
		"See app/[id]/page.tsx:12": "app/[id]/page.tsx", "The page (app/(auth)/page.tsx).": "app/(auth)/page.tsx",
	} {
		assert.Equal(t, []string{want}, subject.Paths(resolve(t, r, piped(text))), text)
	}
	assert.Equal(t, []schema.Skip{{Path: "lib/a.go", Reason: "in another git repository"}}, resolve(t, r, piped("See lib/a.go")).Skipped)
}
