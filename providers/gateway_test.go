package providers

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"example.com/prr/internal/base/proc"
	"example.com/prr/internal/testkit/mockmodel"
	"example.com/prr/schema"
)

func TestHeadersReachEachFormatAndStaySecret(t *testing.T) {
	isolate(t)
	t.Setenv("GATEWAY", "Token from-the-variable\n")
	headers := map[string]schema.Header{"authorization": {Env: "GATEWAY"}, "X-Team": {Text: "written-in-the-file"}}
	for _, name := range []string{"openai", "anthropic", "ollama", "perplexity"} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			assert.Equal(t, []string{"Token from-the-variable"}, r.Header.Values("Authorization"))
			assert.Equal(t, "written-in-the-file", r.Header.Get("X-Team"))
			http.Error(w, "unknown: from-the-variable, written-in-the-file", http.StatusUnauthorized)
		}))
		_, err := at(t, name, server.URL, schema.ProviderConfig{Headers: headers}).Complete(t.Context(), Request{})
		server.Close()
		assert.ErrorContains(t, err, "unknown: [hidden], [hidden]")
	}
	assert.Contains(t, configure(t, "openai", schema.ProviderConfig{Headers: headers}).KeyEnv, "GATEWAY")
	unset := schema.ProviderConfig{BaseURL: "http://127.0.0.1:1", Headers: map[string]schema.Header{"X-Key": {Env: "UNSET"}}}
	assert.Contains(t, configure(t, "openai", unset).Missing, "set UNSET")

	for want, header := range map[string]schema.Header{"one line": {Text: "a\nSECRET"}, "does not expand": {Text: "Bearer $SECRET"}, "name of a variable": {Env: "sk-SECRET"}} {
		_, err := Catalog([]schema.ProviderConfig{named("openai", schema.ProviderConfig{Headers: map[string]schema.Header{"X": header}})})
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "SECRET")
	}
}

func TestAnExpiredKeyIsReplacedOnceForAllCalls(t *testing.T) {
	bin := isolate(t)
	t.Setenv("OPENAI_API_KEY", "another-providers")
	writeScript(t, bin+"/token", `echo >>runs; printf 'expiring-%s%s\r\n' $(wc -l <runs) "$OPENAI_API_KEY"`)
	mock := mockmodel.Start(t, func(r mockmodel.Request) mockmodel.Reply {
		if r.Header.Get("Authorization") != "Bearer expiring-2" {
			return mockmodel.Reply{Status: http.StatusUnauthorized}
		}
		return scripted
	})
	spec := configure(t, "gateway=anthropic", schema.ProviderConfig{BaseURL: mock.URL, Model: "m", APIKeyCommand: []string{"token"}})
	spec.Inspect(t.Context())
	require.NoFileExists(t, "runs")
	var calls sync.WaitGroup
	var hidden sync.Map
	for range 5 {
		calls.Go(func() {
			_, err := spec.Provider.Complete(t.Context(), Request{Hide: func(key string) { hidden.Store(key, true) }})
			assert.NoError(t, err)
		})
	}
	calls.Wait()
	runs, _ := os.ReadFile("runs")
	assert.Len(t, runs, 2)
	_, told := hidden.Load("expiring-2")
	assert.True(t, told)
}

func TestAKeyCommandThatFails(t *testing.T) {
	isolate(t)
	mock := mockmodel.Start(t, mockmodel.Always(mockmodel.Reply{Status: 401, Body: `{"error":{"message":"bad SECRET-token"}}`}))
	for script, want := range map[string]string{
		"echo SECRET; echo log in first >&2; exit 3": "status 3: log in first", "echo Your key: SECRET": "the key alone", "": "the key alone",
		"echo SECRET-token": "bad [hidden]; check that",
	} {
		_, err := configure(t, "openai", schema.ProviderConfig{BaseURL: mock.URL, APIKeyCommand: []string{"sh", "-c", script}}).Provider.Complete(t.Context(), Request{})
		requireFailure(t, NotLoggedIn, err)
		assert.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "SECRET")
	}
	assert.Len(t, mock.Requests(), 2)
}

