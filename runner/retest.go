package runner

import (
	"context"
	"slices"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/review/memory"
	"example.com/prr/internal/review/proof"
	"example.com/prr/schema"
)

const stillFails = "its test still fails"

// toRetest returns the earlier findings that have a test: those that are open, and those that were
// fixed, since a fix can be undone. It returns none if the recipe has no command to run them with.
func (r *run) toRetest() (found []memory.Carried) {
	if r.recalled == nil || len(r.testers()) == 0 {
		return nil
	}
	for _, c := range r.recalled.Findings {
		waived := slices.ContainsFunc(r.newWaivers(), func(w schema.Waiver) bool { return w.Finding == c.ID })
		if c.Reproduction != nil && len(c.Reproduction.Tests) > 0 && (!c.History.Closed() && !waived || c.History == schema.HistoryFixed) {
			found = append(found, c)
		}
	}
	return found
}

// retest runs the stored tests with today's command. One that passes closes its finding, one that
// fails keeps it open whatever a model says, and one that cannot be run leaves it to the recheck.
func (f *Frame) retest(ctx context.Context) error {
	r, stored := f.run, f.run.toRetest()
	if len(stored) > 0 {
		f.Say("Running the stored test of " + plaintext.Count(len(stored), "earlier finding") + ".")
	}
	for _, c := range stored {
		verdict, err := f.runStored(ctx, *c.Reproduction)
		if err != nil {
			return &stepError{f.Step(), err}
		}
		switch verdict.Outcome {
		case "": // a preview runs nothing
		case proof.Fixed:
			// A patch may not be applied to the files, and then they say nothing of it.
			if s := r.Subject; s.Kind == schema.SubjectDiff && s.Base+s.Head == "" {
				continue
			}
			r.retested[c.ID] = verdict.Outcome
			f.state.view.Decide(c.ID, schema.HistoryFixed, "its test now passes")
		case proof.StillFails:
			why, again := stillFails, *c.Reproduction
			if c.History == schema.HistoryFixed {
				why = "it was fixed, and its test fails again"
			}
			again.Command, again.Output, r.retested[c.ID] = verdict.Command, verdict.Output, verdict.Outcome
			f.state.view.Decide(c.ID, schema.HistoryCarried, why)
			f.Prove(c.Finding(), schema.Reproduced, again)
		default:
			if !c.History.Closed() {
				f.Warn("the test of %q settles nothing, since it could not be run: %s", c.Title, verdict.Reason)
				f.state.view.Decide(c.ID, schema.HistoryCarried, "its test could not be run, and nothing has shown it to be fixed")
			}
		}
	}
	return nil
}

// runStored tries each step's command until one settles it, since a recipe may have one for each language.
func (f *Frame) runStored(ctx context.Context, stored schema.Reproduction) (verdict TestVerdict, err error) {
	for _, step := range f.run.testers() {
		verdict, err = f.test(ctx, step, testRun{Purpose: retest, Attempt: attemptOf(stored.Tests, nil), Failing: stored.Failing})
		if err != nil || verdict.Outcome == proof.Fixed || verdict.Outcome == proof.StillFails {
			break
		}
	}
	return verdict, err
}

// Untried returns the findings of a previous review that stand, and that nobody has tried to reproduce.
// No step takes them, and a review that was cut short would otherwise leave them without proof for good.
func (f *Frame) Untried() []schema.Finding {
	return slices.DeleteFunc(slices.Clone(f.run.findings), func(finding schema.Finding) bool {
		return !f.run.isCarriedFor(f.in, finding) || finding.Status.Dropped() || finding.Proof != schema.NoProof
	})
}

// toAsk returns the findings of toRecheck that no test has settled. One whose test fails is
// among them only if someone's reply is owed an answer.
func (r *run) toAsk() []memory.Carried {
	return slices.DeleteFunc(r.toRecheck(), func(c memory.Carried) bool {
		replies, _ := r.newReplies(c.ID)
		return r.retested[c.ID] == proof.Fixed || r.retested[c.ID] == proof.StillFails && len(replies) == 0
	})
}

// heedTest overrules a recheck that would close a finding whose test fails.
func (r *run) heedTest(id string, history schema.History, why string) (schema.History, string) {
	switch {
	case r.retested[id] != proof.StillFails || history == "":
		return history, why
	case history.Closed():
		return schema.HistoryCarried, stillFails + ", so only a fix or a waiver closes it"
	}
	return history, stillFails + "; " + why
}
