//go:build conformance

package conformance

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/mockmodel"
	"example.com/prr/providers"
	"example.com/prr/schema"
)

var (
	mainCLIs = []string{"codex", "claude", "gemini", "kimi"}
	allCLIs  = append(slices.Clone(mainCLIs), "qwen", "opencode", "copilot")
	// watchedCLIs are those whose every failure is tried.
	watchedCLIs = append(slices.Clone(mainCLIs), "copilot")
)

// scripted is the mock's usual reply.
var scripted = mockmodel.Reply{Text: "A scripted reply, naïve ✓"}

func eachCLI(t *testing.T, clis []string, test func(t *testing.T, cli string)) {
	t.Parallel()
	for _, cli := range clis {
		t.Run(cli, func(t *testing.T) {
			t.Parallel()
			test(t, cli)
		})
	}
}

func specOf(t *testing.T, config schema.ProviderConfig) providers.Spec {
	t.Helper()
	specs, err := providers.Catalog([]schema.ProviderConfig{config})
	require.NoError(t, err)
	spec := specs[slices.IndexFunc(specs, func(s providers.Spec) bool { return s.Name == config.Name.Value })]
	require.Empty(t, spec.Missing)
	return spec
}

func complete(ctx context.Context, r *Rig, config schema.ProviderConfig, req providers.Request) (providers.Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	if req.Dir = r.Repo; req.Prompt == "" {
		req.Prompt = "Review this."
	}
	return specOf(r.t, config).Provider.Complete(ctx, req)
}

// ask makes a call that must end in the scripted reply, and returns the last request that the model saw.
func ask(r *Rig, cli string, req providers.Request) (providers.Reply, mockmodel.Request) {
	r.t.Helper()
	reply, err := complete(r.t.Context(), r, r.Config(cli), req)
	require.NoError(r.t, err, reply.Log)
	require.Equal(r.t, scripted.Text, reply.Text)
	requests := r.Mock.Requests()
	return reply, requests[len(requests)-1]
}

// awkwardPrompt is 300 KB of what CLIs are known to expand, run or trim.
func awkwardPrompt() string {
	var prompt strings.Builder
	prompt.WriteString("/init\n---\n")
	for line := 1; prompt.Len() < 300_000; line++ {
		if line%100 == 1 {
			prompt.WriteString("@@ -1,2 +1,3 @@\n+@property\n+see @src/property_utils.py and @policy\n\n\n\n!ls\n")
		}
		fmt.Fprintf(&prompt, "+\tnaïve_%d = \"日本語 🙂 ${cwd} ${base_prompt} $HOME \\n {{x}} <b>&\" \n", line)
	}
	return prompt.String() + "The end."
}

func TestCLIDeliversThePromptUnaltered(t *testing.T) {
	eachCLI(t, allCLIs, func(t *testing.T, cli string) {
		r := NewRig(t, mockmodel.Always(scripted))
		var live strings.Builder
		prompt := awkwardPrompt()
		reply, request := ask(r, cli, providers.Request{Prompt: prompt, Access: schema.AccessRead, Live: &live})
		assert.True(t, strings.Contains(request.Text, prompt), "the prompt was altered")
		assert.False(t, strings.Contains(request.Text, RepoText), "a file was attached")
		assert.Empty(t, r.Git("status", "--porcelain", "--ignored"))
		if cli == "qwen" || cli == "copilot" {
			assert.Empty(t, request.Tools)
		}
		assert.Contains(t, live.String(), scripted.Text)
		if cli != "kimi" { // it counts none
			assert.Equal(t, []int{mockmodel.InputTokens, mockmodel.OutputTokens}, []int{reply.InputTokens, reply.OutputTokens})
		}
	})
}

