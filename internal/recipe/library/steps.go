package library

import (
	"slices"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/schema"
)

// mergeSteps changes, deletes and adds to inherited steps, by id.
func (m *merger) mergeSteps(inherited, own []*yamlfile.Node) []*yamlfile.Node {
	steps := slices.Clone(inherited)
	lines := map[string]int{}
	for _, step := range own {
		id := idOf(step)
		if line, repeated := lines[id]; repeated && id != "" {
			m.report(step.Get("id").Pos, "duplicate step %q; it is already on line %d", id, line)
			continue
		}
		lines[id] = step.Pos.Line
		deleted := deletedBeside(own, step)
		switch at, loop := m.indexOfKept(steps, id), m.listHolding(steps, id, deleted); {
		case at < 0 && loop != nil && m.listHolding(inherited, id, nil) != nil:
			loop.Items = m.mergeSteps(loop.Items, []*yamlfile.Node{step})
		case at < 0 && id != "" && m.goneAlready(stepPath(id), schema.Name{Value: id, Pos: step.Get("id").Pos}, hasNullKind(step)):
		case at < 0:
			steps = m.addStep(steps, step, deleted)
		case !m.mayChange(steps[at], step):
		case m.deletes(step):
			m.deleted[steps[at]] = true
			eachStep(&yamlfile.Node{Items: steps[at : at+1]}, 1, func(gone *yamlfile.Node, _ int) { m.noteDeleted(stepPath(idOf(gone))) })
		default:
			steps[at] = m.mergeMapping(stepPath(id), steps[at], step)
		}
	}
	return steps
}

// listHolding returns the list, inside one of some steps, that has the step with an id, or nil.
// It passes over steps that are being deleted, since their ids are free for new ones.
func (m *merger) listHolding(steps []*yamlfile.Node, id string, deleted []string) *yamlfile.Node {
	for _, step := range steps {
		for _, kind := range yamlfile.StepKinds(step) {
			list := kind.Value.Get("steps")
			if list == nil || m.deleted[step] || slices.Contains(deleted, idOf(step)) || slices.Contains(deleted, id) {
				continue
			}
			if m.indexOfKept(list.Items, id) >= 0 {
				return list
			}
			if deeper := m.listHolding(list.Items, id, deleted); deeper != nil {
				return deeper
			}
		}
	}
	return nil
}

func (m *merger) indexOfKept(steps []*yamlfile.Node, id string) int {
	return slices.IndexFunc(steps, func(step *yamlfile.Node) bool { return id != "" && idOf(step) == id && !m.deleted[step] })
}

// deletedBeside returns the ids that a list of steps deletes, at any depth, but for one of them.
func deletedBeside(steps []*yamlfile.Node, except *yamlfile.Node) (ids []string) {
	eachStep(&yamlfile.Node{Items: steps}, 1, func(step *yamlfile.Node, _ int) {
		if step != except && hasNullKind(step) {
			ids = append(ids, idOf(step))
		}
	})
	return ids
}

func (m *merger) addStep(steps []*yamlfile.Node, step *yamlfile.Node, deleted []string) []*yamlfile.Node {
	if before := step.Get("before"); before.Is(yamlfile.Scalar) && indexOf(steps, before.Value) < 0 {
		if loop := m.listHolding(steps, before.Value, deleted); loop != nil {
			loop.Items = m.addStep(loop.Items, step, deleted)
			return steps
		}
	}
	at := len(steps)
	if before := step.Take("before"); before.Is(yamlfile.Scalar) {
		at = indexOf(steps, before.Value)
		if at < 0 {
			m.report(before.Pos, "%s", plaintext.Unknown("step", before.Value, idsOf(steps)))
			at = len(steps)
		}
	} else if before != nil && before.Kind != yamlfile.Broken {
		m.report(before.Pos, `"before" must be the id of one step`)
	}
	kinds := yamlfile.StepKinds(step)
	if id := idOf(step); id != "" && len(kinds) == 0 {
		m.report(step.Get("id").Pos, "a new step needs a kind, and no such step is inherited: %s", plaintext.Unknown("step", id, idsOf(steps)))
		return steps
	} else if id != "" && isWrittenNull(kinds[0].Value) {
		m.report(step.Get("id").Pos, "there is nothing to delete: %s; to add a step with no keys, write {}", plaintext.Unknown("step", id, idsOf(steps)))
		return steps
	}
	for _, kind := range kinds {
		m.checkUnplaced(kind.Value.Get("steps"))
	}
	return slices.Insert(steps, at, step)
}

