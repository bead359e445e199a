package mine

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/eval/suite"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/testkit/gittest"
)

const (
	code    = "one()\ntwo()\nthree()\nfour()\nfive()\n"
	guarded = "one()\ntwo()\nguard()\nthree()\nfour()\nfive()\n"
)

type history struct {
	*gittest.Repo
	options Options
}

func (h *history) commit(message, file, text string) string {
	h.Write(file, text)
	return h.Commit(message)
}

// old commits a.c long ago, since gittest's all have one date.
func (h *history) old(message, text string) {
	h.commit(message, "a.c", text)
	h.Write(".git/old", fmt.Sprintf("tree %s\nparent %s\nauthor A <a@example.com> 1000 +0000\ncommitter A <a@example.com> 1000 +0000\n\n%s\n",
		h.Git("rev-parse", "HEAD^{tree}"), h.Git("rev-parse", "HEAD~"), message))
	id := h.Git("hash-object", "-t", "commit", "-w", ".git/old")
	h.Git("reset", "-q", id)
}

// merge brings in the commits that work makes on a branch.
func (h *history) merge(message string, work func()) {
	h.Git("checkout", "-qb", "side")
	work()
	h.Git("checkout", "-q", "main")
	h.Git("merge", "-q", "--no-ff", "-m", message, "side")
}

// named has commit A, and a later one that adds a guard to it. %s in its message is A's id.
func named(first, later string) func(*history) {
	return func(h *history) {
		h.commit(strings.ReplaceAll(later, "%s", h.commit(first, "a.c", code)), "a.c", guarded)
	}
}

func TestRules(t *testing.T) {
	for name, c := range map[string]struct {
		build func(*history)
		want  string
	}{
		"the oldest commit read is a fix": {func(h *history) {
			named("A", "Fix crash")(h)
			h.Git("rm", "-q", "a.c")
			h.Commit("Drop it")
			h.options.Commits = 2
		}, ""},
		"a submodule": {func(h *history) {
			for _, digit := range []string{"1", "2"} {
				h.Git("update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat(digit, 40)+",three.js")
				h.Git("commit", "-qm", "Fix crash")
			}
		}, ""},
		"a mention by URL": {func(h *history) {
			h.old("A (#3)", code)
			h.commit("Docs\n\nSee https://example.com/o/r/pull/3", "a.md", "x")
		}, ""},
		"a later commit is no culprit": {func(h *history) {
			h.commit("Start it\n\nFixes: #50", "a.c", code)
			h.commit("B\n\nCloses #50", "a.c", guarded)
		}, ""},
		"PR-URL":            {named("A\n\nPR-URL: https://example.com/o/r/pull/3", "Guard\n\nRegression from #3"), "a a.c:2"},
		"an everyday word":  {named("A", "Fix crash in comments\n\nFixes: %s"), "a a.c:2"},
		"a revert in a fix": {named("A", "Guard\n\nThis reverts commit abcdef012.\n\nFixes: %s"), "a a.c:2"},
		"a revert's number": {named("A (#3)", "Revert \"A\"\n\nReverts o/r#3"), "a a.c:2"},
		"a tracker":         {named("A", "Fix crash\n\nFixes: 1834567"), "a a.c:2"},
		"another project's number": {func(h *history) {
			h.commit("A (#3)", "a.c", code)
			h.commit("Avoid it\n\nCaused by https://example.com/other/library/pull/3", "b.c", code)
		}, ""},
		"a revert that deletes": {func(h *history) { h.commit("A", "a.c", code); h.Git("revert", "--no-edit", "HEAD") }, "a a.c:1"},
		"too large with its tests": {func(h *history) {
			h.Write("a_test.c", strings.Repeat(code, 400))
			named("A", "Guard\n\nFixes: %s")(h)
		}, ""},
		"a comment was edited": {func(h *history) {
			h.old("A", "// Old.\n"+code)
			h.commit("Reword", "a.c", "// New.\n"+code)
		}, "a clean"},
		"a directive": {func(h *history) {
			h.commit("A", "a.c", "#  define N 1\n")
			h.commit("Fix crash", "a.c", "#  define N 2\n")
		}, "a a.c:1"},
		"a guard among comments": {func(h *history) {
			h.commit("A", "a.c", "one()\ntwo()\n")
			h.commit("B", "a.c", "one()\n\n// Two.\ntwo()\n")
			h.commit("Fix crash", "a.c", "one()\n\nguard()\n// Two.\ntwo()\n")
		}, "a a.c:1"},
		"two culprits": {func(h *history) {
			named("A", "Guard\n\nFixes: %s\nFixes: "+h.commit("B", "b.c", code))(h)
		}, "a a.c:2, b "},
		"blamed past the quota": {func(h *history) {
			h.old("A", code)
			h.commit("Fix crash", "a.c", guarded)
			for _, name := range []string{"b", "c", "d"} {
				h.commit("Guard\n\nFixes: "+h.commit(name, name+".c", code), name+".c", guarded)
			}
			h.options.Cases = 4
		}, "d d.c:2, c c.c:2, b b.c:2"},
		"a merged pull request": {func(h *history) {
			h.merge("Merge pull request #3 from o/side", func() { h.commit("A", "a.c", code) })
			h.commit("Guard\n\nRegression from #3", "a.c", guarded)
		}, "a a.c:2"},
		"a shared number": {func(h *history) {
			h.commit("B\n\nCloses #3", "a.c", "one()\n")
			named("A\n\nCloses #3", "Guard\n\nRegression from #3")(h)
		}, "a a.c:2"},
		"a fix made twice": {func(h *history) {
			message := "Guard\n\nFixes: " + h.commit("A", "a.c", code)
			h.commit(message, "a.c", guarded)
			h.commit("Undo", "a.c", code)
			h.commit(message+"\n(cherry picked from commit abcdef012)", "a.c", guarded)
		}, "a a.c:2"},
		"merged lately": {func(h *history) { h.merge("Merge", func() { h.old("A", code) }) }, ""},
	} {
		t.Run(name, func(t *testing.T) {
			h := &history{gittest.New(t), Options{Commits: 100, Cases: 20}}
			h.commit("Start", "README.md", "Hello\n")
			c.build(h)
			repo, err := git.Open(t.Context(), h.Dir)
			require.NoError(t, err)
			text, _, _, err := Suite(t.Context(), repo, h.options)
			if c.want == "" {
				assert.ErrorContains(t, err, "no case was found")
				return
			}
			require.NoError(t, err)
			file, err := suite.Parse("mined.yaml", text)
			require.NoError(t, err)
			var got []string
			for _, mined := range file.Cases {
				_, line, _ := strings.Cut(mined.Name.Value, "-")
				line = line[:1]
				if mined.Clean {
					line += " clean"
				}
				for _, bug := range mined.Bugs {
					line += " " + strings.TrimSuffix(fmt.Sprintf("%s:%d", bug.File.Value, bug.Line), ":0")
				}
				got = append(got, line)
			}
			assert.Equal(t, c.want, strings.Join(got, ", "))
		})
	}
}

func TestAnExplanationMayStartWithANumber(t *testing.T) {
	const why = "Fixes #12, where an empty list crashed."
	assert.Equal(t, why, newWording().explanation(git.Logged{Body: why + "\nCloses #1, #2\nBug: https://example.com/3"}))
}

func TestLikenessCountsCharacters(t *testing.T) {
	assert.False(t, change{removed: []string{"春夏秋冬"}}.inherited([]git.Origin{{Text: "東西南北"}}))
}
