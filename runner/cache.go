package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"example.com/prr/schema"
)

type cachedReply struct {
	Text  string    `json:"text"`
	Model string    `json:"model"`
	Reads *[]string `json:"reads,omitempty"`
	// Files identifies what the model could read. It is not part of the key, so that a prompt that
	// was never sent before need not wait for a look at the repository.
	Files string `json:"files"`
}

// cacheKey covers all that a reply depends on, apart from the repository's files. It is empty if the reply must not be reused.
func (j *job) cacheKey(promptID string) string {
	r := j.frame.run
	if r.session.Cache == nil || r.Sandbox || j.seat.Spec.Definition == "" || j.access != schema.AccessRead && j.access != schema.AccessNone {
		return ""
	}
	reading := fmt.Sprintf("%q %t %t", j.readable(), j.usesTools(), j.usesTools() && r.AllowSecrets)
	return digest(promptID, j.seat.Provider, j.seat.Spec.Definition, j.seat.Model, j.seat.Effort(), string(j.access), j.address, reading)
}

// lookAtFiles starts to identify what the job's model can read, and returns a function that waits for the result.
func (j *job) lookAtFiles(ctx context.Context) func() string {
	r, revisions := j.frame.run, j.readable()
	look := sync.OnceValue(func() string { return r.identifyFiles(ctx, revisions) })
	r.looking.Go(func() { look() })
	return look
}

// fromCache answers a first attempt with an earlier reply if it can. Either way it notes what toCache needs.
func (j *job) fromCache(ctx context.Context, promptID string, e *schema.Exchange, repair bool) bool {
	if j.keyWhenAsked = j.cacheKey(promptID); j.keyWhenAsked == "" {
		return false
	}
	j.filesWhenAsked = j.lookAtFiles(ctx)
	if repair {
		return false
	}
	r := j.frame.run
	var cached cachedReply
	stored, found := r.session.Cache.Get(j.keyWhenAsked)
	if !found || json.Unmarshal(stored, &cached) != nil || cached.Files == "" || cached.Files != j.filesWhenAsked() {
		return false
	}
	// It may have been stored by a run that allowed secrets.
	text := r.screen.Text(cached.Text)
	if j.accept(text) != nil {
		return false
	}
	e.Reply, e.Model, e.Reads, e.Usage.Cached = text, cached.Model, cached.Reads, 1
	e.Started = time.Now().Format(time.RFC3339Nano)
	return true
}

// toCache keeps a new reply, unless what it depends on changed while the model worked. The run goes on meanwhile.
func (j *job) toCache(ctx context.Context, promptID string, e schema.Exchange) {
	r, key := j.frame.run, j.keyWhenAsked
	if e.Error != "" || e.Usage.Cached > 0 || key == "" || key != j.cacheKey(promptID) {
		return
	}
	if slices.ContainsFunc(j.deciding, func(first schema.Exchange) bool { return first.Warning != "" }) || e.Warning != "" {
		return // the cache would give it without the warning
	}
	before, after := j.filesWhenAsked, j.lookAtFiles(ctx)
	r.looking.Go(func() {
		if before() == "" || before() != after() {
			return
		}
		if encoded, err := json.Marshal(cachedReply{Text: e.Reply, Model: e.Model, Reads: e.Reads, Files: before()}); err == nil {
			r.session.Cache.Put(key, encoded)
		}
	})
}
