// Package recipes loads recipes, and holds the built-in ones.
package recipes

import (
	"context"
	"io/fs"

	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/repo/git"
	"example.com/prr/schema"
)

// Load reads a recipe from a file, or a built-in one by its name or alias. An argument is a path if it
// has a slash or ends in .yaml or .yml. A recipe may extend a built-in one, a file in its own
// repository, or one in a commit of another, which git fetches the first time.
//
// Mistakes in the recipe come as [schema.Problems]. Its steps and expressions are left for the runner to check.
func Load(nameOrPath string) (*schema.Recipe, error) {
	fetch := func(address, commit string, _ map[string]string) (fs.FS, error) {
		return git.Pinned(context.Background(), address, commit)
	}
	loaded, err := library.Library{Sources: []library.Source{library.Builtin(Builtin())}, Fetch: fetch}.Load(nameOrPath)
	if err != nil {
		return nil, err
	}
	return loaded.Recipe, nil
}