// mayChange reports whether a step keeps the kind and the place of the inherited one.
func (ld *loader) mayChange(inherited, step *yamlfile.Node) bool {
	if before := step.Take("before"); before != nil {
		ld.report(before.Pos, `step %q is inherited and keeps its place; "before" places a new step`, idOf(step))
	}
	kinds := yamlfile.StepKinds(inherited)
	for _, kind := range yamlfile.StepKinds(step) {
		if len(kinds) == 0 || inherited.Get(kind.Key.Value) != nil {
			continue
		}
		choices := []string{kinds[0].Key.Value, "id", "title", "if"}
		if plaintext.Nearest(kind.Key.Value, choices) != "" {
			ld.report(kind.Key.Pos, "%s", plaintext.Unknown("key", kind.Key.Value, choices))
		} else {
			ld.report(kind.Key.Pos, "step %q is inherited as %q and cannot change kind to %q; put that kind's keys under it, or delete it with %[2]q set to null and add a step with another id",
				idOf(step), kinds[0].Key.Value, kind.Key.Value)
		}
		return false
	}
	return true
}

// deletes reports whether a step's kind is null.
func (m *merger) deletes(step *yamlfile.Node) bool {
	for _, kind := range yamlfile.StepKinds(step) {
		if kind.Value.Kind != yamlfile.Null {
			continue
		}
		if step.Get("if") != nil || step.Get("title") != nil {
			m.report(kind.Key.Pos, "an empty %q deletes step %q, yet the step is also changed here; to keep it, leave %[1]q out", kind.Key.Value, idOf(step))
		} else {
			m.warnIfBlank(kind)
		}
		return true
	}
	return false
}

func hasNullKind(step *yamlfile.Node) bool {
	return slices.ContainsFunc(yamlfile.StepKinds(step), func(kind yamlfile.Entry) bool { return kind.Value.Kind == yamlfile.Null })
}

// checkUnplaced reports each "before" in a list of steps that extends no other.
func (ld *loader) checkUnplaced(list *yamlfile.Node) {
	eachStep(list, 1, func(step *yamlfile.Node, _ int) {
		if before := step.Take("before"); before != nil {
			ld.report(before.Pos, `"before" places a step among inherited ones, and there are none here; write the steps in the order that they run`)
		}
	})
}

// checkSteps reports whether a recipe's steps are within the limits.
func (ld *loader) checkSteps(root *yamlfile.Node) bool {
	count, ok := 0, true
	eachStep(root.Get("steps"), 1, func(step *yamlfile.Node, depth int) {
		count++
		switch {
		case !ok:
		case depth > yamlfile.MaxStepNesting:
			ld.report(step.Pos, "steps are nested more than %d deep; that is the limit", yamlfile.MaxStepNesting)
			ok = false
		case count > yamlfile.MaxSteps:
			ld.report(step.Pos, "there are more than %d steps; that is the limit", yamlfile.MaxSteps)
			ok = false
		}
	})
	return ok
}

func eachStep(list *yamlfile.Node, depth int, visit func(step *yamlfile.Node, depth int)) {
	if list == nil {
		return
	}
	for _, step := range list.Items {
		visit(step, depth)
		for _, kind := range yamlfile.StepKinds(step) {
			eachStep(kind.Value.Get("steps"), depth+1, visit)
		}
	}
}

func idOf(step *yamlfile.Node) string {
	if id := step.Get("id"); id.Is(yamlfile.Scalar) {
		return id.Value
	}
	return ""
}

func idsOf(steps []*yamlfile.Node) []string {
	var ids []string
	for _, step := range steps {
		if id := idOf(step); id != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

func indexOf(steps []*yamlfile.Node, id string) int {
	return slices.IndexFunc(steps, func(step *yamlfile.Node) bool { return id != "" && idOf(step) == id })
}
