package runner

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/policy/secret"
	"example.com/prr/schema"
)

func TestLiveOutputHidesASecretNamedOnAnEarlierLine(t *testing.T) {
	const value = "9f86d081884c7d65" + "9a2feaa0c55ad015"
	text := strings.Repeat("thinking\n", 10) + "secret:\n  " + value + "\ncurl \\\n" + strings.Repeat("  -v \\\n", 9) + "  -u admin:" + value[:9] + "\ndone"
	var printed strings.Builder
	r := &run{}
	r.screen = secret.New(nil)
	r.session.Observe = func(event schema.Event) { printed.WriteString(event.Text) }
	live := &liveLines{run: r}
	for line := range strings.Lines(text) {
		_, err := io.WriteString(live, line)
		require.NoError(t, err)
	}
	live.flush()
	assert.Equal(t, secret.New(nil).Text(text), printed.String())
	assert.NotContains(t, printed.String(), value)
}

func TestNoTestRunsInAWorkspaceThatCommandsAreKeptFrom(t *testing.T) {
	r := &run{session: Session{NoCommands: assert.AnError}}
	r.result.Workspace = &schema.Workspace{}
	_, err := r.benchFor(t.Context(), TestPolicy{})
	assert.ErrorIs(t, err, assert.AnError)
}

func TestAScriptedEditCanUndoAnEarlierOne(t *testing.T) {
	const kept = "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-a\n+b\n"
	edits := scriptedEdits{present: map[string]bool{}}
	edits.note(&Change{Diff: kept + "--- /dev/null\n+++ b/tmp.py\n@@ -0,0 +1 @@\n+a\n"})
	edits.note(&Change{Diff: kept})
	assert.Equal(t, map[string]bool{"a.py": true}, edits.present)
}
