package runner

import (
	"maps"
	"slices"
	"strings"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/recipe/field"
	"example.com/prr/internal/recipe/lang"
	"example.com/prr/schema"
)

// usedRecipe is the recipe that a step runs, and what the step gives it.
type usedRecipe struct {
	// plan was checked on its own, and so has the names that the recipe's file has.
	plan    *Plan
	inputs  map[string]schema.Given
	subject schema.Text
}

// adopt checks the recipe that a step uses, and makes its steps the step's children, as ID.NAME.
// A run then needs only the outermost plan.
func (p *Plan) adopt(s *planned, recipe *schema.Recipe, kinds []Kind) {
	inner, id := newPlan(recipe, kinds), s.ID.Value
	s.used, s.busy = &usedRecipe{plan: inner, inputs: map[string]schema.Given{}}, true
	outputs, _ := inner.scope.Member("outputs")
	s.result = s.result.With("outputs", outputs)
	for _, output := range outputs.Members {
		p.fromFindings["steps."+id+".outputs."+output.Name] = inner.fromFindings["outputs."+output.Name]
	}

	for _, step := range inner.steps {
		child := *step
		child.ID.Value, child.adopted = id+"."+step.ID.Value, true
		child.index, child.last = s.index+1+step.index, s.index+1+step.last
		if step.asks != nil {
			child.asks = &schema.Question{Step: child.ID.Value, Choices: step.asks.Choices}
		}
		p.steps, p.byID[child.ID.Value] = append(p.steps, &child), &child
	}
	for role := range inner.cast {
		p.cast[id+"_"+role] = true
	}
	for _, effect := range inner.effects {
		effect.Step, effect.Writers = id+"."+effect.Step, prefixed(id+"_", effect.Writers)
		p.effects = append(p.effects, effect)
	}
	p.writers = append(p.writers, prefixed(id+"_", inner.writers)...)
	p.readers = append(p.readers, prefixed(id+"_", inner.readers)...)
	p.problems = append(p.problems, inner.problems...)
	p.raises, p.drops = p.raises || inner.raises, p.drops || inner.drops
	maps.Copy(p.exprs, inner.exprs)
	maps.Copy(p.predicates, inner.predicates)
	maps.Copy(p.templates, inner.templates)
}

func prefixed(prefix string, names []string) (all []string) {
	for _, name := range names {
		all = append(all, prefix+name)
	}
	return all
}

// checkUsedRole refuses a role of a used recipe whose new name, or that of its group, is taken.
func (p *Plan) checkUsedRole(role schema.Role) {
	id, _, _ := strings.Cut(role.Step, ".")
	for _, other := range p.recipe.Roles {
		otherID, _, _ := strings.Cut(other.Step, ".")
		for _, name := range []string{role.Name.Value, role.Group.Value} {
			if s := p.byID[id]; s != nil && otherID != id && name != "" && (name == other.Name.Value || name == other.Group.Value) {
				p.errorf(s.ID.Pos, "this step's recipe brings the role or group %s, and that name is taken; give the step another id", name)
			}
		}
	}
}

// Use checks what a step gives to the recipe that it runs, which is in schema.Recipe.Used under the step's id.
func (c *Checker) Use(name schema.Name, inputs []schema.Argument, subject schema.Text) {
	used := c.step.used
	if used != nil && used.plan.fixedSubject {
		c.Fixed().Text(subject)
		c.plan.fixedSubject = c.plan.fixedSubject || subject.Source == ""
	} else {
		c.Text(subject)
	}
	if used == nil {
		c.inputs[""] = true // any of them may be used by what cannot be checked
		if name.Value != "" {
			c.Errorf(name.Pos, "the recipe of step %q could not be loaded", c.Step())
		}
		return
	}
	used.subject = subject
	c.warnOfUnusedRules(name, used.plan.recipe)
	declared := used.plan.recipe.Inputs
	var names []string
	for _, input := range declared {
		names = append(names, input.Name.Value)
	}
	for _, given := range inputs {
		if i := slices.Index(names, given.Name.Value); i >= 0 {
			used.inputs[given.Name.Value] = given.Value
			c.checkInput(declared[i], given)
		} else {
			c.Errorf(given.Name.Pos, "%s", plaintext.Unknown("input", given.Name.Value, names))
		}
	}
	for _, input := range declared {
		if _, given := used.inputs[input.Name.Value]; !given && input.Default == nil {
			c.Errorf(name.Pos, "recipe %s needs the input %s, which is %s; add it under inputs",
				used.plan.recipe.Name.Value, input.Name.Value, field.Describe(input))
		}
	}
}

