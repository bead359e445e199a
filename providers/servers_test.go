package providers

import (
	"context"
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

// sse wraps each event as a server sends it.
func sse(events ...string) string { return "data: " + strings.Join(events, "\n\ndata: ") + "\n\n" }

func delta(members string) string { return `{"choices":[{"delta":{` + members + `}}]}` }

func completion(members, finish string) string {
	return `{"choices":[{"message":{` + members + `},"finish_reason":` + finish + `}]}`
}

// askCanned asks a server that always sends one body. "responses" stands for openai with that api.
func askCanned(t *testing.T, name, contentType, body string, req Request) (Reply, error) {
	url, _ := canned(t, contentType, body)
	config := schema.ProviderConfig{MaxTokens: 50}
	if name == "responses" {
		name, config.API = "openai", name
	}
	return at(t, name, url, config).Complete(t.Context(), req)
}

func TestAnswersAsServersSendThem(t *testing.T) {
	isolate(t)
	const content, parts = `"content":"{}"`, `"content":[{"type":"thinking","thinking":[{"type":"text","text":"Hm."}]},{"type":"text","text":"{"},{"type":"text","text":"}"}]`
	const output = `"output":[{"type":"message","phase":"commentary","content":[{"type":"output_text","text":"Hm."}]},{"type":"message","content":[{"type":"output_text","text":"{}"}]}]`
	withError := func(value string) string { return `{"error":` + value + "," + completion(content, `"stop"`)[1:] }
	for name, bodies := range map[string][]string{
		"openai": {
			completion(parts, `"stop"`), sse(delta(parts), "[DONE]"),
			completion(`"content":"","reasoning_content":"{}"`, `"stop"`), completion(`"content":null,"reasoning":" {}\n"`, `"stop"`),
			sse(delta(`"reasoning_content":"{","reasoning":"{"`), delta(`"reasoning_content":"}","reasoning":"}"`), "[DONE]"),
			completion(content+`,"reasoning_content":"{\"draft\":1}"`, `"stop"`),
			completion(`"reasoning_content":"","reasoning":"{}"`, `"stop"`),
			completion(content, `"COMPLETE"`), completion(content, "null"), completion(content+`,"tool_calls":[]`, `"tool_calls"`),
			withError(`""`), withError("false"), withError("{}"), withError("null"), withError(`{"code":0,"message":""}`),
			`{"code":0,"message":"Success",` + completion(content, `"stop"`)[1:],
			": keep-alive\r\n\r\ndata:" + delta(content) + "\r\n\r\ndata: [DONE]", "\n\n" + completion(content, `"stop"`),
			"data: " + delta(`"content":"{"`) + "\ndata: " + delta(`"content":"}"`) + "\ndata: [DONE]\n",
			sse(`{"choices":[],"prompt_filter_results":[]}`, `{"choices":[{"delta":{`+content+`},"finish_reason":"stop"}]}`),
			sse(delta(content), completion(content, `"stop"`), "[DONE]"), sse(completion(content, `"stop"`)),
		},
		"responses": {
			`{"status":"completed","error":null,` + output + `}`, sse(`{"type":"response.completed","response":{` + output + `}}`),
			sse(`{"type":"response.output_text.delta","delta":"{}"}`, `{"type":"response.completed","response":{"status":"completed","output":[]}}`),
		},
		"anthropic": {
			`{"type":"message","content":[{"type":"thinking","thinking":"Hm."},{"type":"text","text":"{}"}],"stop_reason":"end_turn"}`,
			sse(`{"type":"content_block_delta","delta":{"text":"{}"}}`, `{"type":"message_stop"}`),
		},
		"ollama": {`{"message":{"content":"","thinking":"{}"},"done":true}`},
	} {
		for _, body := range bodies {
			for _, contentType := range []string{"application/json", "text/event-stream", "text/plain"} {
				live := &strings.Builder{}
				reply, err := askCanned(t, name, contentType, body, Request{Schema: testSchema, Live: live})
				require.NoError(t, err, body)
				assert.Equal(t, []string{"{}", "{}"}, []string{reply.Text, live.String()}, body)
			}
		}
	}
}

func TestRepliesThatMustNotPass(t *testing.T) {
	isolate(t)
	const half = `"content":"half"`
	for _, c := range []struct {
		name, body string
		want       Failure
		says       string
	}{
		{"openai", completion(half, `"MAX_TOKENS"`), CutOff, "MAX_TOKENS"},
		{"openai", completion(half, `"token_limit"`), CutOff, "token_limit"},
		{"openai", `{"usage":{"completion_tokens":50},` + completion(half, "null")[1:], CutOff, "all its tokens"},
		{"openai", `{"usage":{"completion_tokens":50},` + completion(half, `"COMPLETE"`)[1:], CutOff, "all its tokens"},
		{"openai", completion(`"reasoning_content":"{}"`, `"length"`), CutOff, "length"},
		{"openai", completion(`"reasoning_content":"Perhaps {} will do."`, `"stop"`), Empty, ""},
		{"openai", sse(`{"choices":[]}`, delta(half)), Unavailable, "ended before"},
		{"openai", sse(completion(half, "null"), completion(half, "null")), Unavailable, "ended before"},
		{"openai", sse(delta(half)) + `data: {"choices":[{"del`, Unavailable, "ended before"},
		{"openai", sse(delta(half), "{broken}", "[DONE]"), Other, "could not be read"},
		{"openai", `{"choices":[{"message":{"content":"ha`, Unavailable, "ended before"},
		{"openai", `{"status":"ok"}`, Other, `{"status":"ok"}`},
		{"openai", completion(`"reasoning_content":"{}"`, `"stop"`), Empty, ""}, // no schema was sent
		{"openai", sse(delta(half), `{"object":"error","message":"broke","type":"InternalServerError","code":500}`, "[DONE]"), Unavailable, "broke"},
		{"openai", sse(delta(half), `{"error":{"message":"broke","type":"internal_server_error"}}`), Unavailable, "broke"},
		{"openai", sse(`{"usage":{"completion_tokens":50},`+completion(half, `"other"`)[1:], completion("", `"stop"`)), CutOff, "all its tokens"},
		{"openai", `{"base_resp":{"status_code":1004,"status_msg":"login fail"}}`, NotLoggedIn, "login fail"},
		{"ollama", `{"error":"an error was encountered while running the model: unexpected EOF"}`, Unavailable, "EOF"},
		{"anthropic", sse(`{"type":"content_block_delta","delta":{"text":"half"}}`, "[DONE]"), Unavailable, "ended before"},
		{"anthropic", `{"status":"ok"}`, Other, `{"status":"ok"}`},
		{"responses", `{"status":"ok"}`, Other, `{"status":"ok"}`},
		{"responses", `{"status":"completed","incomplete_details":{"reason":"max_output_tokens"},"output":[]}`, CutOff, "max_output_tokens"},
		{"perplexity", `{"status":"completed","incomplete_details":{"reason":"max_output_tokens"}}`, CutOff, "max_output_tokens"},
		{"anthropic", `{"content":[],"stop_reason":"model_context_window_exceeded"}`, CutOff, "lower max-prompt"},
		{"gemini-api", completion(half, `"content_filter: RECITATION"`), Refused, "RECITATION"},
		{"gemini-api", completion(half, `"content_filter: PROHIBITED_CONTENT"`), Refused, "PROHIBITED_CONTENT"},
		{"gemini-api", `[{"error":{"code":503,"message":"busy"}}]`, Unavailable, "busy"},
		{"openai", `{"code":20015,"message":"no such model"}`, Other, "no such model"},
		{"openai", `{"code":401,"msg":"token expired"}`, NotLoggedIn, "token expired"},
		{"openai", `{"choices":null,"base_resp":{"status_code":1008,"status_msg":"insufficient balance"}}`, Quota, "insufficient balance"},
		{"openrouter", `{"choices":[{"error":{"code":502,"message":"lost"},"message":{"content":"this input is flagged"}}]}`, Unavailable, "lost"},
		{"openai", `{"error":{"code":402,"message":"no credit left"}}`, Quota, "no credit left"},
		{"anthropic", `{"error":{"code":402,"message":"no credit left"}}`, Quota, "no credit left"},
		{"anthropic", sse(`{"type":"error","error":{"type":"timeout_error","message":"slow"}}`), Unavailable, "slow"},
		{"anthropic", sse(`{"type":"message_delta","delta":{"stop_reason":"refusal","stop_details":{"category":"cyber","explanation":"Exploits."}}}`), Refused, "cyber: Exploits"},
		{"anthropic", sse(`{"type":"content_block_delta","delta":{"text":"half"}}`, `{"type":"message_delta","delta":{"stop_reason":"pause_turn"}}`), CutOff, "pause_turn"},
		{"responses", sse(`{"type":"response.output_text.delta","delta":"half"}`, "[DONE]"), Unavailable, "ended before"},
		{"responses", sse(`{"type":"response.failed","response":{"error":{"code":"server_error","message":"broke"}}}`), Unavailable, "broke"},
		{"responses", sse(`{"type":"error","code":"rate_limit_exceeded","message":"slower"}`), RateLimit, "slower"},
		{"responses", sse(`{"type":"response.output_text.delta","delta":"half"}`, `{"type":"response.incomplete","response":{}}`), CutOff, "incomplete"},
		{"responses", `{"status":"incomplete","incomplete_details":{"reason":"content_filter"},"output":[]}`, Refused, "content_filter"},
		{"responses", `{"status":"completed","output":[{"type":"message","content":[{"type":"refusal","refusal":"I cannot"}]}]}`, Refused, "I cannot"},
	} {
		t.Run("", func(t *testing.T) {
			_, err := askCanned(t, c.name, "application/json", c.body, Request{Live: io.Discard})
			require.ErrorContains(t, err, c.says, c.body)
			requireFailure(t, c.want, err)
		})
	}
}

func TestCallsAsServersStreamThem(t *testing.T) {
	isolate(t)
	call := func(members, name, arguments string) string {
		return delta(fmt.Sprintf(`"tool_calls":[{%s"function":{"name":%q,"arguments":%q}}]`, members, name, arguments))
	}
	for name, pieces := range map[string][]string{
		"interleaved":  {call(`"index":0,"id":"a",`, "f", `{"n"`), call(`"index":1,"id":"b",`, "f", `{"n"`), call(`"index":0,`, "", ":1}"), call(`"index":1,`, "", ":2}")},
		"one index":    {call(`"index":0,"id":"a",`, "f", `{"n":1}`), call(`"index":0,"id":"b",`, "f", `{"n"`), call(`"index":0,`, "", ":2}")},
		"repeated ids": {call(`"id":"a",`, "f", `{"n"`), call(`"id":"a",`, "f", ":1}"), call(`"id":"b",`, "f", `{"n":2}`)},
		"restarted":    {call(`"id":"a",`, "f", "{}"), call("", "", `{"n":1}`), call(`"id":"b",`, "f", `{"n":2}`), call(`"id":"b",`, "f", `{"n":2}`)},
		"no ids":       {call("", "f", `{"n":1}`), call("", "f", `{"n"`), call("", "", ":2}")},
		"objects":      {delta(`"tool_calls":[{"function":{"name":"f","arguments":{"n":1}}},{"function":{"name":"f","arguments":{"n":2}}}]`)},
	} {
		reply, err := askCanned(t, "openai", "text/event-stream", sse(append(pieces, "[DONE]")...), Request{Tools: testTools})
		require.NoError(t, err, name)
		require.Len(t, reply.ToolCalls(), 2, name)
		assert.NotEqual(t, reply.ToolCalls()[0].ID, reply.ToolCalls()[1].ID, name)
		for i, got := range reply.ToolCalls() {
			assert.Equal(t, ToolCall{got.ID, "f", fmt.Sprintf(`{"n":%d}`, i+1)}, got, name)
			assert.Contains(t, string(reply.ToolUse.Raw), `"id":"`+got.ID+`"`)
		}
	}
}

func TestCodeAndStatusComeBeforeWords(t *testing.T) {
	isolate(t)
	for _, c := range []struct {
		status           int
		body, retryAfter string
		want             Failure
		says             string
		requests         int
	}{
		{503, `<html><a href="/login">Log in</a></html>`, "", Unavailable, "HTTP 503", maxAttempts},
		{500, `{"error":{"message":"flagged: context length"}}`, "", Unavailable, "flagged", maxAttempts},
		{401, `{"error":{"message":"see the usage policy"}}`, "", NotLoggedIn, "usage policy", 1},
		{422, `{"detail":[{"loc":["body","response_format"],"msg":"Extra inputs","input":"GET /login, context length"}]}`, "", Other, "Extra inputs", 2},
		{422, `{"error":{"message":"cannot take: GET /login is flagged"}}`, "", Other, "cannot take", 2},
		{400, `{"error":{"message":"bad request\nGET /login, usage policy"},"request":"insufficient_quota"}`, "", Other, "bad request", 2},
		{402, `{"error":{"code":402,"message":"too much in flight"}}`, "0.001", RateLimit, "in flight", maxAttempts},
		{402, `{"error":{"message":"wait","metadata":{"reason":"in_flight_budget_exhausted"}}}`, "", RateLimit, "wait", maxAttempts},
		{402, `{"error":{"code":"insufficient_quota","message":"no credit"}}`, "0.001", Quota, "no credit", 1},
		{403, `{"error":{"code":403,"message":"Key limit exceeded (monthly limit)"}}`, "", Quota, "Key limit", 1},
		{403, `{"error":{"code":403,"message":"Your input was flagged"}}`, "", Refused, "flagged", 1},
		{400, `{"error":{"message":"Provider returned error","metadata":{"raw":"{\"error\":{\"message\":\"prompt is too long\"}}"}}}`, "", TooLarge, "error: prompt is too long", 1},
		{429, `{"error":{"message":"Provider returned error","metadata":{"raw":"busy upstream"}}}`, "", RateLimit, "busy upstream", maxAttempts},
		{400, `{"error":{"code":"1261","message":"Prompt exceeds max length"}}`, "", TooLarge, "max length", 1},
		{429, `{"error":{"code":"1310","message":"Weekly/Monthly Limit Exhausted"}}`, "", Quota, "Monthly", 1},
		{500, `{"error":{"type":"exceed_context_size_error","message":"too long"}}`, "", TooLarge, "too long", 1},
	} {
		mock := mockmodel.Start(t, mockmodel.Always(mockmodel.Reply{Status: c.status, Body: c.body, RetryAfter: c.retryAfter}))
		_, err := at(t, "openrouter", mock.URL, schema.ProviderConfig{}).Complete(t.Context(), Request{Schema: testSchema})
		requireFailure(t, c.want, err)
		assert.ErrorContains(t, err, c.says)
		assert.Len(t, mock.Requests(), c.requests, c.body)
	}
}

func TestARefusalThatNamesAnotherWayIsFollowedAndRemembered(t *testing.T) {
	isolate(t)
	for _, c := range []struct {
		name, refuses string
		status        int
		said, then    string
	}{
		{"local=openai", `"max_tokens"`, 400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", `"max_completion_tokens":7`},
		{"local=openai", `"max_tokens"`, 400, "Unsupported parameter: max_tokens", `"max_completion_tokens":7`},
		{"openai", `"stream_options"`, 400, "Unknown parameter: stream_options\nGET /responses", `"stream":false`},
		{"openai", `"max_completion_tokens"`, 422, "Extra inputs are not permitted: max_completion_tokens", `"max_tokens":7`},
		{"openai", `"messages"`, 404, "This model is only supported in v1/responses and not in v1/chat/completions.", `"max_output_tokens":7`},
		{"openai", `"stream_options"`, 400, "Unknown parameter: stream_options", `"stream":false`},
		{"openai", `"prompt_cache_options"`, 400, "Unknown parameter: prompt_cache_options", `"content":"Shared. Own."`},
		{"openai", `"tool_choice"`, 400, "tool_choice must be auto", `"messages"`},
	} {
		mock := mockmodel.Start(t, func(req mockmodel.Request) mockmodel.Reply {
			if strings.Contains(req.Body, c.refuses) {
				return mockmodel.Reply{Status: c.status, Body: fmt.Sprintf(`{"error":{"message":%q}}`, c.said)}
			}
			return scripted
		})
		provider := at(t, c.name, mock.URL, schema.ProviderConfig{MaxTokens: 7})
		for range 2 {
			reply, err := provider.Complete(t.Context(), Request{Prompt: "Shared. Own.", Shared: 7, Model: "gpt-6.2-sol", Schema: testSchema, Tools: testTools, Final: true})
			require.NoError(t, err, c.said)
			assert.Equal(t, "scripted", reply.Text)
		}
		require.Len(t, mock.Requests(), 3, c.said)
		assert.Contains(t, mock.Requests()[2].Body, c.then)
		assert.Contains(t, mock.Requests()[2].Body, string(testSchema))
	}
}

func TestAConversationStaysInTheFormatThatItMovedTo(t *testing.T) {
	isolate(t)
	gateway := strictCase{mockmodel.OpenAI, "", "gpt-6.2-sol"}
	mock, spec := gateway.start(t, twoTurns)
	req := Request{Prompt: "p", Tools: testTools}
	req = answered(t, req, complete(t, spec, req), "")
	assert.Len(t, complete(t, gateway.connect(t, mock), req).ToolCalls(), 1)
	assert.Len(t, mock.Requests(), 3)

	gateway.api = "chat"
	_, err := gateway.connect(t, mock).Provider.Complete(t.Context(), Request{Prompt: "p", Tools: testTools})
	requireFailure(t, NoTools, err)
	_, err = gateway.connect(t, mock).Provider.Complete(t.Context(), req)
	assert.ErrorContains(t, err, "was begun with")
}

func TestARequestIsNotSentAgainUnchanged(t *testing.T) {
	isolate(t)
	for name, mode := range map[string]string{"openai": jsonPrompt, "anthropic": jsonObject} {
		mock := mockmodel.Start(t, mockmodel.Always(mockmodel.Reply{Status: 400, Body: `{"error":{"message":"upstream: unsupported effort"}}`}))
		_, err := at(t, name, mock.URL, schema.ProviderConfig{JSON: mode}).Complete(t.Context(), Request{Schema: testSchema})
		assert.ErrorContains(t, err, "unsupported effort")
		assert.Len(t, mock.Requests(), 1)
	}
}

func TestWhatAFailedAttemptWasBilledIsCounted(t *testing.T) {
	isolate(t)
	req := Request{Prompt: strings.Repeat("four", 100)}
	reply, err := askCanned(t, "anthropic", "text/event-stream", sse(`{"type":"message_start","message":{"usage":{"input_tokens":90,"output_tokens":1}}}`,
		`{"type":"content_block_delta","delta":{"thinking":"`+strings.Repeat("word", 20_000)+`"}}`), req)
	requireFailure(t, Unavailable, err)
	assert.Equal(t, []any{maxAttempts * 90, maxAttempts * 20_000, true}, []any{reply.InputTokens, reply.OutputTokens, reply.Estimated})

	for status, want := range map[int]int{504: 100, 503: 0, 429: 0} {
		failed := false
		mock := mockmodel.Start(t, func(mockmodel.Request) mockmodel.Reply {
			if failed = !failed; failed {
				return mockmodel.Reply{Status: status}
			}
			return scripted
		})
		reply, err := at(t, "openai", mock.URL, schema.ProviderConfig{}).Complete(t.Context(), req)
		require.NoError(t, err)
		assert.Equal(t, []any{want + mockmodel.InputTokens, want > 0}, []any{reply.InputTokens, reply.Estimated}, status)
	}

	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	reply, err = at(t, "openai", mockmodel.Start(t, mockmodel.Always(mockmodel.Reply{Hang: true})).URL, schema.ProviderConfig{}).Complete(ctx, req)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	assert.Equal(t, 100, reply.InputTokens)
}

func TestInputCountedOnlyAtTheEndOfAMessage(t *testing.T) {
	isolate(t)
	reply, err := askCanned(t, "anthropic", "text/event-stream", sse(`{"type":"message_start","message":{"usage":{"input_tokens":0}}}`,
		`{"type":"content_block_delta","delta":{"text":"x"}}`,
		`{"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"input_tokens":1000000,"output_tokens":5}}`), Request{})
	require.NoError(t, err)
	assert.Equal(t, Reply{Text: "x", InputTokens: 1_000_000, OutputTokens: 5}, reply)
}

func TestAStreamThatFallsSilentIsGivenUp(t *testing.T) {
	isolate(t)
	for _, c := range strictCases {
		mock, spec := c.start(t, mockmodel.Always(mockmodel.Reply{Text: "late", Pause: make(chan struct{})}))
		apiOf(spec).silence = time.Millisecond
		_, err := spec.Provider.Complete(t.Context(), Request{Prompt: "p"})
		requireFailure(t, Unavailable, err)
		assert.ErrorContains(t, err, "fell silent")
		assert.Len(t, mock.Requests(), maxAttempts)
	}
}

func TestAStreamEndsAtDoneThoughTheConnectionStaysOpen(t *testing.T) {
	isolate(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		fmt.Fprint(w, sse(delta(`"content":"x"`), "[DONE]"))
		assert.NoError(t, http.NewResponseController(w).Flush())
		<-r.Context().Done()
	}))
	defer server.Close()
	reply, err := at(t, "openai", server.URL, schema.ProviderConfig{}).Complete(t.Context(), Request{})
	require.NoError(t, err)
	assert.Equal(t, "x", reply.Text)
}

