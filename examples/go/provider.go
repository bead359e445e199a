package main

import (
	"context"

	"example.com/prr/providers"
)

// scripted stands in for a model, so that the example runs anywhere. A real provider would send
// request.Prompt, and request.Schema if its service takes one.
type scripted struct{}

var replies = map[string]string{
	"findings": `{"findings": [{"title": "The last item is left out", "severity": "medium", "file": "total.go", "quote": "len(items)-1"}]}`,
	"judge":    `{"summary": "Scripted summary: no model was called."}`,
}

func (scripted) Complete(_ context.Context, request providers.Request) (providers.Reply, error) {
	text, ok := replies[request.Form]
	if !ok {
		return providers.Reply{}, &providers.Error{Failure: providers.Empty, Detail: "no scripted reply of the form " + request.Form}
	}
	return providers.Reply{Text: text}, nil
}
