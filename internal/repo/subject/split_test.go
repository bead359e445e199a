package subject_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/snapshot"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/review/locate"
	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/schema"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can still choose another
	os.Exit(m.Run())
}

var (
	headerRow  = regexp.MustCompile(`^=== (\S+) `)
	changedRow = regexp.MustCompile(`^(\d+) ([+-])(.*)`)
)

// shownChanges reads parts as a model would, and returns each changed line as "path +12" with its text.
func shownChanges(t require.TestingT, parts []subject.Part) map[string]string {
	shown, cut := map[string]string{}, ""
	for _, part := range parts {
		var file, key string
		for row := range strings.Lines(part.Text) {
			if m := headerRow.FindStringSubmatch(row); m != nil {
				file = m[1]
				require.Contains(t, part.Paths, file)
			} else if m := changedRow.FindStringSubmatch(row); m != nil {
				key = file + " " + m[2] + m[1]
				_, twice := shown[key]
				require.False(t, twice && key != cut, "%s is shown twice", key)
				shown[key], cut = shown[key]+m[3], ""
				line, _ := strconv.Atoi(m[1])
				require.True(t, part.Holds(schema.Finding{File: file, Line: line, Side: map[string]string{"+": "new", "-": "old"}[m[2]]}), key)
			} else if row == "(the line goes on)\n" {
				cut = key
			}
		}
	}
	return shown
}

func TestEveryChangedLineIsInOnePartOrSkipped(t *testing.T) {
	content := rapid.OneOf(
		rapid.StringMatching(`[a-z \t{}é]{0,60}`),
		rapid.SampledFrom([]string{"", "-- a/x", "++ b/x", "@@ -1 +1 @@", "=== x (added) ===", "7 +x", strings.Repeat("日本", 700)}),
	)
	rapid.Check(t, func(t *rapid.T) {
		var diff strings.Builder
		want, excluded := map[string]string{}, map[string]bool{}
		for i := range rapid.IntRange(1, 8).Draw(t, "files") {
			name := fmt.Sprintf(rapid.SampledFrom([]string{"a/f%d.go", "a/f%d_test.go", "b/c/f%d.go", "f%d.lock"}).Draw(t, "name"), i)
			if strings.HasSuffix(name, ".lock") {
				excluded[name] = false
			}
			fmt.Fprintf(&diff, "diff --git a/%s b/%[1]s\n--- a/%[1]s\n+++ b/%[1]s\n", name)
			before, after := 1, 1
			for range rapid.IntRange(1, 4).Draw(t, "hunks") {
				firstBefore, firstAfter, body := before, after, ""
				for _, op := range " " + rapid.StringMatching(`[-+ ]{1,25}`).Draw(t, "ops") {
					text := content.Draw(t, "line")
					body += string(op) + text + "\n"
					if _, skipped := excluded[name]; !skipped && op != ' ' {
						want[fmt.Sprintf("%s %c%d", name, op, map[rune]int{'+': after, '-': before}[op])] = text
					}
					if op != '+' {
						before++
					}
					if op != '-' {
						after++
					}
				}
				fmt.Fprintf(&diff, "@@ -%d,%d +%d,%d @@\n%s", firstBefore, before-firstBefore, firstAfter, after-firstAfter, body)
				before, after = before+90, after+90
			}
		}
		s, err := subject.FromText(diff.String(), excluding("*.lock"))
		require.NoError(t, err)
		limit := rapid.IntRange(800, 20_000).Draw(t, "limit")
		parts := subject.Split(s, limit)
		for _, part := range parts {
			require.LessOrEqual(t, len(part.Text), limit)
			require.True(t, utf8.ValidString(part.Text))
		}
		require.Equal(t, want, shownChanges(t, parts))
		require.Equal(t, excluded, gapsOf(s))
	})
}

func TestAPartAsAModelSeesIt(t *testing.T) {
	s, err := subject.FromText(smallPatch+"Binary files a/x.png and b/x.png differ\nMind the limit.", schema.SubjectRules{})
	require.NoError(t, err)
	parts := subject.Split(s, 10_000)
	require.Len(t, parts, 1)
	assert.Equal(t, `Each line of this diff starts with its number, then + (added), - (removed) or a space. A removed line has its old number; all others have their new one.

<<<DATA # what to focus on>>>
1 | Mind the limit.
<<<END #>>>

<<<DATA # all files>>>
a.go (modified)
x.png (not shown: binary)
<<<END #>>>

<<<DATA # patch>>>
=== a.go (modified) ===
@@
1  package a
2 -const limit = 1
2 +const limit = 2
<<<END #>>>`, regexp.MustCompile(`[0-9a-f]{16}`).ReplaceAllString(parts[0].Text, "#"))
	assert.Empty(t, subject.Split(schema.Subject{Kind: schema.SubjectDiff, Text: "focus", Skipped: s.Skipped}, 10_000))
}

func TestRelatedFilesStayTogether(t *testing.T) {
	s := schema.Subject{Kind: schema.SubjectFiles, Text: "mind the locks"}
	for _, name := range []string{"lib/cart.py", "tests/test_user.py", "lib/user.py", "web/a.go", "tests/test_cart.py", "web/b.go"} {
		s.Files = append(s.Files, schema.File{Path: name, Text: numbered(100)})
	}
	var paths [][]string
	for i, part := range subject.Split(s, 4500) {
		paths = append(paths, part.Paths)
		for _, want := range append(subject.Paths(s), "mind the locks", fmt.Sprintf("part %d of 3", i+1)) {
			assert.Contains(t, part.Text, want)
		}
		assert.Equal(t, i == 2, part.Holds(schema.Finding{File: "web/a.go"}))
		assert.False(t, part.Holds(schema.Finding{File: "web/a.go", Line: 101}))
	}
	assert.Equal(t, [][]string{{"lib/cart.py", "tests/test_cart.py"}, {"tests/test_user.py", "lib/user.py"}, {"web/a.go", "web/b.go"}}, paths)
}

