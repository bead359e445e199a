package git_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/base/filetext"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/patch"
	"example.com/prr/internal/testkit/gittest"
)

const armouring = "printf Salted__ | cat - %f | base64"

func asCommitted(t *testing.T, scratch *gittest.Repo, names ...string) []git.Stored {
	t.Helper()
	files := make([]git.Stored, len(names))
	require.NoError(t, open(t, scratch).AsCommitted(t.Context(), names, func(i int, file git.Stored) error {
		files[i] = file
		return nil
	}))
	return files
}

func TestWhatGitWouldStore(t *testing.T) {
	for name, c := range map[string]struct {
		attributes, clean, content, want, err string
		encrypted                             bool
	}{
		"a filter fails":       {attributes: "filter=f", clean: "false", content: "private", err: "filter"},
		"a filter is missing":  {attributes: "filter=f", clean: "no-such-program", content: "private", err: "filter"},
		"a filter complains":   {attributes: "filter=f", clean: "echo error: odd >&2; cat", content: "a", want: "a"},
		"the wrong encoding":   {attributes: "working-tree-encoding=UTF-16", content: "ab", err: "BOM"},
		"encrypted as text":    {attributes: "filter=f", clean: armouring, content: "a", want: "U2FsdGVkX19h\n", encrypted: true},
		"encrypted by hand":    {attributes: "text", content: "U2FsdGVkX19h\r\n", want: "U2FsdGVkX19h\n"},
		"the user's locale":    {attributes: "filter=f", clean: "wc -m | tr -d ' '", content: "é", want: "1\n"},
		"the user's variables": {attributes: "filter=f", clean: "echo $GIT_USERNAME", content: "a", want: "me\n"},
		"large only on disk":   {attributes: "text", content: strings.Repeat("a\r\n", 3<<20), want: strings.Repeat("a\n", 3<<20)},
	} {
		t.Run(name, func(t *testing.T) {
			scratch := started(t)
			t.Setenv("GIT_USERNAME", "me")
			t.Setenv("LC_ALL", "C.UTF-8")
			scratch.Git("config", "filter.f.clean", c.clean)
			scratch.Write(".gitattributes", "file "+c.attributes+"\n")
			scratch.Write("file", c.content)
			scratch.Write("other", "other")
			files := asCommitted(t, scratch, "file", "other")
			if c.err != "" {
				require.ErrorContains(t, files[0].Err, c.err)
			}
			assert.True(t, c.want == string(files[0].Data), "%.40q", files[0].Data)
			assert.Equal(t, c.encrypted, files[0].Encrypted)
			assert.Equal(t, "other", string(files[1].Data))
		})
	}
}

func TestALargeFileIsKnownByWhatIsStored(t *testing.T) {
	scratch := started(t)
	scratch.Git("update-index", "--assume-unchanged", "src/a.txt")
	for _, name := range []string{"src/a.txt", "large"} {
		scratch.Write(name, strings.Repeat("a", filetext.MaxBytes+1))
	}
	files := asCommitted(t, scratch, "src/a.txt", "large")
	assert.EqualValues(t, []int64{4, filetext.MaxBytes + 1}, []int64{files[0].Size, files[1].Size})
}

func TestAFilterInAWorkingDiff(t *testing.T) {
	scratch := started(t)
	scratch.Write(".gitattributes", "a.txt filter=f\n")
	base := scratch.Commit("attributes")
	w, _ := begin(t, scratch, false)
	scratch.Write("src/a.txt", "private\n")

	scratch.Git("config", "filter.f.clean", armouring)
	files, err := open(t, scratch).Diff(t.Context(), base, git.Working, git.Scope{})
	require.NoError(t, err)
	assert.True(t, files[0].Disguised)

	scratch.Git("config", "filter.f.clean", "false")
	_, err = open(t, scratch).Diff(t.Context(), base, git.Working, git.Scope{})
	assert.ErrorContains(t, err, "src/a.txt")
	_, err = open(t, scratch).Diff(t.Context(), base, git.Working, git.Scope{Wanted: func(patch.File) bool { return false }})
	require.NoError(t, err, "an excluded file's filter does not matter")
	assert.ErrorContains(t, git.Commit(t.Context(), w, "Fix"), "filter")
}
