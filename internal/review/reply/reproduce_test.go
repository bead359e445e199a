package reply

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/schema"
)

func TestAReproductionIsReadByteForByte(t *testing.T) {
	form := Form{Kind: Reproduce}
	got, err := form.Read("Here it is.\n```json\n"+`{"tests": [{"path": "./a/b_test.py", "content": "\nassert f() == {\"severity\": \"high\"}\n"}],
		"fix": [{"path": "b.py", "old": "\tx = 1\n", "new": ""}]}`+"\n```", "")
	require.NoError(t, err)
	assert.Equal(t, []schema.TestFile{{Path: "a/b_test.py", Content: "\nassert f() == {\"severity\": \"high\"}\n"}}, got.Tests)
	assert.Equal(t, []schema.FixEdit{{Path: "b.py", Old: "\tx = 1\n"}}, got.Fix)

	for _, declined := range []string{form.Blank(), `{"tests": [], "fix": [], "reason": "It needs a bank."}`} {
		got, err = form.Read(declined, "")
		require.NoError(t, err)
		assert.Empty(t, got.Tests)
	}
}

func TestAReproductionIsNeverGuessedAt(t *testing.T) {
	for text, want := range map[string]string{
		`I cannot.`:       `no JSON object with "tests"`,
		`{"tests": null}`: `"tests" is null`,
		`{"tests": {"path": "a", "content": "b"}}`:                      "must be a list",
		`{"tests": [{"path": "a", "content": ["b"]}]}`:                  `needs "content", as one string`,
		`{"tests": [], "fix": [{"path": "a", "old": "b"}]}`:             `needs "new"`,
		`{"tests": [{"path": "a", "content": "b", "argv": "rm -r ."}]}`: `has the key "argv"`,
		`{"tests": [{"path": "a", "content": "b"}], "fix": [{"path":`:   "cut off",
	} {
		_, err := Form{Kind: Reproduce}.Read(text, "")
		assert.ErrorContains(t, err, want, text)
	}
}
