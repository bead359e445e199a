package providers

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"path/filepath"
	"strings"

	"example.com/prr/internal/base/lazy"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/base/proc"
	"example.com/prr/schema"
)

var (
	providerName = lazy.Regexp(`^[A-Za-z0-9][\w.-]*$`)
	regionName   = lazy.Regexp(`^[a-z][a-z0-9-]*$`)
	projectName  = lazy.Regexp(`^[a-z0-9][a-z0-9.:-]*$`)
	variableName = lazy.Regexp(`^[A-Za-z_]\w*$`)
)

// check finds the preset that a configuration entry builds on, and the entry's mistakes.
func check(config schema.ProviderConfig, known []preset) (entry, schema.Problems) {
	types := append([]preset{commandPreset()}, known...)
	base, ok := findPreset(types, cmp.Or(config.Type.Value, config.Name.Value))
	switch {
	case !ok && config.Type.Value != "":
		return entry{}, schema.Problems{{Pos: config.Type.Pos, Message: plaintext.Unknown("provider type", config.Type.Value, presetNames(types))}}
	case !ok || config.Name.Value == "command" && config.Type.Value == "":
		message := plaintext.Unknown("preset", config.Name.Value, presetNames(known))
		return entry{}, schema.Problems{{Pos: config.Name.Pos, Message: message + "; a provider of your own needs a type, such as command or openai"}}
	}
	e := entry{preset: base, config: config}
	var problems schema.Problems
	for _, mistake := range append(e.strayKeys(), e.badValues()...) {
		problems = append(problems, schema.Problem{Pos: config.Name.Pos, Message: fmt.Sprintf("provider %q: %s", config.Name.Value, mistake)})
	}
	if len(problems) == 0 && e.api != nil {
		e.preset = e.relocated()
	}
	return e, problems
}

// strayKeys reports the keys that this sort of provider would ignore.
func (e entry) strayKeys() (mistakes []string) {
	c, isAPI := e.config, e.api != nil
	for _, key := range []struct {
		name         string
		set, applies bool
		appliesTo    string
	}{
		{"command", c.Command != nil, !isAPI, "CLIs and commands"},
		{"base-url", c.BaseURL != "", isAPI, "APIs"},
		{"json", c.JSON != "", isAPI, "APIs"},
		{"api", c.API != "", isAPI && e.api.format.isOpenAI(), "APIs in OpenAI's format"},
		{"tools", c.Tools != nil, isAPI, "APIs"},
		{"max-tokens", c.MaxTokens != 0, isAPI, "APIs"},
		{"context-tokens", c.ContextTokens != 0, e.name == "ollama", "ollama"},
		{"max-call-cost", c.MaxCallCost != nil, e.name == "claude", "claude"},
		{"headers", c.Headers != nil, isAPI, "APIs"},
		{"api-key-command", c.APIKeyCommand != nil, isAPI, "APIs"},
		{"region", c.Region != "", isAPI && e.api.cloud != nil, "Bedrock and Vertex"},
		{"project", c.Project != "", isAPI && e.api.cloud != nil && e.api.cloud.path != "", "Vertex"},
		{"reports-cost", c.ReportsCost != nil, e.name == "command", "the command type"},
		{"access", c.Access != nil, e.name == "command", "the command type"},
	} {
		if key.set && !key.applies {
			mistakes = append(mistakes, fmt.Sprintf("%s applies only to %s; remove it", key.name, key.appliesTo))
		}
	}
	return mistakes
}

func (e entry) badValues() (mistakes []string) {
	c := e.config
	unless := func(fine bool, mistake string) {
		if !fine {
			mistakes = append(mistakes, mistake)
		}
	}
	unless(providerName().MatchString(c.Name.Value), "a name holds only letters, digits, dots, dashes and underscores")
	// Neither value is repeated: it may be, or hold, a key.
	unless(c.APIKeyEnv == "" || variableName().MatchString(c.APIKeyEnv), "api-key-env is the name of a variable, such as MY_KEY, and not the key itself")
	unless(c.BaseURL == "" || hostOf(c.BaseURL) != "", "base-url must be like https://HOST/v1, with no password or query; a key goes in api-key-env")
	unless(c.MaxCallCost == nil || *c.MaxCallCost > 0, "max-call-cost must be more than 0; remove it for no cap")
	unless(c.APIKeyCommand == nil || len(c.APIKeyCommand) > 0 && c.APIKeyCommand[0] != "", "give a program, as api-key-command: [PROGRAM, ARGUMENT]")
	for name := range c.Headers {
		unless(c.APIKeyCommand == nil || !strings.EqualFold(name, "Authorization"),
			"the Authorization header would take the place of the key that api-key-command prints; remove one")
	}
	// Both become part of an address, to which the key is sent.
	unless(c.Region == "" || regionName().MatchString(c.Region), "a region holds only lower-case letters, digits and dashes, as us-east-1 does")
	unless(c.Project == "" || projectName().MatchString(c.Project), "project is the id or the number of a Google Cloud project")
	mistakes = append(mistakes, headerMistakes(c.Headers)...)
	if len(c.Command) == 0 || c.Command[0] == "" {
		unless(e.name != "command" && c.Command == nil, "give a program, as command: [PROGRAM, ARGUMENT]")
	} else if program := c.Command[0]; e.cli != nil {
		unless(filepath.IsAbs(program) || filepath.Base(program) == program,
			"command must be an absolute path or a name on PATH, so that the repository under review cannot supply it")
	}
	for _, err := range []error{proc.CheckModelName(c.Model), checkEffort(c.Effort)} {
		if err != nil {
			mistakes = append(mistakes, err.Error())
		}
	}
	return mistakes
}

// hostOf returns the scheme and host of a plain web address, or "".
func hostOf(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return ""
	}
	usualPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), usualPort)
}

// isPrivate reports whether what is sent to an address is encrypted, or stays on this machine.
func isPrivate(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "https" || u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
}

// relocated returns the preset less what belongs to its maker's host, if base-url names another.
func (e entry) relocated() preset {
	p, api := e.preset, *e.api
	atHome := hostOf(e.config.BaseURL) == hostOf(api.url)
	if api.cloud != nil {
		atHome = api.cloud.serves(e.config.BaseURL)
	} else if api.url == "" { // each customer has an address of its own, in any domain
		atHome = isPrivate(e.config.BaseURL)
	}
	if e.config.BaseURL == "" || atHome {
		return p
	}
	// A gateway passes on the maker's price, but need not say what a call cost.
	p.keys, p.reportsCost, p.api = nil, false, &api
	api.urlEnvs, api.keyCommand = nil, nil
	// Under another name, these two types are wire formats that any server may speak.
	if e.config.Name.Value != p.name && (p.name == "openai" || p.name == "anthropic") {
		p.family, p.model, api.oldLimit = "", "", true
	}
	return p
}
