package providers

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

type ollamaMessage struct {
	Role       string            `json:"role"`
	Content    string            `json:"content"`
	Thinking   string            `json:"thinking,omitempty"`
	ToolCalls  []json.RawMessage `json:"tool_calls,omitempty"`
	ToolName   string            `json:"tool_name,omitempty"`
	ToolCallID string            `json:"tool_call_id,omitempty"`
}

type ollamaTool struct {
	Type     string `json:"type"`
	Function struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Parameters  json.RawMessage `json:"parameters"`
	} `json:"function"`
}

type ollamaRequest struct {
	Model string `json:"model"`
	// Messages holds ollamaMessages and raw turns.
	Messages []any           `json:"messages"`
	Tools    []ollamaTool    `json:"tools,omitempty"`
	Format   json.RawMessage `json:"format,omitempty"`
	Think    json.RawMessage `json:"think,omitempty"`
	// Truncate and Shift are sent as false. Left out, they let Ollama drop text that does not fit, in silence.
	Truncate bool `json:"truncate"`
	Shift    bool `json:"shift"`
	Options  struct {
		Context   int `json:"num_ctx"`
		MaxTokens int `json:"num_predict,omitempty"`
	} `json:"options"`
}

// sendOllama speaks Ollama's own format, because its OpenAI-compatible one cannot set the context window.
func (o *outgoing) sendOllama(ctx context.Context) error {
	body, err := o.post(ctx, strings.TrimSuffix(strings.TrimSuffix(o.api.url, "/v1"), "/api")+"/api/chat", o.ollamaRequest())
	if err != nil {
		return err
	}
	return o.readOllama(body)
}

func (o *outgoing) ollamaRequest() ollamaRequest {
	request := ollamaRequest{Model: o.Model, Messages: []any{ollamaMessage{Role: "user", Content: o.Prompt}}, Format: o.Schema}
	request.Options.Context, request.Options.MaxTokens = o.api.contextTokens, o.maxTokens
	if o.Schema != nil && o.api.json == jsonObject {
		request.Format = json.RawMessage(`"json"`)
	}
	switch o.Effort {
	case "":
	case "true", "false":
		request.Think = json.RawMessage(o.Effort)
	default:
		request.Think = json.RawMessage(strconv.Quote(o.Effort)) // it is one word
	}
	for _, turn := range o.history {
		request.Messages = append(request.Messages, turn.Items[0])
		for _, result := range turn.results {
			request.Messages = append(request.Messages, ollamaMessage{Role: "tool", Content: result.Text, ToolName: result.Name, ToolCallID: result.ID})
		}
		if turn.note != "" {
			request.Messages = append(request.Messages, ollamaMessage{Role: "user", Content: turn.note})
		}
	}
	if o.Final {
		return request // it has no other way to forbid tools
	}
	for _, tool := range o.Tools {
		offered := ollamaTool{Type: "function"}
		offered.Function.Name, offered.Function.Description, offered.Function.Parameters = tool.Name, tool.Description, tool.Parameters
		request.Tools = append(request.Tools, offered)
	}
	return request
}

func (o *outgoing) readOllama(body io.ReadCloser) error {
	turn := ollamaMessage{Role: "assistant"}
	var thinking strings.Builder
	var last gjson.Result
	done, err := o.readEvents(body, func(chunk gjson.Result) error {
		if err := errorIn(chunk); err != nil {
			return err
		}
		o.begin()
		message := chunk.Get("message")
		thinking.WriteString(message.Get("thinking").Str)
		for _, call := range message.Get("tool_calls").Array() {
			o.toolCalls = append(o.toolCalls,
				o.newToolCall(len(turn.ToolCalls), call.Get("id").Str, call.Get("function.name").Str, call.Get("function.arguments").String()))
			turn.ToolCalls = append(turn.ToolCalls, json.RawMessage(call.Raw))
		}
		err := cmp.Or(o.count(message.Get("thinking").Str+message.Get("tool_calls").Raw), o.say(message.Get("content").Str))
		if last = chunk; err == nil && chunk.Get("done").Bool() {
			return errEnd
		}
		return err
	})
	if err != nil || !done {
		return cmp.Or(err, io.ErrUnexpectedEOF)
	}
	o.reply.Model, o.counted = last.Get("model").Str, last.Get("eval_count").Exists()
	o.reply.InputTokens, o.reply.OutputTokens = int(last.Get("prompt_eval_count").Int()), int(last.Get("eval_count").Int())
	if err := o.ended(last.Get("done_reason").Str); err != nil {
		return err
	}
	o.answerFromThinking(thinking.String())
	turn.Content, turn.Thinking = o.text.String(), thinking.String()
	item, err := json.Marshal(turn)
	o.items = []json.RawMessage{item}
	return err
}
