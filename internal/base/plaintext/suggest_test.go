package plaintext

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNearest(t *testing.T) {
	choices := []string{"to", "judge", "max-chars", "opening"}
	for word, want := range map[string]string{
		"jugde": "judge", "JUDGE": "judge", "max_chars": "max-chars", "opnening": "opening",
		"by": "", "attacker": "", "": "", strings.Repeat("judge", 100): "",
	} {
		assert.Equal(t, want, Nearest(word, choices), word)
	}
}

func TestUnknown(t *testing.T) {
	assert.Equal(t, `unknown role "jugde"; did you mean "judge"? (choose from: attacker, judge)`, Unknown("role", "jugde", []string{"attacker", "judge"}))
	assert.Equal(t, `unknown role "a\n"; there are none here`, Unknown("role", "a\n", nil))
	assert.True(t, strings.HasSuffix(Unknown("step", "x", slices.Repeat([]string{"step"}, maxListed+2)), "step and 2 more)"))
}
