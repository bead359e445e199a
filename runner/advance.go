package runner

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"example.com/prr/internal/recipe/lang"
	"example.com/prr/schema"
)

// maxVisits ends nested loops that make no calls, which no other limit would stop for hours.
const maxVisits = 100_000

// Run runs steps in order: the recipe's own, or a step's children.
func (f *Frame) Run(ctx context.Context, steps []schema.Step) error {
	for _, step := range steps {
		f.run.markPast(f.run.byID[f.in.stepID(step.ID.Value)], false) // in a loop, they lie ahead again
	}
	for _, step := range steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		if f.run.visited++; f.run.visited > maxVisits {
			return fmt.Errorf("the run reached its limit of %d steps, counting each pass of a loop; lower the loops' max", maxVisits)
		}
		if err := f.child(step).runStep(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (f *Frame) runStep(ctx context.Context) error {
	id := f.Step()
	wanted, err := f.isWanted(ctx)
	if err != nil {
		return &stepError{id, err}
	}
	if !wanted {
		return f.skip(ctx)
	}
	f.state.lastCondUnanswered = false // an if is no part of the step's result
	f.run.runs[id]++
	f.run.Log.Debug("step started", "step", f.address)
	f.progress(schema.StepStarted)

	output, err := guard(func() (Output, error) { return f.step.step.Run(ctx, f) })
	if failed := f.raiseAppended(ctx, output.Record); failed != nil {
		err = failed
	}
	f.noteOwnSubject()
	_, stopped := errors.AsType[*Stop](err)
	if err == nil {
		err = f.checkLosses(output)
	}
	if err == nil {
		err = f.run.askAboutIgnores(ctx)
	}
	if err == nil { // not after a stop, which may have left out the step's children
		f.run.markPast(f.step, true)
	}
	if failed := f.commit(output, true, err == nil || stopped); failed != nil {
		err, stopped = failed, false
	}
	if _, paused := errors.AsType[*pause](err); err == nil || stopped || paused {
		f.progress(schema.StepEnded)
		return err
	}
	f.run.emit(schema.Event{Kind: schema.StepEnded, Step: id, Text: f.run.screen.Text(err.Error())})
	if _, named := errors.AsType[*stepError](err); named {
		return err
	}
	return &stepError{id, err}
}

func (f *Frame) progress(kind schema.EventKind) {
	if f.step.busy {
		f.run.emit(schema.Event{Kind: kind, Step: f.Step()})
	}
}

func (f *Frame) skip(ctx context.Context) error {
	for _, s := range f.run.steps[f.step.index : f.step.last+1] {
		if s.busy {
			f.run.emit(schema.Event{Kind: schema.StepSkipped, Step: s.ID.Value})
		}
	}
	f.run.markPast(f.step, true)
	if relay, ok := f.step.step.(Relay); ok {
		output := relay.Skip(f)
		if err := f.raiseAppended(ctx, output.Record); err != nil {
			return err
		}
		// If it was given nothing new since an earlier pass, it keeps the result of that pass.
		if last := f.run.latest[f.Step()]; last == nil || !slices.Equal(last.took, f.state.took) {
			if output.Value == nil { // it hands on new findings, and keeps the rest
				output.Value, f.state.named = f.valueOf(f.name()), true
			}
			return f.commit(output, f.hasRun(f.name()), false)
		}
	}
	err := f.publish()
	f.showCarried()
	return err
}

// markPast says whether the run is past a step and its children.
func (r *run) markPast(step *planned, past bool) {
	for _, s := range r.steps[step.index : step.last+1] {
		r.past[s.ID.Value] = past
	}
}

// valueOf returns what expressions see as steps.ID.
func (f *Frame) valueOf(id string) map[string]any {
	steps, _ := f.vars()["steps"].(map[string]any)
	value, _ := steps[id].(map[string]any)
	return value
}

func (f *Frame) hasRun(id string) bool { return f.valueOf(id)["ran"] == true }

// commit makes a step's output part of the run. finished says that it ran now, and to its end.
func (f *Frame) commit(output Output, ran, finished bool) error {
	r := f.run
	in := f.in
	if f.state.named {
		in = nil
	}
	value, isObject := lang.Fill(f.step.result, in.value(output.Value)).(map[string]any)
	if !isObject {
		return fmt.Errorf("its kind gave a %T as Output.Value, which must be a struct with JSON tags", output.Value)
	}
	value["ran"] = ran
	if finished {
		f.noteAnswer(output.Record)
	}
	setMember(f.vars(), "steps", f.name(), value)
	r.result.Turns = append(r.result.Turns, output.Turns...)
	if output.Summary != nil {
		r.result.Summary, r.result.Fields = output.Summary.Text, output.Summary.Fields
	}
	if output.Record != nil {
		f.keep(output, finished)
	}
	used := r.latestOf(f.Step())
	lists := used != nil || output.Record != nil && f.step.keepsFindings
	if lists && r.drops {
		f.keepUndropped(value)
	}
	err := f.publish()
	if lists {
		findings := f.Findings()
		if used != nil {
			findings = r.findingsOf(used)
		}
		value["findings"] = f.listed(findings)
	}
	f.showCarried()
	return err
}

// checkLosses holds a step that lost a role to the quorum of each step that its roles came from.
// It then notes that the run has moved past the failed calls, so that resuming does not retry
// them, unless they have already kept the gate from passing.
func (f *Frame) checkLosses(output Output) error {
	if !f.state.lost {
		return nil
	}
	noQuorum := output.Record == nil || output.Record.Quorum == 0
	for _, taken := range f.state.took {
		for _, panel := range taken.panels {
			left := slices.DeleteFunc(slices.Clone(panel.Roles), func(role string) bool {
				return output.Record != nil && !slices.Contains(output.Record.Roles, role)
			})
			if needed := max(panel.Quorum, 1); len(left) < min(needed, len(panel.Roles)) {
				return fmt.Errorf("no quorum: %d answered, of the %d that step %s needs", len(left), needed, panel.step)
			}
			noQuorum = noQuorum || panel.Quorum == 0 && len(left) < len(panel.Roles)
		}
	}
	f.run.blind = f.run.blind || noQuorum
	if (noQuorum || f.lostAnArea()) && f.run.gated() {
		return nil
	}
	return f.movePastFailures()
}

// movePastFailures keeps a resumed run from retrying the frame's failed calls.
func (f *Frame) movePastFailures() error {
	for _, j := range f.state.failed {
		if err := f.run.remember(j.movedOnKey(), true); err != nil {
			return err
		}
	}
	return nil
}

// stepError is a failure, with the innermost step that it happened in.
type stepError struct {
	step string
	err  error
}

func (e *stepError) Error() string { return fmt.Sprintf("step %s: %v", e.step, e.err) }

func (e *stepError) Unwrap() error { return e.err }

// guard keeps a fault in a step kind or a provider from costing the run its result.
func guard[T any](work func() (T, error)) (value T, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error: %v\n%s", fault, debug.Stack())
		}
	}()
	return work()
}
