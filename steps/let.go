package steps

import (
	"context"

	"example.com/prr/runner"
	"example.com/prr/schema"
)

type let struct {
	Values []schema.Output `yaml:"values,required" doc:"Named expressions, which become the step's result. Each sees those before it as values.NAME."`
}

// Result has the names only. Check adds their types, so a step in a loop that looks ahead sees them untyped.
func (l *let) Result() schema.Type {
	result := schema.Type{Kind: schema.KindObject}
	for _, value := range l.Values {
		result = result.With(value.Name.Value, schema.Type{Kind: schema.KindAny})
	}
	return result
}

func (l *let) Check(c *runner.Checker) { c.Values(l.Values) }

func (l *let) Run(_ context.Context, f *runner.Frame) (runner.Output, error) {
	values, err := f.Values(l.Values)
	return runner.Output{Value: values}, err
}
