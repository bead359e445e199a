package providers

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
)

type ollamaMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type ollamaRequest struct {
	Model    string          `json:"model"`
	Messages []ollamaMessage `json:"messages"`
	Format   json.RawMessage `json:"format,omitempty"`
	Think    string          `json:"think,omitempty"`
	// Truncate and Shift are sent as false. Left out, they let Ollama drop text that does not fit, in silence.
	Truncate bool `json:"truncate"`
	Shift    bool `json:"shift"`
	Options  struct {
		Context   int `json:"num_ctx"`
		MaxTokens int `json:"num_predict,omitempty"`
	} `json:"options"`
}

type ollamaChunk struct {
	Model        string        `json:"model"`
	Message      ollamaMessage `json:"message"`
	Done         bool          `json:"done"`
	DoneReason   string        `json:"done_reason"`
	InputTokens  int           `json:"prompt_eval_count"`
	OutputTokens int           `json:"eval_count"`
	Error        string        `json:"error"`
}

// sendOllama speaks Ollama's own format, because its OpenAI-compatible one cannot set the context window.
func sendOllama(ctx context.Context, a *api, req Request) (Reply, error) {
	request := ollamaRequest{Model: req.Model, Messages: []ollamaMessage{{"user", req.Prompt}}, Format: req.Schema, Think: req.Effort}
	request.Options.Context, request.Options.MaxTokens = a.contextTokens, a.maxTokens
	if req.Schema != nil && a.json == jsonObject {
		request.Format = json.RawMessage(`"json"`)
	}
	body, err := a.post(ctx, strings.TrimSuffix(strings.TrimSuffix(a.url, "/v1"), "/api")+"/api/chat", request)
	if err != nil {
		return Reply{}, err
	}
	defer body.Close()

	said := transcript{live: req.Live}
	var chunk ollamaChunk
	for chunks := json.NewDecoder(body); err == nil && !chunk.Done; {
		chunk = ollamaChunk{}
		err = chunks.Decode(&chunk)
		if err == nil && chunk.Error != "" {
			err = classify(0, chunk.Error)
		}
		err = cmp.Or(err, said.add(chunk.Message.Content))
	}
	reply := Reply{Text: said.text.String(), Model: chunk.Model, InputTokens: chunk.InputTokens, OutputTokens: chunk.OutputTokens}
	return reply, cmp.Or(err, stopped(chunk.DoneReason))
}
