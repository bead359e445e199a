package providers

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/base/disk"
	"example.com/prr/schema"
)

// isolate leaves the test in an empty folder, with a scratch home and a PATH that has no model CLI on it.
// It returns the one folder on that PATH.
func isolate(t *testing.T) (bin string) {
	t.Helper()
	bin = t.TempDir()
	for _, name := range []string{"sh", "cat", "env", "sleep", "wc"} {
		path, err := exec.LookPath(name)
		require.NoError(t, err)
		require.NoError(t, os.Symlink(path, filepath.Join(bin, name)))
	}
	home := t.TempDir()
	t.Chdir(t.TempDir())
	for _, pair := range os.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		t.Setenv(name, "") // so that it is restored
		require.NoError(t, os.Unsetenv(name))
	}
	t.Setenv("HOME", home)
	t.Setenv("PATH", bin)
	return bin
}

func writeScript(t *testing.T, path, script string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o700))
}

// named returns a configuration with its name, and its type if the name is written NAME=TYPE.
func named(name string, config schema.ProviderConfig) schema.ProviderConfig {
	config.Name.Value, config.Type.Value, _ = strings.Cut(name, "=")
	config.Name.Pos = schema.Pos{File: "config.yaml", Line: 2, Column: 3}
	config.Type.Pos = schema.Pos{File: "config.yaml", Line: 2, Column: 9}
	return config
}

// configure returns the provider of one entry, with its waits between tries cut short.
func configure(t *testing.T, name string, config schema.ProviderConfig) Spec {
	t.Helper()
	config = named(name, config)
	specs, err := Catalog([]schema.ProviderConfig{config})
	require.NoError(t, err)
	spec := specs[slices.IndexFunc(specs, func(s Spec) bool { return s.Name == config.Name.Value })]
	spec.Provider.(*guard).wait = time.Millisecond
	return spec
}

func requireFailure(t *testing.T, want Failure, err error) {
	t.Helper()
	var failure *Error
	require.ErrorAs(t, err, &failure)
	require.Equal(t, want, failure.Failure, err.Error())
	assert.NotEmpty(t, failure.Fix)
}

func TestCatalogOrderAndAvailability(t *testing.T) {
	bin := isolate(t)
	writeScript(t, bin+"/claude", ": >started")
	t.Setenv("MIMO_API_KEY", "key")
	specs, err := Catalog([]schema.ProviderConfig{
		named("claude", schema.ProviderConfig{Model: "sonnet"}),
		named("mine=command", schema.ProviderConfig{Command: []string{"cat"}}),
		named("claude", schema.ProviderConfig{Model: "outranked"}),
	})
	require.NoError(t, err)
	var all, available []string
	for _, spec := range specs {
		all = append(all, spec.Name)
		if spec.Missing == "" {
			available = append(available, spec.Name+":"+spec.Model)
		}
		assert.NotEmpty(t, spec.Definition)
		assert.NotEmpty(t, spec.Family(""))
	}
	assert.Equal(t, strings.Fields("mine codex gemini kimi glm mimo claude openai anthropic gemini-api kimi-api deepseek openrouter azure bedrock bedrock-openai vertex vertex-gemini qwen opencode copilot ollama perplexity"), all)
	assert.Equal(t, []string{"mine:", "mimo:mimo-v2.6-pro", "claude:sonnet"}, available)
	assert.NoFileExists(t, "started")
	assert.Contains(t, specs[1].Missing, "npm install -g @openai/codex")
	assert.Contains(t, specs[4].Missing, "set ZAI_API_KEY")
	assert.Equal(t, "opus", specs[6].Aliases["opus"])
	_, err = specs[1].Provider.Complete(t.Context(), Request{})
	requireFailure(t, NotInstalled, err)
}

