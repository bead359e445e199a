package proof

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
)

// maxFailures bounds the names that a verdict holds.
const maxFailures = 100

// Try judges an attempt. Whatever is wrong with the attempt is in the verdict, and is no error.
func (b *Bench) Try(ctx context.Context, a Attempt) (Verdict, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if verdict, err := b.checkBaseline(ctx); err != nil || verdict.Outcome != Passes {
		return verdict, err
	}
	t, refusal := b.newTrial(a)
	if refusal != nil {
		return Verdict{Outcome: Refused, Reason: refusal.Error()}, nil //nolint:nilerr // the attempt's fault, not ours
	}
	// The two kinds of run alternate, so that the passing of time cannot look like a fix.
	for round := range b.policy.Repeats {
		for _, check := range []func(context.Context, int) (*Verdict, error){t.withoutFix, t.withFix} {
			if rejection, err := check(ctx, round); err != nil {
				return Verdict{}, err
			} else if rejection != nil {
				return *rejection, nil
			}
		}
	}
	verdict := t.failing.verdict(Proved, fmt.Sprintf("%s failed %d times without the fix, and passed %[2]d times with it", list(t.failed), b.policy.Repeats))
	verdict.Failed = t.failed
	return verdict, nil
}

// trial is one attempt being judged. Its checks return nil if they find nothing against it.
type trial struct {
	*Bench
	argv                  []string
	tests, unfixed, fixed files
	// failing is the first run without the fix, and failed names the new tests that failed in it.
	failing *run
	failed  []string
}

func (b *Bench) newTrial(a Attempt) (t *trial, err error) {
	t = &trial{Bench: b, argv: b.policy.narrowed(a.Tests)}
	if t.tests, err = b.testFiles(a.Tests, false); err != nil {
		return nil, err
	}
	t.unfixed, t.fixed, err = b.fixedFiles(a.Fix)
	return t, err
}

func reject(r *run, outcome Outcome, reason string, args ...any) *Verdict {
	return new(r.verdict(outcome, fmt.Sprintf(reason, args...)))
}

func (t *trial) withoutFix(ctx context.Context, round int) (*Verdict, error) {
	r, err := t.run(ctx, t.argv, t.tests)
	if err != nil {
		return nil, err
	}
	failed := t.newFailures(r)
	if round > 0 {
		if r.ExitCode == 0 || !slices.Equal(failed, t.failed) {
			return reject(r, Flaky, "without the fix, %s failed once but the next run differed; make the failure certain", list(t.failed)), nil
		}
		return nil, nil
	}
	t.failing, t.failed = r, failed
	before, after := t.unfixed.identifiers(), t.fixed.identifiers()
	switch added := r.missing(t.tests, func(name string) bool { return after[name] && !before[name] }); {
	case r.Passed():
		return reject(r, NoFailure, "the command passes without the fix, so the tests show no bug or were not run"), nil
	case r.Stopped != "":
		return reject(r, NotRun, "the tests did not finish without the fix"), nil
	case added != "":
		return reject(r, NotRun, "the tests fail because they use %s, which only the fix adds; show the bug with what exists", added), nil
	case len(failed) == 0:
		return reject(r, NotRun, "the command fails, but names no new test as failed: the tests must build and load without the fix, "+
			"have names that no other test has, and not end the process%s", t.quietRunnerHint()), nil
	case len(failed) > maxFailures:
		return reject(r, Refused, "more than %d tests fail; give the few that show the bug", maxFailures), nil
	}
	return nil, nil
}

// newFailures leaves out a result for a whole file, which is how some runners say that it did not load.
func (t *trial) newFailures(r *run) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.failed)), func(name string) bool {
		for file := range t.tests {
			if strings.HasSuffix(name, path.Base(file)) {
				return true
			}
		}
		return t.baseline.passes[name] > 0 || strings.Contains(name, "unittest.loader.")
	})
}

