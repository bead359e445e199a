package forge_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/forge"
	"example.com/prr/internal/review/locate"
	"example.com/prr/internal/testkit/githubtest"
	"example.com/prr/schema"
)

// cite returns a finding on the middle one of three lines.
func cite(title, fingerprint string, line int, before, text, after string) schema.Finding {
	f := finding(title, line)
	f.Fingerprint, f.Code = fingerprint, []schema.CodeLine{{Number: line - 1, Text: before}, {Number: line, Text: text, Cited: true}, {Number: line + 1, Text: after}}
	return f
}

func changes(s forge.Summary) [3]int { return [3]int{s.New, s.Gone, s.Inline} }

func TestOneBugInAnyWordsHasOneThread(t *testing.T) {
	s, target := serve(t)
	post(t, target, result(cite("Divides by zero", "correctness", 12, "n := len(xs)", "sum / n", "log(result)")))
	for i, title := range []string{"NaN for an empty list", "No guard"} {
		again := cite(title, fmt.Sprint("another category or quotation ", i), 12+i, "n := len(xs)", "sum / n", "log(result)")
		assert.Zero(t, changes(post(t, target, result(again))))
	}
	assert.Len(t, s.Inline, 1)
}

func TestTheSameLineElsewhereIsAnotherFinding(t *testing.T) {
	s, target := serve(t)
	upper, lower := cite("Upper", "same", 11, "a()", "db.execute(query)", "b()"), cite("Lower", "same", 13, "c()", "db.execute(query)", "d()")
	post(t, target, result(lower))
	lower.Title = "In other words"
	assert.Equal(t, [3]int{1, 0, 1}, changes(post(t, target, result(upper, lower))))
	assert.Equal(t, []int{13, 11}, []int{s.Inline[0].Line, s.Inline[1].Line})
	assert.Contains(t, s.Comments[0].Body, "**New**\n\n- Upper")
	assert.Equal(t, [3]int{0, 1, 0}, changes(post(t, target, result(lower))))
	assert.Contains(t, s.Comments[0].Body, "no longer raised**\n\n- Upper")
}

func TestOneCommonNeighbourDoesNotMakeTheSameFinding(t *testing.T) {
	for title, want := range map[string][3]int{"Another fault": {1, 1, 1}, "Upper": {}} {
		_, target := serve(t)
		post(t, target, result(cite("Upper", "same", 11, "if err != nil {", "return err", "a()")))
		assert.Equal(t, want, changes(post(t, target, result(cite(title, "same", 13, "if err != nil {", "return err", "b()")))), title)
	}
}

func TestMergingAndPartingChangeNothing(t *testing.T) {
	first, second := cite("First", "same", 11, "a()", "b()", "c()"), cite("Second", "same", 11, "a()", "b()", "c()")
	merged := first
	merged.Duplicates = []schema.Wording{{Fingerprint: "same"}}
	runs := []*schema.Result{result(first, second), result(merged)}
	for start := range runs {
		_, target := serve(t)
		post(t, target, runs[start])
		for i := range 3 {
			assert.Zero(t, changes(post(t, target, runs[(start+i+1)%2])), "from %d, post %d", start, i)
		}
	}
}