func TestMistakesInConfiguration(t *testing.T) {
	isolate(t)
	for _, c := range []struct {
		name   string
		config schema.ProviderConfig
		want   string
	}{
		{"codx", schema.ProviderConfig{}, `2:3: unknown preset "codx"; did you mean "codex"?`},
		{"command", schema.ProviderConfig{}, "needs a type"},
		{"mine=comand", schema.ProviderConfig{}, `2:9: unknown provider type "comand"; did you mean "command"?`},
		{"mine=command", schema.ProviderConfig{}, "give a program"},
		{"a:b=openai", schema.ProviderConfig{}, "a name holds only"},
		{"codex", schema.ProviderConfig{Command: []string{}}, "give a program"},
		{"codex", schema.ProviderConfig{Command: []string{"./codex"}}, "absolute path"},
		{"codex", schema.ProviderConfig{Model: "--yolo"}, "not a model's name"},
		{"codex", schema.ProviderConfig{Effort: "a b"}, "not an effort"},
		{"codex", schema.ProviderConfig{BaseURL: "http://127.0.0.1"}, "base-url applies only to APIs"},
		{"codex", schema.ProviderConfig{MaxCallCost: new(1.0)}, "applies only to claude"},
		{"claude", schema.ProviderConfig{MaxCallCost: new(0.0)}, "more than 0"},
		{"kimi", schema.ProviderConfig{Access: []string{"write"}}, "access applies only"},
		{"anthropic", schema.ProviderConfig{API: "chat"}, "api applies only"},
		{"codex", schema.ProviderConfig{Tools: new(false)}, "tools applies only to APIs"},
		{"openai", schema.ProviderConfig{BaseURL: "localhost:8080"}, "base-url must be"},
		{"openai", schema.ProviderConfig{BaseURL: "http://me:SECRET@127.0.0.1"}, "base-url must be"},
		{"openai", schema.ProviderConfig{APIKeyEnv: "sk-SECRET"}, "not the key itself"},
	} {
		_, err := Catalog([]schema.ProviderConfig{named(c.name, c.config)})
		var problems schema.Problems
		require.ErrorAs(t, err, &problems, c.want)
		assert.ErrorContains(t, err, c.want)
		assert.NotContains(t, err.Error(), "SECRET")
	}
}

func TestFamilyAndPrice(t *testing.T) {
	isolate(t)
	router := configure(t, "openrouter", schema.ProviderConfig{})
	for model, family := range map[string]string{
		"": "anthropic", "openai/gpt-5.5": "openai", "z-ai/glm-5": "zhipu", "qwen2.5-coder:7b": "alibaba",
		"deepseek-r1-distill-llama": "deepseek", "openai/qwen3": "alibaba", "dolphin": "openrouter",
		"o4-mini": "openai", "ministral-3:14b": "mistral", "olmo": "openrouter",
	} {
		assert.Equal(t, family, router.Family(model), model)
	}
	assert.NotNil(t, router.Price(""), "for a call that breaks off before its cost is told")

	codex := configure(t, "codex", schema.ProviderConfig{})
	assert.Equal(t, "openai", codex.Family("o9"))
	assert.Equal(t, &schema.Price{Input: 5, Output: 30, CacheRead: new(0.5)}, codex.Price("gpt-5.5"))
	assert.Nil(t, codex.Price(""))

	local := configure(t, "local=openai", schema.ProviderConfig{BaseURL: "http://127.0.0.1:1/v1"})
	assert.Equal(t, []string{"local", ""}, []string{local.Family(""), local.Model})
	assert.Nil(t, local.Price("qwen3"))
	for model, known := range map[string]string{
		"gpt-5.5": "gpt-5.5", "openai/gpt-5.4-2026-03-05": "gpt-5.4", "anthropic/claude-sonnet-5.5": "claude-sonnet-5-5", "kimi-k3.1-pro": "kimi-k3.1-pro",
		"us.anthropic.claude-opus-5-5-20260101-v1:0": "claude-opus-5-5", "claude-opus-5@20260101": "claude-opus-5", "Z-AI/GLM-5.3": "glm-5.3",
	} {
		assert.Equal(t, new(listPrices[known]), local.Price(model), model)
	}

	own := configure(t, "codex", schema.ProviderConfig{Family: "mine", Price: &schema.Price{Input: 1}})
	assert.Equal(t, "mine", own.Family("gpt-5.5"))
	assert.Equal(t, &schema.Price{Input: 1}, own.Price("gpt-5.5"))
}

func TestDefinitionFollowsWhatShapesAnAnswer(t *testing.T) {
	isolate(t)
	writeScript(t, "answer.sh", "echo one")
	config := schema.ProviderConfig{Command: []string{"sh", "answer.sh"}}
	first := configure(t, "mine=command", config).Definition
	config.Price = &schema.Price{Input: 1}
	assert.Equal(t, first, configure(t, "mine=command", config).Definition)
	writeScript(t, "answer.sh", "echo another")
	assert.NotEqual(t, first, configure(t, "mine=command", config).Definition)
}

func TestTheRepositoryCannotSupplyACLI(t *testing.T) {
	bin := isolate(t)
	repository, link := disk.Real("."), filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Mkdir(".git", 0o700))
	require.NoError(t, os.Symlink(repository+"/bin", link))
	for _, path := range []string{"codex", "bin/codex", "bin/node"} {
		writeScript(t, path, ": >"+repository+"/ran")
	}
	t.Setenv("PATH", strings.Join([]string{".", "", "bin", repository + "/bin", link, bin}, ":"))
	assert.Contains(t, configure(t, "codex", schema.ProviderConfig{}).Missing, "inside the repository")

	writeScript(t, bin+"/codex", "node")
	_, err := configure(t, "codex", schema.ProviderConfig{}).Provider.Complete(t.Context(), Request{Access: schema.AccessRead})
	assert.ErrorContains(t, err, "not found")
	assert.NoFileExists(t, "ran")

	t.Setenv("HOME", repository)
	t.Setenv("PATH", repository+"/bin")
	assert.Empty(t, configure(t, "codex", schema.ProviderConfig{}).Missing, "a home folder kept in git")
	t.Setenv("CI", "true")
	assert.Contains(t, configure(t, "codex", schema.ProviderConfig{}).Missing, "inside the repository")
}

