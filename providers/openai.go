package providers

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3/option"
	"github.com/tidwall/gjson"
)

// servesResponses reports whether an address is one of OpenAI's or Azure's own. There, recent models
// take tools only through Responses.
func servesResponses(address string) bool {
	u, err := url.Parse(address)
	return err == nil && slices.ContainsFunc([]string{".api.openai.com", ".openai.azure.com", ".services.ai.azure.com", ".cognitiveservices.azure.com"},
		func(suffix string) bool { return strings.HasSuffix("."+strings.ToLower(u.Hostname()), suffix) })
}

// openAIOptions has the SDK send a request and leave the response unread in resp, since it reads only
// what OpenAI itself sends. An SDK service, unlike a client, takes no key, address or header from the environment.
func (o *outgoing) openAIOptions(resp **http.Response) []option.RequestOption {
	options := []option.RequestOption{
		option.WithBaseURL(o.api.url), option.WithHTTPClient(o.client), option.WithMaxRetries(0),
		option.WithResponseBodyInto(resp), option.WithJSONSet("stream", !o.way.noStream),
	}
	for name, value := range o.api.extra {
		options = append(options, option.WithJSONSet(name, json.RawMessage(value)))
	}
	return options
}

// countOpenAI reads the usage of either of OpenAI's formats, with what other servers add to it.
func (o *outgoing) countOpenAI(usage gjson.Result) {
	first := func(paths ...string) (n int) {
		for _, path := range paths {
			n = cmp.Or(n, max(int(usage.Get(path).Int()), 0))
		}
		return n
	}
	if cost := usage.Get("cost"); cost.Type == gjson.Number {
		o.reply.Cost = &cost.Num         // OpenRouter's addition
		if usage.Get("is_byok").Bool() { // the maker bills the user's own key, and cost is only OpenRouter's fee
			cost.Num += usage.Get("cost_details.upstream_inference_cost").Num
		}
	}
	input, output := first("prompt_tokens", "input_tokens"), first("completion_tokens", "output_tokens")
	if input+output == 0 {
		return
	}
	o.counted = output > 0
	// Gemini counts its thinking in the total only.
	o.reply.InputTokens, o.reply.OutputTokens = input, max(output, first("total_tokens")-input)
	o.reply.CacheReadTokens = first("prompt_tokens_details.cached_tokens", "input_tokens_details.cached_tokens", "prompt_cache_hit_tokens", "cached_tokens", "cache_read_input_tokens")
	o.reply.CacheWriteTokens = first("prompt_tokens_details.cache_write_tokens", "input_tokens_details.cache_write_tokens", "cache_creation_input_tokens")
}

// textOf reads content that is a string or a list of parts, and keeps the model's thinking apart.
func textOf(content gjson.Result) (text, thinking string) {
	if content.Type == gjson.String {
		return content.Str, ""
	}
	for _, part := range content.Array() {
		switch part.Get("type").Str {
		case "text", "output_text", "":
			text += cmp.Or(part.Str, part.Get("text").Str)
		case "thinking", "reasoning", "reasoning_text":
			inner, _ := textOf(part.Get("thinking"))
			thinking += inner + part.Get("text").Str
		}
	}
	return text, thinking
}

// answerFromThinking is for servers that hold a model to a schema from its first token, and then file the
// result as thinking. Anything but one whole object is real thinking, and no answer.
func (o *outgoing) answerFromThinking(thinking string) {
	thinking = strings.TrimSpace(thinking)
	if o.Schema != nil && !o.mayCallTools() && strings.TrimSpace(o.text.String()) == "" && isObject(thinking) {
		o.text.WriteString(thinking)
		show(o.Live, thinking)
	}
}

func refusal(text string) error {
	if text == "" {
		return nil
	}
	return &Error{Failure: Refused, Detail: text}
}
