package providers

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"
	"github.com/tidwall/gjson"
)

// sendMessages speaks Anthropic's Messages. It always streams, as the service asks of long replies.
func (o *outgoing) sendMessages(ctx context.Context) error {
	// A service, unlike a client, takes no key, address or profile from the environment.
	// The response is left unread in resp, since the SDK reads only what Anthropic itself sends.
	var resp *http.Response
	options := []option.RequestOption{
		option.WithBaseURL(strings.TrimSuffix(o.api.url, "/v1") + "/"), option.WithHTTPClient(o.client), option.WithMaxRetries(0),
		option.WithResponseBodyInto(&resp),
	}
	if o.api.modelInPath {
		options = append(options, option.WithMiddleware(o.toVertex))
	}
	if o.Schema != nil {
		// Set as raw JSON, the schema keeps the order of its properties, which is the order the model writes them in.
		options = append(options, option.WithJSONSet("output_config.format.type", "json_schema"),
			option.WithJSONSet("output_config.format.schema", o.Schema))
	}
	params := anthropic.MessageNewParams{
		Model: o.Model, MaxTokens: int64(o.maxTokens), Messages: o.anthropicMessages(),
		OutputConfig: anthropic.OutputConfigParam{Effort: anthropic.OutputConfigEffort(o.Effort)},
	}
	for _, tool := range o.Tools {
		params.Tools = append(params.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name: tool.Name, Description: anthropic.String(tool.Description), InputSchema: param.Override[anthropic.ToolInputSchemaParam](tool.Parameters),
		}})
	}
	if len(o.Tools) > 0 && o.Final {
		params.ToolChoice.OfNone = new(anthropic.NewToolChoiceNoneParam())
	}
	messages := anthropic.NewMessageService(options...)
	if err := messages.NewStreaming(ctx, params).Err(); err != nil {
		return err
	}
	return o.readMessages(resp.Body)
}

func (o *outgoing) anthropicMessages() []anthropic.MessageParam {
	mark := func(block anthropic.ContentBlockParamUnion, marked bool) {
		if marked {
			*block.GetCacheControl() = anthropic.NewCacheControlEphemeralParam()
		}
	}
	var prompt []anthropic.ContentBlockParamUnion
	for i, part := range o.promptParts() {
		prompt = append(prompt, anthropic.NewTextBlock(part.text))
		mark(prompt[i], part.marked)
	}
	messages := []anthropic.MessageParam{anthropic.NewUserMessage(prompt...)}
	for i, turn := range o.history {
		var said, answers []anthropic.ContentBlockParamUnion
		for _, item := range turn.Items {
			said = append(said, param.Override[anthropic.ContentBlockParamUnion](item))
		}
		for _, result := range turn.results {
			answers = append(answers, anthropic.NewToolResultBlock(result.ID, result.Text, result.Failed))
		}
		if turn.note != "" {
			answers = append(answers, anthropic.NewTextBlock(turn.note))
		}
		if len(answers) > 0 {
			mark(answers[len(answers)-1], o.marksTurn(i))
		}
		messages = append(messages, anthropic.NewAssistantMessage(said...), anthropic.NewUserMessage(answers...))
	}
	return messages
}

// messagesReply gathers a reply in the Messages format, from a stream's events or from one whole message.
type messagesReply struct {
	*outgoing
	blocks  []*contentBlock
	byIndex map[int64]*contentBlock
	// stop is the object that holds stop_reason.
	stop     gjson.Result
	uncached int
	// whole says that the message's own end has come. A gateway's [DONE] does not show that.
	whole bool
}

type contentBlock struct {
	*pieced
	// input is a tool call's arguments, where they come in pieces.
	input strings.Builder
}

func (o *outgoing) readMessages(body io.ReadCloser) error {
	r := &messagesReply{outgoing: o, byIndex: map[int64]*contentBlock{}}
	_, err := o.readEvents(body, r.add)
	reason := r.stop.Get("stop_reason").Str
	if err != nil || reason == "" && !r.whole {
		return cmp.Or(err, io.ErrUnexpectedEOF)
	}
	if details := r.stop.Get("stop_details"); reason == "refusal" && details.IsObject() {
		return refusal(strings.TrimSuffix(fmt.Sprintf("category %s: %s", cmp.Or(details.Get("category").Str, "none"), details.Get("explanation").Str), ": "))
	}
	return cmp.Or(o.ended(reason), r.takeBlocks())
}

