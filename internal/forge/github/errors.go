package github

import (
	"errors"
	"net/http"
	"strings"

	gh "github.com/google/go-github/v93/github"

	"example.com/prr/internal/forge"
)

// asRefusal restates go-github's errors, which hold a server's text as it came.
func asRefusal(err error) error {
	answer, ok := errors.AsType[*gh.ErrorResponse](err)
	if !ok {
		return err
	}
	refusal := &forge.RefusalError{Forge: "GitHub", Status: answer.Response.StatusCode, Message: answer.Message}
	for _, detail := range answer.Errors {
		refusal.Message += ": " + detail.Message
	}
	// Only the words tell a missing permission from a locked conversation.
	if answer.Response.Request.Method != http.MethodGet && refusal.Status == http.StatusForbidden && strings.HasPrefix(answer.Message, "Resource not accessible") {
		refusal.Advice, refusal.JobReadOnly = "give the token the permission pull-requests: write", strings.Contains(answer.Message, "integration")
	}
	return refusal
}
