package policy

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/schema"
)

func scratch(t *testing.T) *gittest.Repo {
	r := gittest.Folder(t)
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	return r
}

func ignoresIn(r *gittest.Repo) []Ignore {
	return must(LoadBrief(os.DirFS(r.Dir), nil, nil, "", today)).Ignores
}

func TestAnIgnoreHoldsUntilItsLastDay(t *testing.T) {
	brief := must(LoadBrief(files{IgnoreFile: `version: 1
ignores:
  - {fingerprint: 00123456, title: No failover, file: a.go, severity: medium, reason: "Only a\ncache."}
  - {fingerprint: ends, severity: low, reason: Soon., until: 2026-06-15}
  - {fingerprint: ended, title: Old, severity: high, reason: Once., until: 2026-06-14}
`}.fs(), nil, nil, "", today))
	require.Len(t, brief.Ignores, 2)
	assert.Equal(t, "00123456", brief.Ignores[0].Fingerprint)
	assert.Equal(t, "Soon.", brief.Ignores[1].Reason, "it holds through its last day")
	assert.Equal(t, []string{`.prr/ignore.yaml: the entry for "Old" ran out on 2026-06-14 and no longer applies; renew or remove it`}, brief.Warnings)
	assert.Equal(t, "- \"No failover\" in a.go, accepted up to medium severity: Only a cache.\n- ends, accepted up to low severity: Soon.", brief.Decided())
	assert.Empty(t, Brief{}.Decided())
}

func TestIgnoringAGroupRecordsEachMember(t *testing.T) {
	r := gittest.Folder(t)
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	duplicates := []schema.Wording{{ID: "F2", Fingerprint: "b", Title: "B", File: "b.go"}, {ID: "F3", Fingerprint: "a", Title: "A again"}, {ID: "F4", Title: "By hand"}}
	assert.NoError(t, addIgnore(r.Dir, schema.Finding{Fingerprint: "a", Title: "A", Severity: schema.High, Duplicates: duplicates}, "", "Known.", ""))
	assert.Equal(t, []Ignore{{Fingerprint: "a", Title: "A", Severity: schema.High, Reason: "Known."}, {Fingerprint: "b", Title: "B", File: "b.go", Severity: schema.High, Reason: "Known."}}, ignoresIn(r))
}

func TestDecidedIsBounded(t *testing.T) {
	decided := Brief{Ignores: make([]Ignore, 10_000)}.Decided()
	assert.Less(t, len(decided), 2*maxDecidedBytes)
	assert.Regexp(t, `\n- and \d+ more$`, decided)
}

func TestAddIgnore(t *testing.T) {
	r := scratch(t)
	first := schema.Finding{Fingerprint: "1e234567", Title: "a: #b\n\x1b[31m- c", File: "a.go", Severity: schema.Low}
	require.NoError(t, addIgnore(r.Dir, first, "", "true", "2999-01-02"))
	require.NoError(t, addIgnore(r.Dir, schema.Finding{Fingerprint: "b", Severity: schema.High}, "", "Two\n# lines", ""))
	want := []Ignore{{Fingerprint: "1e234567", Title: "a: #b - c", File: "a.go", Severity: schema.Low, Reason: "true", Until: "2999-01-02"}, {Fingerprint: "b", Severity: schema.High, Reason: "Two\n# lines"}}
	assert.Equal(t, want, ignoresIn(r))

	first.Severity = schema.High
	require.NoError(t, addIgnore(r.Dir, first, "", "For good.", ""))
	want[0].Severity, want[0].Reason, want[0].Until = schema.High, "For good.", ""
	assert.Equal(t, want, ignoresIn(r))
	assert.Len(t, must(os.ReadDir(r.Path(".prr"))), 1)
}

const commented = `# Top.
ignores:
# Above.
- fingerprint: a # Beside.
  # Within.
  severity: low
  reason: "See #12" # Why.

# Next.
- {fingerprint: b, severity: low, reason: B} # Flow.
version: 1 # Last.
`

func TestAddIgnoreKeepsComments(t *testing.T) {
	for _, fingerprint := range []string{"a", "b", "new"} {
		for _, newline := range []string{"\n", "\r\n"} {
			r := scratch(t)
			r.Write(IgnoreFile, strings.ReplaceAll(commented, "\n", newline))
			require.NoError(t, addIgnore(r.Dir, schema.Finding{Fingerprint: fingerprint, Severity: schema.High}, "", "Changed.", ""))
			for _, comment := range []string{"Top", "Above", "Beside", "Within", "Why", "Next", "Flow", "Last"} {
				assert.Equal(t, 1, strings.Count(r.Read(IgnoreFile), "# "+comment+"."+newline), r.Read(IgnoreFile))
			}
			assert.Equal(t, fingerprint != "a", strings.Contains(r.Read(IgnoreFile), "#12"))
			assert.Contains(t, ignoresIn(r), Ignore{Fingerprint: fingerprint, Severity: schema.High, Reason: "Changed."})
		}
	}
}

