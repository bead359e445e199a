package forge_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
