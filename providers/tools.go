package providers

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Tool is a function that a model may ask its caller to run.
type Tool struct {
	Name, Description string
	// Parameters is the JSON Schema of an object.
	Parameters json.RawMessage
}

// ToolCall is a model's request to run a Tool.
type ToolCall struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments is as the model wrote it. It should be a JSON object, and may be anything.
	Arguments string `json:"arguments"`
}

// ToolUse is what a reply adds to a conversation with tools.
type ToolUse struct {
	// Calls, if there are any, must each be answered in the next Turn. The reply's Text is then only a remark.
	// Some servers cannot hold an answer to the Schema while tools may be called; with Final they all try.
	Calls []ToolCall
	// Raw is the turn as the service wants it back, signatures included.
	Raw json.RawMessage
}

// ToolCalls returns the calls that the model asks for, if any.
func (r Reply) ToolCalls() []ToolCall {
	if r.ToolUse == nil {
		return nil
	}
	return r.ToolUse.Calls
}

// ToolResult answers the ToolCall that has the same ID and Name.
type ToolResult struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Text string `json:"text"`
	// Failed says that Text explains why the call could not be served.
	Failed bool `json:"failed,omitempty"`
}

// Turn is an earlier reply of the model, with what the caller answered. It can be stored as JSON.
// Services sign the conversation so far, so a Turn must not change once it has been sent.
type Turn struct {
	// Raw is that of the reply's ToolUse. Only the provider and model that wrote it can read it.
	Raw json.RawMessage `json:"raw"`
	// Results answers each of the reply's ToolCalls, in order.
	Results []ToolResult `json:"results,omitempty"`
	// Note is a message to the model after the results. A turn without results needs one.
	Note string `json:"note,omitempty"`
}

// rawTurn is what ToolUse.Raw holds. Journals store it.
type rawTurn struct {
	Format format `json:"format"`
	// Final says that the turn answered finalDemand, which must then stay in the conversation.
	Final bool `json:"final,omitempty"`
	// Items are the message, output items or content blocks that the service wants back.
	Items []json.RawMessage `json:"items"`
}

const finalDemand = "No more tools can be called. Give your final answer now, in the form that was asked for."

// pastTurn is a Turn made ready to send.
type pastTurn struct {
	rawTurn
	results []ToolResult
	note    string
}

func historyOf(req Request) ([]pastTurn, error) {
	history := make([]pastTurn, len(req.Turns))
	for i, turn := range req.Turns {
		past := &history[i]
		if err := json.Unmarshal(turn.Raw, &past.rawTurn); err != nil || len(past.Items) == 0 {
			return nil, &Error{Failure: NoTools, Detail: fmt.Sprintf("turn %d of the conversation cannot be read", i+1)}
		}
		past.note, past.results = turn.Note, slices.Clone(turn.Results)
		for j, result := range past.results {
			if strings.TrimSpace(result.Text) == "" {
				past.results[j].Text = "(nothing)" // services refuse blank text
			}
		}
	}
	for i := range history {
		if last := i == len(history)-1; last && req.Final || !last && history[i+1].Final {
			history[i].note = strings.TrimSpace(history[i].note + "\n\n" + finalDemand)
		}
	}
	return history, nil
}

// newToolCall fills in what some servers leave out. n counts the turn's calls from zero.
func (o *outgoing) newToolCall(n int, id, name, arguments string) ToolCall {
	return ToolCall{ID: cmp.Or(id, fmt.Sprintf("call_%d_%d", len(o.Turns), n)), Name: name, Arguments: cmp.Or(arguments, "{}")}
}

// argumentsToSendBack is always an object, or a server would refuse the turn in which the model learns of its mistake.
func (c ToolCall) argumentsToSendBack() string {
	if isObject(c.Arguments) {
		return c.Arguments
	}
	return "{}"
}

func isObject(text string) bool { return gjson.Parse(text).IsObject() && gjson.Valid(text) }

func (r Request) mayCallTools() bool { return len(r.Tools) > 0 && !r.Final }

// parameters returns the schema as the OpenAI SDK takes it. It is nil if the schema is no object.
func (t Tool) parameters() (object map[string]any) {
	_ = json.Unmarshal(t.Parameters, &object)
	return object
}
