package runner

import (
	"maps"
	"slices"
	"strings"

	"example.com/prr/internal/recipe/lang"
	"example.com/prr/schema"
)

// A step whose roles no provider suits has an empty answer, which a fail-if must not take for a verdict.
// The same goes for whatever is worked out from one with no model's help: a step's result, a named value, an output or an input.

// stepMember is a part of a step's result, such as "fields" or "outputs.n". The run's own outputs belong to the step "".
type stepMember struct{ step, path string }

func (r *run) markUnanswered(step, path string, unanswered bool) {
	if !unanswered {
		delete(r.shown.unanswered, stepMember{step, path})
		return
	}
	if r.shown.unanswered == nil {
		r.shown.unanswered = map[stepMember]bool{}
	}
	r.shown.unanswered[stepMember{step, path}] = true
}

// stopVerdict stands for whether a step that may fail the run did so. No result has a member of this name.
const stopVerdict = "(fail)"

// noteAnswer marks the result of the step, which has just run, if it rests on an answer that nobody gave.
// Its findings are never marked: whether those are whole is a matter of coverage.
func (f *Frame) noteAnswer(record *Record) {
	s := f.step
	if s.used != nil || f.state.named { // these are marked member by member
		return
	}
	if f.state.lackedReviewer {
		if f.run.shown.silent == nil {
			f.run.shown.silent = map[string][]string{}
		}
		f.run.shown.silent[f.Step()] = f.state.unasked
	}
	asksNobody := len(s.cast) == 0 && s.asks == nil && (record == nil || len(record.Roles) == 0)
	unanswered := f.state.lackedReviewer || f.state.lastCondUnanswered || asksNobody && (f.state.readUnanswered || f.takesUnanswered())
	for _, member := range s.result.Members {
		if member.Name != "ran" && member.Name != "added" && !f.plan().followsFindings(lang.Use{Path: []string{"steps", f.name(), member.Name}}) {
			f.run.markUnanswered(f.Step(), member.Name, unanswered)
		}
	}
}

// takesUnanswered reports whether the step's "of" names an unanswered step, or a use that holds one.
func (f *Frame) takesUnanswered() bool {
	return slices.ContainsFunc(f.step.of, func(name string) bool {
		of := f.run.byID[f.in.stepID(name)]
		return slices.ContainsFunc(f.run.steps[of.index:of.last+1], func(s *planned) bool { return f.run.holdsUnanswered(s.ID.Value, nil) })
	})
}

// noteCond takes in a condition that the step has evaluated. Only the last counts, as the until of a loop's last pass does.
func (f *Frame) noteCond(cond schema.Cond, holds bool) {
	f.state.lastCondUnanswered = f.needsAnswer(schema.Expr(cond), f.lacksValue)
	if f.state.lastCondUnanswered && f.step.mayFail && !holds && !f.isKnownFalse(schema.Expr(f.step.failIf)) {
		f.run.markUnanswered(f.Step(), stopVerdict, true)
	}
}

// isKnownFalse reports whether a condition is false whatever the missing answers are.
func (f *Frame) isKnownFalse(cond schema.Expr) bool {
	value, _, _ := f.evalPartly(cond, f.lacksValue)
	return value == false && !f.needsAnswer(cond, f.lacksValue)
}

// noteText takes in what a template of the step reads. One that asks whether a role is seated has allowed for the silence of that role's steps.
func (f *Frame) noteText(uses []lang.Use) {
	unguarded := func(roles []string) bool {
		return !slices.ContainsFunc(uses, func(use lang.Use) bool {
			root, role := rootOf(use)
			return root == "roles" && slices.Equal(use.Path[1:], []string{role, "seated"}) && slices.Contains(roles, f.in.roleName(role))
		})
	}
	for _, use := range uses {
		if f.isUnanswered(use) {
			silent := f.silentBehind(use)
			f.state.readUnanswered = f.state.readUnanswered || len(silent) == 0 || slices.ContainsFunc(silent, unguarded)
		}
	}
}

// silentBehind returns the roles of each step whose silence may have left a value unanswered. One that was worked out may rest on any.
func (f *Frame) silentBehind(use lang.Use) [][]string {
	root, id := rootOf(use)
	if roles, found := f.run.shown.silent[f.in.stepID(id)]; found && root == "steps" {
		return [][]string{roles}
	}
	return slices.Collect(maps.Values(f.run.shown.silent))
}

// noteEnding marks what the recipe of the frame's use step could not decide.
func (f *Frame) noteEnding(end Ending) {
	for _, member := range []string{"failed", "reason"} {
		f.run.markUnanswered(f.Step(), member, !end.Failed && end.undecided != "")
	}
	for _, output := range end.unknown {
		f.run.markUnanswered(f.Step(), "outputs."+output, true)
	}
}

// needsAnswer reports whether an expression's value depends on an answer that nobody gave. What it lacks for other reasons settles nothing.
func (f *Frame) needsAnswer(source schema.Expr, lacks func(lang.Use) bool) bool {
	compiled := f.run.exprs[source]
	if compiled == nil || len(f.run.shown.unanswered) == 0 {
		return false
	}
	selected := compiled.Selected()
	isUnanswered := func(use lang.Use) bool {
		root, id := rootOf(use)
		return f.isUnanswered(use) || root == "steps" && len(use.Path) <= 2 && slices.ContainsFunc(selected, func(member string) bool {
			return f.isUnanswered(lang.Use{Path: []string{root, id, member}})
		})
	}
	if !slices.ContainsFunc(compiled.Uses(), isUnanswered) {
		return false
	}
	_, known, _ := f.evalPartly(source, func(use lang.Use) bool { return isUnanswered(use) || lacks(use) })
	return !known
}

func (f *Frame) isUnanswered(use lang.Use) bool {
	switch root, name := rootOf(use); {
	case root == "outputs":
		return f.run.holdsUnanswered(f.useStep(), use.Path)
	case root == "values" && f.step != nil:
		return f.run.holdsUnanswered(f.Step(), use.Path[1:])
	case root == "inputs" && f.in != nil:
		return slices.ContainsFunc(f.recipe().Inputs, func(input schema.Field) bool {
			return (name == "" || name == input.Name.Value) &&
				slices.ContainsFunc(f.run.readsOf(input, f.in.inputs[input.Name.Value]), f.run.frameIn(f.in.parent).isUnanswered)
		})
	case root == "steps":
		path := use.Path[min(2, len(use.Path)):]
		return slices.ContainsFunc(f.plan().steps, func(s *planned) bool {
			// A step that gives findings and no fields is read as a whole for its findings, unless needsAnswer sees otherwise.
			fields, _ := s.result.Member("fields")
			forFindings := len(path) == 0 && s.keepsFindings && s.used == nil && len(fields.Members) == 0
			return !s.adopted && (name == "" || name == s.ID.Value) && !forFindings && f.run.holdsUnanswered(f.in.stepID(s.ID.Value), path)
		})
	}
	return false
}

// holdsUnanswered reports whether a path in a step's result leads into an unanswered member, or to something that holds one.
func (r *run) holdsUnanswered(step string, path []string) bool {
	for member := range r.shown.unanswered {
		marked := strings.Split(member.path, ".")
		if n := min(len(marked), len(path)); member.step == step && slices.Equal(marked[:n], path[:n]) {
			return true
		}
	}
	return false
}

// useStep returns the id of the step that uses the frame's recipe, or "" for the run's own.
func (f *Frame) useStep() string { return strings.TrimSuffix(f.in.stepID(""), ".") }
