package mcp

import (
	"cmp"
	"context"
	"errors"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/prr/internal/store"
)

// pollInterval is how often a waiting call looks for progress, or at another process's run.
const pollInterval = 100 * time.Millisecond

type seconds float64

type waitOption struct {
	Wait *seconds `json:"wait_seconds,omitempty" jsonschema:"How long to wait for the end. Leave it out unless you know that your client waits longer."`
}

func (s *server) deadline(p waitOption) time.Time {
	if p.Wait == nil {
		return time.Now().Add(s.wait)
	}
	return time.Now().Add(time.Duration(float64(*p.Wait) * float64(time.Second)))
}

// launch starts a task and waits for it. A client's time-out looks just like its user's cancellation,
// so both stop the work: nothing is spent for a caller who was never told of it.
func (s *server) launch(ctx context.Context, call *sdk.CallToolRequest, p waitOption, t task) (runResult, error) {
	j, err := s.jobs.start(t)
	if err != nil {
		return runResult{}, err
	}
	result, err := s.await(ctx, call, p, j)
	if ctx.Err() != nil {
		if j.stop(); !j.result.heldOnlyHere() {
			s.jobs.forget(j)
		}
	}
	return result, err
}

// await passes on a job's progress until it ends or the wait is over.
func (s *server) await(ctx context.Context, call *sdk.CallToolRequest, p waitOption, j *job) (runResult, error) {
	deadline, sent := s.deadline(p), 0
	for {
		ended := j.ended()
		lines, total := j.since(sent)
		notify(ctx, call, lines, total)
		sent = total
		switch {
		case ctx.Err() != nil: // a result would reach nobody
			return runResult{}, ctx.Err()
		case ended:
			s.jobs.forget(j)
			return j.result, j.err
		// Until it has reported progress, it may yet be refused.
		case total > 0 && j.id() != "" && !time.Now().Before(deadline):
			recent, _ := j.since(total - shownLines)
			return running(j.id(), recent), nil
		}
		select {
		case <-ctx.Done():
		case <-j.done:
		case <-time.After(pollInterval):
		}
	}
}

// notify sends lines of progress, which are the last of total lines so far.
func notify(ctx context.Context, call *sdk.CallToolRequest, lines []string, total int) {
	token := call.Params.GetProgressToken()
	if token == nil {
		return
	}
	for i, line := range lines {
		// A client that cannot be reached ends the session.
		_ = call.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{
			ProgressToken: token, Progress: float64(total - len(lines) + i + 1), Message: line,
		})
	}
}

// awaitStored returns a run's stored result, once no other process is working on it.
func (s *server) awaitStored(ctx context.Context, p waitOption, run *store.Run) (runResult, error) {
	for deadline := s.deadline(p); run.Live(); time.Sleep(pollInterval) {
		if err := cmp.Or(ctx.Err(), s.jobs.ctx.Err()); err != nil {
			return runResult{}, err
		}
		if !time.Now().Before(deadline) {
			return running(run.ID, nil), nil
		}
	}
	review, err := s.project.Find(run.ID)
	if errors.Is(err, store.ErrNoResult) {
		return killed(run.ID), nil
	}
	return describe(review, err)
}
