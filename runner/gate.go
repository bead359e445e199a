package runner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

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
		if compiled := p.exprs[schema.Expr(cond)]; !p.raises && compiled != nil && p.readsFindings(compiled) {
			idle = append(idle, cond)
		}
	}
	return idle
}

// readsFindings reports whether an expression reads findings, itself or through an output or a named value.
func (p *Plan) readsFindings(compiled *lang.Expr) bool {
	return slices.ContainsFunc(compiled.Uses(), func(use lang.Use) bool {
		root, _ := rootOf(use)
		upTo := func(n int) string { return strings.Join(use.Path[:min(n, len(use.Path))], ".") }
		return root == "findings" || root == "dropped" || root == "steps" && p.followsFindings(use) ||
			p.fromFindings[upTo(2)] || p.fromFindings[upTo(3)] || p.fromFindings[upTo(4)]
	})
}

// gateWarnings says, before anything is sent, which rules cannot judge the review.
func (r *run) gateWarnings() []string {
	var warnings []string
	idle := r.idleRules()
	for _, s := range r.steps {
		if s.used != nil {
			idle = append(idle, s.used.plan.idleRules()...)
		}
	}
	for _, cond := range idle {
		warnings = append(warnings, fmt.Sprintf("the gate rule at %s %s", cond.Pos, seesNoFindings))
	}
	if r.FailOn != "" && !r.raises {
		warnings = append(warnings, "--fail-on "+seesNoFindings)
	}
	return warnings
}

// gate enters the verdicts of the run's own recipe. It fails closed: the error makes the run incomplete.
func (r *run) gate(end Ending) error {
	for _, verdict := range end.verdicts {
		r.addVerdict(verdict)
	}
	if r.FailOn != "" {
		r.addVerdict(r.failOnVerdict())
	}
	if r.shown.verdictLacked && end.undecided != "" && r.result.Outcome != schema.Failed {
		return fmt.Errorf("the gate cannot pass: %s needs the answer of a step whose roles no provider suits; `prr doctor` shows what they need", end.undecided)
	}
	if end.undecided != "" && r.result.Outcome != schema.Failed && (!r.nothingToReview() || len(r.result.Findings) > 0) {
		return fmt.Errorf("the gate cannot pass: earlier findings still stand, and %s cannot be decided without steps that did not run; "+
			"fix or waive the findings, or review without the previous result", end.undecided)
	}
	if r.gated() {
		return r.checkWhole()
	}
	return nil
}

// decide adds the outputs and the gate of the frame's recipe to how its steps ended. It is the one place where
// a rule is evaluated, for the run's recipe and for a used one, whether or not their steps have run.
func (f *Frame) decide(end Ending) (Ending, error) {
	end.Outputs = map[string]any{}
	f.vars()["outputs"] = end.Outputs
	lacks := func(use lang.Use) bool { return end.lacksOutput(use.Path) || f.lacksValue(use) }
	for _, output := range f.recipe().Outputs {
		name := output.Name.Value
		value, known, err := f.evalPartly(output.Value, lacks)
		f.run.markUnanswered(f.useStep(), "outputs."+name, f.needsAnswer(output.Value, lacks))
		if !known {
			end.unknown = append(end.unknown, name)
		}
		if !known && !f.isUnrun() {
			value, err = f.eval(output.Value) // for the report, which takes a skipped step as empty
		}
		if err != nil && (!f.isUnrun() || f.plan().gateReads(name)) {
			return end, err
		}
		if known || !f.isUnrun() {
			end.Outputs[name] = value
		}
	}
	for _, rule := range f.recipe().Gate {
		verdict, cond := schema.Verdict{Level: "fail"}, rule.FailIf
		if cond.Source == "" {
			verdict.Level, cond = "warn", rule.WarnIf
		}
		value, known, err := f.evalPartly(schema.Expr(cond), lacks)
		if verdict.Level == "fail" && value == false && f.needsAnswer(schema.Expr(cond), lacks) {
			known, f.run.shown.verdictLacked = false, true
		}
		verdict.Condition, verdict.Triggered = f.run.screen.Text(cond.Source), value == true
		if verdict.Triggered && slices.ContainsFunc(f.run.readsOfTexts(rule.Message), lacks) {
			verdict.Message = "This holds: " + verdict.Condition
		} else if verdict.Triggered {
			verdict.Message, err = f.Render(rule.Message)
		}
		switch {
		case err != nil:
			return end, fmt.Errorf("a gate rule could not be evaluated: %w", err)
		case known:
			end.verdicts = append(end.verdicts, verdict)
		case verdict.Level == "fail":
			end.undecided = "the rule " + cond.Source
		}
	}
	for _, s := range f.plan().steps {
		unanswered := f.run.shown.unanswered[stepMember{f.in.stepID(s.ID.Value), stopVerdict}]
		if s.mayFail && !s.adopted && (unanswered || f.isUnrun() && !f.opensAgain(s.ID.Value)) {
			end.undecided = "the stop in step " + s.ID.Value
			f.run.shown.verdictLacked = f.run.shown.verdictLacked || unanswered
		}
	}
	return end, nil
}

// gateReads reports whether a rule's condition reads an output, itself or through another.
func (p *Plan) gateReads(output string) bool {
	return slices.ContainsFunc(p.recipe.Gate, func(rule schema.Rule) bool {
		return p.reads(schema.Expr(cmp.Or(rule.FailIf, rule.WarnIf)), func(use lang.Use) bool {
			root, member := rootOf(use)
			return root == "outputs" && (member == "" || member == output)
		})
	})
}

func (r *run) addVerdict(verdict schema.Verdict) {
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

// reads reports whether an expression has a use that matches, itself or through an output.
func (p *Plan) reads(source schema.Expr, match func(lang.Use) bool) bool {
	return p.readsThrough(p.recipe.Outputs, source, match)
}

func (p *Plan) readsThrough(outputs []schema.Output, source schema.Expr, match func(lang.Use) bool) bool {
	compiled := p.exprs[source]
	return compiled != nil && slices.ContainsFunc(compiled.Uses(), func(use lang.Use) bool {
		root, member := rootOf(use)
		for i, o := range outputs { // each sees only those before it
			if root == "outputs" && (member == "" || o.Name.Value == member) && p.readsThrough(outputs[:i], o.Value, match) {
				return true
			}
		}
		return match(use)
	})
}
