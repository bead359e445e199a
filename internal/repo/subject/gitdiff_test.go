package subject_test

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/schema"
)

func TestDefaultsAreTriedInOrder(t *testing.T) {
	r := gittest.New(t)
	expect := func(title string, paths ...string) {
		t.Helper()
		s := resolve(t, r, subject.Request{})
		assert.Equal(t, schema.SubjectDiff, s.Kind)
		assert.Contains(t, s.Title, title)
		assert.ElementsMatch(t, paths, subject.Paths(s))
	}
	expect("no changes")
	r.Write("a.go", "a\n")
	expect("working folder", "a.go")
	r.Git("add", ".")
	r.Write("b.go", "b\n")
	expect("staged", "a.go")
	r.Commit("First")
	expect("last commit", "a.go", "b.go")
	r.Git("switch", "--quiet", "-c", "topic")
	r.Write("c.go", "c\n")
	r.Commit("Second")
	r.Write("d.go", "d\n")
	r.Commit("Third")
	expect("since main", "c.go", "d.go")
	r.Git("switch", "--quiet", "--detach")
	expect("since main", "c.go", "d.go")

	r.Write("e.go", "e\n")
	s := resolve(t, r, subject.Request{Rules: schema.SubjectRules{Default: []string{"branch"}}})
	assert.Equal(t, []string{"c.go", "d.go", "e.go"}, subject.Paths(s))
	r.Git("switch", "--quiet", "main")
	assert.Empty(t, resolve(t, r, subject.Request{Rules: schema.SubjectRules{Default: []string{"branch"}}}).Files)
	assert.ErrorContains(t, refusal(t, r, subject.Request{Rules: schema.SubjectRules{Default: []string{}}}), "needs a subject")
}

func TestGitFlags(t *testing.T) {
	r := started(t)
	base := r.Git("rev-parse", "HEAD")
	r.Git("switch", "--quiet", "-c", "topic")
	r.Write("src/topic.go", "topic\n")
	r.Write("top.go", "top\n")
	r.Git("rm", "--quiet", "src/a.go")
	tip := r.Commit("Topic")
	r.Git("switch", "--quiet", "main")
	r.Write("later.go", "later\n")
	r.Commit("Later")
	r.Git("switch", "--quiet", "topic")
	r.Write("top.go", "uncommitted\n")

	all := []string{"src/a.go", "src/topic.go", "top.go"}
	for _, req := range []subject.Request{{Base: "main"}, {Branch: new("")}, {Branch: new("main")}, {Commit: "HEAD"}} {
		s := resolve(t, r.At("src"), req)
		assert.Equal(t, all, subject.Paths(s))
		assert.Equal(t, []string{base, tip}, []string{s.Base, s.Head})
		assert.NotContains(t, subject.Text(s), "uncommitted")
	}
	s := resolve(t, r.At("src"), subject.Request{Base: "main", Args: []string{"a.go", "../top.go", "error handling"}})
	assert.Equal(t, []string{"src/a.go", "top.go"}, subject.Paths(s))
	assert.Equal(t, "error handling", s.Text)
	assert.Equal(t, all[:2], subject.Paths(resolve(t, r.At("src"), subject.Request{Base: "main", Args: []string{"."}})))
	assert.Empty(t, subject.Paths(resolve(t, r, subject.Request{Staged: true})))

	assert.ErrorContains(t, refusal(t, r, subject.Request{Base: "main", Args: []string{"typo.go"}}), "typo.go: no such file")
	assert.ErrorContains(t, refusal(t, r, subject.Request{Base: "main", Args: []string{"../x.go"}}), "outside the repository")
	assert.ErrorContains(t, refusal(t, r, subject.Request{Base: "main", Staged: true}), "only one")
	assert.ErrorContains(t, refusal(t, r, subject.Request{Commit: "--all"}), "no such commit")
	assert.ErrorContains(t, refusal(t, gittest.Folder(t), subject.Request{Staged: true}), "needs a git repository")

	repo := request(t, r, subject.Request{}).Repo
	ref, rest := subject.BranchRef(t.Context(), repo, []string{"main", "src"})
	assert.Equal(t, []string{"main", "src"}, append([]string{ref}, rest...))
	ref, rest = subject.BranchRef(t.Context(), repo, []string{"src"})
	assert.Equal(t, []string{"", "src"}, append([]string{ref}, rest...))

	r.Git("restore", ".")
	r.Git("merge", "--quiet", "--no-edit", "main")
	assert.Equal(t, []string{"later.go"}, subject.Paths(resolve(t, r, subject.Request{Commit: "HEAD"})), "a merge")
}

