package subject_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/repo/subject"
	"example.com/prr/schema"
)

func TestAPatchIsTheSameHoweverItWasMade(t *testing.T) {
	r := started(t)
	r.Write("src/a.go", strings.Replace(numbered(60), "line 30\n", "changed \n", 1))
	r.Write("src/new file.go", "new")
	r.Write("logo.png", png)
	r.Commit("Change it")
	want := resolve(t, r, piped(r.Git("diff", "HEAD^")))
	require.Equal(t, map[string]string{"src/a.go": "modified", "src/new file.go": "added"}, changesOf(want))
	added, removed := subject.Counts(want)
	assert.Equal(t, []int{2, 1}, []int{added, removed})

	for _, command := range []string{
		"diff --no-prefix HEAD^", "diff --color=always HEAD^", "diff --binary HEAD^", "-c diff.mnemonicPrefix diff HEAD^",
		"show", "show --color=always --stat -p", "format-patch --stdout -1",
	} {
		for name, encode := range encodings {
			text := encode(r.Git(strings.Fields(command)...) + "\n")
			r.Write("build/saved", text)
			for _, req := range []subject.Request{piped(text), args("build/saved")} {
				s := resolve(t, r, req)
				assert.Equal(t, want.Files, s.Files, "%s, %s", command, name)
				assert.Equal(t, map[string]bool{"logo.png": false}, gapsOf(s))
				assert.Equal(t, !strings.Contains(command, "HEAD^"), strings.Contains(s.Text, "Change it"), command)
			}
		}
	}
}

func TestASeriesKeepsEveryChangeAndMessage(t *testing.T) {
	r := started(t)
	for _, word := range []string{"alpha", "beta"} {
		r.Write("src/a.go", numbered(60)+word+"\n")
		r.Commit("Try " + word)
	}
	saved := strings.Split(r.Git("format-patch", "-2", "-o", "build"), "\n")
	for _, req := range []subject.Request{piped(r.Git("format-patch", "--stdout", "-2")), args(saved...)} {
		s := resolve(t, r, req)
		require.Len(t, s.Files, 2)
		assert.Equal(t, []string{"src/a.go"}, subject.Paths(s))
		parts := subject.Split(s, 100_000)
		assert.Equal(t, []string{"src/a.go"}, parts[0].Paths)
		for _, want := range []string{"Try alpha", "Try beta", "61 +alpha", "61 -alpha", "61 +beta"} {
			assert.Contains(t, parts[0].Text, want)
		}
	}
}

const smallPatch = "--- a/a.go\n+++ b/a.go\n@@ -1,2 +1,2 @@\n package a\n-const limit = 1\n+const limit = 2\n"

func TestProseAroundADiffIsKept(t *testing.T) {
	for _, text := range []string{
		"Plan:\n```diff\n" + smallPatch + "```\n",
		strings.Repeat("A long plan.\n", 20) + smallPatch,
		"A sketch:\n" + strings.TrimSuffix(smallPatch, "+const limit = 2\n"),
		"---\ntitle: front matter\n---\n",
		"commit 1234567 broke the build",
		"diff -u is the format that we should accept",
		"Only in production: the cache is on.\nShould it be?",
	} {
		s, err := subject.FromText(text, schema.SubjectRules{})
		require.NoError(t, err, text)
		assert.Equal(t, schema.SubjectText, s.Kind, text)
		assert.Equal(t, text, s.Text)
	}
	s, err := subject.FromText("Is this safe?\n"+smallPatch+"Thanks.\n", schema.SubjectRules{})
	require.NoError(t, err)
	assert.Equal(t, schema.SubjectDiff, s.Kind)
	assert.Equal(t, "Is this safe?\nThanks.", s.Text)
}

func TestAPatchThatLeavesThingsOutSaysSo(t *testing.T) {
	s, err := subject.FromText("Only in new: b.go\n"+smallPatch+"Binary files a/c.go and b/c.go differ\n", excluding("a.go"))
	require.NoError(t, err)
	assert.Equal(t, map[string]bool{"new/b.go": true, "c.go": true, "a.go": false}, gapsOf(s))

	_, err = subject.FromText(smallPatch[:len(smallPatch)-20], schema.SubjectRules{})
	require.ErrorContains(t, err, "cut off")
	_, err = subject.FromText("Review this:\ndiff --git a/a.go b/a.go\n"+smallPatch[:len(smallPatch)-20], schema.SubjectRules{})
	require.ErrorContains(t, err, "cut off")
	_, err = subject.FromText("commit 1234567\n\ndiff --cc a.go\n", schema.SubjectRules{})
	assert.ErrorContains(t, err, "--commit")
}
