package forge

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"example.com/prr/internal/base/plaintext"
)

const maxMessageChars = 300

// RefusalError is an answer from a forge that is not a success.
type RefusalError struct {
	Forge  string
	Status int
	// Message is what the forge said, and Advice what to do about it, if the status does not tell.
	Message, Advice string
	// JobReadOnly is set if a CI job's own token may not write, as is so for every fork.
	JobReadOnly bool
}

func (e *RefusalError) Error() string {
	text := fmt.Sprintf("%s answered %d %s", e.Forge, e.Status, plaintext.Line(e.Message, maxMessageChars))
	switch {
	case e.Advice != "":
		text += ": " + e.Advice
	case e.Status == http.StatusUnauthorized:
		text += ": the token is wrong or has expired"
	case e.Status == http.StatusNotFound:
		text += ": check the repository and the number, and that the token can see them"
	}
	return text
}

// RateLimitError means that a forge asked for more patience than prr has.
type RateLimitError struct {
	Until time.Time
}

func (e *RateLimitError) Error() string {
	return "the forge's rate limit is used up: post again after " + e.Until.UTC().Format("15:04:05 MST")
}

// StatusOf returns the HTTP status of a refusal, and 0 for anything else.
func StatusOf(err error) int {
	if refusal, ok := errors.AsType[*RefusalError](err); ok {
		return refusal.Status
	}
	return 0
}

// Denied reports whether the forge said that a thing is not there, or not for this token.
func Denied(err error) bool {
	return StatusOf(err) == http.StatusForbidden || StatusOf(err) == http.StatusNotFound
}

func rateLimited(err error) bool {
	_, limited := errors.AsType[*RateLimitError](err)
	return limited
}

func jobReadOnly(err error) bool {
	refusal, ok := errors.AsType[*RefusalError](err)
	return ok && refusal.JobReadOnly
}

// ErrFork means that nothing could be posted, as is to be expected in a job for a fork.
var ErrFork = errors.New("a workflow for a fork's pull request gets a read-only token, so see the job's summary and annotations instead; the review's outcome is unchanged")

// ErrOvertaken means that a review was not posted because it no longer follows from what the pull request remembers.
var ErrOvertaken = errors.New("the summary changed while this review ran, and posting could erase another review's findings: run it again")
