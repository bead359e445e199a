package providers

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/prr/schema"
)

func TestTokensThatAServerCountsOddlyOrNotAtAll(t *testing.T) {
	isolate(t)
	message := func(usage string) string {
		return sse(`{"type":"message_start","message":{"usage":{"input_tokens":90,"output_tokens":1}}}`,
			`{"type":"content_block_delta","delta":{"text":"four by four"}}`, `{"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{`+usage+`}}`)
	}
	for _, c := range []struct {
		name, body string
		want       Reply
	}{
		{"anthropic", message(""), Reply{InputTokens: 90, OutputTokens: 3, Estimated: true}},
		{"anthropic", message(`"output_tokens":0`), Reply{InputTokens: 90, OutputTokens: 3, Estimated: true}},
		{"responses", sse(`{"type":"response.output_item.added"}`), Reply{InputTokens: maxAttempts * 100, Estimated: true}},
		{"responses", `{"output":[{"type":"message","content":"four by four"}]}`, Reply{InputTokens: 100, OutputTokens: 3, Estimated: true}},
		{"perplexity", `{"error":{"code":402,"message":"no"},"usage":{"input_tokens":9,"cost":{"total_cost":0.5}}}`, Reply{InputTokens: 9, Cost: new(0.5)}},
		{"openai", `{"choices":[],"usage":{"prompt_tokens":9,"completion_tokens":1,"cache_read_input_tokens":8}}`, Reply{InputTokens: 9, OutputTokens: 1, CacheReadTokens: 8}},
	} {
		reply, _ := askCanned(t, c.name, "text/plain", c.body, Request{Prompt: strings.Repeat("four", 100)})
		reply.Text, reply.Log = "", ""
		assert.Equal(t, c.want, reply, c.body)
	}
}

func TestASilentProgramThatTimesOutIsNotFree(t *testing.T) {
	bin := isolate(t)
	writeScript(t, bin+"/codex", "sleep 600")
	ctx, end := context.WithCancelCause(t.Context())
	end(context.DeadlineExceeded) // as the runner ends a call
	for _, name := range []string{"codex", "mine=command"} {
		reply, _ := configure(t, name, schema.ProviderConfig{Command: []string{"codex"}}).Provider.Complete(ctx, Request{Prompt: "four"})
		assert.Equal(t, 1, reply.InputTokens, name)
	}
}
