// Package recipes loads recipes, and holds the built-in ones.
package recipes

import (
	"example.com/prr/internal/recipe/library"
	"example.com/prr/schema"
)

// Load reads a recipe from a file, or a built-in one by its name or alias. An argument is a path if it
// has a slash or ends in .yaml or .yml. A recipe may extend a built-in one, or a file in its own repository.
//
// Mistakes in the recipe come as [schema.Problems]. Its steps and expressions are left for the runner to check.
func Load(nameOrPath string) (*schema.Recipe, error) {
	loaded, err := library.Library{Sources: []library.Source{library.Builtin(Builtin())}}.Load(nameOrPath)
	if err != nil {
		return nil, err
	}
	return loaded.Recipe, nil
}
