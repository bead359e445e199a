package scaffold

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/prr/internal/app"
	"example.com/prr/internal/authoring/authored"
	"example.com/prr/internal/recipe/field"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/internal/replay/recipetest"
	"example.com/prr/schema"
)

// maxSample bounds the value that is made up for a required input.
const maxSample = 1000

// testText tries one short case, and the base recipe's cases, and returns the first test that passes.
func (r Request) testText(ctx context.Context, project *app.Project, base *app.Recipe) (text string, passes bool) {
	recipe := *base.Recipe
	recipe.Name.Value = r.Name
	short, inherited := firstCase(&recipe, schema.Passed), inheritedTest(project, r.From)
	candidates := []string{short, inherited}
	if r.Copy {
		slices.Reverse(candidates)
	}
	for _, outcome := range []schema.Outcome{schema.Failed, schema.Paused, schema.Incomplete} {
		candidates = append(candidates, firstCase(&recipe, outcome))
	}
	for _, text := range candidates {
		if report, err := recipetest.Run(ctx, "test", []byte(text), &recipe); err == nil && report.Passed() {
			return text, true
		}
	}
	return short, false
}

// inheritedTest returns the test of a recipe, or "" if it has none that can be read.
func inheritedTest(project *app.Project, from string) string {
	files, err := authored.Find(project, from)
	if err != nil || len(files) == 0 {
		return ""
	}
	test, _ := files[0].Test()
	data, _ := test.Read()
	text, _ := yamlfile.Text(data)
	return text
}

const caseForm = `#
# prr test runs these with no model. Script a call under replies, as STEP/ROLE: REPLY; one that is
# not scripted gets the emptiest valid reply. prr test --verbose lists the calls.
cases:
  - name: the run ends when nobody has anything to say
    subject: Keep sessions in one Redis node.
%s    assert:
      - result.outcome == %q
`

func firstCase(recipe *schema.Recipe, outcome schema.Outcome) string {
	values := map[string]any{}
	for _, input := range recipe.Inputs {
		if input.Default == nil {
			values[input.Name.Value] = sample(input)
		}
	}
	var inputs strings.Builder
	for line := range strings.Lines(entry("inputs", values)) {
		if len(values) > 0 {
			inputs.WriteString("    " + line)
		}
	}
	return fmt.Sprintf(caseForm, &inputs, outcome)
}

// sample makes up a value that an input accepts, unless it has a pattern that none fits.
func sample(input schema.Field) any {
	word, least, most := "example", 1.0, 1.0
	if len(input.Enum) > 0 {
		word = input.Enum[0]
	}
	if input.Min != nil {
		least = math.Ceil(*input.Min)
	}
	if input.Max != nil {
		most = *input.Max
	}
	count := int(min(max(least, 1), maxSample))
	for _, value := range []any{word, least, most, false, strings.Repeat("x", count), slices.Repeat([]any{word}, count)} {
		if read, err := field.Read(input, value); err == nil {
			return read
		}
	}
	return word
}
