package runner

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"example.com/prr/internal/recipe/lang"
	"example.com/prr/internal/review/ledger"
	"example.com/prr/schema"
)

// Ending is how a used recipe ended.
type Ending struct {
	Outputs map[string]any
	// Failed says that its gate or a stop failed it. Reason says why it failed, or else why it stopped.
	Failed bool
	Reason string
	// Ruled says that the gate of the step's own recipe has a rule for the failure.
	Ruled bool

	// verdicts are those of the rules that could be decided. undecided names a way to fail that could not, and unknown the outputs.
	verdicts  []schema.Verdict
	undecided string
	unknown   []string
}

// Use runs the recipe that Checker.Use has checked, as a part of this run. The Record joins those of its steps.
func (f *Frame) Use(ctx context.Context) (Ending, *Record, error) {
	r := f.run
	earlier := maps.Clone(r.latest)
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

	r.showFindings()
	f.hideAbsent(in)

	f.state.view.JoinSince(entries)
	record := f.jointRecord(r.result.Losses[losses:])
	if record == nil { // like a skipped step, it keeps the records of an earlier pass
		maps.Copy(r.latest, earlier)
	}
	var end Ending
	if stop, stopped := errors.AsType[*Stop](err); stopped {
		end, err = Ending{Failed: stop.Fail, Reason: stop.Message}, nil
		if !stop.Fail && r.reviewCalls() == calls && !inner.isIdle() { // or its lack of findings would pass for a clean review
			f.Warn("step %s stopped before it asked any model: %s", f.Step(), stop.Message)
		}
	}
	if err != nil {
		return Ending{}, record, err
	}
	err = inner.withRepeatsMatched(ctx, func() (err error) {
		standing, _ := ledger.Order(slices.DeleteFunc(slices.Clone(r.findings), func(finding schema.Finding) bool { return !r.isLeftOver(in, finding) }))
		inner.addToSteps(standing)
		end, err = inner.concludeUse(end)
		return err
	})
	end.Ruled = slices.ContainsFunc(f.recipe().Gate, func(rule schema.Rule) bool { return rule.FailIf.Source == "steps."+f.name()+".failed" })
	r.endings[f.Step()] = end
	f.noteEnding(end)
	return end, record, err
}

// isIdle reports whether the frame is in a used recipe whose reviewers all have areas that the subject does not touch.
func (f *Frame) isIdle() bool {
	return f.in != nil && f.in.own == nil && len(f.in.plan.readers) > 0 &&
		!slices.ContainsFunc(f.in.plan.readers, func(role string) bool { return f.run.touches(f.in.roleName(role)) })
}

// WarnUnseated says that the step asked nobody, unless it is in a used recipe whose areas are all untouched.
func (f *Frame) WarnUnseated() {
	if !f.isIdle() {
		f.Warn("step %s asked nobody, since all of its roles are left out", f.Step())
	}
}

// hideAbsent shows the step's recipe which of the used one's roles have taken part.
func (f *Frame) hideAbsent(in *invocation) {
	for _, role := range in.plan.recipe.Roles {
		name := in.roleName(role.Name.Value)
		if _, seated := f.run.seats[name]; seated {
			value := f.run.seatValue(name)
			if f.run.isAbsent(name) {
				value = lang.Value(roleScope{})
			}
			setMember(f.vars(), "roles", strings.TrimPrefix(name, f.in.roleName("")), value)
		}
	}
}

// isAbsent reports whether a role's "if" was false when its recipe was last used.
func (r *run) isAbsent(name string) bool {
	return slices.ContainsFunc(r.recipe.Roles, func(role schema.Role) bool {
		in := r.latestOf(role.Step)
		return role.Name.Value == name && in != nil && in.absent[name]
	})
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
	estimate.Stops, estimate.Once = false, 0 // each pass starts the recipe afresh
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
	var joint Record
	for _, s := range f.children() {
		if e := f.run.latest[s.ID.Value]; e != nil && e.current() {
			f.state.took = append(f.state.took, e)
		}
	}
	fromOutside := func(finding schema.Finding) bool {
		return finding.Tool != "" && !strings.HasPrefix(finding.Tool, f.Step()+".")
	}
	if slices.ContainsFunc(f.state.took, func(e *stepRecord) bool { return slices.ContainsFunc(e.view.Findings(), fromOutside) }) {
		f.KnowLinters() // as its reviewers did
	}
	if joint.Findings = f.Findings(); len(f.state.took)+len(joint.Findings) == 0 {
		return nil
	}
	joint.Structured = len(joint.Findings) > 0
	for _, e := range f.state.took {
		joint.add(e.Record)
	}
	for _, e := range slices.Concat(f.run.raisersIn(f.state.took), f.state.took) {
		joint.Subject = cmp.Or(joint.Subject, e.Subject)
	}
	// Prose that a later step has taken is that step's to answer for.
	joint.Prose = slices.ContainsFunc(f.state.took, func(e *stepRecord) bool {
		return e.Prose && !slices.ContainsFunc(f.state.took, func(later *stepRecord) bool { return slices.Contains(later.given, e) })
	})
	joint.Roles = slices.DeleteFunc(joint.Roles, func(role string) bool {
		return slices.ContainsFunc(losses, func(loss schema.Loss) bool {
			e := f.run.latest[loss.Step] // a later pass may have heard the role after all
			return loss.Role == role && isIn(loss.Step, f.Step()) && (e == nil || !slices.Contains(e.Roles, role))
		})
	})
	return &joint
}

