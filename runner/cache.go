package runner

import (
	"encoding/json"
	"time"

	"example.com/prr/internal/host"
	"example.com/prr/schema"
)

type cachedReply struct {
	Text  string `json:"text"`
	Model string `json:"model"`
}

// cacheKey covers all that a reply depends on. It is empty if the reply must not be reused.
func (j *job) cacheKey(promptID string) string {
	r, content := j.frame.run, ""
	switch {
	case r.host.Cache == nil || j.seat.Spec.Definition == "":
		return ""
	case j.access == schema.AccessRead && r.content != nil && *r.content != "":
		content = *r.content
	case j.access != schema.AccessNone:
		return ""
	}
	return digest(promptID, j.seat.Provider, j.seat.Spec.Definition, j.seat.Model, j.seat.Effort(), string(j.access), j.address, content)
}

func (j *job) fromCache(key string, e *host.Exchange) bool {
	if key == "" {
		return false
	}
	r := j.frame.run
	var cached cachedReply
	stored, found := r.host.Cache.Get(key)
	if !found || json.Unmarshal(stored, &cached) != nil {
		return false
	}
	// It may have been stored by a run that allowed secrets.
	text := r.screen.Text(cached.Text)
	if j.accept(text) != nil {
		return false
	}
	e.Reply, e.Model, e.Usage.Cached = text, cached.Model, 1
	e.Started = time.Now().Format(time.RFC3339Nano)
	return true
}

func (j *job) toCache(key string, e host.Exchange) {
	if encoded, err := json.Marshal(cachedReply{Text: e.Reply, Model: e.Model}); key != "" && err == nil {
		j.frame.run.host.Cache.Put(key, encoded)
	}
}
