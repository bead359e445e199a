package runner

import (
	"math"
	"slices"
	"strings"

	"example.com/prr/internal/base/prompt"
	"example.com/prr/schema"
)

// history lets a run resume under a prr that words its prompts differently. A journal key ends in a
// hash of the prompt, because a call that is tried again changes the prompts after it. So a stored
// call with another hash still stands, unless a call that comes before it was answered after it.
type history struct {
	// place gives the order in which keys were written, and latest the last key with each name, which is its part before the hash.
	place  map[string]int
	latest map[string]string
	// newest is the place of the newest answer that this run has used so far.
	newest int
}

// readHistory is empty unless the run is resumed. Only then are the recipe and the inputs known to be
// those of the journal; in any other run, another prompt is another question.
func (s *setup) readHistory(journal Journal) history {
	h := history{place: map[string]int{}, latest: map[string]string{}}
	if listed, ok := journal.(interface{ Keys() []string }); ok && s.Earlier != nil {
		for i, key := range listed.Keys() {
			name, _, _ := strings.Cut(key, "#")
			h.place[key], h.latest[name] = i, key
		}
	}
	return h
}

// keyFor returns the stored key that stands for a key, or else that key.
func (h *history) keyFor(key string) string {
	name, _, _ := strings.Cut(key, "#")
	_, exact := h.place[key]
	if stored, found := h.latest[name]; found && !exact && h.place[stored] >= h.newest {
		return stored
	}
	return key
}

// noteOutcome records that the run goes on with a job's answer, or without one.
func (r *run) noteOutcome(j *job) {
	if len(j.attempts) == 0 {
		return
	}
	h, deciding := &r.history, j.attempts[len(j.attempts)-1]
	if j.answer.Err != nil {
		deciding = j.attempts[0] // to fail again changes nothing
	}
	name := ExchangePrefix + deciding.Address
	place := h.place[name+"#"+j.id]
	// Later calls may rest on an answer that replaced this one.
	if h.latest[name] != name+"#"+j.id || j.answer.Err != nil && r.wasAnswered(j) {
		place = math.MaxInt
	}
	h.newest = max(h.newest, place)
}

// wasAnswered reports whether the journal has a reply to a job that was accepted at the time.
func (r *run) wasAnswered(j *job) bool {
	return slices.ContainsFunc(j.attempts, func(attempt schema.CallInfo) bool {
		var stored schema.Exchange
		return r.recall(ExchangePrefix+attempt.Address+"#"+j.id, &stored) && stored.Error == ""
	})
}

// callID returns the hash in a job's journal keys. A stored call stands for the job only if it was shown
// the same data, since a reply must not vouch for what its author never saw.
func (r *run) callID(j *job) string {
	id := digest(j.prompt(), string(j.Schema))
	var stored schema.Exchange
	if key := r.history.keyFor(j.nextKey(id)); key != j.nextKey(id) && r.recall(key, &stored) && prompt.Shows(stored.Prompt, j.Subject+j.Prompt) {
		_, id, _ = strings.Cut(key, "#")
	}
	return id
}
