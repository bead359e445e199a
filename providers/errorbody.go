package providers

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// failureCodes are the services' codes that say more than a status does.
var failureCodes = map[Failure][]string{
	Quota: {
		"insufficient_quota", "credit_balance_exhausted", "organization_spend_limit_exceeded", "project_spend_limit_exceeded",
		"organization_usage_limit_exceeded", "enforced_spend_limit_reached", "billing_error", "exceeded_current_quota_error", "budget_exceeded",
		"1113", "1304", "1308", "1309", "1310", // Z.AI: no balance, and the caps of a day, a plan, a week or a month
	},
	RateLimit:   {"in_flight_budget_exhausted", "1302", "1303", "1305"},
	TooLarge:    {"context_length_exceeded", "exceed_context_size_error", "request_too_large", "string_above_max_length", "1261"},
	Refused:     {"content_filter", "content_policy_violation", "cyber_policy", "1301", "minimax 1026", "minimax 1027"},
	NotLoggedIn: {"invalid_api_key", "api_key_invalid"},
}

// statusOfCode gives the status that an error would have had, if it had not come after a 200.
var statusOfCode = map[string]int{
	"invalid_request_error": http.StatusBadRequest, "authentication_error": http.StatusUnauthorized, "permission_error": http.StatusForbidden,
	"not_found_error": http.StatusNotFound, "rate_limit_error": http.StatusTooManyRequests, "rate_limit_exceeded": http.StatusTooManyRequests,
	"api_error": http.StatusInternalServerError, "server_error": http.StatusInternalServerError,
	"overloaded_error": http.StatusServiceUnavailable, "timeout_error": http.StatusGatewayTimeout,
	"internal_server_error": http.StatusInternalServerError, "minimax 1013": http.StatusInternalServerError,
	"minimax 1001": http.StatusGatewayTimeout, "minimax 1002": http.StatusTooManyRequests, "minimax 1004": http.StatusUnauthorized,
}

// bodyFailure types an error's body, by its code, then its status, and last by the words of its message.
// The rest of a body may repeat the prompt or the model's text, and is not read. status is zero after a 200.
func bodyFailure(status int, body string) *Error {
	root := unlisted(gjson.Parse(body))
	message, codes := causeOf(root)
	// OpenRouter passes on its host's error as a text.
	if raw := root.Get("error.metadata.raw"); raw.String() != "" {
		inner, innerCodes := causeOf(unlisted(gjson.Parse(raw.String())))
		message, codes = message+": "+cmp.Or(inner, raw.String()), append(codes, innerCodes...)
	}
	implied := status
	for _, code := range codes {
		if n, err := strconv.Atoi(code); err == nil && n >= 400 && n < 600 {
			status = cmp.Or(status, n)
		}
		implied = cmp.Or(status, implied, statusOfCode[code])
	}
	if message == "" && !gjson.Valid(body) { // JSON that was cut short still has its message
		message = strings.TrimSpace(body)
	}
	failure := classify(implied, opening(message))
	if status == http.StatusForbidden && strings.HasPrefix(message, "<") {
		failure.Failure, failure.Fix = Other, "check whether a firewall or a proxy's login blocks the request"
	}
	for _, kind := range []Failure{Quota, RateLimit, TooLarge, Refused, NotLoggedIn} {
		if slices.ContainsFunc(codes, func(code string) bool { return slices.Contains(failureCodes[kind], code) }) {
			failure.Failure, failure.byCode = kind, true
			break
		}
	}
	if mentions(root.Get("error.details.#.violations.#.quotaId").Raw, "perday") {
		failure.Failure = Quota // Google names a short wait even then
	}
	failure.Detail, failure.fromBody = cmp.Or(message, body), true
	if status != 0 {
		failure.Detail = strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", status, failure.Detail), ": ")
	}
	// Google gives its wait in the body. Most bodies have none, which is zero.
	failure.RetryAfter, _ = time.ParseDuration(root.Get("error.details.#.retryDelay|0").String())
	return failure
}

// unlisted takes an error out of the list in which Google sends it.
func unlisted(root gjson.Result) gjson.Result {
	if root.IsArray() {
		return root.Get("0")
	}
	return root
}

// causeOf finds an error's message and codes, wherever its service puts them.
func causeOf(root gjson.Result) (message string, codes []string) {
	for _, path := range []string{"error.message", "message", "msg", "detail", "error"} {
		message = cmp.Or(message, root.Get(path).Str)
	}
	if code := root.Get("base_resp.status_code"); code.Int() != 0 { // MiniMax reports success there too
		message, codes = cmp.Or(message, root.Get("base_resp.status_msg").Str), []string{"minimax " + code.String()}
	}
	// Python servers list each member that they refuse, with a copy of its value.
	for _, path := range []string{"detail", "message.detail"} {
		if list := root.Get(path); message == "" && list.IsArray() {
			for _, item := range list.Array() {
				message += fmt.Sprintf("; %s %s", item.Get("loc|@ugly").Raw, item.Get("msg").Str)
			}
			message = strings.TrimPrefix(message, "; ")
		}
	}
	for _, path := range []string{"error.code", "error.type", "error.details.error_code", "error.details.#.reason", "error.metadata.reason", "code", "type"} {
		for _, code := range root.Get(path).Array() {
			codes = append(codes, strings.ToLower(code.String()))
		}
	}
	return message, codes
}

// opening returns the part of a message that gives the cause, before any copy of the request. A web page has none.
func opening(message string) string {
	const most = 300
	if strings.HasPrefix(message, "<") {
		return ""
	}
	line, _, _ := strings.Cut(message[:min(len(message), most)], "\n")
	return line
}

// errorIn returns the failure that a response with status 200, or one of its events, holds, or nil.
func errorIn(event gjson.Result) error {
	event = unlisted(event)
	kind := strings.ToLower(event.Get("type").Str)
	failed := hasValue(event.Get("error")) || event.Get("base_resp.status_code").Int() != 0 || event.Get("object").Str == "error" || strings.HasSuffix(kind, "error")
	if !failed && kind == "" && !event.Get("choices.0").Exists() && !event.Get("output").Exists() {
		message, _ := causeOf(event)
		failed = message != "" && event.Get("code").Raw != "0"
	}
	if !failed {
		return nil
	}
	return bodyFailure(0, event.Raw)
}

// hasValue is false for the empty values that some servers send where there is no error.
func hasValue(value gjson.Result) bool {
	if value.Type != gjson.JSON {
		return value.Str != "" || value.Num != 0 || value.Type == gjson.True
	}
	for _, member := range value.ForEach {
		if hasValue(member) {
			return true
		}
	}
	return false
}
