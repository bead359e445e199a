package steps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"example.com/prr/internal/base/marker"
	"example.com/prr/internal/base/prompt"
	"example.com/prr/internal/repo/subject"
	"example.com/prr/internal/review/reply"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

type bounce struct {
	Document schema.Text  `yaml:"document,required" doc:"The document to start from."`
	Between  schema.Names `yaml:"between,required" doc:"The roles that take turns, in order."`
	Prompt   schema.Text  `yaml:"prompt" doc:"What to ask in each pass. It sees loop and document."`
	Until    schema.Cond  `yaml:"until" doc:"Checked after each pass; it sees loop and document. Unless stated, markers(document) == 0."`
	Max      schema.Int   `yaml:"max" default:"6" doc:"The most passes."`
}

type bounceResult struct {
	Document  string `json:"document" doc:"The document after the last pass."`
	Passes    int    `json:"passes" doc:"How many passes were made."`
	Converged bool   `json:"converged" doc:"Whether until held."`
	Markers   int    `json:"markers" doc:"How many notes are still open."`
}

const bounceRules = "Edit the document itself, so that it reads as one author's. Where you disagree and cannot settle it, write " +
	"[CONTESTED] and a concrete alternative. Where it could be read in two ways, write [CLARIFY] and both readings. " +
	"Settle the notes that you inherit where you can, and remove their markers. Put a marker that you only mention in backticks. Refine it; do not grow it."

func (b *bounce) Result() schema.Type { return schema.TypeOf[bounceResult]() }

func (b *bounce) Check(c *runner.Checker) {
	c.Text(b.Document)
	c.Roles(b.Between)
	c.Int(b.Max, 0, maxPasses)
	pass := c.Loop().With("document", schema.Type{Kind: schema.KindString})
	pass.Prompt(b.Prompt)
	pass.Cond(b.Until)
}

func (b *bounce) Run(ctx context.Context, f *runner.Frame) (runner.Output, error) {
	var result bounceResult
	err := b.bounce(ctx, f, &result)
	result.Markers = marker.Count(result.Document)
	return runner.Output{Value: result}, err
}

func (b *bounce) bounce(ctx context.Context, f *runner.Frame, result *bounceResult) (err error) {
	if result.Document, err = f.Render(b.Document); err != nil || strings.TrimSpace(result.Document) == "" {
		return cmp.Or(err, errors.New("its document is empty"))
	}
	most, err := f.Int(b.Max)
	if err != nil {
		return err
	}
	roles := f.Roles(b.Between)
	if len(roles) == 0 {
		f.WarnUnseated()
		return nil
	}
	background := f.Subject()
	namesFiles := background.Kind == schema.SubjectText && len(background.Files) > 0
	if !namesFiles && strings.TrimSpace(subject.Text(*background)) == strings.TrimSpace(result.Document) {
		background = nil
	}
	f.Draft(0, "", result.Document)
	d := newDraft(result.Document)
	for number := 1; number <= most && !result.Converged; number++ {
		pass, role := f.Pass(number, most), roles[(number-1)%len(roles)]
		area := pass.Area(background, role)
		answer, err := b.revise(ctx, area.Frame, role, area.Subject, d)
		switch {
		case err != nil:
			return err
		case answer.Err != nil && number == 1:
			return fmt.Errorf("no pass was made: %s failed: %w", role, answer.Err)
		case answer.Err != nil:
			return nil //nolint:nilerr // the rest could only agree with themselves; the role is reported as lost
		}
		d = d.next(answer.Text)
		result.Document, result.Passes = d.text, number
		f.Draft(number, role, d.text)
		if d.hasSwollen() {
			f.Warn("the document of step %s has grown to over %d times its length", f.Step(), mostGrowth)
		}
		if result.Converged, err = b.done(pass, d.text); err != nil {
			return err
		}
	}
	return nil
}

// revise has one role make its pass. The answer's text is the new document.
func (b *bounce) revise(ctx context.Context, pass *runner.Frame, role string, background *schema.Subject, d draft) (runner.Answer, error) {
	instructions, err := pass.With("document", d.text).Render(b.Prompt)
	if err != nil {
		return runner.Answer{}, err
	}
	form := reply.Form{Kind: reply.Document}
	asked := prompt.Join(prompt.Fence("the document", d.text), instructions, bounceRules, d.overdue())
	var revised reply.Reply
	answers, err := pass.Call(ctx, runner.Call{
		Role: role, Form: string(form.Kind), Blank: d.text, Subject: ifItFits(pass, background, len(asked), role),
		Prompt: prompt.Join(asked, form.Instructions()),
		Accept: func(answer string) (err error) {
			if revised, err = form.Read(answer, d.text); err != nil {
				return err
			}
			return d.checkWhole(revised.Text)
		},
	})
	return runner.Answer{Text: revised.Text, Err: answers[0].Err}, err
}

func (b *bounce) done(pass *runner.Frame, document string) (bool, error) {
	if b.Until.Source == "" {
		return marker.Count(document) == 0, nil
	}
	return pass.With("document", document).Bool(b.Until)
}

func (b *bounce) Estimate(f *runner.Frame) (runner.Estimate, *runner.Record) {
	if len(f.Roles(b.Between)) == 0 {
		return runner.Estimate{}, nil
	}
	least, most := f.Range(b.Max)
	return runner.Estimate{Fewest: min(least, 1), Most: most}, nil
}
