// Package recipes loads recipes, and holds the built-in ones.
package recipes

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/repo/git"
	"example.com/prr/schema"
)

// Load reads a recipe from a file, or a built-in one by its name or alias. An argument is a path if it
// has a slash or ends in .yaml or .yml. A recipe may extend a built-in one, a file in its own
// repository, or one in a commit of another, if that is in prr's cache. Load fetches nothing.
// A name in a file means a recipe in its repository's .prr/recipes, or else a built-in one.
//
// Mistakes in the recipe come as [schema.Problems]. Its steps and expressions are left for the runner to check.
func Load(nameOrPath string) (*schema.Recipe, error) {
	fetch := func(address, commit string, _ map[string]string) (fs.FS, error) {
		files, err := git.AlreadyPinned(context.Background(), address, commit)
		if errors.Is(err, git.ErrNotFetched) {
			err = fmt.Errorf("that commit of %q is not in the cache; check the address, then run `prr lint --trust` on this recipe", address)
		}
		return files, err
	}
	loaded, err := library.Library{Sources: []library.Source{library.Builtin(Builtin())}, Fetch: fetch}.LoadInRepository(nameOrPath)
	if err != nil {
		return nil, err
	}
	return loaded.Recipe, nil
}
