package git_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/gittest"
)

func TestWhatATagCanHide(t *testing.T) {
	scratch := started(t)
	base, head := scratch.Commit("the base"), scratch.Commit("fix login")
	described := "hotfix-v1-3-g" + base[:7]
	scratch.Git("update-ref", "refs/remotes/origin/main", base)
	scratch.Git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main")
	for _, name := range []string{"origin", base[:7], head[:7], base[:4], described} {
		scratch.Git("tag", name, head)
	}
	r := open(t, scratch)
	for _, rev := range []string{"origin", "origin~1", base[:7], base[:7] + "^"} {
		_, err := r.Resolve(t.Context(), rev)
		assert.ErrorContains(t, err, "is ambiguous", rev)
	}
	for rev, want := range map[string]string{
		base: base, base[:8]: base, head[:7]: head, base[:4]: head, described: head, ":/fix login": head, ":/^the base": base, "refs/tags/origin": head,
	} {
		id, err := r.Resolve(t.Context(), rev)
		require.NoError(t, err, rev)
		assert.Equal(t, want, id, rev)
	}
}

func TestACommitCannotChooseItsOwnBase(t *testing.T) {
	scratch := started(t)
	tree, people := scratch.Git("rev-parse", "HEAD^{tree}"), "author A <a@example.com> 1 +0000\ncommitter A <a@example.com> 1 +0000\n"
	parentOf := func(headers string) (string, error) {
		scratch.Write("raw", "tree "+tree+"\n"+headers+"\nmessage\n")
		parent, _, err := open(t, scratch).Parent(t.Context(), scratch.Git("hash-object", "-w", "--literally", "-t", "commit", "raw"))
		return parent, err
	}
	parent, err := parentOf(people + "parent " + scratch.Git("rev-parse", "HEAD") + "\n")
	require.NoError(t, err)
	assert.Empty(t, parent)
	_, err = parentOf("parent " + tree + "\n" + people)
	assert.ErrorContains(t, err, "is not a commit")
}

func TestAShallowCloneGivesNoOlderMergeBase(t *testing.T) {
	for _, hidesBase := range []bool{true, false} {
		scratch, second := gittest.New(t), 1_700_000_000
		commit := func(parents ...string) string {
			second++
			text := "tree " + scratch.Git("write-tree") + "\n"
			for _, parent := range parents {
				text += "parent " + parent + "\n"
			}
			scratch.Write("raw", text+fmt.Sprintf("author A <a@example.com> %d +0000\ncommitter A <a@example.com> %[1]d +0000\n\nmessage\n", second))
			return scratch.Git("hash-object", "-w", "-t", "commit", "raw")
		}
		older := commit()
		side, base := commit(older), commit(older)
		feature, later := commit(base), commit(base)
		main := commit(later, side)
		scratch.Write(".git/shallow", map[bool]string{true: later, false: side}[hidesBase]+"\n")
		id, err := open(t, scratch).MergeBase(t.Context(), main, feature)
		if hidesBase {
			require.ErrorContains(t, err, "git fetch --unshallow")
			continue
		}
		require.NoError(t, err, "an old side branch that is cut hides nothing")
		assert.Equal(t, base, id)
	}
}

func TestNothingStandsInForAFullName(t *testing.T) {
	const full = "refs/remotes/origin/main"
	for _, under := range []string{"refs/tags/", "refs/heads/"} {
		scratch := started(t)
		base, head := scratch.Commit("base"), scratch.Commit("head")
		scratch.Git("update-ref", under+full, head)
		for _, rev := range []string{full, full + "~1"} {
			_, err := open(t, scratch).Resolve(t.Context(), rev)
			assert.ErrorContains(t, err, "no such commit", rev)
		}
		scratch.Git("update-ref", full, base)
		id, err := open(t, scratch).Resolve(t.Context(), full)
		require.NoError(t, err)
		assert.Equal(t, base, id)
	}
}

func TestTheAdvisedFetchGetsTheBranch(t *testing.T) {
	for branch, steps := range map[string]string{"stable": "", "größe+lts": "", "next": "~0"} {
		scratch := started(t)
		scratch.Git("branch", branch)
		base := scratch.Git("rev-parse", "HEAD")
		scratch.Git("tag", branch, scratch.Commit("head"))
		clone := scratch.ShallowClone("main")
		_, err := open(t, clone).Resolve(t.Context(), "origin/"+branch+steps)
		require.Error(t, err)
		clone.Git(strings.Fields(strings.Split(err.Error(), "`")[1])[1:]...)
		id, err := open(t, clone).Resolve(t.Context(), "origin/"+branch+steps)
		assert.NoError(t, err, branch)
		assert.Equal(t, base, id, branch)
	}
}

func TestAForksDefaultBranchKeepsItsName(t *testing.T) {
	scratch := started(t)
	scratch.Git("update-ref", "refs/remotes/origin/develop", "HEAD")
	scratch.Git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/develop")
	scratch.Git("update-ref", "refs/remotes/upstream/main", scratch.Commit("release"))
	scratch.Git("update-ref", "refs/remotes/upstream/develop", scratch.Commit("later"))
	name, err := open(t, scratch).DefaultBranch(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "upstream/develop", name)
}
