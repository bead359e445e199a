package runner

import (
	"slices"

	"example.com/prr/internal/recipe/lang"
	"example.com/prr/internal/repo/git"
	"example.com/prr/schema"
)

// reasonToReviewAll says why the last review cannot stand for files that have not changed since, or is empty if it can.
func (s *setup) reasonToReviewAll() string {
	isOpening := func(id string) bool { return id == "" || s.needsNoModel(id) } // no id stands for every step
	readLater := slices.ContainsFunc(append(slices.Clip(s.steps), s.wide), func(step *planned) bool {
		return !step.adopted && (step == s.wide || !s.needsNoModel(step.ID.Value)) && slices.ContainsFunc(slices.Concat(step.of, step.sees), isOpening)
	})
	isAsk := func(step *planned) bool { return step.asks != nil }
	asks := s.opensWith(isAsk)
	opensWithCommand := slices.ContainsFunc(s.effects, func(e Effect) bool { return s.needsNoModel(e.Step) })
	runsLater := slices.ContainsFunc(s.effects, func(e Effect) bool { return !s.needsNoModel(e.Step) && e.Confined == nil })
	switch {
	case s.recalled.Scope == schema.ScopeAll:
	case asks && readLater, s.nestsOpening(isAsk):
		return "the recipe opens with a question, and its reviews may depend on the answer"
	case !s.unchanged():
	case s.nestsOpening(func(step *planned) bool { return s.isCommand(step.ID.Value) }):
		return "the recipe opens with a command inside another step"
	case runsLater && s.Previous.Reviewed.Base != s.Subject.Base:
		return "the base changed, and the recipe runs a command or an edit after its reviews"
	case runsLater && (s.Previous.Reviewed.Head != s.Subject.Head || s.Subject.Head == git.Working || s.Subject.Head == git.Index):
		return "other files may have changed, and the recipe runs a command or an edit after its reviews"
	case opensWithCommand && readLater:
		return "the recipe opens with a command, and later steps read its result"
	case s.decidesLater():
		return "the verdict rests on what the steps give, and not on findings alone"
	case s.loopsOnFindings() && s.findingsMayDiffer():
		return "which reviews are due depends on the findings, and those may change"
	}
	if s.recalled.Scope == schema.ScopeChanges || s.unchanged() && s.findingsMayDiffer() {
		if due := s.nowDue(s.Previous.Reviewed); due != "" {
			return due + " took no part in the last review, and may now be due"
		}
	}
	return ""
}

// findingsMayDiffer reports whether steps could see other findings than last time, even if the subject is the same.
func (s *setup) findingsMayDiffer() bool { return len(s.Previous.Findings) > 0 || s.opensWithLinter() }

// loopsOnFindings reports whether findings may decide how many passes a reviewer makes.
func (p *Plan) loopsOnFindings() bool {
	return slices.ContainsFunc(p.steps, func(loop *planned) bool {
		body := p.steps[loop.index : loop.last+1]
		return loop.used == nil && len(body) > 1 &&
			slices.ContainsFunc(body, func(s *planned) bool { return s.reads }) && slices.ContainsFunc(body, func(s *planned) bool { return s.seesFindings })
	})
}

// mayRestOnFindings is true of every result of a step, except what a reviewer said.
func (p *Plan) mayRestOnFindings(use lang.Use) bool {
	root, id := rootOf(use)
	s := p.byID[id]
	return root == "findings" || root == "dropped" || root == "steps" && (s == nil || !s.reads || len(use.Path) < 3 || p.followsFindings(use))
}

func (p *Plan) opensWith(is func(*planned) bool) bool {
	return slices.ContainsFunc(p.openingSteps(), func(step schema.Step) bool { return is(p.byID[step.ID.Value]) })
}

func (p *Plan) opensWithLinter() bool {
	return slices.ContainsFunc(p.effects, func(e Effect) bool { return e.Findings != "" && p.needsNoModel(e.Step) })
}

// nestsOpening reports whether such a step comes before the first model call, but in a loop or a used recipe.
func (p *Plan) nestsOpening(is func(*planned) bool) bool {
	for _, s := range p.steps {
		switch {
		case is(s) && !p.needsNoModel(s.ID.Value):
			return true
		case s.busy && s.last == s.index && !p.isCommand(s.ID.Value):
			return false
		}
	}
	return false
}

func (p *Plan) isCommand(id string) bool {
	return slices.ContainsFunc(p.effects, func(e Effect) bool { return e.Step == id && e.Argv != nil && e.Confined == nil })
}

// decidesLater reports whether a step that comes after a model can fail the run, itself or by giving the gate more than findings.
func (p *Plan) decidesLater() bool {
	return slices.ContainsFunc(p.steps, func(s *planned) bool { return s.mayFail && !p.needsNoModel(s.ID.Value) }) ||
		p.failIfReads(func(use lang.Use) bool { return p.restsOnReplies(use) && p.needsSteps(use) })
}

// asStored returns a carried finding as the previous review left it.
func (s *setup) asStored(id string) schema.Remembered {
	if i := slices.IndexFunc(s.Previous.Findings, func(f schema.Remembered) bool { return f.ID == id }); i >= 0 {
		return s.Previous.Findings[i]
	}
	return schema.Remembered{}
}

// opensWithRoles reports whether a run on an unchanged subject needs seats: for an expression, or to match a linter's finding with an ignore.
func (s *setup) opensWithRoles() bool {
	return s.wide.seesRoles || s.opensWith(func(step *planned) bool { return step.seesRoles }) || s.opensWithLinter() && len(s.brief.Ignores) > 0
}

// noteUse records what a step, or a role's condition, depends on.
func (c *Checker) noteUse(use lang.Use) {
	switch root, member := rootOf(use); {
	case root == "steps" || len(use.Path) == 0:
		c.step.sees = append(c.step.sees, member)
	case root == "roles":
		c.step.seesRoles = true
	case root == "subject" && (member == "" || member == "files") || use.Implied:
		c.plan.readsPaths = c.plan.readsPaths || c.step == c.plan.wide || c.Step() != ""
	}
}
