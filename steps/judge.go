package steps

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.com/prr/internal/base/prompt"
	"example.com/prr/internal/recipe/field"
	"example.com/prr/internal/review/ledger"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

type judge struct {
	Of     schema.Names   `yaml:"of,required" doc:"The step, or list of steps, whose whole record is judged."`
	By     schema.Names   `yaml:"by,required" doc:"The role that judges; of several, the first that is seated."`
	Prompt schema.Text    `yaml:"prompt" doc:"What to ask, after the persona, the subject and the record."`
	Fields []schema.Field `yaml:"fields" doc:"Typed fields that the judge must fill in. The default report shows each under its title."`
	Each   schema.Cond    `yaml:"each" doc:"A condition on one finding. Each match gets a fresh call of its own, and the rest pass through."`
}

type judgeResult struct {
	Text     string           `json:"text" doc:"The judge's summary."`
	Fields   map[string]any   `json:"fields" doc:"The judge's fields."`
	Findings []schema.Finding `json:"findings" doc:"The findings that stand."`
}

func (j *judge) Result() schema.Type {
	return schema.TypeOf[judgeResult]().With("fields", field.Object(j.Fields))
}

func (j *judge) Check(c *runner.Checker) {
	c.Of(j.Of)
	c.Roles(j.By)
	c.Prompt(j.Prompt)
	c.Fields(j.Fields)
	c.Predicate(j.Each)
	c.Raises()
}

func (j *judge) Run(ctx context.Context, f *runner.Frame) (runner.Output, error) {
	role, seated := firstSeated(f, j.By)
	if !seated {
		return j.Skip(f), nil
	}
	h := &judging{frame: f, record: f.Take(j.Of), role: role}
	summary, err := j.decide(ctx, h)
	output := runner.Output{Value: judgeResult{Text: summary.Text, Fields: fieldMap(summary.Fields)}, Record: &h.record}
	if err == nil && (j.Each.Source == "" || len(j.Fields) > 0) {
		output.Summary = &summary
	}
	h.record.Structured, h.record.Prose = true, h.record.Prose && output.Summary == nil
	return output, err
}

// decide rules on the record: in one call if it fits, else in batches and then a call that sums them up.
func (j *judge) decide(ctx context.Context, h *judging) (summary schema.Turn, err error) {
	if h.instructions, err = h.frame.Render(j.Prompt); err != nil {
		return summary, err
	}
	h.anonymizer = newAnonymizer(h.record)
	h.batcher = newBatcher(h.frame, h.record.Subject, []string{h.role}, h.instructions)
	batches, err := j.batches(h)
	if err != nil {
		return summary, err
	}
	if j.Each.Source == "" && len(batches) <= 1 {
		return h.rule(ctx, h.singleRequest(batches, j.Fields))
	}
	requests := make([]request, len(batches))
	for i, b := range batches {
		requests[i] = h.batchRequest(b)
	}
	if summary, err = h.rule(ctx, requests...); err != nil || j.Each.Source != "" && len(j.Fields) == 0 {
		return summary, err
	}
	return h.rule(ctx, h.summaryRequest(summary, j.Fields))
}

func (j *judge) batches(h *judging) ([]batch, error) {
	open := slices.DeleteFunc(slices.Clone(h.record.Findings), func(f schema.Finding) bool { return !ledger.Open(f) })
	if j.Each.Source == "" {
		return h.batcher.batches(open, h.batcher.listRoom(), h.describe), nil
	}
	var batches []batch
	for _, f := range open {
		matches, err := h.frame.Matches(j.Each, f)
		if err != nil {
			return nil, err
		}
		if matches && !f.Status.Dropped() {
			batches = append(batches, h.batcher.batchFor(f))
		}
	}
	return batches, nil
}

// rule makes calls and records what they say. The turn holds all their summaries.
func (h *judging) rule(ctx context.Context, requests ...request) (schema.Turn, error) {
	responses, callErr := consult(ctx, h.frame, requests)
	summary := schema.Turn{Step: h.frame.Step(), Role: h.role}
	for _, r := range responses {
		summary.Text, summary.Fields = prompt.Join(summary.Text, r.Text), r.Fields
		if r.err != nil {
			callErr = cmp.Or(callErr, fmt.Errorf("no judge: %s failed: %w", h.role, r.err))
		}
	}
	added, stances := gather(responses)
	for i := range added {
		if sources := h.anonymizer.rolesNamed(added[i].RaisedBy); len(sources) > 0 && h.record.Prose {
			added[i].RaisedBy = sources
		} else {
			added[i].RaisedBy = []string{h.role}
		}
	}
	h.frame.Rule(stances)
	_, err := h.frame.Raise(ctx, h.record.Subject, added)
	h.record.Findings = h.frame.Findings()
	return summary, cmp.Or(callErr, err)
}

func (j *judge) Skip(f *runner.Frame) runner.Output {
	return runner.Output{Record: new(f.Take(j.Of))}
}

func (j *judge) Estimate(f *runner.Frame) (runner.Estimate, *runner.Record) {
	record, roles := f.Take(j.Of), f.Roles(j.By)
	estimate := runner.Estimate{Fewest: 1, Most: 1}
	switch {
	case len(roles) == 0:
		return runner.Estimate{}, &record
	case j.Each.Source != "":
		estimate = runner.Estimate{Unbounded: true}
	case record.Structured:
		if batches := newBatcher(f, record.Subject, roles[:1], "").mostBatches(); batches > 1 {
			estimate.Most += batches
		}
	}
	// The turn tells a later cross-exam that there may be findings that none of its roles raised.
	record.Structured, record.Turns = true, append(record.Turns, schema.Turn{Step: f.Step()})
	return estimate, &record
}
