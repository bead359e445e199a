package providers

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"example.com/prr/internal/testkit/mockmodel"
	"example.com/prr/schema"
)

const testKey = "a-key-for-tests"

var (
	testSchema = json.RawMessage(`{"type":"object","properties":{"z":{"type":"string"},"a":{"type":"string"}}}`)
	scripted   = mockmodel.Reply{Text: "scripted"}
)

// at points a preset at a server, with a key.
func at(t *testing.T, name, url string, config schema.ProviderConfig) Provider {
	t.Setenv("TEST_KEY", testKey+"\r\n")
	config.BaseURL, config.APIKeyEnv, config.Model = url+"/v1/", "TEST_KEY", "m"
	return configure(t, name, config).Provider
}

// canned starts a server that answers 200 with one body, and returns the requests' bodies by path.
func canned(t *testing.T, contentType, body string) (url string, sent map[string]string) {
	sent = map[string]string{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		sent[r.URL.Path] = string(request)
		w.Header().Set("Content-Type", contentType)
		fmt.Fprint(w, body)
	}))
	t.Cleanup(server.Close)
	return server.URL, sent
}

func TestEachPresetsRequest(t *testing.T) {
	isolate(t)
	const withSchema, anyObject = `response_format.json_schema.schema`, `response_format.type`
	for name, c := range map[string]struct{ limit, json, extra string }{
		"openai":       {"max_completion_tokens", withSchema, ""},
		"azure":        {"max_completion_tokens", withSchema, ""},
		"openrouter":   {"max_completion_tokens", withSchema, "provider.data_collection"},
		"gemini-api":   {"max_tokens", withSchema, ""},
		"local=openai": {"max_tokens", withSchema, ""},
		"glm":          {"max_tokens", anyObject, ""},
		"deepseek":     {"max_tokens", anyObject, ""},
		"mimo":         {"max_completion_tokens", anyObject, ""},
		"kimi-api":     {"max_completion_tokens", anyObject, ""},
		"anthropic":    {"max_tokens", "output_config.format.schema", "output_config.effort"},
	} {
		for _, live := range []io.Writer{nil, &strings.Builder{}} {
			mock := mockmodel.Start(t, mockmodel.Always(scripted))
			req := Request{Prompt: "naïve <prompt>", Schema: testSchema, Effort: "high", Live: live}
			reply, err := at(t, name, mock.URL, schema.ProviderConfig{MaxTokens: 7}).Complete(t.Context(), req)
			require.NoError(t, err, name)
			assert.Equal(t, Reply{Text: "scripted", Model: "m", InputTokens: 100, OutputTokens: 20}, reply, name)
			if live != nil {
				assert.Equal(t, "scripted", fmt.Sprint(live))
			}
			sent := mock.Requests()[0]
			assert.Contains(t, []string{"/v1/chat/completions", "/v1/messages"}, sent.Path)
			assert.Equal(t, "Bearer "+testKey, sent.Header.Get("Authorization"))
			assert.Contains(t, sent.Text, req.Prompt)
			assert.Contains(t, sent.Text, "high")
			assert.EqualValues(t, 7, gjson.Get(sent.Body, c.limit).Int(), name)
			assert.Contains(t, []string{string(testSchema), `"json_object"`}, gjson.Get(sent.Body, c.json).Raw, name)
			assert.True(t, c.extra == "" || gjson.Get(sent.Body, c.extra).Exists(), name)
		}
	}
}

func TestNothingFromTheEnvironmentReachesAnotherHost(t *testing.T) {
	isolate(t)
	mock, decoy := mockmodel.Start(t, mockmodel.Always(scripted)), mockmodel.Start(t, mockmodel.Always(scripted))
	for _, name := range strings.Fields("OPENAI_API_KEY OPENAI_ADMIN_KEY OPENAI_ORG_ID OPENAI_PROJECT_ID ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ZAI_API_KEY") {
		t.Setenv(name, "leaked")
	}
	for _, maker := range []string{"OPENAI", "ANTHROPIC"} {
		t.Setenv(maker+"_CUSTOM_HEADERS", "X-Custom: leaked")
		t.Setenv(maker+"_BASE_URL", decoy.URL)
	}
	for _, name := range []string{"openai", "local=openai", "anthropic", "local=anthropic", "glm"} {
		_, err := configure(t, name, schema.ProviderConfig{BaseURL: mock.URL, Model: "m"}).Provider.Complete(t.Context(), Request{Prompt: "p"})
		require.NoError(t, err, name)
	}
	for _, sent := range mock.Requests() {
		assert.NotContains(t, fmt.Sprint(sent.Header), "leaked")
		assert.Empty(t, sent.Header.Get("Authorization"))
	}
	assert.JSONEq(t, `{"model":"m","messages":[{"role":"user","content":"p"}],"stream":true,"stream_options":{"include_usage":true}}`, mock.Requests()[0].Body)
	assert.Empty(t, decoy.Requests())
	assert.Contains(t, configure(t, "openai", schema.ProviderConfig{}).Missing, "may be another service's key")
	assert.Equal(t, "ZAI_API_KEY is set", configure(t, "glm", schema.ProviderConfig{BaseURL: "https://api.z.ai/api/coding/paas/v4"}).Inspect(t.Context()).Login)
}

