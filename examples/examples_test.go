package examples_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/policy"
	"example.com/prr/internal/replay/recipetest"
	"example.com/prr/recipes"
	"example.com/prr/runner"
	"example.com/prr/steps"
)

func TestTeamRecipes(t *testing.T) {
	tests, err := filepath.Glob("team/.prr/recipes/*.test.yaml")
	require.NoError(t, err)
	all, err := filepath.Glob("team/.prr/recipes/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, tests)
	require.Len(t, all, 2*len(tests), "every recipe has a test file")
	for _, file := range tests {
		t.Run(filepath.Base(file), func(t *testing.T) {
			recipe, err := recipes.Load(strings.Replace(file, ".test.yaml", ".yaml", 1))
			require.NoError(t, err)
			plan, err := runner.Check(recipe, steps.All())
			require.NoError(t, err)
			assert.Empty(t, plan.Warnings())

			data, err := os.ReadFile(file)
			require.NoError(t, err)
			report, err := recipetest.Run(t.Context(), file, data, recipe)
			require.NoError(t, err)
			var out strings.Builder
			require.NoError(t, report.Write(&out, false))
			assert.True(t, report.Passed() && len(report.Unrun) == 0, out.String())
		})
	}
}

func TestTeamPolicy(t *testing.T) {
	root := os.DirFS("team")
	assert.Empty(t, policy.Lint(root))
	config, err := policy.ProjectConfig(root)
	require.NoError(t, err)
	assert.Empty(t, policy.NeedsTrust(config.Config))
}

// The program is a module of its own, so the compiler keeps it to the public packages.
func TestGoProgram(t *testing.T) {
	program := filepath.Join(t.TempDir(), "example.exe")
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", program, ".")
	build.Dir = "go"
	out, err := build.CombinedOutput()
	require.NoError(t, err, "%s\nAfter a change of dependencies, run: go -C examples/go mod tidy", out)

	run := func(dir string, args ...string) (string, error) {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.Env = dir, []string{"HOME=" + t.TempDir(), "PATH=" + t.TempDir()}
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	printed, err := run("go")
	require.NoError(t, err, printed)
	readme, err := os.ReadFile("README.md")
	require.NoError(t, err)
	assert.Contains(t, string(readme), "$ go -C examples/go run .\n"+printed+"```")
	printed, err = run("go", "markdown")
	require.NoError(t, err, printed)
	assert.Contains(t, printed, "### 1. The last item is left out")

	recipe, err := os.ReadFile("go/recipe.yaml")
	require.NoError(t, err)
	broken := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(broken, "recipe.yaml"), bytes.Replace(recipe, []byte(".matches"), []byte(".matchs"), 1), 0o600))
	printed, err = run(broken)
	require.Error(t, err)
	assert.Regexp(t, `^recipe.yaml:\d+:\d+: .*"matchs".*"matches"`, printed, "a new kind is checked as the built-in ones are")

	require.NoError(t, os.WriteFile(filepath.Join(broken, "recipe.yaml"), bytes.Replace(recipe, []byte(`fmt\.Print`), []byte(`Println\(\)$`), 1), 0o600))
	for patch, wanted := range map[string][]string{
		"--- a/a.go\n+++ b/a.go\n@@ -10,1 +10,5 @@\n x\n" + strings.Repeat("+fmt.Println()\n", 4): {"a.go:11: A debugging", "a.go:14: A debugging", "Not fit to merge."},
		"fmt.Println()\n": {"forbid needs files or a diff"},
	} {
		require.NoError(t, os.WriteFile(filepath.Join(broken, "change.patch"), []byte(patch), 0o600))
		printed, err = run(broken)
		assert.Error(t, err)
		for _, want := range wanted {
			assert.Contains(t, printed, want)
		}
	}
}
