package providers

import (
	"cmp"
	"os"
	"strings"

	"example.com/prr/internal/base/proc"
)

// qwenPreset offers no access: in the mode that ignores a repository's settings, qwen has no allow-list of tools.
func qwenPreset() preset {
	return preset{
		name: "qwen", family: "alibaba", maxPrompt: 700_000,
		keys: []string{"DASHSCOPE_API_KEY", "BAILIAN_CODING_PLAN_API_KEY"},
		cli: &dialect{
			npm: "@qwen-code/qwen-code", tested: "0.24.4", login: "run qwen once and use /auth",
			prepare: prepareQwen, read: readQwen, progress: progressOf(claudeEvent.progress), retrying: qwenRetrying,
		},
	}
}

// qwenTools are those that qwen offers in safe mode.
const qwenTools = "agent,get_goal,glob,grep_search,list_agents,read_file,skill,tool_call,tool_search,update_goal,cron_create,cron_delete," +
	"cron_list,enter_worktree,exit_worktree,loop_wakeup,read_mcp_resource,record_artifact,report_findings,send_message,task_stop,web_fetch"

func prepareQwen(c *call) {
	// qwen puts a space before each @ on stdin, and leaves a system prompt alone.
	c.env, c.stdin = append(c.env, "QWEN_SYSTEM_MD="+c.file("system.md", c.Prompt)), answerAbove
	c.add("--safe-mode", "-o", "stream-json", "--approval-mode", "default", "--chat-recording=false", "--max-tool-calls", "0",
		// The limit of 0 is what holds. This list only keeps a model from trying, which would end the run.
		"--exclude-tools", qwenTools)
	c.option("-m", c.Model)
	// Together these two are one of qwen's logins. Alone, the key is OpenAI's.
	if os.Getenv("OPENAI_BASE_URL") != "" {
		c.keys = append(c.keys, "OPENAI_API_KEY")
	}
}

type qwenEvent struct {
	Type, Model, Result string
	IsError             bool `json:"is_error"`
	Error               struct{ Message string }
	Usage               struct {
		tokenUsage
		CacheRead int `json:"cache_read_input_tokens"`
	}
}

func readQwen(result proc.Result) (reply Reply, err error) {
	err = crashed(result)
	for event := range events[qwenEvent](result.Stdout) {
		reply.Model = cmp.Or(event.Model, reply.Model)
		if event.Type != "result" {
			continue
		}
		reply.InputTokens, reply.OutputTokens, reply.CacheReadTokens = event.Usage.Input, event.Usage.Output, event.Usage.CacheRead
		if event.IsError || result.ExitCode != 0 {
			failure := classifyWords(cmp.Or(event.Error.Message, event.Result))
			// It has already spent over a minute on a status that may pass.
			failure.retried = failure.status != 0 || failure.Failure == RateLimit
			return reply, failure
		}
		reply.Text, err = event.Result, nil
	}
	return reply, err
}

// qwenRetrying gives up at the first announced wait, which comes after a minute or more of silent tries.
func qwenRetrying(line string) (int, *Error) {
	if !strings.HasPrefix(line, "Retrying in ") {
		return 0, nil
	}
	why := classifyWords(line)
	why.retried = true
	return ownRetries + 1, why
}
