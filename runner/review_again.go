package runner

import (
	"slices"

	"example.com/prr/internal/recipe/lang"
	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/review/memory"
	"example.com/prr/schema"
)

// reasonToReviewAll says why the last review cannot stand for files that have not changed since, or is empty if it can.
func (s *setup) reasonToReviewAll() string {
	opening := s.openingSteps()
	isOpening := func(step *planned) bool { return s.needsNoModel(step.ID.Value) }
	readLater := slices.ContainsFunc(s.steps, func(step *planned) bool {
		return !step.adopted && !isOpening(step) && slices.ContainsFunc(slices.Concat(step.of, step.sees), s.needsNoModel)
	})
	asks := slices.ContainsFunc(opening, func(step schema.Step) bool { return s.byID[step.ID.Value].asks != nil })
	opensWithCommand := slices.ContainsFunc(s.effects, func(e Effect) bool { return s.needsNoModel(e.Step) })
	runsLater := slices.ContainsFunc(s.effects, func(e Effect) bool { return !s.needsNoModel(e.Step) && e.Confined == nil })
	switch {
	case s.recalled.Scope == schema.ScopeAll:
	case asks && readLater:
		return "the recipe opens with a question, and its reviews may depend on the answer"
	case !s.unchanged():
	case s.nestsOpeningCommand():
		return "the recipe opens with a command inside another step"
	case runsLater && s.Previous.Reviewed.Base != s.Subject.Base:
		return "the base changed, and the recipe runs a command or an edit after its reviews"
	case runsLater && (s.Previous.Reviewed.Head != s.Subject.Head || s.Subject.Head == git.Working || s.Subject.Head == git.Index):
		return "other files may have changed, and the recipe runs a command or an edit after its reviews"
	case opensWithCommand && (readLater || s.decidesLater()):
		return "the recipe opens with a command, and its verdict also rests on later steps"
	case s.decidesLater() && s.moreMayStand():
		return "a finding may have opened since the last complete review, and the verdict rests on later steps"
	case s.someMayClose() && s.weighsFindingsWithReplies():
		return "a finding may close, and a rule weighs findings together with what later steps give"
	}
	return ""
}

// someMayClose reports whether a finding that stood at the last complete review can be closed with no change to the files.
func (s *setup) someMayClose() bool {
	return len(s.newWaivers()) > 0 || slices.ContainsFunc(s.recalled.Findings, func(c memory.Carried) bool {
		_, unanswered := s.newReplies(c.ID)
		return len(unanswered) > 0 || !c.History.Closed() && (c.Reproduction != nil || len(c.OtherTests) > 0)
	})
}

// weighsFindingsWithReplies reports whether one fail-if, here or in a used recipe, reads both findings and what memory does not keep.
func (p *Plan) weighsFindingsWithReplies() bool {
	return slices.ContainsFunc(p.recipe.Gate, func(rule schema.Rule) bool {
		cond := schema.Expr(rule.FailIf)
		return p.reads(cond, p.restsOnReplies) && p.readsFindings(p.exprs[cond])
	}) || slices.ContainsFunc(p.steps, func(s *planned) bool { return s.used != nil && s.used.plan.weighsFindingsWithReplies() })
}

// nestsOpeningCommand reports whether a command comes before the first model call, but in a loop or a used recipe.
func (p *Plan) nestsOpeningCommand() bool {
	for _, s := range p.steps {
		switch {
		case p.isCommand(s.ID.Value) && !p.needsNoModel(s.ID.Value):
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

// decidesLater reports whether a step that comes after a model can fail the run, itself or through the gate.
func (p *Plan) decidesLater() bool {
	return slices.ContainsFunc(p.steps, func(s *planned) bool { return s.mayFail && !p.needsNoModel(s.ID.Value) }) ||
		slices.ContainsFunc(p.recipe.Gate, func(rule schema.Rule) bool { return p.reads(schema.Expr(rule.FailIf), p.restsOnReplies) })
}

// moreMayStand reports whether a finding can stand now that did not at the last complete review.
func (s *setup) moreMayStand() bool {
	m := s.Previous
	return m.Head != m.Reviewed.Head || m.Raised > m.Reviewed.Raised || slices.ContainsFunc(s.recalled.Findings, func(c memory.Carried) bool {
		hasTest := c.Reproduction != nil || len(c.OtherTests) > 0
		return s.asStored(c.ID).History == schema.HistoryFixed && (hasTest || c.History != schema.HistoryFixed)
	})
}

// asStored returns a carried finding as the previous review left it.
func (s *setup) asStored(id string) schema.Remembered {
	if i := slices.IndexFunc(s.Previous.Findings, func(f schema.Remembered) bool { return f.ID == id }); i >= 0 {
		return s.Previous.Findings[i]
	}
	return schema.Remembered{}
}

// opensWithRoles reports whether a step that runs on an unchanged subject needs to know who is seated.
func (p *Plan) opensWithRoles() bool {
	return slices.ContainsFunc(p.openingSteps(), func(step schema.Step) bool { return p.byID[step.ID.Value].seesRoles })
}

// noteUse records what a step, or a role's condition, depends on.
func (c *Checker) noteUse(use lang.Use) {
	switch root, member := rootOf(use); {
	case root == "steps":
		c.step.sees = append(c.step.sees, member)
	case root == "roles":
		c.step.seesRoles = true
	case root == "subject" && (member == "" || member == "files") || use.Implied:
		c.plan.readsPaths = c.plan.readsPaths || c.early || c.Step() != ""
	}
}
