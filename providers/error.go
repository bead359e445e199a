package providers

import (
	"strings"
	"time"
)

// Failure is the reason that a call gave no usable reply.
type Failure string

// The failures that prr tells apart. The providers of Catalog try again after RateLimit and Unavailable,
// and the runner asks once more after CutOff and Empty. Neither repeats a call that may write.
const (
	NotInstalled Failure = "not_installed"
	NotLoggedIn  Failure = "not_logged_in"
	RateLimit    Failure = "rate_limit"
	Quota        Failure = "quota"
	Timeout      Failure = "timeout"
	TooLarge     Failure = "too_large"
	CutOff       Failure = "cut_off"
	Refused      Failure = "refused"
	Empty        Failure = "empty"
	// NoTools means that the server refuses the request, and may take it without its Tools and Turns.
	// Only asking that way shows whether they were the cause.
	NoTools Failure = "no_tools"
	// Unavailable is a fault of the service or of the network.
	Unavailable Failure = "unavailable"
	// Other is any failure that has no name of its own.
	Other Failure = "error"
)

// Error is a failed call.
type Error struct {
	Failure Failure
	// Detail is what the provider said, and Fix what the user can do.
	Detail, Fix string
	// RetryAfter is how long the service asked us to wait, if it did.
	RetryAfter time.Duration

	// status is the service's HTTP status, where it is known.
	status int
	// fromBody says that Detail is a server's message, which may go on to repeat the request.
	fromBody bool
	// byCode says that the service's own error code names the failure.
	byCode bool
	// explained says that the refusal names a cause, and that Fix mends it.
	explained bool
	// retried says that more tries are of no use, as when the provider has made enough by itself.
	retried bool
	// sentNoSchema says that the request had no native schema, so that withdrawing it would change nothing.
	sentNoSchema bool
}

// Error names the failure, then gives the detail and the fix.
func (e *Error) Error() string {
	message := strings.ReplaceAll(string(e.Failure), "_", " ")
	if e.Detail != "" {
		message += ": " + e.Detail
	}
	if e.Fix != "" {
		message += "; " + e.Fix
	}
	return message
}
