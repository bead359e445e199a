package forge_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/review/memory"
	"example.com/prr/internal/testkit/githubtest"
	"example.com/prr/schema"
)

// failOn answers 502 to the requests with a method and a piece of path.
func failOn(s *githubtest.Server, method, path string) {
	s.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
		refused := r.Method == method && strings.Contains(r.URL.Path, path)
		if refused {
			w.WriteHeader(http.StatusBadGateway)
		}
		return refused
	}
}

func titlesOf(t *testing.T, m *schema.Memory) (titles []string) {
	t.Helper()
	require.NotNil(t, m)
	require.NoError(t, memory.Check(m))
	for _, f := range m.Findings {
		titles = append(titles, f.Title)
	}
	return titles
}

func TestOpenFindingsOutliveTheMemory(t *testing.T) {
	s, site := serve(t)
	open, fixed, waived := finding("Open", 11), finding("Fixed", 12), finding("Waived, with no thread", 98)
	converse(t, site, remembered(open, fixed))
	fixed.History, waived.History = schema.HistoryFixed, schema.HistoryWaived
	converse(t, site, remembered(open, fixed, waived, finding("No thread", 99)))
	post(t, site, result(finding("Never in the memory", 13)))
	assert.NotContains(t, s.Comments[0].Body, "- Waived, with no thread")

	s.Comments[0].Body = strings.Replace(s.Comments[0].Body, " H4sI", " ", 1)
	assert.ElementsMatch(t, []string{"Open", "No thread"}, titlesOf(t, listen(t, site, false).Previous))
	s.Comments = nil
	assert.Equal(t, []string{"Open"}, titlesOf(t, listen(t, site, false).Previous))
}

func TestAThreadWhoseSummaryWasNeverWritten(t *testing.T) {
	s, site := serve(t)
	first, second := finding("First", 11), finding("Second", 12)
	converse(t, site, remembered(first))
	before := s.Comments[0]
	converse(t, site, remembered(first, second))
	s.Comments[0] = before

	assert.Equal(t, []string{"First", "Second"}, titlesOf(t, listen(t, site, false).Previous))
	assert.Equal(t, 2, converse(t, site, remembered(first, second)).Existing)
	assert.Equal(t, []string{"First", "Second"}, titlesOf(t, listen(t, site, false).Previous))
}

func TestAWaiverIsOfWhatItsThreadSaid(t *testing.T) {
	for name, change := range map[string]func(*githubtest.Server, *schema.Finding){
		"more severe": func(_ *githubtest.Server, f *schema.Finding) { f.Severity = schema.Critical },
		"edited": func(s *githubtest.Server, _ *schema.Finding) {
			s.Inline[0].Edit("author", strings.Replace(s.Inline[0].Body, "Point", "A typo", 1))
		},
	} {
		s, site := serve(t)
		s.Permissions = map[string]string{"lead": "write"}
		f := finding("Point", 11)
		converse(t, site, remembered(f))
		running := listen(t, site, false)
		change(s, &f)
		s.Say("lead", s.Inline[0].ID, "/prr ignore Harmless.")
		_, err := running.Post(t.Context(), remembered(f))
		require.NoError(t, err)
		assert.Regexp(t, "(?is)-->.*"+string(f.Severity), s.Inline[0].Body, name)
		assert.NotContains(t, s.Inline[0].Body, "A typo")
		assert.Empty(t, listen(t, site, false).Waivers, name)
		assert.Contains(t, s.Inline[len(s.Inline)-1].Body, "Earlier waivers no longer count", name)

		s.Say("lead", 0, "/prr ignore 0123abcd Of another recipe.")
		s.Say("lead", s.Inline[0].ID, "/prr ignore 0123abcd A mistyped name.")
		s.Say("lead", s.Inline[0].ID, "/prr ignore Harmless.")
		assert.Len(t, listen(t, site, false).Waivers, 1, name)
		s.Comments = nil
		assert.Len(t, listen(t, site, false).Waivers, 1, "the thread remembers which count")
	}
}

func TestAReopenedThreadSaysWhatItsFindingIsNow(t *testing.T) {
	s, site := serve(t)
	f := finding("Point", 11)
	converse(t, site, remembered(f))
	f.History = schema.HistoryWaived
	converse(t, site, remembered(f))
	f.History, f.Detail = schema.HistoryCarried, "It loses data."
	converse(t, site, remembered(f))
	assert.Contains(t, s.Inline[0].Body, "It loses data.")
}

func TestTheSameWordsAgainAreAnotherComment(t *testing.T) {
	s, site := serve(t)
	s.Permissions = map[string]string{"lead": "write"}
	converse(t, site, remembered(finding("Point", 11)))
	for _, text := range []string{"No.", "No.", "/prr ignore Known.", "/prr ignore Known."} {
		s.Say("lead", s.Inline[0].ID, text)
	}
	heard := listen(t, site, false)
	assert.NotEqual(t, memory.WaiverKey(heard.Waivers[0]), memory.WaiverKey(heard.Waivers[1]))
	assert.NotEqual(t, memory.ReplyKey(heard.Disputes[0]), memory.ReplyKey(heard.Disputes[1]))
	s.Inline[1].Edit("lead", "No, really.")
	assert.Equal(t, memory.ReplyKey(heard.Disputes[0]), memory.ReplyKey(listen(t, site, false).Disputes[0]), "an edit buys no second hearing")
}

func TestAnAnswerThatFailedIsOwedAgain(t *testing.T) {
	s, site := serve(t)
	converse(t, site, remembered(finding("Point", 11)))
	s.Say("author", s.Inline[0].ID, "No.")
	r := remembered(finding("Point", 11))
	r.Memory.Answered = []string{"a waiver", memory.ReplyKey(listen(t, site, false).Disputes[0])}
	r.Since.Answers = []schema.Answer{{Finding: "F1", History: schema.HistoryCarried, Text: "Yes."}}
	failOn(s, http.MethodPost, "/comments")
	assert.Contains(t, converse(t, site, r).Warnings[0], "could not be updated")
	assert.Equal(t, []string{"a waiver"}, listen(t, site, false).Previous.Answered)
}

func TestResolvingIsTriedAgain(t *testing.T) {
	s, site := serve(t)
	s.MayResolve, s.Login = true, "robot"
	f := finding("Point", 11)
	converse(t, site, remembered(f))
	f.History = schema.HistoryFixed
	assert.NotEmpty(t, converse(t, &limited{Forge: site}, remembered(f)).Warnings)
	converse(t, site, remembered(f))
	assert.True(t, s.Inline[0].Resolved)
}

func TestAWaiverThatNamesNoFindingIsAnswered(t *testing.T) {
	s, site := serve(t)
	s.Permissions = map[string]string{"lead": "write"}
	r := remembered(finding("Outside", 99))
	converse(t, site, r)
	s.Say("lead", 0, "/prr ignore It is known.")
	converse(t, site, r)
	assert.Regexp(t, "(?s)Not waived.*`lead` asked, but .*must name", s.Comments[0].Body)
	s.Say("lead", 0, regexp.MustCompile(`/prr ignore \w{8}`).FindString(s.Comments[0].Body)+": It is known.")
	assert.Len(t, listen(t, site, false).Waivers, 1)
}