func TestARedirectIsNotFollowed(t *testing.T) {
	isolate(t)
	elsewhere := mockmodel.Start(t, mockmodel.Always(scripted))
	server := httptest.NewServer(http.RedirectHandler(elsewhere.URL+"/chat/completions", http.StatusTemporaryRedirect))
	defer server.Close()
	for _, name := range []string{"openai", "anthropic", "ollama", "perplexity"} {
		_, err := at(t, name, server.URL, schema.ProviderConfig{}).Complete(t.Context(), Request{})
		requireFailure(t, Other, err)
		assert.ErrorContains(t, err, "redirects")
	}
	assert.Empty(t, elsewhere.Requests())
}

func TestFailuresAreTypedAndRetriedOnlyIfTheyMayPass(t *testing.T) {
	isolate(t)
	failing := func(status int, body string) mockmodel.Reply { return mockmodel.Reply{Status: status, Body: body} }
	for _, c := range []struct {
		reply    mockmodel.Reply
		want     Failure
		requests int
	}{
		{failing(401, `{"error":{"message":"Incorrect API key: `+testKey+`"}}`), NotLoggedIn, 1},
		{failing(400, `[{"error":{"code":400,"message":"API key not valid."}}]`), NotLoggedIn, 1},
		{failing(402, ""), Quota, 1},
		{failing(429, `{"error":{"type":"insufficient_quota"}}`), Quota, 1},
		{failing(429, `{"error":{"code":"1113"}}`), Quota, 1},
		{failing(429, `{"error":{"type":"exceeded_current_quota_error"}}`), Quota, 1},
		{failing(429, `{"error":{"details":{"error_code":"enforced_spend_limit_reached"}}}`), Quota, 1},
		{failing(429, `[{"error":{"details":[{"violations":[{"quotaId":"RequestsPerDay"}]},{"retryDelay":"1s"}]}}]`), Quota, 1},
		{failing(429, `[{"error":{"message":"You exceeded your current quota","details":[{},{"retryDelay":"900.5s"}]}}]`), RateLimit, 1},
		{failing(429, ""), RateLimit, maxAttempts},
		{mockmodel.Reply{Status: 429, RetryAfter: "3600"}, RateLimit, 1},
		{failing(500, ""), Unavailable, maxAttempts},
		{failing(502, "<html>Bad Gateway</html>"), Unavailable, maxAttempts},
		{failing(529, ""), Unavailable, maxAttempts},
		{failing(400, `{"error":{"code":"context_length_exceeded"}}`), TooLarge, 1},
		{failing(413, ""), TooLarge, 1},
		{failing(400, `{"error":{"code":"content_filter"}}`), Refused, 1},
		{failing(404, ""), Other, 1},
		{mockmodel.Reply{Text: " \n"}, Empty, 1},
		{mockmodel.Reply{Text: "the start", Truncated: true}, CutOff, 1},
	} {
		for _, name := range []string{"openai", "anthropic"} {
			mock := mockmodel.Start(t, mockmodel.Always(c.reply))
			reply, err := at(t, name, mock.URL, schema.ProviderConfig{}).Complete(t.Context(), Request{})
			requireFailure(t, c.want, err)
			assert.Len(t, mock.Requests(), c.requests, c.reply)
			assert.Equal(t, c.reply.Text, reply.Text)
			assert.NotContains(t, err.Error()+reply.Log, testKey)
		}
	}
}

