package runner

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"example.com/prr/internal/review/seating"
	"example.com/prr/providers"
	"example.com/prr/schema"
)

// startKey is equal for calls that can read each other's start from a service's cache.
// Access counts because it decides the tools, which are cached with the prompt.
type startKey struct {
	provider, model, hash string
	access                schema.Access
}

func startKeyOf(seat seating.Seat, access schema.Access, hash string) startKey {
	return startKey{provider: seat.Provider, model: seat.Model, hash: hash, access: access}
}

// caches reports whether a seat's service charges less for a start of this many bytes once it has seen it.
func caches(seat seating.Seat, bytes int) bool {
	if seat.Spec == nil || seat.Spec.MinShared == nil {
		return false
	}
	least := seat.Spec.MinShared(seat.Model)
	return least > 0 && bytes >= least
}

// sharedStart is the start that the prompts of some of a step's calls have in common.
type sharedStart struct {
	bytes, calls int
	// taken is set by the first call to be sent, which closes cached once the service has read the start.
	taken  atomic.Bool
	cached chan struct{}
}

// planSharing groups jobs by the start of their prompts. Writing to a cache costs extra, so a start
// that no other call can have is left alone.
func (f *Frame) planSharing(jobs []*job) {
	r, starts := f.run, map[startKey]*sharedStart{}
	for _, j := range jobs {
		text, bytes := j.parts().Assemble()
		if !caches(j.seat, bytes) {
			continue
		}
		key := startKeyOf(j.seat, j.access, digest(text[:bytes]))
		if starts[key] == nil {
			starts[key] = &sharedStart{bytes: bytes, cached: make(chan struct{})}
		}
		j.shared = starts[key]
		j.shared.calls++
	}
	for key, start := range starts {
		if start.calls == 1 && !r.starts[key] && f.isLastBusyStep() {
			jobs[slices.IndexFunc(jobs, func(j *job) bool { return j.shared == start })].shared = nil
		}
		r.starts[key] = true
	}
}

func (f *Frame) isLastBusyStep() bool {
	for _, s := range f.run.steps {
		if id := s.ID.Value; s.busy && s.used == nil && !f.run.isCommand(id) && id != f.Step() && !f.run.past[id] {
			return false
		}
	}
	return true
}

// join marks a request's start for the cache and, unless it is the first, waits until the cache has it.
// The caller must call release when its call ends. A nil sharedStart changes nothing.
func (s *sharedStart) join(ctx context.Context, request *providers.Request, repair bool) (release func(), err error) {
	if s == nil {
		return func() {}, nil
	}
	request.Shared = s.bytes
	if !repair {
		// Services cache the schema with the start, and each step has its own. The prompt describes the form too.
		request.Schema = nil
	}
	if s.taken.CompareAndSwap(false, true) {
		request.Started = sync.OnceFunc(func() { close(s.cached) })
		return request.Started, nil
	}
	select {
	case <-s.cached:
		return func() {}, nil
	default:
	}
	resume := request.Waiting("")
	select {
	case <-s.cached:
	case <-ctx.Done():
	}
	return func() {}, cmp.Or(resume(), ctx.Err())
}