// warnOfUnusedRules names the safeguards of a used recipe that only the outer one can set, and does not.
func (c *Checker) warnOfUnusedRules(name schema.Name, used *schema.Recipe) {
	outer := c.plan.recipe
	var keys []string
	if slices.ContainsFunc(used.Subject.Exclude, func(glob schema.Name) bool { return !slices.Contains(outer.Subject.Exclude.Strings(), glob.Value) }) {
		keys = append(keys, "subject.exclude")
	}
	if used.Subject.Unread == schema.UnreadAny && outer.Subject.Unread != schema.UnreadAny {
		keys = append(keys, "subject.unread")
	}
	if used.Limits.Cost > 0 && outer.Limits.Cost == 0 {
		keys = append(keys, "limits.cost")
	}
	for _, key := range keys {
		c.plan.warnf(name.Pos, "recipe %s sets %s, which has no effect in a used recipe; set it in this one too", used.Name.Value, key)
	}
}

// checkInput checks the type of what an input is given and, if that reads nothing, its value.
func (c *Checker) checkInput(input schema.Field, given schema.Argument) {
	// An empty name stands for the inputs as a whole.
	isAmong := func(names []string) bool {
		return slices.Contains(names, input.Name.Value) || slices.Contains(names, "")
	}
	if isAmong(c.step.used.plan.fixed) {
		c = c.Fixed()
	}
	before, value, checkText, unfenced := len(c.plan.problems), given.Value, c.Text, isAmong(c.step.used.plan.unfenced)
	if unfenced {
		checkText = c.Prompt
	}
	switch {
	case value.Items != nil:
		if input.Type != schema.KindList {
			c.Errorf(given.Name.Pos, "input %s must be %s, not a list", input.Name.Value, field.Describe(input))
		}
		for _, item := range value.Items {
			checkText(item)
		}
	case input.Type == schema.KindString:
		checkText(value.Text)
	default:
		if compiled := c.expr(schema.Expr(value.Text), input.Type); compiled != nil && input.Type == schema.KindList {
			c.checkList(given, compiled, unfenced)
		}
	}
	if c.plan.problems[before:].Err() != nil || len(c.plan.readsOf(input, value)) > 0 {
		return
	}
	blank := &run{setup: setup{Plan: c.plan}, vars: map[string]any{}}
	if _, err := blank.frame().input(input, value); err != nil {
		c.Errorf(given.Name.Pos, "%v", err)
	}
}

// checkList checks an expression that gives a list input. unfenced says that a prompt takes its items as instructions.
func (c *Checker) checkList(given schema.Argument, compiled *lang.Expr, unfenced bool) {
	if item := compiled.Type().Elem; item != nil && (item.Kind == schema.KindObject || item.Kind == schema.KindList) {
		c.Errorf(given.Name.Pos, "input %s must be a list of strings; pick a text from each item, as map(findings, .title) does", given.Name.Value)
		return
	}
	if !unfenced {
		return
	}
	untrusted := false
	for _, use := range compiled.Uses() {
		if root, input := rootOf(use); root == "inputs" {
			c.plan.unfenced = append(c.plan.unfenced, input)
		}
		untrusted = untrusted || c.isFreeText(use.Path) || isAuthorsText(use.Path)
	}
	if untrusted {
		c.plan.warnf(given.Name.Pos, "input %s goes into a prompt unfenced, where it could pass for instructions; fence it with data in the used recipe", given.Name.Value)
	}
}

// readsOf returns where the value that an input is given reads the scope.
func (p *Plan) readsOf(input schema.Field, given schema.Given) []lang.Use {
	if compiled := p.exprs[schema.Expr(given.Text)]; compiled != nil && input.Type != schema.KindString {
		return compiled.Uses()
	}
	return p.readsOfTexts(append([]schema.Text{given.Text}, given.Items...)...)
}

func (p *Plan) readsOfTexts(texts ...schema.Text) (uses []lang.Use) {
	for _, text := range texts {
		if compiled := p.templates[text]; compiled != nil {
			uses = append(uses, compiled.Uses()...)
		}
	}
	return uses
}
