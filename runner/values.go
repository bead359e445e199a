package runner

import (
	"slices"

	"example.com/prr/schema"
)

// Values checks named expressions, each of which sees those before it as values.NAME, and makes
// them the members of the step's result, with their types.
func (c *Checker) Values(values []schema.Output) {
	known := schema.Type{Kind: schema.KindObject}
	for _, value := range values {
		c.plan.checkName("value", value.Name)
		t := schema.Type{Kind: schema.KindAny}
		switch compiled := c.With("values", known).expr(value.Value, schema.KindAny); {
		case value.Name.Value == "ran":
			c.Errorf(value.Name.Pos, "every step has a member named ran; give this value another name")
			continue
		case value.Value.Source == "":
			c.Errorf(value.Name.Pos, "value %q needs an expression", value.Name.Value)
		case compiled != nil:
			t = compiled.Type()
			reads := c.plan.readsFindings(compiled)
			c.plan.fromFindings["values."+value.Name.Value], c.plan.fromFindings["steps."+c.step.ID.Value+"."+value.Name.Value] = reads, reads
		}
		known = known.With(value.Name.Value, t)
	}
	c.step.result = known.With("ran", schema.Type{Kind: schema.KindBool})
	// Every scope shares this list of members, so all that is checked from here on sees the types.
	steps, _ := c.scope.Member("steps")
	if i := slices.IndexFunc(steps.Members, func(m schema.Member) bool { return m.Name == c.step.ID.Value }); i >= 0 {
		steps.Members[i].Type = c.step.result
	}
}

// Values evaluates what Checker.Values has checked.
func (f *Frame) Values(values []schema.Output) (map[string]any, error) {
	known := map[string]any{}
	f.state.named = true
	for _, value := range values {
		result, err := f.With("values", known).eval(value.Value)
		if err != nil {
			return nil, err
		}
		f.run.markUnanswered(f.Step(), value.Name.Value, f.With("values", known).needsAnswer(value.Value, f.lacksValue))
		known[value.Name.Value] = result
	}
	return known, nil
}