func (r *messagesReply) add(event gjson.Result) error {
	if err := errorIn(event); err != nil {
		return err
	}
	switch event.Get("type").Str {
	case "message_start":
		r.start(event.Get("message"))
	case "content_block_start":
		return r.addBlock(event.Get("index").Int(), event.Get("content_block"))
	case "content_block_delta":
		return r.addDelta(event.Get("index").Int(), event.Get("delta"))
	case "message_delta":
		if before := r.stop.Get("stop_reason").Str; worseEnd(before, event.Get("delta.stop_reason").Str) != before {
			r.stop = event.Get("delta")
		}
		r.counted = r.counted || event.Get("usage.output_tokens").Int() > 0
		r.countUsage(event.Get("usage"))
	case "message_stop":
		r.whole = true
		return errEnd
	case "message", "":
		if !event.Get("content").IsArray() {
			if r.streamed {
				return nil
			}
			return errors.New("it has no content: " + event.Raw)
		}
		r.start(event)
		r.stop, r.counted, r.whole = event, event.Get("usage.output_tokens").Int() > 0, true
		for i, block := range event.Get("content").Array() {
			if err := r.addBlock(int64(i), block); err != nil {
				return err
			}
		}
		return errEnd
	}
	return nil
}

func (r *messagesReply) start(message gjson.Result) {
	r.begin()
	r.reply.Model = message.Get("model").Str
	r.countUsage(message.Get("usage"))
}

// countUsage takes running totals, which a server may give at the start, at the end or at both.
func (r *messagesReply) countUsage(usage gjson.Result) {
	reply := &r.reply
	for path, total := range map[string]*int{
		"input_tokens": &r.uncached, "output_tokens": &reply.OutputTokens,
		"cache_read_input_tokens": &reply.CacheReadTokens, "cache_creation_input_tokens": &reply.CacheWriteTokens,
	} {
		*total = cmp.Or(max(int(usage.Get(path).Int()), 0), *total)
	}
	reply.InputTokens = r.uncached + reply.CacheReadTokens + reply.CacheWriteTokens
}

func (r *messagesReply) addBlock(index int64, start gjson.Result) error {
	r.byIndex[index] = &contentBlock{pieced: newPieced(start)}
	r.blocks = append(r.blocks, r.byIndex[index])
	return r.say(start.Get("text").Str)
}

func (r *messagesReply) addDelta(index int64, delta gjson.Result) error {
	if r.byIndex[index] == nil {
		_ = r.addBlock(index, gjson.Parse(`{"type":"text"}`)) // it has no text to refuse
	}
	block := r.byIndex[index]
	for _, member := range []string{"text", "thinking", "signature"} {
		if piece := delta.Get(member); piece.Exists() {
			block.extend(member, piece.Str)
		}
	}
	block.input.WriteString(delta.Get("partial_json").Str)
	return cmp.Or(r.count(delta.Get("thinking").Str+delta.Get("partial_json").Str), r.say(delta.Get("text").Str))
}

func (r *messagesReply) takeBlocks() error {
	for _, block := range r.blocks {
		switch block.get("type").Str {
		case "text":
			if strings.TrimSpace(block.get("text").Str) == "" {
				continue // the service sends such a block, and refuses to take it back
			}
		case "tool_use":
			call := r.newToolCall(len(r.toolCalls), block.get("id").Str, block.get("name").Str, cmp.Or(block.input.String(), block.get("input").Raw))
			r.toolCalls = append(r.toolCalls, call)
			block.set("id", quote(call.ID))
			block.set("input", call.argumentsToSendBack())
		}
		item, err := json.Marshal(block.pieced)
		if err != nil {
			return err
		}
		r.items = append(r.items, item)
	}
	return nil
}