// raisersIn returns the records that raised findings, among those of a used recipe's steps and of the recipes that they use.
func (r *run) raisersIn(records []*stepRecord) (raisers []*stepRecord) {
	for _, e := range records {
		if r.byID[e.step].used != nil {
			raisers = append(raisers, r.raisersIn(e.took)...)
		} else if len(e.view.Raised()) > 0 {
			raisers = append(raisers, e)
		}
	}
	return raisers
}

// showFindings shows the run's findings to expressions. A used recipe sees those that it raised, in this review or a previous one.
func (r *run) showFindings() {
	show := func(in *invocation, vars map[string]any, findings []schema.Finding) {
		standing, dropped := ledger.Order(findings)
		vars["findings"], vars["dropped"] = in.value(r.withPasts(standing)), in.value(r.withPasts(dropped))
	}
	show(nil, r.vars, r.findings)
	for _, in := range r.invocations {
		show(in, in.vars, r.findingsOf(in))
	}
}

// findingsOf returns a used recipe's findings. Those left over from earlier passes join them once its steps have ended.
func (r *run) findingsOf(in *invocation) []schema.Finding {
	return slices.DeleteFunc(slices.Clone(r.findings), func(f schema.Finding) bool {
		return !r.isCarriedFor(in, f) && !slices.ContainsFunc(ledger.Members(f), in.raised) && (in.past == nil || !r.isLeftOver(in, f))
	})
}

// isLeftOver reports whether a used recipe raised a finding in an earlier pass of a loop, and no later pass has replaced it.
func (r *run) isLeftOver(in *invocation, finding schema.Finding) bool {
	return slices.ContainsFunc(r.invocations, func(earlier *invocation) bool {
		return earlier.step == in.step && earlier.lastID <= in.afterID && slices.ContainsFunc(ledger.Members(finding), earlier.raised)
	})
}

// isCarriedFor reports whether a finding of a previous review counts for a recipe.
func (r *run) isCarriedFor(in *invocation, finding schema.Finding) bool {
	return r.carried(finding.ID) != nil && (in == nil || r.mayBeFrom(in, finding))
}

// mayBeFrom is false of a finding that is known to come only from the steps, roles and linters of other recipes.
func (r *run) mayBeFrom(in *invocation, finding schema.Finding) bool {
	if steps := r.stepsOf(finding); !slices.ContainsFunc(steps, func(step string) bool { return r.byID[step] == nil || isIn(step, in.step) }) {
		return false
	}
	mayBeOwn := func(author string) bool {
		i := slices.IndexFunc(r.recipe.Roles, func(role schema.Role) bool { return role.Name.Value == author })
		return i < 0 || strings.HasPrefix(r.recipe.Roles[i].Step+".", in.stepID(""))
	}
	mayBeOwnTool := func(tool string) bool {
		return tool != "" && (!r.isLinter(tool) || strings.HasPrefix(tool, in.stepID("")))
	}
	return finding.Tool == "" && len(finding.RaisedBy) == 0 || slices.ContainsFunc(r.toolsOf(finding), mayBeOwnTool) ||
		slices.ContainsFunc(finding.RaisedBy, mayBeOwn)
}

// stepsOf returns the steps that raised the members of a group, in this review or a previous one. "" stands for one that is not known.
func (r *run) stepsOf(group schema.Finding) (steps []string) {
	for _, id := range ledger.Members(group) {
		if c := r.carried(id); c != nil && len(c.Steps) > 0 {
			steps = appendNew(steps, c.Steps)
		} else {
			steps = appendNew(steps, []string{r.raisedIn[id]})
		}
	}
	return steps
}

// isIn reports whether a step belongs to the recipe of a use step, at any depth.
func isIn(step, use string) bool { return strings.HasPrefix(step, use+".") }

// isOnlyFrom reports whether a finding is known to come from nothing but the recipe of a use step.
func (r *run) isOnlyFrom(use string, finding schema.Finding) bool {
	return !slices.ContainsFunc(r.stepsOf(finding), func(step string) bool { return !isIn(cmp.Or(step, finding.Tool), use) })
}

// memoryBy returns the names in memory.by, less those given by used recipes that did not raise a finding.
func (r *run) memoryBy(about schema.Finding) []string {
	names, steps := slices.Clone(r.recipe.Memory.By), r.stepsOf(about)
	for _, s := range r.steps {
		if s.used == nil || slices.ContainsFunc(steps, func(step string) bool { return isIn(step, s.ID.Value) }) {
			continue
		}
		for _, by := range s.used.plan.recipe.Memory.By {
			by.Value = strings.ReplaceAll(s.ID.Value, ".", "_") + "_" + by.Value
			names = slices.DeleteFunc(names, func(name schema.Name) bool { return name == by })
		}
	}
	return names.Strings()
}

// framesOver returns a frame for each recipe whose drop-if applies to a finding: the run's, and the used ones that raised it.
func (r *run) framesOver(finding schema.Finding) []*Frame {
	frames := []*Frame{r.frame()}
	for _, in := range r.invocations {
		if in.raised(finding.ID) {
			frames = append(frames, r.frameIn(in))
		}
	}
	for _, s := range r.steps {
		if s.used == nil || s.used.plan.recipe.DropIf.Source == "" || r.carried(finding.ID) == nil || !r.isOnlyFrom(s.ID.Value, finding) {
			continue
		}
		f := r.frameOf(s.ID.Value)
		if r.latestOf(s.ID.Value) != nil || !slices.ContainsFunc(r.predicates[f.recipe().DropIf].Uses(), f.isUnknown) {
			frames = append(frames, f)
		}
	}
	return frames
}
