package cli

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/schema"
)

// Every reply in this file is scripted.

func TestAnUnknownCommandIsNotPaidForAsAReview(t *testing.T) {
	s := newSession(t)
	writeFile(t, "PLAN.md", "A plan.")
	for line, want := range map[string]int{
		"compare 1 2": exitUsage, "export last json": exitUsage, "delete bn3k7q2x0a now": exitUsage, "cache clear": exitUsage,
		"should we shard": exitPassed, "summarize PLAN.md": exitPassed, "review compare 1 2": exitPassed,
	} {
		_, stderr, code, called := s.prr(t, strings.Fields(line)...)
		assert.Equal(t, want, code, "%s: %s", line, stderr)
		assert.Equal(t, want == exitPassed, called, line)
	}
}

func TestARunThatCannotBeSavedStillGivesAResult(t *testing.T) {
	s := newSession(t)
	// A file in the folder's place stops root too, as a read-only folder would not.
	writeFile(t, filepath.Join(s.work, ".local/state"), "")
	writeFile(t, "earlier.json", `{"outcome": "passed"}`)
	stdout, stderr, code, called := s.prr(t, "code", "A plan.", "--format", "json", "--verbose")
	assert.Equal(t, exitIncomplete, code)
	assert.False(t, called)
	assert.Contains(t, stderr, "--no-save")
	s.prr(t, "code", "A plan.", "--output", "earlier.json")
	for _, text := range []string{stdout, readFile(t, "earlier.json")} {
		var result schema.Result
		require.NoError(t, json.Unmarshal([]byte(text), &result))
		assert.Equal(t, schema.Incomplete, result.Outcome)
		assert.Contains(t, result.Reason, "could not be saved")
	}
	for _, format := range formatNames {
		stdout, _, code, _ := s.prr(t, "code", "A plan.", "--format", format)
		assert.Equal(t, exitIncomplete, code)
		assert.Contains(t, stdout, "could not be saved", format)
	}
}
