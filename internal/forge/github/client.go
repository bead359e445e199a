package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	gh "github.com/google/go-github/v93/github"
)

const (
	requestTimeout   = time.Minute
	maxResponseBytes = 64 << 20
	maxRedirects     = 5
	pageSize         = 100
	maxPages         = 100
	maxAttempts      = 3
	// maxWait is the longest that prr sits out a rate limit.
	maxWait = 2*time.Minute + time.Second
	// actionsLogin is the author of what a workflow's own token writes.
	actionsLogin = "github-actions[bot]"
)

// client makes requests about one pull request, one at a time, as GitHub asks.
type client struct {
	Target
	api   *gh.Client
	sleep func(context.Context, time.Duration) error
}

func newClient(t Target) (*client, error) {
	api, err := gh.NewClient(
		gh.WithHTTPClient(&http.Client{Transport: boundedTransport{}, Timeout: requestTimeout, CheckRedirect: checkRedirect}),
		gh.WithURLs(&t.APIURL, &t.APIURL),
		gh.WithAuthToken(t.Token),
		gh.WithUserAgent("prr"),
		gh.WithDisableRateLimitCheck(),
	)
	return &client{t, api, sleep}, err
}

type boundedTransport struct{}

func (boundedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxResponseBytes)
	}
	return response, err
}

// checkRedirect follows a renamed repository, and nothing that would take the review elsewhere or
// turn a write into a read that seems to succeed.
func checkRedirect(next *http.Request, via []*http.Request) error {
	switch first := via[0]; {
	case next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host:
		return fmt.Errorf("refusing a redirect from %s to another host: check the API's address", first.URL.Host)
	case next.Method != first.Method || len(via) > maxRedirects:
		return errors.New("the repository seems to have moved: pass its present name as --repo")
	}
	return nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// call makes a request, again if it meets a rate limit. A server's error is retried unless the
// request was a POST, which may have taken effect.
func call[T any](ctx context.Context, c *client, request func() (T, *gh.Response, error)) (T, *gh.Response, error) {
	for attempt := 1; ; attempt++ {
		value, response, err := request()
		if err == nil || response == nil {
			return value, response, err
		}
		wait, limited := rateLimitWait(response, err, attempt)
		switch {
		case limited && (wait > maxWait || attempt == maxAttempts):
			return value, response, &rateLimitError{Until: time.Now().Add(wait)}
		case limited:
		case response.StatusCode >= http.StatusInternalServerError && response.Request.Method != http.MethodPost && attempt < maxAttempts:
			wait = time.Duration(attempt) * time.Second
		default:
			return value, response, asRefusal(err)
		}
		if err := c.sleep(ctx, wait); err != nil {
			return value, response, err
		}
	}
}

// rateLimitWait follows GitHub's rule: Retry-After, else the reset time if nothing remains, else a
// minute that doubles.
func rateLimitWait(response *gh.Response, err error, attempt int) (wait time.Duration, limited bool) {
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
func list[T any](ctx context.Context, c *client, page func(gh.ListOptions) ([]T, *gh.Response, error)) ([]T, error) {
	var all []T
	options := gh.ListOptions{PerPage: pageSize}
	for range maxPages {
		items, response, err := call(ctx, c, func() ([]T, *gh.Response, error) { return page(options) })
		if err != nil {
			return nil, err
		}
		all = append(all, items...)
		options.Page = response.NextPage
		if options.Page == 0 {
			return all, nil
		}
	}
	return nil, fmt.Errorf("there are more than %d, the most that prr reads", maxPages*pageSize)
}

// login returns the account that the token acts as. An app's token, such as a workflow's, is
// refused by the REST API, and only GraphQL names its bot.
func (c *client) login(ctx context.Context) (string, error) {
	user, _, err := call(ctx, c, func() (*gh.User, *gh.Response, error) { return c.api.Users.Get(ctx, "") })
	if statusOf(err) != http.StatusForbidden {
		return user.GetLogin(), err
	}
	var reply struct {
		Data struct{ Viewer struct{ Login string } }
	}
	address := strings.TrimSuffix(strings.TrimSuffix(c.APIURL, "/"), "/v3") + "/graphql"
	_, _, err = call(ctx, c, func() (struct{}, *gh.Response, error) {
		request, err := c.api.NewRequest(ctx, http.MethodPost, address, map[string]string{"query": "{viewer{login}}"})
		if err != nil {
			return struct{}{}, nil, err
		}
		response, err := c.api.Do(request, &reply)
		return struct{}{}, response, err
	})
	switch status := statusOf(err); {
	case err != nil && status != http.StatusForbidden && status != http.StatusNotFound:
		return "", err
	case reply.Data.Viewer.Login == "":
		return actionsLogin, nil
	}
	return strings.TrimSuffix(reply.Data.Viewer.Login, "[bot]") + "[bot]", nil
}
