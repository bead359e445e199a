package providers

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"

	"example.com/prr/internal/base/proc"
)

// copilotPreset offers no access: a folder that copilot may read can also give it skills and agents.
func copilotPreset() preset {
	return preset{
		name: "copilot", maxPrompt: 320_000,
		keys: []string{"COPILOT_GITHUB_TOKEN", "COPILOT_PROVIDER_API_KEY", "COPILOT_PROVIDER_BEARER_TOKEN"},
		cli: &dialect{
			npm: "@github/copilot", tested: "1.0.102", login: "run copilot login, or set COPILOT_GITHUB_TOKEN",
			prepare: prepareCopilot, read: readCopilot, count: countCopilot, progress: progressOf(copilotEvent.progress), retrying: copilotRetrying,
		},
	}
}

const copilotUsageFile = "usage.json"

func prepareCopilot(c *call) {
	c.add("--output-format", "json", "--no-ask-user", "--no-custom-instructions", "--disable-builtin-mcps", "--no-auto-update", "--no-remote-export",
		// It has no way to list no tools, but takes a name that matches none.
		"--available-tools=none", "--usage-output-file", filepath.Join(c.scratch.dir, copilotUsageFile))
	c.option("--model", c.Model)
	c.option("--reasoning-effort", c.Effort)
}

type copilotEvent struct {
	Type     string
	ExitCode int
	Data     struct {
		Model, Content, DeltaContent     string
		Message, ErrorMessage, ErrorType string
		StatusCode, RetryAttempt         int
		ToolRequests                     []struct{}
		Aborted                          bool
	}
}

func (e copilotEvent) progress() string {
	if e.Type == "assistant.message_delta" {
		return e.Data.DeltaContent
	}
	return ""
}

func readCopilot(result proc.Result) (reply Reply, err error) {
	var failure error
	ended, wroteThisTurn, calledTool := false, false, false
	for event := range events[copilotEvent](result.Stdout) {
		switch data := event.Data; event.Type {
		case "assistant.turn_start":
			// After a cut-off it asks the model to go on, and then gives only the last piece.
			if wroteThisTurn && !calledTool {
				failure = cmp.Or[error](failure, &Error{Failure: CutOff, Detail: "the model reached its limit on output"})
			}
			wroteThisTurn, calledTool = false, false
		case "assistant.message_delta":
			wroteThisTurn = true
		case "assistant.message":
			reply.Text, reply.Model, calledTool = data.Content, data.Model, len(data.ToolRequests) > 0
			wroteThisTurn = wroteThisTurn || data.Content != ""
		case "session.error":
			typed := classify(data.StatusCode, data.Message)
			if data.ErrorType == "authentication" {
				typed.Failure = NotLoggedIn
			} else if mentions(data.Message, "no response was returned") {
				typed.Failure = Empty
			}
			failure = typed
		case "assistant.idle":
			if data.Aborted { // it exits with 0 all the same
				failure = cmp.Or[error](failure, &Error{Failure: Other, Detail: "copilot was stopped before it had finished"})
			}
		case "result":
			ended = event.ExitCode == 0 && result.ExitCode == 0
		}
	}
	switch {
	case failure != nil || ended:
		return reply, failure
	case mentions(result.Stderr, "no authentication information"):
		return reply, &Error{Failure: NotLoggedIn, Detail: "copilot found no login"}
	}
	return reply, crashed(result)
}

func countCopilot(c *call, reply *Reply) {
	data, _ := os.ReadFile(filepath.Join(c.scratch.dir, copilotUsageFile)) // without it, the tokens are unknown
	for _, model := range gjson.GetBytes(data, "modelMetrics").ForEach {
		reply.InputTokens += int(model.Get("usage.inputTokens").Int())
		reply.OutputTokens += int(model.Get("usage.outputTokens").Int())
		reply.CacheReadTokens += int(model.Get("usage.cacheReadTokens").Int())
		reply.CacheWriteTokens += int(model.Get("usage.cacheWriteTokens").Int())
	}
}

func copilotRetrying(line string) (int, *Error) {
	for event := range events[copilotEvent](line) {
		if event.Type != "model.call_failure" {
			continue
		}
		if why := classify(event.Data.StatusCode, event.Data.ErrorMessage); why.mayPass() {
			return event.Data.RetryAttempt + 1, why
		}
	}
	return 0, nil
}
