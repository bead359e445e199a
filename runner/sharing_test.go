package runner_test

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/mockmodel"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

func TestAServiceIsPaidForTheSubjectOnce(t *testing.T) {
	const answer = `{"findings": [], "responses": [], "summary": "Scripted."}`
	for maker, name := range map[mockmodel.Maker]string{mockmodel.Anthropic: "claude-sonnet-5-5", mockmodel.OpenAI: "gpt-5.6"} {
		r, mock, _ := overHTTP(t, maker, "", mockmodel.Script(answer))
		r.Recipe, r.Options.Only = ruling, []string{"lab:" + name}
		r.Options.Subject = schema.Subject{Text: strings.Repeat("A line of the plan.\n", 1000)}
		usage := r.Finished(t).Usage

		requests := mock.Requests()
		require.Len(t, requests, 3)
		for _, later := range requests[1:] {
			assert.Greater(t, later.Usage.CacheRead, later.Usage.Input*8/10, maker)
		}
		assert.Equal(t, mock.Usage(), mockmodel.Usage{Input: usage.InputTokens, CacheRead: usage.CacheReadTokens, CacheWrite: usage.CacheWriteTokens})
	}
}

// listedJournal keeps the order of its keys, as a stored run's does.
type listedJournal struct {
	journal
	mu   sync.Mutex
	keys []string
}

func (j *listedJournal) Put(key string, value json.RawMessage) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.keys = append(j.keys, key)
	return j.journal.Put(key, value)
}

func (j *listedJournal) Keys() []string { return slices.Clone(j.keys) }

func TestRewordingRepeatsACallOnlyIfWhatItRestsOnHasChanged(t *testing.T) {
	const recipe = ruling + "  - {id: go, ask: {question: Go, choices: [go]}}\n"
	for name, c := range map[string]struct {
		retry   []string
		subject string
		asked   int
	}{
		"nothing has":              {asked: 0},
		"a lost role has answered": {retry: []string{"bob"}, asked: 2},
		"the subject has":          {subject: "Another plan.", asked: 3},
	} {
		session := runner.Session{Journal: &listedJournal{}}
		first := run{Recipe: recipe, Session: session, Model: &model{Replies: replies{"opening/ann": {raises("high A")}, "opening/bob": {down}}}}.Result(t)
		require.Equal(t, schema.Paused, first.Outcome)

		session.Retry = c.retry
		m := &model{Replies: replies{"opening/bob": {raises("low B")}}}
		reworded := strings.NewReplacer("First.", "Reworded.", "chair: {}", "chair: {persona: Reworded.}").Replace(recipe)
		for range 2 {
			run{Recipe: reworded, Session: session, Model: m, Options: runner.Options{Subject: schema.Subject{Text: c.subject}}}.Result(t)
			assert.Len(t, m.Requests(""), c.asked, name)
		}
	}
}
