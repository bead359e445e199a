package providers

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"

	"example.com/prr/internal/base/proc"
	"example.com/prr/schema"
)

// kimiPreset offers no write access, because kimi cannot be kept inside a folder.
func kimiPreset() preset {
	return preset{
		name: "kimi", family: "moonshot", maxPrompt: 700_000,
		keys:   []string{"KIMI_MODEL_API_KEY", "KIMI_API_KEY"},
		access: []schema.Access{schema.AccessRead, schema.AccessWeb},
		caveats: map[schema.Access]string{
			schema.AccessRead: outsideCaveat,
			schema.AccessWeb:  "can search only when logged in to a Kimi account, and " + webCaveat,
		},
		cli: &dialect{
			npm: "@moonshot-ai/kimi-code", tested: "2.1.0", login: "run kimi login",
			prepare: prepareKimi, read: readKimi, progress: progressOf(kimiEvent.progress),
		},
	}
}

// prepareKimi puts the prompt in an agent file. kimi reads no stdin, and an argument would be limited in
// size and shown to everyone on the machine.
func prepareKimi(c *call) {
	tools, prompt := "", c.Prompt
	switch c.Access {
	case schema.AccessRead:
		// It stays in the empty folder: in one that the user has trusted, it may start the repository's MCP servers.
		c.pointAtRepository()
		tools, prompt = "Read, Grep, Glob", c.stdin
		c.add("--add-dir", c.Dir)
	case schema.AccessWeb:
		tools = "WebSearch"
	}
	// The file is a template. Splitting each ${ with a variable that is always empty keeps the text as it is.
	prompt = strings.ReplaceAll(prompt, "${", "$${role_additional}{")
	agent := fmt.Sprintf("---\nname: prr\ndescription: prr\ntools: [%s]\n---\n%s\n", tools, prompt)
	c.add("-p", answerAbove, "--output-format", "stream-json", "--agent-file", c.file("prr.md", agent))
	c.env = append(c.env, "KIMI_CODE_NO_AUTO_UPDATE=1", "KIMI_CODE_INFINITE_RETRY=0", "KIMI_LOOP_MAX_ATTEMPTS_PER_STEP="+strconv.Itoa(1+c.retries()))
	// A login through variables names its model there; otherwise a model is an alias in kimi's config.
	if c.Model != "" && os.Getenv("KIMI_MODEL_NAME") != "" {
		c.env = append(c.env, "KIMI_MODEL_NAME="+c.Model)
	} else {
		c.option("-m", c.Model)
	}
	if c.Effort != "" {
		c.env = append(c.env, "KIMI_MODEL_THINKING_EFFORT="+c.Effort)
	}
}

type kimiEvent struct {
	Role, Content string
	Calls         []struct{ Function struct{ Name string } } `json:"tool_calls"`
}

func (e kimiEvent) progress() (text string) {
	if e.Role == "assistant" && e.Content != "" {
		text = e.Content + "\n"
	}
	for _, call := range e.Calls {
		text += call.Function.Name + "\n"
	}
	return text
}

func readKimi(result proc.Result) (reply Reply, err error) {
	for event := range events[kimiEvent](result.Stdout) {
		if event.Role == "assistant" {
			reply.Text = event.Content
		}
	}
	if result.ExitCode == 0 {
		return reply, nil
	}
	match := regexp.MustCompile(`failed to run prompt: (?:provider\.(\w+): (?:(\d{3}) )?)?(.*)`).FindStringSubmatch(result.Stderr)
	if match == nil {
		return reply, crashed(result)
	}
	kind, said := match[1], match[3]
	status, _ := strconv.Atoi(match[2]) // zero if there is none
	switch {
	case mentions(said, "empty response"):
		return reply, &Error{Failure: Empty, Detail: said}
	case kind == "auth_error" && status == 0:
		return reply, &Error{Failure: NotLoggedIn, Detail: said}
	case kind == "filtered":
		return reply, &Error{Failure: Refused, Detail: said}
	}
	failure := classify(status, said)
	if failure.Failure == Other {
		failure.Failure = cmp.Or(map[string]Failure{"connection_error": Unavailable, "rate_limit": RateLimit}[kind], Other)
	}
	return reply, failure
}
