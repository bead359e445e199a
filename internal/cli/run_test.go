package cli

import (
	"encoding/json"
	"fmt"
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

func TestARunThatCannotFitItsCallLimitSaysSoFirst(t *testing.T) {
	s := newSession(t)
	const warning = "cannot fit its limit of 2 calls: it needs at least 4"
	writeFile(t, "r.yaml", `{version: 1, name: r, roles: {a: {group: all}, b: {group: all}}, limits: {calls: 2},
  steps: [{id: one, dispatch: {to: all}}, {id: two, dispatch: {to: all}}]}`)
	stdout, _, _, called := s.prr(t, "run", "r.yaml", "A plan.", "--dry-run")
	assert.Contains(t, stdout, warning)
	assert.False(t, called)

	_, stderr, code, _ := s.prr(t, "run", "r.yaml", "A plan.")
	assert.Equal(t, exitIncomplete, code)
	assert.Regexp(t, "(?s)"+warning+".*one: started", stderr)
	_, stderr, code, _ = s.prr(t, "resume")
	assert.Equal(t, exitPassed, code)
	assert.NotContains(t, stderr, "cannot fit")
}

func TestNestedLoops(t *testing.T) {
	s := newSession(t)
	write := func(depth, passes int, roles, step string) {
		for i := range depth {
			step = fmt.Sprintf("{id: loop%d, repeat: {max: %d, steps: [%s]}}", i, passes, step)
		}
		writeFile(t, "r.yaml", "{version: 1, name: r, "+roles+"steps: ["+step+"]}")
	}
	write(11, 64, "roles: {a: {}}, ", "{id: one, dispatch: {to: a}}")
	stdout, stderr, _, _ := s.prr(t, "run", "r.yaml", "A plan.", "--dry-run")
	assert.Contains(t, stdout, "At most 500 calls (at least 500)", stderr)
	assert.Contains(t, stdout, "cannot fit its limit")

	write(4, 100, "", "{id: one, let: {values: {n: '1'}}}")
	stdout, stderr, code, _ := s.prr(t, "run", "r.yaml", "A plan.")
	assert.Equal(t, exitIncomplete, code, stderr)
	assert.Contains(t, stdout, "limit of 100000 steps")
}

func TestRefineKeepsAPersonaUnlessItCannotBeRendered(t *testing.T) {
	s := newSession(t)
	writeFile(t, "r.yaml", `{version: 1, name: r, steps: [{id: zero, let: {values: {n: '1'}}}, {id: one, dispatch: {to: [a, b]}}],
  roles: {a: {persona: "Check user.roles and job.steps on {{ .roles.a.provider }}."}, b: {persona: "Ran: {{ .steps.zero.ran }}"}}}`)
	_, stderr, code, _ := s.prr(t, "run", "r.yaml", "A plan.")
	require.Equal(t, exitPassed, code, stderr)
	_, stderr, code, _ = s.prr(t, "refine", "last", "Why?")
	require.Equal(t, exitPassed, code, stderr)
	assert.Contains(t, readFile(t, filepath.Join(s.work, "prompts/follow_up.a")), "Check user.roles and job.steps on alpha.")
	assert.Contains(t, stderr, "b answers without its persona")
}
