package providers

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/base/proc"
	"example.com/prr/schema"
)

func claudePreset() preset {
	return preset{
		name: "claude", family: "anthropic", aliases: map[string]string{"opus": "opus"},
		listPrices: true, reportsCost: true, maxPrompt: 1_000_000,
		keys:   []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"},
		access: []schema.Access{schema.AccessRead, schema.AccessWeb, schema.AccessWrite},
		caveats: map[schema.Access]string{
			schema.AccessWeb:   webCaveat,
			schema.AccessWrite: "has no shell, so it cannot run tests",
		},
		cli: &dialect{
			npm: "@anthropic-ai/claude-code", tested: "2.1.358", login: "run claude auth login, or set ANTHROPIC_API_KEY",
			prepare: prepareClaude, read: readClaude, progress: progressOf(claudeEvent.progress), takesSchema: true, settings: claudeLogin,
			probe: func(run func(...string) proc.Result) (string, bool) {
				status := run("auth", "status").Stdout
				return "logged in (" + gjson.Get(status, "authMethod").Str + ")", gjson.Get(status, "loggedIn").Bool()
			},
		},
	}
}

const claudeHelpers = "apiKeyHelper,awsAuthRefresh,awsCredentialExport,gcpAuthRefresh"

func prepareClaude(c *call) {
	settings := claudeLogin()
	// These are shell commands, which would otherwise find scripts and packages in the repository.
	for _, key := range strings.Split(claudeHelpers, ",") {
		if command := gjson.Get(settings, key).Str; command != "" {
			settings, _ = sjson.Set(settings, key, "cd / && "+command) // these paths are valid
		}
	}
	// The user's env block outranks the environment.
	pinned := [][2]string{{"CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"}, {"CLAUDE_CODE_MAX_RETRIES", strconv.Itoa(c.retries())}}
	if c.Effort != "" {
		pinned = append(pinned, [2]string{"CLAUDE_CODE_EFFORT_LEVEL", c.Effort})
	}
	for _, pair := range pinned {
		settings, _ = sjson.Set(settings, "env."+pair[0], pair[1])
		c.env = append(c.env, pair[0]+"="+pair[1])
	}
	c.add("-p", "--output-format", "stream-json", "--verbose", "--safe-mode", "--restricted", "--strict-mcp-config",
		"--disable-slash-commands", "--no-session-persistence", "--settings", c.file("settings.json", settings))
	switch c.Access {
	case schema.AccessRead:
		c.add("--add-dir", c.Dir, "--tools", "Read,Grep,Glob", "--permission-mode", "dontAsk")
		c.pointAtRepository() // started there, a version manager's shim would let the branch choose the program
	case schema.AccessWeb:
		c.add("--tools", "WebSearch", "--allowedTools", "WebSearch", "--permission-mode", "dontAsk")
	case schema.AccessWrite:
		c.add("--tools", "Read,Grep,Glob,Edit,Write", "--permission-mode", "acceptEdits")
		c.dir = c.Dir
	default:
		c.add("--tools", "", "--permission-mode", "dontAsk")
	}
	c.option("--model", c.Model)
	c.option("--effort", c.Effort)
	if limit := c.config.MaxCallCost; limit != nil {
		if c.spent >= *limit {
			c.err = overBudget("its failed tries have cost all that the call may")
		}
		c.add("--max-budget-usd", strconv.FormatFloat(*limit-c.spent, 'f', -1, 64))
	}
	if c.Schema != nil {
		// claude refuses a schema that names a draft which it does not know.
		plain, _ := sjson.DeleteBytes(c.Schema, "$schema") // the path is valid
		var line bytes.Buffer
		c.err = cmp.Or(c.err, json.Compact(&line, plain))
		c.add("--json-schema", line.String())
	}
}

// claudeLogin returns the part of the user's settings that says how to reach a model. --restricted drops
// them all, and with them any rule that would let a tool out of the folder.
func claudeLogin() string {
	dir := ownFolder("CLAUDE_CONFIG_DIR", ".claude")
	if !filepath.IsAbs(dir) {
		return "{}" // it would be the repository's
	}
	data, _ := os.ReadFile(filepath.Join(dir, "settings.json")) // most people have none
	if settings := plaintext.Decode(data); gjson.Valid(settings) {
		return gjson.Get(settings, "{"+claudeHelpers+",env,model}").Raw
	}
	return "{}"
}

// claudeKeys returns the variables of the cloud that claude is set to use, and the values that its settings give to known keys.
func claudeKeys(known []string) (cloud, secrets []string) {
	env := gjson.Get(claudeLogin(), "env").Map()
	for _, name := range known {
		if value := strings.TrimSpace(env[name].Str); value != "" && !slices.Contains(secrets, value) {
			secrets = append(secrets, value)
		}
	}
	const bedrock = "CLAUDE_CODE_USE_BEDROCK"
	if slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(cmp.Or(env[bedrock].String(), os.Getenv(bedrock)))) {
		cloud = bedrockPreset().keys
	}
	return cloud, secrets
}

