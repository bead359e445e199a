package recipes_test

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/internal/replay/recipetest"
	"example.com/prr/recipes"
	"example.com/prr/runner"
	"example.com/prr/schema"
	"example.com/prr/steps"
)

func TestBuiltin(t *testing.T) {
	files, err := fs.Glob(recipes.Builtin(), "*.yaml")
	require.NoError(t, err)
	files = slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, ".test.yaml") })
	require.NotEmpty(t, files)
	for _, file := range files {
		name := strings.TrimSuffix(file, ".yaml")
		t.Run(name, func(t *testing.T) {
			recipe, err := recipes.Load(name)
			requireNoMistakes(t, err)
			assert.Equal(t, name, recipe.Name.Value)
			plan, err := runner.Check(recipe, steps.All())
			requireNoMistakes(t, err)
			if warnings := plan.Warnings(); len(warnings) > 0 {
				t.Error("\n" + yamlfile.Format(warnings))
			}

			data, err := os.ReadFile(name + ".test.yaml")
			require.NoError(t, err, "every built-in recipe has a test file")
			report, err := recipetest.Run(t.Context(), name+".test.yaml", data, recipe)
			requireNoMistakes(t, err)
			if !report.Passed() || len(report.Unrun) > 0 {
				var out strings.Builder
				require.NoError(t, report.Write(&out, false))
				t.Error("\n" + out.String())
			}
		})
	}
}

// requireNoMistakes prints them as prr does.
func requireNoMistakes(t *testing.T, err error) {
	t.Helper()
	if problems, ok := errors.AsType[schema.Problems](err); ok {
		t.Fatal("\n" + yamlfile.Format(problems))
	}
	require.NoError(t, err)
}