func TestALinkThroughTheRepositoryCannotSupplyACLI(t *testing.T) {
	bin := isolate(t)
	require.NoError(t, os.Mkdir(".git", 0o700))
	require.NoError(t, os.Symlink(bin+"/cat", "codex"))
	require.NoError(t, os.Symlink(disk.Real(".")+"/codex", bin+"/codex"))
	assert.Contains(t, configure(t, "codex", schema.ProviderConfig{}).Missing, "inside the repository")

	spelling := filepath.Join(t.TempDir(), "another-name")
	require.NoError(t, os.Symlink(disk.Real("."), spelling))
	assert.True(t, within(spelling, disk.Real(".git")))
}

func TestOpencodeStartsInNoRepository(t *testing.T) {
	writeScript(t, isolate(t)+"/opencode", "pwd >&2")
	home := disk.Real(os.Getenv("HOME"))
	require.NoError(t, os.Mkdir(home+"/.git", 0o700))
	opencode := configure(t, "opencode", schema.ProviderConfig{}).Provider
	reply, _ := opencode.Complete(t.Context(), Request{Access: schema.AccessRead})
	assert.Contains(t, reply.Log, "empty")
	assert.NotContains(t, reply.Log, home)

	t.Setenv("TMPDIR", home)
	_, err := opencode.Complete(t.Context(), Request{Access: schema.AccessRead})
	assert.ErrorContains(t, err, "set TMPDIR")
}

func TestAKeyStaysSecretHoweverItsProviderIsConfigured(t *testing.T) {
	isolate(t)
	t.Setenv("OPENAI_API_KEY", "the-makers-key")
	for _, config := range []schema.ProviderConfig{
		named("openai", schema.ProviderConfig{BaseURL: "http://127.0.0.1:1/v1", APIKeyEnv: "K"}),
		named("openai=anthropic", schema.ProviderConfig{}),
		named("openai=command", schema.ProviderConfig{Command: []string{"env"}}),
	} {
		specs, err := Catalog([]schema.ProviderConfig{config, named("openai", schema.ProviderConfig{APIKeyEnv: "OUTRANKED"})})
		require.NoError(t, err)
		spec := specs[slices.IndexFunc(specs, func(s Spec) bool { return s.Name == "openai" })]
		assert.Subset(t, spec.KeyEnv, []string{"OPENAI_API_KEY", "OUTRANKED"})
		if config.Command != nil {
			reply, err := spec.Provider.Complete(t.Context(), Request{})
			require.NoError(t, err)
			assert.NotContains(t, reply.Text, "the-makers-key")
		}
	}
}

func TestAKeyInPlaceOfAVariableIsNotShown(t *testing.T) {
	isolate(t)
	for name, shown := range map[string]bool{
		"gsk_" + strings.Repeat("aB3d", 13): false, "hf_" + strings.Repeat("ab", 17): false, "AIzaSyA_b1C2d3E4f5_G6h7I8j9K0": false,
		"OUR_COMPANY_GATEWAY_API_KEY": true, "lab_key": true,
	} {
		spec := configure(t, "pa=openai", schema.ProviderConfig{APIKeyEnv: name})
		_, err := spec.Provider.Complete(t.Context(), Request{})
		require.ErrorContains(t, err, "it has no key")
		assert.Equal(t, shown, strings.Contains(fmt.Sprint(spec.Missing, spec.Inspect(t.Context()), err), name), name)
	}
}

func TestAProviderMayBeNamedCommand(t *testing.T) {
	isolate(t)
	reply := complete(t, configure(t, "command=command", schema.ProviderConfig{Command: []string{"cat"}}), Request{Prompt: "p"})
	assert.Equal(t, "p", reply.Text)
}

func TestAGatewayIsNotTrustedToReportCost(t *testing.T) {
	isolate(t)
	assert.True(t, configure(t, "openrouter", schema.ProviderConfig{BaseURL: "https://openrouter.ai/api/v2"}).ReportsCost)
	assert.False(t, configure(t, "openrouter", schema.ProviderConfig{BaseURL: "http://127.0.0.1:1/v1"}).ReportsCost)
}
