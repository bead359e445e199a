package runner

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/prr/internal/recipe/lang"
	"example.com/prr/internal/review/ledger"
	"example.com/prr/schema"
)

// concludeUse works out the outputs and the gate of a used recipe that has run.
func (f *Frame) concludeUse() (Ending, error) {
	end, outputs := f.in.stop, map[string]any{}
	f.in.vars["outputs"], end.Outputs = outputs, outputs
	f.in.judged, f.in.judgedDropped = f.in.vars["findings"], f.in.vars["dropped"]
	for _, output := range f.recipe().Outputs {
		value, err := f.eval(output.Value)
		if err != nil {
			return end, err
		}
		outputs[output.Name.Value] = value
	}
	return f.applyUsedGate(end, f.Bool, func(text schema.Text, _ schema.Cond) (string, error) { return f.Render(text) })
}

// applyUsedGate adds a used recipe's rules to how it ended.
func (f *Frame) applyUsedGate(end Ending, holds func(schema.Cond) (bool, error), word func(schema.Text, schema.Cond) (string, error)) (Ending, error) {
	var failures []string
	if end.Failed {
		failures = append(failures, end.Reason)
	}
	for _, rule := range f.recipe().Gate {
		cond, message := cmp.Or(rule.FailIf, rule.WarnIf), ""
		triggered, err := holds(cond)
		if triggered {
			message, err = word(rule.Message, cond)
		}
		switch message = strings.TrimSpace(message); {
		case err != nil:
			return end, fmt.Errorf("a gate rule could not be evaluated: %w", err)
		case triggered && cond == rule.FailIf:
			failures, end.failedRules = append(failures, message), append(end.failedRules, cond)
		case triggered:
			end.warnings = append(end.warnings, message)
		}
	}
	if len(failures) > 0 {
		end.Failed, end.Reason = true, strings.Join(failures, " ")
	}
	return end, nil
}

// uses returns a frame for each use step that is written in the frame's recipe.
func (f *Frame) uses() (frames []*Frame) {
	for _, s := range f.plan().steps {
		if s.used != nil && !s.adopted {
			frame := f.run.frameIn(f.in)
			frame.step = f.run.byID[f.in.stepID(s.ID.Value)]
			frames = append(frames, frame)
		}
	}
	return frames
}

// isDue reports whether the "if" of the step, and of each step around it, is known to hold from the inputs and the subject.
func (f *Frame) isDue() bool {
	own := f.plan().byID[f.name()]
	return !slices.ContainsFunc(f.plan().steps[:own.index+1], func(s *planned) bool {
		if s.last < own.index || s.If.Source == "" {
			return false
		}
		value, _ := lang.EvalPartly(s.If.Source, f.plan().scope, f.env(), func(use lang.Use) bool { return readsRun(use) || f.isUnknown(use) })
		return value != true // the step reports an error
	})
}

// setEnding shows expressions how a use step ended, other than by running. Outputs that it lacks stay as they were.
func (f *Frame) setEnding(end Ending) {
	value := maps.Clone(f.valueOf(f.name()))
	value["failed"], value["reason"] = end.Failed, end.Reason
	if end.Outputs != nil {
		before, _ := value["outputs"].(map[string]any)
		outputs := map[string]any{}
		maps.Copy(outputs, before)
		maps.Copy(outputs, end.Outputs)
		value["outputs"] = outputs
	}
	setMember(f.vars(), "steps", f.name(), value)
}

// gateUnrunUses applies the gates of the used recipes that the steps have left out.
func (f *Frame) gateUnrunUses() error {
	for _, use := range f.uses() {
		if f.hasRun(use.name()) {
			continue
		}
		end, err := use.gateUnrun(unrun{due: true, stepsRan: !f.run.noReviewers()})
		if err != nil {
			return err
		}
		use.setEnding(end)
	}
	return nil
}

// unrun says how to apply the gate of a used recipe whose steps do not run.
type unrun struct {
	// due says that no "if" further out may have turned the step off, and stepsRan that earlier steps have their results.
	due, stepsRan bool
	// nextReview asks only whether a review that carries this one's findings would fail for all the same reasons.
	nextReview bool
}

