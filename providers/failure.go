package providers

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/prr/internal/base/lazy"
)

// classify types a failure from its HTTP status, which is zero if unknown, and the provider's words.
// Words count only where the status leaves a doubt.
func classify(status int, said string) *Error {
	e := &Error{Detail: said, status: status}
	said = misleading().ReplaceAllString(said, "")
	// by returns the first of the failures whose words were said, or else the last.
	by := func(failures ...Failure) Failure {
		i := slices.IndexFunc(failures, func(f Failure) bool { return mentions(said, failureWords[f]...) })
		if i < 0 {
			return failures[len(failures)-1]
		}
		return failures[i]
	}
	switch {
	case (status == 0 || status == http.StatusForbidden) && mentions(said, "flagged"):
		e.Failure = Refused
	case status == 0 && mentions(said, cliLoginWords...):
		e.Failure = by(Quota, TooLarge, Refused, NotLoggedIn)
	case status == 0:
		e.Failure = by(Quota, TooLarge, Refused, NotLoggedIn, RateLimit, Unavailable, Other)
	case status == http.StatusUnauthorized:
		e.Failure = NotLoggedIn
	case status == http.StatusPaymentRequired:
		e.Failure = Quota
	case status == http.StatusForbidden:
		e.Failure = by(Quota, Refused, NotLoggedIn)
	case status == http.StatusRequestEntityTooLarge, status == http.StatusTooManyRequests && mentions(said, "request too large"):
		e.Failure = TooLarge
	case status == http.StatusTooManyRequests:
		e.Failure = by(Quota, RateLimit)
	case status >= http.StatusInternalServerError && status != http.StatusNotImplemented, status == http.StatusRequestTimeout:
		e.Failure = Unavailable
	case status == http.StatusBadRequest:
		e.Failure = by(Quota, TooLarge, Refused, NotLoggedIn, Other)
	case status == http.StatusUnprocessableEntity:
		e.Failure = by(TooLarge, Other)
	default:
		e.Failure = Other
	}
	return e
}

// misleading matches what holds a failure's words and does not mean it, such as an address with /login in it.
var misleading = lazy.Regexp(`https?://[^\s"]+|not your usage limit`)

var failureWords = map[Failure][]string{
	// "Quota exceeded" is not among these: Google says it of a limit that passes within the minute.
	Quota: {
		"insufficient_quota", "credit_balance", "credit balance", "spend_limit", "usage_limit", "usage limit", "hit your limit",
		"exceeded_current_quota", "insufficient balance", "out of credits", "perday", "daily quota",
		`"1113"`, "quota exceeded. check your plan", "key limit exceeded", "budget limit", "budget exceeded",
		"per-day", "weekly limit", "session limit",
	},
	TooLarge: {
		"context_length", "context length", "context window", "context size", "context_overflow", "prompt is too long", "prompt_too_long",
		"input_too_large", "request too large", "request_too_large", "exceeded model token limit", "exceeds the maximum number of tokens",
		"input is too long",
	},
	Refused:     {"content_filter", "content filter", "content_policy", "content policy", "usage policy", `"1301"`},
	NotLoggedIn: {"api key not valid", "valid api key", "incorrect api key", "api_key_invalid", "authentication_error"},
	RateLimit:   {"rate limit", "rate_limit", "too many requests", "limiting requests"},
	Unavailable: {
		"overloaded", "high demand", "at capacity", "server_error", "api_error", "connection", "fetch failed", "stream disconnected",
		"error sending request", "timed out", "unavailable", "bad gateway", "server error", "while running the model",
	},
}

// cliLoginWords are too common in code and web pages to count against a status.
var cliLoginWords = []string{"not logged in", "/login", "log in again", "sign in again", "no auth type is selected"}

func mentions(text string, words ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

var statusPhrase = lazy.Regexp(`(?i)(?:status(?: code)?:?|error(?: code)?:) ([45]\d\d)\b`)

// classifyWords types a failure that a CLI has put into words, such as "unexpected status 401".
// The last line with a status decides, since a program may have got over an earlier one.
func classifyWords(said string) *Error {
	status := 0
	if mentions(said, "invalid_request_error") {
		status = http.StatusBadRequest
	}
	for line := range strings.Lines(said) {
		if match := statusPhrase().FindStringSubmatch(line); match != nil {
			status, _ = strconv.Atoi(match[1]) // three digits
		}
	}
	return classify(status, said)
}

// stopWords are parts of the reasons that servers give for a turn that ended badly.
var stopWords = []struct {
	failure Failure
	words   []string
}{
	{Refused, []string{"filter", "refus", "sensitive", "safety", "recitation", "prohibited", "block", "spii", "guardrail", "moderat"}},
	{Unavailable, []string{"error", "insufficient_system_resource", "abort", "cancel", "timeout", "interrupt", "fail", "malformed"}},
	{CutOff, []string{"length", "max", "limit", "exceed", "truncat", "incomplete", "pause", "repetition"}},
}

// stopFailure types the reason that a model gives for ending its turn. It returns nil for a normal end.
func stopFailure(reason string) (failure *Error, known bool) {
	if slices.Contains([]string{"", "stop", "end_turn", "stop_sequence", "eos", "eos_token", "end", "completed"}, strings.ToLower(reason)) {
		return nil, true
	}
	failure = &Error{Failure: Other, Detail: fmt.Sprintf("the model stopped with %q", reason)}
	for _, stop := range stopWords {
		if mentions(reason, stop.words...) {
			failure.Failure = stop.failure
			return failure, true
		}
	}
	return failure, false
}

func endsBadly(reason string) bool {
	failure, known := stopFailure(reason)
	return failure != nil && known
}

// worseEnd chooses between two reasons for one turn's end. Gateways close a stream with a normal one of their own,
// and some servers write "null" for none.
func worseEnd(earlier, later string) string {
	_, earlierKnown := stopFailure(earlier)
	if later == "" || later == "null" || endsBadly(earlier) || !earlierKnown && !endsBadly(later) {
		return earlier
	}
	return later
}

// stopped is stopFailure where every normal end is known.
func stopped(reason string) error {
	if failure, _ := stopFailure(reason); failure != nil {
		return failure
	}
	return nil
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
	case NoTools:
		return "set tools: false for this provider in the config, or use another model"
	case Empty:
		return "try again, or use another model"
	case Unavailable:
		return "check the network and the service, then try again"
	}
	return "check the provider's model and settings; prr doctor shows them"
}
