package eval

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/eval/mine"
	"example.com/prr/internal/eval/suite"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/testkit/gittest"
)

func TestMine(t *testing.T) {
	r := gittest.New(t)
	commit := func(file, text, message string) string {
		r.Write(file, text)
		return r.Commit(message)
	}
	commit("README.md", "Hello\n", "Start")
	r.Write("sum.py", "def total(xs):\n    n = 0\n    for x in xs:\n        n += x\n    return n\n")
	r.Git("add", "-A")
	r.Git("commit", "-qm", "Add total")
	// gittest's commits have one date, so this one is written again with an older one.
	tree, parent := r.Git("rev-parse", "HEAD^{tree}"), r.Git("rev-parse", "HEAD~")
	r.Write(".git/old", fmt.Sprintf("tree %s\nparent %s\nauthor A <a@example.com> 1000 +0000\ncommitter A <a@example.com> 1000 +0000\n\nAdd total\n", tree, parent))
	lasting := r.Git("hash-object", "-t", "commit", "-w", ".git/old")
	r.Git("reset", "-q", lasting)

	blamed := commit("page.py", "def last(xs):\n    return xs[len(xs)]\n", "Add last")
	commit("page.py", "# Pages.\ndef last(xs):\n    return xs[len(xs)]\n", "Describe pages")
	named := commit("open.py", "f = open(name)\nuse(f)\n", "Read the file (#12)")
	reverted := commit("page.py", "# Pages.\nCACHE = True\ndef last(xs):\n    return xs[len(xs)]\n", "Cache pages")
	commit("page.py", "# Pages.\ndef last(xs):\n    return xs[len(xs)]\n", "Revert \"Cache pages\"\n\nThis reverts commit "+reverted+".\n\nPages went stale.")
	commit("page.py", "# Pages.\ndef last(xs):\n    return xs[-1]\n", "Fix crash in last\n\nSigned-off-by: A <a@example.com>")
	commit("open.py", "f = open(name)\nuse(f)\nf.close()\n", "Close the file\n\nRegression from\n#12.")
	// Neither a fix of words nor a line that was only retouched leads to a case.
	commit("say.py", "print('helo')\n", "Greet (#32)")
	commit("say.py", "print('hello')\n", "Fix typo")
	commit("half.py", "half = whole / 3\n", "Add half\n\nIt was broken in 32-bit mode.")
	commit("half.py", "half = float(whole) / 3\n", "Keep fractions")
	commit("half.py", "half = float(whole) / 2\n", "Fix half")

	repo, err := git.Open(t.Context(), r.Dir)
	require.NoError(t, err)
	mined := func(repo *git.Repo, o mine.Options) (cases []string) {
		text, _, _, err := mine.Suite(t.Context(), repo, o)
		require.NoError(t, err)
		file, err := suite.Parse("mined.yaml", text)
		require.NoError(t, err)
		for _, c := range file.Cases {
			line := fmt.Sprintf("%s %.8s", c.Commit.Value, c.Source)
			for _, bug := range c.Bugs {
				line += fmt.Sprintf(" %s %s", Place(bug.File.Value, bug.Line), bug.What)
			}
			cases = append(cases, line)
		}
		return cases
	}
	want := []string{
		named + " named by open.py:2 Fixed by: Close the file. Regression from #12.",
		blamed + " blame of page.py:2 Fixed by: Fix crash in last.",
		reverted + ` reverted page.py:2 Reverted by: Revert "Cache pages". Pages went stale.`,
		lasting + " long-liv",
	}
	assert.Equal(t, want, mined(repo, mine.Options{Commits: 100, Cases: 20}))
	assert.Equal(t, want[:1], mined(repo, mine.Options{Commits: 100, Cases: 1}))
	assert.Equal(t, []string{want[0], want[2]}, mined(repo, mine.Options{Commits: 10, Cases: 20}))

	shallow, err := git.Open(t.Context(), r.ShallowClone("main").Dir)
	require.NoError(t, err)
	_, _, _, err = mine.Suite(t.Context(), shallow, mine.Options{Commits: 100, Cases: 20})
	assert.ErrorContains(t, err, "no case was found in 1 commit")
}
