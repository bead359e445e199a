package providers

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/sjson"

	"example.com/prr/internal/base/proc"
	"example.com/prr/schema"
)

func opencodePreset() preset {
	return preset{
		name: "opencode", maxPrompt: 700_000,
		keys:    []string{"OPENCODE_API_KEY"},
		access:  []schema.Access{schema.AccessRead},
		caveats: map[schema.Access]string{schema.AccessRead: "follows symbolic links, so it " + outsideCaveat},
		cli: &dialect{
			npm: "opencode-ai", tested: "1.19.5", login: "run opencode auth login", readsAround: true,
			prepare: prepareOpencode, read: readOpencode, progress: progressOf(opencodeEvent.progress), retrying: opencodeRetrying,
		},
	}
}

// opencodeKeys holds the key variables of the hosts that do not use HOST_API_KEY.
var opencodeKeys = map[string][]string{
	"google": {"GEMINI_API_KEY"}, "moonshotai": {"MOONSHOT_API_KEY"}, "moonshotai-cn": {"MOONSHOT_API_KEY"},
	"zai": {"ZHIPU_API_KEY"}, "zai-coding-plan": {"ZHIPU_API_KEY"}, "zhipuai": {"ZHIPU_API_KEY"}, "zhipuai-coding-plan": {"ZHIPU_API_KEY"},
}

// prepareOpencode always starts in an empty folder. In the repository, it would start the user's MCP servers
// there, and take instructions from the AGENTS.md beside each file that it reads.
func prepareOpencode(c *call) {
	// opencode writes files unless told otherwise, and an agent's own rules outrank the user's.
	permission := `{"*":"deny"}`
	if c.Access == schema.AccessRead {
		// The last rule that matches wins. Those for .env files are opencode's own, which these would replace.
		permission = `{"*":"deny","read":{"*":"allow","*.env":"deny","*.env.*":"deny","*.env.example":"allow"},"grep":"allow","glob":"allow",` +
			`"external_directory":{` + quote(filepath.Join(c.Dir, "*")) + `:"allow"}}`
		c.pointAtRepository()
	}
	config := cmp.Or(os.Getenv("OPENCODE_CONFIG_CONTENT"), "{}")
	for _, setting := range [][2]string{
		{"agent.prr", `{"mode":"primary","permission":` + permission + `}`},
		// Reading a file would start the language server that the repository supplies.
		{"lsp", "false"}, {"formatter", "false"}, {"snapshot", "false"}, {"share", `"disabled"`},
		// A full window must be an error, or the model would review a summary.
		{"compaction.auto", "false"}, {"compaction.prune", "false"},
	} {
		config, _ = sjson.SetRaw(config, setting[0], setting[1]) // these paths are valid
	}
	c.add("run", "--pure", "--title", "prr", "--format", "json", "--agent", "prr", "--print-logs", "--log-level", "ERROR")
	c.env = append(c.env, "OPENCODE_CONFIG_CONTENT="+config, "OPENCODE_PERMISSION="+permission,
		"OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_CLAUDE_CODE=1", "OPENCODE_DISABLE_EXTERNAL_SKILLS=1")
	c.option("-m", c.Model)
	c.option("--variant", c.Effort)
	// Its models are named HOST/MODEL, and it may see that host's key.
	if host, _, ok := strings.Cut(c.Model, "/"); ok {
		c.keys = append(c.keys, strings.ToUpper(host)+"_API_KEY")
		c.keys = append(c.keys, opencodeKeys[host]...)
	}
}

type opencodeEvent struct {
	Type string
	Part struct {
		Text, Tool, Reason string
		Cost               float64
		Tokens             struct {
			Input, Output, Reasoning int
			Cache                    struct{ Read, Write int }
		}
	}
	Error struct {
		Name string
		Data struct {
			Message    string
			StatusCode int
		}
	}
}

func (e opencodeEvent) progress() string {
	if text := e.Part.Text + e.Part.Tool; text != "" {
		return text + "\n"
	}
	return ""
}

func readOpencode(result proc.Result) (reply Reply, err error) {
	err = crashed(result)
	var cost float64
	for event := range events[opencodeEvent](result.Stdout) {
		switch part := event.Part; event.Type {
		case "step_start":
			reply.Text = ""
		case "text":
			reply.Text += part.Text
		case "step_finish":
			reply.InputTokens += part.Tokens.Input + part.Tokens.Cache.Read + part.Tokens.Cache.Write
			reply.OutputTokens += part.Tokens.Output + part.Tokens.Reasoning
			reply.CacheReadTokens += part.Tokens.Cache.Read
			reply.CacheWriteTokens += part.Tokens.Cache.Write
			// It says 0 for a model whose price it does not know.
			cost += part.Cost
			if cost > 0 {
				reply.Cost = &cost
			}
			err = stopped(part.Reason)
		case "error":
			if event.Error.Name == "ProviderAuthError" {
				return reply, &Error{Failure: NotLoggedIn, Detail: event.Error.Data.Message}
			}
			return reply, classify(event.Error.Data.StatusCode, cmp.Or(event.Error.Data.Message, event.Error.Name))
		}
	}
	if result.ExitCode != 0 {
		return reply, crashed(result)
	}
	return reply, err
}

// opencodeRetrying reads the log, which is the only sign that opencode is trying again.
func opencodeRetrying(line string) (int, *Error) {
	_, said, ok := strings.Cut(line, " error.error=")
	if !ok || !strings.HasPrefix(line, "timestamp=") || !strings.Contains(line, `message="stream error"`) {
		return 0, nil
	}
	why := classifyWords(strings.Trim(said, "\"\r\n"))
	if why.Failure == Other {
		why.Failure = Unavailable
	}
	return 0, why
}
