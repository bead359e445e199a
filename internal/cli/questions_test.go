package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/schema"
)

func TestAQuestionIsAskedUntilItHasOneAnswer(t *testing.T) {
	question := schema.Question{Text: "What next?", Choices: []string{"retry", "revert", "stop"}, Default: "stop"}
	for typed, want := range map[string]struct {
		answer string
		asked  int
	}{
		"revert\n":      {"revert", 1},
		"2\n":           {"revert", 1},
		"  RET \r\n":    {"retry", 1},
		"\n":            {"stop", 1},
		"re\nrev\n":     {"revert", 2},
		"0\n4\nno\n1\n": {"retry", 4},
	} {
		_, stderr := withStreams(t, typed, func() {
			answer, err := askUser(t.Context(), question)
			require.NoError(t, err)
			assert.Equal(t, want.answer, answer, "%q", typed)
		})
		assert.Equal(t, "\nWhat next?\n"+strings.Repeat("retry / revert / stop [stop] > ", want.asked), stderr, "%q", typed)
	}
}

func TestTheEndOfInputIsNoConsent(t *testing.T) {
	for typed, want := range map[string]bool{"\n": true, "y\n": true, "n\n": false, "": false, "maybe\n": false} {
		withStreams(t, typed, func() {
			agreed, err := agree(t.Context(), "Send?", "yes")
			require.NoError(t, err)
			assert.Equal(t, want, agreed, "%q", typed)
		})
	}
}

func TestAQuestionCannotControlTheTerminal(t *testing.T) {
	_, stderr := withStreams(t, "1\n", func() {
		_, err := askUser(t.Context(), schema.Question{Text: "Go on?\x1b[2J", Choices: []string{"yes\x1b[2J"}})
		require.NoError(t, err)
	})
	assert.Contains(t, stderr, "Go on?")
	assert.NotContains(t, stderr, "\x1b")
}
