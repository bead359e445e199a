package steps

import (
	"cmp"
	"context"

	"example.com/prr/internal/base/prompt"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

type execute struct {
	By       schema.Names `yaml:"by,required" doc:"The role that writes; of several, the first that is seated."`
	Prompt   schema.Text  `yaml:"prompt" doc:"What to do, after the persona and the subject."`
	Worktree schema.Cond  `yaml:"worktree" doc:"Work in a worktree even if the working tree is clean."`
}

const executeRules = "Make the changes in the files of your working folder. Do not commit, switch branches or push: " +
	"that is done for you. End with a short account of what you changed and what you left."

func (e *execute) Result() schema.Type { return schema.TypeOf[runner.Change]() }

func (e *execute) Check(c *runner.Checker) {
	c.Roles(e.By)
	c.Writes(e.By)
	c.Prompt(e.Prompt)
	c.Cond(e.Worktree)
}

func (e *execute) Run(ctx context.Context, f *runner.Frame) (runner.Output, error) {
	role, seated := firstSeated(f, e.By)
	if !seated {
		return runner.Output{}, nil
	}
	area := f.Area(f.Subject(), role)
	instructions, promptErr := area.Frame.Render(e.Prompt)
	worktree, err := f.Bool(e.Worktree)
	if err := cmp.Or(promptErr, err); err != nil {
		return runner.Output{}, err
	}
	change, err := f.Edit(ctx, runner.Edit{Role: role, Worktree: worktree, Subject: ifItFits(f, area.Subject, len(instructions), role), Prompt: prompt.Join(instructions, executeRules)})
	return runner.Output{Value: change, Turns: []schema.Turn{{Step: f.Step(), Role: role, Text: change.Text}}}, err
}

func (e *execute) Estimate(f *runner.Frame) (runner.Estimate, *runner.Record) {
	calls := min(len(f.Roles(e.By)), 1)
	return runner.Estimate{Fewest: calls, Most: calls}, nil
}
