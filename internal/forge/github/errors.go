package github

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	gh "github.com/google/go-github/v93/github"

	"example.com/prr/internal/forge"
)

// asRefusal restates go-github's errors, which hold a server's text as it came.
func (c *client) asRefusal(err error) error {
	answer, ok := errors.AsType[*gh.ErrorResponse](err)
	if !ok {
		return err
	}
	refusal := &forge.RefusalError{Forge: "GitHub", Status: answer.Response.StatusCode, Message: answer.Message}
	for _, detail := range answer.Errors {
		refusal.Message += ": " + cmp.Or(detail.Message, detail.Field+" "+detail.Code)
	}
	// Only the words tell a missing permission from a locked conversation.
	if answer.Response.Request.Method != http.MethodGet && refusal.Status == http.StatusForbidden && strings.HasPrefix(answer.Message, "Resource not accessible") {
		refusal.Advice = "give the token the permission pull-requests: write"
		refusal.JobReadOnly = !c.Job.Privileged && strings.Contains(answer.Message, "integration")
	}
	return refusal
}
