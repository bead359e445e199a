package providers

import (
	"context"
	"net/http"

	"example.com/prr/internal/base/lazy"
)

// habits are the ways of a server that a preset may know, or that its refusal of a request may show.
type habits struct {
	format format
	// oldLimit says that it knows max_tokens and not max_completion_tokens.
	oldLimit bool
	// noToolChoice says that the one way to forbid tools is to leave them out.
	noToolChoice bool
	// noThinking says that the model has no encrypted thinking to ask for.
	noThinking        bool
	noStream, noCache bool
}

// adapt sends a request, and sends it again in another way for as long as the server's refusal names one
// that has not been tried. The way that works is kept for the model's later requests.
func (a *api) adapt(ctx context.Context, req Request, history []pastTurn, key string) (Reply, *Error) {
	way := a.habits
	if learned, ok := a.learned.Load(req.Model); ok {
		way = learned.(habits)
	}
	if len(history) > 0 && history[0].Format != way.format {
		if a.formatChosen || !history[0].Format.isOpenAI() || !way.format.isOpenAI() {
			return Reply{}, &Error{Failure: NoTools, Detail: "the conversation was begun with another sort of service"}
		}
		way.format = history[0].Format
	}
	var total Reply
	var previous *Error
	moved := false
	for tried := map[habits]bool{}; ; {
		tried[way] = true
		o := a.outgoing(req, history, way, key)
		reply, err := o.send(ctx)
		total = total.followedBy(reply)
		if err == nil {
			if previous != nil {
				a.learned.Store(req.Model, way)
			}
			return total, nil
		}
		failure := a.typed(err)
		failure.sentNoSchema = o.Schema == nil
		if moved && failure.status == http.StatusNotFound && previous.status != http.StatusNotFound {
			return total, previous // the server pointed to an endpoint that it lacks
		}
		if way, previous = o.wayAfter(failure), failure; tried[way] {
			return total, failure
		}
		moved = way.format != o.way.format
	}
}

// wayAfter returns the request's habits, with the change that a failure asks for, if any.
func (o *outgoing) wayAfter(e *Error) habits {
	way := o.way
	notFound := e.status == http.StatusNotFound
	mayMove := !o.api.formatChosen && len(o.history) == 0
	switch says := func(words ...string) bool { return mentions(e.cause(), words...) }; {
	case !notFound && !e.rejectsRequest():
	case mayMove && way.format == chatFormat && says("/responses", "responses api", "responses endpoint"):
		way.format = responsesFormat
	case mayMove && way.format == responsesFormat && (notFound || says("chat/completions", "operation is unsupported", "model not supported")):
		way.format = chatFormat
	case notFound:
	case way.format == chatFormat && o.maxTokens > 0 && way.oldLimit == o.api.oldLimit && says("max_tokens", "max_completion_tokens") && !says("too large"):
		way.oldLimit = !way.oldLimit
	case o.marks != noMarks && says("cache_control", "prompt_cache", "caching"):
		way.noCache = true
	case way.format == chatFormat && o.Final && !way.noToolChoice && says("tool_choice", "tool choice"):
		way.noToolChoice = true
	case way.format == responsesFormat && len(o.Tools) > 0 && !way.noThinking && says("encrypted content is not supported"):
		way.noThinking = true
	case way.format.isOpenAI() && streamWord().MatchString(e.cause()):
		way.noStream = true
	}
	return way
}

// streamWord does not match "upstream", with which gateways pass on any refusal.
var streamWord = lazy.Regexp(`(?i)\bstream`)
