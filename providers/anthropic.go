package providers

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
)

// sendMessages speaks Anthropic's Messages. It always streams, as the service asks of long replies.
func sendMessages(ctx context.Context, a *api, req Request) (reply Reply, err error) {
	// A service, unlike a client, takes no key, address or profile from the environment.
	options := []option.RequestOption{
		option.WithBaseURL(strings.TrimSuffix(a.url, "/v1") + "/"), option.WithHTTPClient(httpClient), option.WithMaxRetries(0),
	}
	if a.key != "" {
		options = append(options, option.WithAPIKey(a.key))
	}
	if req.Schema != nil && a.json == jsonSchema {
		// Set as raw JSON, the schema keeps the order of its properties, which is the order the model writes them in.
		options = append(options, option.WithJSONSet("output_config.format.type", "json_schema"),
			option.WithJSONSet("output_config.format.schema", req.Schema))
	}
	messages := anthropic.NewMessageService(options...)
	stream := messages.NewStreaming(ctx, anthropic.MessageNewParams{
		Model:        req.Model,
		MaxTokens:    int64(a.maxTokens),
		Messages:     []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(req.Prompt))},
		OutputConfig: anthropic.OutputConfigParam{Effort: anthropic.OutputConfigEffort(req.Effort)},
	})
	defer stream.Close()

	said := transcript{live: req.Live}
	var finish string
	for err == nil && stream.Next() {
		switch event := stream.Current(); event.Type {
		case "message_start":
			usage := event.Message.Usage
			reply.Model = event.Message.Model
			reply.InputTokens = int(usage.InputTokens + usage.CacheCreationInputTokens + usage.CacheReadInputTokens)
		case "content_block_delta":
			err = said.add(event.Delta.Text) // empty for thinking
		case "message_delta":
			finish, reply.OutputTokens = string(event.Delta.StopReason), int(event.Usage.OutputTokens)
		}
	}
	reply.Text = said.text.String()
	if inBand, ok := errors.AsType[*anthropic.Error](stream.Err()); ok {
		return reply, bodyFailure(0, inBand.RawJSON())
	}
	if finish == "" {
		return reply, cmp.Or(err, stream.Err(), io.ErrUnexpectedEOF)
	}
	return reply, cmp.Or(err, stream.Err(), stopped(finish))
}
