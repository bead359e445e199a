// Package lint finds the mistakes in recipes, tests, configs and the rest of a policy. It runs nothing.
package lint

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"

	"example.com/prr/internal/app"
	"example.com/prr/internal/authoring/authored"
	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/eval/suite"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/recipe/library"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/internal/replay/recipetest"
	"example.com/prr/internal/replay/script"
	"example.com/prr/internal/review/seating"
	"example.com/prr/schema"
)

// Report is what was checked, and what is wrong with it.
type Report struct {
	Version  int             `json:"version"`
	Files    []string        `json:"files"`
	Mistakes int             `json:"mistakes"`
	Warnings int             `json:"warnings"`
	Problems schema.Problems `json:"problems"`
}

type linter struct {
	project  *app.Project
	problems schema.Problems
	// recipes holds each recipe that has been checked, by its path.
	recipes map[string]*schema.Recipe
}

// Files checks files. A mistake that several of them share is reported once.
func Files(project *app.Project, files []authored.File) Report {
	l := &linter{project: project, recipes: map[string]*schema.Recipe{}}
	report := Report{Version: 1, Files: []string{}}
	for _, file := range files {
		if slices.Contains(report.Files, file.Path) {
			continue
		}
		l.check(file)
		if file.Kind != authored.Other && file.Kind != authored.Policy {
			report.Files = append(report.Files, file.Path)
		}
	}
	report.Problems = append(schema.Problems{}, yamlfile.Annotate(l.problems, nil)...)
	for _, problem := range report.Problems {
		if problem.Warning {
			report.Warnings++
		} else {
			report.Mistakes++
		}
	}
	return report
}

func (l *linter) check(file authored.File) {
	l.checkPlace(file)
	switch file.Kind {
	case authored.Recipe:
		l.recipe(file)
	case authored.Test:
		l.test(file)
	case authored.Config:
		l.config(file)
	case authored.Replies:
		if data, ok := l.read(file); ok {
			_, err := script.Parse(file.Path, data)
			l.add(file, err)
		}
	case authored.Suite:
		if data, ok := l.read(file); ok {
			_, err := suite.Parse(file.Path, data)
			l.add(file, err)
		}
	case authored.Ignore:
		l.asPolicyFile(file, policy.IgnoreFile)
	case authored.Pack:
		l.asPolicyFile(file, app.PolicyDir+"/context/pack.md")
	case authored.Policy:
		clash, err := file.CheckNames(l.project)
		l.add(file, err)
		if clash != nil { // each still runs by its other names, or by its path
			l.problems = append(l.problems, schema.Problem{Pos: schema.Pos{File: file.Path}, Message: clash.Error(), Warning: true})
		}
		home := file.Home(l.project)
		for _, problem := range policy.Lint(home.Files) {
			problem.File = authored.FromTop(home, problem.File)
			l.problems = append(l.problems, problem)
		}
	}
}

// add records an error's problems. Any other error becomes a problem of the whole file.
func (l *linter) add(file authored.File, err error) {
	if problems, ok := errors.AsType[schema.Problems](err); ok {
		l.problems = append(l.problems, problems...)
	} else if err != nil {
		l.problems = append(l.problems, schema.Problem{Pos: schema.Pos{File: file.Path}, Message: err.Error()})
	}
}

func (l *linter) read(file authored.File) ([]byte, bool) {
	data, err := file.Read()
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("cannot read the file: %w", pathError.Err)
	}
	l.add(file, err)
	return data, err == nil
}

// checkPlace warns of a file in .prr itself that looks as if prr would read it, and is never read.
func (l *linter) checkPlace(file authored.File) {
	name := filepath.Base(file.Path)
	if filepath.Base(filepath.Dir(disk.Absolute(l.project.Dir, file.Path))) != app.PolicyDir || name == "config.yaml" || name == "ignore.yaml" ||
		!slices.Contains([]authored.Kind{authored.Config, authored.Ignore, authored.Other}, file.Kind) {
		return
	}
	l.problems = append(l.problems, schema.Problem{
		Pos: schema.Pos{File: file.Path}, Warning: true,
		Message: "prr does not read this file by itself; it reads config.yaml, ignore.yaml and recipes/NAME.yaml",
	})
}

// recipe returns a recipe, or nil if it has mistakes.
func (l *linter) recipe(file authored.File) *schema.Recipe {
	if recipe, checked := l.recipes[file.Path]; checked {
		return recipe
	}
	loaded, err := file.Load(l.project)
	checked, err := app.Checked(loaded, err)
	l.add(file, err)
	l.recipes[file.Path] = nil
	if loaded == nil {
		return nil
	}
	home, recipe := file.Home(l.project), loaded.Recipe
	problems := policy.LintContext(library.WithShared(home.Files, recipe), policy.Contexts(recipe)...)
	problems = append(problems, misspeltPaths(home.Files, recipe.Roles)...)
	specs, _ := catalog(configUnder(home, "")) // a config's mistakes are not the recipe's
	problems = append(problems, seating.CheckPreferences(recipe.Roles, specs)...)
	if err == nil {
		problems, l.recipes[file.Path] = append(problems, checked.Warnings()...), recipe
	}
	// A value that already has a mistake is not reported twice.
	problems = slices.DeleteFunc(problems, func(p schema.Problem) bool {
		return slices.ContainsFunc(l.problems, func(known schema.Problem) bool { return known.Pos == p.Pos && !known.Warning })
	})
	l.problems = append(l.problems, yamlfile.Annotate(problems, recipe.Files)...)
	return l.recipes[file.Path]
}

func (l *linter) test(file authored.File) {
	var recipe *schema.Recipe
	beside, err := file.Recipe()
	l.add(file, err)
	if err == nil {
		recipe = l.recipe(beside)
	}
	if data, ok := l.read(file); ok {
		l.problems = append(l.problems, recipetest.Check(file.Path, data, recipe)...)
	}
}

// asPolicyFile checks a file, wherever it is, as if it had a place in a policy.
func (l *linter) asPolicyFile(file authored.File, place string) {
	data, ok := l.read(file)
	if !ok {
		return
	}
	for _, problem := range policy.Lint(fstest.MapFS{place: {Data: data}}) {
		problem.File, problem.Message = file.Path, strings.ReplaceAll(problem.Message, place, file.Path)
		l.problems = append(l.problems, problem)
	}
}
