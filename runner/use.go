package runner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/prr/internal/review/ledger"
	"example.com/prr/schema"
)

// Ending is how a used recipe ended.
type Ending struct {
	Outputs map[string]any
	// Failed says that its gate or a stop failed it. Reason says why it failed, or else why it stopped.
	Failed bool
	Reason string
}

// Use runs the recipe that Checker.Use has checked, as a part of this run. The Record joins those of its steps.
func (f *Frame) Use(ctx context.Context) (Ending, *Record, error) {
	r := f.run
	inner, err := f.enter(false)
	if err != nil {
		return Ending{}, nil, err
	}
	in, entries, losses, calls := inner.in, r.ledger.Len(), len(r.result.Losses), r.reviewCalls()
	r.invocations = append(r.invocations, in)
	r.showFindings()
	err = inner.Run(ctx, in.plan.recipe.Steps)
	in.past = maps.Clone(r.past)
	if in.lastID = r.ledger.Count(); in.lastID == in.afterID {
		defer r.forgetIdle(in)
	}

	f.state.view.JoinSince(entries)
	record := f.jointRecord(r.result.Losses[losses:])
	var end Ending
	if stop, stopped := errors.AsType[*Stop](err); stopped {
		end.Failed, end.Reason, err = stop.Fail, stop.Message, nil
		if !stop.Fail && r.reviewCalls() == calls { // or its lack of findings would pass for a clean review
			f.Warn("step %s stopped before it asked any model: %s", f.Step(), stop.Message)
		}
	}
	if err == nil {
		err = inner.concludeUse(&end)
	}
	return end, record, err
}

// forgetIdle drops the earlier invocations of a step that raised nothing, so that a long loop does not pile them up.
func (r *run) forgetIdle(latest *invocation) {
	r.invocations = slices.DeleteFunc(r.invocations, func(in *invocation) bool {
		return in != latest && in.step == latest.step && in.lastID == in.afterID
	})
}

// EstimateUse is Estimate for Use.
func (f *Frame) EstimateUse() (Estimate, *Record) {
	inner, _ := f.enter(true) // Use reports the error
	estimate := inner.Estimate(inner.in.plan.recipe.Steps)
	estimate.Stops = false
	mayBeLeftOut := func(role schema.Role) bool { return role.Step == "" && inner.undecided(schema.Expr(role.If)) }
	if slices.ContainsFunc(inner.recipe().Roles, mayBeLeftOut) {
		estimate.Fewest = 0
	}
	return estimate, f.jointRecord(nil)
}

// children returns the steps of the recipe that a step uses.
func (f *Frame) children() []*planned { return f.run.steps[f.step.index+1 : f.step.last+1] }

// jointRecord takes the records that the used recipe's steps have left, less the roles that they lost.
// It is nil if there is nothing to hand on but outputs.
func (f *Frame) jointRecord(losses []schema.Loss) *Record {
	joint := Record{Findings: f.Findings()}
	for _, s := range f.children() {
		if e := f.run.latest[s.ID.Value]; e != nil && e.current() {
			f.state.took = append(f.state.took, e)
		}
	}
	if len(f.state.took)+len(joint.Findings) == 0 {
		return nil
	}
	joint.Structured = len(joint.Findings) > 0
	for _, e := range f.state.took {
		joint.add(e.Record)
		if joint.Subject == nil {
			joint.Subject = e.Subject
		}
	}
	// Prose that a later step has taken is that step's to answer for.
	joint.Prose = slices.ContainsFunc(f.state.took, func(e *stepRecord) bool {
		return e.Prose && !slices.ContainsFunc(f.state.took, func(later *stepRecord) bool { return slices.Contains(later.took, e) })
	})
	joint.Roles = slices.DeleteFunc(joint.Roles, func(role string) bool {
		return slices.ContainsFunc(losses, func(loss schema.Loss) bool { return loss.Role == role })
	})
	return &joint
}

// concludeUse works out the outputs and the gate of a used recipe.
func (f *Frame) concludeUse(end *Ending) error {
	recipe, outputs := f.in.plan.recipe, map[string]any{}
	f.showCarried()
	f.in.vars["outputs"], end.Outputs = outputs, outputs
	for _, output := range recipe.Outputs {
		value, err := f.eval(output.Value)
		if err != nil {
			return err
		}
		outputs[output.Name.Value] = value
	}
	var failures []string
	if end.Failed {
		failures = append(failures, end.Reason)
	}
	for _, rule := range recipe.Gate {
		fails, failErr := f.Bool(rule.FailIf)
		warns, warnErr := f.Bool(rule.WarnIf)
		message, err := "", errors.Join(failErr, warnErr)
		if fails || warns {
			message, err = f.Render(rule.Message)
		}
		switch {
		case err != nil:
			return fmt.Errorf("a gate rule could not be evaluated: %w", err)
		case fails:
			failures = append(failures, strings.TrimSpace(message))
		case warns:
			f.Warn("step %s: %s", f.Step(), strings.TrimSpace(message))
		}
	}
	if len(failures) > 0 {
		end.Failed, end.Reason = true, strings.Join(failures, " ")
	}
	return nil
}

// showFindings shows the run's findings to expressions. A used recipe sees those that it raised, in this review or a previous one.
func (r *run) showFindings() {
	show := func(in *invocation, vars map[string]any, findings []schema.Finding) {
		standing, dropped := ledger.Order(findings)
		vars["findings"], vars["dropped"] = in.value(r.withPasts(standing)), in.value(r.withPasts(dropped))
	}
	show(nil, r.vars, r.findings)
	for _, in := range r.invocations {
		show(in, in.vars, slices.DeleteFunc(slices.Clone(r.findings), func(f schema.Finding) bool {
			return !r.isCarriedFor(in, f) && !slices.ContainsFunc(ledger.Members(f), in.raised)
		}))
	}
}

// isCarriedFor reports whether a finding of a previous review counts for a recipe.
// For a used one it does, unless it is known to come only from the roles and linters of others.
func (r *run) isCarriedFor(in *invocation, finding schema.Finding) bool {
	mayBeOwn := func(author string) bool {
		i := slices.IndexFunc(r.recipe.Roles, func(role schema.Role) bool { return role.Name.Value == author })
		return i < 0 || strings.HasPrefix(r.recipe.Roles[i].Step+".", in.stepID(""))
	}
	othersTool := r.isLinter(finding.Tool) && !strings.HasPrefix(finding.Tool, in.stepID(""))
	ownTool := !othersTool && (finding.Tool != "" || len(finding.RaisedBy) == 0)
	return r.carried(finding.ID) != nil && (in == nil || ownTool || slices.ContainsFunc(finding.RaisedBy, mayBeOwn))
}

// framesOver returns a frame for each recipe whose drop-if applies to a finding: the run's, and the used ones that raised it.
func (r *run) framesOver(finding schema.Finding) []*Frame {
	frames := []*Frame{r.frame()}
	for _, in := range r.invocations {
		if in.raised(finding.ID) {
			frames = append(frames, r.frameIn(in))
		}
	}
	return frames
}