func TestAddIgnoreRefusesAndLosesNothing(t *testing.T) {
	f := schema.Finding{Fingerprint: "a", Severity: schema.Low}
	for text, want := range map[string]string{
		"version: 2\n":   "upgrade prr",
		"# Gepr\xfcft\n": "save it as UTF-8",
		strings.Repeat("#"+strings.Repeat("x", 61)+"\r\n", yamlfile.MaxBytes/64-1) + "version: 1\r\n": yamlfile.ErrTooLarge.Error(),
		"ignores: [\n":       IgnoreFile,
		"ignores: nothing\n": IgnoreFile + ":1:10",
		"ignores: [{fingerprint: a, severity: high, reason: r}, {fingerprint: b, severity: low, reason: r}]\n": "edit it yourself",
	} {
		r := scratch(t)
		r.Write(IgnoreFile, text)
		assert.ErrorContains(t, addIgnore(r.Dir, f, "", "Why.", ""), want)
		assert.True(t, text == r.Read(IgnoreFile), want)
	}
	r := scratch(t)
	assert.ErrorContains(t, addIgnore(r.Dir, f, "", " ", ""), "give a reason")
	assert.ErrorContains(t, addIgnore(r.Dir, f, "", "Why.", "tomorrow"), "YYYY-MM-DD")
	assert.ErrorContains(t, addIgnore(r.Dir, schema.Finding{}, "", "Why.", ""), "no fingerprint")
	assert.ErrorContains(t, addIgnore(r.Dir, f, "", "Why.", "2001-01-31"), "has passed")
	assert.NoDirExists(t, r.Path(".prr"))
}

func TestAddIgnoreNeverWritesThroughALink(t *testing.T) {
	for link, target := range map[string]string{".prr": "other", IgnoreFile: "../other/ignore.yaml"} {
		r := scratch(t)
		r.Write("other/ignore.yaml", "")
		r.Link(link, filepath.FromSlash(target))
		assert.ErrorContains(t, addIgnore(r.Dir, schema.Finding{Fingerprint: "a", Severity: schema.Low}, "", "Why.", ""), "symbolic link")
		assert.Empty(t, r.Read("other/ignore.yaml"))
	}
}

func TestAddIgnoreSideBySide(t *testing.T) {
	r := scratch(t)
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			assert.NoError(t, addIgnore(r.Dir, schema.Finding{Fingerprint: fmt.Sprint(i), Severity: schema.Low}, "", "Why.", ""))
		})
	}
	group.Wait()
	assert.Len(t, ignoresIn(r), 8)
}

func FuzzWithIgnore(f *testing.F) {
	f.Add(commented, "Why.")
	f.Add("# Only a comment", "a\n  b")
	f.Fuzz(func(t *testing.T, text, reason string) {
		entry := Ignore{Fingerprint: "a", Severity: schema.High, Reason: reason}
		if text, err := withIgnores(text, []Ignore{entry}, nil); err == nil {
			ignores, _ := parseIgnores(text)
			require.Contains(t, ignores, entry)
		}
	})
}

func TestAnIgnoreRecordsItsPlace(t *testing.T) {
	r := gittest.Folder(t)
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	code := []schema.CodeLine{{Number: 8, Text: "> # a: b"}, {Number: 9}, {Number: 10, Text: "| run(q)", Cited: true}, {Number: 11, Text: "}", Cited: true}}
	f := schema.Finding{Fingerprint: "a", Title: "Injection", Severity: schema.High, File: "s.py", Line: 10, EndLine: 11, Code: code}
	other := f
	other.Title = "Never closed"
	for _, finding := range []schema.Finding{f, other, f} {
		require.NoError(t, addIgnore(r.Dir, finding, "0123", "Known.", ""))
	}
	ignores := ignoresIn(r)
	require.Len(t, ignores, 2)
	assert.Equal(t, []schema.Finding{f, other}, []schema.Finding{ignores[0].Finding(), ignores[1].Finding()})
	assert.Equal(t, "0123", ignores[0].Commit)
}

func addIgnore(dir string, f schema.Finding, commit, reason, until string) error {
	_, err := AddIgnore(dir, &schema.Result{}, f, commit, reason, until)
	return err
}

func callAt(line int) schema.Finding {
	code := []schema.CodeLine{{Number: line, Text: "run(q)", Cited: true}}
	return schema.Finding{ID: "F1", Fingerprint: "a", Title: "Injection", Severity: schema.High, File: "a.go", Line: line, EndLine: line, Code: code}
}

func TestATwinKeepsItsEntry(t *testing.T) {
	r := scratch(t)
	require.NoError(t, addIgnore(r.Dir, callAt(10), "0123", "First.", ""))
	warnings := must(AddIgnore(r.Dir, &schema.Result{}, callAt(80), "4567", "Second.", ""))
	assert.Len(t, ignoresIn(r), 2)
	assert.Contains(t, strings.Join(warnings, ""), `also has "Injection" at line 10 of a.go`)
	assert.Contains(t, Brief{Ignores: ignoresIn(r)}.Decided(), "in a.go, then at line 80 (`run(q)`)")
}

