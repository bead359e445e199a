package providers

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"example.com/prr/internal/testkit/mockmodel"
	"example.com/prr/schema"
)

var (
	testTools = []Tool{
		{"read_file", "Reads a file.", json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"}}}`)},
		{"list_files", "Lists files.", json.RawMessage(`{"type":"object","properties":{}}`)},
	}
	twoTurns = mockmodel.Script(`{"z":"found"}`,
		[]mockmodel.Call{{Name: "read_file", Args: `{"path":"naïve<&>.go"}`}, {Name: "list_files", Args: `{}`}},
		[]mockmodel.Call{{Name: "read_file", Args: `{"path":"b.go"}`}})
)

// strictCase is a maker's strict server, as one provider reaches it.
type strictCase struct {
	maker      mockmodel.Maker
	api, model string
}

var strictCases = []strictCase{
	{mockmodel.OpenAI, "responses", "gpt-6.2-sol"}, {mockmodel.OpenAI, "chat", "gpt-5.6-sol"}, {mockmodel.Anthropic, "", "claude-sonnet-5-5"},
	{mockmodel.OpenRouter, "", "anthropic/claude-sonnet-5.5"}, {mockmodel.Gemini, "", "gemini-3.1-pro-preview"},
	{mockmodel.DeepSeek, "", "deepseek-v4-pro"}, {mockmodel.Kimi, "", "kimi-k3"}, {mockmodel.GLM, "", "glm-5.3"}, {mockmodel.Ollama, "", "qwen3"},
}

// cachingCases are those whose servers bill caching.
var cachingCases = strictCases[:4]

func (c strictCase) String() string { return string(c.maker) + c.api }

func (c strictCase) start(t *testing.T, answer func(mockmodel.Request) mockmodel.Reply) (*mockmodel.Server, Spec) {
	mock := mockmodel.StartStrict(t, c.maker, answer)
	return mock, c.connect(t, mock)
}

func (c strictCase) connect(t *testing.T, mock *mockmodel.Server) Spec {
	return configure(t, string(c.maker), schema.ProviderConfig{BaseURL: mock.URL + "/v1", Model: c.model, API: c.api})
}

// answered returns the request for the next turn. Its turns have been through a journal, as indented JSON.
func answered(t *testing.T, req Request, reply Reply, note string) Request {
	turn := Turn{Raw: reply.ToolUse.Raw, Note: note}
	for _, call := range reply.ToolCalls() {
		text := map[string]string{"read_file": "text of " + gjson.Get(call.Arguments, "path").Str}[call.Name]
		turn.Results = append(turn.Results, ToolResult{ID: call.ID, Name: call.Name, Text: text})
	}
	journal, err := json.MarshalIndent(append(req.Turns, turn), "", " ")
	require.NoError(t, err)
	req.Turns = nil
	require.NoError(t, json.Unmarshal(journal, &req.Turns))
	return req
}

func complete(t *testing.T, spec Spec, req Request) Reply {
	t.Helper()
	reply, err := spec.Provider.Complete(t.Context(), req)
	require.NoError(t, err)
	return reply
}

func TestAConversationWithToolsInEachFormat(t *testing.T) {
	isolate(t)
	for _, c := range strictCases {
		for _, noStream := range []bool{false, true} {
			t.Run(fmt.Sprint(c, noStream), func(t *testing.T) {
				mock, _ := c.start(t, twoTurns)
				req := Request{Prompt: "Shared. Review.", Shared: 8, Schema: testSchema, Tools: testTools}
				var reply Reply
				for range 3 {
					spec := c.connect(t, mock) // a new one, as after a resume
					require.True(t, spec.Tools)
					apiOf(spec).noStream = noStream
					reply = complete(t, spec, req)
					req = answered(t, req, reply, "")
				}
				assert.Equal(t, `{"z":"found"}`, reply.Text)
				assert.Empty(t, reply.ToolCalls())
				require.Len(t, mock.Requests(), 3)
				last := mock.Requests()[2]
				assert.Equal(t, []string{"text of naïve<&>.go", "(nothing)", "text of b.go"}, last.Results)
				assert.Equal(t, []string{"read_file", "list_files"}, last.Tools)
				assert.Equal(t, []int{last.Usage.Input, mockmodel.OutputTokens}, []int{reply.InputTokens, reply.OutputTokens})
			})
		}
	}
}

func apiOf(spec Spec) *api { return spec.Provider.(*guard).spec.Provider.(*api) }

func TestTheFinalAnswerCanBeDemandedAndThenRepaired(t *testing.T) {
	isolate(t)
	for _, c := range strictCases {
		t.Run(c.String(), func(t *testing.T) {
			mock, spec := c.start(t, twoTurns)
			req := Request{Prompt: "Review.", Schema: testSchema, Tools: testTools}
			req = answered(t, req, complete(t, spec, req), "")
			req.Final = true
			reply := complete(t, spec, req)
			assert.Equal(t, `{"z":"found"}`, reply.Text)
			complete(t, spec, answered(t, req, reply, "Mend it."))

			sent := mock.Requests()
			require.Len(t, sent, 3)
			assert.False(t, sent[1].MayCall)
			assert.Regexp(t, `json_object|"z":\{"type"`, sent[1].Body)
			assert.Equal(t, 1, strings.Count(sent[1].Text, finalDemand))
			assert.Equal(t, 2, strings.Count(sent[2].Text, finalDemand))
			assert.Contains(t, sent[2].Text, "Mend it.")
		})
	}
}

func TestStrictServersRejectABrokenConversation(t *testing.T) {
	isolate(t)
	all := "openairesponses openaichat anthropic openrouter gemini-api deepseek kimi-api glm ollama"
	replace := func(pairs ...string) func(*Request) {
		return func(r *Request) {
			r.Turns[0].Raw = json.RawMessage(strings.NewReplacer(pairs...).Replace(string(r.Turns[0].Raw)))
		}
	}
	for _, damage := range []struct {
		do             func(*Request)
		want, rejected string
	}{
		{func(r *Request) { r.Turns[0].Results = r.Turns[0].Results[:1] }, "has no result", all},
		{replace(`signature"`, `x"`, "encrypted_content", "x"), "missing its signature", "openairesponses anthropic openrouter gemini-api"},
		{replace("Scripted thinking", ""), "thinking must be passed back", "anthropic openrouter deepseek kimi-api glm ollama"},
		{func(r *Request) { r.Prompt += "!" }, "has changed", "anthropic openrouter"},
		{func(r *Request) { r.Tools = r.Tools[:1] }, "has changed", "anthropic openrouter"},
	} {
		var rejected []string
		for _, c := range strictCases {
			_, spec := c.start(t, twoTurns)
			req := Request{Prompt: "Review.", Tools: testTools}
			req = answered(t, req, complete(t, spec, req), "")
			damage.do(&req)
			if _, err := spec.Provider.Complete(t.Context(), req); err != nil {
				assert.ErrorContains(t, err, damage.want, c)
				rejected = append(rejected, c.String())
			}
		}
		assert.Equal(t, damage.rejected, strings.Join(rejected, " "), damage.want)
	}
}

func TestACallThatIsCutOffOrForbiddenIsNotRun(t *testing.T) {
	isolate(t)
	for _, c := range strictCases {
		for want, final := range map[Failure]bool{CutOff: false, Empty: true} {
			_, spec := c.start(t, mockmodel.Always(mockmodel.Reply{Text: "Let me look.", Calls: []mockmodel.Call{{Name: "read_file", Args: "{}"}}, Truncated: !final}))
			reply, err := spec.Provider.Complete(t.Context(), Request{Prompt: "p", Tools: testTools, Final: final})
			requireFailure(t, want, err)
			assert.Empty(t, reply.ToolCalls(), c)
			assert.Nil(t, reply.ToolUse, c)
		}
	}
}

func TestAServerThatRejectsTools(t *testing.T) {
	isolate(t)
	for status, said := range map[int]string{
		400: "Bad request", 404: "No endpoints found that support tool use", 500: "tools param requires --jinja flag", 422: "extra inputs",
	} {
		mock := mockmodel.Start(t, func(req mockmodel.Request) mockmodel.Reply {
			if len(req.Tools) > 0 {
				return mockmodel.Reply{Status: status, Body: fmt.Sprintf(`{"error":{"message":%q}}`, said)}
			}
			return scripted
		})
		provider := at(t, "local=openai", mock.URL, schema.ProviderConfig{})
		_, err := provider.Complete(t.Context(), Request{Schema: testSchema, Tools: testTools})
		requireFailure(t, NoTools, err)
		assert.ErrorContains(t, err, said)
		_, err = provider.Complete(t.Context(), Request{Schema: testSchema})
		require.NoError(t, err)
		assert.Contains(t, mock.Requests()[len(mock.Requests())-1].Body, "response_format")
	}
}

func TestWhoTakesTools(t *testing.T) {
	isolate(t)
	for name, config := range map[string]schema.ProviderConfig{"openai": {Tools: new(false)}, "perplexity": {}, "claude": {}} {
		spec := configure(t, name, config)
		assert.False(t, spec.Tools, name)
		_, err := spec.Provider.Complete(t.Context(), Request{Tools: testTools})
		requireFailure(t, NoTools, err)
	}
}

func TestWhichOfOpenAIsFormatsIsSpoken(t *testing.T) {
	isolate(t)
	for _, c := range []struct {
		name, url, api string
		want           format
	}{
		{"openai", "", "", responsesFormat}, {"openai", "", "chat", chatFormat}, {"eu=openai", "https://eu.api.openai.com/v1", "", responsesFormat},
		{"azure", "https://ours.openai.azure.com/openai/v1", "", responsesFormat}, {"azure", "http://127.0.0.1:1/v1", "", chatFormat},
		{"openai", "https://api.openai.com.example.com/v1", "", chatFormat}, {"deepseek", "", "", chatFormat}, {"openrouter", "", "responses", responsesFormat},
	} {
		assert.Equal(t, c.want, apiOf(configure(t, c.name, schema.ProviderConfig{BaseURL: c.url, API: c.api})).format, c)
	}
}

func TestResponsesAreNotStored(t *testing.T) {
	isolate(t)
	mock, spec := strictCases[0].start(t, twoTurns)
	complete(t, spec, Request{Prompt: "p", Schema: testSchema, Effort: "high"})
	assert.JSONEq(t, `[false, "high", true]`, gjson.Get(mock.Requests()[0].Body, "[store,reasoning.effort,text.format.strict]").Raw)
	assert.Equal(t, string(testSchema), gjson.Get(mock.Requests()[0].Body, "text.format.schema").Raw)
}

func TestAWritersRefusalKeepsItsAdvice(t *testing.T) {
	isolate(t)
	mock := mockmodel.Start(t, mockmodel.Always(mockmodel.Reply{Status: 400, Body: `{"error":{"message":"max_tokens: 128000 > 64000"}}`}))
	_, err := at(t, "anthropic", mock.URL, schema.ProviderConfig{}).Complete(t.Context(), Request{Tools: testTools, Access: schema.AccessWrite})
	requireFailure(t, Other, err)
	assert.ErrorContains(t, err, "set max-tokens")
}

func TestATurnIsKeptInAFormThatTheServerTakesBack(t *testing.T) {
	isolate(t)
	for _, c := range []struct{ name, body, path, want string }{
		{"openai", completion(`"tool_calls":[{"function":{"name":"f","arguments":"{broken"}}]`, "null"), "0.tool_calls.0.function.arguments", "{}"},
		{"responses", `{"output":[{"type":"function_call","name":"f","arguments":"{broken"}]}`, "0.[call_id,arguments]", `["call_0_0","{}"]`},
		{"anthropic", `{"content":[{"type":"text","text":"\n\n"},{"type":"tool_use","name":"f","input":["broken"]}]}`, "0.[id,input]", `["call_0_0",{}]`},
	} {
		reply, err := askCanned(t, c.name, "application/json", c.body, Request{Tools: testTools})
		require.NoError(t, err)
		assert.Contains(t, reply.ToolCalls()[0].Arguments, "broken")
		assert.Equal(t, c.want, gjson.GetBytes(reply.ToolUse.Raw, "items."+c.path).String())
	}
}
