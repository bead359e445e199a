package forge_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/forge"
	"example.com/prr/schema"
)

// on returns a finding that cites the code of line 11, so that any two are in one place.
func on(title string, severity schema.Severity, history schema.History) schema.Finding {
	f := finding(title, 11)
	f.Severity, f.History, f.Code = severity, history, []schema.CodeLine{{Text: "n := len(xs)", Cited: true}}
	return f
}

func TestAPlainPostsThreadWaivesNoOtherFinding(t *testing.T) {
	s, site := serve(t)
	s.Permissions = map[string]string{"lead": "write"}
	failOn(s, http.MethodPost, "/reviews")
	converse(t, site, remembered(on("Severe", schema.Critical, "")))
	s.Intercept = nil
	post(t, site, result(on("Mild", schema.Low, "")))
	s.Say("lead", s.Inline[0].ID, "/prr ignore Only style.")
	assert.Empty(t, listen(t, site, false).Waivers)
}

func TestARecoveredFindingKeepsItsHeadAfterAnIncompleteReview(t *testing.T) {
	s, site := serve(t)
	r := remembered()
	r.Memory.Head, r.Memory.Reviewed = head, &schema.Reviewed{Head: elsewhere}
	converse(t, site, r)
	before := s.Comments[0]
	converse(t, site, remembered(finding("Point", 11)))
	s.Comments[0] = before
	assert.Equal(t, head, listen(t, site, false).Previous.Findings[0].Head)
}

func TestOverlappingReviewsLowerNothing(t *testing.T) {
	s, site := serve(t)
	mild := remembered(on("Point", schema.Low, ""))
	converse(t, site, mild)
	first := s.Comments[0]
	converse(t, site, mild)
	second := s.Comments[0]
	s.Comments[0] = first
	running := listen(t, site, false)
	converse(t, site, remembered(on("Point", schema.Critical, "")))
	s.Comments[0] = second
	assert.Equal(t, schema.Critical, listen(t, site, false).Previous.Findings[0].Severity, "both had one revision")
	s.Comments[0] = first
	_, err := running.Post(t.Context(), mild)
	assert.ErrorIs(t, err, forge.ErrOvertaken, "only the thread was written")
}

// Secrets are hidden later, and one that was cut or put on one line would not be recognised.
func TestWhatPeopleWriteIsPassedOnWhole(t *testing.T) {
	s, site := reviewed(t, finding("Point", 11))
	text := strings.Repeat("> a ", 1200) + "postgres://app:one§two@db/x\nNo.\nNever."
	for range 25 {
		s.Say("lead", s.Inline[0].ID, strings.ReplaceAll(text, "\n", "\r\n"))
	}
	s.Say("lead", s.Inline[0].ID, "/prr ignore "+text+"\n> A quotation.")
	heard := listen(t, site, false)
	assert.Equal(t, 25, len(heard.Disputes))
	assert.Equal(t, text, heard.Disputes[0].Text)
	require.Len(t, heard.Waivers, 1)
	assert.Equal(t, text, heard.Waivers[0].Reason)
}

func TestHowAWaiverNamesAFinding(t *testing.T) {
	for text, want := range map[string]string{"NAME, known": "F2", "NAME >= 2": "F2", "NAME\n> known": "", "`NAME` known": "F2", "NAME\n/prr ignore 0123abcd known": ""} {
		s, site := serve(t)
		s.Permissions = map[string]string{"lead": "write"}
		converse(t, site, remembered(finding("Point", 11), finding("Outside", 99)))
		name := regexp.MustCompile(`/prr ignore (\w{8})`).FindStringSubmatch(s.Comments[0].Body)[1]
		s.Say("lead", s.Inline[0].ID, "/prr ignore "+strings.Replace(text, "NAME", name, 1))
		var got string
		for _, w := range listen(t, site, false).Waivers {
			got += w.Finding
		}
		assert.Equal(t, want, got, text)
	}
}

func TestAWaiverOutlivesAFailedSummary(t *testing.T) {
	s, site := serve(t)
	s.Permissions = map[string]string{"lead": "write"}
	f := on("Point", schema.High, "")
	converse(t, site, remembered(f))
	s.Comments = nil
	post(t, site, result(f))
	s.Say("lead", s.Inline[0].ID, "/prr ignore Known.")
	assert.Len(t, listen(t, site, false).Waivers, 1, "after a plain post")

	s, site = serve(t)
	s.Permissions = map[string]string{"lead": "write"}
	converse(t, site, remembered(f))
	s.Say("lead", s.Inline[0].ID, "/prr ignore Known.")
	before := s.Comments[0]
	converse(t, site, remembered(on("Point", schema.High, schema.HistoryWaived)))
	s.Comments[0] = before
	assert.Len(t, listen(t, site, false).Waivers, 1, "after its thread was closed")
}

func TestWhatIsClosedWithNoThreadIsNotListedAgain(t *testing.T) {
	s, site := serve(t)
	f := finding("Outside", 99)
	f.History = schema.HistoryFixed
	post(t, site, remembered(f))
	assert.Zero(t, post(t, site, result()).Gone)

	f.History = schema.HistoryCarried
	r := remembered(f)
	converse(t, site, r)
	r.Findings, r.Dropped = nil, r.Findings
	r.Dropped[0].IgnoredBy = "ignore.yaml"
	converse(t, site, r)
	post(t, site, result())
	assert.NotContains(t, s.Comments[0].Body, "Outside")
}

func TestThePartsOfAMergedFinding(t *testing.T) {
	a, b := on("A", schema.High, schema.HistoryCarried), on("B", schema.High, schema.HistoryCarried)
	merged := a
	merged.Duplicates = []schema.Wording{{Fingerprint: "B"}}
	for _, version := range []string{head, elsewhere} { // the second starts no thread
		s, site := serve(t)
		r := result(merged)
		r.Subject.Head = version
		post(t, site, r)
		post(t, site, result(a, b))
		post(t, site, remembered(a, on("B", schema.High, schema.HistoryFixed)))
		assert.NotContains(t, s.Inline[0].Body, "**Fixed.**", version)
		if version == elsewhere {
			assert.Contains(t, s.Inline[1].Body, "**Fixed.**")
		}
	}
}

func TestWhatMayNotCloseAThread(t *testing.T) {
	s, site := serve(t)
	post(t, site, result(on("Point", schema.High, "")))
	uncommitted := remembered(on("Point", schema.High, schema.HistoryFixed))
	uncommitted.Subject.Head = ""
	post(t, site, uncommitted)
	assert.NotContains(t, s.Inline[0].Body, "**Fixed.**")

	s, site = serve(t)
	post(t, site, result(on("Point", schema.High, "")))
	converse(t, site, remembered(on("Another", schema.Low, schema.HistoryWithdrawn)))
	assert.NotContains(t, s.Inline[0].Body, "**Withdrawn.**")
}

func TestAWaivedThreadHidesNoOtherFinding(t *testing.T) {
	_, site := serve(t)
	converse(t, site, remembered(on("Mild", schema.Low, "")))
	converse(t, site, remembered(on("Mild", schema.Low, schema.HistoryWaived)))
	assert.Equal(t, 1, post(t, site, result(on("Severe", schema.Critical, ""))).Inline)
}

func TestAPartialReviewSupersedesAnOlderHeads(t *testing.T) {
	_, site := serve(t)
	partial, older := result(), result()
	partial.Coverage.Reviewed, older.Subject.Head = []string{"a.go"}, elsewhere
	post(t, site, partial)
	require.True(t, post(t, site, older).Superseded)
}