func TestStatus200IsNotEnough(t *testing.T) {
	isolate(t)
	const plain, stream = "application/json", "text/event-stream"
	for _, c := range []struct {
		name, contentType, body string
		want                    Failure
	}{
		{"openrouter", plain, `{"error":{"code":402,"message":"no"}}`, Quota},
		{"openrouter", plain, `{"choices":[{"message":{"content":"half"},"finish_reason":"error"}]}`, Unavailable},
		{"openai", plain, `{"choices":[{"message":{"refusal":"no"},"finish_reason":"stop"}]}`, Refused},
		{"glm", plain, `{"choices":[{"message":{"content":"half"},"finish_reason":"sensitive"}]}`, Refused},
		{"openai", plain, `{"choices":[]}`, Empty},
		{"openai", plain, `null`, Other},
		{"openai", plain, `"` + strings.Repeat("x", maxReply) + `"`, Other},
		{"openai", "text/html", `<html>`, Other},
		{"openai", stream, `data: {"choices":[{"delta":{"content":"half"}}]}` + "\n\n", Unavailable},
		{"openai", stream, `data: {"error":{"code":429,"message":"no"}}` + "\n\n", RateLimit},
		{"anthropic", stream, "event: error\ndata: " + `{"error":{"type":"overloaded_error"}}` + "\n\n", Unavailable},
		{"anthropic", stream, "event: message_delta\ndata: " + `{"type":"message_delta","delta":{"stop_reason":"refusal"}}` + "\n\n", Refused},
		{"ollama", plain, `{"message":{"content":"half"}}`, Unavailable},
		{"ollama", plain, `{"error":"the input length exceeds the context length"}`, TooLarge},
		{"ollama", plain, `{"message":{"content":"half"},"done":true,"done_reason":"length"}`, CutOff},
		{"perplexity", plain, `{"status":"failed","error":{"code":500,"message":"no"}}`, Unavailable},
		{"perplexity", plain, `{"status":"incomplete","incomplete_details":{"reason":"max_output_tokens"}}`, CutOff},
	} {
		url, _ := canned(t, c.contentType, c.body)
		var req Request
		if c.contentType == stream {
			req.Live = io.Discard
		}
		_, err := at(t, c.name, url, schema.ProviderConfig{}).Complete(t.Context(), req)
		requireFailure(t, c.want, err)
	}
}

func TestRetryAfterIsWaitedOut(t *testing.T) {
	isolate(t)
	var asked []time.Time
	mock := mockmodel.Start(t, func(mockmodel.Request) mockmodel.Reply {
		if asked = append(asked, time.Now()); len(asked) == 1 {
			return mockmodel.Reply{Status: 429, RetryAfter: "0.2"}
		}
		return scripted
	})
	reply, err := at(t, "openai", mock.URL, schema.ProviderConfig{}).Complete(t.Context(), Request{})
	require.NoError(t, err)
	assert.Equal(t, "scripted", reply.Text)
	assert.GreaterOrEqual(t, asked[1].Sub(asked[0]), 200*time.Millisecond)
}

func TestAHangAndAClosedPort(t *testing.T) {
	isolate(t)
	for _, name := range []string{"openai", "anthropic"} {
		ctx, cancel := context.WithCancel(t.Context())
		mock := mockmodel.Start(t, func(mockmodel.Request) mockmodel.Reply { cancel(); return mockmodel.Reply{Hang: true} })
		_, err := at(t, name, mock.URL, schema.ProviderConfig{}).Complete(ctx, Request{})
		assert.Equal(t, context.Canceled, err)

		closed := httptest.NewServer(nil)
		closed.Close()
		_, err = at(t, name, closed.URL, schema.ProviderConfig{}).Complete(t.Context(), Request{})
		requireFailure(t, Unavailable, err)
	}
}

func TestAServerThatRejectsSchemasIsAskedWithout(t *testing.T) {
	isolate(t)
	for mode, want := range map[string]int{"": 3, jsonPrompt: 2} {
		mock := mockmodel.Start(t, func(req mockmodel.Request) mockmodel.Reply {
			if strings.Contains(req.Body, "response_format") {
				return mockmodel.Reply{Status: 400}
			}
			return scripted
		})
		provider := at(t, "local=openai", mock.URL, schema.ProviderConfig{JSON: mode})
		for range 2 {
			_, err := provider.Complete(t.Context(), Request{Schema: testSchema})
			require.NoError(t, err)
		}
		assert.Len(t, mock.Requests(), want)
	}
}

