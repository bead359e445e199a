package yamlfile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/prr/schema"
)

func TestLocateInEveryStyle(t *testing.T) {
	for _, text := range []string{
		"prompt: one é HERE",
		"prompt: one\n  two\n\n  HERE three",
		"prompt: 'it''s\n  ''HERE'",
		`prompt: "a\n\t\"\\ \x41\u00e9\U0001F600\_ \` + "\n  b HERE\"",
		"prompt: | # a comment\n  one\n    # two\n\n  HERE\n",
		"prompt: >-\n\n  one\n  two\n\n    three HERE\n",
		"prompt: |2+\n     HERE\n",
		"x-p: &p !!str |\n  HERE\nprompt: *p",
		"prompt:\n  &p\n  one HERE",
		"{title: 日本語, prompt: \"😀 HERE\"}",
	} {
		prompt := decodeSample(t, text).Prompt
		before, _, _ := strings.Cut(text, "HERE")
		lines := strings.Split(before, "\n")
		want := at(len(lines), len([]rune(lines[len(lines)-1]))+1)
		got := Locate(map[string]string{"f.yaml": text}, schema.Expr(prompt), strings.Index(prompt.Source, "HERE"))
		assert.Equal(t, want, got, text)
	}
}

func TestLocateAtTheEdges(t *testing.T) {
	files := map[string]string{"f.yaml": "if: 'a +'\n", "p.md": "'é\n  x"}
	s := decodeSample(t, files["f.yaml"])
	assert.Equal(t, at(1, 9), Locate(files, schema.Expr(s.If), 99), "past the end")
	assert.Equal(t, s.Rounds.Pos, Locate(files, schema.Expr(s.Rounds), 0), "a default")
	included := schema.Expr{Source: files["p.md"], Pos: schema.Pos{File: "p.md", Line: 1, Column: 1}}
	assert.Equal(t, "p.md:2:3", Locate(files, included, 6).String())
}

func TestFormat(t *testing.T) {
	files := map[string]string{"f.yaml": "of: revjew\n\t日本: \x1b[2Jbad, x\n" + strings.Repeat("a ", 200)}
	problems := Annotate(schema.Problems{
		{Pos: at(2, 10), Message: "second\x1b[2J\nline", Warning: true},
		{Pos: at(1, 5), Message: "first"},
		{Pos: at(1, 5), Message: "first"},
		{Pos: at(3, 391), Message: "far", Length: 3},
		{Pos: schema.Pos{File: "other.yaml"}, Message: "whole"},
	}, files)
	assert.Equal(t, `f.yaml:1:5: first
    1 | of: revjew
      |     ^^^^^^
f.yaml:2:10: warning: second line
    2 |     日本: bad, x
      |           ^^^
f.yaml:3:391: far
    3 | …a a a a a a a a a a a a a a a a a a a a a a a a a
      |                                          ^^^
other.yaml: whole
`, Format(problems))
}
