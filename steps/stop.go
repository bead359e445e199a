package steps

import (
	"cmp"
	"context"
	"strings"

	"example.com/prr/runner"
	"example.com/prr/schema"
)

type stop struct {
	Message schema.Text `yaml:"message" doc:"Why, for the top of the report."`
	Fail    schema.Cond `yaml:"fail" doc:"Make the run fail."`
}

func (s *stop) Result() schema.Type { return schema.Type{Kind: schema.KindObject} }

func (s *stop) Check(c *runner.Checker) {
	c.Text(s.Message)
	c.Cond(s.Fail)
	c.MayFailIf(s.Fail)
}

func (s *stop) Run(ctx context.Context, f *runner.Frame) (runner.Output, error) {
	var message string
	var fail bool
	if err := f.Decide(ctx, func() (err error) {
		if message, err = f.Render(s.Message); err == nil {
			fail, err = f.Bool(s.Fail)
		}
		return err
	}); err != nil {
		return runner.Output{}, err
	}
	return runner.Output{}, &runner.Stop{Message: cmp.Or(strings.TrimSpace(message), "stopped at step "+f.Step()), Fail: fail}
}

func (s *stop) Estimate(*runner.Frame) (runner.Estimate, *runner.Record) {
	return runner.Estimate{Stops: true}, nil
}
