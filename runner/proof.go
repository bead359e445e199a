package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"example.com/prr/internal/base/confine"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/review/ledger"
	"example.com/prr/internal/review/proof"
	"example.com/prr/schema"
)

// TestPolicy is the command that runs a model's tests, and its confinement.
type TestPolicy = proof.Policy

// TestVerdict is what a run of the tests showed.
type TestVerdict = proof.Verdict

// Tester is a Step that runs tests which a model wrote. It declares an Effect that is Confined.
type Tester interface {
	// TestPolicy is also asked before the first step, so it may use only what Checker.Fixed was given.
	TestPolicy(*Frame) (TestPolicy, error)
	// Provers names the roles that may write the tests.
	Provers() schema.Names
}

// Confinement is what a command that runs a model's tests may reach, as the recipe has it.
type Confinement struct {
	// Prefix confines the command in place of bubblewrap. It is itself run with the user's rights.
	Prefix []string `json:"prefix,omitempty"`
	// Narrow is the command for the new test alone.
	Narrow []string `json:"narrow,omitempty"`
	// Read holds the folders that it may read besides the system's.
	Read []string `json:"read,omitempty"`
}

func (c Confinement) describe() string {
	text := " on tests that a model writes, confined by " + cmp.Or(quoteWords(c.Prefix...), "bubblewrap")
	if len(c.Narrow) > 0 {
		text = " and " + quoteWords(c.Narrow...) + text
	}
	if len(c.Read) > 0 {
		text += ", able to read " + quoteWords(c.Read...)
	}
	return text
}

// Fixed returns a Checker for what must be known before any model has spoken. It sees only inputs and subject.
func (c *Checker) Fixed() *Checker {
	fixed := *c
	fixed.fixed = true
	return &fixed
}

// testRun is one thing to find out by running a step's tests.
type testRun struct {
	Purpose purpose
	Policy  TestPolicy
	Attempt proof.Attempt
	// Failing and Missing are from the verdict that proved a stored test.
	Failing, Missing []string
}

type purpose string

const (
	baseline purpose = "baseline"
	attempt  purpose = "attempt"
	retest   purpose = "retest"
)

// Baseline runs the command of the step, a Tester, on the reviewed revision as it is.
func (f *Frame) Baseline(ctx context.Context) (TestVerdict, error) {
	return f.test(ctx, f.step, testRun{Purpose: baseline})
}

// Try finds out whether tests fail on the reviewed revision, and pass with a fix. The step must be a Tester.
func (f *Frame) Try(ctx context.Context, tests []schema.TestFile, fix []schema.FixEdit) (TestVerdict, error) {
	return f.test(ctx, f.step, testRun{Purpose: attempt, Attempt: attemptOf(tests, fix)})
}

// Prove records what came of trying to reproduce one of the step's Findings, or of Untried. It cannot drop or lower it.
func (f *Frame) Prove(finding schema.Finding, state schema.ProofState, reproduction schema.Reproduction) {
	f.state.view.Prove(ledger.Members(finding), state, reproduction)
}

func attemptOf(tests []schema.TestFile, fix []schema.FixEdit) (a proof.Attempt) {
	for _, test := range tests {
		a.Tests = append(a.Tests, proof.Test(test))
	}
	for _, edit := range fix {
		a.Fix = append(a.Fix, proof.Edit(edit))
	}
	return a
}

// test runs tests under the policy of a step, which need not be the Frame's own.
func (f *Frame) test(ctx context.Context, step *planned, t testRun) (verdict TestVerdict, err error) {
	if t.Policy, err = f.run.testPolicy(step); err != nil {
		return verdict, err
	}
	verdict, err = f.run.backend.test(ctx, f, t)
	if t.Purpose != baseline || err != nil || verdict.Outcome == proof.BaselineFails { // a script takes a pass for granted
		f.recordResult("", TestVerdict{Outcome: verdict.Outcome, Reason: verdict.Reason, Output: verdict.Output, Failed: verdict.Failed, Missing: verdict.Missing}, err)
	}
	return verdict, err
}

