package providers

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/prr/internal/testkit/mockmodel"
	"example.com/prr/schema"
)

func TestFailuresInTheServicesOwnWords(t *testing.T) {
	for said, want := range map[string]Failure{
		"API Error: Server is temporarily limiting requests (not your usage limit)": RateLimit,
		"error sending request for url (https://login.example.com/token)":           Unavailable,
		"Error code: 401 - {'type': 'invalid_request_error'}":                       NotLoggedIn,
		"status code 503": Unavailable,
		"status 400: Input is too long for requested model.":     TooLarge,
		"status 400: Output blocked by content filtering policy": Refused,
		"status 400: Incorrect API key provided":                 NotLoggedIn,
		"status 400: Please pass a valid API key":                NotLoggedIn,
		"status 429: Rate limit exceeded: free-models-per-day":   Quota,
		"You've hit your weekly limit":                           Quota,
		"sh: unexpected EOF while looking for matching quote":    Other,
	} {
		assert.Equal(t, want, classifyWords(said).Failure, said)
	}
	assert.Equal(t, Other, bodyFailure(403, "<html>You have been blocked</html>").Failure)
}

func TestTheRefusalThatMattersIsShown(t *testing.T) {
	isolate(t)
	for _, c := range []struct {
		refuses, first, shown string
	}{
		{"stream_options", "Unknown parameter: stream_options", "no such model"},
		{"max_completion_tokens", "max_completion_tokens is too large", "is too large"},
	} {
		mock := mockmodel.Start(t, func(req mockmodel.Request) mockmodel.Reply {
			if strings.Contains(req.Body, c.refuses) {
				return mockmodel.Reply{Status: 400, Body: c.first}
			}
			return mockmodel.Reply{Status: 404, Body: "no such model"}
		})
		_, err := at(t, "openai", mock.URL, schema.ProviderConfig{MaxTokens: 7}).Complete(t.Context(), Request{})
		assert.ErrorContains(t, err, c.shown)
	}
}

func TestWaitingDoesNotUseUpTheTriesAfterAnOutage(t *testing.T) {
	g := &guard{wait: time.Second}
	_, again := g.nextTry(&retries{began: time.Now().Add(-time.Hour)}, Request{Timeout: time.Minute}, &Error{Failure: Unavailable}, false)
	assert.True(t, again)
}

func TestAReplyThatIsCutOffEndsARateLimit(t *testing.T) {
	q := &queue{}
	for _, failure := range []Failure{RateLimit, CutOff} {
		q.enter()
		q.leave(&Error{Failure: failure})
	}
	assert.Zero(t, q.refused)
}
