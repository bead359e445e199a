// Package providers carries prompts to models and replies back. It knows nothing of findings.
package providers

import (
	"context"
	"encoding/json"
	"io"
	"time"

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
	// Tree, if set, returns the folder that holds the reviewed revision: Dir, or a checkout that it makes
	// when first asked. A provider that reads files by itself should read them there.
	Tree func(context.Context) (string, error)
	// Step, Role and Form say who is asking for what sort of reply, such as "findings".
	Step, Role, Form string
	// Live, if set, receives what the provider prints as it works.
	Live io.Writer

	// Timeout, if set, is how long the caller lets the provider work, and how long a rate limit is waited out
	// while no call to the provider gets through. Without it, a rate limit gets three tries.
	Timeout time.Duration
	// Waiting, if set, is told why the call is about to wait. The provider calls resume before it goes on, and
	// ends the call if that returns an error.
	Waiting func(why string) (resume func() error)
	// Hide, if set, is given each secret that the call obtains, such as a token, before that is used.
	Hide func(secret string)
	// Relocate, if set, is given a command provider's command or an api-key-command each time that it is about to run.
	// It returns the command to run instead, whose files must last until release is called.
	Relocate func(ctx context.Context, argv []string) (moved []string, release func(), err error)

	// Shared is how many leading bytes of Prompt other calls have too. They are marked for the service's
	// cache, which calls share only if their Model, Tools and Schema are the same as well.
	Shared int
	// Started, if set, is called once the service has read the prompt, so that others can have it from the
	// cache. It is called at most once, and not at all if the call fails first or the provider cannot tell.
	Started func()

	// Tools are what the model may call, if Spec.Tools is set. One Complete is one turn: the caller runs the
	// reply's ToolCalls, appends a Turn, and asks again with the same Prompt, Shared, Schema and Tools.
	Tools []Tool
	Turns []Turn
	// Final forbids calls, and tells the model to answer now. Tools must still be given.
	Final bool

	// spent is the dollars that the call's earlier tries have cost.
	spent float64
}

func (r Request) tree(ctx context.Context) (string, error) {
	if r.Tree == nil {
		return r.Dir, nil
	}
	return r.Tree(ctx)
}

func (r Request) relocate(ctx context.Context, argv []string) (moved []string, release func(), err error) {
	if r.Relocate == nil {
		return argv, func() {}, nil
	}
	return r.Relocate(ctx, argv)
}

// Reply is a model's answer. With an error, it still holds what is known of the attempt.
type Reply struct {
	Text string
	// Model is the model that answered, if the provider says.
	Model string
	// InputTokens and OutputTokens are zero, and Cost (in dollars) is nil, where unknown.
	InputTokens, OutputTokens int
	Cost                      *float64
	// CacheReadTokens and CacheWriteTokens are the parts of InputTokens that came from, and went to, the service's cache.
	CacheReadTokens, CacheWriteTokens int
	// Estimated says that some of the tokens were guessed from bytes, as those of an attempt that broke off are.
	Estimated bool
	// ToolUse is set if Tools were given and the call succeeded. It is a pointer so that a Reply stays comparable.
	ToolUse *ToolUse
	// Log is what the provider printed beside its answer.
	Log string
}
