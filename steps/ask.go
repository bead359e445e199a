package steps

import (
	"cmp"
	"context"
	"slices"

	"example.com/prr/internal/base/plaintext"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

type ask struct {
	Question schema.Text  `yaml:"question,required" doc:"What to ask."`
	Choices  schema.Names `yaml:"choices" doc:"The answers allowed. Without any, the user types a text."`
	Default  schema.Name  `yaml:"default" doc:"The answer under --yes."`
	Edit     schema.Text  `yaml:"edit" doc:"The text that the choice edit opens in $EDITOR."`
}

type askResult struct {
	Choice string `json:"choice" doc:"The answer."`
	Text   string `json:"text" doc:"The text of edit as the user left it or, with no choices, the answer."`
}

func (a *ask) Result() schema.Type {
	choice := schema.Type{Kind: schema.KindString}
	if len(a.Choices) > 0 {
		choice.Enum = append(a.Choices.Strings(), "")
	}
	return schema.TypeOf[askResult]().With("choice", choice)
}

func (a *ask) Check(c *runner.Checker) {
	choices := a.Choices.Strings()
	c.Text(a.Question)
	c.Text(a.Edit)
	c.Asks(choices)
	if a.Default.Value != "" && len(choices) > 0 && !slices.Contains(choices, a.Default.Value) {
		c.Errorf(a.Default.Pos, "%s", plaintext.Unknown("choice", a.Default.Value, choices))
	}
	for i, choice := range a.Choices {
		if slices.Index(choices, choice.Value) < i {
			c.Errorf(choice.Pos, "the choice %q is listed twice", choice.Value)
		}
		if choice.Value == "edit" && a.Edit.Source == "" {
			c.Errorf(choice.Pos, "the choice edit needs the key edit: the text to open")
		}
	}
}

func (a *ask) Run(ctx context.Context, f *runner.Frame) (runner.Output, error) {
	question, questionErr := f.Render(a.Question)
	edit, err := f.Render(a.Edit)
	if err := cmp.Or(questionErr, err); err != nil {
		return runner.Output{}, err
	}
	decision, err := f.Ask(ctx, schema.Question{Text: question, Choices: a.Choices.Strings(), Default: a.Default.Value, Edit: edit})
	return runner.Output{Value: askResult(decision)}, err
}
