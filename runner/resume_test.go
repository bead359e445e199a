package runner_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/providers"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

func TestARunResumesFromAnyCall(t *testing.T) {
	const recipe = cast + `
  - id: loop
    repeat:
      max: 2
      steps:
        - {id: opening, dispatch: {to: panel, reply: findings}}
        - {id: exam, cross-exam: {of: opening, rounds: 2}}
        - {id: ruling, judge: {of: exam, by: chair}}
limits: {parallel: 1}`
	script := replies{"opening": {raises("high A")}, "exam/bob/challenge": {responds("F1 challenge", "F3 challenge")}, "ruling": {responds("F3 uphold")}}
	whole := run{Recipe: recipe, Model: &model{Replies: script}}.Finished(t)
	require.Len(t, whole.Calls, 12)
	for done := range whole.Calls {
		h, begun := runner.Session{Journal: &journal{}}, atomic.Int32{}
		ctx, interrupt := context.WithCancel(t.Context())
		m := &model{Replies: script, Answer: func(ctx context.Context, _ providers.Request) (string, error) {
			if int(begun.Add(1)) > done {
				interrupt()
			}
			return "", ctx.Err()
		}}
		first := run{Recipe: recipe, Model: m}.Prepare(t).Run(ctx, h)
		interrupt()
		assert.Equal(t, schema.Interrupted, first.Outcome)
		assert.False(t, first.Degraded)

		m = &model{Replies: script}
		resumed := run{Recipe: recipe, Model: m, Session: h}.Finished(t)
		assert.Equal(t, whole.Findings, resumed.Findings)
		assert.Equal(t, whole.Usage, resumed.Usage)
		assert.Len(t, m.Requests(""), len(whole.Calls)-done, "nothing is paid for twice")
	}
}

func TestALostRoleIsTriedAgainOnlyWhereItDoomedTheRun(t *testing.T) {
	const question = ruling + "  - {id: go, ask: {question: Go, choices: [go]}}\n"
	for recipe, triedAgain := range map[string]bool{
		question: false, question + gate: true, strings.Replace(question, "to: panel", "to: panel, quorum: all", 1): true,
	} {
		h := runner.Session{Journal: &journal{}}
		first := run{Recipe: recipe, Session: h, Model: &model{Replies: replies{"opening/bob": {down}}}}.Result(t)
		require.False(t, first.Outcome.Finished())

		for range 2 {
			m := &model{Replies: replies{"opening/bob": {raises("low Late")}}}
			resumed := run{Recipe: recipe, Session: h, Model: m, Options: runner.Options{Answers: map[string][]string{"go": {"go"}}}}.Finished(t)
			assert.Equal(t, !triedAgain, resumed.Degraded)
			assert.Equal(t, triedAgain, len(resumed.Findings) == 1)
			assert.Empty(t, m.Requests("opening/ann"))
		}
	}
}

func TestAToleratedLossDoesNotKeepOtherCallsOfItsStepFromBeingTriedAgain(t *testing.T) {
	const recipe = opening + "  - {id: second, dispatch: {to: panel, quorum: 1, prompt: 'There are {{ len .findings }}.'}}\n" + gate
	h := runner.Session{Journal: &journal{}}
	first := run{Recipe: recipe, Session: h, Model: &model{Replies: replies{"opening/bob": {down}, "second/bob": {down}}}}.Result(t)
	require.False(t, first.Outcome.Finished())

	outage := run{Recipe: recipe, Session: h, Model: &model{Replies: replies{"opening/bob": {raises("low Late")}, "second": {down}}}}.Result(t)
	require.Contains(t, outage.Reason, "quorum")

	m := &model{}
	assert.False(t, run{Recipe: recipe, Session: h, Model: m}.Finished(t).Degraded)
	assert.Len(t, m.Requests(""), 2)
}

func TestACommandThatWasUnderWayIsNotRunAgainUnasked(t *testing.T) {
	dir := t.TempDir()
	log := func() string {
		data, _ := os.ReadFile(filepath.Join(dir, "log"))
		return string(data)
	}
	r := run{
		Recipe:  "steps: [{id: c, command: {argv: [sh, -c, 'test -f log && pause=0; printf x >> log; sleep ${pause:-60}']}}]",
		Options: runner.Options{Dir: dir, Yes: true}, Session: runner.Session{Journal: &journal{}},
	}
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		defer interrupt()
		assert.Eventually(t, func() bool { return log() == "x" }, time.Minute, time.Millisecond)
	}()
	first := r.Prepare(t).Run(ctx, r.Session)
	require.Equal(t, schema.Interrupted, first.Outcome)

	assert.Equal(t, schema.Paused, r.Result(t).Outcome)
	assert.Equal(t, "x", log())

	r.Session.Ask = func(context.Context, schema.Question) (string, error) { return "rerun", nil }
	r.Finished(t)
	r.Finished(t)
	assert.Equal(t, "xx", log())
}

func TestARunThatCannotBeSavedIsIncomplete(t *testing.T) {
	m := &model{Replies: replies{"opening": {raises("low A")}}}
	result := run{Recipe: ruling, Model: m, Session: runner.Session{Journal: &journal{err: errors.New("disk full")}}}.Result(t)
	assert.Equal(t, schema.Incomplete, result.Outcome)
	assert.Contains(t, result.Reason, "disk full")
	assert.Empty(t, m.Requests("ruling"))
}
