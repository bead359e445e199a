package forge_test

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/forge"
	"example.com/prr/internal/review/memory"
	"example.com/prr/internal/testkit/githubtest"
	"example.com/prr/schema"
)

// limited is a forge whose rate limit stops threads from being resolved.
type limited struct {
	forge.Forge
	tries int
}

func (l *limited) Resolve(context.Context, forge.Thread, bool) error {
	l.tries++
	return &forge.RateLimitError{}
}

func (*limited) StartThreads(context.Context, forge.Pull, string, []forge.Draft) error {
	return &forge.RateLimitError{}
}

func TestARateLimitGoesStraightToTheSummary(t *testing.T) {
	a, b := finding("A", 11), finding("B", 12)
	_, site := reviewed(t, a, b)
	a.History, b.History = schema.HistoryFixed, schema.HistoryFixed
	l := &limited{Forge: site}
	assert.Equal(t, 2, converse(t, l, remembered(a, b)).Closed)
	assert.Equal(t, 1, l.tries)
	_, err := listen(t, l, false).Post(t.Context(), remembered(a, b, finding("C", 13)))
	require.ErrorAs(t, err, new(*forge.RateLimitError))
	assert.Equal(t, 1, l.tries, "starting a thread had met the limit")
}

func TestAStoppedPostLosesNoTest(t *testing.T) {
	s, site := serve(t)
	f := proved("Point", 11, noise(0, 7000))
	f.Detail = strings.Repeat("Long. ", 100)
	others := []schema.Reproduction{proved("", 0, "other").Reproduction}
	review := func(severity schema.Severity) {
		r := remembered(at(severity, f))
		r.Memory.Findings[0].OtherTests = others
		converse(t, site, r)
	}
	review(schema.Low)
	summary, before := s.Comments[0], listen(t, site, false).Previous.Findings[0]
	review(schema.Critical)
	s.Comments[0] = summary
	held := listen(t, site, false).Previous.Findings[0]
	assert.Equal(t, []any{schema.Critical, before.Detail, others}, []any{held.Severity, held.Detail, held.OtherTests})
	require.NotNil(t, held.Reproduction)
	assert.Equal(t, f.Reproduction.Tests, held.Reproduction.Tests)
}

func TestThreadsAloneTellTheHead(t *testing.T) {
	s, site := reviewed(t, finding("Point", 11))
	s.Comments = nil
	assert.Equal(t, head, listen(t, site, false).Previous.Head)
}

func TestAThreadStartedTwiceIsOneFinding(t *testing.T) {
	s, site := reviewed(t, finding("Point", 11))
	twin := s.Inline[0]
	twin.ID += 100
	s.Inline = append(s.Inline, twin)
	assert.Len(t, listen(t, site, false).Previous.Findings, 1)

	s.Say("lead", twin.ID, "/prr ignore Known.")
	converse(t, site, remembered(finding("Point", 11)))
	assert.Contains(t, s.Inline[0].Body, "/prr ignore REASON")
	assert.Contains(t, s.Inline[1].Body, "Reply in its other thread")
	converse(t, site, remembered(finding("Point", 11)))
	assert.Contains(t, s.Comments[0].Body, "Not waived")
}

func TestWhichRepliesAreAnsweredWithNoMemory(t *testing.T) {
	s, site := reviewed(t, on("Point", schema.Low, ""))
	s.Say("author", s.Inline[0].ID, "No.")
	summary, r := s.Comments[0], remembered(on("Point", schema.Low, schema.HistoryWithdrawn))
	r.Memory.Answered = []string{memory.ReplyKey(listen(t, site, false).Disputes[0])}
	r.Since.Answers = []schema.Answer{{Finding: "F1", History: schema.HistoryWithdrawn}}
	converse(t, site, r)
	s.Comments[0] = summary
	loseMemory(s)
	assert.Empty(t, listen(t, site, false).Previous.Answered, "its withdrawal was never stored")

	s, site = reviewed(t, on("Point", schema.Low, ""))
	s.Say("author", s.Inline[0].ID, "Only style.")
	converse(t, site, remembered(on("Point", schema.Low, schema.HistoryWaived)))
	converse(t, site, remembered(on("Point", schema.Critical, "")))
	loseMemory(s)
	assert.Len(t, listen(t, site, false).Previous.Answered, 1, "it was about the milder finding")
}

// threadless returns a pull request with one review, whose inline comment failed.
func threadless(t *testing.T, f schema.Finding) (*githubtest.Server, forge.Forge) {
	s, site := reviewed(t)
	failOn(s, http.MethodPost, "/reviews")
	converse(t, site, remembered(f))
	s.Intercept = nil
	return s, site
}

func TestAPlainPostStartsTheThread(t *testing.T) {
	severe := on("Severe", schema.Critical, "")
	s, site := threadless(t, severe)
	waiveByName(s)
	post(t, site, result(severe))
	assert.Len(t, listen(t, site, false).Waivers, 1)

	s, site = threadless(t, severe)
	post(t, site, result(on("Mild", schema.Low, "")))
	s.Say("author", s.Inline[0].ID, "Intended.")
	assert.Empty(t, listen(t, site, false).Disputes)
	converse(t, site, remembered(severe))
	s.Say("author", s.Inline[0].ID, "Guarded.")
	assert.Len(t, listen(t, site, false).Disputes, 1)
}

func TestAPlainPostKeepsTwoFaultsApartWhereOneIsClosed(t *testing.T) {
	waived := on("Mild", schema.Low, schema.HistoryWaived)
	s, site := reviewed(t, waived)
	post(t, site, result(on("Severe", schema.Critical, "")))
	converse(t, site, remembered(waived))
	assert.NotContains(t, s.Inline[0].Body, "**Waived.**")

	s, site = serve(t)
	post(t, site, result(on("A", schema.High, "")))
	post(t, site, remembered(on("B", schema.High, schema.HistoryFixed)))
	assert.NotContains(t, s.Inline[0].Body, "**Fixed.**")
	post(t, site, remembered(on("A", schema.High, schema.HistoryFixed)))
	assert.Equal(t, 1, post(t, site, remembered(on("C", schema.High, schema.HistoryNew))).Inline)
}

// long is a forge with lists as long as GitHub makes them.
type long struct {
	forge.Forge
	files, commits int
}

func (l long) Files(context.Context) ([]forge.File, error) {
	return slices.Repeat([]forge.File{{Path: "a.go"}}, l.files), nil
}

func (l long) Commits(context.Context) ([]string, error) { return make([]string, l.commits), nil }

func TestAListThatMayBeCutProvesNoCoverage(t *testing.T) {
	_, site := serve(t)
	r := result()
	r.Subject.Base = strings.Repeat("c", 40)
	assert.Empty(t, post(t, long{site, 2999, 249}, r).Warnings)
	assert.NotEmpty(t, post(t, long{site, 3000, 1}, r).Warnings)
	assert.NotEmpty(t, post(t, long{site, 1, 250}, r).Warnings)
}
