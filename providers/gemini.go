package providers

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"example.com/prr/internal/base/lazy"
	"example.com/prr/internal/base/proc"
	"example.com/prr/schema"
)

// geminiPreset offers no read access. Where gemini can see files, it replaces each @word in a prompt that
// resembles one of their names, which corrupts diffs, and it takes instructions from GEMINI.md.
func geminiPreset() preset {
	return preset{
		// With no model named, gemini spends requests on choosing one.
		name: "gemini", family: "google", model: "pro", listPrices: true, maxPrompt: 3_000_000,
		keys:   []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"},
		access: []schema.Access{schema.AccessWeb, schema.AccessWrite},
		caveats: map[schema.Access]string{
			schema.AccessWeb:   webCaveat,
			schema.AccessWrite: "has no shell, so it cannot run tests, and it reads the repository's GEMINI.md",
		},
		cli: &dialect{
			npm: "@google/gemini-cli", tested: "0.72.0", login: "set GEMINI_API_KEY, or run gemini once and sign in with an organization's account",
			prepare: prepareGemini, read: readGemini, progress: progressOf(geminiEvent.progress), retrying: geminiRetrying,
		},
	}
}

// geminiMention matches what gemini finds even in an empty folder: its own agents, and the folder.
var geminiMention = lazy.Regexp(`\\?@(generalist\b|cli_help\b|codebase_investigator\b|browser_agent\b|\./+(?:[^\w./]|$))`)

// The priorities of prr's rules for gemini's tools. The higher one wins.
const geminiDenial, geminiException = 900, 950

// prepareGemini always starts in an empty folder: no flag stops gemini from loading the .env of its own.
func prepareGemini(c *call) {
	// Plan mode would not do: a model can leave it, and is then allowed everything.
	policy := geminiRule("deny", geminiDenial, `"*"`)
	switch c.Access {
	case schema.AccessWeb:
		policy += geminiRule("allow", geminiException, `"google_web_search"`)
	case schema.AccessWrite:
		policy += geminiWriting(c)
	}
	if c.Access == schema.AccessWrite || geminiHasFolders() {
		c.stdin = "Each at sign below has had a backslash put before it; leave that out.\n" + strings.ReplaceAll(c.stdin, "@", `\@`)
	}
	c.stdin = geminiMention().ReplaceAllString(c.stdin, `\@$1`)
	c.add("-o", "stream-json", "--approval-mode", "default", "--policy", c.file("policy.toml", policy),
		"-e", "none", "--allowed-mcp-server-names", "none")
	c.option("-m", c.Model)
	// Trusting the empty folder lets gemini read a key from the user's own ~/.gemini/.env.
	c.env = append(c.env, "GEMINI_CLI_NO_RELAUNCH=true", "GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_SANDBOX=false")
	c.env = append(c.env, "GEMINI_CLI_IDE_WORKSPACE_PATH=") // an editor's terminal would add its folders
}

// geminiHasFolders reports whether the user's settings add folders to every run, which nothing can undo.
func geminiHasFolders() bool {
	data, _ := os.ReadFile(filepath.Join(ownFolder("GEMINI_CLI_HOME", ""), ".gemini", "settings.json")) // there may be none
	return regexp.MustCompile(`"includeDirectories"\s*:\s*\[\s*[^\s\]]`).Match(data)                    // the file may have comments
}

// geminiWriting opens the repository to a call, and returns the rules for its tools.
func geminiWriting(c *call) string {
	if strings.Contains(c.Dir, ",") {
		c.err = &Error{Failure: Other, Detail: "gemini cannot work in a folder with a comma in its path", Fix: "use another provider"}
	}
	c.add("--include-directories", c.Dir)
	c.stdin = fmt.Sprintf("Work in %s, and give tools absolute paths.\n\n%s", c.Dir, c.stdin)
	// A relative path would be written in the empty folder, and lost.
	inside := regexp.QuoteMeta(`"file_path":` + strings.TrimSuffix(quote(c.Dir+string(os.PathSeparator)), `"`))
	return geminiRule("allow", geminiException, `["read_file", "list_directory", "glob", "grep_search"]`) +
		geminiRule("allow", geminiException, `["write_file", "replace"]`) + "argsPattern = " + quote(inside) + "\n"
}

func geminiRule(decision string, priority int, tools string) string {
	return fmt.Sprintf("[[rule]]\ndecision = %q\npriority = %d\ntoolName = %s\n", decision, priority, tools)
}

// quote writes a string as JSON does, which TOML reads too.
func quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSuffix(quoted.String(), "\n")
}

type geminiEvent struct {
	Type, Role, Content, Status, Message string
	Tool                                 string `json:"tool_name"`
	Error                                struct{ Type, Message string }
	Stats                                struct {
		Total  int `json:"total_tokens"`
		Input  int `json:"input_tokens"`
		Cached int
		Models map[string]tokenUsage
	}
}

func (e geminiEvent) progress() string {
	switch {
	case e.Role == "assistant":
		return e.Content
	case e.Type == "tool_use":
		return "\n" + e.Tool + "\n"
	}
	return ""
}

// Exit codes of gemini. Its others are the service's HTTP status, modulo 256 except on Windows.
const (
	geminiNoLogin = 41
	geminiWrapsAt = 256
)

