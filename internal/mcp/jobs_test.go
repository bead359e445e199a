//go:build unix

package mcp

import (
	"context"
	"os"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/app"
	"example.com/prr/internal/store"
	"example.com/prr/schema"
)

// heldFollowUp starts a review, and a follow-up that waits to be released.
func heldFollowUp(t *testing.T) (*world, *client, *store.Run) {
	w := newWorld(t)
	c := w.connect(app.Caller{})
	c.call("run_review", review(nil))
	w.hold("follow_up")
	c.call("refine_run", args{"run": "last", "question": "Why?", "wait_seconds": 0})
	w.held()
	stored, err := w.project().Find("last")
	require.NoError(t, err)
	return w, c, stored.Stored
}

// resumeElsewhere leaves a run as it is while another process works on it.
func resumeElsewhere(t *testing.T, run *store.Run) {
	require.NoError(t, run.Lock())
	t.Cleanup(func() { run.Close() })
	require.NoError(t, run.Reopen())
}

func TestAFollowUpOutlastsItsRun(t *testing.T) {
	for tool, want := range map[string]string{"get_run": "has the answers", "stop_run": "NOT answered"} {
		w, c, run := heldFollowUp(t)
		runs, err := w.project().Store()
		require.NoError(t, err)
		require.NoError(t, os.RemoveAll(runs.Dir()))
		if tool == "get_run" {
			w.release("follow_up")
		}
		assert.Contains(t, c.call(tool, args{"run": run.ID}).Next, want)
	}
}

func TestAFollowUpOfARunThatIsResumedElsewhere(t *testing.T) {
	for tool, want := range map[string]string{"get_run": "has the answers", "stop_run": "NOT answered"} {
		w, c, run := heldFollowUp(t)
		resumeElsewhere(t, run)
		if tool == "get_run" {
			w.release("follow_up")
		}
		result := c.call(tool, args{"run": run.ID})
		assert.Equal(t, outcomeRunning, result.Outcome)
		assert.Contains(t, result.Next, want)
	}
}

func TestAnswersThatWereNotStoredAreKept(t *testing.T) {
	js := newJobs(t.Context())
	defer js.close()
	finish := func(followUp bool, result runResult) *job {
		j, err := js.start(task{run: "a", followUp: followUp, work: func(context.Context, app.UI) (runResult, error) { return result, nil }})
		require.NoError(t, err)
		<-j.done
		return j
	}
	unstored := finish(true, runResult{unsaved: true})
	assert.Contains(t, finish(false, runResult{}).result.Next, "could not be stored")
	assert.Same(t, unstored, js.find("a"))
}

func TestACancelledCallKeepsTheNoteOfAnUnansweredQuestion(t *testing.T) {
	s := &server{jobs: newJobs(t.Context()), wait: longEnough}
	defer s.jobs.close()
	failed, err := s.jobs.start(task{run: "a", followUp: true, work: func(context.Context, app.UI) (runResult, error) { return runResult{failure: true}, nil }})
	require.NoError(t, err)
	<-failed.done
	ctx, cancel := context.WithCancel(t.Context())
	_, err = s.launch(ctx, &sdk.CallToolRequest{Params: &sdk.CallToolParamsRaw{}}, waitOption{}, task{run: "a", work: func(ctx context.Context, _ app.UI) (runResult, error) {
		cancel()
		<-ctx.Done()
		return runResult{Outcome: schema.Interrupted}, nil
	}})
	require.ErrorIs(t, err, context.Canceled)
	require.NotNil(t, s.jobs.find("a"))
	assert.True(t, s.jobs.find("a").result.missed)
}
