package runner

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/prr/internal/policy/secret"
	"example.com/prr/providers"
	"example.com/prr/schema"
)

const (
	callTimeout = 10 * time.Minute
	editTimeout = 60 * time.Minute
	maxReply    = 16 << 20
)

// unsent wraps the failure of a call that prr gave up before any request was accepted.
type unsent struct{ error }

func (u unsent) Unwrap() error { return u.error }

// send makes one call and fills in the exchange. The error is one that must end the run.
func (j *job) send(ctx context.Context, e *schema.Exchange, repair bool) error {
	r := j.frame.run
	if err := cmp.Or(ctx.Err(), r.admit()); err != nil {
		return err
	}
	began := time.Now()
	e.Started = began.Format(time.RFC3339Nano)
	r.emit(schema.Event{Kind: schema.CallStarted, Step: e.Step, Call: e.CallInfo})
	r.Log.Debug("call started", "call", e.Address, "provider", e.Provider, "prompt_bytes", len(e.Prompt))

	reply, err := r.backend.reply(ctx, j, e, repair)
	if stop, isStop := errors.AsType[stopped](err); isStop || err != nil && ctx.Err() != nil {
		if reply.InputTokens+reply.OutputTokens > 0 || reply.Cost != nil { // its finished turns and broken tries were paid for
			e.Seconds, e.Usage, e.Error = time.Since(began).Seconds(), j.usage(len(e.Prompt), reply), "the run stopped before it answered"
			j.attempts = append(j.attempts, e.CallInfo)
			if !j.usesTools() { // a conversation reports and stores each turn
				r.reportPaid(e.Usage)
				r.notePaid(*e, e.Usage)
			}
		}
		return cmp.Or(ctx.Err(), stop.error)
	}
	if errors.Is(err, ErrNoReply) && !repair {
		return err
	}
	if len(reply.Text) > maxReply {
		reply.Text, err = "", &providers.Error{Failure: providers.TooLarge, Detail: "the reply is larger than 16 MiB"}
	}
	e.Seconds, e.Model = time.Since(began).Seconds(), cmp.Or(reply.Model, e.Model)
	e.Reply, e.Log = r.screen.Text(reply.Text), r.screen.Text(reply.Log)
	if e.Usage = j.usage(len(e.Prompt), reply); !j.usesTools() { // a conversation reports each turn
		r.reportPaid(e.Usage)
	}
	if _, isUnsent := errors.AsType[unsent](err); isUnsent && reply.InputTokens+reply.OutputTokens == 0 {
		e.Usage = schema.Usage{}
		r.unadmit()
	}
	if err != nil {
		e.Error, e.Failure = r.screen.Text(err.Error()), string(providers.Other)
		if failure, typed := errors.AsType[*providers.Error](err); typed {
			e.Failure = string(failure.Failure)
		}
	}
	r.Log.Debug("call ended", "call", e.Address, "seconds", e.Seconds, "reply_bytes", len(e.Reply), "error", e.Error)
	return nil
}

func (live) reply(ctx context.Context, j *job, e *schema.Exchange, repair bool) (providers.Reply, error) {
	r := j.frame.run
	if err := j.checkFits(e.Prompt); err != nil {
		return providers.Reply{}, unsent{err}
	}
	request := providers.Request{
		Prompt: e.Prompt, Schema: j.Schema, Model: j.seat.Model, Effort: j.seat.Effort(), Access: j.access,
		Dir: r.Dir, Tree: r.reviewedTree(j.access), Step: e.Step, Role: j.Role, Form: cmp.Or(j.Form, "text"),
		Timeout: j.timeout(), Waiting: j.waiting(e.CallInfo), Hide: r.screen.AddKey,
	}
	release, err := j.shared.join(ctx, &request, repair)
	if err != nil {
		return providers.Reply{}, err
	}
	defer release()
	if r.session.Live {
		lines := &liveLines{run: r, call: e.CallInfo}
		request.Live = lines
		defer lines.flush()
	}
	if j.usesTools() {
		return j.converse(ctx, e, request, repair)
	}
	return j.complete(ctx, request)
}

// complete sends one request, within the timeout.
func (j *job) complete(ctx context.Context, request providers.Request) (providers.Reply, error) {
	timeout := &providers.Error{Failure: providers.Timeout, Detail: "no reply within " + request.Timeout.String(), Fix: "allow more with --timeout"}
	seat, isFirstTurn := j.seat, len(request.Turns) == 0
	timed, cancel := limitWork(ctx, &request, func() {
		if isFirstTurn { // before the calls that wait for this one are woken
			j.frame.run.noteOutage(seat, timeout.Error())
		}
	})
	defer cancel()
	reply, err := guard(func() (providers.Reply, error) { return j.seat.Spec.Provider.Complete(timed, request) })
	if request.Started != nil {
		request.Started() // not every provider can tell sooner
	}
	if err != nil && timed.Err() != nil {
		err = timeout
	}
	return reply, err
}

func (j *job) checkFits(prompt string) error {
	spec := j.seat.Spec
	if spec == nil || spec.MaxPrompt <= 0 || len(prompt) <= spec.MaxPrompt {
		return nil
	}
	fix := "review less at once"
	if background := len(j.frame.run.contexts[j.Role]); background > spec.MaxPrompt/2 {
		fix = fmt.Sprintf("shorten the context, which takes %d of them", background)
	}
	return &providers.Error{
		Failure: providers.TooLarge, Fix: fix + ", or seat another provider",
		Detail: fmt.Sprintf("the prompt has %d bytes, and %s takes %d", len(prompt), spec.Name, spec.MaxPrompt),
	}
}

func (j *job) timeout() time.Duration {
	standard := callTimeout
	if j.access == schema.AccessWrite {
		standard = editTimeout
	}
	return cmp.Or(j.frame.run.Timeout, j.seat.Part.Timeout, standard)
}

// liveLines reports what a provider prints a line, or a private key, at a time, so that a secret is never split.
type liveLines struct {
	run     *run
	call    schema.CallInfo
	pending []byte
	// recent holds the last lines that were reported, which may name a secret in the next.
	recent []string
}

func (l *liveLines) Write(data []byte) (int, error) {
	end := bytes.LastIndexByte(data, '\n') + 1
	l.pending = append(l.pending, data[:end]...)
	if end > 0 && !secret.EndsInKey(string(l.pending)) {
		l.flush()
	}
	l.pending = append(l.pending, data[end:]...)
	return len(data), nil
}

func (l *liveLines) flush() {
	if len(l.pending) == 0 {
		return
	}
	text := strings.Join(l.recent, "") + string(l.pending)
	screened := strings.SplitAfterN(l.run.screen.Text(text), "\n", len(l.recent)+1)
	l.run.emit(schema.Event{Kind: schema.CallPrinted, Step: l.call.Step, Call: l.call, Text: screened[len(screened)-1]})
	lines := slices.Collect(strings.Lines(text))
	l.recent, l.pending = lines[max(0, len(lines)-secret.CommandLines):], l.pending[:0]
}
