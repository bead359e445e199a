package runner

import (
	"fmt"
	"slices"

	"example.com/prr/internal/recipe/lang"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/review/memory"
	"example.com/prr/schema"
)

// survey works out a shape, in a run that only evaluates expressions.
type survey struct {
	shape
	run *run
	// live holds the steps that may run, each parent before its children, and off the ids of those whose "if" is settled as false.
	live []*Frame
	off  map[string]bool
	// settled holds the values that make up the settings.
	settled []string
	// readsOpening is set if a later step takes something from an opening one.
	readsOpening bool
}

func (s *setup) findShape() shape {
	v := &survey{run: s.newRun(Session{}, sandbox{}), off: map[string]bool{}}
	r := v.run
	seats, _ := r.possibleSeats() // seating reports the error
	r.useSeats(seats)
	for _, role := range r.recipe.Roles {
		if name := role.Name.Value; r.cast[name] && r.touches(name) && !hasSeat(seats, name) {
			v.settle(name, "unseated")
		}
	}
	v.enter(r.frame())
	for _, f := range v.live {
		v.checkStep(f)
		if v.reviews(f) {
			v.lastReview = f.Step()
		}
	}
	for _, f := range v.live {
		if v.readsOpening && r.needsNoModel(f.Step()) {
			v.needsSteps = "the recipe's reviews read the result of a step that comes before them"
			v.noteInstructions(f, "step "+f.Step(), append(v.unsettledUses(f, f.step.exprs...), f.step.textUses...))
		}
	}
	if !v.gateIsPlain(r.Plan, "") {
		v.notPlain = "the gate can fail on more than the findings that stand"
	}
	v.settings = memory.Digest(v.settled...)
	return v.shape
}

func (v *survey) settle(name string, value any) {
	v.settled = append(v.settled, name, fmt.Sprintf("%#v", value))
}

// enter takes in the frame's recipe: its roles, severity rules and drop-if, and its steps.
func (v *survey) enter(f *Frame) {
	wide := f.plan().wide
	if len(v.unsettledUses(f, wide.exprs...)) > 0 || slices.ContainsFunc(wide.predicateUses, variesByPush) {
		v.notPlain = "drop-if, or a role's if, reads what can differ from push to push"
	}
	v.noteInstructions(f, "a persona or a severity rule", wide.textUses)
	v.addSteps(f, f.recipe().Steps)
}

func (v *survey) addSteps(parent *Frame, steps []schema.Step) {
	for _, step := range steps {
		f := parent.child(step)
		if wanted, err := f.holds(step.If); err == nil && !wanted && v.isSettled(f, schema.Expr(step.If)) {
			v.off[f.Step()] = true
			if !v.run.needsNoModel(f.Step()) {
				v.settle(f.Step(), "off")
				if slices.ContainsFunc(v.run.steps[f.step.index:f.step.last+1], func(s *planned) bool { return s.mayFail }) {
					v.needsSteps = "step " + f.Step() + " can fail the run" // a run of no steps takes it as undecided
				}
			}
			continue
		}
		v.live = append(v.live, f)
		if f.step.used != nil {
			inner, _ := f.enter(true) // Use reports the error
			v.settle(f.Step(), inner.vars()["inputs"])
			v.enter(inner)
		} else if loop, ok := f.step.step.(Parent); ok {
			v.addSteps(f, loop.Children())
		}
	}
}

// isKnown reports whether a use has its value before the first step. The reply of a reviewer that is off is known to be empty.
func (v *survey) isKnown(f *Frame, use lang.Use) bool {
	root, id := rootOf(use)
	return !f.isUnknown(use) || root == "steps" && v.off[f.in.stepID(id)] && f.plan().isReply(use)
}

func (v *survey) isSettled(f *Frame, source schema.Expr) bool {
	return !slices.ContainsFunc(v.run.exprs[source].Uses(), func(use lang.Use) bool { return !v.isKnown(f, use) })
}

