package providers

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"example.com/prr/internal/base/plaintext"
)

const (
	// maxAttempts bounds the tries of one call; the waits between them start at firstWait and double, up to maxBackoff.
	maxAttempts = 3
	firstWait   = time.Second
	maxBackoff  = 30 * time.Second
	// maxAttemptsOnceUp is the bound for a provider that has answered, whose faults are likelier to pass.
	maxAttemptsOnceUp = 7
	// maxWait is the longest Retry-After that is waited out, unless it is a rate limit's and the request has a Timeout.
	maxWait = 2 * time.Minute
)

// notResumed wraps the error with which a caller ended a call that had been waiting.
type notResumed struct{ error }

// retries is one call's count of its failed tries.
type retries struct {
	began           time.Time
	limits, outages int
}

// persist retries rate limits and outages.
func (g *guard) persist(ctx context.Context, req Request) (Reply, error) {
	var total Reply
	for tries := (retries{began: time.Now()}); ; {
		reply, crowded, err := g.try(ctx, req)
		req.spent += reply.reportedCost()
		if err == nil && total.Estimated && reply.InputTokens+reply.OutputTokens == 0 {
			reply.estimate(req, len(reply.Text)) // or the total would hold the failed attempts alone
		}
		total = total.followedBy(reply)
		failure, ok := errors.AsType[*Error](err)
		if !ok || !failure.mayPass() || g.writesItself(req) {
			return total, err
		}
		wait, again := g.nextTry(&tries, req, failure, crowded)
		if deadline, ok := ctx.Deadline(); !again || ok && time.Until(deadline) < wait {
			return total, err
		}
		total.Log += fmt.Sprintf("\nprr: trying again after %s: %s\n", failure.Failure, failure.Detail)
		if wait == 0 {
			continue
		}
		why := fmt.Sprintf("waits %s: %s %s", plaintext.Seconds(wait.Seconds()), g.spec.Name,
			map[Failure]string{RateLimit: "is at its rate limit", Unavailable: "is unavailable"}[failure.Failure])
		if err := req.waitFor(why, func() error { return sleep(ctx, wait) }); err != nil {
			return total, err
		}
	}
}

// try makes one attempt, once the provider has room for it. crowded is as queue.leave reports it.
func (g *guard) try(ctx context.Context, req Request) (reply Reply, crowded bool, err error) {
	turn, limit := g.queue.enter()
	placed := turn == nil
	err = errors.New("the provider panicked") // unless it returns
	defer func() { crowded = placed && g.queue.leave(err) }()
	if !placed {
		why := fmt.Sprintf("waits its turn: %s takes %s at once", g.spec.Name, plaintext.Count(limit, "call"))
		if err := req.waitFor(why, func() error {
			err := g.queue.await(ctx, turn)
			placed = err == nil
			return err
		}); err != nil {
			return Reply{}, false, err
		}
	}
	reply, err = g.spec.Provider.Complete(ctx, req)
	if err == nil && strings.TrimSpace(reply.Text) == "" && len(reply.ToolCalls()) == 0 {
		err = &Error{Failure: Empty, Detail: "the model said nothing"}
	}
	return reply, false, err
}

// nextTry decides whether a call is tried again, and after how long.
func (g *guard) nextTry(tries *retries, req Request, failure *Error, crowded bool) (wait time.Duration, again bool) {
	answered, refusedFor := g.queue.history()
	if failure.Failure == Unavailable {
		first, most := g.wait, maxAttempts
		if !answered.IsZero() {
			first, most = g.wait/4, maxAttemptsOnceUp
		}
		tries.outages++
		wait = backoff(first, tries.outages, failure.RetryAfter)
		return wait, tries.outages < most && failure.RetryAfter <= maxWait
	}
	if crowded && failure.RetryAfter == 0 {
		return 0, true
	}
	if !crowded {
		tries.limits++
	}
	wait = backoff(g.wait, max(tries.limits, 1), failure.RetryAfter)
	if req.Timeout == 0 {
		return wait, tries.limits < maxAttempts && failure.RetryAfter <= maxWait
	}
	// While our other calls get through, they are what uses the allowance up. A call that comes late gets a few tries of its own.
	if tries.limits < maxAttempts {
		refusedFor = min(refusedFor, time.Since(tries.began))
	}
	return wait, refusedFor+wait < req.Timeout
}

// backoff returns the wait after the nth failure. The jitter keeps calls that failed together from returning together.
func backoff(first time.Duration, n int, asked time.Duration) time.Duration {
	wait := min(first<<min(n-1, 16), maxBackoff)
	return max(wait, asked) + rand.N(wait/2+1)
}

func (e *Error) mayPass() bool {
	return (e.Failure == RateLimit || e.Failure == Unavailable) && !e.retried
}

func failureOf(err error) Failure {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Failure
	}
	return ""
}

// waitFor tells the caller of a wait, and of its end.
func (r Request) waitFor(why string, wait func() error) error {
	if r.Waiting == nil {
		return wait()
	}
	resume := r.Waiting(why)
	err := wait()
	if stop := resume(); err == nil && stop != nil {
		return notResumed{stop}
	}
	return err
}

func sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
