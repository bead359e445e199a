package runner_test

import (
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/runner"
	"example.com/prr/schema"
)

const withInputs = ruling + `
inputs: {rounds: {type: int, max: 4}, deep: {type: bool, default: false}, tags: {type: list, default: [a]}}
outputs: {rounds: inputs.rounds + 1, deep: inputs.deep, tags: inputs.tags}`

func TestInputsAreTyped(t *testing.T) {
	result := run{Recipe: withInputs, Options: runner.Options{Inputs: map[string][]string{"rounds": {"1", "2"}, "tags": {"x", "y"}}}}.Finished(t)
	assert.Equal(t, map[string]any{"rounds": 3, "deep": false, "tags": []any{"x", "y"}}, result.Outputs)
}

func TestBadOptionsAreRefusedTogetherBeforeAnyCall(t *testing.T) {
	m := &model{}
	plan, options := run{Recipe: withInputs, Model: m, Options: runner.Options{
		Inputs: map[string][]string{"deep": {"very"}, "tag": {"x"}}, Roles: map[string]string{"char": "x"},
		Answers: map[string][]string{"go": {"y"}}, FailOn: "hihg", MaxCost: -1,
	}}.Plan(t)
	_, err := plan.Run(t.Context(), options)
	for _, want := range []string{"(--rounds) is required", "true or false", `mean "tags"`, `mean "chair"`, `question "go"`, `mean "high"`, "negative"} {
		assert.ErrorContains(t, err, want)
	}
	assert.Empty(t, m.Requests(""))
}

func TestARoleThatIsLeftOutDoesNotDegradeTheRun(t *testing.T) {
	m := &model{}
	result := run{Model: m, Recipe: `
roles:
  ann: {group: panel, prefer: 'stand-in:big', effort: high}
  db: {group: panel, if: 'mentions("redis")', access: none}
  auth: {group: panel, if: 'changed("auth/**")'}
  spare: {group: panel, optional: true}
steps: [{id: a, dispatch: {to: panel, quorum: all}}]
outputs: {seated: '[roles.ann.seated, roles.db.seated, roles.auth.seated, roles.spare.seated]', model: roles.ann.model}`}.Finished(t)
	assert.Equal(t, map[string]any{"seated": []any{true, true, false, false}, "model": "big"}, result.Outputs)
	assert.False(t, result.Degraded)
	ann := m.Requests("a/ann")[0]
	assert.Equal(t, []any{"big", "high", schema.AccessRead, "text"}, []any{ann.Model, ann.Effort, ann.Access, ann.Form})
	assert.Equal(t, schema.AccessNone, m.Requests("a/db")[0].Access)
}

func TestAStepThatHasNotRunHasZeroValues(t *testing.T) {
	result := run{Recipe: cast + `
  - {id: a, if: false, dispatch: {to: ann, fields: {n: {type: int}, pick: {enum: [x]}}}}
outputs: {zero: '!steps.a.ran && steps.a.fields.n == 0 && steps.a.fields.pick == "" && len(steps.a.replies) == 0'}`}.Finished(t)
	assert.Equal(t, true, result.Outputs["zero"])
}

func TestAPlanServesManyRunsAtOnce(t *testing.T) {
	plan, options := run{Recipe: ruling + gate, Model: &model{Replies: replies{"opening": {raises("low A")}}}}.Plan(t)
	var runs sync.WaitGroup
	for range 8 {
		runs.Go(func() {
			result, err := plan.Run(t.Context(), options)
			if assert.NoError(t, err) {
				assert.Equal(t, []string{"F1 single", "F2 single"}, statuses(result))
			}
		})
	}
	runs.Wait()
}

func TestEventsComeInPairs(t *testing.T) {
	counts := map[schema.EventKind]int{}
	m := &model{Replies: replies{"opening/ann": {"LGTM", raises()}, "ruling": {down}}}
	run{Recipe: ruling, Model: m, Session: runner.Session{Observe: func(e schema.Event) { counts[e.Kind]++ }}}.Result(t)
	delete(counts, schema.Warned)
	assert.Equal(t, map[schema.EventKind]int{
		schema.RunStarted: 1, schema.StepStarted: 2, schema.StepEnded: 2, schema.CallQueued: 3, schema.CallDone: 3, schema.CallStarted: 4, schema.CallEnded: 4,
	}, counts)
}