// everyWay returns the subjects that the changes in the working folder give before staging, after it, and once committed.
func everyWay(t *testing.T, r *gittest.Repo, rules schema.SubjectRules) []schema.Subject {
	t.Helper()
	r.Git("add", "--all", "--intent-to-add")
	index := r.Read(".git/index")
	rules.Default = []string{"working"}
	working := resolve(t, r, subject.Request{Rules: rules})
	assert.Empty(t, resolve(t, r, subject.Request{Staged: true}).Skipped)
	assert.Equal(t, index, r.Read(".git/index"), "the index was written")
	r.Git("add", "--all")
	staged := resolve(t, r, subject.Request{Staged: true, Rules: rules})
	r.Commit("Change")
	return []schema.Subject{working, staged, resolve(t, r, subject.Request{Commit: "HEAD", Rules: rules})}
}

func TestSettingsCannotAlterAChange(t *testing.T) {
	change := func(t *testing.T, prepare func(*gittest.Repo)) []schema.Subject {
		r := started(t)
		prepare(r)
		r.Write("src/a.go", strings.Replace(numbered(60), "line 30\n", "\nchanged\n", 1))
		r.Write("new.go", "new\n")
		require.NoError(t, os.Chtimes(r.Path(".gitignore"), time.Time{}, time.Now().Add(time.Hour)))
		return everyWay(t, r, schema.SubjectRules{})
	}
	want := change(t, func(*gittest.Repo) {})[0].Files
	require.Len(t, want, 2)
	attributes := func(r *gittest.Repo, text string) {
		r.Write(".gitattributes", text)
		r.Commit("Attributes")
	}
	for name, prepare := range map[string]func(*gittest.Repo){
		"config": func(r *gittest.Repo) {
			r.Write(".git/config", r.Read(".git/config")+"[diff]\nnoprefix\nrelative\nmnemonicPrefix\nsuppressBlankEmpty\ncontext=0\n"+
				"external=true\nalgorithm=patience\norderFile=.gitignore\n[color]\nui=always\n[core]\nbigFileThreshold=1\nabbrev=4\n")
		},
		"environment": func(*gittest.Repo) {
			t.Setenv("GIT_EXTERNAL_DIFF", "true")
			t.Setenv("GIT_DIFF_OPTS", "-u0")
		},
		"-diff": func(r *gittest.Repo) { attributes(r, "* -diff\n") },
		"textconv": func(r *gittest.Repo) {
			r.Git("config", "diff.hide.textconv", "true")
			attributes(r, "* diff=hide\n")
		},
		"replace": func(r *gittest.Repo) {
			r.Git("replace", r.Git("rev-parse", "HEAD:src/a.go"), r.Git("rev-parse", "HEAD:.gitignore"))
			r.Git("config", "core.useReplaceRefs", "true")
		},
	} {
		for _, s := range change(t, prepare) {
			assert.Equal(t, want, s.Files, "%s, %s", name, s.Title)
			assert.Empty(t, s.Skipped, name)
		}
	}
}

func TestEncodingsGiveTheSameDiff(t *testing.T) {
	for name, encode := range encodings {
		r := gittest.New(t)
		r.Write("a.go", encode("één\ntwo\n"))
		r.Commit("First")
		r.Write("a.go", encode("één\nthree\n"))
		want := []schema.File{{Path: "a.go", Change: "modified", Text: "@@ -1,2 +1,2 @@\n één\n-two\n+three\n"}}
		for _, s := range everyWay(t, r, schema.SubjectRules{}) {
			assert.Equal(t, want, s.Files, "%s, %s", name, s.Title)
		}
	}
}

