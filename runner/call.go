package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/prr/internal/base/prompt"
	"example.com/prr/schema"
)

// Call is one request to one role.
type Call struct {
	Role string
	// A prompt holds the role's context, Subject, the role's persona and Prompt, in that order.
	// Calls with the same Subject can share a service's cache.
	Subject, Prompt string
	// Form names the sort of reply, "text" by default, and Schema is its JSON Schema, if it has one.
	Form   string
	Schema json.RawMessage
	// Accept, if set, checks a reply. After an error the role gets one chance to repair it.
	Accept func(reply string) error
	// AcceptFor, if set, takes the place of Accept. It is also given the whole prompt, less what a repair adds.
	AcceptFor func(reply, prompt string) error
	// Blank is the emptiest reply that Accept takes, for tests that give none.
	Blank string
	// Paths are the files of the subject that the call reviews. A role's nth call is about the nth part of its area.
	Paths []string
	// Number, if set, names the call in the journal in place of its position among its role's calls.
	// A step whose calls depend on which earlier ones failed needs it, or resuming would pay for some again.
	Number int
}

// Answer is what came of a Call: a reply that was accepted, or why there is none.
type Answer struct {
	Text string
	Err  error
}

// Call makes calls side by side, and returns their answers in the same order. A role whose call
// fails is reported as lost. The error is one that must end the run, such as a limit; the answers
// that were complete by then still come with it.
func (f *Frame) Call(ctx context.Context, calls ...Call) ([]Answer, error) {
	jobs, err := f.jobs(calls)
	if err != nil || len(jobs) == 0 {
		return failAll(len(calls), err)
	}
	return f.run.backend.call(ctx, f, jobs)
}

func failAll(calls int, err error) ([]Answer, error) {
	return slices.Repeat([]Answer{{Err: err}}, calls), err
}

func (f *Frame) jobs(calls []Call) ([]*job, error) {
	address := f.nextAddress()
	jobs := make([]*job, len(calls))
	parts, personas := map[string]int{}, map[string]string{}
	for i, call := range calls {
		seat, seated := f.run.seats[call.Role]
		if !seated {
			return nil, fmt.Errorf("role %q has no seat", call.Role)
		}
		if parts[call.Role] == 0 {
			persona, err := f.persona(seat.Part)
			if err != nil {
				return nil, err
			}
			personas[call.Role] = persona
		}
		parts[call.Role]++
		jobs[i] = &job{
			Call: call, frame: f, seat: seat, access: seat.Access, part: parts[call.Role], persona: personas[call.Role],
			address: fmt.Sprintf("%s/%s/%d", address, call.Role, cmp.Or(call.Number, parts[call.Role])),
		}
	}
	return jobs, nil
}

func (f *Frame) work(ctx context.Context, jobs []*job) ([]Answer, error) {
	r := f.run
	parallel := r.recipe.Limits.Parallel
	if r.Script != nil {
		parallel = 1 // a script lists its replies in call order
	}
	f.planSharing(jobs)
	for _, j := range jobs {
		j.id = r.callID(j)
		r.emit(schema.Event{Kind: schema.CallQueued, Step: f.Step(), Call: schema.CallInfo{Role: j.Role}})
	}
	runAll(parallel, jobs, func(j *job) {
		j.answer, j.fatal = guard(func() (Answer, error) { return j.resolve(ctx) })
		done := schema.CallInfo{Role: j.Role}
		if j.answer.Text == "" {
			j.answer.Err = cmp.Or(j.answer.Err, j.fatal)
		}
		if j.answer.Err != nil {
			done.Error = j.answer.Err.Error()
		}
		r.emit(schema.Event{Kind: schema.CallDone, Step: f.Step(), Call: done})
	})

	answers := make([]Answer, len(jobs))
	var fatal error
	lost := map[string]bool{}
	for i, j := range jobs {
		answers[i], fatal = j.answer, cmp.Or(fatal, j.fatal)
		r.result.Calls = append(r.result.Calls, j.attempts...)
		r.noteOutcome(j)
		j.recordReplies()
		j.reportWarnings()
		j.reportStandIn()
		if j.answer.Err == nil || j.fatal != nil {
			continue
		}
		f.state.failed = append(f.state.failed, j)
		if !lost[j.Role] {
			lost[j.Role] = true
			f.lose(j)
		}
	}
	r.warnOfNewSeats()
	f.cover(jobs)
	return answers, fatal
}

func (f *Frame) lose(j *job) {
	r := f.run
	f.state.lost, r.result.Degraded = true, true
	r.set("run", "degraded", true)
	r.result.Losses = append(r.result.Losses, schema.Loss{Step: f.Step(), Role: j.Role, Provider: j.seat.Provider, Message: j.answer.Err.Error()})
}

// Room returns the most bytes that a Call's Subject and Prompt can have for all of these roles, and how many
// of them may be the subject's.
func (f *Frame) Room(roles ...string) (whole, part int) {
	whole = math.MaxInt32
	for _, role := range roles {
		if window := f.run.window(role); window > 0 {
			persona, _ := f.persona(f.run.seats[role].Part) // Call reports the error
			whole = min(whole, window-len(persona)-len(f.contextOf(role))-prompt.Overhead)
		}
	}
	// The rest is for instructions, and for the findings that later steps put beside a part.
	return whole, max(minPart, min(f.run.recipe.Limits.PartChars, whole/3*2))
}

// window returns the most bytes that a role's prompts can have, or 0 if no limit is known. A stand-in gets the same prompts.
func (r *run) window(role string) (least int) {
	for _, seat := range r.seats[role].Players() {
		if seat.Spec != nil && seat.Spec.MaxPrompt > 0 {
			least = min(cmp.Or(least, math.MaxInt), seat.Spec.MaxPrompt)
		}
	}
	return least
}

func (j *job) prompt() string {
	text, _ := j.parts().Assemble()
	return text
}

func (j *job) parts() prompt.Parts {
	parts := prompt.Parts{Context: j.frame.contextOf(j.Role), Subject: j.Subject, Access: j.access, Persona: j.persona, Task: j.Prompt}
	if j.Form == editForm {
		parts.Access = schema.AccessWrite // also in a preview, which grants none
	}
	return parts
}

// minPart keeps a provider with no room at all from getting a subject a few bytes at a time.
const minPart = 200

var errEmpty = errors.New("it is empty")

// accept returns why a reply cannot be used, or nil.
func (j *job) accept(reply string) error {
	switch {
	case strings.TrimSpace(reply) == "":
		return errEmpty
	case j.AcceptFor != nil:
		return j.AcceptFor(reply, j.prompt())
	case j.Accept == nil:
		return nil
	}
	return j.Accept(reply)
}
