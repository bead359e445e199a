//go:build unix

package policy

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPipedConfigHoldsForEveryUse(t *testing.T) {
	for _, judge := range []string{"claude", "codex"} {
		out, in, err := os.Pipe()
		require.NoError(t, err)
		t.Cleanup(func() { _ = out.Close() })
		must(fmt.Fprintf(in, "roles: {judge: %s}", judge))
		require.NoError(t, in.Close())
		for range 2 {
			assert.Equal(t, judge, must(NamedConfig(fmt.Sprintf("/dev/fd/%d", out.Fd()))).Roles["judge"])
		}
	}
}
