package github

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	gh "github.com/google/go-github/v93/github"

	"example.com/prr/internal/base/plaintext"
)

const maxMessageChars = 300

// ReadOnlyError means that the token can read the pull request but not comment on it.
type ReadOnlyError struct {
	// Fork is set if the pull request comes from another repository.
	Fork bool
	// Message is what GitHub said.
	Message string
}

func (e *ReadOnlyError) Error() string {
	advice := "give it the permission pull-requests: write"
	if e.Fork {
		advice = "a workflow for a fork's pull request gets a read-only token, so see the job's summary and annotations instead"
	}
	return fmt.Sprintf("the token cannot comment on this pull request (%s): %s; the review's outcome is unchanged", e.Message, advice)
}

// rateLimitError means that GitHub asked for more patience than prr has.
type rateLimitError struct {
	Until time.Time
}

func (e *rateLimitError) Error() string {
	return "GitHub's rate limit is used up: post again after " + e.Until.UTC().Format("15:04:05 MST")
}

// refusal is any other answer from GitHub that is not a success.
type refusal struct {
	status  int
	message string
}

func (e *refusal) Error() string {
	text := fmt.Sprintf("GitHub answered %d %s", e.status, e.message)
	switch e.status {
	case http.StatusUnauthorized:
		text += ": the token is wrong or has expired"
	case http.StatusNotFound:
		text += ": check the repository and the number, and that the token can see them"
	}
	return text
}

// asRefusal restates go-github's errors, which hold a server's text as it came.
func asRefusal(err error) error {
	response, ok := errors.AsType[*gh.ErrorResponse](err)
	if !ok {
		return err
	}
	message := response.Message
	for _, detail := range response.Errors {
		message += ": " + detail.Message
	}
	return &refusal{response.Response.StatusCode, plaintext.Line(message, maxMessageChars)}
}

// statusOf returns the HTTP status of a refusal, and 0 for anything else.
func statusOf(err error) int {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r.status
	}
	return 0
}

// asReadOnly explains a refused write. A classic token that lacks the scope gets a 404.
func asReadOnly(err error, pull *gh.PullRequest) error {
	r, ok := errors.AsType[*refusal](err)
	if !ok || r.status != http.StatusForbidden && r.status != http.StatusNotFound {
		return err
	}
	return &ReadOnlyError{Fork: pull.GetHead().GetRepo().GetID() != pull.GetBase().GetRepo().GetID(), Message: r.message}
}
