package runner

import (
	"cmp"
	"errors"
	"fmt"

	"example.com/prr/internal/host"
	"example.com/prr/providers"
	"example.com/prr/schema"
)

// nextReply returns how many scripted replies a role has had in a step, and counts one more.
func (r *run) nextReply(step, role string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.asked[[2]string{step, role}]++
	return r.asked[[2]string{step, role}] - 1
}

func (j *job) scripted(repair bool) (providers.Reply, error) {
	r, step := j.frame.run, j.frame.Step()
	n := r.nextReply(step, j.Role)
	reply, err := r.host.Script.Reply(step, j.Role, n, j.Schema == nil)
	if !errors.Is(err, host.ErrNoReply) {
		return reply, err
	}
	if repair {
		// A scripted failure is meant to lose the role, not to be repaired by a blank.
		if _, failure := r.host.Script.Reply(step, j.Role, n-1, j.Schema == nil); failure != nil {
			return providers.Reply{}, failure
		}
	}
	switch {
	case r.host.Sandbox != nil:
		return providers.Reply{Text: cmp.Or(j.Blank, "(no reply)")}, nil
	case repair:
		return reply, fmt.Errorf("%s, and there is %w to repair it", j.attempts[len(j.attempts)-1].Error, err)
	}
	return reply, fmt.Errorf("%w for call %d of %s/%s; add one to the replies file", err, n+1, step, j.Role)
}

// scriptedDecision returns the script's answer to a question or, if it has none, the presumed one.
func (f *Frame) scriptedDecision(q schema.Question) (decision Decision, found bool, err error) {
	if len(q.Choices) > 0 {
		decision = Decision{Choice: presumed(q), Text: q.Edit}
	}
	found, err = f.scriptedResult("", &decision)
	if len(q.Choices) == 0 {
		answer := cmp.Or(decision.Choice, decision.Text, q.Default)
		decision = Decision{Choice: answer, Text: answer}
	}
	return decision, found, err
}

// scriptedResult reads the script's result for the step's next command, question or edit, and
// reports whether there was one.
func (f *Frame) scriptedResult(role string, into any) (bool, error) {
	r := f.run
	if r.host.Script == nil {
		return false, nil
	}
	err := r.host.Script.Result(f.Step(), role, r.nextReply(f.Step(), role), into)
	if errors.Is(err, host.ErrNoReply) {
		return false, nil
	}
	r.screen.Value(into)
	return true, err
}

// tell hands the result of a command, a question or an edit to whoever is recording a script.
func (f *Frame) tell(role string, result any, err error) {
	answer := host.Answer{Step: f.Step(), Role: role, Result: result}
	if err != nil {
		answer.Failure = string(providers.Other)
	}
	if f.run.host.Answered != nil {
		f.run.host.Answered(answer)
	}
}

// tell hands a call's replies to whoever is recording a script. An edit is told by its result.
func (j *job) tell() {
	answered := j.frame.run.host.Answered
	if answered == nil || j.access == schema.AccessWrite {
		return
	}
	for _, e := range j.heard {
		answer := host.Answer{Step: j.frame.Step(), Role: j.Role, Reply: e.Reply, JSON: j.Schema != nil && e.Error == "", MaxPrompt: j.seat.Spec.MaxPrompt}
		if e.Failure != unusable {
			answer.Failure = e.Failure
		}
		if e.Address != "" { // else the run ended before it was sent
			answered(answer)
		}
	}
}
