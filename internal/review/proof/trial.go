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

const tooManyFailures = "more than %d tests fail or are kept from running; give the few that show the bug"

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
	if len(t.hidden) > 0 {
		// The fix may create tests too, as a new row of a table does.
		alone, err := t.run(ctx, b.policy.Argv, t.fixed)
		if err != nil {
			return Verdict{}, err
		}
		t.hidden = slices.DeleteFunc(t.hidden, alone.hasResult)
	}
	if len(t.failed)+len(t.hidden) > maxFailures {
		return *reject(t.failing, Refused, tooManyFailures, maxFailures), nil
	}
	verdict := t.failing.verdict(Proved, fmt.Sprintf("%s failed %d times without the fix, and passed %[2]d times with it", list(t.failed), b.policy.Repeats))
	verdict.Failed, verdict.Missing = slices.Concat(t.failed, t.hidden), t.failing.missing(t.tests, everyName)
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
	// hidden names the new tests that pass on every run with the fix, and that a panic or the like kept from running without it.
	hidden []string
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
	if r.Stopped != "" {
		return reject(r, NotRun, "the tests did not finish without the fix"), nil
	}
	if round > 0 {
		if r.ExitCode == 0 || !slices.Equal(failed, t.failed) {
			return reject(r, Flaky, "without the fix, %s failed once but the next run differed; make the failure certain", list(t.failed)), nil
		}
		return nil, nil
	}
	t.failing, t.failed = r, failed
	clashes := t.baseline.reported(t.failures(r))
	if r.ExitCode == notFound && len(r.passes)+len(r.failed) == 0 && t.argv[0] != t.policy.Argv[0] {
		// It may be the tests that lack a program, which empty ones do not.
		empty := files{}
		for name := range t.tests {
			empty[name] = ""
		}
		if bare, err := t.run(ctx, t.argv, empty); err != nil {
			return nil, err
		} else if bare.ExitCode == notFound {
			return reject(bare, BaselineFails, "in narrow, %s", t.missingProgram()), nil
		}
	}
	switch added := r.missing(t.tests, adds(t.unfixed, t.fixed), readOfUndefined()); {
	case r.Passed():
		return reject(r, NoFailure, "the command passes without the fix, so the tests show no bug or were not run"), nil
	case len(added) > 0:
		return reject(r, NotRun, "the tests fail because they use %s, which only the fix adds; show the bug with what exists", list(added)), nil
	case len(clashes) > 0:
		return reject(r, Refused, "%s passed before the tests were added, and fails now: give each test and group of tests a name "+
			"that no other has, and disturb no other test", list(clashes)), nil
	case len(failed) == 0:
		return reject(r, NotRun, "the command fails, but names no new test as failed: the tests must build and load without the fix, "+
			"have names that no other test has, and not end the process%s", t.quietRunnerHint(r)), nil
	case len(failed) > maxFailures:
		return reject(r, Refused, tooManyFailures, maxFailures), nil
	}
	return nil, nil
}

// failures leaves out those that the passing suite prints too, as a test of a test helper may.
func (t *trial) failures(r *run) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.failed)), func(name string) bool { return r.failed[name] <= t.baseline.failed[name] })
}

// newFailures leaves out a result for a whole file, which is how some runners say that it did not load.
func (t *trial) newFailures(r *run) []string {
	return slices.DeleteFunc(t.failures(r), func(name string) bool {
		return t.isWholeFile(name) || t.baseline.passes[name] > 0 || strings.Contains(name, "loader._FailedTest")
	})
}

// isWholeFile reports whether a result's name is the path of one of the tests' files, from whatever folder.
func (t *trial) isWholeFile(name string) bool {
	name = path.Join("/", name)
	for file := range t.tests {
		if strings.HasSuffix(name, "/"+file) || strings.HasSuffix("/"+file, name) {
			return true
		}
	}
	return false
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
			strings.Join(argv, " "), list(absent), t.quietRunnerHint(r)), nil
	}
	if round == 0 {
		t.hidden = slices.Sorted(maps.Keys(r.passes))
	}
	t.hidden = slices.DeleteFunc(t.hidden, func(name string) bool {
		return r.passes[name] == 0 || t.failing.hasResult(name) || t.baseline.hasResult(name) || r.failed[name] > 0 || t.isWholeFile(name)
	})
	if !last || len(t.lostPasses(r)) == 0 {
		return nil, nil
	}
	// A name may hold a time or a random value. If so, the untouched suite does not repeat it either.
	again, err := t.run(ctx, argv)
	if err != nil {
		return nil, err
	}
	if again.Passed() {
		for name, count := range t.steady {
			t.steady[name] = min(count, again.passes[name])
		}
	}
	if lost := t.lostPasses(r); len(lost) > 0 {
		return reject(r, Refused, "the tests or the fix keep %s from running", list(lost)), nil
	}
	return nil, nil
}

// lostPasses names the tests that passed as things were, and not in this run.
func (t *trial) lostPasses(r *run) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.steady)), func(name string) bool { return r.passes[name] >= t.steady[name] })
}

func (t *trial) quietRunnerHint(r *run) string {
	switch {
	case len(t.baseline.passes) == 0:
		return ". The command named no test before these either, so the policy may need to add -v to it"
	case len(r.passes)+len(r.failed) == 0 && !slices.Equal(r.argv, t.policy.Argv):
		return ". If the tests did run, the policy may need to add -v to narrow"
	}
	return ""
}

func list(names []string) string {
	const most = 3
	if len(names) > most {
		return strings.Join(names[:most], ", ") + " and " + plaintext.Count(len(names)-most, "other")
	}
	return strings.Join(names, ", ")
}
