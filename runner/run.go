package runner

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/recipe/lang"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/repo/snapshot"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/review/ledger"
	"example.com/prr/internal/review/memory"
	"example.com/prr/internal/review/proof"
	"example.com/prr/internal/review/seating"
	"example.com/prr/schema"
)

// run is the state of one run. Steps go one at a time, so only what calls share needs the lock.
type run struct {
	setup
	session Session
	backend backend
	seats   map[string]seating.Seat
	// parts remembers how subjects were split.
	parts map[partsKey][]subject.Part
	// areas holds each role's area, and shares what each area has of a subject.
	areas  map[string]*subject.Area
	shares map[shareKey]*schema.Subject
	// shareValues holds those shares as expressions see them.
	shareValues map[*schema.Subject]any

	history history
	// starts holds the prompt starts that have been sent for caching.
	starts map[startKey]bool
	// checkout is nil unless the subject is a commit or the index.
	checkout *snapshot.Checkout

	result schema.Result
	vars   map[string]any
	// findings is what the first published entries of the ledger add up to, with ignores applied.
	ledger    ledger.Log
	findings  []schema.Finding
	published int
	// matches holds the ignores at each finding's place, by its id.
	matches map[string][]memory.Match
	// memoryFrames are for the calls that no step makes, and answered names the replies that have had an answer.
	memoryFrames map[string]*Frame
	answered     []string
	// sameAs holds a model's answer to which carried finding a new one repeats, or "".
	sameAs map[string]string
	// proofs holds the lines that fixed findings in this run, by their ids.
	proofs map[string]*schema.Proof
	// retested holds what their stored tests have settled, and benches where tests are run.
	retested map[string]proof.Outcome
	benches  map[string]*proof.Bench
	// changes counts the calls that changed files, since a diff does not show every change.
	changes int
	// offBranch is the error of each new call that reads files, if the user left the run's branch before resuming.
	offBranch error
	// project is where the run began. Dir moves on if a model works in a worktree.
	project string
	// records holds every record so far, and latest each step's last one.
	records []*stepRecord
	latest  map[string]*stepRecord
	// invocations holds the runs of used recipes, in the order in which they began.
	invocations []*invocation
	// endings holds the last one of each use step.
	endings map[string]Ending
	// undropped holds each steps.ID.findings as drop-if reads it.
	undropped map[ownStep]any
	// past holds the steps that have ended or been skipped.
	past  map[string]bool
	runs  map[string]int
	shown shown
	// blind is set once a role is lost in a step that states no quorum.
	blind bool
	looks *looks
	// looking counts the looks at the repository, and the writes to the cache, that go on beside the steps.
	looking sync.WaitGroup
	// written identifies what models have changed so far.
	written string
	// visited counts the steps that have run or been skipped, over all passes of all loops.
	visited int
	// linted holds what a linter said of each finding that it has reported, by id.
	linted map[string]schema.Linted
	// relinted holds each groupLinter whose members need no more checking.
	relinted map[groupLinter]bool
	// closing holds, by id, why a carried group is fixed once all its linters are in relinted.
	closing map[string]string
	// stoppedLinters holds, by step, the linted.Stopped of its last run.
	stoppedLinters map[string]string
	// unknown is set in an outline, and reports which parts of the scope hold only a stand-in.
	unknown func(root, member string) bool

	mu    sync.Mutex
	sent  int
	spent float64
	// paidEarlier holds, by journal key, what was paid before a resume for calls that have not been replayed.
	paidEarlier map[string]schema.Usage
	// down says why each provider that has had an outage first failed.
	down map[player]string
	// unwritten is the first failure to write to the journal.
	unwritten error
	// asked counts the replies that each step and role has had, which is its place in a script.
	asked map[[2]string]int
	// folderAtStart is what folderForLinters gave when the run began.
	folderAtStart string
	// lintedOther is set once a linter may have read something other than what is reviewed.
	lintedOther atomic.Bool
	edits       scriptedEdits
	// raisedIn holds the step that raised each new finding, by the finding's id.
	raisedIn map[string]string
}

// Run prepares the recipe and runs it, with an empty Session. It returns an error only if nothing
// was sent; after that, whatever happens is in the result's Outcome.
//
// Run trusts the recipe. Look at Effects before running one that someone else wrote.
func (p *Plan) Run(ctx context.Context, o Options) (*schema.Result, error) {
	prepared, err := p.Prepare(ctx, o)
	if err != nil {
		return nil, err
	}
	return prepared.Run(ctx, Session{}), nil
}

// Run runs the recipe. Whatever happens is in the result's Outcome. Ending ctx interrupts the run.
func (p *Prepared) Run(ctx context.Context, session Session) *schema.Result {
	began := time.Now()
	var b backend = live{}
	if p.setup.Sandbox {
		b = sandbox{}
	}
	if n := p.runs.Add(1); n > 1 && session.ID == "" { // a run's branch is named after its id
		session.ID = fmt.Sprint(p.setup.defaultID(), "-", n)
	}
	r := p.setup.newRun(session, b)
	if r.Subject.Head != git.Working {
		r.checkout = snapshot.NewCheckout(r.Dir, r.Subject.Head)
		defer r.removeCheckout()
	}
	defer r.closeBenches()
	r.countEarlier()
	r.warnIfOverCallLimit()
	r.announce()
	limited, cancel := context.WithTimeout(ctx, r.recipe.Limits.Time)
	defer cancel()
	err := r.runSteps(limited)
	switch {
	case err == nil:
	case ctx.Err() != nil:
		err = context.Canceled
	case limited.Err() != nil:
		err = r.resumable("the run reached its limit of "+r.recipe.Limits.Time.String(), "resuming it allows as long again")
	}
	r.looking.Wait()
	r.finish(err)
	r.dropScratch()
	r.result.Seconds = time.Since(began).Seconds()
	if r.session.Acts != nil {
		r.session.Acts(r.ledger.Acts())
	}
	if r.session.Ended != nil {
		r.session.Ended(r.vars)
	}
	return &r.result
}

