// Package gitlab reaches a merge request on GitLab.
package gitlab

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"time"

	gl "gitlab.com/gitlab-org/api/client-go/v3"

	"example.com/prr/internal/forge"
)

// client makes requests about one merge request.
type client struct {
	forge.Target
	api *gl.Client
	// request is the merge request as it was last read.
	request gl.MergeRequest
}

// New returns the merge request that a target names.
func New(t forge.Target) (forge.Forge, error) {
	api, err := gl.NewClient(t.Token,
		gl.WithBaseURL(t.APIURL), gl.WithHTTPClient(forge.HTTPClient()), gl.WithUserAgent("prr"),
		gl.WithOnlyIdempotentRetries(), gl.WithCustomRetryMax(forge.MaxAttempts-1), gl.WithCustomBackoff(backoff),
	)
	return &client{Target: t, api: api}, err
}

func (c *client) String() string { return fmt.Sprintf("%s!%d", c.Repo, c.Number) }

func (c *client) iid() int64 { return int64(c.Number) }

// backoff bounds the wait for a rate limit, which the client's own does not.
func backoff(_, _ time.Duration, attempt int, response *http.Response) time.Duration {
	if response == nil || response.StatusCode != http.StatusTooManyRequests {
		return time.Duration(attempt+1) * time.Second
	}
	return min(retryAfter(response), forge.MaxWait)
}

func retryAfter(response *http.Response) time.Duration {
	if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	return time.Minute
}

// answer returns a request's value, and its error in the terms that all forges share.
func answer[T any](value T, response *gl.Response, err error) (T, error) {
	if err == nil || response == nil || response.StatusCode < http.StatusMultipleChoices {
		return value, err
	}
	if response.StatusCode == http.StatusTooManyRequests {
		return value, &forge.RateLimitError{Until: time.Now().Add(retryAfter(response.Response))}
	}
	refusal := &forge.RefusalError{Forge: "GitLab", Status: response.StatusCode, Message: http.StatusText(response.StatusCode)}
	if said, ok := errors.AsType[*gl.ErrorResponse](err); ok && said.Message != "" {
		refusal.Message = said.Message
	}
	if refusal.Status == http.StatusForbidden {
		refusal.Advice = "the token needs the scope api, and its account the role Developer"
	}
	return value, refusal
}

func list[T any](read func(gl.ListOptions) ([]T, *gl.Response, error)) ([]T, error) {
	return forge.AllPages(func(page int) ([]T, int, error) {
		items, response, err := read(gl.ListOptions{Page: int64(page), PerPage: forge.PageSize})
		if _, err = answer(items, response, err); err != nil {
			return nil, 0, err
		}
		return items, int(response.NextPage), nil
	})
}
