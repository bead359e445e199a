package scaffold

import (
	"embed"
	"os"
	"slices"

	"example.com/prr/internal/app"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/recipe/library"
)

//go:embed templates
var templates embed.FS

// Starter is the name of the recipe that Init writes.
const Starter = "team"

// Init gives the repository at top a small policy, and returns its files.
func Init(top string) ([]File, error) { return start(top, Starter, "a recipe of your own", nil) }

// start writes a policy with one recipe of the templates, and any other files.
func start(top, recipe, purpose string, others []File) ([]File, error) {
	root, err := os.OpenRoot(top)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	files := []File{
		{Path: policy.ConfigFile, Purpose: "settings for the whole team", text: template("config.yaml")},
		{Path: policy.ArchitectureFile, Purpose: "what every reviewer should know", text: template("architecture.md")},
		{Path: app.PolicyDir + "/context/_template.md", Purpose: "to copy, for what only some reviews need", text: template("pack.md")},
	}
	// The test fits only the recipe that it comes with.
	if own := (library.Library{Sources: []library.Source{{FS: root.FS(), Dir: recipeDir}}}); own.Has(recipe) {
		taken, _, err := own.Locate(recipe)
		if err != nil {
			return nil, err
		}
		files = append(files, File{Path: taken})
	} else {
		files = append(files,
			File{Path: recipeDir + "/" + recipe + ".yaml", Purpose: purpose, text: template(recipe + ".yaml")},
			File{Path: recipeDir + "/" + recipe + ".test.yaml", Purpose: "its test", text: template(recipe + ".test.yaml")})
	}
	forEditors, err := schemas("recipe", "test", "config")
	if err != nil {
		return nil, err
	}
	return write(root, slices.Concat(files, forEditors, others))
}

func template(name string) []byte {
	text, _ := templates.ReadFile("templates/" + name) // it is embedded
	return text
}