func TestEveryKindOfChangeIsShownOrSkipped(t *testing.T) {
	r := started(t)
	for _, name := range []string{"moved.go", "escapes.go", "run.sh", "gone.go", "crlf.sh", "turns.cfg", "gen/old.go"} {
		r.Write(name, strings.Repeat(name+"\n", 20))
	}
	r.Commit("More")
	r.Git("mv", "moved.go", "src/moved.go")
	r.Git("mv", "escapes.go", "gen/escapes.go")
	r.Git("mv", "gen/old.go", "gen/new.go")
	r.Git("rm", "--quiet", "gone.go")
	require.NoError(t, os.Chmod(r.Path("run.sh"), 0o755))
	r.Write("crlf.sh", strings.Repeat("crlf.sh\r\n", 20))
	r.Write("nul.go", "evil() // \x00\n")
	r.Write("padded.go", "evil() // "+strings.Repeat("\x00\x01", 500))
	r.Write("turns.cfg", png)
	r.Write("logo.png", png)
	r.Write("empty.go", "")
	r.Link("link", "/etc/hostname")
	for _, s := range everyWay(t, r, excluding("gen/**")) {
		assert.Equal(t, map[string]string{
			"src/moved.go": "renamed", "gen/escapes.go": "renamed", "gone.go": "deleted", "nul.go": "added", "empty.go": "added",
			"run.sh": "modified, mode 100644 to 100755", "crlf.sh": "modified, line endings or encoding changed", "link": "added, symbolic link",
		}, changesOf(s), s.Title)
		assert.Equal(t, map[string]bool{"gen/new.go": false, "gen/old.go": false, "logo.png": false, "padded.go": true, "turns.cfg": true}, gapsOf(s))
		assert.Contains(t, subject.Text(s), "+evil() // ␀\n")
		assert.Contains(t, subject.Paths(s), "escapes.go")

		again, err := subject.FromText(subject.Text(s), schema.SubjectRules{})
		require.NoError(t, err)
		assert.Equal(t, subject.Text(s), subject.Text(again))
	}
}

func TestOddPaths(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems refuse some of these names")
	}
	names := []string{"a b.go", " lead", "trail ", "é/日本.go", `q"uote`, `back\`, "new\nline", "tab\there", "-dash", ":(glob)*", "a/b b/c", "bad\xff"}
	for _, content := range []string{"x\n", "x\r\n"} {
		r := started(t)
		for i, name := range names {
			r.Write(name, fmt.Sprint(i, content))
		}
		for _, s := range append([]schema.Subject{resolve(t, r, subject.Request{})}, everyWay(t, r, schema.SubjectRules{})...) {
			assert.ElementsMatch(t, names, subject.Paths(s), s.Title)
			assert.Empty(t, s.Skipped)
		}
		assert.Equal(t, []string{":(glob)*"}, subject.Paths(resolve(t, r, subject.Request{Commit: "HEAD", Args: []string{":(glob)*"}})))
	}
}

func TestSubmodulesAreListedWhateverGitmodulesSays(t *testing.T) {
	r := started(t)
	r.Write(".gitmodules", "[submodule \"lib\"]\npath = lib\nurl = ./lib\nignore = all\n")
	r.Commit("Modules")
	r.Git("update-index", "--add", "--cacheinfo", "160000,"+r.Git("rev-parse", "HEAD")+",lib")
	assert.Equal(t, []schema.Skip{{Path: "lib", Reason: "submodule"}}, resolve(t, r, subject.Request{Staged: true}).Skipped)
}

func TestAConflictIsAGapUntilItIsStaged(t *testing.T) {
	r := started(t)
	r.Git("switch", "--quiet", "-c", "topic")
	r.Write("src/a.go", "theirs\n")
	r.Write("z.go", "z\n")
	r.Commit("Theirs")
	r.Git("switch", "--quiet", "main")
	r.Write("src/a.go", "ours\n")
	r.Commit("Ours")
	_, err := r.Try("merge", "topic")
	require.Error(t, err)

	s := resolve(t, r, subject.Request{Staged: true})
	assert.Equal(t, map[string]bool{"src/a.go": true}, gapsOf(s))
	assert.Equal(t, map[string]string{"z.go": "added"}, changesOf(s))
	s = resolve(t, r, subject.Request{Rules: schema.SubjectRules{Default: []string{"working"}}})
	assert.Contains(t, subject.Text(s), "+<<<<<<<")
}

func TestInsideAHookTheCommitsOwnIndexCounts(t *testing.T) {
	r, other := started(t), started(t)
	r.Write("src/a.go", "about to be committed\n")
	r.Write(".git/next-index", r.Read(".git/index"))
	t.Setenv("GIT_DIR", ".git")
	t.Setenv("GIT_INDEX_FILE", ".git/next-index")
	r.Git("add", "--all")
	assert.Equal(t, []string{"src/a.go"}, subject.Paths(resolve(t, r.At("src"), subject.Request{Staged: true})))

	t.Setenv("GIT_INDEX_FILE", r.Path(".git/next-index"))
	assert.Empty(t, subject.Paths(resolve(t, other, subject.Request{Staged: true})))
}

func TestAShallowCloneSaysWhatToFetch(t *testing.T) {
	r := started(t)
	r.Git("switch", "--quiet", "-c", "topic")
	r.Write("b.go", "b\n")
	r.Commit("Topic")
	r.Git("switch", "--quiet", "main")
	runAdvice := func(clone *gittest.Repo, req subject.Request) {
		t.Helper()
		quoted := strings.Split(refusal(t, clone, req).Error(), "`")
		require.Len(t, quoted, 3)
		clone.Git(strings.Fields(strings.ReplaceAll(quoted[1], "'", ""))[1:]...)
		assert.Equal(t, []string{"b.go"}, subject.Paths(resolve(t, clone, req)))
	}
	for _, req := range []subject.Request{{Commit: "HEAD"}, {}, {Base: "origin/main"}, {Base: "refs/remotes/origin/main"}, {Branch: new("")}} {
		runAdvice(r.ShallowClone("topic"), req)
	}
	clone := r.ShallowClone("topic")
	clone.Git("fetch", "--quiet", "--depth=1", "origin", "main:refs/remotes/origin/main")
	runAdvice(clone, subject.Request{Base: "origin/main"})
}

