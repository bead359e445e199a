package runner

import (
	"maps"
	"slices"

	"example.com/prr/internal/recipe/lang"
	"example.com/prr/schema"
)

const untriedProof = "the gate reads the findings' proof, and one has not been tried"

// gateIsPlain reports whether the rules of a recipe can fail only on what memory keeps or each run works out again.
// prefix goes before the ids of its steps.
func (v *survey) gateIsPlain(p *Plan, prefix string) bool {
	return !slices.ContainsFunc(p.recipe.Gate, func(rule schema.Rule) bool { return !v.isPlainVerdict(p, prefix, schema.Expr(rule.FailIf)) })
}

func (v *survey) isPlainVerdict(p *Plan, prefix string, source schema.Expr) bool {
	return !p.reads(source, func(use lang.Use) bool { return !v.isPlainInGate(p, prefix, use) })
}

func (v *survey) isPlainInGate(p *Plan, prefix string, use lang.Use) bool {
	root, id := rootOf(use)
	s := p.byID[id]
	switch {
	case root == "findings" && v.waitsForProof(p):
		v.needsSteps = untriedProof
		return true
	case root != "steps":
		return slices.Contains([]string{"findings", "inputs", "subject", "run", "outputs"}, root) // reads follows an output
	case prefix == "" && p.needsNoModel(id):
		return true
	case s == nil || len(use.Path) < 3:
		return false
	}
	mayDrop := func(later *planned) bool {
		return !later.adopted && len(later.of) > 0 && v.isLive(prefix+later.ID.Value)
	}
	if slices.ContainsFunc(p.steps[s.last+1:], mayDrop) || p.isInLoop(s) {
		return false // it may give findings that are dropped later, which memory does not keep
	}
	switch {
	case s.isTester():
		v.needsSteps = "the gate reads how the tests of step " + prefix + id + " went"
		return true
	case p.followsFindings(use):
		if v.waitsForProof(p) {
			v.needsSteps = untriedProof
		}
		if slices.ContainsFunc(v.live, func(f *Frame) bool { return v.run.isLinter(f.Step()) }) {
			v.needsSteps = "the gate reads the findings of step " + prefix + id + ", which may take in a linter's"
		}
		return true
	case s.used == nil:
		return false
	case p.readsRolesOrSteps(s):
		v.needsSteps = "the gate reads step " + prefix + id + ", which depends on the roles or on other steps"
	}
	switch {
	case v.off[prefix+id]:
		return use.Path[2] == "failed" || use.Path[2] == "outputs"
	case use.Path[2] == "failed":
		return v.gateIsPlain(s.used.plan, prefix+id+".")
	}
	return use.Path[2] == "outputs" && len(use.Path) > 3 && slices.ContainsFunc(s.used.plan.recipe.Outputs, func(o schema.Output) bool {
		return o.Name.Value == use.Path[3] && v.isPlainVerdict(s.used.plan, prefix+id+".", o.Value)
	})
}

// waitsForProof reports whether a recipe reads the proof of findings, while a step could yet try one that stands.
func (v *survey) waitsForProof(p *Plan) bool {
	tests := func(f *Frame) bool { return f.step.isTester() }
	untried := func(f schema.Remembered) bool { return !f.History.Closed() && f.ProofState == "" }
	readsProof := func(e *lang.Expr) bool { return slices.Contains(e.Selected(), "proof") }
	return v.run.Previous != nil && slices.ContainsFunc(v.run.Previous.Findings, untried) && slices.ContainsFunc(v.live, tests) &&
		slices.ContainsFunc(slices.Collect(maps.Values(p.exprs)), readsProof)
}

func (v *survey) isLive(step string) bool {
	return slices.ContainsFunc(v.live, func(f *Frame) bool { return f.Step() == step })
}

// readsRolesOrSteps reports whether a step's keys read what a run of no steps does not know.
func (p *Plan) readsRolesOrSteps(s *planned) bool {
	isSuch := func(use lang.Use) bool {
		root, _ := rootOf(use)
		return root == "roles" || root == "steps"
	}
	return slices.ContainsFunc(s.textUses, isSuch) || slices.ContainsFunc(s.exprs, func(source schema.Expr) bool { return p.reads(source, isSuch) })
}
