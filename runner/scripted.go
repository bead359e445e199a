package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"example.com/prr/providers"
	"example.com/prr/schema"
)

// Script replaces the models, and any command, question or edit that it has a result for.
type Script interface {
	// Mentions reports whether the script has a reply for a role. An optional role is seated only then.
	Mentions(role string) bool
	// Reply returns the reply to a role's nth call in a step, counted from 0, or ErrNoReply.
	// prose says that the call wants no JSON.
	Reply(step, role string, n int, prose bool) (providers.Reply, error)
	// Result reads the nth result of a step into a *Decision, *Exit, *Change or *TestVerdict, or returns ErrNoReply.
	Result(step, role string, n int, into any) error
}

// ErrNoReply means that a Script has nothing for a call.
var ErrNoReply = errors.New("no scripted reply")

// scripted answers from the run's Script. What that lacks goes to the backend that it wraps, except
// that a scripted run never reaches a real model: outside a sandbox, a missing reply or edit is an error.
type scripted struct{ backend }

func (s scripted) reply(ctx context.Context, j *job, e *schema.Exchange, repair bool) (providers.Reply, error) {
	r, step := j.frame.run, j.frame.Step()
	n := r.nextReply(step, j.Role)
	reply, err := r.Script.Reply(step, j.Role, n, j.Schema == nil)
	if !errors.Is(err, ErrNoReply) {
		return reply, err
	}
	if repair {
		// A scripted failure is meant to lose the role, not to be repaired by a blank.
		if _, failure := r.Script.Reply(step, j.Role, n-1, j.Schema == nil); failure != nil {
			return providers.Reply{}, failure
		}
	}
	switch {
	case r.Sandbox:
		return s.backend.reply(ctx, j, e, repair)
	case repair:
		return reply, fmt.Errorf("%s, and there is %w to repair it", j.attempts[len(j.attempts)-1].Error, err)
	}
	return reply, fmt.Errorf("%w for call %d of %s/%s; add one to the replies file", err, n+1, step, j.Role)
}

func (s scripted) exec(ctx context.Context, f *Frame, c Command) (exit Exit, err error) {
	if err = s.result(f, "", &exit); errors.Is(err, ErrNoReply) {
		return s.backend.exec(ctx, f, c)
	}
	return exit, cmp.Or(err, c.failure(exit))
}

func (s scripted) ask(ctx context.Context, f *Frame, q schema.Question) (decision Decision, err error) {
	const unsaid = "\x00" // an empty answer is an answer
	if decision.Choice = unsaid; len(q.Choices) > 0 {
		decision = defaultDecision(q)
	}
	if err = s.result(f, "", &decision); errors.Is(err, ErrNoReply) {
		return s.backend.ask(ctx, f, q)
	}
	if len(q.Choices) == 0 {
		answer := cmp.Or(decision.Choice, decision.Text)
		if answer == unsaid {
			answer = cmp.Or(decision.Text, q.Default)
		}
		decision = Decision{Choice: answer, Text: answer}
	}
	return decision, errors.Join(err, q.Check(decision.Choice))
}

// result reads the script's result for the step's next command, question or edit.
func (scripted) result(f *Frame, role string, into any) error {
	r := f.run
	defer r.screen.Value(into)
	return r.Script.Result(f.Step(), role, r.nextReply(f.Step(), role), into)
}

// nextReply returns how many replies a role has had in a step, and counts one more.
func (r *run) nextReply(step, role string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.asked[[2]string{step, role}]++
	return r.asked[[2]string{step, role}] - 1
}

// Recorded is one entry of a script that would replay a run: a model's reply, a step's own result, or a failure.
type Recorded struct {
	// Role is empty for a question or a command.
	Step, Role string
	Reply      string
	// JSON says that Reply was accepted as JSON, and MaxPrompt is the least limit of the role's provider and its stand-ins.
	JSON      bool
	MaxPrompt int
	// Result is a Decision, an Exit, a Change or a TestVerdict.
	Result  any
	Failure string
}

// recordResult passes the result of a command, a question or an edit to Session.Record.
func (f *Frame) recordResult(role string, result any, err error) {
	entry := Recorded{Step: f.Step(), Role: role, Result: result}
	if err != nil {
		entry.Failure = string(providers.Other)
	}
	if record := f.run.session.Record; record != nil {
		record(entry)
	}
}

// recordReplies passes a call's replies to Session.Record. An edit is recorded by its result instead.
func (j *job) recordReplies() {
	record := j.frame.run.session.Record
	if record == nil || j.access == schema.AccessWrite {
		return
	}
	for _, e := range j.deciding {
		entry := Recorded{Step: j.frame.Step(), Role: j.Role, Reply: e.Reply, JSON: j.Schema != nil && e.Error == "", MaxPrompt: j.frame.run.window(j.Role)}
		if e.Failure != unusable {
			entry.Failure = e.Failure
		}
		if e.Address != "" { // else the run ended before it was sent
			record(entry)
		}
	}
}
