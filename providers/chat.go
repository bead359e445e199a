package providers

import (
	"context"
	"net/http"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/shared"
)

// sendChat speaks OpenAI's Chat Completions.
func (o *outgoing) sendChat(ctx context.Context) error {
	var resp *http.Response
	chat := openai.NewChatCompletionService(o.openAIOptions(&resp)...)
	if _, err := chat.New(ctx, o.chatParams()); err != nil {
		return err
	}
	return o.readChat(resp.Body)
}

// chatParams sends nothing optional that was not asked for: models reject even a temperature.
func (o *outgoing) chatParams() openai.ChatCompletionNewParams {
	params := openai.ChatCompletionNewParams{Model: o.Model, Messages: o.chatMessages(), ReasoningEffort: shared.ReasoningEffort(o.Effort)}
	if !o.way.noStream {
		params.StreamOptions.IncludeUsage = openai.Bool(true)
	}
	if o.marks == breakpoints {
		params.PromptCacheOptions.Mode, params.PromptCacheKey = o.cacheMode(), openai.String(o.cacheKey())
	}
	switch {
	case o.maxTokens == 0:
	case o.way.oldLimit:
		params.MaxTokens = openai.Int(int64(o.maxTokens))
	default:
		params.MaxCompletionTokens = openai.Int(int64(o.maxTokens))
	}
	switch {
	case o.Schema == nil:
	case o.api.json == jsonObject:
		params.ResponseFormat.OfJSONObject = &shared.ResponseFormatJSONObjectParam{}
	default:
		params.ResponseFormat.OfJSONSchema = &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: "reply", Strict: openai.Bool(true), Schema: o.Schema},
		}
	}
	if o.Final && o.way.noToolChoice {
		return params
	}
	for _, tool := range o.Tools {
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(shared.FunctionDefinitionParam{
			Name: tool.Name, Description: openai.String(tool.Description), Parameters: tool.parameters(),
		}))
	}
	if o.Final && len(o.Tools) > 0 {
		params.ToolChoice.OfAuto = openai.String("none")
	}
	return params
}

func (o *outgoing) chatMessages() []openai.ChatCompletionMessageParamUnion {
	messages := []openai.ChatCompletionMessageParamUnion{o.chatUser(o.promptParts()...)}
	for i, turn := range o.history {
		messages = append(messages, param.Override[openai.ChatCompletionMessageParamUnion](turn.Items[0]))
		for j, result := range turn.results {
			if o.marksTurn(i) && j == len(turn.results)-1 && turn.note == "" {
				messages = append(messages, openai.ToolMessage([]openai.ChatCompletionContentPartTextParam{o.chatPart(promptPart{result.Text, true})}, result.ID))
			} else {
				messages = append(messages, openai.ToolMessage(result.Text, result.ID))
			}
		}
		if turn.note != "" {
			messages = append(messages, o.chatUser(promptPart{turn.note, o.marksTurn(i)}))
		}
	}
	return messages
}

// chatUser sends a list of parts only where it must, since small servers take a string alone.
func (o *outgoing) chatUser(parts ...promptPart) openai.ChatCompletionMessageParamUnion {
	if len(parts) == 1 && !parts[0].marked {
		return openai.UserMessage(parts[0].text)
	}
	var content []openai.ChatCompletionContentPartUnionParam
	for _, part := range parts {
		content = append(content, openai.ChatCompletionContentPartUnionParam{OfText: new(o.chatPart(part))})
	}
	return openai.UserMessage(content)
}

func (o *outgoing) chatPart(part promptPart) openai.ChatCompletionContentPartTextParam {
	text := openai.ChatCompletionContentPartTextParam{Text: part.text}
	switch {
	case !part.marked:
	case o.marks == breakpoints:
		text.PromptCacheBreakpoint = openai.NewChatCompletionContentPartTextPromptCacheBreakpointParam()
	default:
		text.SetExtraFields(map[string]any{"cache_control": map[string]string{"type": "ephemeral"}})
	}
	return text
}
