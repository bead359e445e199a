package runner

import (
	"context"
	"slices"
	"sync"
	"time"

	"example.com/prr/providers"
	"example.com/prr/schema"
)

// slots keeps a step's calls within limits.parallel. A call that is only waiting lends its slot to the
// calls of other providers. It does not lend it to those of its own, which would only wait behind it.
type slots struct {
	limit int

	mu      sync.Mutex
	changed *sync.Cond
	// working counts the calls that hold a slot, and returning those that want theirs back.
	working, returning int
	// begun counts each provider's unfinished calls.
	begun map[string]int
}

// runAll starts each job as soon as it has a slot, and returns when all have ended.
func runAll(limit int, jobs []*job, run func(*job)) {
	s := &slots{limit: limit, begun: map[string]int{}}
	s.changed = sync.NewCond(&s.mu)
	var group sync.WaitGroup
	for pending := slices.Clone(jobs); len(pending) > 0; {
		i := s.next(pending)
		j, provider := pending[i], pending[i].seat.Provider
		pending, j.slots = slices.Delete(pending, i, i+1), s
		group.Go(func() {
			defer s.change(func() { s.working, s.begun[provider] = s.working-1, s.begun[provider]-1 })
			run(j)
		})
	}
	group.Wait()
}

// next takes a slot for the first job that may start, and returns its index.
func (s *slots) next(pending []*job) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	for ; ; s.changed.Wait() {
		if s.working+s.returning >= s.limit {
			continue
		}
		if i := slices.IndexFunc(pending, func(j *job) bool { return s.begun[j.seat.Provider] < s.limit }); i >= 0 {
			s.working++
			s.begun[pending[i].seat.Provider]++
			return i
		}
	}
}

func (s *slots) change(update func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	update()
	s.changed.Broadcast()
}

func (s *slots) lend() { s.change(func() { s.working-- }) }

func (s *slots) takeBack() {
	s.change(func() {
		for s.returning++; s.working >= s.limit; {
			s.changed.Wait()
		}
		s.returning, s.working = s.returning-1, s.working+1
	})
}

// waiting returns the call's Request.Waiting. A wait with no reason is too short to show.
// The run may reach its cost limit while the call waits, or the provider may go down.
func (j *job) waiting(call schema.CallInfo) func(why string) func() error {
	r := j.frame.run
	return func(why string) func() error {
		show := func(text string) {
			if why != "" {
				r.emit(schema.Event{Kind: schema.CallWaiting, Step: call.Step, Call: call, Text: text})
			}
		}
		show(why)
		j.slots.lend()
		return func() error {
			j.slots.takeBack()
			show("")
			if err := r.admitTurn(); err != nil {
				return stopped{err}
			}
			return j.downMeanwhile()
		}
	}
}

// limitWork returns a context that ends once the provider has worked for request.Timeout. The clock stands
// while the call waits, or a long queue would use up the time of those at its end. expired is called first.
func limitWork(ctx context.Context, request *providers.Request, expired func()) (timed context.Context, cancel func()) {
	timed, end := context.WithCancelCause(ctx)
	left, since, waiting := request.Timeout, time.Now(), request.Waiting
	clock := time.AfterFunc(left, func() {
		expired()
		end(context.DeadlineExceeded)
	})
	request.Waiting = func(why string) func() error {
		clock.Stop()
		left -= time.Since(since)
		resume := waiting(why)
		return func() error {
			err := resume()
			since = time.Now()
			clock.Reset(left)
			return err
		}
	}
	return timed, func() {
		clock.Stop()
		end(nil)
	}
}
