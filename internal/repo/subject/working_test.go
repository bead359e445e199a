package subject_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/snapshot"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/schema"
)

func byDefault(names ...string) subject.Request {
	return subject.Request{Rules: schema.SubjectRules{Default: names}}
}

func TestAWorkingFileIsSentAsGitWouldCommitIt(t *testing.T) {
	r := started(t)
	r.Git("config", "filter.crypt.clean", `printf '\0\1\2\3'; tr a-z '\001-\032'`)
	r.Git("config", "filter.armour.clean", "base64")
	r.Git("config", "filter.redact.clean", "sed /private/d")
	r.Write("secrets/filled.yml", "placeholder\n")
	r.Commit("Placeholder")
	r.Write(".gitattributes", "secrets/** filter=crypt\narmoured filter=armour -diff\n*.ini filter=redact\n")
	r.Write("armoured", "old\n")
	r.Write("crlf.ini", "a\r\n")
	r.Git("add", ".gitattributes", "armoured", "crlf.ini")
	r.Git("commit", "--quiet", "--message=Filters")
	for _, name := range []string{"secrets/filled.yml", "secrets/new", "armoured", "crlf.ini", "new.ini"} {
		r.Write(name, "public\r\nprivate\r\n")
	}
	index, objects := r.Read(".git/index"), r.Git("count-objects")
	names := []string{"secrets/filled.yml", "secrets/new", "armoured", "crlf.ini", "new.ini"}
	mention := fmt.Sprintf("Are these safe? %q", []string{"secrets/filled.yml", "secrets/new", "./armoured", "crlf.ini", "new.ini"})
	for _, req := range []subject.Request{{}, args("."), args(names...), args(mention)} {
		s := resolve(t, r, req)
		assert.Equal(t, map[string]bool{"secrets/filled.yml": true, "secrets/new": true}, gapsOf(s), s.Title)
		sent := subject.Split(s, 0)[0].Text
		assert.NotContains(t, sent, "private", s.Title)
		assert.Contains(t, sent, "public", s.Title)
		assert.Subset(t, subject.Paths(s), names)
	}
	cited, exists := snapshot.Open(t.Context(), r.Dir, schema.Subject{}).Read("secrets/new", false)
	assert.True(t, exists)
	assert.Empty(t, cited, "a finding's code")
	assert.Equal(t, []string{index, objects}, []string{r.Read(".git/index"), r.Git("count-objects")}, "the repository was written")
}

func TestTheIndexSaysWhichWorkingFilesCount(t *testing.T) {
	r := started(t)
	r.Git("switch", "--quiet", "-c", "topic")
	r.Write("app.ini", "shared\r\n")
	r.Write("far/x.bin", png)
	r.Commit("Topic")
	r.Git("sparse-checkout", "set", "src")
	r.Git("update-index", "--assume-unchanged", "app.ini")
	r.Write("app.ini", "shared\r\nprivate\r\n")
	s := resolve(t, r, subject.Request{})
	assert.Equal(t, []schema.File{{Path: "app.ini", Change: "added", Text: "@@ -0,0 +1 @@\n+shared\n"}}, s.Files)
	assert.Equal(t, map[string]bool{"far/x.bin": false}, gapsOf(s))
}

func TestAnExecutorsDiffKeepsItsGaps(t *testing.T) {
	r := started(t)
	r.Write("app.cfg", "a\n")
	r.Write("table.dat", "a\n")
	base := r.Commit("Text")
	for _, name := range []string{"app.cfg", "table.dat", "logo.png"} {
		r.Write(name, png)
	}
	diff, _, err := git.Changes(t.Context(), schema.Workspace{Dir: r.Dir, Branch: "main", Base: base})
	require.NoError(t, err)
	s, err := subject.FromText(diff, schema.SubjectRules{})
	require.NoError(t, err)
	assert.Equal(t, map[string]bool{"app.cfg": true, "table.dat": true, "logo.png": false}, gapsOf(s))
}

func TestAutocrlfIsNoChangeOfLineEndings(t *testing.T) {
	r := started(t)
	r.Git("config", "core.autocrlf", "true")
	r.Write("a.cs", "\uFEFFa\r\nb\r\n")
	r.Commit("Add")
	r.Write("a.cs", "\uFEFFa\r\nc\r\n")
	assert.Equal(t, map[string]string{"a.cs": "modified"}, changesOf(resolve(t, r, subject.Request{})))
}

