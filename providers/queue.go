package providers

import (
	"context"
	"slices"
	"sync"
	"time"
)

// maxPatience is the most answers between two tries at a higher limit.
const maxPatience = 32

// queue keeps the calls to one provider within the number that it takes at once.
type queue struct {
	// most is the configured limit; zero is none.
	most int

	mu      sync.Mutex
	active  int
	waiting []chan struct{}
	// learned is the limit that rate limits have shown, or zero. It rises by one after patience answers,
	// since the cause may have passed.
	learned, patience, answers int
	// lowered is what the latest rate limit set it to.
	lowered int
	// answered is when a call last got through, and refused is when the first rate limit since then came.
	answered, refused time.Time
}

// enter takes a place. If there is none, it returns a channel for await.
func (q *queue) enter() (turn chan struct{}, limit int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.hasRoom() {
		q.active++
		return nil, 0
	}
	turn = make(chan struct{})
	q.waiting = append(q.waiting, turn)
	return turn, least(q.most, q.learned)
}

func (q *queue) hasRoom() bool {
	limit := least(q.most, q.learned)
	return limit == 0 || q.active < limit
}

// await returns once the call has a place, or with ctx's error and no place.
func (q *queue) await(ctx context.Context, turn chan struct{}) error {
	select {
	case <-turn:
		return nil
	case <-ctx.Done():
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if i := slices.Index(q.waiting, turn); i >= 0 {
		q.waiting = slices.Delete(q.waiting, i, i+1)
	} else {
		q.active-- // its turn came meanwhile
		q.admit()
	}
	return ctx.Err()
}

// leave gives a place back, and learns from the call's error. It reports whether that is a rate limit
// which our other calls may have caused. The next try then has to wait for one of them.
func (q *queue) leave(err error) (crowded bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	defer q.admit()
	q.active--
	if failureOf(err) == RateLimit && q.refused.IsZero() {
		q.refused = time.Now()
	}
	switch {
	case err == nil, slices.Contains([]Failure{CutOff, Refused, Empty}, failureOf(err)): // it got through
		q.answered, q.refused, q.answers = time.Now(), time.Time{}, q.answers+1
		if q.learned > 0 && q.answers >= q.patience && len(q.waiting) > 0 {
			q.learned, q.answers = q.learned+1, 0
		}
	case failureOf(err) == RateLimit && q.active > 0:
		if q.patience = min(2*q.patience, maxPatience); q.active != q.lowered {
			q.patience = 1 // only a limit that is met again is likely to be the real one
		}
		q.learned, q.lowered, q.answers = q.active, q.active, 0
		return true
	}
	return false
}

func (q *queue) admit() {
	for len(q.waiting) > 0 && q.hasRoom() {
		close(q.waiting[0])
		q.waiting, q.active = q.waiting[1:], q.active+1
	}
}

// history returns when a call last got through, and for how long all have been refused since.
func (q *queue) history() (answered time.Time, refusedFor time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.refused.IsZero() {
		refusedFor = time.Since(q.refused)
	}
	return q.answered, refusedFor
}
