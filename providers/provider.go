// Package providers carries prompts to models and replies back. It knows nothing of findings.
package providers

import (
	"context"
	"encoding/json"
	"io"

	"example.com/prr/schema"
)

// Provider answers prompts. It must be safe for concurrent use, and return soon after its context ends.
type Provider interface {
	// Complete returns an *Error for each failure that it can name.
	Complete(context.Context, Request) (Reply, error)
}

// Request is one prompt for one model.
type Request struct {
	Prompt string
	// Schema, if set, is the JSON Schema that the reply should fit. The prompt describes it too.
	Schema json.RawMessage
	// Model and Effort are empty where the provider should choose.
	Model  string
	Effort string
	Access schema.Access
	// Dir is the working folder: the one that Access is about.
	Dir string
	// Step, Role and Form say who is asking for what sort of reply, such as "findings".
	Step, Role, Form string
	// Live, if set, receives what the provider prints as it works.
	Live io.Writer
}

// Reply is a model's answer. With an error, it still holds what is known of the attempt.
type Reply struct {
	Text string
	// Model is the model that answered, if the provider says.
	Model string
	// InputTokens and OutputTokens are zero, and Cost (in dollars) is nil, where unknown.
	InputTokens, OutputTokens int
	Cost                      *float64
	// Log is what the provider printed beside its answer.
	Log string
}
