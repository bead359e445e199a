package script

import (
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/internal/review/memory"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

// outline is what a script needs to know of a recipe's steps.
type outline struct {
	ids  []string
	byID map[string]outlined
}

type outlined struct {
	kind   string
	result schema.Type
}

// Check refuses keys that name no step or role of a recipe that runner.Check has passed, and
// results that do not fit their step. Mistakes come as schema.Problems.
func (s *Script) Check(recipe *schema.Recipe, kinds []runner.Kind) error {
	steps := outline{byID: map[string]outlined{}}
	for _, id := range []string{memory.RecheckStep, memory.SameFaultStep} {
		steps.byID[id] = outlined{kind: id}
	}
	steps.add(recipe, recipe.Steps, "", kinds)
	roles := make([]string, len(recipe.Roles))
	for i, role := range recipe.Roles {
		roles[i] = role.Name.Value
	}
	var problems schema.Problems
	for _, p := range s.parts {
		problems = append(problems, s.checkKey(p, steps, roles)...)
		problems = append(problems, s.checkResults(p, steps.byID[p.step])...)
	}
	return yamlfile.Annotate(problems, s.files).Err()
}

// add enters steps of a recipe. The ids of a used recipe's steps have a prefix.
func (o *outline) add(recipe *schema.Recipe, steps []schema.Step, prefix string, kinds []runner.Kind) {
	for _, step := range steps {
		i := slices.IndexFunc(kinds, func(k runner.Kind) bool { return slices.Contains(step.Kinds.Strings(), k.Name) })
		if i < 0 {
			continue
		}
		keys := kinds[i].New()
		_ = step.Decode(kinds[i].Name, keys) // runner.Check reports its mistakes
		id := prefix + step.ID.Value
		o.ids = append(o.ids, id)
		o.byID[id] = outlined{kind: kinds[i].Name, result: keys.Result()}
		if parent, ok := keys.(runner.Parent); ok {
			o.add(recipe, parent.Children(), prefix, kinds)
		}
		if used := recipe.Used[step.ID.Value]; used != nil {
			o.add(used, used.Steps, id+".", kinds)
		}
	}
}

func (s *Script) checkKey(p *part, steps outline, roles []string) schema.Problems {
	step, known := steps.byID[p.step]
	hasRole := p.key.Value != p.step
	var found schema.Problem
	switch {
	case !known:
		found = problem(p.key.Pos, "%s", plaintext.Unknown("step", p.step, steps.ids))
	case step.kind == "use":
		found = problem(p.key.Pos, "%s runs another recipe; name a step and a role of that, as %[1]s.STEP/%s_ROLE", p.step, strings.ReplaceAll(p.step, ".", "_"))
	case hasRole && (step.kind == "ask" || step.kind == "command"):
		found = problem(p.key.Pos, "no role answers this %s step; use the key %s alone", step.kind, p.step)
	case hasRole && !slices.Contains(roles, p.role):
		found = problem(p.key.Pos, "%s", plaintext.Unknown("role", p.role, roles))
	case !hasRole && formFor(step.kind) == nil:
		found = problem(p.key.Pos, "%s is a %s step; only ask, command, execute and reproduce take a key with no role, so write %[1]s/ROLE", p.step, step.kind)
	default:
		return nil
	}
	return schema.Problems{found}
}

func (s *Script) checkResults(p *part, step outlined) schema.Problems {
	var problems schema.Problems
	choice, _ := step.result.Member("choice")
	choices := slices.DeleteFunc(slices.Clone(choice.Enum), func(c string) bool { return c == "" })
	for _, l := range p.lines {
		result := formFor(step.kind)
		if result == nil || l.failure != nil || p.role != "" && outcomes[step.kind] != nil {
			continue
		}
		problems = append(problems, s.read(l, result)...)
		if v, ok := result.(*verdict); ok {
			problems = append(problems, checkOutcome(l, v, step.kind)...)
		}
		if d, ok := result.(*decision); ok && d.Choice != nil && len(choices) > 0 && !slices.Contains(choices, *d.Choice) {
			problems = append(problems, problem(l.node.Pos, "%s", plaintext.Unknown("choice", *d.Choice, choices)))
		}
	}
	return problems
}

func checkOutcome(l *line, v *verdict, kind string) schema.Problems {
	var known []string
	for _, outcome := range outcomes[kind] {
		known = append(known, string(outcome))
	}
	if slices.Contains(known, v.Outcome) || v.Outcome == "" && l.node.Kind == yamlfile.Mapping { // the decoder has said that it is missing
		return nil
	}
	return schema.Problems{problem(l.node.Pos, "%s", plaintext.Unknown("outcome", v.Outcome, known))}
}
