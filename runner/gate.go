package runner

import (
	"fmt"
	"slices"

	"example.com/prr/internal/plaintext"
	"example.com/prr/schema"
)

// gated reports whether the run's exit code is a verdict on the subject.
func (r *run) gated() bool {
	return r.FailOn != "" || slices.ContainsFunc(r.recipe.Gate, func(rule schema.Rule) bool { return rule.FailIf.Source != "" })
}

// gate applies every rule. It fails closed: the error makes the run incomplete.
func (f *Frame) gate() error {
	r := f.run
	for _, rule := range r.recipe.Gate {
		verdict, cond := schema.Verdict{Level: "fail"}, rule.FailIf
		if cond.Source == "" {
			verdict.Level, cond = "warn", rule.WarnIf
		}
		if r.nothingToReview() && r.undecided(schema.Expr(cond)) {
			continue
		}
		var err error
		if verdict.Triggered, err = f.Bool(cond); verdict.Triggered {
			verdict.Message, err = f.Render(rule.Message)
		}
		if err != nil {
			return fmt.Errorf("a gate rule could not be evaluated: %w", err)
		}
		verdict.Condition = cond.Source
		r.decide(verdict)
	}
	if r.FailOn != "" {
		r.decide(r.failOnVerdict())
	}
	if r.gated() {
		return r.checkWhole()
	}
	return nil
}

func (r *run) decide(verdict schema.Verdict) {
	r.result.Gate = append(r.result.Gate, verdict)
	if verdict.Triggered && verdict.Level == "fail" {
		r.result.Outcome = schema.Failed
	}
}

func (r *run) failOnVerdict() schema.Verdict {
	verdict := schema.Verdict{Level: "fail", Condition: "--fail-on " + string(r.FailOn)}
	count := 0
	for _, finding := range r.result.Findings {
		if finding.Rank >= r.FailOn.Rank() {
			count++
		}
	}
	if count > 0 {
		verdict.Triggered, verdict.Message = true, fmt.Sprintf("%s of %s severity or worse.", plaintext.Count(count, "finding"), r.FailOn)
	}
	return verdict
}

// checkWhole refuses to give a verdict on a review with a hole in it.
func (r *run) checkWhole() error {
	if r.blind {
		return r.setback("the gate cannot pass: a role was lost in a step that states no quorum", "resume the run to try it again")
	}
	gaps := slices.DeleteFunc(slices.Clone(r.result.Coverage.Skipped), func(s schema.Skip) bool { return !s.Gap })
	if len(gaps) > 0 {
		return fmt.Errorf("the gate cannot pass: %s went unreviewed, such as %s (%s); subject.exclude names files that need no review",
			plaintext.Count(len(gaps), "file"), gaps[0].Path, gaps[0].Reason)
	}
	return nil
}
