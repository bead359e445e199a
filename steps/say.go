package steps

import (
	"cmp"
	"context"
	"strings"

	"example.com/prr/runner"
	"example.com/prr/schema"
)

type say struct {
	Text    schema.Text `yaml:"text,required" doc:"What to show, among the progress."`
	Warning schema.Cond `yaml:"warning" doc:"Make it a warning, which the report repeats."`
}

func (s *say) Result() schema.Type { return schema.Type{Kind: schema.KindObject} }

func (s *say) Check(c *runner.Checker) {
	c.Text(s.Text)
	c.Cond(s.Warning)
}

func (s *say) Run(_ context.Context, f *runner.Frame) (runner.Output, error) {
	text, textErr := f.Render(s.Text)
	warning, err := f.Bool(s.Warning)
	if err := cmp.Or(textErr, err); err != nil {
		return runner.Output{}, err
	}
	text = strings.TrimSpace(text)
	switch {
	case text == "":
	case warning:
		f.Warn("%s", text)
	default:
		f.Say(text)
	}
	return runner.Output{}, nil
}
