package runner

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"example.com/prr/internal/base/markdown"
	"example.com/prr/internal/review/ledger"
	"example.com/prr/schema"
)

// finish completes the result, given the error that ended the steps, if any.
func (r *run) finish(ended error) {
	result := &r.result
	stop, stopped := errors.AsType[*Stop](ended)
	r.account(stopped || ended == nil)
	result.Findings, result.Dropped = ledger.Order(r.findings)
	result.Steps, result.Usage = r.stepRuns(), r.usage()
	result.Turns = slices.DeleteFunc(result.Turns, func(t schema.Turn) bool { return t.Text == "" && len(t.Fields) == 0 })
	result.Outcome, result.Outputs = schema.Passed, map[string]any{}

	if stopped {
		result.Reason, ended = stop.Message, nil
		if stop.Fail {
			result.Outcome = schema.Failed
		}
	}
	if ended == nil {
		ended = r.conclude()
	}
	waiting, paused := errors.AsType[*pause](ended)
	switch {
	case ended == nil:
	case paused:
		result.Outcome, result.Reason, result.Question = schema.Paused, waiting.Error(), &waiting.question
	case errors.Is(ended, context.Canceled):
		result.Outcome, result.Reason = schema.Interrupted, ""
	default:
		result.Outcome, result.Reason = schema.Incomplete, r.screen.Text(ended.Error())
	}
	r.warnOfUsedGates()
	result.Memory, result.Members = r.memory(stop), r.asRaised()
	result.Warnings = append(result.Warnings, r.secretsWarning()...)
}

// conclude works out outputs, gate and report. The outputs and the report of a run that is
// incomplete are left out, since they would speak as if the review had happened.
func (r *run) conclude() error {
	f := r.frame()
	if err := r.ledger.Verify(slices.Concat(r.result.Findings, r.result.Dropped)); err != nil {
		return err
	}
	f.showCarried()
	if err := f.gateUnrunUses(); err != nil {
		return err
	}
	switch {
	case !r.nothingToReview():
	case len(r.Subject.Skipped) > 0:
		r.result.Reason = "every file was skipped"
	default:
		r.result.Reason = "there are no changes to review"
	}
	end, err := f.decide(Ending{})
	if err == nil {
		err = r.gate(end)
	}
	if err == nil && !r.noReviewers() {
		r.result.Report, err = f.report()
	}
	if err == nil && !r.nothingToReview() {
		r.screen.Value(&end.Outputs)
		r.result.Outputs = end.Outputs
	}
	return err
}

func (f *Frame) report() ([]schema.Passage, error) {
	var passages []schema.Passage
	for _, section := range f.run.recipe.Report {
		wanted, err := f.holds(section.If)
		if err != nil {
			return nil, err
		}
		if !wanted {
			continue
		}
		text, textErr := f.Render(section.Text)
		ids, err := f.findingIDs(section.Findings)
		if err := cmp.Or(textErr, err); err != nil {
			return nil, err
		}
		// Reports leave the label of their last line for scripts to match, so it must be the recipe's.
		text = markdown.SplitLastLabel(text, section.Text.Source)
		passages = append(passages, schema.Passage{Title: f.run.screen.Text(section.Title), Text: text, Findings: ids})
	}
	return passages, nil
}

// findingIDs returns the findings that an expression gives. One that has since been merged stands for its group.
func (f *Frame) findingIDs(source schema.Expr) ([]string, error) {
	if source.Source == "" {
		return nil, nil
	}
	value, err := f.eval(source)
	items, _ := value.([]any)
	var ids []string
	for _, item := range items {
		finding, _ := item.(map[string]any)
		id, _ := finding["id"].(string)
		i := slices.IndexFunc(f.run.findings, func(group schema.Finding) bool { return slices.Contains(ledger.Members(group), id) })
		if i >= 0 && !slices.Contains(ids, f.run.findings[i].ID) {
			ids = append(ids, f.run.findings[i].ID)
		}
	}
	return ids, err
}