// geminiObject is all that gemini prints under -o json, which a wrapper around it may insist on.
type geminiObject struct {
	Response *string
	Warnings []string
	Error    struct{ Type, Message string }
	Stats    struct {
		Models map[string]struct {
			Tokens struct{ Prompt, Total, Cached int }
		}
	}
}

// geminiObjectIn finds an answer or an error among whatever else has been printed.
func geminiObjectIn(output string) geminiObject {
	rest := output
	for line := range strings.Lines(output) {
		var o geminiObject
		if strings.HasPrefix(line, "{") && json.NewDecoder(strings.NewReader(rest)).Decode(&o) == nil && (o.Response != nil || o.Error.Message != "") {
			return o
		}
		rest = rest[len(line):]
	}
	return geminiObject{}
}

func (o geminiObject) read(result proc.Result) (Reply, error) {
	reply := Reply{Text: *o.Response}
	models := map[string]tokenUsage{}
	for name, model := range o.Stats.Models {
		models[name] = tokenUsage{Input: model.Tokens.Prompt}
		reply.CacheReadTokens += model.Tokens.Cached
		reply.InputTokens += model.Tokens.Prompt
		reply.OutputTokens += model.Tokens.Total - model.Tokens.Prompt
	}
	reply.Model = busiest(models)
	for _, warning := range o.Warnings {
		if mentions(warning, "loop detected", "session turns exceeded") {
			o.Error.Message = cmp.Or(o.Error.Message, warning)
		}
	}
	if result.ExitCode != 0 || o.Error.Message != "" {
		return reply, geminiFailure(result, o.Error.Type, o.Error.Message)
	}
	return reply, nil
}

func readGemini(result proc.Result) (reply Reply, err error) {
	if object := geminiObjectIn(result.Stdout); object.Response != nil {
		return object.read(result)
	}
	err = crashed(result)
	if fatal := geminiObjectIn(result.Stderr).Error; result.ExitCode == geminiNoLogin {
		err = &Error{Failure: NotLoggedIn, Detail: cmp.Or(fatal.Message, lastLines(result.Stderr))}
	} else if fatal.Message != "" {
		err = geminiFailure(result, fatal.Type, fatal.Message)
	}
	var text strings.Builder
	var trouble string
	for event := range events[geminiEvent](result.Stdout) {
		switch {
		case event.Role == "assistant":
			text.WriteString(event.Content)
		case event.Type == "tool_use", event.Type == "error" && strings.HasPrefix(event.Message, "Agent execution blocked"):
			text.Reset() // what came before was talk along the way, or an answer that a hook of the user's sent back
		case event.Type == "error":
			trouble = event.Message
		case event.Type == "result":
			// Only the total counts thinking.
			reply.InputTokens, reply.OutputTokens = event.Stats.Input, event.Stats.Total-event.Stats.Input
			reply.Model, reply.CacheReadTokens = busiest(event.Stats.Models), event.Stats.Cached
			if event.Status != "success" || trouble != "" {
				err = geminiFailure(result, event.Error.Type, cmp.Or(event.Error.Message, trouble))
			} else if result.ExitCode == 0 {
				err = nil
			}
		}
	}
	reply.Text = text.String()
	return reply, err
}

// busiest goes by input, of which the model that runs searches gets little.
func busiest(models map[string]tokenUsage) (model string) {
	for name, usage := range models {
		if most := models[model].Input; model == "" || usage.Input > most || usage.Input == most && name < model {
			model = name
		}
	}
	return strings.TrimSuffix(model, "-customtools")
}

func geminiFailure(result proc.Result, kind, said string) *Error {
	switch status := result.ExitCode%geminiWrapsAt + geminiWrapsAt; {
	case strings.Contains(kind+result.Stderr, "TerminalQuotaError"), mentions(said, "exhausted your capacity"):
		return &Error{Failure: Quota, Detail: said}
	case mentions(said, "empty response", "no final response"):
		return &Error{Failure: Empty, Detail: said}
	case mentions(said, "response was truncated", "loop detected"):
		return &Error{Failure: CutOff, Detail: said}
	case mentions(said, "response was blocked"):
		return &Error{Failure: Refused, Detail: said}
	case status >= http.StatusBadRequest:
		return classify(status, said)
	}
	return classifyWords(said)
}

var geminiRetry = lazy.Regexp(`^Attempt (\d+) failed(?:.*Retrying after (\d+ms))?`)

// geminiRetrying reads lines such as "Attempt 1 failed with status 429. Retrying with backoff...".
func geminiRetrying(line string) (int, *Error) {
	match := geminiRetry().FindStringSubmatch(line)
	if match == nil {
		return 0, nil
	}
	n, _ := strconv.Atoi(match[1]) // digits
	why := classifyWords(line)
	if _, body, ok := strings.Cut(line, "ApiError: "); ok {
		why = bodyFailure(why.status, body)
	}
	if wait, err := time.ParseDuration(match[2]); err == nil {
		why.RetryAfter = wait
	}
	// A message of several lines has its wait on a later one.
	if why.Failure == Other && (why.RetryAfter > 0 || mentions(line, "quota")) {
		why.Failure = RateLimit
	} else if why.Failure == Other {
		why.Failure = Unavailable
	}
	return n, why
}
