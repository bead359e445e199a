package runner_test

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/runner"
	"example.com/prr/schema"
)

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
			run{Recipe: reworded, Session: session, Model: m, Options: runner.Options{Subject: schema.Subject{Text: c.subject}, Earlier: &runner.Earlier{}}}.Result(t)
			assert.Len(t, m.Requests(""), c.asked, name)
		}
	}
}

func TestANewRunOnAnOldJournalAsksAnEditedPrompt(t *testing.T) {
	session, m := runner.Session{Journal: &listedJournal{}}, &model{}
	edited := strings.Replace(opening, "First.", "Edited.", 1)
	for _, recipe := range []string{opening, edited, edited, opening} {
		run{Recipe: recipe, Session: session, Model: m}.Finished(t)
	}
	assert.Len(t, m.Requests("opening/ann"), 2)
	assert.Len(t, m.Requests("opening/bob"), 1)
}

func TestAStoredRulingFallsWithAReplyThatIsNoLongerAccepted(t *testing.T) {
	stored := &listedJournal{}
	r := run{Recipe: ruling, Session: runner.Session{Journal: stored}, Model: &model{Replies: replies{
		"opening/ann": {raises("high A")}, "opening/bob": {raises("high B")}, "ruling": {responds("F1 dismiss", "F2 uphold")},
	}}}
	r.Finished(t)
	for _, key := range stored.Keys() {
		var e schema.Exchange
		if value, _ := stored.Get(key); json.Unmarshal(value, &e) == nil && e.Role == "ann" {
			e.Reply = "What only an older prr took for findings."
			value, _ = json.Marshal(e)
			stored.records.Store(key, value)
		}
	}
	r.Model, r.Options.Earlier = &model{Replies: replies{"opening/ann": {down}, "ruling": {responds("F1 uphold")}}}, &runner.Earlier{}
	assert.Len(t, r.Finished(t).Findings, 1, "B is now F1, which the stored ruling dismisses")
	assert.Len(t, r.Model.Requests("ruling"), 1)
}

// Another window on resuming puts other findings in a batch. Here each does it.
func TestAStoredRulingDoesNotStandForOtherFindings(t *testing.T) {
	session := runner.Session{Journal: &listedJournal{}}
	for _, title := range []string{"A", "B"} {
		m := &model{Replies: replies{"opening/ann": {raises("high A", "high B")}, "ruling": {responds("F1 uphold", "F2 uphold")}}}
		recipe := strings.Replace(ruling, "by: chair", `by: chair, each: '.title == "`+title+`"'`, 1)
		run{Recipe: recipe, Session: session, Model: m, Options: runner.Options{Earlier: &runner.Earlier{}}}.Finished(t)
		assert.Len(t, m.Requests("ruling"), 1, title)
	}
}

// Each second run leaves the stored ruling the newest answer, and shows the judge something else under the same ids.
func TestAStoredRulingStandsOnlyForTheDataThatItSaw(t *testing.T) {
	for name, recipe := range map[string]string{"findings": ruling, "prose": strings.Replace(ruling, ", reply: findings", "", 1)} {
		stored := &listedJournal{}
		r := run{Recipe: recipe, Session: runner.Session{Journal: stored}, Model: &model{Replies: replies{
			"opening/ann": {raises("high Alpha")}, "ruling": {responds("F1 dismiss")},
		}}}
		r.Finished(t)
		for _, key := range stored.Keys() {
			if value, _ := stored.Get(key); strings.Contains(key, "opening") {
				stored.records.Store(key, json.RawMessage(strings.ReplaceAll(string(value), "Alpha", "Beta")))
			}
		}
		r.Options.Earlier = &runner.Earlier{}
		r.Finished(t)
		assert.Len(t, r.Model.Requests("ruling"), 2, name)
	}
}

func TestUnusedEarlierCallsCountInTheUsage(t *testing.T) {
	for usage, want := range map[string]*float64{`{"calls": 1, "input_tokens": 7, "cost": 2}`: new(2.0), `{"calls": 1, "input_tokens": 7}`: nil} {
		stored := &listedJournal{}
		require.NoError(t, stored.Put(runner.ExchangePrefix+"gone#1", json.RawMessage(`{"usage": `+usage+`}`)))
		got := run{Recipe: "steps: [{id: end, stop: {}}]", Session: runner.Session{Journal: stored}, Options: runner.Options{Earlier: &runner.Earlier{}}}.Result(t).Usage
		assert.Equal(t, schema.Usage{InputTokens: 7, Cost: want}, got)
	}
}
