package runner

import (
	"context"
	"errors"
	"fmt"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/base/prompt"
	"example.com/prr/internal/review/tools"
	"example.com/prr/providers"
	"example.com/prr/schema"
)

// failureOf returns an error if it is a failure of one kind, or else nil.
func failureOf(err error, failure providers.Failure) *providers.Error {
	if typed, ok := errors.AsType[*providers.Error](err); ok && typed.Failure == failure {
		return typed
	}
	return nil
}

// wasAnswered reports whether a request got a reply, even one that needs a repair.
func wasAnswered(err error) bool {
	return err == nil || failureOf(err, providers.CutOff) != nil || failureOf(err, providers.Empty) != nil
}

// rejectsTurns reports whether a failure would come again if the same turns were sent.
func rejectsTurns(err error) bool {
	return failureOf(err, providers.NoTools) != nil || failureOf(err, providers.TooLarge) != nil || failureOf(err, providers.Refused) != nil
}

// salvage keeps the earlier turns of a conversation whose last results were too large, or were refused.
func (c *conversation) salvage(ctx context.Context, reply providers.Reply, err error) (providers.Reply, error) {
	if failureOf(err, providers.TooLarge) != nil {
		return c.askWithoutLastResults(ctx)
	}
	if refusal := failureOf(err, providers.NoTools); refusal != nil && c.access == schema.AccessRead {
		if reply, err = c.askWithoutLastResults(ctx); wasAnswered(err) {
			c.exchange.Warning = c.describeRefusal(refusal) + ", so " + c.Role + " answered from what it had read before"
		}
	}
	return reply, err
}

func (c *conversation) describeRefusal(refusal *providers.Error) string {
	return fmt.Sprintf("%s refused a request with tools (%s)", c.seat.Provider, plaintext.Line(c.frame.run.screen.Text(refusal.Detail), maxShownOutput))
}

// askWithoutLastResults takes back the last turn's larger results, and demands the answer.
func (c *conversation) askWithoutLastResults(ctx context.Context) (providers.Reply, error) {
	last := &c.request.Turns[len(c.request.Turns)-1]
	for i, result := range last.Results {
		if len(result.Text) > minRoom {
			last.Results[i] = tools.Refuse(providers.ToolCall{ID: result.ID, Name: result.Name}, noRoom).ToolResult
			c.reads[len(c.reads)-1][i] = ""
		}
	}
	c.request.Final = true
	c.warnIfUnfinished()
	return c.ask(ctx)
}

// askWithoutTools follows a refusal that the tools may have caused.
func (c *conversation) askWithoutTools(ctx context.Context, refusal *providers.Error) (providers.Reply, error) {
	tookTools := len(c.request.Turns) > 0
	switch {
	case c.access == schema.AccessWrite && tookTools:
		return providers.Reply{}, &providers.Error{Failure: providers.Other, Detail: refusal.Detail}
	case c.access == schema.AccessWrite:
		return providers.Reply{}, &providers.Error{Failure: refusal.Failure, Detail: refusal.Detail, Fix: "a model edits files through tools, so give the role to one that takes them"}
	}
	c.request.Prompt = c.exchange.Prompt
	if noted := prompt.Join(c.exchange.Prompt, noToolsNote); c.checkFits(noted) == nil {
		c.request.Prompt = noted
	}
	c.request.Tools, c.request.Turns, c.request.Final, c.request.Access = nil, nil, false, schema.AccessNone
	reply, err := c.ask(ctx)
	if wasAnswered(err) {
		c.turns, c.reads = nil, nil
		c.exchange.Warning = c.describeRefusal(refusal) + ", so it answered from its prompt alone"
		if !tookTools {
			c.exchange.Warning += "; if its model has no tools, set tools: false for it in the config"
		}
	}
	return reply, err
}
