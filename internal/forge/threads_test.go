package forge_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/forge"
	"example.com/prr/internal/review/memory"
	"example.com/prr/schema"
)

func TestAClosedThreadGivesItsPresentReason(t *testing.T) {
	s, site := reviewed(t, finding("Point", 11))
	converse(t, site, remembered(became(schema.HistoryFixed, "Guarded.", finding("Point", 11))))
	converse(t, site, remembered(became(schema.HistoryWaived, "Known.", finding("Point", 11))))
	assert.Contains(t, s.Inline[0].Body, "**Waived.** Known.")
	assert.NotContains(t, s.Inline[0].Body, "Fixed")
}

func TestTheLastAnswerAgreesWithTheFinding(t *testing.T) {
	s, site := reviewed(t, finding("Point", 11))
	s.Say("author", s.Inline[0].ID, "No.")
	key := memory.ReplyKey(listen(t, site, false).Disputes[0])
	// Each review hears the same dispute, as it does after a post that was interrupted.
	for i, c := range []struct {
		answer, final schema.History
		want          string
	}{
		{schema.HistoryFixed, schema.HistoryCarried, "**This still stands.** In the end."},
		{schema.HistoryWithdrawn, schema.HistoryWithdrawn, "**Withdrawn.** At first."},
		{schema.HistoryCarried, schema.HistoryCarried, "**This still stands.** At first."},
		{schema.HistoryCarried, schema.HistoryFixed, "**Fixed.** In the end."},
	} {
		r := remembered(became(c.final, "In the end.", finding("Point", 11)))
		r.Memory.Answered, r.Since.Answers = []string{key}, []schema.Answer{{Finding: "F1", History: c.answer, Text: "At first."}}
		converse(t, site, r)
		converse(t, site, r)
		require.Len(t, s.Inline, 3+i)
		assert.Contains(t, s.Inline[2+i].Body, c.want)
	}
}

func TestTheNoticeOfALapseIsTriedAgain(t *testing.T) {
	s, site := reviewed(t, at(schema.Low, finding("Point", 11)))
	s.Say("lead", s.Inline[0].ID, "/prr ignore Harmless.")
	failOn(s, http.MethodPost, "/comments")
	converse(t, site, remembered(finding("Point", 11)))
	require.Len(t, s.Inline, 2)
	s.Intercept = nil
	converse(t, site, remembered(finding("Point", 11)))
	converse(t, site, remembered(finding("Point", 11)))
	require.Len(t, s.Inline, 3)
	assert.Contains(t, s.Inline[2].Body, "Earlier waivers no longer count")
}

func TestAClosedThreadDescribesWhatWasClosed(t *testing.T) {
	s, site := threadless(t, on("Severe", schema.Critical, ""))
	post(t, site, result(on("Another fault", schema.Low, "")))
	converse(t, site, remembered(on("Severe", schema.Critical, schema.HistoryFixed)))
	assert.Regexp(t, "(?s)Fixed.*Severe", s.Inline[0].Body)
	assert.NotContains(t, s.Inline[0].Body, "Another fault")
}

func TestAfterAThreadWasResolvedAndNotEdited(t *testing.T) {
	for _, reopens := range []bool{true, false} {
		s, site := reviewed(t, finding("Point", 11))
		s.MayResolve = true
		failOn(s, http.MethodPatch, "/pulls/comments")
		fixed := remembered(became(schema.HistoryFixed, "Guarded.", finding("Point", 11)))
		next := remembered(finding("Point", 11))
		if !reopens { // the memory had no room for it
			fixed.Memory.Findings, next = nil, remembered()
		}
		converse(t, site, fixed)
		require.True(t, s.Inline[0].Resolved)
		s.Intercept = nil
		converse(t, site, next)
		assert.Equal(t, !reopens, s.Inline[0].Resolved)
		loseMemory(s)
		assert.Equal(t, reopens, listen(t, site, false).Previous != nil)
	}
}

func TestTheClosedAndTheGoneAreCountedApart(t *testing.T) {
	assert.Contains(t, forge.Summary{Updated: true, Closed: 1, Gone: 2}.String(), "(0 new, 1 closed, 2 gone)")
}
