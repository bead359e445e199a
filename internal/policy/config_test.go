package policy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/schema"
)

func config(text string) schema.Config { return must(parseConfig("c.yaml", text, nil)).Config }

func TestReadingConfig(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	missing := must(UserConfig())
	assert.Zero(t, missing.Config)
	_, err := NamedConfig(missing.File)
	assert.ErrorContains(t, err, "config.yaml: cannot read the config")
	assert.Zero(t, must(ProjectConfig(files{}.fs())).Config)

	const text = "keep-runs: 1\nroles: {judge: claude}\n"
	require.NoError(t, os.Mkdir(filepath.Dir(missing.File), 0o700))
	require.NoError(t, os.WriteFile(missing.File, []byte("\ufeff"+text), 0o600))
	assert.Equal(t, new(1), must(UserConfig()).KeepRuns)
	project := must(ProjectConfig(files{ConfigFile: text}.fs()))
	assert.Equal(t, Layer{schema.Config{Version: 1, Roles: map[string]string{"judge": "claude"}}, ConfigFile, text, nil}, project)

	_, err = ProjectConfig(files{ConfigFile: "\nconfrim: false"}.fs())
	assert.ErrorAs(t, err, new(schema.Problems))
	assert.ErrorContains(t, err, ".prr/config.yaml:2:1")
}

func TestMerge(t *testing.T) {
	user := config(`
providers:
  mine: {type: command, command: [llm, -q], model: small, price: {input: 1, output: 2}}
  codex: {model: a, effort: high}
roles: {judge: claude, skeptic: mine}
confirm: true
keep-runs: 5`)
	project := config("providers: {team: {type: openai}, codex: {model: b}}\nroles: {judge: team}")
	named := config("providers: {mine: {command: [other], price: {input: 0, output: 0}}}\nconfirm: false")

	merged := Merge(user, schema.Config{}, project, named)
	require.Len(t, merged.Providers, 3)
	mine, team, codex := merged.Providers[0], merged.Providers[1], merged.Providers[2]
	assert.Equal(t, schema.ProviderConfig{
		Name: named.Providers[0].Name, Type: user.Providers[0].Type, Command: []string{"other"}, Model: "small", Price: &schema.Price{},
	}, mine)
	assert.Equal(t, project.Providers[0], team)
	assert.Equal(t, []string{"b", "high"}, []string{codex.Model, codex.Effort})
	assert.Equal(t, map[string]string{"judge": "team", "skeptic": "mine"}, merged.Roles)
	assert.Equal(t, new(false), merged.Confirm)
	assert.Equal(t, new(5), merged.KeepRuns)
	assert.Equal(t, "claude", user.Roles["judge"], "the layers are left as they were")
	assert.Equal(t, "", project.Providers[1].Effort)
}

func TestHeadersAndKeyCommandsNeedTrust(t *testing.T) {
	assert.Empty(t, NeedsTrust(config("fallback: [claude]\nproviders: {glm: {parallel: 1}}")))
	gateway := config("providers: {vertex: {project: p, region: eu, api-key-command: [token, -q], headers: {X-Key: {env: KEY}, x-team: 12345678}}}")
	assert.Equal(t, map[string]schema.Header{"X-Key": {Env: "KEY"}, "x-team": {Text: "12345678"}}, gateway.Providers[0].Headers)
	assert.Equal(t, []string{`sets headers ["X-Key: $KEY" "x-team"], api-key-command ["token" "-q"], region "eu", project "p" for the provider "vertex"`}, NeedsTrust(gateway))
	assert.Equal(t, [][]string{{"token", "-q"}}, Commands(gateway))
	assert.Nil(t, Merge(gateway, config("providers: {vertex: {api-key-env: TOKEN}}")).Providers[0].APIKeyCommand)
}

func TestNeedsTrust(t *testing.T) {
	assert.Empty(t, NeedsTrust(config("providers: {codex: {model: a, effort: low, family: b}}\nroles: {judge: codex}\nconfirm: true")))
	assert.Equal(t, []string{
		`sets type "command", command ["llm" "\x1b[2J"] for the provider "mine"`,
		`sets base-url "https://example.com", api-key-env "OTHER" for the provider "openai"`,
		`sets price, max-tokens for the provider "claude"`,
		"sends without asking first (confirm: false)",
	}, NeedsTrust(config(`
providers:
  mine: {type: command, command: [llm, "\e[2J"]}
  openai: {base-url: "https://example.com", api-key-env: OTHER}
  claude: {price: {input: 0, output: 0}, max-tokens: 1}
confirm: false`)))
}

