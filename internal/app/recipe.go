package app

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/runner"
	"example.com/prr/schema"
	"example.com/prr/steps"
)

// Recipe is a recipe that has been loaded and checked.
type Recipe struct {
	*schema.Recipe
	Plan *runner.Plan
	// File is the name of its own file, and Origins says where each of its files came from.
	File    string
	Origins map[string]string
	canFail bool
	// doubts are the warnings of loading it. They say that it may not be what was meant, so a run shows them too.
	doubts schema.Problems
}

// Warnings returns all that is doubtful in the recipe.
func (r *Recipe) Warnings() schema.Problems { return slices.Concat(r.doubts, r.Plan.Warnings()) }

// found returns the texts of those of its files that prr found in the repository by itself.
func (r *Recipe) found() map[string]string {
	files := map[string]string{}
	for name, text := range r.Files {
		if r.Origins[name] == library.OriginProject {
			files[fileOf(name, library.OriginProject)] = text
		}
	}
	return files
}

// fileOf takes off the mark that a file's name has if it was loaded under two origins.
func fileOf(name, origin string) string { return strings.TrimSuffix(name, " ("+origin+")") }

// Load finds a recipe by name or path, and checks it. All its mistakes come at once, as schema.Problems.
func (p *Project) Load(nameOrPath string) (*Recipe, error) {
	return Checked(p.read(p.Library(), nameOrPath))
}

// Checked takes the results of loading a recipe from a library, and checks as much as was read.
func Checked(loaded *library.Loaded, err error) (*Recipe, error) {
	problems, hasProblems := errors.AsType[schema.Problems](err)
	if loaded == nil || err != nil && !hasProblems {
		return nil, err
	}
	recipe, err := check(loaded.Recipe)
	more, _ := errors.AsType[schema.Problems](err)
	if problems.Err() != nil {
		// A value that could not be read is left empty, and would be reported again as missing.
		more = slices.DeleteFunc(more, func(m schema.Problem) bool {
			return slices.ContainsFunc(problems, func(p schema.Problem) bool { return p.File == m.File && p.Line == m.Line })
		})
		return nil, yamlfile.Annotate(append(problems, more...), loaded.Recipe.Files)
	}
	if err != nil {
		return nil, err
	}
	recipe.File, recipe.Origins, recipe.canFail, recipe.doubts = loaded.File, loaded.Origins, loaded.CanFail, loaded.Warnings
	return recipe, nil
}

func check(recipe *schema.Recipe) (*Recipe, error) {
	plan, err := runner.Check(recipe, steps.All())
	return &Recipe{Recipe: recipe, Plan: plan}, err
}

func parse(name, text string) (*Recipe, error) {
	recipe, err := library.Parse(name, text)
	if err != nil {
		return nil, err
	}
	return check(recipe)
}

func (p *Project) read(recipes library.Library, nameOrPath string) (*library.Loaded, error) {
	if p.caller != nil && library.IsPath(nameOrPath) {
		return p.readForCaller(recipes, nameOrPath)
	}
	if p.policy.Ref == "" {
		return recipes.Load(nameOrPath)
	}
	if !library.IsPath(nameOrPath) {
		if !recipes.Has(nameOrPath) && p.HasUnmergedRecipe(nameOrPath) {
			return nil, p.notAdopted("the recipe " + nameOrPath)
		}
		return recipes.Load(nameOrPath)
	}
	path, inside := p.inside(nameOrPath)
	switch {
	case !inside:
		return recipes.Load(nameOrPath)
	case !exists(p.Files, path):
		return nil, cmp.Or(p.checkSubmodules(path), p.notAdopted(path))
	}
	return recipes.LoadFrom(p.source(), path)
}

// HasUnmergedRecipe reports whether the working folder has a recipe, whatever the policy's commit has.
func (p *Project) HasUnmergedRecipe(name string) bool {
	source := p.source()
	source.FS = library.Folder(p.Root)
	return library.Library{Sources: []library.Source{source}}.Has(name)
}

func (p *Project) notAdopted(what string) error {
	return fmt.Errorf("%s is not in %s, whose policy judges this change. Merge the policy first, without the gate; "+
		"until then run a built-in recipe, or pass --policy-ref HEAD if you trust this branch", what, p.policy.Ref)
}

// Listing is a recipe that can be run by name.
type Listing struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Aliases     []string `json:"aliases"`
	// Origin is project, user or built-in.
	Origin string `json:"origin"`
	File   string `json:"file"`
	// Problem is why it does not load, if it does not.
	Problem string `json:"problem,omitempty"`
}

// Recipes lists the recipes, nearest first.
func (p *Project) Recipes() []Listing {
	var listings []Listing
	for _, e := range p.Library().List() {
		description, err := p.Library().Describe(e)
		listing := Listing{Name: e.Name, Description: description, Aliases: append([]string{}, e.Aliases...), Origin: e.Origin, File: e.File}
		if err != nil {
			listing.Problem = err.Error()
		}
		listings = append(listings, listing)
	}
	return listings
}