func TestAPreviewShowsTheFirstPromptsAndDoesNothing(t *testing.T) {
	m := &model{}
	r := run{Model: m, Recipe: cast + `
  - {id: vet, command: {argv: [no-such-program]}}
  - {id: opening, dispatch: {to: panel, reply: findings}}
  - {id: exam, cross-exam: {of: opening, rounds: 2}}
  - {id: loop, repeat: {max: 3, until: run.degraded, steps: [{id: ruling, judge: {of: exam, by: chair}}]}}`}
	plan, options := r.Plan(t)
	preview, err := plan.Preview(t.Context(), options)
	require.NoError(t, err)
	assert.Empty(t, m.Requests(""))
	assert.Equal(t, []int{3, 9}, []int{preview.FewestCalls, preview.MostCalls})
	assert.Len(t, preview.Effects, 1)

	run{Model: m, Recipe: opening}.Finished(t)
	require.Len(t, preview.Prompts, 2)
	assert.Equal(t, m.Prompts("opening/bob")[0], preview.Prompts[1].Text)
}

// custom is a step kind from outside, which does whatever its test says.
type custom struct {
	Title schema.Text `yaml:"title"`
	Spare schema.Text `yaml:"spare"`
	run   func(context.Context, *runner.Frame, *custom) (runner.Output, error)
}

func (c *custom) Result() schema.Type {
	return schema.Type{}.With("findings", schema.TypeOf[[]schema.Finding]())
}

func (c *custom) Check(check *runner.Checker) { check.Text(c.Title) }

func (c *custom) Run(ctx context.Context, f *runner.Frame) (runner.Output, error) {
	return c.run(ctx, f, c)
}

func withCustom(do func(context.Context, *runner.Frame, *custom) (runner.Output, error)) run {
	return run{
		Kinds:  []runner.Kind{{Name: "custom", New: func() runner.Step { return &custom{run: do} }}},
		Recipe: opening + "  - {id: mine, custom: {title: '{{ .subject.kind }} lint', spare: x}}\n  - {id: ruling, judge: {of: mine, by: chair}}",
		Model:  &model{Replies: replies{"opening/ann": {raises("low A")}, "ruling": {responds("F2 uphold")}}},
	}
}

func TestACustomKindRaisesFindingsAndJournalsItsEffects(t *testing.T) {
	effects := 0
	r := withCustom(func(ctx context.Context, f *runner.Frame, c *custom) (runner.Output, error) {
		title, err := runner.Do(ctx, f, "lint", "", func(context.Context) (string, error) { effects++; return f.Render(c.Title) })
		require.NoError(t, err)
		findings, err := f.Raise(ctx, f.Subject(), []schema.Finding{{Title: title, Severity: schema.High, Quote: "Redis"}})
		return runner.Output{Record: &runner.Record{Subject: f.Subject(), Structured: true, Findings: findings}}, err
	})
	r.Session.Journal = &journal{}
	for range 2 {
		f := r.Finished(t).Findings[0]
		assert.Equal(t, []any{"F2", "text lint", 1, true}, []any{f.ID, f.Title, f.Line, f.Upheld})
	}
	assert.Equal(t, 1, effects)
}

func TestAKindCannotDoWhatItDidNotDeclare(t *testing.T) {
	for name, misstep := range map[string]func(context.Context, *runner.Frame, *custom) (any, error){
		"render": func(_ context.Context, f *runner.Frame, c *custom) (any, error) { return f.Render(c.Spare) },
		"exec": func(ctx context.Context, f *runner.Frame, _ *custom) (any, error) {
			return f.Exec(ctx, runner.Command{Argv: []string{"true"}})
		},
		"edit": func(ctx context.Context, f *runner.Frame, _ *custom) (any, error) {
			return f.Edit(ctx, runner.Edit{Role: "ann"})
		},
		"panic": func(context.Context, *runner.Frame, *custom) (any, error) { panic("told no Checker") },
	} {
		result := withCustom(func(ctx context.Context, f *runner.Frame, c *custom) (runner.Output, error) {
			_, err := misstep(ctx, f, c)
			return runner.Output{}, err
		}).Result(t)
		assert.Equal(t, schema.Incomplete, result.Outcome, name)
		assert.Regexp(t, "^step mine: .*Checker", result.Reason)
		assert.Len(t, result.Findings, 1)
	}
}
