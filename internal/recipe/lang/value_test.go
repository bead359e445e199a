package lang

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/schema"
)

func TestValue(t *testing.T) {
	type sample struct {
		testReply
		Severity schema.Severity `json:"severity,omitempty"`
		Count    int64           `json:"count"`
		Cost     *float64        `json:"cost"`
		Names    []string        `json:"names"`
		Extra    map[string]any  `json:"extra"`
		Hidden   string          `json:"-"`
	}
	assert.Equal(t, map[string]any{
		"role": "a", "text": "", "severity": "low", "count": 2, "cost": nil, "names": []any{},
		"extra": map[string]any{"list": []any{1}},
	}, Value(&sample{testReply: testReply{Role: "a"}, Severity: schema.Low, Count: 2, Extra: map[string]any{"list": []int{1}}}))
}

func TestZeroIsTheValueOfAnEmptyStruct(t *testing.T) {
	assert.Equal(t, Value(testVars{}), Zero(scope))
}

func TestFill(t *testing.T) {
	given := map[string]any{"replies": []any{map[string]any{"role": "a"}}, "text": nil}
	assert.Equal(t, Value(testStep{Replies: []testReply{{Role: "a"}}}), Fill(schema.TypeOf[testStep](), given))
	assert.Equal(t, map[string]any{"replies": []any{map[string]any{"role": "a"}}, "text": nil}, given)
}

func TestFillRestoresWhatJSONChanged(t *testing.T) {
	stored, err := json.Marshal(sampleVars())
	require.NoError(t, err)
	var read any
	require.NoError(t, json.Unmarshal(stored, &read))
	assert.Equal(t, Value(sampleVars()), Fill(scope, read))
}
