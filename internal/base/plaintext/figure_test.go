package plaintext

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSeconds(t *testing.T) {
	for seconds, want := range map[float64]string{0.44: "0.4s", 9.96: "10s", 59.6: "1m00s", 185: "3m05s", 3720: "1h02m"} {
		assert.Equal(t, want, Seconds(seconds))
	}
}

func TestTokens(t *testing.T) {
	for n, want := range map[int]string{950: "950", 12_340: "12.3k", 999_999: "1.0M"} {
		assert.Equal(t, want, Tokens(n))
	}
}

func TestCostIsZeroOnlyWhenFree(t *testing.T) {
	assert.Equal(t, "unknown", Cost(nil))
	for dollars, want := range map[float64]string{0: "$0.00", 0.000001: "$0.0001", 0.0042: "$0.0042", 1.239: "$1.24"} {
		assert.Equal(t, want, Cost(&dollars))
	}
}