func TestAStrayImageDoesNotHideABranch(t *testing.T) {
	r := started(t)
	r.Git("switch", "--quiet", "-c", "topic")
	r.Write("bug.go", "bug\n")
	r.Commit("Bug")
	r.Write("screenshot.png", png)
	assert.Equal(t, []string{"bug.go", "screenshot.png"}, subject.Paths(resolve(t, r, subject.Request{})))
	assert.Equal(t, []string{"screenshot.png"}, subject.Paths(resolve(t, r, byDefault("staged", "working"))))
	r.Git("add", ".")
	assert.Equal(t, []string{"screenshot.png"}, subject.Paths(resolve(t, r, subject.Request{})))
}

func TestTheUntrackedBudgetCountsEmptyFilesAndSparesBinaries(t *testing.T) {
	r := started(t)
	for i := range 1002 {
		require.NoError(t, os.WriteFile(r.Path(fmt.Sprint(i)), nil, 0o600))
	}
	r.Write("img/a.png", png)
	s := resolve(t, r, subject.Request{})
	assert.Len(t, s.Files, 1000)
	assert.Equal(t, map[string]bool{"998": true, "999": true, "img/a.png": false}, gapsOf(s))
}

func TestAnUpstreamNamesTheBase(t *testing.T) {
	r := started(t)
	r.Git("update-ref", "refs/remotes/origin/main", "HEAD")
	r.Git("switch", "--quiet", "-c", "topic")
	r.Write("theirs.go", "theirs\n")
	r.Git("update-ref", "refs/remotes/upstream/main", r.Commit("Theirs"))
	r.Write("mine.go", "mine\n")
	r.Commit("Mine")
	assert.Equal(t, []string{"mine.go"}, subject.Paths(resolve(t, r, subject.Request{Branch: new("")})), "a stale fork")

	r.Git("update-ref", "refs/remotes/origin/main", "upstream/main")
	r.Git("update-ref", "refs/remotes/upstream/main", "main")
	assert.Equal(t, "changes since origin/main", resolve(t, r, subject.Request{Branch: new("")}).Title, "a stale upstream")

	r.Git("branch", "--quiet", "--set-upstream-to", "main")
	for _, base := range []string{"@{u}", "topic@{upstream}"} {
		assert.Equal(t, []string{"mine.go", "theirs.go"}, subject.Paths(resolve(t, r, subject.Request{Base: base})))
	}
}

func TestAFileThatAnotherRepositoryFiltersIsNotSent(t *testing.T) {
	r, other := started(t), started(t)
	r.Git("init", "--quiet", "sub")
	for _, holder := range []*gittest.Repo{r.At("sub"), other} {
		holder.Write(".gitattributes", "s.txt filter=c\n")
		holder.Write("s.txt", "public\n")
		holder.Write("open.txt", "public\n")
		holder.Commit("Add")
		holder.Git("config", "filter.c.clean", "touch ran; tr a-z n-za-m")
		holder.Write("s.txt", "private\n")
	}
	for _, req := range []subject.Request{args("sub/s.txt", "sub/open.txt"), args("sub"), args(other.Path("s.txt"), other.Path("open.txt")), args(other.Dir)} {
		s := resolve(t, r, req)
		assert.NotContains(t, subject.Text(s), "private", s.Title)
		assert.Contains(t, subject.Text(s), "public", s.Title)
		if assert.Len(t, s.Skipped, 1, s.Title) {
			assert.True(t, s.Skipped[0].Gap)
		}
	}
	assert.NoFileExists(t, other.Path("ran"), "another repository's filter is a program that nobody trusted")
}

func TestALinkThatMovesShowsItsTarget(t *testing.T) {
	r := started(t)
	r.Write("docs/payload", "echo\n")
	r.Write("bin/payload", "rm\n")
	r.Link("docs/run", "./payload")
	r.Commit("Link")
	r.Git("mv", "docs/run", "bin/run")
	assert.Contains(t, subject.Text(resolve(t, r, byDefault("working"))), "+./payload")
	r.Commit("Move")
	assert.Equal(t, map[string]string{"docs/run": "deleted, symbolic link", "bin/run": "added, symbolic link"}, changesOf(resolve(t, r, subject.Request{Commit: "HEAD"})))
}

func TestAPatchWithCRAloneIsRefusedForThat(t *testing.T) {
	for _, header := range []string{"", "diff --git a/a b/a\r"} {
		_, err := subject.FromText(header+"--- a/a\r+++ b/a\r@@ -1 +1 @@\r-a\r+b\r", schema.SubjectRules{})
		assert.ErrorContains(t, err, "CR alone")
	}
}
