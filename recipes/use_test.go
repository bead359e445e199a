package recipes_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/testkit/gittest"
	"example.com/prr/recipes"
	"example.com/prr/runner"
	"example.com/prr/schema"
	"example.com/prr/steps"
)

// asAlone gives the steps and roles of a recipe that the step "inner" uses the names that they have in its file.
var asAlone = strings.NewReplacer("inner.", "", "inner_", "").Replace

// usingTrial loads a recipe whose steps have USE in place of a use of a built-in recipe. It is then read back, as a stored run's is.
func usingTrial(t *testing.T, used *schema.Recipe, list string, seed uint64) trial {
	t.Helper()
	var inputs, outputs []string
	for _, input := range used.Inputs {
		if value, wanted := trialInputs[input.Name.Value]; wanted {
			inputs = append(inputs, input.Name.Value+": "+value)
		}
	}
	for _, output := range used.Outputs {
		outputs = append(outputs, output.Name.Value+": steps.inner.outputs."+output.Name.Value)
	}
	use := fmt.Sprintf("use: {recipe: %s, inputs: {%s}}", used.Name.Value, strings.Join(inputs, ", "))
	text := fmt.Sprintf("{version: 1, name: outer, steps: %s, outputs: {%s}}", strings.ReplaceAll(list, "USE", use), strings.Join(outputs, ", "))
	path := filepath.Join(t.TempDir(), "outer.yaml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	loaded, err := recipes.Load(path)
	requireNoMistakes(t, err)
	recipe, err := library.Parse("stored", loaded.Resolved)
	requireNoMistakes(t, err)
	return checkedTrial(t, recipe, seed)
}

func checkedTrial(t *testing.T, recipe *schema.Recipe, seed uint64) trial {
	t.Helper()
	plan, err := runner.Check(recipe, steps.All())
	requireNoMistakes(t, err)
	require.Empty(t, plan.Warnings())
	return trial{t, recipe, plan, seed}
}

func TestUsedRecipeDoesWhatItDoesAlone(t *testing.T) {
	gittest.Folder(t)
	for _, name := range builtinNames(t) {
		t.Run(name, func(t *testing.T) {
			recipe, err := recipes.Load(name)
			require.NoError(t, err)
			review := func(run trial) (prompts []string, concluded string) {
				m := newModel(run.seed, 0, nil)
				result := run.run(t.Context(), m, t.TempDir(), runner.Session{})
				result.Gate = nil // the outer recipe has one rule for all of the used one's
				for prompt := range maps.Keys(m.answered) {
					prompts = append(prompts, asAlone(prompt))
				}
				return slices.Sorted(slices.Values(prompts)), asAlone(substance(result))
			}
			for seed := range uint64(4) {
				wantPrompts, want := review(checkedTrial(t, recipe, seed))
				prompts, got := review(usingTrial(t, recipe, "[{id: inner, USE}]", seed))
				assert.Equal(t, wantPrompts, prompts)
				assert.Equal(t, want, got)
			}
		})
	}
}

func TestFaultsInUsedRecipesNeverLookClean(t *testing.T) {
	gittest.Folder(t)
	for i, name := range builtinNames(t) {
		t.Run(name, func(t *testing.T) {
			recipe, err := recipes.Load(name)
			require.NoError(t, err)
			for seed := range *seeds / 4 {
				usingTrial(t, recipe, "[{id: first, USE}, {id: again, repeat: {max: 2, steps: [{id: inner, USE}]}}]", seed+uint64(i)).try()
			}
		})
	}
}
