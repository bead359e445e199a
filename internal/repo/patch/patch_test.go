package patch

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	oneHunk = "@@ -1,2 +1,2 @@\n a\n-b\n+c\n"
	gitDiff = "diff --git a/pkg/a.go b/pkg/a.go\nindex 1111111..2222222 100644\n--- a/pkg/a.go\n+++ b/pkg/a.go\n" + oneHunk
)

func TestNamesInHeaders(t *testing.T) {
	for header, want := range map[string]string{
		"diff --git pkg/a.go pkg/a.go\n--- pkg/a.go\n+++ pkg/a.go\n":                                   "pkg/a.go",
		"diff --git i/pkg/a.go w/pkg/a.go\n--- i/pkg/a.go\n+++ w/pkg/a.go\n":                           "pkg/a.go",
		"diff --git a/x y.go b/x y.go\n--- a/x y.go\t\n+++ b/x y.go\t\n":                               "x y.go",
		"diff --git p/a q/b\nsimilarity index 90%\nrename from p/a\nrename to q/b\n--- p/a\n+++ q/b\n": "q/b",
		"diff --git p/a q/b\nrename from p/a\nrename to q/b\n--- p/a\n+++ q/b\n":                       "q/b",
		`diff --git "d/caf\303\251" "d/caf\303\251"` + "\n":                                            "d/café",
		"--- a.go.orig\t2020-01-01\n+++ a.go\t2020-01-02\n":                                            "a.go",
		"diff --git a/a.go b/a.go  \n--- a/a.go  \n+++ b/a.go  \n":                                     "a.go",
		"diff --git a/a  b/a \n--- a/a \t\n+++ b/a \t\n":                                               "a ",
		"--- a.go\n+++ a.go.new\n":                                                                     "a.go",
		"diff -ru old/src/a.go new/src/a.go\n--- old/src/a.go\n+++ new/src/a.go\n":                     "src/a.go",
		"--- src/a.go\n+++ src/a.go\n":                                                                 "src/a.go",
		"--- /tmp/a.go\n+++ /tmp/b.go\n":                                                               "/tmp/b.go",
	} {
		p, err := Parse(header + oneHunk)
		require.NoError(t, err, header)
		require.Len(t, p.Files, 1, header)
		assert.Equal(t, want, p.Files[0].Path, header)
		assert.Equal(t, oneHunk, p.Files[0].Hunks)
		assert.Empty(t, p.Prose)
	}
}

func TestAPatchCutAnywhereIsRefused(t *testing.T) {
	for end := len(GitHeader); end < len(gitDiff)-len("c\n"); end++ {
		_, err := Parse(gitDiff[:end])
		assert.ErrorContains(t, err, "cut off", "%q", gitDiff[:end])
	}
}

func TestLinesBeyondAHunksCountAreRefused(t *testing.T) {
	for _, extra := range []string{"+smuggled\n", "-removed\n", " kept\n+smuggled\n"} {
		_, err := Parse(gitDiff + extra)
		assert.ErrorContains(t, err, "pkg/a.go", "%q", extra)
	}
}

func TestCombinedDiffsAreRefused(t *testing.T) {
	_, err := Parse(gitDiff + "diff --cc a\n--- a/a\n+++ b/a\n@@@ -1,1 -1,1 +1,1 @@@\n")
	assert.ErrorIs(t, err, errCombined)
}

func TestContentThatLooksLikeAHeaderIsContent(t *testing.T) {
	hunks := "@@ -1,1 +1,1 @@\n--- a/x\n+++ b/x\n"
	p, err := Parse("--- a/q.sql\n+++ b/q.sql\n" + hunks + "-- \n2.40\n")
	require.NoError(t, err)
	assert.Equal(t, Patch{Files: []File{{Path: "q.sql", Status: Modified, Hunks: hunks}}, Prose: "-- \n2.40\n"}, p)
}

