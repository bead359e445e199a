package providers

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// classify types a failure from its HTTP status, which is zero if unknown, and the provider's words.
// Words are all that a CLI gives, and all that tells a spent quota from a rate limit.
func classify(status int, said string) *Error {
	e := &Error{Failure: Other, Detail: said, status: status}
	switch {
	case status == http.StatusPaymentRequired, mentions(said, quotaWords...):
		e.Failure = Quota
	case status == http.StatusTooManyRequests && !mentions(said, "request too large"):
		e.Failure = RateLimit
	case status == http.StatusRequestEntityTooLarge, mentions(said, tooLargeWords...):
		e.Failure = TooLarge
	case mentions(said, refusalWords...):
		e.Failure = Refused
	case status == http.StatusUnauthorized, status == http.StatusForbidden, mentions(said, loginWords...):
		e.Failure = NotLoggedIn
	case status >= http.StatusInternalServerError && status != http.StatusNotImplemented, status == http.StatusRequestTimeout:
		e.Failure = Unavailable
	case status != 0:
	case mentions(said, "rate limit", "rate_limit", "too many requests"):
		e.Failure = RateLimit
	case mentions(said, outageWords...):
		e.Failure = Unavailable
	}
	return e
}

var (
	// "Quota exceeded" is not among these: Google says it of a limit that passes within the minute.
	quotaWords = []string{
		"insufficient_quota", "credit_balance", "credit balance", "spend_limit", "usage_limit", "usage limit", "hit your limit",
		"exceeded_current_quota", "insufficient balance", "out of credits", "perday", "daily quota",
		`"1113"`, "quota exceeded. check your plan",
	}
	tooLargeWords = []string{
		"context_length", "context length", "context window", "context size", "context_overflow", "prompt is too long", "prompt_too_long",
		"input_too_large", "request too large", "request_too_large", "exceeded model token limit", "exceeds the maximum number of tokens",
	}
	refusalWords = []string{"content_filter", "content_policy", "usage policy", "flagged", `"1301"`}
	loginWords   = []string{"not logged in", "/login", "log in again", "sign in again", "api key not valid", "api_key_invalid", "authentication_error"}
	outageWords  = []string{
		"overloaded", "high demand", "at capacity", "server_error", "api_error", "connection", "fetch failed", "stream disconnected",
		"error sending request", "timed out",
	}
)

func mentions(text string, words ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

var statusPhrase = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:status:?|error:) ([45]\d\d)\b`)
})

// classifyWords types a failure that a CLI has put into words, such as "unexpected status 401".
func classifyWords(said string) *Error {
	status := 0
	if match := statusPhrase().FindStringSubmatch(said); match != nil {
		status, _ = strconv.Atoi(match[1]) // three digits
	} else if mentions(said, "invalid_request_error") {
		status = http.StatusBadRequest
	}
	return classify(status, said)
}

// stopped types the reason that a model gives for ending its turn. It returns nil for a normal end.
func stopped(reason string) error {
	detail := fmt.Sprintf("the model stopped with %q", reason)
	switch strings.ToLower(reason) {
	case "length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded":
		return &Error{Failure: CutOff, Detail: detail}
	case "content_filter", "content-filter", "refusal", "sensitive", "safety", "recitation", "prohibited_content":
		return &Error{Failure: Refused, Detail: detail}
	case "error", "network_error", "insufficient_system_resource", "abort":
		return &Error{Failure: Unavailable, Detail: detail}
	case "", "stop", "end_turn", "stop_sequence", "eos", "eos_token", "end":
		return nil
	}
	return &Error{Failure: Other, Detail: detail}
}

func usualFix(e *Error) string {
	switch e.Failure {
	case RateLimit:
		if e.RetryAfter > 0 {
			return fmt.Sprintf("try again in %s, or use another provider", e.RetryAfter.Round(time.Second))
		}
		return "try again in a minute, or use another provider"
	case Quota:
		return "add credit or wait for the quota to renew, or use another provider"
	case TooLarge:
		return "set a lower max-prompt for this provider in the config, so that the subject is split"
	case CutOff:
		return "review less at once, or lower the effort"
	case Refused:
		return "use another provider or model for this subject"
	case Empty:
		return "try again, or use another model"
	case Unavailable:
		return "check the network and the service, then try again"
	}
	return "check the provider's model and settings; prr doctor shows them"
}
