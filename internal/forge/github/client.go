// Package github reaches a pull request on GitHub.
package github

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	gh "github.com/google/go-github/v93/github"

	"example.com/prr/internal/forge"
)

// client makes requests about one pull request, one at a time, as GitHub asks.
type client struct {
	forge.Target
	owner, name string
	api         *gh.Client
	sleep       func(context.Context, time.Duration) error
	// threadIDs maps a thread's first comment to the thread's id in GraphQL, once one has been resolved.
	threadIDs map[int64]string
	// guessed is set if GitHub would not name the token's account, so that it is taken for a workflow's.
	guessed bool
}

// New returns the pull request that a target names.
func New(t forge.Target) (forge.Forge, error) { return newClient(t) }

func newClient(t forge.Target) (*client, error) {
	api, err := gh.NewClient(
		gh.WithHTTPClient(forge.HTTPClient()),
		gh.WithURLs(&t.APIURL, &t.APIURL),
		gh.WithAuthToken(t.Token),
		gh.WithUserAgent("prr"),
		gh.WithDisableRateLimitCheck(),
	)
	owner, name, _ := strings.Cut(t.Repo, "/")
	return &client{Target: t, owner: owner, name: name, api: api, sleep: sleep}, err
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// call makes a request, again if it meets a rate limit. A server's error, or no answer, is retried
// if the request is safe to repeat.
func call[T any](ctx context.Context, c *client, request func() (T, *gh.Response, error)) (T, *gh.Response, error) {
	for attempt := 1; ; attempt++ {
		value, response, err := request()
		if err == nil {
			return value, response, nil
		}
		wait, limited := rateLimitWait(response, err, attempt)
		switch {
		case limited && (wait > forge.MaxWait || attempt == forge.MaxAttempts):
			return value, response, &forge.RateLimitError{Until: time.Now().Add(wait)}
		case limited:
		case mayRetry(response, err) && attempt < forge.MaxAttempts:
			wait = time.Duration(attempt) * time.Second
		default:
			return value, response, c.asRefusal(err)
		}
		if err := c.sleep(ctx, wait); err != nil {
			return value, response, err
		}
	}
}

// mayRetry reports whether a failure may pass, and repeating its request can do no harm.
// A POST may have taken effect, but those to GraphQL only read, or set a state.
func mayRetry(response *gh.Response, err error) bool {
	safe := func(method, address string) bool {
		return !strings.EqualFold(method, http.MethodPost) || strings.HasSuffix(address, "/graphql")
	}
	if response != nil {
		return response.StatusCode >= http.StatusInternalServerError && safe(response.Request.Method, response.Request.URL.Path)
	}
	unanswered, ok := errors.AsType[*url.Error](err)
	return ok && safe(unanswered.Op, unanswered.URL)
}

// rateLimitWait follows GitHub's rule: Retry-After, else the reset time if nothing remains, else a
// minute that doubles.
func rateLimitWait(response *gh.Response, err error, attempt int) (wait time.Duration, limited bool) {
	if response == nil {
		return 0, false
	}
	_, secondary := errors.AsType[*gh.AbuseRateLimitError](err)
	_, primary := errors.AsType[*gh.RateLimitError](err)
	seconds, parseErr := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 31)
	switch tooMany := response.StatusCode == http.StatusTooManyRequests; {
	case parseErr == nil && (tooMany || response.StatusCode == http.StatusForbidden):
		return time.Duration(seconds) * time.Second, true
	case primary:
		return max(time.Until(response.Rate.Reset.Time), 0) + time.Second, true
	default:
		return time.Minute << (attempt - 1), secondary || tooMany
	}
}

// list reads every page. It takes only the number from a link to the next one, never its host.
func list[T any](ctx context.Context, c *client, read func(gh.ListOptions) ([]T, *gh.Response, error)) ([]T, error) {
	return forge.AllPages(func(page int) ([]T, int, error) {
		items, response, err := call(ctx, c, func() ([]T, *gh.Response, error) {
			return read(gh.ListOptions{Page: page, PerPage: forge.PageSize})
		})
		if err != nil {
			return nil, 0, err
		}
		return items, response.NextPage, nil
	})
}
