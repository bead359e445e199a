package lang

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/prr/schema"
)

func TestAGoTypeAndItsValueAgree(t *testing.T) {
	type result struct {
		Labels []string  `json:"labels" enum:"safe,risky"`
		Count  uint32    `json:"count"`
		Share  float32   `json:"share"`
		When   time.Time `json:"when"`
	}
	described := schema.TypeOf[result]()
	assert.Equal(t, []string{"safe", "risky"}, described.Members[0].Type.Elem.Enum)
	assert.Equal(t, map[string]any{"labels": []any{}, "count": 0, "share": 0.0, "when": ""}, Zero(described))
	assert.Equal(t, map[string]any{"labels": []any{}, "count": 0, "share": 0.0, "when": "0001-01-01T00:00:00Z"}, Value(result{}))
}

func TestAGoTypeThatHoldsItself(t *testing.T) {
	type node struct {
		Children []node `json:"children"`
	}
	assert.Equal(t, schema.KindAny, schema.TypeOf[node]().Members[0].Type.Elem.Kind)
}
