package steps

import (
	"context"

	"example.com/prr/runner"
	"example.com/prr/schema"
)

// use leaves Recipe, and the gate rule for its failure, to the loader, which alone can read other files.
type use struct {
	Recipe       schema.Name       `yaml:"recipe,required" written:"recipe" doc:"What to run: a name, a path or {git: URL, commit: FULL_ID, path: FILE}."`
	Inputs       []schema.Argument `yaml:"inputs" doc:"Its inputs: a text for a string, an expression for any other type, or a list of texts for a list."`
	Subject      schema.Text       `yaml:"subject" doc:"A text for it to review in place of the run's subject."`
	AllowFailure bool              `yaml:"allow-failure" doc:"Whether the run can pass although the used recipe fails."`
}

type useResult struct {
	Findings []schema.Finding `json:"findings" doc:"The findings that it raised and that stand."`
	Outputs  map[string]any   `json:"outputs" doc:"Its outputs, as outputs.NAME."`
	Failed   bool             `json:"failed" doc:"Whether a fail-if of its gate held, or it ended at a stop with fail."`
	Reason   string           `json:"reason" doc:"Why it failed or, if it did not, why it stopped early."`
}

func (u *use) Result() schema.Type { return schema.TypeOf[useResult]() }

func (u *use) Check(c *runner.Checker) { c.Use(u.Recipe, u.Inputs, u.Subject) }

func (u *use) Run(ctx context.Context, f *runner.Frame) (runner.Output, error) {
	end, record, err := f.Use(ctx)
	if err == nil && end.Failed && !end.Ruled && !u.AllowFailure { // the loader cannot foresee the stop of a custom kind
		err = &runner.Stop{Message: end.Reason, Fail: true}
	}
	return runner.Output{Value: useResult{Outputs: end.Outputs, Failed: end.Failed, Reason: end.Reason}, Record: record}, err
}

func (u *use) Estimate(f *runner.Frame) (runner.Estimate, *runner.Record) { return f.EstimateUse() }