func TestFilesAreWrittenAsTheyAreRead(t *testing.T) {
	for _, f := range []File{
		{Path: "new \"one\"\n\\", Status: Created, NewMode: ModeRegular, Hunks: Addition("x\ny")},
		{Path: "gone", Status: Deleted, OldMode: ModeRegular, Binary: true},
		{Path: "b é", OldPath: "a é", Status: Renamed},
		{Path: "my notes.md", Status: Modified, Hunks: oneHunk},
		{Path: "b", OldPath: "a", Status: Copied, Hunks: oneHunk},
		{Path: "link\u00a0", Status: Modified, OldMode: ModeSymlink, NewMode: ModeSymlink, Hunks: oneHunk},
		{Path: "run.sh", Status: Modified, OldMode: ModeRegular, NewMode: 0o100755},
	} {
		p, err := Parse(f.String())
		require.NoError(t, err, f.String())
		assert.Equal(t, []File{f}, p.Files)
	}
}

func TestTrimKeepsNumbersAndFindsHeadings(t *testing.T) {
	hunks := Hunks("@@ -10,7 +10,7 @@ func a()\n-1\n+2\n \tx\n func b()\n \ty\n \tz\n-3\n+4\n \tw\n")
	assert.Equal(t, "@@ -10,2 +10,2 @@ func a()\n-1\n+2\n \tx\n@@ -14,3 +14,3 @@ func b()\n \tz\n-3\n+4\n \tw\n", format(trim(hunks, 1, Hunk.Distances)))
}

func TestContextShrinksAsADiffGrows(t *testing.T) {
	margin := strings.Repeat(" "+strings.Repeat("x", 40)+"\n", 20)
	text := "@@ -1,41 +1,41 @@\n" + margin + "-a\n+b\n" + margin
	for files, context := range map[int]int{1: 20, 30: 12, 5000: 6} {
		assert.Len(t, Hunks(Proportion(text, files))[0].Lines, 2*context+2, fmt.Sprint(files, " files"))
	}
}

func TestHunksReachTheEndOfAFunctionWhereThatIsCheap(t *testing.T) {
	body := func(lines int) string { return strings.Repeat(" \twork(on, something)\n", lines) }
	lastLine := func(after string, files int) string {
		count := WidestContext + 1 + strings.Count(after, "\n")
		text := fmt.Sprintf("@@ -9,%d +9,%d @@ func a() {\n", count, count) + body(WidestContext) + "-\ta\n+\tb\n" + after
		lines := Hunks(Proportion(text, files))[0].Lines
		return fmt.Sprint(lines[len(lines)-1].New-9-WidestContext, lines[len(lines)-1].Text)
	}
	ends := body(40) + " }\n \n // b is next.\n func b() {\n" + body(16)
	assert.Equal(t, "41}", lastLine(ends, 1))
	assert.Equal(t, "50}", lastLine(body(49)+" }\n"+strings.Repeat(" // b\n", 10), 1))
	assert.Equal(t, "41}", lastLine(body(40)+" }\n", 1), "the file ends")
	assert.Equal(t, "20\twork(on, something)", lastLine(body(WidestContext), 1), "its end is out of reach")
	assert.Equal(t, "6\twork(on, something)", lastLine(ends, 5000), "the diff is large")
}

func FuzzParse(f *testing.F) {
	f.Add(gitDiff)
	f.Add("From 1234567 x\n\n" + gitDiff + "\\ No newline at end of file\n-- \n")
	f.Add("--- a\n+++ b\n@@ -0,0 +1 @@\n+x\nOnly in a: b\nBinary files a and b differ\n")
	f.Add("diff --git a/x b/x\nGIT binary patch\nliteral 1\nabc\n\n")
	f.Fuzz(func(t *testing.T, text string) {
		p, err := Parse(Uncolour(text))
		if err != nil {
			return
		}
		for _, file := range p.Files {
			written := format(Hunks(file.Hunks))
			require.Equal(t, written, format(Hunks(written)))
			trimmed := format(trim(Hunks(written), 1, Hunk.distancesOutsideFunctions))
			require.Equal(t, strings.Count(file.Hunks, "\n+"), strings.Count(trimmed, "\n+"))
			require.Equal(t, strings.Count(file.Hunks, "\n-"), strings.Count(trimmed, "\n-"))
		}
	})
}