// gateUnrun applies the rules that hold whatever the used recipe's steps would have given.
// If the step may be off, only its standing findings can fail it.
func (f *Frame) gateUnrun(u unrun) (Ending, error) {
	r := f.run
	in, _ := f.invoke(true) // what cannot be worked out is unknown
	standing, _ := ledger.Order(slices.DeleteFunc(slices.Clone(r.findings), func(finding schema.Finding) bool {
		return !r.isCarriedFor(in, finding) && !r.isLeftOver(in, finding) && (!u.nextReview || !r.mayBeFrom(in, finding))
	}))
	if u.due = u.due && f.isDue(); !u.due && len(standing) == 0 {
		return Ending{}, nil
	}
	if u.stepsRan {
		f.settleGiven(in, len(standing) > 0)
	}
	inner, outputs := r.frameIn(in), map[string]any{}
	in.vars["findings"], in.vars["outputs"] = in.value(r.withPasts(slices.Clone(standing))), outputs
	inner.addToSteps(standing)
	u.stepsRan = false
	nested := map[string]Ending{}
	for _, use := range inner.uses() {
		end, err := use.gateUnrun(u)
		if err != nil {
			return end, err
		}
		use.setEnding(end)
		nested[use.name()] = end
	}
	unknown := func(use lang.Use) bool {
		switch root, member := rootOf(use); root {
		case "steps":
			if len(use.Path) > 3 && use.Path[2] == "outputs" {
				return nested[member].Outputs[use.Path[3]] == nil
			}
			return !inner.isUsedFailure(use) && (len(standing) == 0 || !in.plan.followsFindings(use))
		case "findings":
			return len(standing) == 0 && !r.noReviewers()
		case "outputs":
			return outputs[member] == nil
		default:
			return readsRun(use) || inner.isUnknown(use)
		}
	}
	for _, output := range in.plan.recipe.Outputs {
		// One that cannot be worked out without the steps is unknown.
		outputs[output.Name.Value], _ = lang.EvalPartly(output.Value.Source, in.plan.scope, inner.env(), unknown)
	}
	end, err := inner.applyUsedGate(Ending{}, func(cond schema.Cond) (bool, error) {
		if !u.due && !slices.ContainsFunc(r.exprs[schema.Expr(cond)].Uses(), readsRun) {
			return false, nil
		}
		value, err := lang.EvalPartly(cond.Source, in.plan.scope, inner.env(), unknown)
		return value == true, err
	}, func(text schema.Text, cond schema.Cond) (string, error) {
		if slices.ContainsFunc(r.readsOfTexts(text), unknown) {
			return r.screen.Text("This holds: " + cond.Source), nil
		}
		return inner.Render(text)
	})
	if err != nil {
		return end, &stepError{f.Step(), err}
	}
	if len(standing) > 0 {
		end.Outputs = withoutUnknown(outputs)
	}
	if !u.nextReview {
		r.endings[f.Step()] = end
	} else if now := r.endings[f.Step()]; now.stopFailed || slices.ContainsFunc(now.failedRules, func(cond schema.Cond) bool {
		return !slices.Contains(end.failedRules, cond) || in.plan.reads(schema.Expr(cond), unknown)
	}) {
		return Ending{}, nil
	}
	return end, nil
}

// settleGiven takes as known the subject and the inputs that read only steps which have run.
// With standing findings it takes every input as it is, so that no stand-in hides them.
func (f *Frame) settleGiven(in *invocation, standing bool) {
	readsUnrun := func(use lang.Use) bool {
		root, id := rootOf(use)
		return root == "steps" && !f.hasRun(id) && !f.run.past[f.in.stepID(id)]
	}
	for _, input := range in.plan.recipe.Inputs {
		name := input.Name.Value
		in.open[name] = in.unset[name] || in.open[name] && !standing && slices.ContainsFunc(f.run.readsOf(input, in.inputs[name]), readsUnrun)
	}
	in.open[""] = in.unset[""] || in.open[""] && slices.ContainsFunc(f.run.readsOfTexts(in.subject), readsUnrun)
}

// followsFindings reports whether a use is of a step's findings, or of a count of their proofs.
func (p *Plan) followsFindings(use lang.Use) bool {
	_, id := rootOf(use)
	s := p.byID[id]
	if s == nil || !s.keepsFindings || len(use.Path) < 3 {
		return false
	}
	_, tests := s.step.(Tester)
	return use.Path[2] == "findings" || tests && (use.Path[2] == string(schema.Reproduced) || use.Path[2] == string(schema.Unreproduced))
}

// isUsedFailure reports whether a use is of the failure of a used recipe that has failed, or of its reason.
func (f *Frame) isUsedFailure(use lang.Use) bool {
	root, id := rootOf(use)
	s := f.plan().byID[id]
	return root == "steps" && s != nil && s.used != nil && len(use.Path) == 3 &&
		(use.Path[2] == "failed" || use.Path[2] == "reason") && f.valueOf(id)["failed"] == true
}

// failsAgain reports whether a use is of a used recipe's failure that the findings in memory will bring about again.
func (r *run) failsAgain(use lang.Use) bool {
	f := r.frame()
	if !f.isUsedFailure(use) {
		return false
	}
	f.step = r.byID[use.Path[1]]
	end, err := f.gateUnrun(unrun{due: true, nextReview: true})
	return err == nil && end.Failed
}