func (s *setup) defaultID() string { return s.Started.UTC().Format("20060102-150405.000000") }

func (s *setup) newRun(session Session, b backend) *run {
	if s.Script != nil {
		b = scripted{b}
	}
	r := &run{
		setup: *s, session: session, backend: b, seats: map[string]seating.Seat{}, parts: map[partsKey][]subject.Part{},
		latest: map[string]*stepRecord{}, past: map[string]bool{}, undropped: map[ownStep]any{}, raisedIn: map[string]string{}, runs: map[string]int{},
		matches: map[string][]memory.Match{}, memoryFrames: map[string]*Frame{}, down: map[player]string{},
		asked: map[[2]string]int{}, looks: &looks{}, history: s.readHistory(session.Journal), starts: map[startKey]bool{},
		proofs: map[string]*schema.Proof{}, endings: map[string]Ending{},
		areas: s.areasOf(s.Subject), shares: map[shareKey]*schema.Subject{}, shareValues: map[*schema.Subject]any{},
		retested: map[string]proof.Outcome{}, benches: map[string]*proof.Bench{},
		linted: map[string]schema.Linted{}, relinted: map[groupLinter]bool{}, closing: map[string]string{}, stoppedLinters: map[string]string{},
		project: s.Dir, sameAs: map[string]string{},
		edits: scriptedEdits{present: map[string]bool{}},
	}
	r.Answers = maps.Clone(s.Answers) // the run uses them up
	added, removed := subject.Counts(s.Subject)
	info := schema.SubjectInfo{Kind: s.Subject.Kind, Title: s.Subject.Title, Added: added, Removed: removed, Base: s.Subject.Base, Head: s.Subject.Head}
	r.result = schema.Result{
		Version: schema.ResultVersion, ID: cmp.Or(session.ID, s.defaultID()), Recipe: s.recipe.Name.Value,
		Started: s.Started.Format(time.RFC3339), Subject: info, Scripted: s.Script != nil, Warnings: slices.Concat(s.Options.Warnings, s.notes),
		Unsaved: session.Journal == nil && !s.Sandbox, // a test shows what a stored run would
	}
	r.vars, _ = lang.Zero(s.scope).(map[string]any)
	r.vars["inputs"] = s.inputs
	r.vars["run"] = lang.Value(runScope{ID: r.result.ID, Saved: !r.result.Unsaved})
	r.vars["subject"] = r.subjectValue(s.Subject, s.subjectText)
	r.useSeats(s.seated)
	return r
}

// subjectValue returns what expressions see of a subject.
func (r *run) subjectValue(s schema.Subject, text string) any {
	added, removed := subject.Counts(s)
	return lang.Value(subjectScope{Kind: s.Kind, Title: s.Title, Text: text, Files: subject.Paths(s), Added: added, Removed: removed, PR: r.Subject.PR})
}

func (r *run) seatIndex(role string) int {
	return slices.IndexFunc(r.result.Seats, func(seat schema.Seat) bool { return seat.Role == role })
}

// seatValue returns what expressions see of whoever last played a seated role.
func (r *run) seatValue(role string) any {
	seat := r.result.Seats[r.seatIndex(role)]
	return lang.Value(roleScope{Seated: true, Provider: seat.Provider, Model: seat.Model, Family: seat.Family})
}

func (r *run) useSeats(seats []seating.Seat) {
	for _, seat := range seats {
		r.seats[seat.Role] = seat
		r.result.Seats = append(r.result.Seats, seat.Seat)
		r.set("roles", seat.Role, r.seatValue(seat.Role))
	}
}

func (r *run) announce() {
	busy := slices.DeleteFunc(r.stepRuns(), func(s schema.StepRun) bool { return !r.byID[s.ID].busy })
	r.emit(schema.Event{Kind: schema.RunStarted, Text: r.result.Recipe + ": " + r.Subject.Title, Seats: r.result.Seats, Steps: busy})
	for _, warning := range slices.Concat(r.result.Warnings, r.secretsWarning()) {
		r.emit(schema.Event{Kind: schema.Warned, Text: warning})
	}
}

// secretsFound returns the kind of each secret that has been hidden, also before a resume.
func (s *setup) secretsFound() []string {
	return slices.Sorted(slices.Values(slices.Concat(s.brief.Secrets, s.screen.Found())))
}

func (r *run) secretsWarning() []string {
	found := r.secretsFound()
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
		runs[i].HasFindings = slices.ContainsFunc(r.records, func(e *stepRecord) bool { return e.step == s.ID.Value && e.Structured })
	}
	return runs
}

func (r *run) emit(event schema.Event) {
	if r.session.Observe == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.session.Observe(event)
}

// set gives a member of a variable a new value. Earlier copies of the variable keep the old one.
func (r *run) set(variable, member string, value any) { setMember(r.vars, variable, member, value) }

func setMember(vars map[string]any, variable, member string, value any) {
	members, _ := vars[variable].(map[string]any)
	members = maps.Clone(members)
	members[member] = value
	vars[variable] = members
}