// withFix runs the whole suite in the last round, to see that nothing else is broken or switched off.
func (t *trial) withFix(ctx context.Context, round int) (*Verdict, error) {
	argv, last := t.argv, round == t.policy.Repeats-1
	if last {
		argv = t.policy.Argv
	}
	r, err := t.run(ctx, argv, t.tests, t.fixed)
	if err != nil {
		return nil, err
	}
	switch absent := r.notPassed(t.failed); {
	case !r.Passed() && round == 0:
		return reject(r, Unfixed, "the command still fails with the fix"), nil
	case !r.Passed() && last && len(t.policy.Narrow) > 0 && !slices.ContainsFunc(t.failed, func(name string) bool { return r.failed[name] > 0 }):
		return reject(r, Unfixed, "the new tests pass with the fix, but the whole suite does not"), nil
	case !r.Passed():
		return reject(r, Flaky, "with the fix, the command passed once and then failed; make the result certain"), nil
	case len(absent) > 0:
		return reject(r, NotRun, "with the fix, `%s` does not name %s as passed; a test that is skipped or not run proves nothing%s",
			strings.Join(argv, " "), list(absent), t.quietRunnerHint()), nil
	}
	if lost := t.lostPasses(r); last && len(lost) > 0 {
		return reject(r, Refused, "the tests or the fix keep %s from running", list(lost)), nil
	}
	return nil, nil
}

// lostPasses names the tests that passed as things were, and not in this run. A name may hold a time or a
// random number, so one that differs from the baseline's only in its digits takes its place.
func (t *trial) lostPasses(r *run) (lost []string) {
	shape := func(name string) string {
		return strings.Join(strings.FieldsFunc(name, func(c rune) bool { return '0' <= c && c <= '9' }), "")
	}
	spare := map[string]int{}
	for name, count := range r.passes {
		spare[shape(name)] += count
	}
	for _, name := range slices.Sorted(maps.Keys(t.baseline.passes)) {
		if spare[shape(name)] -= t.baseline.passes[name]; spare[shape(name)] < 0 {
			lost = append(lost, name)
		}
	}
	return lost
}

func (b *Bench) quietRunnerHint() string {
	if len(b.baseline.passes) > 0 {
		return ""
	}
	return ". The command named no test before these either, so the policy may need to add -v to it"
}

// Recheck runs a stored proof's tests at this revision, with no fix. failed is from the verdict that proved it.
func (b *Bench) Recheck(ctx context.Context, tests []Test, failed []string) (Verdict, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	written, refusal := b.testFiles(tests, true)
	if refusal != nil {
		return Verdict{Outcome: Unknown, Reason: refusal.Error()}, nil //nolint:nilerr // the stored test's fault, not ours
	}
	if len(failed) == 0 {
		return Verdict{Outcome: Unknown, Reason: "the proof names no test that failed"}, nil
	}
	// This only warms the cache. The suite may well fail now, with these very tests in it.
	if _, err := b.checkBaseline(ctx); err != nil {
		return Verdict{}, err
	}
	var first Verdict
	for round := range b.policy.Repeats {
		r, err := b.run(ctx, b.policy.narrowed(tests), written)
		if err != nil {
			return Verdict{}, err
		}
		switch verdict := r.recheck(written, failed); {
		case verdict.Outcome == Unknown:
			return verdict, nil
		case round == 0:
			first = verdict
		case verdict.Outcome != first.Outcome:
			return r.verdict(Unknown, "the test passes on some runs and fails on others"), nil
		}
	}
	return first, nil
}

func (r *run) recheck(tests files, names []string) Verdict {
	failed := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return r.failed[name] == 0 })
	switch gone := r.missing(tests, func(string) bool { return true }); {
	case r.Stopped != "":
		return r.verdict(Unknown, "the test did not finish")
	case len(r.notPassed(names)) == 0:
		return r.verdict(Fixed, list(names)+" passed")
	case len(failed) == 0 || r.Passed():
		return r.verdict(Unknown, "the test no longer builds, loads or runs")
	case gone != "":
		return r.verdict(Unknown, "the test uses "+gone+", which does not exist")
	}
	verdict := r.verdict(StillFails, list(failed)+" failed again")
	verdict.Failed = failed
	return verdict
}

func list(names []string) string {
	const most = 3
	if len(names) > most {
		return strings.Join(names[:most], ", ") + " and " + plaintext.Count(len(names)-most, "other")
	}
	return strings.Join(names, ", ")
}
