package proof

import (
	"context"
	"slices"
)

// Recheck runs a stored proof's tests at this revision, with no fix. failed and missing are from the verdict that proved it.
func (b *Bench) Recheck(ctx context.Context, tests []Test, failed, missing []string) (Verdict, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	written, refusal := b.testFiles(tests, true)
	if refusal != nil {
		return Verdict{Outcome: Unknown, Reason: refusal.Error()}, nil //nolint:nilerr // the stored test's fault, not ours
	}
	if len(failed) == 0 {
		return Verdict{Outcome: Unknown, Reason: "the proof names no test that failed"}, nil
	}
	// The suite may well fail now, with these very tests in it.
	if _, err := b.checkBaseline(ctx); err != nil {
		return Verdict{}, err
	}
	// Results go by name, so no other test may answer for these.
	others := b.baseline
	if len(others.reported(failed)) > 0 {
		var err error
		if others, err = b.run(ctx, b.policy.Argv, removal(written)); err != nil {
			return Verdict{}, err
		}
		if shared := others.reported(failed); len(shared) > 0 {
			return others.verdict(Unknown, "a test in another file is now named "+list(shared)+" too"), nil
		}
	}
	var first Verdict
	for round := range b.policy.Repeats {
		r, err := b.run(ctx, b.policy.narrowed(tests), written)
		if err != nil {
			return Verdict{}, err
		}
		if round == 0 && len(r.missing(written, everyName)) > 0 { // the command may run other tests, whose complaints do not count
			without, err := b.run(ctx, r.argv, removal(written))
			if err != nil {
				return Verdict{}, err
			}
			missing = slices.Concat(missing, r.missing(written, func(name string) bool { return r.complaints(name) <= without.complaints(name) }))
		}
		switch verdict := r.recheck(written, failed, missing); {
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

func (r *run) recheck(tests files, names, missingAtFirst []string) Verdict {
	failed := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return r.failed[name] == 0 })
	switch gone := r.missing(tests, func(name string) bool { return !slices.Contains(missingAtFirst, name) }); {
	case r.Stopped != "":
		return r.verdict(Unknown, "the test did not finish")
	case len(r.notPassed(names)) == 0:
		return r.verdict(Fixed, list(names)+" passed")
	case len(failed) == 0 || r.Passed():
		return r.verdict(Unknown, "the test no longer builds, loads or runs")
	case len(gone) > 0:
		return r.verdict(Unknown, "the test uses "+list(gone)+", which does not exist")
	}
	verdict := r.verdict(StillFails, list(failed)+" failed again")
	verdict.Failed = failed
	return verdict
}