func TestCLIPassesOnModelEffortAndSchema(t *testing.T) {
	const answer = `{"verdict":"scripted"}`
	shape := json.RawMessage(`{"$schema":"https://json-schema.org/draft/2020-12/schema","type":"object",
		"properties":{"verdict":{"type":"string"}},"required":["verdict"],"additionalProperties":false}`)
	wants := map[string]struct{ model, effort, schema string }{
		"codex":   {"chosen-model", `"effort":"low"`, `"type":"json_schema"`},
		"claude":  {"claude-sonnet-5-5", `"effort":"low"`, `"StructuredOutput"`},
		"gemini":  {model: "chosen-model"},
		"copilot": {model: "gpt-5.5", effort: `"low"`},
		"kimi":    {model: "chosen-model", effort: `"low"`},
	}
	eachCLI(t, watchedCLIs, func(t *testing.T, cli string) {
		r, want := NewRig(t, mockmodel.Always(mockmodel.Reply{Text: answer})), wants[cli]
		reply, err := complete(t.Context(), r, r.Config(cli), providers.Request{Model: want.model, Effort: "low", Schema: shape})
		require.NoError(t, err, reply.Log)
		assert.JSONEq(t, answer, reply.Text)
		request := r.Mock.Requests()[0]
		assert.Equal(t, want.model, request.Model)
		assert.True(t, strings.Contains(request.Body, want.effort), "no effort was sent")
		assert.True(t, strings.Contains(request.Body, want.schema), "no schema was sent")
		assert.Equal(t, cli == "claude", reply.Cost != nil)
	})
}

func TestCLIHealthSendsNoPrompt(t *testing.T) {
	eachCLI(t, allCLIs, func(t *testing.T, cli string) {
		r := NewRig(t, mockmodel.Always(scripted))
		health := specOf(t, r.Config(cli)).Inspect(t.Context())
		assert.NotEmpty(t, health.Version)
		assert.Empty(t, health.Note, "the version in .ci/clis is not the one that prr names")
		assert.Empty(t, r.Mock.Requests())
		switch cli {
		case "codex": // its key is in the rig's script, where prr cannot see it
			assert.Contains(t, health.Fix, "codex login")
		case "claude":
			assert.Contains(t, health.Login, "logged in (")
		}
	})
}

func TestClaudeKeepsALoginFromItsSettings(t *testing.T) {
	r := NewRig(t, mockmodel.Always(scripted))
	t.Setenv("HOME", r.Home)
	r.Write("home/.claude/settings.json", fmt.Sprintf(`{"apiKeyHelper":"echo helper-key","env":{"ANTHROPIC_BASE_URL":%q}}`, r.Mock.URL))
	r.Write("bin/claude", "#!/bin/sh\nCLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 exec \"$PRR_TEST_CLIS/claude\" \"$@\"\n")
	_, request := ask(r, "claude", providers.Request{})
	assert.Contains(t, request.Header.Get("Authorization")+request.Header.Get("X-Api-Key"), "helper-key")
}

func TestCodexKeepsItsStoredLogin(t *testing.T) {
	r := NewRig(t, mockmodel.Always(scripted))
	t.Setenv("HOME", r.Home)
	r.Write("home/.codex/auth.json", `{"auth_mode":"apikey","OPENAI_API_KEY":"stored-key"}`)
	r.Write("bin/codex", "#!/bin/sh\nexec \"$PRR_TEST_CLIS/codex\" -c openai_base_url="+r.Mock.URL+"/v1 \"$@\"\n")
	_, request := ask(r, "codex", providers.Request{})
	assert.Equal(t, "Bearer stored-key", request.Header.Get("Authorization"))
	assert.Empty(t, specOf(t, r.Config("codex")).Inspect(t.Context()).Fix)
}

func TestClaudeStopsAtItsSpendingCap(t *testing.T) {
	t.Parallel()
	r := NewRig(t, mockmodel.Always(scripted))
	config := r.Config("claude")
	config.MaxCallCost = new(0.0001)
	reply, err := complete(t.Context(), r, config, providers.Request{})
	requireFailure(t, providers.Other, err)
	assert.ErrorContains(t, err, "max-call-cost")
	assert.NotNil(t, reply.Cost)
}
