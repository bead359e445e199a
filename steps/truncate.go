package steps

import (
	"cmp"
	"context"

	"example.com/prr/internal/base/prompt"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

type truncate struct {
	Text     schema.Text `yaml:"text,required" doc:"The text to shorten."`
	MaxChars schema.Int  `yaml:"max-chars,required" doc:"The most characters to keep. The cut is at a paragraph, else a sentence, else a character."`
	Keep     prompt.End  `yaml:"keep" enum:"head,tail" default:"head" doc:"The end to keep."`
}

type truncateResult struct {
	Text      string `json:"text" doc:"What was kept, with a line that says how much was not."`
	Truncated bool   `json:"truncated" doc:"Whether anything was cut."`
}

func (t *truncate) Result() schema.Type { return schema.TypeOf[truncateResult]() }

func (t *truncate) Check(c *runner.Checker) {
	c.Text(t.Text)
	c.Int(t.MaxChars, 1, maxChars)
}

func (t *truncate) Run(_ context.Context, f *runner.Frame) (runner.Output, error) {
	text, textErr := f.Render(t.Text)
	limit, err := f.Int(t.MaxChars)
	if err := cmp.Or(textErr, err); err != nil {
		return runner.Output{}, err
	}
	var result truncateResult
	result.Text, result.Truncated = prompt.Cut(text, limit, t.Keep)
	return runner.Output{Value: result}, nil
}
