package runner

import (
	"cmp"
	"fmt"
	"maps"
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
		return root == "findings" || root == "dropped" || root == "steps" && strings.HasSuffix(upTo(3), ".findings") ||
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

// gate applies every rule. It fails closed: the error makes the run incomplete.
func (f *Frame) gate() error {
	r := f.run
	for _, rule := range r.recipe.Gate {
		verdict, cond := schema.Verdict{Level: "fail"}, rule.FailIf
		if cond.Source == "" {
			verdict.Level, cond = "warn", rule.WarnIf
		}
		var err error
		if !r.noReviewers() || !slices.ContainsFunc(r.exprs[schema.Expr(cond)].Uses(), readsRun) {
			verdict.Triggered, err = f.Bool(cond)
		} else {
			var value any
			value, err = f.withoutSteps(schema.Expr(cond))
			// An unknown fail-if was false in the last review, or this would be a full one. A warn-if may have held.
			if verdict.Triggered = value == true; err == nil && !verdict.Triggered && (r.nothingToReview() || value == nil && verdict.Level == "warn") {
				continue
			}
		}
		if verdict.Triggered {
			verdict.Message, err = f.message(rule.Message, cond)
		}
		if err != nil {
			return fmt.Errorf("a gate rule could not be evaluated: %w", err)
		}
		verdict.Condition = cond.Source
		r.addVerdict(verdict)
	}
	if r.FailOn != "" {
		r.addVerdict(r.failOnVerdict())
	}
	if r.gated() {
		return r.checkWhole()
	}
	return nil
}

func readsRun(use lang.Use) bool {
	root, _ := rootOf(use)
	return root != "inputs" && root != "subject"
}

// message renders a rule's message. Where that would speak of steps that did not run, it gives the condition.
func (f *Frame) message(text schema.Text, cond schema.Cond) (string, error) {
	if compiled := f.run.templates[text]; f.run.noReviewers() && compiled != nil && slices.ContainsFunc(compiled.Uses(), f.lacksValue) {
		return f.run.screen.Text("This holds: " + cond.Source), nil
	}
	return f.Render(text)
}

// withoutSteps evaluates an expression in a run that asked no reviewer, and so has only carried findings.
// It gives nil where the value is unknown.
func (f *Frame) withoutSteps(expr schema.Expr) (any, error) {
	value, err := lang.EvalPartly(expr.Source, f.run.scope, f.env(), f.lacksValue)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", expr.Pos, err)
	}
	return value, nil
}

// lacksValue reports whether, in a run that asked no reviewer, a value depends on a role or on a step that did not run.
func (f *Frame) lacksValue(use lang.Use) bool {
	outputs, _ := f.locals["outputs"].(map[string]any)
	root, member := rootOf(use)
	known := f.run.recalled != nil && f.run.outlives(use) && (!f.run.nothingToReview() || !f.run.needsNoModel(member))
	return root == "steps" && !known && !f.isUsedFailure(use) || root == "roles" || root == "outputs" && outputs[member] == nil ||
		root == "dropped" && !f.run.nothingToReview()
}

// withoutUnknown returns the outputs that have a value.
func withoutUnknown(outputs map[string]any) map[string]any {
	known := maps.Clone(outputs)
	maps.DeleteFunc(known, func(_ string, value any) bool { return value == nil })
	return known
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
