package steps

import (
	"context"

	"example.com/prr/runner"
	"example.com/prr/schema"
)

type repeat struct {
	Steps []schema.Step `yaml:"steps,required" doc:"The steps of one pass. They see loop, and may refer to themselves and to each other."`
	Until schema.Cond   `yaml:"until" doc:"Checked after each pass. Without it, every pass is made."`
	Max   schema.Int    `yaml:"max,required" doc:"The most passes."`
}

type repeatResult struct {
	Passes    int  `json:"passes" doc:"How many passes were begun."`
	Converged bool `json:"converged" doc:"Whether until held."`
}

func (r *repeat) Result() schema.Type { return schema.TypeOf[repeatResult]() }

func (r *repeat) Children() []schema.Step { return r.Steps }

func (r *repeat) Check(c *runner.Checker) {
	if r.Steps != nil && len(r.Steps) == 0 {
		c.Errorf(schema.Pos{}, "repeat needs at least one step")
	}
	c.Int(r.Max, 0, maxPasses)
	c.Loop().Steps(r.Steps)
	c.Loop().Cond(r.Until)
}

func (r *repeat) Run(ctx context.Context, f *runner.Frame) (runner.Output, error) {
	var result repeatResult
	most, err := f.Int(r.Max)
	for err == nil && !result.Converged && result.Passes < most {
		result.Passes++
		pass := f.Pass(result.Passes, most)
		if err = pass.Run(ctx, r.Steps); err == nil {
			result.Converged, err = pass.Bool(r.Until)
		}
	}
	return runner.Output{Value: result}, err
}

func (r *repeat) Estimate(f *runner.Frame) (runner.Estimate, *runner.Record) {
	least, most := f.Range(r.Max)
	estimate := f.Pass(1, most).Estimate(r.Steps)
	later := estimate
	if most > 1 { // a step may take what a later one left in the pass before
		later = f.Pass(1, most).Estimate(r.Steps)
	}
	estimate.Unbounded = most > 0 && (estimate.Unbounded || later.Unbounded)
	if r.Until.Source != "" || estimate.Stops {
		least = min(least, 1)
	}
	once := min(least, 1) * estimate.Once
	estimate.Fewest, estimate.Most = once+least*(estimate.Fewest-estimate.Once), min(most, 1)*estimate.Most+max(most-1, 0)*max(estimate.Most, later.Most)
	estimate.Once = once
	return estimate, nil
}