func (s *planned) isTester() bool {
	_, ok := s.step.(Tester)
	return ok
}

func (r *run) testPolicy(step *planned) (TestPolicy, error) {
	tester, ok := step.step.(Tester)
	if !ok || !slices.ContainsFunc(r.effects, func(e Effect) bool { return e.Step == step.ID.Value && e.Confined != nil }) {
		return TestPolicy{}, errUndeclared
	}
	return tester.TestPolicy(r.frameFor(step))
}

// frameFor returns a frame that sees what a step's recipe does, before or after the step's turn.
func (r *run) frameFor(step *planned) *Frame {
	id := step.ID.Value
	f := r.frameOf(id[:max(strings.LastIndex(id, "."), 0)])
	f.step = step
	return f
}

// testers returns the steps that may run tests in this run.
func (r *run) testers() (testers []*planned) {
	for _, s := range r.steps {
		if s.isTester() && !slices.ContainsFunc(r.steps[:s.index+1], func(around *planned) bool { return around.last >= s.index && r.isOff(around) }) {
			testers = append(testers, s)
		}
	}
	return testers
}

// isOff reports whether a step's "if" is false whatever the steps before it do.
func (r *run) isOff(step *planned) bool {
	f := r.frameFor(step)
	wanted, err := f.holds(step.If)
	return !wanted && err == nil && !f.undecided(schema.Expr(step.If))
}

// checkTestPolicies refuses inputs that make no command, before anything is sent.
func (r *run) checkTestPolicies() error {
	for _, step := range r.testers() {
		if _, err := r.testPolicy(step); err != nil {
			return &stepError{step.ID.Value, err}
		}
	}
	return nil
}

// fillTestCommands shows each test command as this run's inputs make it, in place of its template.
func (r *run) fillTestCommands(effects []Effect) {
	for _, step := range r.testers() {
		policy, err := r.testPolicy(step)
		for i, effect := range effects {
			if err == nil && effect.Step == step.ID.Value && effect.Confined != nil {
				confined := *effect.Confined
				confined.Narrow = policy.Narrow
				effects[i].Argv, effects[i].Confined = policy.Argv, &confined
			}
		}
	}
}

// checkConfinement ends a run that could not run its tests, before it has paid for a review.
// It is no part of Prepare, since it starts the policy's prefix, which takes trust.
func (r *run) checkConfinement(ctx context.Context) error {
	if len(r.stepsToRun())+len(r.toRetest()) == 0 {
		return nil
	}
	for _, step := range r.testers() {
		if !r.hasProver(step) && len(r.toRetest()) == 0 {
			continue
		}
		policy, err := r.testPolicy(step)
		if err == nil {
			err = r.backend.canConfine(ctx, r.frameFor(step), policy)
		}
		if err != nil {
			return &stepError{step.ID.Value, err}
		}
	}
	return nil
}

func (r *run) hasProver(step *planned) bool {
	tester, ok := step.step.(Tester)
	return ok && slices.ContainsFunc(tester.Provers(), func(name schema.Name) bool {
		return slices.ContainsFunc(r.members(r.frameFor(step).in.roleName(name.Value)), func(role string) bool {
			_, seated := r.seats[role]
			return seated
		})
	})
}

// canConfine also copies files that can change, so that the user may go on working during the review.
func (live) canConfine(ctx context.Context, f *Frame, policy TestPolicy) error {
	r := f.run
	// The copy comes before any refusal, since it records the files that a resumed run must still have.
	// That run may have no test left to run, and then a change does no harm.
	if r.subjectCanChange() {
		if _, err := r.benchFor(ctx, policy); !errors.Is(err, errFilesChanged) {
			return cmp.Or(policy.FindPrograms(), err)
		}
	}
	return cmp.Or(policy.FindPrograms(), confine.Check(ctx, policy.Confine, r.project))
}