func TestRenewingAnEntryThatHasMoved(t *testing.T) {
	for _, title := range []string{"Injection", "In other words"} {
		for lines, left := range map[[2]int]int{{10, 10}: 0, {10, 80}: 2} {
			r := scratch(t)
			for _, line := range lines {
				require.NoError(t, addIgnore(r.Dir, callAt(line), "", "Soon.", "2999-01-01"))
			}
			r.Write(IgnoreFile, strings.ReplaceAll(r.Read(IgnoreFile), "2999", "2001"))
			again := callAt(12)
			again.Title = title
			require.NoError(t, addIgnore(r.Dir, again, "", "For good.", ""))
			assert.Equal(t, left, strings.Count(r.Read(IgnoreFile), "2001"), title)
		}
	}
}

func TestEachMemberIsIgnoredAtItsOwnPlace(t *testing.T) {
	r := scratch(t)
	f := callAt(10) // it took the place of F2
	f.Duplicates = []schema.Wording{{ID: "F2"}, {ID: "F3", Fingerprint: "c", Line: 50}, {ID: "F4", Fingerprint: "c", Line: 90}, {ID: "F5"}}
	result := &schema.Result{Members: []schema.RaisedFinding{
		{ID: "F1", Fingerprint: "b", Title: f.Title, File: "b.go", Line: 40, Side: "old", Code: callAt(40).Code},
		{ID: "F2", Fingerprint: "a", Title: "Unescaped", File: "a.go", Line: 10, Code: f.Code},
	}}
	for range 2 {
		warnings := must(AddIgnore(r.Dir, result, f, "", "Known.", ""))
		require.Len(t, warnings, 3)
		assert.Contains(t, warnings[2], "the duplicate F5")
	}
	var places []string
	for _, i := range ignoresIn(r) {
		places = append(places, fmt.Sprintf("%s %s:%d%s %s", i.Title, i.File, i.Line, i.Side, i.firstCited()))
	}
	assert.Equal(t, []string{"Injection a.go:10 run(q)", "Injection b.go:40old run(q)", "Unescaped a.go:10 run(q)", " :50 ", " :90 "}, places)
}

func TestReplacingEntriesThatWereWrittenByHand(t *testing.T) {
	r := scratch(t)
	r.Write(IgnoreFile, `ignores:
- {fingerprint: z, severity: low, reason: &legacy Old.}
- fingerprint: a
  title: Injection
  severity: low
  reason: *legacy # Agreed.
- {fingerprint: a, title: Injection, severity: low, reason: Twice.} # Again.`)
	require.NoError(t, addIgnore(r.Dir, callAt(10), "", "Known.", ""))
	assert.Len(t, ignoresIn(r), 2)
	assert.Regexp(t, `(?s)# Agreed\..*# Again\.`, r.Read(IgnoreFile))

	r.Write(IgnoreFile, "ignores:\n- {fingerprint: a, title: Injection, severity: low, reason: No final newline.}")
	require.NoError(t, addIgnore(r.Dir, callAt(10), "", "Known.", ""))
}

func TestFindingsThatShareOnlyAFingerprintKeepTheirEntries(t *testing.T) {
	r := scratch(t)
	for _, title := range []string{"A", "B", "A"} {
		require.NoError(t, addIgnore(r.Dir, schema.Finding{Fingerprint: "a", Title: title, Severity: schema.Low}, "", "Known.", ""))
	}
	assert.Len(t, ignoresIn(r), 2)
}

func TestReplacingAReasonThatEndsLikeAComment(t *testing.T) {
	r := scratch(t)
	r.Write(IgnoreFile, "ignores:\n- fingerprint: a\n  title: Injection\n  severity: low\n  reason: |-\n    Tracked in\n    #123\n")
	require.NoError(t, addIgnore(r.Dir, callAt(10), "", "Known.", ""))
	assert.NotContains(t, r.Read(IgnoreFile), "#123")
}

func TestANewEntryChangesNoOtherLine(t *testing.T) {
	const added = "- fingerprint: new\n  severity: low\n  reason: Why.\n"
	want := strings.Replace(commented, "version:", added+"version:", 1)
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	utf16 := must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf(commented)))
	for before, after := range map[string]string{commented: want, utf16: crlf(want)} {
		r := scratch(t)
		r.Write(IgnoreFile, before)
		require.NoError(t, addIgnore(r.Dir, schema.Finding{Fingerprint: "new", Severity: schema.Low}, "", "Why.", ""))
		assert.Equal(t, after, r.Read(IgnoreFile))
	}
}

func TestAddingToAListOnOneLine(t *testing.T) {
	r := scratch(t)
	r.Write(IgnoreFile, "ignores: [{fingerprint: b, severity: low, reason: r}]\n")
	require.NoError(t, addIgnore(r.Dir, callAt(10), "", "Known.", ""))
	assert.Len(t, ignoresIn(r), 2)
}

func TestReviewersAreToldOfARemovedLine(t *testing.T) {
	assert.Contains(t, Brief{Ignores: []Ignore{{Line: 40, Side: "old"}}}.Decided(), "then at removed line 40")
}