func TestOpenRouterReportsItsCost(t *testing.T) {
	isolate(t)
	url, _ := canned(t, "application/json", `{"choices":[{"message":{"content":"x"}}],"usage":{"prompt_tokens":1,"completion_tokens":2,"cost":0.5}}`)
	reply, err := at(t, "openrouter", url, schema.ProviderConfig{}).Complete(t.Context(), Request{})
	require.NoError(t, err)
	assert.Equal(t, Reply{Text: "x", InputTokens: 1, OutputTokens: 2, Cost: new(0.5)}, reply)
}

func TestOpenRoutersCostIncludesWhatTheUsersOwnKeyIsBilled(t *testing.T) {
	isolate(t)
	for ownKey, want := range map[bool]float64{true: 2.5, false: 0.5} {
		url, _ := canned(t, "application/json", fmt.Sprintf(`{"choices":[{"message":{"content":"x"}}],
			"usage":{"prompt_tokens":1,"completion_tokens":2,"cost":0.5,"is_byok":%t,"cost_details":{"upstream_inference_cost":2}}}`, ownKey))
		reply, err := at(t, "openrouter", url, schema.ProviderConfig{}).Complete(t.Context(), Request{})
		require.NoError(t, err)
		assert.Equal(t, &want, reply.Cost)
	}
}

func TestOllamaIsToldNotToTruncate(t *testing.T) {
	isolate(t)
	url, sent := canned(t, "application/x-ndjson", `{"message":{"content":"scr"}}
{"model":"m","message":{"content":"ipted"},"done":true,"done_reason":"stop","prompt_eval_count":3,"eval_count":4}`)
	spec := configure(t, "ollama", schema.ProviderConfig{BaseURL: url, Model: "m", ContextTokens: 8000})
	reply, err := spec.Provider.Complete(t.Context(), Request{Prompt: "p", Schema: json.RawMessage(`{}`)})
	require.NoError(t, err)
	assert.Equal(t, Reply{Text: "scripted", Model: "m", InputTokens: 3, OutputTokens: 4}, reply)
	assert.JSONEq(t, `{"model":"m","messages":[{"role":"user","content":"p"}],"format":{},"truncate":false,"shift":false,"options":{"num_ctx":8000}}`, sent["/api/chat"])
	assert.Equal(t, 18000, spec.MaxPrompt)
}

func TestPerplexitysSourcesReachTheReply(t *testing.T) {
	isolate(t)
	for answer, want := range map[string]string{
		`{"fields":{"sources":[]}}`: `{"fields":{"sources":["https://example.com/a","https://example.com/b"]}}`,
		`{"fields":{"sources":["https://example.com/a: so", "https://example.com/bb"]}}`: `{"fields":{"sources":["https://example.com/a: so", "https://example.com/bb","https://example.com/b"]}}`,
		`Yes.`:                                  "Yes.\n\nSources:\n- https://example.com/a\n- https://example.com/b",
		`{"a":1}`:                               "{\"a\":1}\n\nSources:\n- https://example.com/a\n- https://example.com/b",
		`{"sources":["https://example.com/b"]}`: `{"sources":["https://example.com/b","https://example.com/a"]}`,
	} {
		url, sent := canned(t, "application/json", fmt.Sprintf(`{"status":"completed","error":null,"usage":{"input_tokens":1,"cost":{"total_cost":0.5}},"output":[
			{"type":"search_results","results":[{"url":"https://example.com/a"},{"url":"https://example.com/b"}]},
			{"type":"message","content":[{"type":"output_text","text":%q}]}]}`, answer))
		provider := at(t, "perplexity", url, schema.ProviderConfig{})
		reply, err := provider.Complete(t.Context(), Request{Access: schema.AccessWeb, Schema: testSchema})
		require.NoError(t, err)
		assert.Equal(t, Reply{Text: want, InputTokens: 1, Cost: new(0.5)}, reply)
		assert.Contains(t, sent["/v1/agent"], "web_search")

		_, err = provider.Complete(t.Context(), Request{Access: schema.AccessRead})
		require.NoError(t, err)
		assert.NotContains(t, sent["/v1/agent"], "web_search")
	}
}

func FuzzErrorBody(f *testing.F) {
	f.Add(429, `[{"error":{"code":429,"message":"m","details":[{"retryDelay":"1s"}]}}]`)
	f.Fuzz(func(t *testing.T, status int, body string) {
		assert.NotEmpty(t, usualFix(bodyFailure(status, body)))
	})
}
