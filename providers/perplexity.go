package providers

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"example.com/prr/schema"
)

type perplexityRequest struct {
	Model     string            `json:"model"`
	Input     string            `json:"input"`
	MaxTokens int               `json:"max_output_tokens,omitempty"`
	Tools     []perplexityTool  `json:"tools,omitempty"`
	Format    *perplexitySchema `json:"response_format,omitempty"`
	Reasoning struct {
		Effort string `json:"effort"`
	} `json:"reasoning,omitzero"`
}

type perplexityTool struct {
	Type string `json:"type"`
}

type perplexitySchema struct {
	Type   string `json:"type"`
	Schema struct {
		Name   string          `json:"name"`
		Schema json.RawMessage `json:"schema"`
	} `json:"json_schema"`
}

type perplexityResponse struct {
	Model, Status string
	Incomplete    struct{ Reason string } `json:"incomplete_details"`
	Output        []struct {
		Type    string
		Content []struct{ Text string }
		Results []struct{ URL string }
	}
	Usage struct {
		tokenUsage
		Cost struct {
			Total *float64 `json:"total_cost"`
		}
	}
}

// sendPerplexity speaks Perplexity's Agent API, which took the place of its Chat Completions.
func (o *outgoing) sendPerplexity(ctx context.Context) error {
	request := perplexityRequest{Model: o.Model, Input: o.Prompt, MaxTokens: o.maxTokens}
	request.Reasoning.Effort = o.Effort
	if o.Access == schema.AccessWeb {
		request.Tools = []perplexityTool{{"web_search"}}
	}
	if o.Schema != nil {
		request.Format = &perplexitySchema{Type: "json_schema"}
		request.Format.Schema.Name, request.Format.Schema.Schema = "reply", o.Schema
	}
	body, err := o.post(ctx, o.api.url+"/agent", request)
	if err != nil {
		return err
	}
	var response perplexityResponse
	whole, err := o.readEvents(body, func(event gjson.Result) error {
		return cmp.Or(errorIn(event), json.Unmarshal([]byte(event.Raw), &response), errEnd)
	})
	o.reply = Reply{Model: response.Model, InputTokens: response.Usage.Input, OutputTokens: response.Usage.Output, Cost: response.Usage.Cost.Total}
	if err != nil || !whole {
		return cmp.Or(err, io.ErrUnexpectedEOF)
	}
	o.counted = true
	return cmp.Or(o.say(response.text()), stopped(cmp.Or(response.Incomplete.Reason, response.Status, "no status")))
}

// text returns the answer with its sources, which the service sends beside it.
func (r perplexityResponse) text() string {
	var text string
	var sources []string
	for _, item := range r.Output {
		if item.Type == "message" {
			for _, part := range item.Content {
				text += part.Text
			}
		}
		for _, result := range item.Results {
			if result.URL != "" && !slices.Contains(sources, result.URL) {
				sources = append(sources, result.URL)
			}
		}
	}
	if len(sources) == 0 || strings.TrimSpace(text) == "" {
		return text
	}
	return withSources(text, sources)
}

// withSources adds addresses to the sources list of a JSON answer that has one, or else below the answer.
func withSources(text string, sources []string) string {
	path := "sources"
	if gjson.Get(text, "fields.sources").Exists() {
		path = "fields.sources" // where a recipe's own fields are
	}
	listed := gjson.Get(text, path)
	if !gjson.Valid(text) || !listed.IsArray() {
		return text + "\n\nSources:\n- " + strings.Join(sources, "\n- ")
	}
	addresses := func(text string) []string {
		return strings.FieldsFunc(strings.NewReplacer(". ", " ", ": ", " ").Replace(text+" "), func(r rune) bool { return strings.ContainsRune(" \n,;()<>[]", r) })
	}
	for _, source := range sources {
		cites := func(item gjson.Result) bool {
			return item.Str == source || slices.Contains(addresses(item.Str), source)
		}
		if !slices.ContainsFunc(listed.Array(), cites) {
			text, _ = sjson.Set(text, path+".-1", source) // the list is there
		}
	}
	return text
}
