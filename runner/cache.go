package runner

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"example.com/prr/internal/repo/snapshot"
	"example.com/prr/schema"
)

type cachedReply struct {
	Text  string    `json:"text"`
	Model string    `json:"model"`
	Reads *[]string `json:"reads,omitempty"`
}

// contentLife is how long the id of the working folder is reused. It is short, since users keep editing while models read.
const contentLife = 500 * time.Millisecond

// content is the id of the working folder, and when it was computed.
type content struct {
	mu     sync.Mutex
	id     string
	looked time.Time
}

func (r *run) identifyContent(ctx context.Context) string {
	c := r.content
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.looked) > contentLife {
		id, err := snapshot.ContentID(ctx, r.Dir, r.session.Unread)
		if err != nil {
			r.Log.Debug("replies of roles that read files are not cached", "error", err)
		}
		c.id = id
		c.looked = time.Now()
	}
	return c.id
}

// cacheKey covers all that a reply depends on. It is empty if the reply must not be reused.
func (j *job) cacheKey(ctx context.Context, promptID string) string {
	r, content := j.frame.run, ""
	switch {
	case r.session.Cache == nil || j.seat.Spec.Definition == "":
		return ""
	case j.access == schema.AccessRead:
		if j.usesTools() {
			content = r.identifyReadable(ctx)
		} else {
			content = r.identifyFolders(ctx)
		}
		if content == "" {
			return ""
		}
	case j.access != schema.AccessNone:
		return ""
	}
	return digest(promptID, j.seat.Provider, j.seat.Spec.Definition, j.seat.Model, j.seat.Effort(), string(j.access), j.address, content)
}

func (j *job) fromCache(key string, e *schema.Exchange) bool {
	if key == "" {
		return false
	}
	r := j.frame.run
	var cached cachedReply
	stored, found := r.session.Cache.Get(key)
	if !found || json.Unmarshal(stored, &cached) != nil {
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

// toCache keeps a new reply, unless what it depends on changed while the model worked.
func (j *job) toCache(ctx context.Context, promptID string, e schema.Exchange) {
	if e.Error != "" || e.Usage.Cached > 0 || j.keyWhenAsked == "" || j.keyWhenAsked != j.cacheKey(ctx, promptID) {
		return
	}
	if encoded, err := json.Marshal(cachedReply{Text: e.Reply, Model: e.Model, Reads: e.Reads}); err == nil {
		j.frame.run.session.Cache.Put(j.keyWhenAsked, encoded)
	}
}
