package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"example.com/prr/internal/host"
	"example.com/prr/internal/lang"
	"example.com/prr/internal/plaintext"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/seating"
	"example.com/prr/internal/secret"
	"example.com/prr/schema"
)

// run is the state of one run. Steps go one at a time, so only what calls share needs the lock.
type run struct {
	*Plan
	Options
	host   host.Host
	screen *secret.Screen
	brief  policy.Brief
	// context is the part of every prompt that comes from the brief.
	context     string
	subjectText string
	seats       map[string]seating.Seat

	result schema.Result
	vars   map[string]any
	// latest holds each step's last record, and findings the union of those that count.
	latest   map[string]*entry
	findings []schema.Finding
	raised   int
	runs     map[string]int
	reviewed map[string]bool
	// blind is set once a role is lost in a step that states no quorum.
	blind bool
	// content is replaced whenever the run itself may have changed the working folder.
	content *content
	// written identifies what models have changed so far.
	written string
	// preview is set in a run that sends nothing.
	preview *Preview
	// unknown is set in an outline, and reports which parts of the scope hold only a stand-in.
	unknown func(root, member string) bool

	mu    sync.Mutex
	sent  int
	spent float64
	// unwritten is the first failure to write to the journal.
	unwritten error
	// asked counts the scripted replies that each step and role has used.
	asked map[[2]string]int
}

var errTimeLimit = errors.New("time limit")

// Run runs the recipe. It returns an error only if nothing was sent; after that, whatever
// happens is in the result's Outcome. Ending ctx interrupts the run.
//
// Run trusts the recipe. Look at Effects before running one that someone else wrote.
func (p *Plan) Run(ctx context.Context, o Options) (*schema.Result, error) {
	began := time.Now()
	r, err := p.prepare(ctx, o)
	if err != nil {
		return nil, err
	}
	if r.host.Begin != nil {
		r.host.Seats = r.result.Seats
		if err := r.host.Begin(&r.host); err != nil {
			return nil, err
		}
		r.result.ID = cmp.Or(r.host.ID, r.result.ID)
		r.set("run", "id", r.result.ID)
	}
	r.result.Unsaved = r.host.Unsaved
	r.set("run", "saved", !r.host.Unsaved)
	r.announce()
	limited, cancel := context.WithTimeoutCause(ctx, p.recipe.Limits.Time, errTimeLimit)
	defer cancel()
	if !r.nothingToReview() {
		err = r.frame().Run(limited, p.recipe.Steps)
	}
	switch {
	case err == nil:
	case ctx.Err() != nil:
		err = context.Canceled
	case limited.Err() != nil:
		err = r.setback("the run reached its limit of "+p.recipe.Limits.Time.String(), "resuming it allows as long again")
	}
	r.finish(err)
	r.dropScratch()
	r.result.Seconds = time.Since(began).Seconds()
	if r.host.Ended != nil {
		r.host.Ended(r.scope, r.vars)
	}
	return &r.result, nil
}

func (r *run) announce() {
	busy := slices.DeleteFunc(r.stepRuns(), func(s schema.StepRun) bool { return !r.byID[s.ID].busy })
	r.emit(host.Event{Kind: host.RunStarted, Text: r.result.Recipe + ": " + r.Subject.Title, Seats: r.result.Seats, Steps: busy})
	for _, warning := range slices.Concat(r.result.Warnings, r.secretsWarning()) {
		r.emit(host.Event{Kind: host.Warned, Text: warning})
	}
}

func (r *run) secretsWarning() []string {
	found := r.screen.Found()
	if len(found) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s replaced by placeholders (%s); --allow-secrets sends text as it is",
		plaintext.Count(len(found), "secret"), list(slices.Compact(found)))}
}

func (r *run) stepRuns() []schema.StepRun {
	runs := make([]schema.StepRun, len(r.steps))
	for i, s := range r.steps {
		runs[i] = schema.StepRun{ID: s.ID.Value, Kind: s.kind, Title: r.screen.Text(s.Title), Runs: r.runs[s.ID.Value]}
	}
	return runs
}

func (r *run) emit(event host.Event) {
	if r.host.Observe == nil || r.preview != nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.host.Observe(event)
}

// set gives a member of a variable a new value. Earlier snapshots of the variable keep the old one.
func (r *run) set(variable, member string, value any) {
	members, _ := r.vars[variable].(map[string]any)
	members = maps.Clone(members)
	members[member] = value
	r.vars[variable] = members
}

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
	f.progress(host.StepStarted)

	output, err := guard(func() (Output, error) { return f.step.step.Run(ctx, f) })
	if failed := f.commit(output, true); failed != nil {
		err = failed
	}
	if err == nil {
		err = f.settle(output)
	}
	_, stopped := errors.AsType[*Stop](err)
	if _, paused := errors.AsType[*pause](err); err == nil || stopped || paused {
		f.progress(host.StepEnded)
		return err
	}
	f.run.emit(host.Event{Kind: host.StepEnded, Step: id, Text: f.run.screen.Text(err.Error())})
	if _, named := errors.AsType[*stepError](err); named {
		return err
	}
	return &stepError{id, err}
}

func (f *Frame) progress(kind host.EventKind) {
	if f.step.busy {
		f.run.emit(host.Event{Kind: kind, Step: f.Step()})
	}
}

func (f *Frame) skip() error {
	f.progress(host.StepSkipped)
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
