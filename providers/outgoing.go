package providers

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net/http"
	"strings"
	"time"
)

// format is a wire format. Those of OpenAI are also the values of the api key.
type format string

const (
	chatFormat       format = "chat"
	responsesFormat  format = "responses"
	messagesFormat   format = "messages"
	ollamaFormat     format = "ollama"
	perplexityFormat format = "perplexity"
)

func (f format) isOpenAI() bool { return f == chatFormat || f == responsesFormat }

// outgoing is one HTTP request to an API, with what has come of its reply so far.
type outgoing struct {
	Request
	api       *api
	client    *http.Client
	way       habits
	history   []pastTurn
	marks     cacheMarks
	maxTokens int

	reply Reply
	// toolCalls join the reply only once it is whole, since half a call must not run.
	toolCalls []ToolCall
	text      strings.Builder
	// items are what the service wants back of this turn.
	items []json.RawMessage
	// received counts the bytes that the model has written, thinking and tool calls included.
	received int
	// begun says that the server has read the prompt, and counted that it has given its final count of tokens.
	begun, counted bool
	// streamed says that the reply comes as server-sent events.
	streamed bool
	// heard is called whenever bytes arrive.
	heard func()
}

func (a *api) outgoing(req Request, history []pastTurn, way habits, key string) *outgoing {
	o := &outgoing{Request: req, api: a, client: a.access.client(key), way: way, history: history, maxTokens: a.maxTokens}
	if o.maxTokens == 0 && a.usualLimit != nil {
		o.maxTokens = a.usualLimit(req.Model)
	}
	if !way.noCache {
		o.marks = marksFor(way.format, req.Model)
	}
	o.Effort = cmp.Or(a.efforts[strings.ToLower(req.Effort)], req.Effort)
	// Servers of these formats hold the model to the JSON from its first token, so that it cannot call a tool.
	hinders := req.mayCallTools() && (way.format == chatFormat || way.format == ollamaFormat)
	lacksMode := a.json == jsonObject && (way.format == messagesFormat || way.format == perplexityFormat)
	if a.json == jsonPrompt || hinders || lacksMode {
		o.Schema = nil
	}
	return o
}

// usualSilence is how long a reply that has begun may pause. Models can think for minutes between events.
const usualSilence = 5 * time.Minute

func (o *outgoing) send(ctx context.Context) (Reply, error) {
	silence := o.api.silence
	allowed := o.Timeout
	if deadline, ok := ctx.Deadline(); ok {
		allowed = cmp.Or(allowed, time.Until(deadline))
	}
	silence = max(silence, allowed/2) // who allows a long call expects long pauses
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	// The watch starts with the first byte, since a server that does not stream is silent until it has finished.
	watch := time.AfterFunc(math.MaxInt64, func() {
		giveUp(&Error{Failure: Unavailable, Detail: "the reply fell silent for " + silence.Round(time.Second).String(), status: http.StatusGatewayTimeout})
	})
	defer watch.Stop()
	o.heard = func() { watch.Reset(silence) }

	err := o.exchange(ctx)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	o.reply.Text = o.text.String()
	if err == nil && len(o.toolCalls) > 0 && !o.mayCallTools() {
		err = &Error{Failure: Empty, Detail: "the model asked for a tool, and gave no answer"}
	}
	if err == nil && len(o.Tools) > 0 {
		o.reply.ToolUse = &ToolUse{Calls: o.toolCalls}
		o.reply.ToolUse.Raw, err = json.Marshal(rawTurn{Format: o.way.format, Final: o.Final, Items: o.items})
	}
	if !o.counted && (o.begun || o.received > 0 || timedOut(err)) {
		o.reply.estimate(o.Request, o.received)
	}
	if err != nil {
		o.reply.ToolUse = nil
	}
	return o.reply, err
}

func (o *outgoing) exchange(ctx context.Context) error {
	switch o.way.format {
	case responsesFormat:
		return o.sendResponses(ctx)
	case messagesFormat:
		return o.sendMessages(ctx)
	case ollamaFormat:
		return o.sendOllama(ctx)
	case perplexityFormat:
		return o.sendPerplexity(ctx)
	}
	return o.sendChat(ctx)
}

// timedOut reports whether the model was probably at work when the wait for it ended.
func timedOut(err error) bool {
	const cloudflareTimeout = 524
	failure, ok := errors.AsType[*Error](err)
	return errors.Is(err, context.DeadlineExceeded) || ok && (failure.status == http.StatusGatewayTimeout || failure.status == cloudflareTimeout)
}

// begin says that the service has read the prompt. It may be called any number of times.
func (o *outgoing) begin() {
	o.begun = true
	if o.Started != nil {
		o.Started()
	}
}

// say adds to the reply's text, and shows it as it comes.
func (o *outgoing) say(text string) error {
	if err := o.count(text); err != nil {
		return err
	}
	o.text.WriteString(text)
	show(o.Live, text)
	return nil
}

// count notes output of the model, and ends a reply that has too much.
func (o *outgoing) count(output string) error {
	if o.received += len(output); o.received > maxReply {
		return replyTooLong()
	}
	return nil
}

// ended judges the reason for which a turn ended. Servers have many words for a normal end, and some have
// none, so one that is unknown passes unless the reply has used all its tokens.
func (o *outgoing) ended(reason string) error {
	failure, known := stopFailure(reason)
	switch {
	case failure != nil && known:
		return failure
	case (!known || reason == "") && o.maxTokens > 0 && o.reply.OutputTokens >= o.maxTokens:
		return &Error{Failure: CutOff, Detail: "the reply has used all its tokens"}
	}
	return nil
}

// show passes text to a live display, if there is one.
func show(live io.Writer, text string) {
	if live != nil && text != "" {
		_, _ = io.WriteString(live, text) // a broken display must not fail the call
	}
}