func (live) test(ctx context.Context, f *Frame, t testRun) (TestVerdict, error) {
	input, err := json.Marshal(t)
	if err != nil {
		return TestVerdict{}, err
	}
	// The key takes no address of its own, so that the step's calls keep theirs when a failed one is made again.
	return do(ctx, f.run, "test/"+f.address+"#"+digest(string(input), f.run.written), func(ctx context.Context) (TestVerdict, error) {
		bench, err := f.run.benchFor(ctx, t.Policy)
		switch {
		case err != nil:
			return TestVerdict{}, err
		case t.Purpose == baseline:
			return bench.Baseline(ctx)
		case t.Purpose == retest:
			return bench.Recheck(ctx, t.Attempt.Tests, t.Failing, t.Missing)
		}
		return bench.Try(ctx, t.Attempt)
	})
}

// benchFor keeps one bench for each policy and state of the files, since a bench holds a warm build cache.
func (r *run) benchFor(ctx context.Context, policy TestPolicy) (*proof.Bench, error) {
	if r.result.Workspace != nil && r.session.NoCommands != nil { // the bench would be a copy of that folder
		return nil, r.session.NoCommands
	}
	encoded, err := json.Marshal(policy)
	key := digest(string(encoded), r.written, strconv.Itoa(r.changes))
	if bench := r.benches[key]; bench != nil || err != nil {
		return bench, err
	}
	source := proof.Source{Dir: r.Dir, Revision: r.Subject.Head, Project: r.project, Hide: r.screen.Text}
	if r.result.Workspace != nil {
		source.Revision = git.Working
	} else if err := r.checkReviewedFiles(ctx); err != nil {
		return nil, err
	}
	bench, err := proof.Open(ctx, source, policy)
	if err == nil {
		r.benches[key] = bench
	}
	return bench, err
}

func (r *run) closeBenches() {
	for _, bench := range r.benches {
		if err := bench.Close(); err != nil {
			r.Log.Warn("the tests' checkout was not removed", "error", err)
		}
	}
}

func (sandbox) canConfine(context.Context, *Frame, TestPolicy) error { return nil }

func (sandbox) test(_ context.Context, _ *Frame, t testRun) (TestVerdict, error) {
	switch t.Purpose {
	case baseline:
		return TestVerdict{Outcome: proof.Passes}, nil
	case attempt:
		return TestVerdict{Outcome: proof.NotRun, Reason: "no test is run here, and the script gives no outcome"}, nil
	default:
		return TestVerdict{}, nil
	}
}

// nextVerdict looks at the script's next verdict for a step, and leaves it there.
func (scripted) nextVerdict(f *Frame) (verdict TestVerdict, found bool) {
	peek := f.run.Script.Result
	if script, counts := f.run.Script.(interface {
		Peek(string, string, int, any) error
	}); counts {
		peek = script.Peek
	}
	err := peek(f.Step(), "", f.run.asked[[2]string{f.Step(), ""}], &verdict)
	return verdict, !errors.Is(err, ErrNoReply)
}

func (s scripted) canConfine(ctx context.Context, f *Frame, policy TestPolicy) error {
	if _, found := s.nextVerdict(f); found {
		return nil
	}
	return s.backend.canConfine(ctx, f, policy)
}

func (s scripted) test(ctx context.Context, f *Frame, t testRun) (verdict TestVerdict, err error) {
	switch next, found := s.nextVerdict(f); {
	case !found:
		return s.backend.test(ctx, f, t)
	case t.Purpose == baseline && next.Outcome != proof.BaselineFails:
		return TestVerdict{Outcome: proof.Passes}, nil
	}
	err = s.result(f, "", &verdict)
	verdict.Command = t.Policy.Argv
	return verdict, err
}