// The first release wrote plain JSON, with a key for each fingerprint and its place among equal ones.
func TestCommentsOfTheFirstReleaseStillCount(t *testing.T) {
	s, target := serve(t)
	old := func(kind string, titles ...string) githubtest.Comment {
		var entries []string
		for _, title := range titles {
			entries = append(entries, fmt.Sprintf(`{"k":["%.6x"],"t":%q}`, sha256.Sum256([]byte(title+":1")), title))
		}
		data := base64.StdEncoding.EncodeToString([]byte(`{"v":1,"findings":[` + strings.Join(entries, ",") + `]}`))
		return githubtest.Comment{ID: len(kind), User: githubtest.User{Login: s.Login}, Body: "<!-- prr:" + kind + " merge " + data + " -->\n\nText."}
	}
	s.Comments, s.Inline = []githubtest.Comment{old("summary", "Kept", "Fixed")}, []githubtest.Comment{old("finding", "Kept")}
	s.Inline[0].Path = "a.go"
	assert.Equal(t, forge.Summary{Updated: true, Existing: 1, Gone: 1}, post(t, target, result(finding("Kept", 11))))
	assert.Equal(t, forge.Summary{Updated: true, Existing: 1}, post(t, target, result(finding("Kept", 12))))

	// It may have named a secret by another kind.
	hidden := func(kind string) schema.Finding {
		f := finding("Key", 11)
		f.Quote = "key = [secret:" + kind + ":0a1b2c3d]"
		f.Fingerprint = locate.QuoteFingerprint(f)
		return f
	}
	then := hidden("url-password").Fingerprint
	s.Comments, s.Inline = []githubtest.Comment{old("summary", then)}, []githubtest.Comment{old("finding", then)}
	s.Inline[0].Path = "a.go"
	assert.Equal(t, forge.Summary{Updated: true, Existing: 1}, post(t, target, result(hidden("generic-api-key"))))
}

func TestAnIncompleteRunDoesNotMendADamagedMarker(t *testing.T) {
	s, target := serve(t)
	post(t, target, result(finding("Outside", 99)))
	s.Comments[0].Body = strings.Replace(s.Comments[0].Body, "merge ", "merge x", 1)
	incomplete := result()
	incomplete.Outcome = schema.Incomplete
	post(t, target, incomplete)
	assert.Zero(t, post(t, target, result(finding("Outside", 99))).New)
	assert.Contains(t, s.Comments[0].Body, "not kept whole")
}

func TestAPartialRunSaysSoAndLeavesTheHeadReviewed(t *testing.T) {
	s, target := serve(t)
	post(t, target, result(finding("Point", 11)))
	narrowed, staged, stale := result(), result(), result()
	narrowed.Coverage.Reviewed, staged.Subject.Head, stale.Subject.Head = []string{"a.go"}, "index", elsewhere
	assert.Zero(t, post(t, target, narrowed).Gone)
	assert.Contains(t, s.Comments[0].Body, "covers only part of the pull request")
	post(t, target, staged)
	assert.True(t, post(t, target, stale).Superseded)
}

func TestACIServersOwnMergeGetsInlineComments(t *testing.T) {
	_, target := serve(t)
	r := result(cite("Point", "", 15, "sum := total(xs)", "n := len(xs)", "result := sum / float64(n)"))
	r.Subject.Head, r.Subject.Base = elsewhere, "the base"
	summary, err := forge.Post(t.Context(), target, r, []string{head, "the base"})
	require.NoError(t, err)
	assert.Equal(t, forge.Summary{URL: summary.URL, Inline: 1, New: 1}, summary)
}

func TestARemovedLineInAFileWithAnothersFormerName(t *testing.T) {
	s, target := serve(t)
	s.Files = append([]githubtest.File{{Name: "b.go", OldName: "a.go", Status: "renamed", Patch: "@@ -1 +1 @@\n-x\n+y"}}, s.Files...)
	post(t, target, result(schema.Finding{Title: "Point", File: "a.go", Side: "old", Line: 11, Quote: "if n == 0", InDiff: true}))
	require.Len(t, s.Inline, 1)
	assert.Equal(t, []any{"a.go", "LEFT", 11}, []any{s.Inline[0].Path, s.Inline[0].Side, s.Inline[0].Line})
}

func TestTheSummaryHasWhatAnAuthorCanActOn(t *testing.T) {
	s, target := serve(t)
	r := result()
	r.ID, r.Outcome, r.Losses, r.Warnings = "0101-run", schema.Incomplete, []schema.Loss{{Role: "guard"}}, []string{"two roles share a family"}
	r.Summary, r.Fields = "Fine.", []schema.FieldValue{{Name: "missed", Value: "The lock is never released."}}
	post(t, target, r)
	assert.Contains(t, s.Comments[0].Body, "The lock is never released.")
	assert.NotRegexp(t, "0101-run|share a family|prr resume", s.Comments[0].Body)
}
