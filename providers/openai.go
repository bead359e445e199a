package providers

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/openai/openai-go/v3/shared"
	"github.com/tidwall/gjson"
)

// sendChat speaks OpenAI's Chat Completions. It streams only for a live display, since small servers
// are likelier to get the plain form right.
func sendChat(ctx context.Context, a *api, req Request) (Reply, error) {
	// A service, unlike a client, takes no key, address or header from the environment.
	options := []option.RequestOption{option.WithBaseURL(a.url), option.WithHTTPClient(httpClient), option.WithMaxRetries(0)}
	if a.key != "" {
		options = append(options, option.WithAPIKey(a.key))
	}
	for name, value := range a.extra {
		options = append(options, option.WithJSONSet(name, json.RawMessage(value)))
	}
	chat := openai.NewChatCompletionService(options...)
	params := chatParams(a, req)
	if req.Live != nil {
		params.StreamOptions.IncludeUsage = openai.Bool(true)
		return readChatStream(chat.NewStreaming(ctx, params), req.Live)
	}
	completion, err := chat.New(ctx, params)
	if err != nil {
		return Reply{}, err
	}
	if completion == nil {
		return Reply{}, errors.New("it is null")
	}
	reply := Reply{Model: completion.Model}
	countChatUsage(&reply, completion.Usage)
	if err := errorIn(completion.RawJSON()); err != nil || len(completion.Choices) == 0 {
		return reply, err
	}
	choice := completion.Choices[0]
	reply.Text = choice.Message.Content
	return reply, cmp.Or(errorIn(choice.RawJSON()), refusal(choice.Message.Refusal), stopped(choice.FinishReason))
}

// chatParams sends nothing optional that was not asked for: models reject even a temperature.
func chatParams(a *api, req Request) openai.ChatCompletionNewParams {
	params := openai.ChatCompletionNewParams{
		Model:           req.Model,
		Messages:        []openai.ChatCompletionMessageParamUnion{openai.UserMessage(req.Prompt)},
		ReasoningEffort: shared.ReasoningEffort(req.Effort),
	}
	switch {
	case a.maxTokens == 0:
	case a.oldLimit:
		params.MaxTokens = openai.Int(int64(a.maxTokens))
	default:
		params.MaxCompletionTokens = openai.Int(int64(a.maxTokens))
	}
	switch {
	case req.Schema == nil:
	case a.json == jsonObject:
		params.ResponseFormat.OfJSONObject = &shared.ResponseFormatJSONObjectParam{}
	default:
		params.ResponseFormat.OfJSONSchema = &shared.ResponseFormatJSONSchemaParam{
			JSONSchema: shared.ResponseFormatJSONSchemaJSONSchemaParam{Name: "reply", Strict: openai.Bool(true), Schema: req.Schema},
		}
	}
	return params
}

func readChatStream(stream *ssestream.Stream[openai.ChatCompletionChunk], live io.Writer) (reply Reply, err error) {
	defer stream.Close()
	said := transcript{live: live}
	var refused strings.Builder
	var finish string
	for err == nil && stream.Next() {
		chunk := stream.Current()
		reply.Model = cmp.Or(chunk.Model, reply.Model)
		countChatUsage(&reply, chunk.Usage)
		if len(chunk.Choices) > 0 {
			choice := chunk.Choices[0]
			finish = cmp.Or(choice.FinishReason, finish)
			refused.WriteString(choice.Delta.Refusal)
			err = said.add(choice.Delta.Content)
		}
	}
	reply.Text = said.text.String()
	if inBand, ok := errors.AsType[*ssestream.StreamError](stream.Err()); ok {
		return reply, bodyFailure(0, string(inBand.Event.Data))
	}
	if finish == "" {
		return reply, cmp.Or(err, stream.Err(), io.ErrUnexpectedEOF)
	}
	return reply, cmp.Or(err, stream.Err(), refusal(refused.String()), stopped(finish))
}

func countChatUsage(reply *Reply, usage openai.CompletionUsage) {
	if usage.PromptTokens == 0 {
		return
	}
	// Gemini counts its thinking in the total only.
	reply.InputTokens, reply.OutputTokens = int(usage.PromptTokens), int(max(usage.CompletionTokens, usage.TotalTokens-usage.PromptTokens))
	if cost := gjson.Get(usage.RawJSON(), "cost"); cost.Type == gjson.Number {
		reply.Cost = &cost.Num // OpenRouter's addition
	}
}

func refusal(text string) error {
	if text == "" {
		return nil
	}
	return &Error{Failure: Refused, Detail: text}
}
