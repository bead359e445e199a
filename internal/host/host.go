// Package host lets prr's own front ends give the runner a journal, a cache, a
// person to ask and a display. These travel in the context, as the standard
// library's network tracing does, so that none becomes public API.
package host

import (
	"context"
	"encoding/json"
)

// Journal remembers a run's effects, so that running it again can answer from them.
// It is safe for concurrent use.
type Journal interface {
	Get(key string) (json.RawMessage, bool)
	Put(key string, value json.RawMessage) error
}

// Cache holds replies between runs. It is safe for concurrent use. A fault in it is a miss.
type Cache interface {
	Get(key string) (json.RawMessage, bool)
	Put(key string, value json.RawMessage)
}

// Host is what a front end adds to a run. Every field is optional.
type Host struct {
	Journal Journal
	Cache   Cache
	// Observe hears of progress, one event at a time.
	Observe func(Event)
}

type contextKey struct{}

// NewContext returns a context that carries h.
func NewContext(ctx context.Context, h Host) context.Context {
	return context.WithValue(ctx, contextKey{}, h)
}

// FromContext returns the host that ctx carries, or an empty one.
func FromContext(ctx context.Context) Host {
	h, _ := ctx.Value(contextKey{}).(Host)
	return h
}
