package runner

import (
	"slices"
	"strings"

	"example.com/prr/internal/recipe/lang"
	"example.com/prr/schema"
)

// A step whose roles no provider suits has an empty answer, which a fail-if must not take for a verdict.
// The same goes for each named value, output and input that is worked out from one.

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

// noteAnswer records whether the step, which has just run, had anybody to ask.
func (f *Frame) noteAnswer() {
	if f.step.used == nil && !f.state.named {
		for _, path := range []string{"fields", "replies", "text"} {
			f.run.markUnanswered(f.Step(), path, f.state.lackedReviewer)
		}
	}
}

// needsAnswer reports whether an expression's value depends on an answer that nobody gave.
func (f *Frame) needsAnswer(source schema.Expr) bool {
	if compiled := f.run.exprs[source]; compiled == nil || !slices.ContainsFunc(compiled.Uses(), f.isUnanswered) {
		return false
	}
	_, known, _ := f.evalPartly(source, f.isUnanswered)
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
			// A step that gives findings and no fields is read as a whole for its findings.
			fields, _ := s.result.Member("fields")
			forFindings := len(path) == 0 && s.raises && s.used == nil && len(fields.Members) == 0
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
