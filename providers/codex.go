package providers

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"example.com/prr/internal/base/proc"
	"example.com/prr/schema"
)

func codexPreset() preset {
	return preset{
		name: "codex", family: "openai", listPrices: true, maxPrompt: 1_000_000,
		keys:   []string{"CODEX_API_KEY"},
		access: []schema.Access{schema.AccessRead, schema.AccessWeb, schema.AccessWrite},
		caveats: map[schema.Access]string{
			schema.AccessRead:  outsideCaveat,
			schema.AccessWeb:   webCaveat,
			schema.AccessWrite: "runs commands in its sandbox, and " + outsideCaveat,
		},
		cli: &dialect{
			npm: "@openai/codex", tested: "0.177.3", login: "run codex login, or set CODEX_API_KEY",
			prepare: prepareCodex, read: readCodex, progress: progressOf(codexEvent.progress), retrying: codexRetrying, takesSchema: true,
			countsFromOne: true, // over WebSockets it starts at two, and may name no address
			probe: func(run func(...string) proc.Result) (string, bool) {
				return "logged in", run("login", "status").ExitCode == 0 // its own words show part of the key
			},
		},
	}
}

func prepareCodex(c *call) {
	set := func(settings ...string) {
		for _, setting := range settings {
			c.add("-c", setting)
		}
	}
	// A user's config may trust the repository, whose own config can then start programs outside the sandbox.
	c.add("exec", "--json", "--ephemeral", "--skip-git-repo-check", "--ignore-user-config", "--ignore-rules")
	set("approval_policy=never", "project_doc_max_bytes=0", "skills.include_instructions=false", "agents.enabled=false",
		"shell_environment_policy.inherit=core")
	if codexMayUseKeyring() {
		set("cli_auth_credentials_store=auto")
	}
	// Unlike --disable, these settings do not fail when a later version drops a name.
	off := []string{"hooks", "multi_agent", "apps", "plugins", "unbounded_connection_retries", "goals", "sleep_tool", "image_generation"}
	switch c.Access {
	case schema.AccessRead:
		c.pointAtRepository() // started there, it would load each of the repository's skills that the prompt names
	case schema.AccessWrite:
		c.dir = c.Dir
	default:
		off = append(off, "shell_tool", "view_image")
	}
	for _, feature := range off {
		set("features." + feature + "=false")
	}
	if c.Access == schema.AccessWrite {
		c.add("-s", "workspace-write")
		set("sandbox_workspace_write.exclude_slash_tmp=true", "sandbox_workspace_write.exclude_tmpdir_env_var=true")
	} else {
		c.add("-s", "read-only")
	}
	if c.Access == schema.AccessWeb {
		set("web_search=live")
	} else {
		set("web_search=disabled")
	}
	c.option("-m", c.Model)
	if c.Effort != "" {
		set("model_reasoning_effort=" + c.Effort)
	}
	if c.Schema != nil {
		c.add("--output-schema", c.file("schema.json", string(c.Schema)))
	}
	c.add("-")
}

// codexMayUseKeyring makes up for the ignored config, which is where a user chooses the keyring. With a
// login in a file it must stay off, or a refreshed token would be moved out of that file.
func codexMayUseKeyring() bool {
	_, err := os.Stat(filepath.Join(ownFolder("CODEX_HOME", ".codex"), "auth.json"))
	return errors.Is(err, fs.ErrNotExist) && os.Getenv("CODEX_API_KEY") == ""
}

type codexEvent struct {
	Type, Message string
	Item          struct{ Type, Text, Command, Query string }
	Error         struct{ Message string }
	Usage         struct {
		tokenUsage
		CacheRead  int `json:"cached_input_tokens"`
		CacheWrite int `json:"cache_write_input_tokens"`
	}
}

func (e codexEvent) progress() string {
	if text := e.Item.Text + e.Item.Command + e.Item.Query; e.Type == "item.completed" && text != "" {
		return text + "\n"
	}
	return ""
}

// readCodex goes by how the turn ended: runs that succeed have error events too.
func readCodex(result proc.Result) (reply Reply, err error) {
	err = crashed(result)
	for event := range events[codexEvent](result.Stdout) {
		switch {
		case event.Type == "item.completed" && event.Item.Type == "agent_message":
			reply.Text = event.Item.Text
		case event.Type == "turn.completed" && result.ExitCode == 0:
			reply.InputTokens, reply.OutputTokens, err = event.Usage.Input, event.Usage.Output, nil
			reply.CacheReadTokens, reply.CacheWriteTokens = event.Usage.CacheRead, event.Usage.CacheWrite
		case event.Type == "turn.failed" && mentions(event.Error.Message, "reason: max_output_tokens"):
			err = stopped("max_output_tokens")
		case event.Type == "turn.failed":
			err = classifyWords(event.Error.Message)
		}
	}
	return reply, err
}

// codexRetrying leaves out failed connections and WebSockets, from which codex recovers by falling back to HTTP.
func codexRetrying(line string) (int, *Error) {
	for event := range events[codexEvent](line) {
		var n int
		_, why, _ := strings.Cut(event.Message, "(")
		if _, err := fmt.Sscanf(event.Message, "Reconnecting... %d/", &n); err == nil && mentions(why, "url: http", "high demand", "rate limit") {
			return n, classifyWords(strings.TrimSuffix(why, ")"))
		}
	}
	return 0, nil
}