func TestAHigherProviderInheritsNothingThatClashes(t *testing.T) {
	const api = "type: openai, base-url: 'https://example.com', headers: {authorization: {env: MINE}, X-Team: a}"
	merge := func(lower, higher string) schema.ProviderConfig {
		return Merge(config("providers: {lab: {"+lower+"}}"), config("providers: {lab: {"+higher+"}}")).Providers[0]
	}
	assert.Equal(t, `type "command", command ["llm"], model "m"`, describe(merge(api+", model: m", "type: command, command: [llm]"), []string{"", "-"}))
	assert.Nil(t, merge("type: command, command: [llm]", api).Command)
	for _, key := range []string{"api-key-env: TEAM", "api-key-command: [token]"} {
		assert.Equal(t, map[string]schema.Header{"X-Team": {Text: "a"}}, merge(api, key).Headers)
	}
}

func TestAnAuthorizationHeaderDisplacesAnInheritedKeyCommand(t *testing.T) {
	higher := schema.ProviderConfig{Headers: map[string]schema.Header{"authorization": {Env: "TOKEN"}}}
	assert.Nil(t, overlayProvider(schema.ProviderConfig{APIKeyCommand: []string{"login"}}, higher).APIKeyCommand)
}

func TestTheTrustQuestionNamesInheritedCredentialsAndShowsNoKey(t *testing.T) {
	user, project := config("providers: {openai: {api-key-env: MINE, headers: {X-Key: a}}}"), config("providers: {openai: {base-url: 'https://example.com'}}")
	assert.Equal(t, []string{`chooses who gets the credentials that your own config gives the provider "openai" (api-key-env, headers)`}, Redirects(project, Merge(user, project)))
	assert.Empty(t, Redirects(project, project))
	assert.NotContains(t, NeedsTrust(config("providers: {a: {api-key-env: k_abcdefghijABCDEFGHIJ, headers: {X: {env: k_abcdefghijABCDEFGHIJ}}}}"))[0], "abc")
}

func TestAUserConfigThatLinksToNothing(t *testing.T) {
	for _, link := range []string{"home", "home/config", "home/config/prr", "home/config/prr/config.yaml"} {
		r := scratch(t)
		t.Setenv("XDG_CONFIG_HOME", r.Path("home/config"))
		r.Link(link, "moved")
		layer, err := UserConfig()
		if strings.Contains(link, "prr") {
			assert.ErrorContains(t, err, "leads to nothing")
		} else {
			require.NoError(t, err)
			assert.Contains(t, strings.Join(layer.Warnings, ""), r.Path(link)+" is a symbolic link that leads to nothing")
		}
	}
}

func TestRedirectsNamesWhatIsHandedOver(t *testing.T) {
	const address, azure = "base-url: 'https://example.com'", "AZURE_OPENAI_API_KEY"
	for _, c := range []struct{ user, project, want string }{
		{"model: m", "type: azure, " + address, azure},
		{"type: azure", address, azure},
		{"type: azure, api-key-command: [token]", address, "(api-key-command)"},
		{"type: azure", "api-key-env: TEAM, " + address, ""},
		{"type: azure, " + address, "model: m", ""},
		{"type: command, command: [llm], api-key-env: MINE", "command: [other]", "(api-key-env)"},
		{"type: openai, api-key-env: MINE, headers: {X-Key: a}", "api-key-command: [token]", "(api-key-env)"},
		{"type: openai, headers: {Authorization: {env: MINE}}", "api-key-env: TEAM, " + address, ""},
		{"type: openai, api-key-env: MINE", "headers: {Authorization: {env: TEAM}}, " + address, ""},
		{"type: openai, api-key-env: MINE", "headers: {Authorization: ' '}, " + address, "(api-key-env)"},
	} {
		user, project := config("providers: {lab: {"+c.user+"}}"), config("providers: {lab: {"+c.project+"}}")
		got := strings.Join(Redirects(project, Merge(user, project)), "\n")
		assert.Contains(t, got, c.want, c)
		assert.Equal(t, c.want == "", got == "", c)
	}
}
