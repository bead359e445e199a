package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/forge"
	"example.com/prr/internal/testkit/githubtest"
	"example.com/prr/schema"
)

var head, elsewhere = strings.Repeat("a", 40), strings.Repeat("b", 40)

func serve(t *testing.T) (*githubtest.Server, forge.Target) {
	s := githubtest.New(t, head, githubtest.File{Name: "a.go", Patch: "@@ -10 +10,2 @@\n a\n+b"})
	target, err := FindTarget(forge.Options{}, environment(s.Env()...))
	require.NoError(t, err)
	return s, target
}

func result(lines ...int) *schema.Result {
	r := &schema.Result{Recipe: "merge", Outcome: schema.Passed, Subject: schema.SubjectInfo{Head: head}, Coverage: schema.Coverage{Reviewed: []string{"a.go"}}}
	for _, line := range lines {
		r.Findings = append(r.Findings, schema.Finding{Title: "Point", File: "a.go", Line: line})
	}
	return r
}

func try(t *testing.T, target forge.Target, r *schema.Result) (forge.Summary, error) {
	c, err := New(target)
	require.NoError(t, err)
	return forge.Post(t.Context(), c, r, nil)
}

func post(t *testing.T, target forge.Target, r *schema.Result) forge.Summary {
	t.Helper()
	summary, err := try(t, target, r)
	require.NoError(t, err)
	return summary
}

const secondaryLimit = `{"message":"You have exceeded a secondary rate limit.",
"documentation_url":"https://docs.github.com/rest/overview/rate-limits-for-the-rest-api#about-secondary-rate-limits"}`

// fault is an answer to the first few requests whose path has a certain ending.
type fault struct {
	ending        string
	times, status int
	body          string
	headers       map[string]string
}

func (f *fault) answer(w http.ResponseWriter, r *http.Request) bool {
	if f.times == 0 || !strings.HasSuffix(r.URL.Path, f.ending) {
		return false
	}
	if f.times--; f.status == 0 {
		panic(http.ErrAbortHandler)
	}
	for name, value := range f.headers {
		w.Header().Set(name, value)
	}
	w.WriteHeader(f.status)
	fmt.Fprint(w, f.body)
	return true
}

func TestWaiting(t *testing.T) {
	limit := func(remaining string, reset time.Duration) map[string]string {
		return map[string]string{"X-RateLimit-Remaining": remaining, "X-RateLimit-Reset": strconv.FormatInt(time.Now().Add(reset).Unix(), 10)}
	}
	for name, c := range map[string]struct {
		fault   fault
		waits   []float64
		givesUp bool
	}{
		"primary, already reset":    {fault{"/files", 1, 403, "{}", limit("0", -time.Hour)}, []float64{1}, false},
		"primary, for an hour":      {fault{"/user", 1, 403, "{}", limit("0", time.Hour)}, nil, true},
		"secondary, with a time":    {fault{"/reviews", 1, 403, secondaryLimit, map[string]string{"Retry-After": "7"}}, []float64{7}, false},
		"secondary, with no time":   {fault{"/reviews", 2, 403, secondaryLimit, limit("900", time.Hour)}, []float64{60, 120}, false},
		"too many, again and again": {fault{"/reviews", 9, 429, "", nil}, []float64{60, 120}, true},
		"GraphQL's error":           {fault{"/graphql", 1, 502, "<html>", nil}, []float64{1}, false},
		"GraphQL's limit":           {fault{"/graphql", 1, 200, `{"errors":[{"type":"RATE_LIMITED"}]}`, limit("0", -time.Hour)}, []float64{1}, false},
		"a dropped read":            {fault{"/files", 2, 0, "", nil}, []float64{1}, false},
		"a server's error":          {fault{"/files", 2, 502, "<html>", nil}, []float64{1, 2}, false},
	} {
		t.Run(name, func(t *testing.T) {
			s, target := serve(t)
			s.Intercept = c.fault.answer
			client, err := newClient(target)
			require.NoError(t, err)
			var waits []float64
			client.sleep = func(_ context.Context, d time.Duration) error { waits = append(waits, d.Seconds()); return nil }
			_, err = forge.Post(t.Context(), client, result(11), nil)
			assert.Equal(t, c.waits, waits)
			if c.givesUp {
				assert.ErrorAs(t, err, new(*forge.RateLimitError))
				return
			}
			require.NoError(t, err)
			assert.Len(t, s.Inline, 1)
		})
	}
}

func TestWaitEndsWithTheContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, sleep(ctx, time.Hour), context.Canceled)
}

func TestRefusedReviewLeavesTheSummary(t *testing.T) {
	for _, pushed := range []bool{true, false} {
		s, target := serve(t)
		s.Intercept = (&fault{"/reviews", 1, 502, "", nil}).answer
		if pushed {
			s.Intercept = func(_ http.ResponseWriter, r *http.Request) bool {
				if strings.HasSuffix(r.URL.Path, "/reviews") {
					s.Head = elsewhere
				}
				return false
			}
		}
		summary := post(t, target, result(11))
		assert.Equal(t, 1, summary.Unplaced)
		assert.Empty(t, s.Inline, "a write is not sent twice")
		assert.Contains(t, s.Comments[0].Body, "The inline comments failed")
	}
}