// claudeEvent is a line of claude's output, whose form qwen follows too.
type claudeEvent struct {
	Type, Subtype string
	IsSynthetic   bool
	Message       struct {
		ID, Model string
		Content   []struct {
			Type, Text, Name, Thinking string
			Input                      json.RawMessage
		}
		Usage struct {
			tokenUsage
			CacheRead  int `json:"cache_read_input_tokens"`
			CacheWrite int `json:"cache_creation_input_tokens"`
		}
	}

	Result           string
	StructuredOutput json.RawMessage `json:"structured_output"`
	IsError          bool            `json:"is_error"`
	Errors           []string
	StopReason       string   `json:"stop_reason"`
	APIStatus        int      `json:"api_error_status"`
	APIError         string   `json:"api_error"`
	Turns            int      `json:"num_turns"`
	Cost             *float64 `json:"total_cost_usd"`
	ModelUsage       map[string]struct{ InputTokens, OutputTokens, CacheReadInputTokens, CacheCreationInputTokens int }
}

func (e claudeEvent) progress() (text string) {
	for _, block := range e.Message.Content {
		if e.Type == "assistant" && block.Text+block.Name != "" {
			text += block.Text + block.Name + "\n"
		}
	}
	return text
}

func readClaude(result proc.Result) (reply Reply, err error) {
	err = crashed(result)
	wroteLast, continued, lastID := false, false, ""
	for event := range events[claudeEvent](result.Stdout) {
		// After a cut-off it asks the model to go on, and its result is only the last piece.
		// A tool's result starts a new answer, and so does the reminder to use the schema.
		if event.Type == "user" {
			reminds := len(event.Message.Content) > 0 && strings.Contains(event.Message.Content[0].Text, "StructuredOutput")
			continued, wroteLast = event.IsSynthetic && (continued || wroteLast && !reminds), false
		}
		// claude words its own errors as messages from a model of this name.
		if event.Type == "assistant" && event.Message.Model != "<synthetic>" {
			reply.Model, reply.Estimated = event.Message.Model, true
			if usage := event.Message.Usage; event.Message.ID != lastID { // each block of a message repeats its usage
				lastID = event.Message.ID
				reply.InputTokens += usage.Input + usage.CacheRead + usage.CacheWrite
				reply.CacheReadTokens += usage.CacheRead
				reply.CacheWriteTokens += usage.CacheWrite
			}
			for _, block := range event.Message.Content {
				reply.OutputTokens += (len(block.Text) + len(block.Thinking) + len(block.Input)) / usualBytesPerToken
				reply.Text, wroteLast = cmp.Or(block.Text, reply.Text), wroteLast || block.Text != ""
			}
		}
		if event.Type != "result" {
			continue
		}
		reply = Reply{Text: reply.Text, Model: reply.Model, Cost: event.Cost} // its own count replaces the estimate
		for _, usage := range event.ModelUsage {
			reply.InputTokens += usage.InputTokens + usage.CacheReadInputTokens + usage.CacheCreationInputTokens
			reply.OutputTokens += usage.OutputTokens
			reply.CacheReadTokens += usage.CacheReadInputTokens
			reply.CacheWriteTokens += usage.CacheCreationInputTokens
		}
		if err = event.failure(); err == nil && result.ExitCode != 0 {
			err = crashed(result)
		} else if err == nil {
			reply.Text = event.Result
			if bytes.HasPrefix(event.StructuredOutput, []byte("{")) {
				reply.Text = string(event.StructuredOutput)
			} else if continued {
				err = stopped("max_output_tokens")
			}
		}
	}
	return reply, err
}

// overBudget is no Quota, which would count as an outage and send the prompt to a provider with no cap.
func overBudget(detail string) *Error {
	return &Error{Failure: Other, Detail: detail, Fix: "raise max-call-cost for this provider in the config"}
}

// failure does not trust the subtype, which is "success" even for the service's errors.
func (e claudeEvent) failure() error {
	said := cmp.Or(e.Result, strings.Join(e.Errors, "; "), e.Subtype)
	switch {
	case e.StopReason == "refusal":
		return &Error{Failure: Refused, Detail: said}
	case e.Subtype == "error_max_budget_usd":
		return overBudget(said)
	case e.APIError == "max_output_tokens":
		return stopped(e.APIError)
	case e.APIError == "no_credential":
		return &Error{Failure: NotLoggedIn, Detail: said}
	case e.APIError == "connection_failed":
		return &Error{Failure: Unavailable, Detail: said}
	case e.IsError:
		return classify(e.APIStatus, said)
	case e.Turns == 0:
		return &Error{Failure: Other, Detail: "claude answered without asking a model: " + said}
	}
	return nil
}
