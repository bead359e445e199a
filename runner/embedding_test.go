package runner_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/runtest"
	"example.com/prr/providers"
	"example.com/prr/runner"
	"example.com/prr/schema"
)

// alarm is a kind that raises a finding with no role behind it.
type alarm struct{}

func (*alarm) Result() schema.Type   { return schema.TypeOf[struct{}]() }
func (*alarm) Check(*runner.Checker) {}

func (*alarm) Run(ctx context.Context, f *runner.Frame) (runner.Output, error) {
	raised, err := f.Raise(ctx, f.Subject(), []schema.Finding{{Title: "Alarm", Severity: schema.Low}})
	return runner.Output{Record: &runner.Record{Subject: f.Subject(), Structured: true, Findings: raised}}, err
}

func TestAJudgeIsToldThatCodeRaisedAFinding(t *testing.T) {
	plan, err := runtest.Check(t, cast+"  - {id: check, alarm: {}}\n  - {id: ruling, judge: {of: check, by: chair}}\n",
		runner.Kind{Name: "alarm", New: func() runner.Step { return new(alarm) }})
	require.NoError(t, err)
	m := &model{}
	result, err := plan.Run(t.Context(), runner.Options{Subject: schema.Subject{Text: "A plan."}, Dir: t.TempDir(), Providers: m.Specs()})
	require.NoError(t, err)
	assert.Len(t, result.Findings, 1)
	assert.Contains(t, m.Prompts("ruling/chair")[0], "Raised by: a check in code")
}

func TestOptionsThatCouldNeverWorkAreRefused(t *testing.T) {
	plan, err := runtest.Check(t, opening)
	require.NoError(t, err)
	for message, options := range map[string]runner.Options{
		`subject kind`:              {Subject: schema.Subject{Kind: "Text", Text: "A plan."}, Providers: (&model{}).Specs()},
		`"mine" has a nil Provider`: {Subject: schema.Subject{Text: "A plan."}, Providers: []providers.Spec{{Name: "mine"}}},
	} {
		options.Dir = t.TempDir()
		_, err := plan.Run(t.Context(), options)
		assert.ErrorContains(t, err, message)
	}
}
