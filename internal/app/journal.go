package app

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"example.com/prr/internal/host"
	"example.com/prr/internal/store"
)

type journal interface {
	host.Journal
	Records(prefix string) []store.Record
}

// memoryJournal serves a run that is not saved, for --verbose. Nothing is resumed from it.
type memoryJournal struct {
	mu      sync.Mutex
	records []store.Record
}

func (*memoryJournal) Get(string) (json.RawMessage, bool) { return nil, false }

func (j *memoryJournal) Put(key string, value json.RawMessage) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.records = append(j.records, store.Record{Key: key, Value: value})
	return nil
}

func (j *memoryJournal) Records(prefix string) []store.Record {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(j.records), func(r store.Record) bool { return !strings.HasPrefix(r.Key, prefix) })
}