func TestADroppedConnectionLeavesTheSummary(t *testing.T) {
	s, target := serve(t)
	s.Intercept = func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.HasSuffix(r.URL.Path, "/reviews") {
			panic(http.ErrAbortHandler)
		}
		return false
	}
	assert.Equal(t, 1, post(t, target, result(11)).Unplaced)
	assert.Contains(t, s.Comments[0].Body, "The inline comments failed")
}

func TestAForkExcusesNoOtherRefusal(t *testing.T) {
	s, target := serve(t)
	s.Fork = true
	post(t, target, result())
	for _, f := range []fault{{"/reviews", 1, 403, `{"message":"issue is locked"}`, nil}, {fmt.Sprint("/", s.Comments[0].ID), 1, 404, "{}", nil}} {
		s.Intercept = f.answer
		_, err := try(t, target, result(11))
		assert.Equal(t, f.status, forge.StatusOf(err))
	}
}

func TestAGraphQLErrorNamesNoAccount(t *testing.T) {
	s, target := serve(t)
	s.Login = "reviewer[bot]"
	post(t, target, result(11))
	s.Intercept = (&fault{"/graphql", 1, 200, `{"errors":[{"type":"INTERNAL"}]}`, nil}).answer
	_, err := try(t, target, result(11))
	assert.ErrorContains(t, err, "INTERNAL")
	assert.Len(t, s.Comments, 1)
	assert.Len(t, s.Inline, 1)
}

func TestACommitThatCannotBeLookedUpIsAnother(t *testing.T) {
	s, target := serve(t)
	s.Head, s.Intercept = elsewhere, (&fault{"/commits/" + head, 1, 403, "{}", nil}).answer
	assert.Contains(t, post(t, target, result(11)).Warnings[0], "This review is of commit aaaaaaa")
	assert.Len(t, s.Comments, 1)
}

func TestReadOnlyToken(t *testing.T) {
	for fork, says := range map[bool]string{true: "fork's pull request gets a read-only token", false: "pull-requests: write"} {
		for _, line := range []int{11, 99} {
			s, target := serve(t)
			s.Fork, s.ReadOnly = fork, true
			_, err := try(t, target, result(line))
			assert.Equal(t, fork, errors.Is(err, forge.ErrFork))
			assert.ErrorContains(t, err, says)
		}
	}
}

func TestClearErrors(t *testing.T) {
	_, target := serve(t)
	target.Number++
	_, err := try(t, target, result())
	assert.EqualError(t, err, "posting to octo/app#8: GitHub answered 404 Not Found: check the repository and the number, and that the token can see them")
	target.Token = "expired"
	_, err = try(t, target, result())
	assert.ErrorContains(t, err, "the token is wrong or has expired")
}

func TestWorkflowTokenWithoutGraphQL(t *testing.T) {
	s, target := serve(t)
	s.Intercept = (&fault{"/graphql", 99, 403, "{}", nil}).answer
	post(t, target, result())
	assert.True(t, post(t, target, result()).Updated)
}

func TestRedirects(t *testing.T) {
	other := githubtest.New(t, head)
	s, target := serve(t)
	s.Intercept = (&fault{"/pulls/7", 1, 307, "", map[string]string{"Location": other.URL + "/user"}}).answer
	_, err := try(t, target, result())
	assert.ErrorContains(t, err, "to another host")
	assert.Empty(t, other.Requests)

	target.Repo = "octo/former"
	for status, wantErr := range map[int]bool{http.StatusTemporaryRedirect: false, http.StatusMovedPermanently: true} {
		s.Intercept = func(w http.ResponseWriter, r *http.Request) bool {
			moved := strings.Contains(r.URL.Path, "/former/")
			if moved {
				http.Redirect(w, r, strings.Replace(r.URL.String(), "/former/", "/app/", 1), status)
			}
			return moved
		}
		_, err = try(t, target, result())
		assert.Equal(t, wantErr, err != nil, "%d: %v", status, err)
	}
}

func TestAnAppWithoutGraphQLIsNotTakenForAWorkflow(t *testing.T) {
	s, target := serve(t)
	s.Login = "reviewer[bot]"
	post(t, target, result())
	s.Intercept = (&fault{"/graphql", 99, 403, "{}", nil}).answer
	_, err := try(t, target, result())
	assert.ErrorContains(t, err, "whose token")
}

func TestAForkDoesNotExcuseAPrivilegedJob(t *testing.T) {
	s, target := serve(t)
	s.Fork, s.ReadOnly, target.Job.Privileged = true, true, true
	_, err := try(t, target, result())
	assert.ErrorContains(t, err, "pull-requests: write")
}

func TestWhoEditedAComment(t *testing.T) {
	s, target := serve(t)
	post(t, target, result())
	c, err := New(target)
	require.NoError(t, err)
	s.Comments[0].Editor = "author" // in the second in which it was written
	threads, err := c.Threads(t.Context())
	require.NoError(t, err)
	assert.True(t, threads[0].Comments[0].Altered)

	s.Comments[0].Edit("author", "prr")
	s.Intercept = (&fault{"/graphql", 1, 200, `{"data":{"nodes":[null]},"errors":[{"type":"NOT_FOUND"}]}`, nil}).answer
	threads, err = c.Threads(t.Context())
	require.NoError(t, err, "it was deleted meanwhile")
	assert.True(t, threads[0].Comments[0].Altered)
}
