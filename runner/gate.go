package runner

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/recipe/lang"
	"example.com/prr/schema"
)

func (r *run) gated() bool { return policy.Gated(r.recipe.Gate, r.FailOn) }

const seesNoFindings = `looks at findings, but no step raises any, so nothing that the reviewers say can move it; ` +
	`give a dispatch "reply: findings", or add a judge`

// idleRules returns the gate's conditions that read findings which no step can raise.
func (p *Plan) idleRules() []schema.Cond {
	var idle []schema.Cond
	for _, rule := range p.recipe.Gate {
		cond := cmp.Or(rule.FailIf, rule.WarnIf)
		if compiled := p.exprs[schema.Expr(cond)]; !p.raises && compiled != nil && slices.ContainsFunc(compiled.Uses(), readsFindings) {
			idle = append(idle, cond)
		}
	}
	return idle
}

func readsFindings(use lang.Use) bool {
	root, _ := rootOf(use)
	return root == "findings" || root == "steps" && len(use.Path) > 2 && use.Path[2] == "findings"
}

// gateWarnings says, before anything is sent, which rules cannot judge the review.
func (r *run) gateWarnings() []string {
	var warnings []string
	for _, cond := range r.idleRules() {
		warnings = append(warnings, fmt.Sprintf("the gate rule at %s %s", cond.Pos, seesNoFindings))
	}
	if r.FailOn != "" && !r.raises {
		warnings = append(warnings, "--fail-on "+seesNoFindings)
	}
	return warnings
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
		verdict.Triggered, err = f.Bool(cond)
		if verdict.Triggered {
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
		return r.resumable("the gate cannot pass: a role was lost in a step that states no quorum", "resume the run to try it again")
	}
	gaps := slices.DeleteFunc(slices.Clone(r.result.Coverage.Skipped), func(s schema.Skip) bool { return !s.Gap })
	if len(gaps) > 0 {
		return fmt.Errorf("the gate cannot pass: %s went unreviewed, such as %s (%s); subject.exclude names files that need no review",
			plaintext.Count(len(gaps), "file"), gaps[0].Path, gaps[0].Reason)
	}
	return nil
}
