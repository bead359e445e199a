package yamlfile

import (
	"flag"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestEncodeKeepsEveryText(t *testing.T) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		require.NoError(t, flag.Set("rapid.seed", "1"))
	}
	pieces := rapid.SampledFrom([]string{
		" ", "\n", "\t", "\r", "a", "é", "😀", "#", ":", "-", "!", "?", ",", "{{", "]", "'", `"`, `\`, "<<", "~", "1", "true", "null",
		"2026-01-02", "---", "|", "\u0085", "\u2028", "\ufeff", "\x00", "\x1b", strings.Repeat("word ", 30),
	})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 0, 6).Draw(t, "pieces"), "")
		want := map[string]any{"k": text, "list": []any{text, 1}, "deep": []any{map[string]any{text: text}}}
		data, err := Encode(want)
		require.NoError(t, err)
		var got any
		require.Empty(t, Decode("f.yaml", data, &got), "%s", data)
		require.Equal(t, want, got, "%s", data)

		root, _ := Parse("f.yaml", string(data))
		data, err = Encode(root)
		require.NoError(t, err)
		require.Empty(t, Decode("f.yaml", data, &got), "%s", data)
		require.Equal(t, want, got, "%s", data)
	})
}

type note struct {
	Title  string   `yaml:"title"`
	Detail string   `yaml:"detail,omitempty"`
	Tags   []string `yaml:"tags,omitempty"`
}

func TestEncodeIsReadable(t *testing.T) {
	data, err := Encode(note{Title: "Why, though?", Detail: "one\ntwo\n", Tags: []string{"no"}})
	require.NoError(t, err)
	assert.Equal(t, "title: Why, though?\ndetail: |\n  one\n  two\ntags:\n  - \"no\"\n", string(data))

	_, err = Encode(struct {
		ID string `yaml:"id,required"`
	}{})
	assert.ErrorContains(t, err, "required")
}

func TestAppendItem(t *testing.T) {
	for before, after := range map[string]string{
		"":                           "notes:\n  - title: new\n",
		"# why\n":                    "# why\nnotes:\n  - title: new\n",
		"notes: [] # none yet\n":     "notes: # none yet\n  - title: new\n",
		"# why\nnotes:\n":            "# why\nnotes:\n  - title: new\n",
		"\ufeffversion: 1 # one\r\n": "version: 1 # one\nnotes:\n  - title: new\n",
		"notes:\n  # old\n  - title: a # mine\nversion: 1\n": "notes:\n  # old\n  - title: a # mine\n  - title: new\nversion: 1\n",
	} {
		got, err := AppendItem([]byte(before), "notes", note{Title: "new"})
		require.NoError(t, err, before)
		assert.Equal(t, after, string(got))
	}
	for _, broken := range []string{"notes: 3", "- a", "notes: [", "notes: []\n---\nother: 1", "null"} {
		_, err := AppendItem([]byte(broken), "notes", note{})
		assert.Error(t, err, broken)
	}
}

func TestAppendItemKeepsOtherValues(t *testing.T) {
	for _, text := range []string{"a: &a {b: 1}\nc:\n  <<: *a\n", "a: >\n  one\n    two\n  three\n", "a: {b: , c: 1}\n"} {
		data, err := AppendItem([]byte(text), "notes", note{})
		require.NoError(t, err)
		var before, after map[string]any
		require.Empty(t, Decode("f.yaml", []byte(text), &before))
		assert.Empty(t, Decode("f.yaml", data, &after))
		delete(after, "notes")
		assert.Equal(t, before, after)
		assert.NotContains(t, string(data), "!!")
	}
}
