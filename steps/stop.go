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
	if s.Fail.Source != "" && s.Fail.Source != "false" {
		c.MayFail()
	}
}

func (s *stop) Run(_ context.Context, f *runner.Frame) (runner.Output, error) {
	message, messageErr := f.Render(s.Message)
	fail, err := f.Bool(s.Fail)
	if err := cmp.Or(messageErr, err); err != nil {
		return runner.Output{}, err
	}
	return runner.Output{}, &runner.Stop{Message: cmp.Or(strings.TrimSpace(message), "stopped at step "+f.Step()), Fail: fail}
}

func (s *stop) Estimate(*runner.Frame) (runner.Estimate, *runner.Record) {
	return runner.Estimate{Stops: true}, nil
}
