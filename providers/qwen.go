package providers

import (
	"cmp"
	"os"

	"example.com/prr/internal/proc"
)

// qwenPreset offers no access: like gemini, qwen expands each @word that names a file.
func qwenPreset() preset {
	return preset{
		name: "qwen", family: "alibaba", maxPrompt: 700_000,
		keys: []string{"DASHSCOPE_API_KEY", "BAILIAN_CODING_PLAN_API_KEY"},
		cli: &dialect{
			npm: "@qwen-code/qwen-code", tested: "0.24.4", login: "run qwen once and use /auth",
			prepare: prepareQwen, read: readQwen, progress: progressOf(claudeEvent.progress),
		},
	}
}

func prepareQwen(c *call) {
	c.add("--safe-mode", "-o", "stream-json", "--approval-mode", "default", "--chat-recording=false", "--max-tool-calls", "0")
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
	Usage               tokenUsage
}

func readQwen(result proc.Result) (reply Reply, err error) {
	err = crashed(result)
	for event := range events[qwenEvent](result.Stdout) {
		reply.Model = cmp.Or(event.Model, reply.Model)
		if event.Type != "result" {
			continue
		}
		reply.InputTokens, reply.OutputTokens = event.Usage.Input, event.Usage.Output
		if event.IsError || result.ExitCode != 0 {
			return reply, classifyWords(cmp.Or(event.Error.Message, event.Result))
		}
		reply.Text, err = event.Result, nil
	}
	return reply, err
}
