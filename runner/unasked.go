package runner

import (
	"slices"

	"example.com/prr/schema"
)

// A review stands only for the reviewers that took part in it. Memory names those that did not, whatever
// held them back, and a later run reviews everything unless it can tell that they are left out again.

// unasked returns the steps that review and never ran, and the reviewers' roles that were left out.
func (r *run) unasked() (steps, roles []string) {
	if r.unchanged() { // no step has had its chance
		return r.Previous.Reviewed.UnaskedSteps, r.Previous.Reviewed.UnaskedRoles
	}
	hasProse := slices.ContainsFunc(r.records, func(e *stepRecord) bool { return e.Prose })
	for _, s := range r.steps {
		if id := s.ID.Value; r.runs[id] == 0 && (s.reads || s.judges() && hasProse || r.isLinter(id)) {
			steps = append(steps, id)
		}
	}
	for _, role := range r.readers {
		if _, seated := r.seats[role]; r.touches(role) && (!seated || r.isAbsent(role)) {
			roles = append(roles, role)
		}
	}
	return steps, roles
}

// nowDue names a step or a role that the last complete review went without and that this run may need, if there is one.
func (s *setup) nowDue(last *schema.Reviewed) string {
	if len(last.UnaskedSteps)+len(last.UnaskedRoles) == 0 {
		return ""
	}
	r := s.newRun(Session{}, sandbox{}) // only to evaluate conditions
	seats, _ := r.possibleSeats()
	r.useSeats(seats)
	r.frame().Estimate(r.recipe.Steps)
	for _, id := range last.UnaskedSteps {
		if !r.ruledOut[id] && !s.losesNothing(id) {
			return "step " + id
		}
	}
	for _, role := range last.UnaskedRoles {
		if hasSeat(seats, role) {
			return "role " + role
		}
	}
	return ""
}

// losesNothing reports whether a step gets its chance in this run, and the verdict does not need it to see earlier pushes.
// A linter checks the whole subject anyway.
func (s *setup) losesNothing(id string) bool {
	if s.unchanged() {
		return s.needsNoModel(id)
	}
	step := s.byID[id]
	return s.isLinter(id) || step != nil && !step.raises && !s.decidesLater() && !slices.ContainsFunc(s.steps, (*planned).judges)
}

// judges reports whether the step draws findings from what others said.
func (s *planned) judges() bool { return s.raises && !s.reads }

// ruleOut notes that the step and its children are sure not to run.
func (f *Frame) ruleOut() {
	for _, s := range f.run.steps[f.step.index : f.step.last+1] {
		f.run.ruledOut[s.ID.Value] = true
	}
}
