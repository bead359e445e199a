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
	duplicates := []schema.Wording{{Fingerprint: "b", Title: "B", File: "b.go"}, {Fingerprint: "a", Title: "A again"}, {Title: "By hand"}}
	assert.NoError(t, AddIgnore(r.Dir, schema.Finding{Fingerprint: "a", Title: "A", Severity: schema.High, Duplicates: duplicates}, "", "Known.", ""))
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
	require.NoError(t, AddIgnore(r.Dir, first, "", "true", "2027-01-02"))
	require.NoError(t, AddIgnore(r.Dir, schema.Finding{Fingerprint: "b", Severity: schema.High}, "", "Two\n# lines", ""))
	want := []Ignore{{Fingerprint: "1e234567", Title: "a: #b - c", File: "a.go", Severity: schema.Low, Reason: "true", Until: "2027-01-02"}, {Fingerprint: "b", Severity: schema.High, Reason: "Two\n# lines"}}
	assert.Equal(t, want, ignoresIn(r))

	first.Severity = schema.High
	require.NoError(t, AddIgnore(r.Dir, first, "", "For good.", ""))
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
			require.NoError(t, AddIgnore(r.Dir, schema.Finding{Fingerprint: fingerprint, Severity: schema.High}, "", "Changed.", ""))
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
		"version: 2\n":       "upgrade prr",
		"ignores: [\n":       IgnoreFile,
		"ignores: nothing\n": IgnoreFile + ":1:10",
		"ignores: [{fingerprint: a, severity: high, reason: r}, {fingerprint: b, severity: low, reason: r}]\n": "edit it yourself",
	} {
		r := scratch(t)
		r.Write(IgnoreFile, text)
		assert.ErrorContains(t, AddIgnore(r.Dir, f, "", "Why.", ""), want)
		assert.Equal(t, text, r.Read(IgnoreFile))
	}
	r := scratch(t)
	assert.ErrorContains(t, AddIgnore(r.Dir, f, "", " ", ""), "give a reason")
	assert.ErrorContains(t, AddIgnore(r.Dir, f, "", "Why.", "tomorrow"), "YYYY-MM-DD")
	assert.ErrorContains(t, AddIgnore(r.Dir, schema.Finding{}, "", "Why.", ""), "no fingerprint")
	assert.NoDirExists(t, r.Path(".prr"))
}

func TestAddIgnoreNeverWritesThroughALink(t *testing.T) {
	for link, target := range map[string]string{".prr": "other", IgnoreFile: "../other/ignore.yaml"} {
		r := scratch(t)
		r.Write("other/ignore.yaml", "")
		r.Link(link, filepath.FromSlash(target))
		assert.ErrorContains(t, AddIgnore(r.Dir, schema.Finding{Fingerprint: "a", Severity: schema.Low}, "", "Why.", ""), "symbolic link")
		assert.Empty(t, r.Read("other/ignore.yaml"))
	}
}

func TestAddIgnoreSideBySide(t *testing.T) {
	r := scratch(t)
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			assert.NoError(t, AddIgnore(r.Dir, schema.Finding{Fingerprint: fmt.Sprint(i), Severity: schema.Low}, "", "Why.", ""))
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
		if text, err := withIgnore(text, entry); err == nil {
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
		require.NoError(t, AddIgnore(r.Dir, finding, "0123", "Known.", ""))
	}
	ignores := ignoresIn(r)
	require.Len(t, ignores, 2)
	assert.Equal(t, []schema.Finding{f, other}, []schema.Finding{ignores[0].Finding(), ignores[1].Finding()})
	assert.Equal(t, "0123", ignores[0].Commit)
}