func TestCloudAddressesAndKeys(t *testing.T) {
	bin := isolate(t)
	t.Setenv("AWS_BEARER_TOKEN_BEDROCK", testKey)
	assert.Contains(t, configure(t, "bedrock", schema.ProviderConfig{}).Missing, "{region: REGION}")
	assert.Contains(t, configure(t, "vertex", schema.ProviderConfig{Project: "p", Region: "eu"}).Missing, `no program "gcloud"`)
	writeScript(t, bin+"/gcloud", "exit 1")
	const bedrockKey, claude = "AWS_BEARER_TOKEN_BEDROCK is set", "/publishers/anthropic/models"
	gcloud := "its key comes from " + bin + "/gcloud"
	for _, c := range []struct{ name, region, baseURL, address, login string }{
		{"bedrock", "us-east-1", "", "https://bedrock-mantle.us-east-1.api.aws/anthropic", bedrockKey},
		{"bedrock-openai", "eu-west-1", "", "https://bedrock-mantle.eu-west-1.api.aws/openai/v1", bedrockKey},
		{"bedrock-openai", "", "https://bedrock-runtime.us-west-2.amazonaws.com/openai/v1", "https://bedrock-runtime.us-west-2.amazonaws.com/openai/v1", bedrockKey},
		{"bedrock", "us-east-1", "http://127.0.0.1:1", "http://127.0.0.1:1", "no key is sent"},
		{"vertex", "global", "", "https://aiplatform.googleapis.com/v1/projects/p/locations/global" + claude, gcloud},
		{"vertex", "eu", "", "https://aiplatform.eu.rep.googleapis.com/v1/projects/p/locations/eu" + claude, gcloud},
		{"vertex-gemini", "us-east5", "", "https://us-east5-aiplatform.googleapis.com/v1/projects/p/locations/us-east5/endpoints/openapi", gcloud},
		{"vertex", "eu", "http://127.0.0.1:1/v1/", "http://127.0.0.1:1/v1/projects/p/locations/eu" + claude, "no key is sent"},
	} {
		config := schema.ProviderConfig{Region: c.region, BaseURL: c.baseURL}
		if strings.HasPrefix(c.name, "vertex") {
			config.Project = "p"
		} else if c.name == "bedrock-openai" {
			config.Model = "openai.gpt-5.5"
		}
		spec := configure(t, c.name, config)
		assert.Equal(t, Health{Location: c.address, Login: c.login}, spec.Inspect(t.Context())) // it opens no connection
		assert.NotNil(t, spec.Price(""), c.name)
	}
	_, err := Catalog([]schema.ProviderConfig{named("bedrock", schema.ProviderConfig{Region: "a.example/"})})
	assert.ErrorContains(t, err, "a region holds only")
}

func TestClaudeOnVertexHasItsModelInThePath(t *testing.T) {
	isolate(t)
	url, sent := canned(t, "application/json", `{"type":"message","content":[{"type":"text","text":"scripted"}],"stop_reason":"end_turn"}`)
	reply := complete(t, configure(t, "vertex", schema.ProviderConfig{BaseURL: url + "/v1", Project: "p", Region: "eu"}), Request{Prompt: "p", Model: "claude-opus-5@20260101"})
	assert.Equal(t, "scripted", reply.Text)
	body := gjson.Parse(sent["/v1/projects/p/locations/eu/publishers/anthropic/models/claude-opus-5@20260101:streamRawPredict"])
	assert.NotEmpty(t, body.Get("anthropic_version").Str, sent)
	assert.False(t, body.Get("model").Exists())
}

func TestAPrivateCAIsNamed(t *testing.T) {
	isolate(t)
	server := httptest.NewUnstartedServer(nil)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	reply, err := at(t, "openai", server.URL, schema.ProviderConfig{}).Complete(t.Context(), Request{})
	assert.ErrorContains(t, err, "set SSL_CERT_FILE")
	assert.NotContains(t, reply.Log, "trying again")
}

func TestACommandReportsItsUsage(t *testing.T) {
	isolate(t)
	ask := func(usage string) (Reply, error) {
		script := fmt.Sprintf(`printf '%s' >"$PRR_USAGE"; printf scripted`, usage)
		return configure(t, "mine=command", schema.ProviderConfig{Command: []string{"sh", "-c", script}, ReportsCost: new(true)}).Provider.Complete(t.Context(), Request{})
	}
	reply, err := ask(`{"model":"m","input_tokens":9,"output_tokens":2,"cache_read_tokens":4,"cost":0.5}\r\n`)
	require.NoError(t, err)
	assert.Equal(t, Reply{Text: "scripted", Model: "m", InputTokens: 9, OutputTokens: 2, CacheReadTokens: 4, Cost: new(0.5)}, reply)
	for _, usage := range []string{"", "9 tokens", `{"cost":-1}`, `{"cost":1,"input_tokens":-9}`} {
		reply, err = ask(usage)
		assert.ErrorContains(t, err, "$PRR_USAGE", usage)
		assert.Equal(t, "scripted", reply.Text)
	}
}

