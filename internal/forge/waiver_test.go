package forge_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/forge"
	"example.com/prr/internal/review/memory"
	"example.com/prr/internal/testkit/githubtest"
	"example.com/prr/schema"
)

func at(severity schema.Severity, f schema.Finding) schema.Finding {
	f.Severity = severity
	return f
}

// reviewed returns a pull request with one review, on which lead may waive.
func reviewed(t *testing.T, findings ...schema.Finding) (*githubtest.Server, forge.Forge) {
	t.Helper()
	s, site := serve(t)
	s.Permissions = map[string]string{"lead": "write"}
	converse(t, site, remembered(findings...))
	return s, site
}

func waiveByName(s *githubtest.Server) {
	s.Say("lead", 0, regexp.MustCompile(`/prr ignore \w{8}`).FindString(s.Comments[0].Body)+" Known.")
}

func loseMemory(s *githubtest.Server) {
	s.Comments[0].Body = strings.Replace(s.Comments[0].Body, " H4sI", " ", 1)
}

// before calls do once, ahead of the first request with a method and a piece of path.
func before(s *githubtest.Server, method, path string, do func()) {
	s.Intercept = func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method == method && strings.Contains(r.URL.Path, path) {
			s.Intercept = nil
			do()
		}
		return false
	}
}

func TestAWaiverByNameLapses(t *testing.T) {
	for name, change := range map[string]func(*githubtest.Server, forge.Forge, *schema.Finding){
		"more severe": func(_ *githubtest.Server, _ forge.Forge, f *schema.Finding) { f.Severity = schema.Critical },
		"reworded":    func(_ *githubtest.Server, _ forge.Forge, f *schema.Finding) { f.Title = "Another message" },
		"edited": func(s *githubtest.Server, site forge.Forge, _ *schema.Finding) {
			s.Comments[0].Edit("author", s.Comments[0].Body)
			assert.Empty(t, listen(t, site, false).Waivers)
			post(t, site, result())
			assert.Empty(t, listen(t, site, false).Waivers, "a plain post does not vouch for it")
		},
	} {
		f := finding("Outside", 99)
		s, site := reviewed(t, f)
		waiveByName(s)
		change(s, site, &f)
		converse(t, site, remembered(f))
		assert.Empty(t, listen(t, site, false).Waivers, name)
		loseMemory(s)
		assert.Empty(t, listen(t, site, false).Waivers, name)
		waiveByName(s)
		converse(t, site, remembered(f))
		assert.Len(t, listen(t, site, false).Waivers, 1, name)
	}
}

func TestAFindingWhoseThreadIsDeletedCanBeWaived(t *testing.T) {
	s, site := reviewed(t, finding("Point", 11))
	s.Say("lead", s.Inline[0].ID, "/prr ignore Known.")
	converse(t, site, remembered(at(schema.Critical, finding("Point", 11))))
	s.Inline = nil
	converse(t, site, remembered(at(schema.Critical, finding("Point", 99))))
	waiveByName(s)
	assert.Len(t, listen(t, site, false).Waivers, 1)
}

func TestAWaiverOfAnEarlierWordingDoesNotCount(t *testing.T) {
	for name, arrange := range map[string]func(s *githubtest.Server, raise, waive func()){
		"the edit failed": func(s *githubtest.Server, raise, waive func()) {
			failOn(s, http.MethodPatch, "/pulls/comments")
			raise()
			s.Intercept = nil
			waive()
		},
		"during the post": func(s *githubtest.Server, raise, waive func()) {
			before(s, http.MethodPatch, "/pulls/comments", waive)
			raise()
		},
	} {
		now := finding(strings.Repeat("Long. ", 20)+"CVE-B", 11)
		for _, earlier := range []schema.Finding{at(schema.Low, now), finding(strings.Repeat("Long. ", 20)+"CVE-A", 11)} {
			s, site := reviewed(t, earlier)
			raise := func() { converse(t, site, remembered(now)) }
			waive := func() { s.Say("lead", s.Inline[0].ID, "/prr ignore Harmless.") }
			arrange(s, raise, waive)
			assert.Empty(t, listen(t, site, false).Waivers, name)
			raise()
			assert.Empty(t, listen(t, site, false).Waivers, name)
			assert.Contains(t, s.Inline[len(s.Inline)-1].Body, "Earlier waivers no longer count", name)
			assert.Contains(t, s.Inline[0].Body, "CVE-B", name)
			waive()
			assert.Len(t, listen(t, site, false).Waivers, 1, name)
		}
	}
}

func TestAnAdoptedThreadIsRestated(t *testing.T) {
	s, site := serve(t)
	f := finding("Point", 11)
	post(t, site, result(at(schema.Low, f)))
	f.Detail = "It loses data."
	converse(t, site, remembered(f))
	assert.Contains(t, s.Inline[0].Body, f.Detail)
}

func TestADisputeOutlastsALapsedWaiver(t *testing.T) {
	s, site := reviewed(t, finding("Point", 11))
	running := listen(t, site, false)
	s.Say("author", s.Inline[0].ID, strings.Repeat("> a long quotation\n", 400)+"\nIt is guarded.")
	s.Say("lead", s.Inline[0].ID, "/prr ignore Known.")
	_, err := running.Post(t.Context(), remembered(at(schema.Critical, finding("Point", 11))))
	require.NoError(t, err)
	heard := listen(t, site, false)
	require.Len(t, heard.Disputes, 1)
	assert.Regexp(t, "(?s)^> a long quotation.*\nIt is guarded.$", heard.Disputes[0].Text)
}

func TestADisputeIsAnsweredOnce(t *testing.T) {
	s, site := reviewed(t, finding("Point", 11))
	s.Say("author", s.Inline[0].ID, "No.")
	s.Say("author", s.Inline[0].ID, "/prr ignore Mine.")
	r := remembered(finding("Point", 11))
	converse(t, site, r)
	r.Memory.Answered = []string{memory.ReplyKey(listen(t, site, false).Disputes[0])}
	r.Since.Answers = []schema.Answer{{Finding: "F1", History: schema.HistoryCarried, Text: "Yes."}}
	converse(t, site, r)
	converse(t, site, r)
	require.Len(t, s.Inline, 5, "a refusal, and then the answer")
	assert.Contains(t, s.Inline[4].Body, "Yes.")
	loseMemory(s)
	assert.Equal(t, r.Memory.Answered, listen(t, site, false).Previous.Answered)
}

func TestAnIgnoredFindingsThreadSaysSo(t *testing.T) {
	s, site := reviewed(t, finding("Point", 11))
	r := remembered(finding("Point", 11))
	r.Findings[0].History, r.Findings[0].IgnoredBy = schema.HistoryCarried, "ignore-file"
	r.Findings, r.Dropped = nil, r.Findings
	for range 2 {
		converse(t, site, r)
		assert.Equal(t, 1, strings.Count(s.Inline[0].Body, "**Ignored.**"))
	}
	converse(t, site, remembered(finding("Point", 11)))
	assert.NotContains(t, s.Inline[0].Body, "Ignored")
}
