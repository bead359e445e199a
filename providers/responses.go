package providers

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"
	"github.com/openai/openai-go/v3/shared"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// sendResponses speaks OpenAI's Responses.
func (o *outgoing) sendResponses(ctx context.Context) error {
	var resp *http.Response
	options := o.openAIOptions(&resp)
	// Left alone, the service keeps the code for a month.
	params := responses.ResponseNewParams{Model: o.Model, Store: openai.Bool(false)}
	params.Input.OfInputItemList = o.responsesInput()
	params.Reasoning.Effort = shared.ReasoningEffort(o.Effort)
	if o.maxTokens > 0 {
		params.MaxOutputTokens = openai.Int(int64(o.maxTokens))
	}
	if o.marks == breakpoints {
		params.PromptCacheOptions.Mode, params.PromptCacheKey = o.cacheMode(), openai.String(o.cacheKey())
	}
	switch {
	case o.Schema == nil:
	case o.api.json == jsonObject:
		params.Text.Format.OfJSONObject = &shared.ResponseFormatJSONObjectParam{}
	default:
		params.Text.Format.OfJSONSchema = &responses.ResponseFormatTextJSONSchemaConfigParam{Name: "reply", Strict: openai.Bool(true)}
		// Set as raw JSON, the schema keeps the order of its properties, which is the order the model writes them in.
		options = append(options, option.WithJSONSet("text.format.schema", o.Schema))
	}
	for _, tool := range o.Tools {
		params.Tools = append(params.Tools, responses.ToolUnionParam{OfFunction: &responses.FunctionToolParam{
			// A strict tool can have no optional argument.
			Name: tool.Name, Description: openai.String(tool.Description), Parameters: tool.parameters(), Strict: openai.Bool(false),
		}})
	}
	if len(o.Tools) > 0 && !o.way.noThinking {
		params.Include = []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent}
	}
	if len(o.Tools) > 0 && o.Final {
		params.ToolChoice.OfToolChoiceMode = param.NewOpt(responses.ToolChoiceOptionsNone)
	}
	service := responses.NewResponseService(options...)
	if _, err := service.New(ctx, params); err != nil {
		return err
	}
	return o.readResponses(resp.Body)
}

func (o *outgoing) responsesInput() responses.ResponseInputParam {
	var prompt responses.ResponseInputMessageContentListParam
	for _, part := range o.promptParts() {
		text := &responses.ResponseInputTextParam{Text: part.text}
		if part.marked {
			text.PromptCacheBreakpoint = responses.NewResponseInputTextPromptCacheBreakpointParam()
		}
		prompt = append(prompt, responses.ResponseInputContentUnionParam{OfInputText: text})
	}
	input := responses.ResponseInputParam{responses.ResponseInputItemParamOfMessage(prompt, responses.EasyInputMessageRoleUser)}
	for _, turn := range o.history {
		for _, item := range turn.Items {
			input = append(input, param.Override[responses.ResponseInputItemUnionParam](item))
		}
		for _, result := range turn.results {
			output := &responses.ResponseInputItemFunctionCallOutputParam{CallID: openai.String(result.ID)}
			output.Output.OfString = openai.String(result.Text)
			input = append(input, responses.ResponseInputItemUnionParam{OfFunctionCallOutput: output})
		}
		if turn.note != "" {
			input = append(input, responses.ResponseInputItemParamOfMessage(turn.note, responses.EasyInputMessageRoleUser))
		}
	}
	return input
}

// readResponses takes the reply from the finished response. The events before it serve the live display,
// and the count of a reply that breaks off.
func (o *outgoing) readResponses(body io.ReadCloser) error {
	var response gjson.Result
	var items []gjson.Result
	var status string
	announced, err := o.readEvents(body, func(event gjson.Result) error {
		kind := event.Get("type").Str
		switch {
		case kind == "response.completed", kind == "response.incomplete", kind == "response.failed", kind == "response.done":
			response, status = event.Get("response"), map[string]string{"response.incomplete": "incomplete", "response.failed": "failed"}[kind]
			return errEnd
		case event.Get("output").IsArray():
			response = event
			return errEnd
		case kind == "" && !o.streamed:
			return cmp.Or(errorIn(event), errors.New("it has no output: "+event.Raw))
		case kind == "response.output_item.added": // response.created comes before the prompt has been read
			o.begin()
		case kind == "response.output_item.done":
			items = append(items, event.Get("item"))
		case kind == "response.output_text.delta":
			return o.say(event.Get("delta").Str)
		case strings.HasSuffix(kind, ".delta"):
			return o.count(event.Get("delta").Str)
		}
		return errorIn(event)
	})
	if err != nil || !announced || !response.Exists() {
		return cmp.Or(err, io.ErrUnexpectedEOF)
	}
	o.reply.Model = response.Get("model").Str
	o.countOpenAI(response.Get("usage"))
	if err := errorIn(response); err != nil {
		return err
	}
	o.begin()
	if output := response.Get("output").Array(); len(output) > 0 {
		items = output
	}
	refused := o.takeItems(items)
	if failure, known := stopFailure(response.Get("incomplete_details.reason").Str); failure != nil && known {
		return failure
	}
	if status = cmp.Or(status, response.Get("status").Str); status == "completed" || status == "" {
		return cmp.Or(refusal(refused), o.ended(status))
	}
	return stopped(status)
}

// takeItems reads a response's output, and returns the model's refusal if it has one.
func (o *outgoing) takeItems(items []gjson.Result) (refused string) {
	var answer, thinking, arguments string
	for _, item := range items {
		kept := item.Raw
		text, thought := textOf(item.Get("content"))
		thinking += thought
		switch item.Get("type").Str {
		case "function_call":
			call := o.newToolCall(len(o.toolCalls), item.Get("call_id").Str, item.Get("name").Str, item.Get("arguments").String())
			o.toolCalls, arguments = append(o.toolCalls, call), arguments+call.Arguments
			kept, _ = sjson.Set(kept, "call_id", call.ID) // these paths are valid
			kept, _ = sjson.Set(kept, "arguments", call.argumentsToSendBack())
		case "message":
			refused += item.Get(`content.#(type=="refusal").refusal`).Str
			if item.Get("phase").Str != "commentary" { // remarks on the way to the answer
				answer += text
			}
		}
		o.items = append(o.items, json.RawMessage(kept))
	}
	o.received = max(o.received, len(answer)+len(thinking)+len(arguments))
	if o.text.Len() == 0 {
		show(o.Live, answer)
	}
	if slices.ContainsFunc(items, func(item gjson.Result) bool { return item.Get("type").Str == "message" }) {
		o.text.Reset()
		o.text.WriteString(answer)
	}
	o.answerFromThinking(thinking)
	return refused
}