func TestAGatewaysLastWordDoesNotMendACutOff(t *testing.T) {
	isolate(t)
	const half = `{"choices":[{"delta":{"content":"half"}}]}`
	for stream, name := range map[string]string{
		sse(half, `{"choices":[{"finish_reason":"length"}]}`, `{"choices":[{"finish_reason":"stop"}]}`): "openai",
		sse(half, `{"choices":[{"finish_reason":"stop","native_finish_reason":"MAX_TOKENS"}]}`):         "openrouter",
		sse(`{"type":"content_block_delta","delta":{"text":"half"}}`, `{"type":"message_delta","delta":{"stop_reason":"max_tokens"}}`,
			`{"type":"message_delta","delta":{},"usage":{"output_tokens":5}}`, `{"type":"message_stop"}`): "anthropic",
	} {
		_, err := askCanned(t, name, "text/event-stream", stream, Request{})
		requireFailure(t, CutOff, err)
	}
	reply, err := askCanned(t, "openai", "text/event-stream", sse(`{"choices":[{"delta":{"role":"assistant"}}]}`,
		`{"choices":[{"message":{"content":"whole"},"finish_reason":"stop"}]}`, `{"choices":[],"base_resp":{"status_code":0,"status_msg":"success"}}`), Request{})
	require.NoError(t, err)
	assert.Equal(t, "whole", reply.Text)
}

func TestAKeyIsNotBlamedWhereAHeaderTakesItsPlace(t *testing.T) {
	isolate(t)
	config := schema.ProviderConfig{Headers: map[string]schema.Header{"authorization": {Text: "Basic made-up"}}}
	mock := mockmodel.Start(t, mockmodel.Always(mockmodel.Reply{Status: http.StatusUnauthorized}))
	_, err := at(t, "openai", mock.URL, config).Complete(t.Context(), Request{})
	assert.ErrorContains(t, err, "check the Authorization header")

	config.APIKeyCommand = []string{"token"}
	_, err = Catalog([]schema.ProviderConfig{named("openai", config)})
	assert.ErrorContains(t, err, "would take the place of the key")
}

func TestCopilotsCutOffIsSeenWithoutDeltas(t *testing.T) {
	const turn = `{"type":"assistant.turn_start"}` + "\n" + `{"type":"assistant.message","data":{"content":"half"}}` + "\n"
	_, err := readCopilot(proc.Result{Stdout: turn + turn + `{"type":"result","exitCode":0}`})
	assert.Equal(t, CutOff, failureOf(err))
}

func TestABrokenAttemptIsPricedLikeTheNext(t *testing.T) {
	total := Reply{InputTokens: 100, Estimated: true}.followedBy(Reply{InputTokens: 100, OutputTokens: 100, Cost: new(2.0)})
	assert.InDelta(t, 3, *total.Cost, 1e-9)
	total = Reply{InputTokens: 100, Cost: new(1.0)}.followedBy(Reply{InputTokens: 100, Estimated: true})
	assert.InDelta(t, 2, *total.Cost, 1e-9)
	assert.Nil(t, Reply{Cost: new(0.0)}.followedBy(Reply{InputTokens: 100, Estimated: true}).Cost)
}

func TestAKeyThatOtherToolsSendElsewhereIsNotUsed(t *testing.T) {
	for variable, name := range map[string]string{
		"OPENAI_API_BASE": "openai", "ANTHROPIC_API_BASE": "anthropic", "ANTHROPIC_API_URL": "anthropic",
		"GOOGLE_GEMINI_BASE_URL": "gemini-api", "GEMINI_API_BASE": "gemini-api",
		"MOONSHOT_API_BASE": "kimi-api", "DEEPSEEK_API_BASE": "deepseek", "OPENROUTER_API_BASE": "openrouter",
		"ZAI_API_BASE": "glm", "PERPLEXITY_API_BASE": "perplexity", "MIMO_BASE_URL": "mimo", "DEEPSEEK_BASE_URL": "deepseek",
	} {
		t.Run(variable, func(t *testing.T) {
			isolate(t)
			p, _ := findPreset(presets(), name)
			t.Setenv(p.keys[0], testKey)
			for _, own := range []string{hostOf(p.api.url) + "/another/path", p.api.url[len("https://"):], p.api.url + "?v=1\r", " "} {
				t.Setenv(variable, own)
				assert.Empty(t, configure(t, name, schema.ProviderConfig{}).Missing, own)
			}
			t.Setenv(variable, "https://gateway.example")
			assert.Contains(t, configure(t, name, schema.ProviderConfig{}).Missing, variable+" is set")
			assert.Empty(t, configure(t, name, schema.ProviderConfig{APIKeyEnv: p.keys[0]}).Missing)
		})
	}
}
