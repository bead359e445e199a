package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/host"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/review/seating"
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
		r.host.Ended(r.vars)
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