func TestLimitsAndEffortsAsEachServiceTakesThem(t *testing.T) {
	isolate(t)
	for _, c := range []struct {
		maker                     mockmodel.Maker
		model, effort, path, want string
	}{
		{mockmodel.Anthropic, "claude-sonnet-5-5", "", "max_tokens", "128000"},
		{mockmodel.Anthropic, "claude-haiku-4-5-20251001", "", "max_tokens", "64000"},
		{mockmodel.Anthropic, "claude-opus-4-20250514", "", "max_tokens", "32000"},
		{mockmodel.Anthropic, "other", "", "max_tokens", "32000"},
		{mockmodel.Kimi, "kimi-k3", "", "max_completion_tokens", ""},
		{mockmodel.Kimi, "kimi-k2.6", "", "max_completion_tokens", "32000"},
		{mockmodel.Kimi, "kimi-k3", "medium", "reasoning_effort", `"high"`},
		{mockmodel.GLM, "glm-5.3", "xhigh", "reasoning_effort", `"max"`},
		{mockmodel.Ollama, "m", "none", "think", "false"},
		{mockmodel.Ollama, "m", "false", "think", "false"},
		{mockmodel.Ollama, "m", "high", "think", `"high"`},
		{mockmodel.OpenRouter, "m", "", "[provider,plugins]", `[{"data_collection":"deny"},[{"id":"context-compression","enabled":false}]]`},
	} {
		mock, spec := strictCase{c.maker, "", c.model}.start(t, mockmodel.Always(scripted))
		complete(t, spec, Request{Prompt: "p", Effort: c.effort})
		assert.Equal(t, c.want, gjson.Get(mock.Requests()[0].Body, c.path).Raw, c)
	}
}

