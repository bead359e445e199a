package display

import (
	"cmp"
	"slices"
	"time"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

type state int

const (
	waiting state = iota
	running
	done
	failed
	skipped
)

// board is the state of a run, as its events tell it.
type board struct {
	title   string
	started time.Time
	seats   []schema.Seat
	steps   []*step
	spent   spending
}

// step is the latest run of a step.
type step struct {
	id, title    string
	state        state
	runs         int
	began, ended time.Time
	failure      string
	workers      []*worker
	drafts       []schema.Draft
	spent        spending
}

// worker is one role's calls in a step.
type worker struct {
	role, provider       string
	queued, done, active int
	// sent has the addresses of the attempts that began. One from the journal or the cache only ends.
	sent []string
	// busy is the time spent on earlier calls, and since is when the active ones began.
	busy  time.Duration
	since time.Time
	// failure is why a call failed for good, and lastError why the latest attempt did.
	failure, lastError string
	spent              spending
	// lastRead is its latest use of a tool.
	lastRead string
	// held counts the active calls that are waiting, wait is the latest reason, and waitIsNew says that it differs from the one before.
	held      int
	wait      string
	waitIsNew bool
}

// spending adds up attempts.
type spending struct {
	calls, cached, tokens int
	dollars               float64
	unpriced              bool
}

func (b *board) apply(e schema.Event, now time.Time) {
	if b.started.IsZero() && e.Kind != schema.Warned {
		b.started = now
	}
	switch e.Kind {
	case schema.RunStarted:
		*b = board{title: e.Text, started: now, seats: e.Seats}
		for _, s := range e.Steps {
			b.step(s.ID).title = s.Title
		}
	case schema.StepStarted:
		s := b.step(e.Step)
		*s = step{id: s.id, title: s.title, state: running, runs: s.runs + 1, began: now}
	case schema.StepSkipped:
		if s := b.step(e.Step); s.state != done {
			s.state = skipped
		}
	case schema.StepEnded:
		b.step(e.Step).end(e.Text, now)
	case schema.Drafted:
		s := b.step(e.Step)
		s.drafts = append(s.drafts, e.Draft)
	case schema.CallQueued, schema.CallStarted, schema.CallEnded, schema.CallDone, schema.ToolUsed, schema.CallWaiting:
		s := b.step(e.Step)
		b.worker(s, e.Call.Role).apply(e, now)
		if e.Kind == schema.CallEnded {
			s.spent.add(e.Call.Usage)
			b.spent.add(e.Call.Usage)
		}
	}
}

func (s *step) end(failure string, now time.Time) {
	s.began, s.ended, s.failure = cmp.Or(s.began, now), now, failure
	switch {
	case failure != "":
		s.state = failed
	case s.state != skipped:
		s.state = done
	}
}

func (b *board) step(id string) *step {
	if i := slices.IndexFunc(b.steps, func(s *step) bool { return s.id == id }); i >= 0 {
		return b.steps[i]
	}
	b.steps = append(b.steps, &step{id: id})
	return b.steps[len(b.steps)-1]
}

// worker keeps a step's workers in the order of their seats, whichever call is queued first.
func (b *board) worker(s *step, role string) *worker {
	if i := slices.IndexFunc(s.workers, func(w *worker) bool { return w.role == role }); i >= 0 {
		return s.workers[i]
	}
	added := &worker{role: role}
	if i := b.seat(role); i >= 0 {
		added.provider = providerName(b.seats[i].Provider, b.seats[i].Model)
	}
	s.workers = append(s.workers, added)
	slices.SortStableFunc(s.workers, func(x, y *worker) int { return b.seat(x.role) - b.seat(y.role) })
	return added
}

func (b *board) seat(role string) int {
	return slices.IndexFunc(b.seats, func(s schema.Seat) bool { return s.Role == role })
}

func (b *board) roleTitle(role string) string {
	if i := b.seat(role); i >= 0 {
		return cmp.Or(b.seats[i].Title, role)
	}
	return role
}

func providerName(provider, model string) string {
	if model == "" {
		return provider
	}
	return provider + ":" + model
}

func (w *worker) apply(e schema.Event, now time.Time) {
	switch e.Kind {
	case schema.CallQueued:
		w.queued++
	case schema.CallStarted:
		if e.Call.StandsInFor != "" {
			w.provider = providerName(e.Call.Provider, e.Call.Model)
		}
		w.active, w.sent = w.active+1, append(w.sent, e.Call.Address)
		if w.active == 1 {
			w.since = now
		}
	case schema.CallEnded:
		w.spent.add(e.Call.Usage)
		w.lastError = e.Call.Error
		if w.active > 0 && slices.Contains(w.sent, e.Call.Address) {
			w.busy, w.since = w.elapsed(now), now
			w.active--
		}
	case schema.ToolUsed:
		w.lastRead = e.Text
	case schema.CallWaiting:
		w.waitIsNew = e.Text != "" && e.Text != w.wait
		if e.Text == "" {
			w.held--
		} else {
			w.held, w.wait = w.held+1, e.Text
		}
	case schema.CallDone:
		w.done++
		// An attempt that is cancelled has no CallEnded.
		w.busy, w.since, w.active = w.elapsed(now), now, max(0, min(w.active, w.queued-w.done))
		w.failure = cmp.Or(w.failure, e.Call.Error)
	}
}

func (w *worker) elapsed(now time.Time) time.Duration {
	if w.active > 0 {
		return w.busy + now.Sub(w.since)
	}
	return w.busy
}

func (w *worker) state() state {
	switch {
	case w.active > 0:
		return running
	case w.failure != "":
		return failed
	case w.done < w.queued:
		return waiting
	}
	return done
}

func (s *spending) add(u schema.Usage) {
	s.tokens += u.InputTokens + u.OutputTokens
	if u.Cached > 0 {
		s.cached++
		return
	}
	s.calls += u.Calls
	if u.Cost != nil {
		s.dollars += *u.Cost
	} else if u.Calls > 0 {
		s.unpriced = true
	}
}

// words returns the tokens and the cost, or empty texts for what there is nothing to say of.
func (s spending) words() (tokens, cost string) {
	if s.tokens > 0 {
		tokens = plaintext.Tokens(s.tokens) + " tokens"
	}
	switch {
	case s.unpriced:
		cost = "cost " + plaintext.Cost(nil)
	case s.calls > 0:
		cost = plaintext.Cost(&s.dollars)
	case s.cached > 0:
		cost = "cached"
	}
	return tokens, cost
}

func draftWords(d schema.Draft) string {
	return plaintext.Count(d.Markers, "open note") + ", " + plaintext.Count(d.Words, "word")
}
