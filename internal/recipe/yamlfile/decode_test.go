package yamlfile

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"example.com/prr/schema"
)

type shared struct {
	Title string `yaml:"title"`
}

// sample has a key of every shape.
type sample struct {
	shared
	Version int                 `yaml:"version" min:"1" max:"1"`
	Count   int                 `yaml:"count" min:"1" max:"9" default:"3" doc:"How many."`
	Ratio   *float64            `yaml:"ratio"`
	On      bool                `yaml:"on"`
	Wait    time.Duration       `yaml:"wait"`
	Keep    string              `yaml:"keep" enum:"head,tail" default:"head"`
	If      schema.Cond         `yaml:"if"`
	Rounds  schema.Int          `yaml:"rounds" max:"4" default:"2"`
	Prompt  schema.Text         `yaml:"prompt"`
	Argv    []schema.Text       `yaml:"argv"`
	Assert  []schema.Cond       `yaml:"assert"`
	To      schema.Names        `yaml:"to"`
	Subject schema.SubjectRules `yaml:"subject"`
	Roles   []schema.Role       `yaml:"roles"`
	Outputs []schema.Output     `yaml:"outputs"`
	Gate    []schema.Rule       `yaml:"gate"`
	Steps   []schema.Step       `yaml:"steps"`
	Files   map[string]string   `yaml:"files"`
	Extra   any                 `yaml:"extra"`
}

func decodeSample(t *testing.T, text string) sample {
	t.Helper()
	var s sample
	require.Empty(t, Decode("f.yaml", []byte(text), &s))
	return s
}

func at(line, column int) schema.Pos { return schema.Pos{File: "f.yaml", Line: line, Column: column} }

func TestDecodeReadsEveryShape(t *testing.T) {
	s := decodeSample(t, `title: 4.10
ratio: 2
on: True
wait: 1h30m
if: TRUE
rounds: inputs.rounds - 1
prompt: &p "Fix it"
argv: [sleep, 1.50, true, *p]
to: judge
roles: {x-base: 1, b: , a: {access: web}}
outputs: {total: len(findings)}
files: {x-ray.go: text}
extra: {n: 010, f: 1.5, s: "1", day: 2026-01-02, none: ~, list: [true, yes]}
`)
	assert.Equal(t, "4.10", s.Title)
	assert.Equal(t, new(2.0), s.Ratio)
	assert.True(t, s.On)
	assert.Equal(t, 90*time.Minute, s.Wait)
	assert.Equal(t, schema.Cond{Source: "true", Pos: at(5, 5)}, s.If)
	assert.Equal(t, "inputs.rounds - 1", s.Rounds.Source)
	assert.Equal(t, []schema.Text{
		{Source: "sleep", Pos: at(8, 8)}, {Source: "1.50", Pos: at(8, 15)}, {Source: "true", Pos: at(8, 21)}, {Source: "Fix it", Pos: at(7, 12)},
	}, s.Argv)
	assert.Equal(t, schema.Names{{Value: "judge", Pos: at(9, 5)}}, s.To)
	assert.Equal(t, []schema.Role{
		{Name: schema.Name{Value: "b", Pos: at(10, 20)}, Access: schema.AccessRead},
		{Name: schema.Name{Value: "a", Pos: at(10, 25)}, Access: schema.AccessWeb},
	}, s.Roles)
	assert.Equal(t, "len(findings)", s.Outputs[0].Value.Source)
	assert.Equal(t, map[string]string{"x-ray.go": "text"}, s.Files)
	assert.Equal(t, map[string]any{"n": 10, "f": 1.5, "s": "1", "day": "2026-01-02", "none": nil, "list": []any{true, "yes"}}, s.Extra)
}

func TestDefaults(t *testing.T) {
	for _, text := range []string{"", "# only a comment\n", "subject:\ncount: null\n", "subject: {}"} {
		s := decodeSample(t, text)
		assert.Equal(t, 3, s.Count)
		assert.Equal(t, "2", s.Rounds.Source)
		assert.Equal(t, schema.SubjectRules{Unread: "text", CommitMessages: true, HouseRules: true, Attach: true, Default: []string{"staged", "working", "branch", "commit"}}, s.Subject)
		assert.Nil(t, s.Ratio)
		assert.Nil(t, s.To)
	}
	s := decodeSample(t, "subject: {default: [], attach: false}\nto: []\nextra: []")
	assert.Equal(t, schema.SubjectRules{Unread: "text", CommitMessages: true, HouseRules: true, Default: []string{}}, s.Subject)
	assert.Equal(t, schema.Names{}, s.To)
	assert.Equal(t, []any{}, s.Extra)
}

func TestMergeKeys(t *testing.T) {
	s := decodeSample(t, `x-a: &a {title: A, effort: low}
x-b: &b {title: B, effort: high, optional: true}
roles:
  one: {title: Own, <<: [*a, *b]}
`)
	assert.Equal(t, "Own", s.Roles[0].Title)
	assert.Equal(t, "low", s.Roles[0].Effort)
	assert.True(t, s.Roles[0].Optional)
}

func TestFilesAsTheyAreSaved(t *testing.T) {
	clean := "title: é\nprompt: |\n  one\n  two\nif: a > 1\n"
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	require.NoError(t, err)
	for _, text := range []string{"\ufeff" + clean, crlf, utf16, strings.Replace(clean, "1\n", "1 \t\n", 1), clean + "---\n"} {
		assert.Equal(t, decodeSample(t, clean), decodeSample(t, text))
	}
}

func TestStepsAreDecodedLater(t *testing.T) {
	s := decodeSample(t, `steps:
  - id: loop
    x-note: free
    repeat:
      steps: [{id: inner, stop: }]
      mxa: 2
    other: 1
`)
	require.Equal(t, []string{"repeat", "other"}, s.Steps[0].Kinds.Strings())
	var repeat struct {
		Steps []schema.Step `yaml:"steps"`
		Max   schema.Int    `yaml:"max,required"`
		Until schema.Cond   `yaml:"until,required"`
	}
	problems := s.Steps[0].Decode("repeat", &repeat)
	assert.EqualError(t, problems, `f.yaml:4:5: "repeat" needs "until"
f.yaml:6:7: unknown key "mxa"; did you mean "max"? (choose from: steps, max, until)`)
	assert.Equal(t, "      mxa: 2", problems[1].Source)

	var stop struct {
		Fail schema.Cond `yaml:"fail" default:"false"`
	}
	assert.Empty(t, repeat.Steps[0].Decode("stop", &stop))
	assert.Equal(t, "false", stop.Fail.Source)
}

func TestKeys(t *testing.T) {
	keys := Keys(reflect.TypeFor[*sample]())
	assert.Equal(t, "title", keys[0].Name)
	count := keys[2]
	assert.Equal(t, []any{"count", "How many.", "3", "whole number", 9.0}, []any{count.Name, count.Doc, count.Default, count.Type, *count.Max})
	assert.Equal(t, "list of texts", keys[10].Type)
}

func FuzzDecode(f *testing.F) {
	for _, c := range mistakes {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var s sample
		problems := Decode("f.yaml", []byte(text), &s)
		Format(problems)
		for _, p := range problems {
			require.NotEmpty(t, p.Message)
		}
		for _, step := range s.Steps {
			for _, kind := range step.Kinds {
				Format(step.Decode(kind.Value, new(sample)))
			}
		}
		Locate(map[string]string{"f.yaml": text}, schema.Expr(s.Prompt), len(s.Prompt.Source)/2)
	})
}
