package field

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/schema"
)

func declare(t *testing.T, keys string) schema.Field {
	t.Helper()
	var file struct {
		Fields []schema.Field `yaml:"fields"`
	}
	require.Empty(t, yamlfile.Decode("f.yaml", []byte("fields: {top_risk: {"+keys+"}}"), &file))
	return file.Fields[0]
}

func TestRead(t *testing.T) {
	for _, c := range []struct {
		keys        string
		given, want any
	}{
		{"type: int", " 3 ", 3},
		{"type: int, min: 3, max: 3", 3.0, 3},
		{"type: int, enum: [1, 2]", "2", 2},
		{"type: number", 3, 3.0},
		{"type: bool", "False", false},
		{"type: bool", "yes", true},
		{"", 12.0, "12"},
		{"max: 2", "éé", "éé"},
		{"enum: [GO, NO-GO]", "**no_go**.", "NO-GO"},
		{"enum: [a, A]", "A", "A"},
		{`enum: [a], default: ""`, "", ""},
		{"type: list", "one", []any{"one"}},
		{"type: list", "", []any{}},
		{"type: list, enum: [a, b]", []any{"B"}, []any{"b"}},
	} {
		got, err := Read(declare(t, c.keys), c.given)
		require.NoError(t, err, c.keys)
		assert.Equal(t, c.want, got, c.keys)
	}
}

func TestReadRefuses(t *testing.T) {
	for _, c := range []struct {
		keys  string
		given any
		want  string
	}{
		{"type: int, min: 1, max: 4", 5, `must be a whole number from 1 to 4, not "5"`},
		{"type: int", 1.5, `must be a whole number, not "1.5"`},
		{"type: int", "1e30", `must be a whole number, not "1e30"`},
		{"type: number", "NaN", `must be a number, not "NaN"`},
		{"type: number, enum: [1, 2]", 3, `must be one of 1, 2, not "3"`},
		{"type: bool", "maybe", `must be true or false, not "maybe"`},
		{"enum: [GO, NO-GO]", "not GO", `must be one of GO, NO-GO, not "not GO"`},
		{"pattern: '^v[0-9]$'", "v12", `must be a string matching ^v[0-9]$, not "v12"`},
		{"min: 2", "a", `must be a string of at least 2 characters, not "a"`},
		{"", []any{"a"}, "must be a string"},
		{"type: list, max: 1", []any{"a", "b"}, "must be a list of strings of at most 1 items, but has 2"},
		{"type: list", []any{map[string]any{}}, "must be a list of strings"},
	} {
		_, err := Read(declare(t, c.keys), c.given)
		assert.EqualError(t, err, c.want)
	}
}

func TestCheck(t *testing.T) {
	for keys, want := range map[string]string{
		"pattern: '('":                    "not a regular expression",
		"type: int, pattern: a":           "only a string or a list",
		"type: bool, max: 1":              "a bool cannot",
		"min: 2, max: 1":                  "min 2 is greater than max 1",
		"type: int, enum: [1, two]":       `"two" is not`,
		"type: int, max: 4, default: 5":   "the default must be",
		"enum: [a, b], default: c":        "the default must be one of a, b",
		"type: list, min: 1, default: []": "the default must be",
	} {
		assert.ErrorContains(t, Check(declare(t, keys)), want)
	}
	assert.Empty(t, Check(declare(t, `enum: [a], default: ""`)))
}

func TestTheLeastValueFitsItsField(t *testing.T) {
	for _, keys := range []string{
		"", "min: 3", "enum: [a, b]", "type: bool", "type: int, min: 1.5", "type: int, max: -2", "type: int, max: -1.5", "type: int, enum: [3, 4]",
		"type: number, min: 0.25, max: 0.5", "type: list", "type: list, min: 2, enum: [a]", "type: int, default: 7",
		`pattern: '^T-\d+$'`, `pattern: '^T-\d+$', min: 6`, `pattern: '^(GO|NO-GO)$'`, `pattern: '\S'`, `pattern: 'a', min: 4`, `pattern: '^[^a-z]{2,5}x?$', min: 4`,
		`pattern: '(?i)^https?://.+'`, `pattern: '^(\w+\.)*\w+$', min: 3`, `type: list, min: 2, pattern: '^[0-9a-f]{7}$'`,
	} {
		f := declare(t, keys)
		_, err := Read(f, Least(f))
		assert.NoError(t, err, keys)
	}
}

func TestDefaultTitleAndType(t *testing.T) {
	f := declare(t, "enum: [a, b]")
	_, err := Default(f)
	assert.EqualError(t, err, "is required: give one of a, b")
	assert.Equal(t, "Top risk", Title(f))
	assert.Equal(t, "Worst", Title(declare(t, "title: Worst")))
	member, _ := Object([]schema.Field{f}).Member("top_risk")
	assert.Equal(t, schema.Type{Kind: schema.KindString, Enum: []string{"", "a", "b"}}, member)
}

func TestADefaultKeepsItsSpelling(t *testing.T) {
	for keys, want := range map[string]any{
		"default: 1.20": "1.20", "enum: [1.0, 2.0], default: 1.0": "1.0", "type: list, default: [007]": []any{"007"}, "type: int, default: 0x10": 16,
	} {
		got, err := Default(declare(t, keys))
		assert.NoError(t, err, keys)
		assert.Equal(t, want, got, keys)
	}
}

func TestAChoiceThatThePatternRefusesDrawsAWarning(t *testing.T) {
	problems := Check(declare(t, "enum: [GO, NO-GO], pattern: '^[A-Z]+$'"))
	assert.Contains(t, problems.Error(), "NO-GO")
	assert.NoError(t, problems.Err())
}