func TestALongListOfFilesIsAbridged(t *testing.T) {
	s := schema.Subject{Kind: schema.SubjectFiles}
	for i := range 3000 {
		s.Files = append(s.Files, schema.File{Path: fmt.Sprintf("pkg/p%d/file%d.go", i%3, i), Text: "x\n"})
	}
	covered := 0
	for _, part := range subject.Split(s, 10_000) {
		assert.Contains(t, part.Text, "3000 files in all:\npkg/p0/ (1000 files)\n")
		assert.LessOrEqual(t, len(part.Text), 10_000)
		covered += len(part.Paths)
	}
	assert.Equal(t, 3000, covered)
}

func TestLongWordsAreSplitAndKeepTheirNumbers(t *testing.T) {
	for _, files := range [][]schema.File{nil, {{Path: "a.go", Text: "x\n"}}} {
		for _, limit := range []int{1, 2000} {
			parts := subject.Split(schema.Subject{Kind: schema.SubjectText, Text: numbered(500), Files: files}, limit)
			holders := 0
			for _, part := range parts {
				holds := part.Holds(schema.Finding{Line: 400})
				assert.Equal(t, strings.Contains(part.Text, "\n400 | line 400\n"), holds)
				if holds {
					holders++
				}
			}
			assert.Equal(t, 1, holders)
		}
	}
}

// hugeChange stages a change of 50,000 lines.
func hugeChange(t testing.TB) *gittest.Repo {
	r := started(t)
	var b strings.Builder
	for i := range 50_000 {
		fmt.Fprintf(&b, "\tresults[%d] = compute(ctx, inputs, %[1]d) // one of many\n", i+1)
	}
	r.Write("src/huge.go", b.String())
	r.Git("add", ".")
	return r
}

func TestFiftyThousandLinesAreReviewedWhole(t *testing.T) {
	r := hugeChange(t)
	s := resolve(t, r, subject.Request{Staged: true})
	parts := subject.Split(s, 120_000)
	assert.Len(t, shownChanges(t, parts), 50_000)

	claimed := schema.Finding{File: "huge.go", Line: 49_000, Quote: "results[50000] = compute("}
	f := locate.Locate([]schema.Finding{claimed}, s, snapshot.Open(t.Context(), r.Dir, s), r.Dir)[0]
	assert.Equal(t, "src/huge.go:50000 true", fmt.Sprintf("%s:%d %t", f.File, f.Line, f.InDiff))
	for i, part := range parts {
		assert.Equal(t, i == len(parts)-1, part.Holds(f))
	}
}

// variedHistory commits each sort of change that git can describe, and returns the commits.
func variedHistory(t *testing.T, r *gittest.Repo) (commits []string) {
	code := func(lines, changeEvery int) string {
		var text strings.Builder
		for i := range lines {
			fmt.Fprintf(&text, "\tresults[%d] = compute(%t)\n", i, i%changeEvery == 0)
		}
		return text.String()
	}
	r.Commit("Nothing")
	for _, files := range []map[string]string{
		{"big.go": code(3000, 5000), "small.go": code(40, 50), "with space/naïve.md": "# Notes\n"},
		{"big.go": code(3000, 9), "small.go": code(40, 7)},
		{"small.go": "", "moved/small.go": code(41, 7)},
		{"fixture.patch": smallPatch, "rows.txt": "-- a/x\n++ b/x\n@@ -1 +1 @@\n7 +x\n"},
		{"fixture.patch": "", "rows.txt": "no line feed at the end"},
		{"logo.png": "\x89PNG\x00\x01", "windows.txt": "one\r\ntwo\r\n", "rows.txt": strings.Repeat("語 giant line ", 5000) + "\n"},
		{"logo.png": "\x89PNG\x00\x02", "big.go": "", "with space/naïve.md": "", "naïve.md": "# Notes\n"},
		{},
	} {
		for name, text := range files {
			if r.Write(name, text); text == "" { // an empty text deletes the file
				require.NoError(t, os.Remove(r.Path(name)))
			}
		}
		commits = append(commits, r.Commit("Change"))
	}
	require.NoError(t, os.Chmod(r.Path("windows.txt"), 0o755))
	return append(commits, r.Commit("Change a mode"))
}

func TestEveryCommitOfAVariedHistoryParsesAndSplits(t *testing.T) {
	r := gittest.New(t)
	repo, err := git.Open(t.Context(), r.Dir)
	require.NoError(t, err)
	for _, id := range variedHistory(t, r) {
		s, _, err := subject.Resolve(t.Context(), subject.Request{Commit: id, Dir: r.Dir, Repo: repo})
		require.NoError(t, err, id)
		rows := 0
		for _, part := range subject.Split(s, 30_000) {
			require.LessOrEqual(t, len(part.Text), 30_000, id)
			for row := range strings.Lines(part.Text) {
				if _, rest, _ := strings.Cut(row, " "); row[0] >= '1' && row[0] <= '9' && (strings.HasPrefix(rest, "+") || strings.HasPrefix(rest, "-")) {
					rows++
				}
			}
		}
		added, removed := subject.Counts(s)
		require.GreaterOrEqual(t, rows, added+removed, id) // a giant line has several rows
		if len(s.Files) > 0 {
			again, err := subject.FromText(subject.Text(s), schema.SubjectRules{})
			require.NoError(t, err, id)
			require.Len(t, again.Files, len(s.Files), id)
		}
	}
}