// addToSteps adds standing findings that no step of this invocation raised to the lists of those that may have.
func (f *Frame) addToSteps(findings []schema.Finding) {
	for _, s := range f.plan().steps {
		if !s.keepsFindings || s.adopted {
			continue
		}
		id, value := f.in.stepID(s.ID.Value), f.valueOf(s.ID.Value)
		list, _ := value["findings"].([]any)
		for _, finding := range findings {
			if (!f.run.isLinter(id) || finding.Tool == id) && !slices.ContainsFunc(list, hasID(finding.ID)) {
				list = append(slices.Clip(list), f.in.value(f.run.withPast(finding)))
			}
		}
		s.setFindings(value, list)
	}
}

// setFindings puts a list of findings into the step's result, with the counts that follow from it.
func (s *planned) setFindings(result map[string]any, list []any) {
	result["findings"] = list
	if _, tests := s.step.(Tester); tests {
		countProofs(result, list)
	}
}

func hasID(id string) func(any) bool {
	return func(item any) bool {
		finding, _ := item.(map[string]any)
		return finding["id"] == id
	}
}

// discountRepeats decides again the gates and outputs that were worked out before new findings were matched with carried ones.
func (f *Frame) discountRepeats() error {
	r := f.run
	for _, use := range f.uses() {
		in := r.latestOf(use.Step())
		if len(r.repeats) == 0 || !f.hasRun(use.name()) || in == nil || in.judged == nil {
			continue
		}
		inner := r.frameIn(in)
		repeats := r.repeatsIn(in.judged)
		findings := inner.withoutRepeats(in.judged, repeats)
		slices.SortStableFunc(findings, func(a, b any) int { return rankOf(b) - rankOf(a) })
		in.vars["findings"], in.vars["dropped"] = findings, in.judgedDropped
		for _, s := range in.plan.steps {
			if s.keepsFindings && !s.adopted {
				value := inner.valueOf(s.ID.Value)
				s.setFindings(value, inner.withoutRepeats(value["findings"], repeats))
			}
		}
		nested := inner.discountRepeats()
		end, concluded := inner.concludeUse()
		if err := errors.Join(nested, concluded); err != nil {
			return &stepError{use.Step(), err}
		}
		use.setEnding(end)
		r.endings[use.Step()] = end
	}
	return nil
}

// repeatsIn leads from the id of each repeat that a gate saw, and those of its members, to the carried finding's group.
// It leaves out what a later step has lowered, or has merged into the repeat of an open finding.
func (r *run) repeatsIn(judged any) map[string]schema.Finding {
	list, _ := judged.([]any)
	repeats := map[string]schema.Finding{}
	for _, group := range r.findings {
		if r.carried(group.ID) == nil || group.Status.Dropped() && !group.History.Closed() {
			continue
		}
		for _, again := range group.Duplicates {
			i := slices.IndexFunc(list, hasID(again.ID))
			if i < 0 || group.Rank < rankOf(list[i]) || !group.History.Closed() && !slices.Contains(r.repeats, again.ID) {
				continue
			}
			repeats[again.ID] = group
			seen, _ := list[i].(map[string]any)
			members, _ := seen["duplicates"].([]any)
			for _, member := range group.Duplicates {
				if slices.ContainsFunc(members, hasID(member.ID)) {
					repeats[member.ID] = group
				}
			}
		}
	}
	return repeats
}

// withoutRepeats takes out of a list each repeat of a closed finding, and joins each other repeat with its finding.
func (f *Frame) withoutRepeats(value any, repeats map[string]schema.Finding) []any {
	list, _ := value.([]any)
	list = slices.Clone(list)
	for _, id := range slices.Sorted(maps.Keys(repeats)) {
		group := repeats[id]
		repeat, first := slices.IndexFunc(list, hasID(id)), slices.IndexFunc(list, hasID(group.ID))
		switch {
		case repeat < 0:
		case group.History.Closed():
			list = slices.Delete(list, repeat, repeat+1)
		case first >= 0 && group.Rank >= rankOf(list[repeat]):
			list[first] = f.in.value(f.run.withPast(group))
			list = slices.Delete(list, repeat, repeat+1)
		case group.Rank > rankOf(list[repeat]): // it has reopened a worse one
			list[repeat] = f.in.value(f.run.withPast(group))
		}
	}
	return list
}

func rankOf(item any) int {
	finding, _ := item.(map[string]any)
	rank, _ := finding["rank"].(int)
	return rank
}

// warnOfUsedGates adds what the warn-if rules of used recipes said last.
func (r *run) warnOfUsedGates() {
	for _, s := range r.steps {
		for _, warning := range r.endings[s.ID.Value].warnings {
			r.frame().Warn("step %s: %s", s.ID.Value, warning)
		}
	}
}