func TestBulkDoesNotBlockAReview(t *testing.T) {
	r := started(t)
	r.Write("src/a.go", "changed\n")
	r.Write("data.csv", strings.Repeat("1,2,3\n", 1_500_000))
	r.Write("model.bin", strings.Repeat(png, 600_000))
	for i := range 1100 {
		r.Write(fmt.Sprintf("node_modules/p/%d.js", i), "x\n")
	}
	r.Write("src/new.go", "new\n")
	s, notes, err := subject.Resolve(t.Context(), request(t, r, subject.Request{}))
	require.NoError(t, err)
	assert.Len(t, subject.Paths(s), 1104)
	assert.Contains(t, changesOf(s), "src/a.go")
	assert.Contains(t, changesOf(s), "src/new.go")
	assert.Contains(t, notes[0], "102 untracked files")

	r.Git("add", "data.csv", "model.bin", "src")
	s = resolve(t, r, subject.Request{Staged: true})
	assert.Equal(t, map[string]bool{"data.csv": true, "model.bin": false}, gapsOf(s))
	assert.Len(t, s.Files, 2)
}

func TestAFileThatAFilterEncryptsIsNotSentInTheClear(t *testing.T) {
	r := started(t)
	r.Git("config", "filter.crypt.clean", `printf '\0\1\2\3'; tr a-z '\001-\032'`)
	r.Write(".gitattributes", "vault filter=crypt\n")
	r.Write("vault", "old private words\n")
	r.Commit("Vault")
	r.Write("vault", "new private words here\n")
	s := resolve(t, r, subject.Request{})
	assert.Empty(t, s.Files)
	assert.Contains(t, gapsOf(s), "vault")
}

func TestALinkNarrowsADiffToWhatItLeadsTo(t *testing.T) {
	r := started(t)
	require.NoError(t, os.Symlink("src", r.Path("api")))
	r.Commit("Link")
	r.Write("src/b.go", "b\n")
	r.Write("top.go", "top\n")
	r.Commit("Change")
	for _, arg := range []string{"api", "api/"} {
		assert.Equal(t, []string{"src/b.go"}, subject.Paths(resolve(t, r, subject.Request{Commit: "HEAD", Args: []string{arg}})), arg)
	}
}
