package runner_test

import (
	"encoding/json"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"example.com/prr/internal/testkit/runtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type (
	run     = runtest.Run
	model   = runtest.Model
	replies = runtest.Replies
)

const down = runtest.Down

var raises, responds, statuses = runtest.Raises, runtest.Responds, runtest.Statuses

const (
	// cast opens a recipe, up to its first step.
	cast = `
roles:
  ann: {group: panel, persona: First.}
  bob: {group: panel, persona: Second.}
  chair: {}
steps:
`
	opening = cast + "  - {id: opening, dispatch: {to: panel, reply: findings}}\n"
	ruling  = opening + "  - {id: ruling, judge: {of: opening, by: chair}}\n"
	gate    = "gate: [{fail-if: 'any(findings, .rank >= high)', message: '{{ len .findings }} to fix.'}]\n"
)

// journal keeps records in memory. With err set, it is a full disk.
type journal struct {
	records sync.Map
	err     error
}

func (j *journal) Get(key string) (json.RawMessage, bool) {
	value, found := j.records.Load(key)
	stored, _ := value.(json.RawMessage)
	return stored, found
}

func (j *journal) Put(key string, value json.RawMessage) error {
	if j.err == nil {
		j.records.Store(key, value)
	}
	return j.err
}

type cache struct{ journal }

func (c *cache) Put(key string, value json.RawMessage) { c.records.Store(key, value) }
