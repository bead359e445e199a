package recipes

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/recipe/library"
	"example.com/prr/schema"
)

func TestEveryBuiltinLoadsAndReloads(t *testing.T) {
	files, err := fs.Glob(Builtin(), "*")
	require.NoError(t, err)
	files = slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, ".test.yaml") })
	require.NoError(t, fstest.TestFS(Builtin(), "review.yaml"))
	for _, file := range files {
		name := strings.TrimSuffix(file, ".yaml")
		recipe, err := Load(name)
		require.NoError(t, err, file)
		assert.Equal(t, name, recipe.Name.Value)
		again, err := library.Parse(name, recipe.Resolved)
		require.NoError(t, err, file)
		assert.Equal(t, recipe.Resolved, again.Resolved)
	}
}

func TestATestFileIsNoRecipe(t *testing.T) {
	_, err := Load("review.test")
	require.ErrorContains(t, err, `unknown recipe "review.test"`)
}

func TestAFileExtendsABuiltin(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mine.yml")
	require.NoError(t, os.WriteFile(path, []byte("name: mine\nextends: review\n"), 0o600))
	recipe, err := Load(path)
	require.NoError(t, err)
	assert.NotEmpty(t, recipe.Steps)

	require.NoError(t, os.WriteFile(path, []byte("naame: mine\nextends: review\n"), 0o600))
	_, err = Load(path)
	var problems schema.Problems
	require.ErrorAs(t, err, &problems)
	assert.Equal(t, schema.Pos{File: path, Line: 1, Column: 1}, problems[0].Pos)
}

func BenchmarkLoadBuiltin(b *testing.B) {
	for b.Loop() {
		_, err := Load("review")
		require.NoError(b, err)
	}
}

func TestAFileSeesItsRepositorysRecipes(t *testing.T) {
	top := t.TempDir()
	require.NoError(t, os.CopyFS(top, fstest.MapFS{
		".git":                    {},
		".prr/recipes/hunt.yaml":  {Data: []byte("name: hunt\nextends: hunt\nlimits: {calls: 7}\n")},
		".prr/recipes/merge.yaml": {Data: []byte("name: merge\nextends: hunt\n")},
	}))
	for _, name := range []string{"hunt.yaml", "merge.yaml"} {
		recipe, err := Load(filepath.Join(top, library.RecipeDir, name))
		require.NoError(t, err)
		assert.Equal(t, 7, recipe.Limits.Calls, name)
	}
}

func TestLoadFetchesNothing(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("XDG_CACHE_HOME", dir)
	text := "name: mine\nextends: {git: '" + filepath.Join(dir, "other") + "', commit: " + strings.Repeat("a", 40) + ", path: a.yaml}\n"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "mine.yaml"), []byte(text), 0o600))
	_, err := Load(filepath.Join(dir, "mine.yaml"))
	assert.ErrorContains(t, err, "prr lint --trust")
}
