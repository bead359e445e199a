package forge_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/forge"
	"example.com/prr/schema"
)

// many returns findings that have no thread, and together overflow a summary.
func many(n int) (findings []schema.Finding) {
	for i := range n {
		findings = append(findings, at(schema.Low, finding(noise(uint64(i), 200), 1000+i)))
	}
	return findings
}

func TestASpareCopyIsOfTheLatestMemory(t *testing.T) {
	s, site := reviewed(t, finding("Point", 11))
	r := remembered(finding("Point", 12))
	held := &r.Memory.Findings[0]
	held.Status, held.Upheld, held.Duplicates = schema.Consensus, true, []schema.Wording{{File: "auth.go"}}
	converse(t, site, r)
	s.Head = elsewhere
	later := result()
	later.Subject.Head = elsewhere
	post(t, site, later)
	loseMemory(s)
	m := listen(t, site, false).Previous
	assert.Equal(t, []any{head, 12}, []any{m.Head, m.Findings[0].Line})
	s.Comments = nil
	for _, f := range []schema.Remembered{m.Findings[0], listen(t, site, false).Previous.Findings[0]} {
		assert.Equal(t, []any{schema.Consensus, true, held.Duplicates}, []any{f.Status, f.Upheld, f.Duplicates})
	}
}

func TestAnEditedCopyCanOnlyRaiseTheSeverity(t *testing.T) {
	for _, inSummary := range []bool{true, false} {
		f := finding("Point", 11)
		f.Category = "security"
		s, site := reviewed(t, f)
		summary, thread := s.Comments[0], s.Inline[0]
		f.Category, f.Severity = "style", schema.Critical
		converse(t, site, remembered(f))
		if inSummary {
			s.Inline[0] = thread
			s.Comments[0].Edit("author", s.Comments[0].Body)
			post(t, site, result())
		} else {
			s.Comments[0] = summary
			s.Inline[0].Edit("author", s.Inline[0].Body)
			loseMemory(s)
		}
		got := listen(t, site, false).Previous.Findings[0]
		assert.Equal(t, []any{"security", schema.Critical}, []any{got.Category, got.Severity}, inSummary)
	}
}

func TestWhatAStoppedJobWroteInThreadsCounts(t *testing.T) {
	low, waived := at(schema.Low, finding("Low", 11)), finding("Waived", 12)
	s, site := reviewed(t, low, waived)
	closed := waived
	closed.History = schema.HistoryWaived
	r := remembered(low, closed, finding("Same words", 99))
	r.Findings, r.Memory.Findings[2].Ignore = r.Findings[:1], "an entry"
	converse(t, site, r)
	summary := s.Comments[0]
	r = remembered(at(schema.Critical, low), waived, finding("Same words", 99), finding("Same words", 13))
	r.Findings = slices.Delete(r.Findings, 2, 3)
	converse(t, site, r)
	s.Comments[0] = summary

	held := listen(t, site, false).Previous.Findings
	require.Len(t, held, 4)
	assert.Equal(t, schema.Critical, held[0].Severity)
	assert.False(t, held[1].History.Closed())
	assert.Equal(t, []any{13, head}, []any{held[3].Line, held[3].Head})
}

func TestAFullSummaryKeepsWhatRulesRead(t *testing.T) {
	_, site := reviewed(t, many(400)...)
	slow := listen(t, site, false)
	require.Contains(t, slow.Note, "too large")
	assert.False(t, slices.ContainsFunc(slow.Previous.Findings, func(f schema.Remembered) bool { return !f.InDiff || f.Side == "" }))

	converse(t, site, remembered(many(401)...))
	_, err := slow.Post(t.Context(), remembered(many(400)...))
	assert.ErrorIs(t, err, forge.ErrOvertaken)
}

func TestASummaryWrittenDuringThePostIsKept(t *testing.T) {
	s, site := reviewed(t)
	first := s.Comments[0]
	converse(t, site, remembered(finding("Theirs", 99)))
	theirs := s.Comments[0]
	s.Comments[0] = first
	before(s, http.MethodPost, "/reviews", func() { s.Comments[0] = theirs })
	_, err := listen(t, site, false).Post(t.Context(), remembered(finding("Ours", 11)))
	require.ErrorIs(t, err, forge.ErrOvertaken)
	assert.Equal(t, []string{"Theirs", "Ours"}, titlesOf(t, listen(t, site, false).Previous))
}

func TestALargePlainPostKeepsTheMemorysFindings(t *testing.T) {
	s, site := reviewed(t, finding("Outside", 99))
	waiveByName(s)
	post(t, site, result(many(1500)...))
	assert.Len(t, listen(t, site, false).Waivers, 1)
}

func TestAThreadWhoseIDTheSummaryForgot(t *testing.T) {
	findings := slices.Repeat([]schema.Finding{finding("Outside", 99)}, 1500)
	s, site := reviewed(t, append(findings, at(schema.Low, finding("Point", 11)))...)
	s.Say("lead", s.Inline[0].ID, "/prr ignore Known.")
	post(t, site, result())
	heard := listen(t, site, false)
	require.Empty(t, heard.Note)
	assert.Equal(t, 1501, heard.Previous.Raised)
	require.Len(t, heard.Waivers, 1)
	assert.Equal(t, "F1501", heard.Waivers[0].Finding)
}

func TestPartingAFindingDoesNotCopyIt(t *testing.T) {
	first, second := finding("First", 11), finding("Second", 11)
	merged := first
	merged.Duplicates = []schema.Wording{{Fingerprint: "Second"}}
	_, site := reviewed(t, merged)
	post(t, site, result(second, first))
	assert.Equal(t, []string{"First"}, titlesOf(t, listen(t, site, false).Previous))
	assert.Zero(t, converse(t, site, remembered(merged)).Inline)
}

func TestAPlainPostShowsNoOpenFindingAsClosed(t *testing.T) {
	open, fixed := finding("Point", 11), finding("Point", 11)
	fixed.History = schema.HistoryFixed
	s, site := reviewed(t, open)
	post(t, site, remembered(fixed))
	assert.NotContains(t, s.Inline[0].Body, "Fixed")

	s, site = serve(t)
	post(t, site, result(open))
	s.Head = elsewhere
	s.Commits[head] = []string{"older"}
	post(t, site, remembered(fixed))
	assert.NotContains(t, s.Inline[0].Body, "Fixed", "that run is of an older head")
	s.Head = head
	post(t, site, remembered(fixed))
	assert.Contains(t, s.Inline[0].Body, "Fixed")
	assert.Equal(t, [3]int{1, 0, 1}, changes(post(t, site, result(open))))
}

func TestAStoredLineNumberAloneIsNoMatch(t *testing.T) {
	_, site := serve(t)
	post(t, site, result(finding("With no code", 12)))
	assert.Equal(t, [3]int{1, 1, 1}, changes(post(t, site, result(cite("Another", "another", 12, "a()", "b()", "c()")))))
}

func TestAMergeWithAnotherBranchIsAnotherCommit(t *testing.T) {
	_, site := serve(t)
	r := result()
	r.Subject.Head = elsewhere
	summary, err := forge.Post(t.Context(), site, r, []string{head, strings.Repeat("c", 40)})
	require.NoError(t, err)
	assert.Contains(t, fmt.Sprint(summary.Warnings), "but the pull request is at")
}
