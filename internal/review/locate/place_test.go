package locate_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/repo/snapshot"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/review/locate"
	"example.com/prr/schema"
)

func locateOne(s schema.Subject, folder map[string]string, f schema.Finding) schema.Finding {
	fsys := fstest.MapFS{}
	for name, text := range folder {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return locate.Locate([]schema.Finding{f}, s, snapshot.Versions{After: snapshot.FromFS(fsys)}, "/repo")[0]
}

func wholeFiles(namesAndTexts ...string) schema.Subject {
	s := schema.Subject{Kind: schema.SubjectFiles}
	for i := 0; i < len(namesAndTexts); i += 2 {
		s.Files = append(s.Files, schema.File{Path: namesAndTexts[i], Text: namesAndTexts[i+1]})
	}
	return s
}

func TestTheLastLinesOfAnExcludedFile(t *testing.T) {
	s := schema.Subject{Kind: schema.SubjectDiff, Skipped: []schema.Skip{{Path: "go.sum"}}}
	assert.Equal(t, "found go.sum:100-100 new", summary(locateOne(s, map[string]string{"go.sum": lines(nil)}, cite("go.sum", 100, ""))))
}

func TestOfFilesWithOneNameTheBestFitWins(t *testing.T) {
	for _, other := range []string{"return nil, errors.New(x)", "return nil, err"} {
		s := wholeFiles("a/handler.go", lines(map[int]string{2: other}), "b/handler.go", lines(map[int]string{80: "return nil, err"}))
		assert.Equal(t, "found b/handler.go:80-80 new", summary(locateOne(s, nil, cite("handler.go", 80, "return nil, err"))))
	}
}

func TestADiffMarkIsNotTheEndOfTheLineBefore(t *testing.T) {
	s := wholeFiles("a.go", lines(map[int]string{2: "n++", 3: "return total", 80: "return total"}))
	assert.Equal(t, "found a.go:80-80 new", summary(locateOne(s, nil, cite("a.go", 80, "+\treturn total"))))
}

func TestTheSourceOfACopyIsItsOwnFile(t *testing.T) {
	s, err := subject.FromText("diff --git a/a.py b/b.py\nsimilarity index 90%\ncopy from a.py\ncopy to b.py\n--- a/a.py\n+++ b/b.py\n@@ -21 +21 @@\n-step 21\n+edited\n", schema.SubjectRules{})
	require.NoError(t, err)
	for _, folder := range []map[string]string{nil, {"a.py": lines(nil)}} {
		assert.Equal(t, "found a.py:21-21 new", summary(locateOne(s, folder, cite("a.py", 21, "step 21"))))
	}
}

func TestCodeAtTheStartOfALaterHunk(t *testing.T) {
	const hunks = "@@ -1,3 +1,3 @@\n step 1\n-old\n+step 2\n step 3\n@@ -50,6 +50,6 @@\n step 50\n step 51\n step 52\n step 53\n step 54\n-old\n+step 55\n"
	s := schema.Subject{Kind: schema.SubjectDiff, Files: []schema.File{{Path: "a.go", Text: hunks}}}
	code := locateOne(s, map[string]string{"a.go": lines(nil)}, cite("a.go", 50, "")).Code
	require.Len(t, code, 5)
	assert.Equal(t, 48, code[0].Number)
}

func TestARemarkForAQuotationIdentifiesNoFinding(t *testing.T) {
	s := wholeFiles("a.py", "x = None\ny = x - 1\n")
	hash := func(title, quote string) string {
		return locateOne(s, nil, schema.Finding{Title: title, File: "a.py", Line: 1, Quote: quote}).Fingerprint
	}
	for _, quote := range []string{"N/A", "`n/a`", "None", "-", "...", "(whole file)", "# not applicable", "No specific line.", "—",
		"N/A (whole file)", "N/A — file-level", "None: missing code", "<no code; see the detail>", "N/A (lines 1-2 of a.py)", "See: the detail (above)"} {
		assert.NotEqual(t, hash("No tests", quote), hash("No auth check", quote), quote)
	}
	assert.Equal(t, hash("One", "z = misquoted(1)"), hash("Two", "z = misquoted(1)"))
}

func BenchmarkInventedPaths(b *testing.B) {
	s := schema.Subject{Kind: schema.SubjectDiff}
	var findings []schema.Finding
	for i := range 50 {
		s.Files = append(s.Files, schema.File{Path: fmt.Sprintf("d%d/a.go", i), Text: "@@ -0,0 +1,200 @@\n" + strings.Repeat("+x := 1\n", 200)})
		findings = append(findings, cite(fmt.Sprintf("no/where%d.go", i), 1, "never(written)"))
	}
	for b.Loop() {
		locate.Locate(findings, s, nil, "/repo")
	}
}

func TestARangeIsCutAroundItsQuotation(t *testing.T) {
	hunk := "@@ -1,40 +1,40 @@\n"
	for n := 1; n <= 40; n++ {
		if n == 11 || n == 27 {
			hunk += fmt.Sprintf("-old\n+step %d\n", n)
		} else {
			hunk += fmt.Sprintf(" step %d\n", n)
		}
	}
	s := schema.Subject{Kind: schema.SubjectDiff, Files: []schema.File{{Path: "a.go", Text: hunk}}}
	for _, c := range []struct{ first, last, quoted, wantFirst, wantLast int }{{12, 16, 12, 12, 14}, {10, 28, 27, 24, 28}} {
		f := locateOne(s, nil, schema.Finding{File: "a.go", Line: c.first, EndLine: c.last, Quote: fmt.Sprint("step ", c.quoted)})
		assert.Equal(t, []any{c.wantFirst, c.wantLast, true}, []any{f.Line, f.EndLine, f.InDiff})
	}
}

func TestNoReplacementLosesWhatWasNotShown(t *testing.T) {
	for line, replacement := range map[string]string{
		"run(first) " + strings.Repeat("x ", 300) + "[secret:token:0123abcd]": "run(second)",
		"run(first) image": "run(second) [2048 characters of base64 left out, hash 0a1b2c3d]",
	} {
		assert.Empty(t, locateOne(wholeFiles("a.js", line+"\n"), nil, schema.Finding{File: "a.js", Line: 1, Quote: "run(first)", Replacement: replacement}).Replacement)
	}
}
