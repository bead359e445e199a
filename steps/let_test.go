package steps_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/recipe/library"
	"example.com/prr/runner"
	"example.com/prr/schema"
	"example.com/prr/steps"
)

func checkWithoutModels(t *testing.T, body string) (*runner.Plan, error) {
	t.Helper()
	recipe, err := library.Parse("r.yaml", "version: 1\nname: r\n"+body)
	require.NoError(t, err)
	return runner.Check(recipe, steps.All())
}

func runWithoutModels(t *testing.T, body string, observe func(schema.Event)) *schema.Result {
	t.Helper()
	plan, err := checkWithoutModels(t, body)
	require.NoError(t, err)
	prepared, err := plan.Prepare(t.Context(), runner.Options{Subject: schema.Subject{Text: "A plan."}, Sandbox: true, Policy: fstest.MapFS{}})
	require.NoError(t, err)
	return prepared.Run(t.Context(), runner.Session{Observe: observe})
}

func TestLetBuildsOnEarlierValuesAndPasses(t *testing.T) {
	result := runWithoutModels(t, `
steps:
  - id: passes
    repeat:
      max: 9
      until: steps.tally.twice >= 12
      steps:
        - id: tally
          let: {values: {total: int(steps.tally.total) + loop.pass, twice: values.total * 2}}
  - id: never
    if: "false"
    let: {values: {words: subject.text, grave: "filter(findings, .rank >= high)"}}
outputs:
  total: steps.tally.total
  unset: steps.never.words + string(len(steps.never.grave))
`, nil)
	assert.Equal(t, map[string]any{"total": 6, "unset": "0"}, result.Outputs)
}

func TestLetIsTypeChecked(t *testing.T) {
	for want, c := range map[string]struct{ values, use string }{
		"APROVED":                   {`{verdict: 'len(findings) > 0 ? "REVISE" : "APPROVED"'}`, `steps.books.verdict == "APROVED"`},
		"titel":                     {`{grave: "filter(dropped, .rank >= high)"}`, `map(steps.books.grave, .titel)`},
		"later":                     {`{first: values.later, later: "1"}`, `steps.books.first`},
		"give this value another":   {`{ran: "1"}`, `steps.books.ran`},
		"must be snake_case, such ": {`{My-Value: "1"}`, `steps.books.ran`},
	} {
		_, err := checkWithoutModels(t, "steps:\n  - {id: books, let: {values: "+c.values+"}}\noutputs:\n  use: "+c.use+"\n")
		assert.ErrorContains(t, err, want)
	}
}

func TestSayShowsATextOrWarns(t *testing.T) {
	var said []string
	result := runWithoutModels(t, `
steps:
  - {id: shown, say: {text: "Here: {{ .subject.text }}"}}
  - {id: blank, say: {text: "{{ if false }}x{{ end }}"}}
  - {id: warned, say: {text: 100% sure, warning: true}}
`, func(e schema.Event) {
		if e.Kind == schema.Said {
			said = append(said, e.Step+": "+e.Text)
		}
	})
	assert.Equal(t, []string{"shown: Here: A plan."}, said)
	assert.Equal(t, []string{"100% sure"}, result.Warnings)
}
