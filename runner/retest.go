package runner

import (
	"context"
	"slices"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/review/ledger"
	"example.com/prr/internal/review/memory"
	"example.com/prr/internal/review/proof"
	"example.com/prr/schema"
)

const stillFails = "its test still fails"

// withTests returns the earlier findings that have a test: those that are open, and those that were fixed, since a fix can be undone.
func (s *setup) withTests() (found []memory.Carried) {
	if s.recalled == nil {
		return nil
	}
	isKept := func(test schema.Reproduction) bool { return len(test.Tests) > 0 }
	for _, c := range s.recalled.Findings {
		hasTest := c.Reproduction != nil && (isKept(*c.Reproduction) || slices.ContainsFunc(c.OtherTests, isKept))
		if hasTest && (!c.History.Closed() && !s.hasNewWaiver(c.ID) || c.History == schema.HistoryFixed) {
			found = append(found, c)
		}
	}
	return found
}

// toRetest returns the findings of withTests, or none if the recipe has no command to run them with.
func (r *run) toRetest() []memory.Carried {
	if found := r.withTests(); len(found) > 0 && len(r.testers()) > 0 {
		return found
	}
	return nil
}

// retestsWithRoles reports whether the seats may decide if stored tests are run.
func (s *setup) retestsWithRoles() bool {
	return len(s.withTests()) > 0 && slices.ContainsFunc(s.steps, func(around *planned) bool {
		return around.seesRoles && slices.ContainsFunc(s.steps[around.index:around.last+1], (*planned).isTester)
	})
}

// retest runs the stored tests with today's command. One that passes closes its finding, one that
// fails keeps it open whatever a model says, and one that cannot be run leaves it to the recheck.
func (f *Frame) retest(ctx context.Context) error {
	r, stored := f.run, f.run.toRetest()
	if len(stored) > 0 {
		f.Say("Running the stored test of " + plaintext.Count(len(stored), "earlier finding") + ".")
	}
	for _, c := range r.recalled.Findings {
		if c.ProofState == schema.Reproduced && r.isOpen(c.ID) && !slices.ContainsFunc(stored, func(s memory.Carried) bool { return s.ID == c.ID }) {
			why := "it was not kept"
			if len(r.testers()) == 0 {
				why = "this run has no reproduce step"
			}
			f.Warn("the test of %q was not run, since %s", c.Title, why)
		}
	}
	for _, c := range stored {
		verdict, again, err := f.runAllStored(ctx, c)
		if err != nil {
			return &stepError{f.Step(), err}
		}
		switch verdict.Outcome {
		case "": // a preview runs nothing
		case proof.Fixed:
			r.retested[c.ID] = verdict.Outcome
			f.state.view.Decide(c.ID, schema.HistoryFixed, "its test now passes")
		case proof.StillFails:
			why := stillFails
			if c.History == schema.HistoryFixed {
				why = "it was fixed, and its test fails again"
			}
			again.Command, again.Output, r.retested[c.ID] = verdict.Command, verdict.Output, verdict.Outcome
			delete(r.closing, c.ID)
			f.state.view.Decide(c.ID, schema.HistoryCarried, why)
			f.Prove(c.Finding(), schema.Reproduced, again)
		default:
			f.Warn("the test of %q settles nothing, since it could not be run: %s", c.Title, verdict.Reason)
			if r.isOpen(c.ID) {
				f.state.view.Decide(c.ID, schema.HistoryCarried, "its test could not be run, and nothing has shown it to be fixed")
			}
		}
	}
	return nil
}

// isOpen reports whether a carried finding is open after what this run has decided so far.
func (r *run) isOpen(id string) bool {
	return slices.ContainsFunc(r.ledger.Findings(), func(f schema.Finding) bool { return f.ID == id && !f.History.Closed() })
}

// countProofs makes the counts in a Tester's result agree with its findings, once the carried ones are among them.
func countProofs(result map[string]any, findings []any) {
	for _, state := range []string{string(schema.Reproduced), string(schema.Unreproduced)} {
		if _, counted := result[state]; counted {
			result[state] = len(slices.DeleteFunc(slices.Clone(findings), func(item any) bool {
				finding, _ := item.(map[string]any)
				return finding["proof"] != state
			}))
		}
	}
}

// otherTests returns the tests of a group's members, now and in earlier reviews, but for the one that the group shows.
func (r *run) otherTests(group schema.Finding, shown *schema.Reproduction, unmerged map[string]*schema.Finding) (others []schema.Reproduction) {
	var all []schema.Reproduction
	for _, id := range ledger.Members(group) {
		if c := r.carried(id); c != nil && c.ProofState == schema.Reproduced && c.Reproduction != nil {
			all = append(append(all, *c.Reproduction), c.OtherTests...)
		}
		if member := unmerged[id]; member != nil && member.Proof == schema.Reproduced {
			all = append(all, member.Reproduction)
		}
	}
	for _, test := range all {
		same := func(other schema.Reproduction) bool {
			return slices.Equal(other.Tests, test.Tests) && (len(test.Tests) > 0 || slices.Equal(other.Failing, test.Failing))
		}
		if shown != nil && !same(*shown) && !slices.ContainsFunc(others, same) {
			others = append(others, schema.Reproduction{Tests: test.Tests, Fix: test.Fix, Failing: test.Failing, Missing: test.Missing})
		}
	}
	return others
}

// runAllStored runs a finding's test and those of the findings that were merged into it. It is fixed only
// if all of them pass. failed is the first that still fails, if any does.
func (f *Frame) runAllStored(ctx context.Context, c memory.Carried) (worst TestVerdict, failed schema.Reproduction, err error) {
	for i, test := range append([]schema.Reproduction{*c.Reproduction}, c.OtherTests...) {
		verdict := TestVerdict{Outcome: proof.Refused, Reason: "the test of one of the findings that were merged was not kept"}
		if len(test.Tests) > 0 {
			verdict, err = f.runStored(ctx, test)
		}
		if err != nil || verdict.Outcome == proof.StillFails {
			return verdict, test, err
		}
		if i == 0 || worst.Outcome == proof.Fixed {
			worst = verdict
		}
	}
	return worst, failed, nil
}

// runStored tries each step's command until one settles it, since a recipe may have one for each language.
func (f *Frame) runStored(ctx context.Context, stored schema.Reproduction) (verdict TestVerdict, err error) {
	for _, step := range f.run.testers() {
		next, err := f.test(ctx, step, testRun{Purpose: retest, Attempt: attemptOf(stored.Tests, nil), Failing: stored.Failing, Missing: stored.Missing})
		if err != nil || next.Outcome == proof.Fixed || next.Outcome == proof.StillFails {
			return next, err
		}
		if len(verdict.Command) == 0 { // a step that ran the test knows more than one that refused its path
			verdict = next
		}
	}
	return verdict, nil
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
	closed := map[string]bool{} // in this run, as when a linter's file has left the change
	for _, f := range r.ledger.Findings() {
		closed[f.ID] = f.History.Closed()
	}
	return slices.DeleteFunc(r.toRecheck(), func(c memory.Carried) bool {
		replies, _ := r.newReplies(c.ID)
		return closed[c.ID] || r.retested[c.ID] == proof.Fixed || r.retested[c.ID] == proof.StillFails && len(replies) == 0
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