// unsettledUses adds the values of settled expressions to the settings, and returns what the others read.
func (v *survey) unsettledUses(f *Frame, sources ...schema.Expr) (uses []lang.Use) {
	for _, source := range sources {
		if v.isSettled(f, source) {
			value, _ := f.eval(source) // its step reports the error
			v.settle(source.Source, value)
		} else {
			uses = append(uses, v.run.exprs[source].Uses()...)
		}
	}
	return uses
}

// checkStep holds a step to what is plain in its place. The opening steps do the same whatever reviewers get, and so may do anything but ask.
func (v *survey) checkStep(f *Frame) {
	s, name := f.step, "step "+f.Step()
	hasEffect := func(is func(Effect) bool) bool {
		return slices.ContainsFunc(v.run.effects, func(e Effect) bool { return e.Step == f.Step() && is(e) })
	}
	switch {
	case s.asks != nil:
		v.notPlain = name + " asks a question"
	case v.run.needsNoModel(f.Step()):
		return
	case s.mayFail:
		v.notPlain = name + " can fail the run"
	case hasEffect(func(e Effect) bool { return e.Argv == nil }):
		v.notPlain = name + " changes files"
	case v.run.isCommand(f.Step()):
		v.needsSteps = name + " runs a command, and is not one of the opening steps"
	}
	v.readsOpening = v.readsOpening || f.in == nil && slices.ContainsFunc(s.of, v.run.needsNoModel)

	isPlain := func(use lang.Use) bool { return v.isKnown(f, use) }
	var uses []lang.Use
	for _, source := range s.exprs {
		own := v.unsettledUses(f, source)
		if _, isNumber := s.ranges[schema.Int(source)]; s.isLoop() && source != schema.Expr(s.If) && !isNumber {
			// The end of a loop decides only how often the same reviewers look.
			v.noteInstructions(f, name, own)
			own = slices.DeleteFunc(own, f.plan().isProgress)
		}
		uses = append(uses, own...)
	}
	switch {
	case s.used != nil:
		v.notePaths(f, v.run.readsOfTexts(s.used.subject))
		uses = append(uses, s.textUses...)
	case v.isAtOrBefore(f, v.reviews):
		v.noteInstructions(f, name, s.textUses)
	case v.isAtOrBefore(f, func(later *Frame) bool { return later.step.busy }) || v.run.isInLoop(s):
		// After the reviews, findings may decide what is done with them.
		isPlain = func(use lang.Use) bool { return v.isKnown(f, use) || f.plan().isProgress(use) }
		v.notePaths(f, slices.Concat(uses, s.textUses))
		if len(uses) > 0 && v.run.isInLoop(s) {
			v.followsFindings = name + " is in a loop, and depends on the findings"
		}
	default:
		if slices.ContainsFunc(slices.Concat(uses, s.textUses), f.readsOpening) {
			v.needsSteps = name + " reads the result of an opening step"
		}
		return
	}
	if slices.ContainsFunc(uses, func(use lang.Use) bool { return !isPlain(use) }) || slices.ContainsFunc(s.predicateUses, variesByPush) {
		v.notPlain = name + " depends on more than the inputs, the roles and the subject"
	}
}

// noteInstructions takes in what is read by something that tells reviewers what to do.
func (v *survey) noteInstructions(f *Frame, name string, uses []lang.Use) {
	v.notePaths(f, uses)
	for _, use := range uses {
		switch root, id := rootOf(use); {
		case root == "" || root == "steps" && id == "":
			v.notPlain = name + " reads every step's result"
		case root == "findings" || root == "dropped" || root == "steps" && !f.opens(id) && !f.plan().isReply(use):
			v.followsFindings = name + " depends on the findings"
		}
	}
}

