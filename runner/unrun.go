package runner

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"example.com/prr/internal/recipe/lang"
	"example.com/prr/internal/review/ledger"
	"example.com/prr/schema"
)

// isUnrun reports whether the gate of the frame's recipe has to do without its steps.
// What they would have given is then unknown. A rule that needs it is undecided, and does not pass while a finding stands.
func (f *Frame) isUnrun() bool {
	if f.in == nil {
		return f.run.noReviewers()
	}
	return f.in.unrun
}

// opensAgain reports whether a step is one of those that still run on an unchanged subject.
func (f *Frame) opensAgain(id string) bool {
	return f.opens(id) && f.run.unchanged() && !f.run.nothingToReview()
}

// restsOnMemory reports whether an unrun recipe takes the findings on record for those of its steps.
// If none stands it does not, since an empty list would speak for a review that never happened.
func (f *Frame) restsOnMemory() bool {
	if f.in == nil {
		return f.isUnrun() && (!f.run.nothingToReview() || len(f.run.result.Findings) > 0)
	}
	return f.in.fromMemory
}

// lacksValue reports whether what an output or a rule reads is unknown.
func (f *Frame) lacksValue(use lang.Use) bool {
	root, id := rootOf(use)
	switch s := f.plan().byID[id]; {
	case root == "inputs" || root == "subject":
		return f.in != nil && f.isOpen(root, id)
	case root == "run" || root == "outputs":
		return false
	case root == "findings" || root == "steps" && f.plan().followsFindings(use):
		return f.isUnrun() && !f.restsOnMemory()
	case root == "steps" && len(use.Path) <= 2 && slices.ContainsFunc(f.uses(), func(used *Frame) bool {
		end := f.run.endings[used.Step()]
		return (id == "" || id == used.name()) && (len(end.unknown) > 0 || !end.Failed && end.undecided != "")
	}):
		return true // a whole is unknown if a part is
	case root == "steps" && s != nil && s.used != nil && len(use.Path) > 2 && use.Path[2] != "ran":
		end := f.run.endings[f.in.stepID(id)]
		return end.lacksOutput(use.Path[2:]) || use.Path[2] != "outputs" && !end.Failed && end.undecided != ""
	}
	return f.isUnrun() && (root != "steps" || !f.opensAgain(id))
}

// lacksOutput reports whether a path leads to an unknown output, or to all of them while one is unknown.
func (e Ending) lacksOutput(path []string) bool {
	return len(e.unknown) > 0 && len(path) > 0 && path[0] == "outputs" && (len(path) == 1 || slices.Contains(e.unknown, path[1]))
}

// isUnreached is lacksValue for the keys of a use step that has not run, which also cannot know the steps that the run stopped short of.
func (f *Frame) isUnreached(use lang.Use) bool {
	root, id := rootOf(use)
	return f.lacksValue(use) || root == "loop" ||
		root == "steps" && !f.plan().followsFindings(use) && !f.hasRun(id) && (f.isUnrun() || !f.run.past[f.in.stepID(id)])
}

// followsFindings reports whether a use of a step is of its findings, or of a count of their proofs.
func (p *Plan) followsFindings(use lang.Use) bool {
	_, id := rootOf(use)
	s := p.byID[id]
	if s == nil || !s.keepsFindings || len(use.Path) < 3 {
		return false
	}
	return use.Path[2] == "findings" || s.isTester() && (use.Path[2] == string(schema.Reproduced) || use.Path[2] == string(schema.Unreproduced))
}

func (f *Frame) evalPartly(expr schema.Expr, lacks func(lang.Use) bool) (value any, known bool, err error) {
	compiled := f.run.exprs[expr]
	if compiled == nil || !slices.ContainsFunc(compiled.Uses(), lacks) {
		value, err = f.eval(expr)
		return value, err == nil, err
	}
	if value, known, err = compiled.EvalPartly(f.env(), lacks); err != nil {
		err = fmt.Errorf("%s: %w", expr.Pos, err)
	}
	return value, known, err
}

// guards returns a step and those around it, if they have an "if".
func (p *Plan) guards(own *planned) []*planned {
	return slices.DeleteFunc(slices.Clone(p.steps[:own.index+1]), func(s *planned) bool { return s.last < own.index || s.If.Source == "" })
}

// isDue reports whether the "if" of the step, and of each step around it, is known to hold. If not, off says that one is known to be false.
func (f *Frame) isDue(lacks func(lang.Use) bool) (due, off bool, err error) {
	due = true
	for _, s := range f.plan().guards(f.plan().byID[f.name()]) {
		value, _, failed := f.evalPartly(schema.Expr(s.If), lacks)
		due, off, err = due && value == true, off || value == false, cmp.Or(err, failed)
	}
	return due, off, err
}

// gateUnrunUses applies the gates of the used recipes that the steps have left out.
func (f *Frame) gateUnrunUses() error {
	for _, use := range f.uses() {
		if f.hasRun(use.name()) {
			continue
		}
		end, err := use.gateUnrun()
		if err != nil {
			return &stepError{use.Step(), err}
		}
		use.setEnding(end)
	}
	return nil
}

// gateUnrun decides a used recipe without its steps. While a finding of its own stands, no "if" turns its gate off.
func (f *Frame) gateUnrun() (Ending, error) {
	r := f.run
	in, _ := f.invoke(true) // what cannot be worked out is unknown
	standing, _ := ledger.Order(slices.DeleteFunc(slices.Clone(r.findings), func(finding schema.Finding) bool {
		return !r.mayBeFrom(in, finding) && !r.isLeftOver(in, finding)
	}))
	due, off, ifErr := f.isDue(f.isUnreached)
	if skipped := !f.isUnrun() && r.past[f.Step()] && !f.hasRun(f.name()); len(standing) == 0 && (off || skipped) {
		return Ending{}, nil
	}
	in.unrun, in.fromMemory = true, len(standing) > 0 || f.restsOnMemory()
	for _, input := range in.plan.recipe.Inputs {
		name := input.Name.Value
		in.open[name] = in.unset[name] || slices.ContainsFunc(r.readsOf(input, in.inputs[name]), f.isUnreached)
	}
	if in.subject.Source != "" {
		in.open[""] = in.unset[""] || slices.ContainsFunc(r.readsOfTexts(in.subject), f.isUnreached)
	}
	inner := r.frameIn(in)
	in.vars["findings"] = in.value(r.withPasts(slices.Clone(standing)))
	inner.addToSteps(standing)
	end, err := inner.concludeUse(Ending{})
	if len(standing) == 0 && !due { // it may be off, and then nothing of this holds
		if end.Failed {
			end.undecided, err = "its if", cmp.Or(err, ifErr)
		}
		end = Ending{undecided: end.undecided, unknown: slices.AppendSeq(end.unknown, maps.Keys(end.Outputs))}
		for _, s := range f.children() {
			delete(r.endings, s.ID.Value)
		}
	}
	if !f.isUnrun() && !in.fromMemory { // the recipe chose to skip it, so it is empty like any skipped step
		end.undecided, end.unknown = "", nil
	}
	return end, err
}
