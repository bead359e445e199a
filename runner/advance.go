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

// Run runs steps in order: the recipe's own, or a step's children.
func (f *Frame) Run(ctx context.Context, steps []schema.Step) error {
	for _, step := range steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := f.child(step).runStep(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (f *Frame) runStep(ctx context.Context) error {
	id := f.Step()
	wanted, err := f.holds(f.step.If)
	if err != nil {
		return &stepError{id, err}
	}
	if !wanted {
		return f.skip()
	}
	f.run.runs[id]++
	f.run.Log.Debug("step started", "step", f.address)
	f.progress(schema.StepStarted)

	output, err := guard(func() (Output, error) { return f.step.step.Run(ctx, f) })
	if failed := f.commit(output, true); failed != nil {
		err = failed
	}
	if err == nil {
		err = f.settle(output)
	}
	_, stopped := errors.AsType[*Stop](err)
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

func (f *Frame) skip() error {
	f.progress(schema.StepSkipped)
	relay, ok := f.step.step.(Relay)
	if !ok {
		return nil
	}
	output := relay.Skip(f)
	// Given nothing new since an earlier pass, it keeps its last result: handing on would undo that.
	if last := f.run.latest[f.Step()]; last != nil && slices.Equal(last.took, f.state.took) {
		return nil
	}
	return f.commit(output, f.run.runs[f.Step()] > 0)
}

// commit makes a step's output part of the run.
func (f *Frame) commit(output Output, ran bool) error {
	r := f.run
	value, _ := lang.Fill(f.step.result, lang.Value(output.Value)).(map[string]any)
	value["ran"] = ran
	r.set("steps", f.Step(), value)
	r.result.Turns = append(r.result.Turns, output.Turns...)
	if output.Summary != nil {
		r.result.Summary, r.result.Fields = output.Summary.Text, output.Summary.Fields
	}
	if output.Record == nil {
		return nil
	}
	standing, err := f.enter(*output.Record)
	if _, declared := value["findings"]; declared {
		value["findings"] = lang.Value(standing)
	}
	return err
}

// settle notes that the run has moved past the step's failed calls, so that resuming will not
// try them again. Where a failure has doomed a gated run, resuming should.
func (f *Frame) settle(output Output) error {
	if !f.state.lost {
		return nil
	}
	if output.Record == nil || output.Record.Quorum == 0 {
		f.run.blind = true
		if f.run.gated() {
			return nil
		}
	}
	return f.run.remember(f.settledKey(), true)
}

func (f *Frame) settledKey() string { return "settled/" + f.address }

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
