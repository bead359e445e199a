package runner_test

import (
	"context"
	"io"
	"strings"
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

func TestAProgramGetsProgressAndEveryReport(t *testing.T) {
	var progress strings.Builder
	m := &model{Replies: replies{"opening/ann": {raises("high No failover")}}}
	result := run{Recipe: ruling, Model: m, Session: runner.Session{Observe: runner.Progress(&progress)}}.Finished(t)
	assert.Contains(t, progress.String(), "ruling: chair answered")
	assert.True(t, result.Unsaved, "with no journal, a report must not offer to resume")
	for _, format := range []string{"markdown", "text", "json", "html", "sarif", "rdjson", "github"} {
		var report strings.Builder
		require.NoError(t, runner.WriteReport(&report, format, result))
		assert.Contains(t, report.String(), "No failover", format)
	}
	assert.ErrorContains(t, runner.WriteReport(io.Discard, "markdwn", result), `"markdown"`)
}

func TestAPreviewUsesUpNothingOfThePreparedRun(t *testing.T) {
	inputs := map[string][]string{"note": {"ghp_" + "Zq8xK2mP9vL4nR7tW1yB5cD3fG6hJ0sA2eUi"}}
	prepared := run{
		Recipe:  "inputs: {note: {}}" + cast + "  - {id: go, ask: {question: Go, choices: [wait, go]}}\n  - {id: a, dispatch: {to: ann}}\noutputs: {choice: steps.go.choice}",
		Options: runner.Options{Inputs: inputs, Answers: map[string][]string{"go": {"go"}}},
	}.Prepare(t)
	assert.Contains(t, inputs["note"][0], "ghp_", "the caller's options are not changed")
	assert.NotContains(t, prepared.Options().Inputs["note"][0], "ghp_")
	for range 2 {
		preview, err := prepared.Preview(t.Context())
		require.NoError(t, err)
		assert.Len(t, preview.Prompts, 1)
		result := prepared.Run(t.Context(), runner.Session{})
		assert.Equal(t, map[string]any{"choice": "go"}, result.Outputs)
		assert.Len(t, result.Calls, 1)
	}
}

// Released programs may compare these types, or use them as map keys. This stops compiling if one gains a slice.
var (
	_ map[schema.CallInfo]bool
	_ map[schema.Price]bool
	_ map[schema.Remark]bool
	_ map[schema.Seat]bool
	_ map[schema.Usage]bool
	_ map[providers.Reply]bool
	_ map[providers.Error]bool
	_ map[runner.Edit]bool
)