// notePaths makes the names of the files a setting, if something reads them whose value cannot be one,
// and likewise which roles they seat. It also sets readsOpening.
func (v *survey) notePaths(f *Frame, uses []lang.Use) {
	for _, use := range uses {
		root, member := rootOf(use)
		s := f.plan().byID[member]
		ofUsed := root == "steps" && s != nil && s.used != nil && !f.plan().followsFindings(use) // its outputs may read them
		if root == "" || ofUsed || root == "subject" && (member == "" || member == "files" || use.Implied) {
			v.settle("files", subject.Paths(v.run.Subject))
		}
		for _, role := range f.recipe().Roles {
			if name := f.in.roleName(role.Name.Value); root == "roles" && (member == "" || member == role.Name.Value) {
				_, seated := v.run.seats[name]
				v.settle(name, seated && !f.leavesOut(name))
			}
		}
		v.readsOpening = v.readsOpening || f.readsOpening(use)
	}
}

// readsOpening reports whether a use may be of an opening step's result.
func (f *Frame) readsOpening(use lang.Use) bool {
	root, id := rootOf(use)
	return root == "" || root == "steps" && (id == "" || f.opens(id))
}

// opens reports whether a step of the frame's recipe is one of the run's opening steps.
func (f *Frame) opens(id string) bool { return f.in == nil && f.run.needsNoModel(id) }

// isAtOrBefore reports whether a step is such a step, or can hold one back. A stop ends only its own recipe.
func (v *survey) isAtOrBefore(f *Frame, is func(*Frame) bool) bool {
	return slices.ContainsFunc(v.live, func(later *Frame) bool {
		return later.step.index >= f.step.index && (f.in == nil || isIn(later.Step(), f.in.step)) && is(later)
	})
}

// reviews reports whether a step is a reviewer's or a linter's, or has a part in drawing findings from prose.
func (v *survey) reviews(f *Frame) bool {
	judges := func(s *planned) bool { return s.raises && !s.reads && len(s.of) > 0 }
	writesProse := func(g *Frame) bool { return len(g.step.cast) > 0 && len(g.step.of) == 0 && !g.step.raises }
	s := f.step
	// Prose that follows a review in the same loop is the author's answer, unless a judge may take it.
	answers := slices.ContainsFunc(v.run.steps[:s.index], func(loop *planned) bool {
		return loop.isLoop() && loop.last >= s.index && slices.ContainsFunc(v.run.steps[loop.index:s.index], func(earlier *planned) bool { return earlier.raises })
	})
	switch {
	case s.reads && !answers:
		return true
	case judges(s) || writesProse(f):
		return slices.ContainsFunc(v.live, writesProse) && slices.ContainsFunc(v.run.steps, judges)
	}
	return s.raises || v.run.isLinter(f.Step())
}

// variesByPush is false of what a predicate may read besides its finding: a change to any of that changes the policy's digest.
func variesByPush(use lang.Use) bool {
	root, member := rootOf(use)
	return root != "inputs" && (root != "subject" || member != "kind" && member != "pr")
}

// isReply reports whether a use is of what a reviewer said in a step, other than its findings.
func (p *Plan) isReply(use lang.Use) bool {
	root, id := rootOf(use)
	return root == "steps" && p.byID[id] != nil && p.byID[id].reads && len(use.Path) > 2 && !p.followsFindings(use)
}

// isProgress reports whether a use is of the findings so far, of how many a reviewer added, or of the pass of a loop.
func (p *Plan) isProgress(use lang.Use) bool {
	root, _ := rootOf(use)
	return root == "findings" || root == "dropped" || root == "loop" || root == "steps" && p.followsFindings(use) || p.isReply(use) && use.Path[2] == "added"
}

func (s *planned) isLoop() bool { return s.used == nil && s.last > s.index }

func (p *Plan) isInLoop(s *planned) bool {
	return slices.ContainsFunc(p.steps[:s.index], func(outer *planned) bool { return outer.isLoop() && outer.last >= s.index })
}
