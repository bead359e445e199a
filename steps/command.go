package steps

import (
	"context"
	"strings"
	"time"

	"example.com/prr/runner"
	"example.com/prr/schema"
)

type command struct {
	Argv         []schema.Text `yaml:"argv,required" doc:"The program and its arguments, one text each."`
	Stdin        schema.Text   `yaml:"stdin" doc:"What the program reads."`
	Timeout      time.Duration `yaml:"timeout" default:"10m" doc:"The longest that it may take."`
	AllowFailure schema.Cond   `yaml:"allow-failure" doc:"Go on if it exits with a code other than 0. Otherwise the run is incomplete."`
}

func (c *command) Result() schema.Type { return schema.TypeOf[runner.Exit]() }

func (c *command) Check(check *runner.Checker) {
	words := make([]string, len(c.Argv))
	for i, arg := range c.Argv {
		check.Text(arg)
		words[i] = arg.Source
	}
	switch {
	case c.Argv == nil:
	case len(c.Argv) == 0:
		check.Errorf(schema.Pos{}, "argv needs a program to run")
	case len(c.Argv) == 1 && strings.Contains(c.Argv[0].Source, " ") && !strings.ContainsAny(c.Argv[0].Source, "/{"):
		check.Errorf(c.Argv[0].Pos, "there is no shell to split this into words; write argv: [%s]", strings.Join(strings.Fields(c.Argv[0].Source), ", "))
	}
	check.Text(c.Stdin)
	check.Cond(c.AllowFailure)
	check.Runs(words...)
}

func (c *command) Run(ctx context.Context, f *runner.Frame) (output runner.Output, err error) {
	run := runner.Command{Argv: make([]string, len(c.Argv)), Timeout: c.Timeout}
	for i, arg := range c.Argv {
		if run.Argv[i], err = f.Render(arg); err != nil {
			return output, err
		}
	}
	if run.Stdin, err = f.Render(c.Stdin); err != nil {
		return output, err
	}
	if run.AllowFailure, err = f.Bool(c.AllowFailure); err != nil {
		return output, err
	}
	output.Value, err = f.Exec(ctx, run)
	return output, err
}
