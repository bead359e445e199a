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
