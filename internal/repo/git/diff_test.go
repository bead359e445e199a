package git_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/base/filetext"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/patch"
)

func TestHowAChangedFileIsJudged(t *testing.T) {
	const picture = "\x89PNG\x00\x01\x02\x03\x04"
	pointer := "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("a", 64) + "\nsize 9\n"
	lateNUL := strings.Repeat("#\x01\x02\n", 3000) + "\x00\n" + strings.Repeat("true\n", 100)
	for name, c := range map[string]struct {
		oldName, before, newName, after string
		binary, disguised               bool
		hunk, warning                   string
	}{
		"renamed to source with an edit": {oldName: "a.png", before: lateNUL, newName: "a.sh", after: lateNUL + "false\n", binary: true, disguised: true},
		"text renamed with an edit":      {oldName: "a.txt", before: "a\nb\nc\n", newName: "a.sh", after: "a\nb\nc\nd\n", hunk: "+d\n"},
		"taken out of LFS":               {oldName: "a.png", before: pointer, newName: "a.png", after: picture, binary: true},
		"emptied":                        {oldName: "a.png", before: picture, newName: "a.png", binary: true},
		"first NUL comes late":           {oldName: "a.ppm", before: picture, newName: "a.ppm", after: strings.Repeat("\xff", 9000) + "\x00", binary: true},
		"CR alone":                       {oldName: "a.txt", before: "a", newName: "a.txt", after: "a\rb", hunk: "+a\rb", warning: "CR alone"},
		"doubled line ends":              {oldName: "a.raw", before: "a\r\r\n", newName: "a.raw", after: "a\r\n", hunk: "+a\n"},
	} {
		t.Run(name, func(t *testing.T) {
			scratch := started(t)
			scratch.Write(".gitattributes", "*.raw -text\n")
			scratch.Write(c.oldName, c.before)
			base := scratch.Commit("before")
			require.NoError(t, os.Remove(scratch.Path(c.oldName)))
			scratch.Write(c.newName, c.after)
			head := scratch.Commit("after")
			scratch.Write(".git/home/git/attributes", "* text=auto\n")
			t.Setenv("XDG_CONFIG_HOME", scratch.Path(".git/home"))
			for _, side := range []string{head, git.Working} {
				files, err := open(t, scratch).Diff(t.Context(), base, side, git.Scope{})
				require.NoError(t, err)
				require.Len(t, files, 1)
				assert.Equal(t, []bool{c.binary, c.disguised}, []bool{files[0].Binary, files[0].Disguised})
				assert.Contains(t, files[0].Hunks, c.hunk)
				assert.Contains(t, files[0].Warning, c.warning)
			}
		})
	}
}

func TestALargeFileGoesThroughItsFilter(t *testing.T) {
	scratch := started(t)
	scratch.Git("config", "filter.size.clean", "sleep 3 >/dev/null & wc -c") // its child keeps git's stderr open
	scratch.Write(".gitattributes", "*.onnx filter=size\n")
	scratch.Write("model.onnx", strings.Repeat("\x00", filetext.MaxBytes+1))
	require.NoError(t, open(t, scratch).AsCommitted(t.Context(), []string{"model.onnx"}, func(_ int, file git.Stored) error {
		assert.Equal(t, "8388609", strings.TrimSpace(string(file.Data)))
		return file.Err
	}))
}

func TestAMovedLinkIsDeletedAsALink(t *testing.T) {
	scratch := started(t)
	scratch.Link("src/link", "a.txt")
	base := scratch.Commit("link")
	scratch.Git("mv", "src/link", "link")
	files, err := open(t, scratch).Diff(t.Context(), base, git.Index, git.Scope{})
	require.NoError(t, err)
	require.Len(t, files, 2)
	assert.True(t, files[0].Is(patch.ModeSymlink))
	assert.Contains(t, files[0].Hunks, "-a.txt")
}

func TestAnExecutableMovedIntoViewStaysOne(t *testing.T) {
	scratch := started(t)
	scratch.Git("update-index", "--chmod=+x", "src/a.txt")
	base := scratch.Git("write-tree")
	scratch.Git("mv", "src/a.txt", "run")
	files, err := open(t, scratch).Diff(t.Context(), base, git.Index, git.Scope{Unreviewed: func(name string) bool { return name != "run" }})
	require.NoError(t, err)
	assert.EqualValues(t, patch.ModeExecutable, files[1].NewMode)
}