func TestOllamasAdviceNamesTheLimitThatWasSet(t *testing.T) {
	isolate(t)
	_, err := askCanned(t, "ollama", "application/json", `{"message":{"content":"half"},"done":true,"done_reason":"length"}`, Request{})
	assert.ErrorContains(t, err, "raise max-tokens")
}

func FuzzReply(f *testing.F) {
	f.Add(sse(delta(`"tool_calls":[{"function":{"name":"f"}}],"reasoning_details":[{"text":"t"}]`), "[DONE]"))
	f.Add(sse(`{"type":"content_block_start","content_block":{"type":"tool_use"}}`, `{"type":"message_stop"}`))
	f.Fuzz(func(t *testing.T, body string) {
		for _, read := range []func(*outgoing, io.ReadCloser) error{(*outgoing).readChat, (*outgoing).readResponses, (*outgoing).readMessages, (*outgoing).readOllama} {
			o := &outgoing{heard: func() {}}
			if read(o, io.NopCloser(strings.NewReader(body))) == nil {
				for _, item := range o.items {
					assert.True(t, gjson.ValidBytes(item), body)
				}
			}
		}
	})
}

func TestAStreamThatFailsHalfwayDoesNotPass(t *testing.T) {
	isolate(t)
	half := sse(delta(`"content":"half"`))
	for body, says := range map[string]string{
		half + "error: {\"code\":500,\"message\":\"no memory\"}\n\n" + sse("[DONE]"):                                "no memory",
		half + "event: error\n" + sse(`{"status":"aborted"}`, "[DONE]"):                                             "aborted",
		half + sse(`{"choices":[{"delta":{}}],"base_resp":{"status_code":1027,"status_msg":"withheld"}}`, "[DONE]"): "withheld",
		sse(`{"choices":[{"delta":{"content":"half"},"finish_reason":"null"}]}`):                                    "ended before",
		"request blocked by policy": "blocked by policy",
	} {
		_, err := askCanned(t, "openai", "text/event-stream", body, Request{})
		assert.ErrorContains(t, err, says, body)
	}
}

func TestWhatSurroundsAnAnswerDoesNotHideIt(t *testing.T) {
	isolate(t)
	whole := delta(`"content":"whole"`)
	for _, body := range []string{
		`{"choices":[{"message":{"content":"whole"},"delta":{"role":"assistant","content":""},"finish_reason":"stop"}]}`,
		sse(whole, `{"code":0,"message":"Success","choices":[]}`, "[DONE]"),
		"\ufeff" + sse(whole, "[DONE]"),
	} {
		reply, err := askCanned(t, "openai", "text/plain", body, Request{})
		assert.NoError(t, err, body)
		assert.Equal(t, "whole", reply.Text, body)
	}
}

func TestAnErrorThatIsCutShortKeepsItsMessage(t *testing.T) {
	failure := bodyFailure(422, `{"detail":[{"loc":["body","messages"],"msg":"not a list","input":"code with max_tokens and`)
	assert.Equal(t, `HTTP 422: ["body","messages"] not a list`, failure.Detail)
}
