package script

import (
	"encoding/json"
	"errors"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/recipe/lang"
	"example.com/prr/internal/recipe/library"
	"example.com/prr/providers"
	"example.com/prr/runner"
	"example.com/prr/schema"
	"example.com/prr/steps"
)

var _ runner.Script = (*Script)(nil)

func parse(t *testing.T, text string) *Script {
	t.Helper()
	s, err := Parse("r.yaml", []byte(text))
	require.NoError(t, err)
	return s
}

func TestEveryKindOfFile(t *testing.T) {
	for _, file := range []string{
		"a/b: one",
		"replies: {a/b: [one]}",
		"version: 1\ncases: [{name: x, replies: {a/b: one}}, {name: y, replies: {a/b: two}}]",
		"x-shared: &reply one\na/b: *reply",
		"\uFEFFa/b: |-\r\n  one\r\n",
		`{"a/b": "one"}`,
	} {
		s := parse(t, file)
		reply, err := s.Reply("a", "b", 0, false)
		require.NoError(t, err, file)
		assert.Equal(t, "one", reply.Text, file)
		assert.Empty(t, s.Unused(), file)
		_, err = s.Reply("a", "b", 1, false)
		assert.ErrorIs(t, err, runner.ErrNoReply)
	}
}

func TestAMappingIsJSONUnlessProseIsWanted(t *testing.T) {
	s := parse(t, "a/b: [{text: Hi.}, {document: Hi.}, {text: Hi., fields: {n: 1, ok: true}}, 12]")
	for n, want := range [][2]string{
		{`{"text":"Hi."}`, "Hi."},
		{`{"document":"Hi."}`, "Hi."},
		{`{"fields":{"n":1,"ok":true},"text":"Hi."}`, `{"fields":{"n":1,"ok":true},"text":"Hi."}`},
		{"12", "12"},
	} {
		asJSON, _ := s.Reply("a", "b", n, false)
		asProse, _ := s.Reply("a", "b", n, true)
		assert.Equal(t, want, [2]string{asJSON.Text, asProse.Text})
	}
}

func TestFailures(t *testing.T) {
	for word, want := range map[string]providers.Failure{
		"timeout": providers.Timeout, "rate-limit": providers.RateLimit, "Rate limit": providers.RateLimit, "gremlins": "gremlins",
	} {
		_, err := parse(t, "a/b: {error: "+word+", message: why}").Reply("a", "b", 0, false)
		assert.Equal(t, &providers.Error{Failure: want, Detail: "why"}, err)
	}
}

func TestEveryResultCanBeScriptedInFull(t *testing.T) {
	for _, result := range []any{&runner.Decision{}, &runner.Exit{}, &runner.Change{}} {
		keys, err := json.Marshal(map[string]any{"a": lang.Value(result)})
		require.NoError(t, err)
		assert.NoError(t, parse(t, string(keys)).Result("a", "role", 0, result), reflect.TypeOf(result))
	}
}

func TestUnusedAndMentions(t *testing.T) {
	s := parse(t, "a/b: [one, two, three]\na/c: one\na/d: []")
	_, err := s.Reply("a", "b", 0, false)
	require.NoError(t, err)
	assert.EqualError(t, s.Unused(), "r.yaml:1:12: a/b has 3 replies, and only 1 went to a call\nr.yaml:2:1: a/c was never called, so its reply went unused")
	assert.True(t, s.Mentions("d"))
	assert.False(t, s.Mentions("a"))
}

func TestMistakes(t *testing.T) {
	recipe, err := library.Parse("recipe.yaml", `
version: 1
name: x
roles: {critic: {group: panel}}
steps:
  - {id: opening, dispatch: {to: panel}}
  - {id: go, ask: {question: Go, choices: [go, quit]}}
  - {id: loop, repeat: {max: 1, steps: [{id: vet, command: {argv: [vet]}}, {id: build, execute: {by: critic}}]}}
`)
	require.NoError(t, err)
	require.NoError(t, parse(t, "{opening/critic: a, go: quit, vet: {error: timeout}, build: a, build/critic: a}").Check(recipe, steps.All()))
	for file, want := range map[string]string{
		"- a":                       "r.yaml:1:1: replies must be",
		"opening/critic:":           "r.yaml:1:1: opening/critic has a reply with nothing in it",
		"opening/critic: [[a]]":     "r.yaml:1:18: a reply is a text or a mapping",
		"opening/critic: {error: }": `needs "error"`,
		"openin/critic: a":          `r.yaml:1:1: unknown step "openin"; did you mean "opening"? (choose from: opening, go, loop, vet, build)`,
		"opening/panel: a":          `unknown role "panel" (choose from: critic)`,
		"opening/: a":               `unknown role ""`,
		"opening: a":                "write opening/ROLE",
		"vet/critic: a":             "use the key vet alone",
		"vet: {exit-code: 1}":       `r.yaml:1:7: unknown key "exit-code"; did you mean "exit_code"?`,
		"vet: {exit_code: many}":    "must be a whole number",
		"build: {dif: x}":           `did you mean "diff"?`,
		"go: [go, qiut]":            `r.yaml:1:10: unknown choice "qiut"; did you mean "quit"?`,
	} {
		s, err := Parse("r.yaml", []byte(file))
		if err == nil {
			err = s.Check(recipe, steps.All())
		}
		problems, _ := errors.AsType[schema.Problems](err)
		require.Len(t, problems, 1, file)
		assert.ErrorContains(t, problems, want)
		assert.Equal(t, file, problems[0].Source)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("a/b: [one, {error: timeout}, {findings: [{line: 1}]}]")
	f.Add("cases: [{replies: {a/b: {x: .nan}}}]")
	f.Fuzz(func(t *testing.T, file string) {
		s, err := Parse("r.yaml", []byte(file))
		if _, positioned := errors.AsType[schema.Problems](err); err != nil {
			require.True(t, positioned)
			return
		}
		for _, p := range s.parts {
			for _, l := range p.lines {
				assert.True(t, l.failure != nil || l.text == l.node.Value || json.Valid([]byte(l.text)))
			}
		}
	})
}
