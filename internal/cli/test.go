package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/prr/internal/app"
	"example.com/prr/internal/authoring/authored"
	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/recipe/yamlfile"
	"example.com/prr/internal/replay/recipetest"
	"example.com/prr/schema"
)

// testReport is what came of prr test.
type testReport struct {
	Version int                 `json:"version"`
	Passed  bool                `json:"passed"`
	Files   []recipetest.Report `json:"files"`
	// Problems are the mistakes that kept files from running, and Untested the recipes that have no test.
	Problems schema.Problems `json:"problems"`
	Untested []string        `json:"untested"`
}

func testCommand() *cobra.Command {
	var (
		asJSON  bool
		verbose bool
	)
	command := &cobra.Command{
		Use:   "test [PATH...]",
		Short: "Run recipes' tests, with no model",
		Long: "Run the cases in NAME.test.yaml against the recipe beside it, with no model, network or command.\n" +
			"PATH is a test file, a recipe, a folder or a recipe's name; with none, it is .prr/recipes/.\n" +
			"It exits 1 if a case fails, and 2 on a mistake or if there is no test.",
		RunE: inProject(func(ctx context.Context, project *app.Project, args []string) error {
			files, err := findAuthored(project, args, app.PolicyDir+"/recipes")
			if err != nil {
				return err
			}
			report, err := runTests(ctx, project, files)
			if err == nil {
				err = report.print(asJSON, verbose)
			}
			switch {
			case err != nil || report.Passed:
				return err
			case len(report.Problems) > 0:
				return &exitError{exitUsage, report.Problems}
			}
			return &exitError{code: exitFailed}
		}),
	}
	addJSONFlag(command.Flags(), &asJSON)
	command.Flags().BoolVarP(&verbose, "verbose", "v", false, "list every case, with its calls")
	return command
}

func runTests(ctx context.Context, project *app.Project, files []authored.File) (*testReport, error) {
	tests, untested := testsAmong(files)
	switch {
	case len(tests) == 0 && len(untested) == 0:
		return nil, errors.New("no test was found; a recipe NAME.yaml has its test beside it, as NAME.test.yaml")
	case len(tests) == 0:
		return nil, fmt.Errorf("no test was found for %s; write NAME.test.yaml beside it, or add --record FILE to a run", strings.Join(untested, ", "))
	}
	report := &testReport{Version: 1, Files: []recipetest.Report{}, Untested: untested}
	for _, test := range tests {
		result, err := runTest(ctx, project, test)
		switch problems, ok := errors.AsType[schema.Problems](err); {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case ok:
			report.Problems = append(report.Problems, problems...)
		case err != nil:
			report.Problems = append(report.Problems, schema.Problem{Pos: schema.Pos{File: test.Path}, Message: err.Error()})
		default:
			report.Files = append(report.Files, result)
		}
	}
	report.Problems = append(schema.Problems{}, yamlfile.Annotate(report.Problems, nil)...)
	report.Passed = len(report.Problems) == 0 && !slices.ContainsFunc(report.Files, func(r recipetest.Report) bool { return !r.Passed() })
	return report, nil
}

func testsAmong(files []authored.File) (tests []authored.File, untested []string) {
	untested = []string{}
	for _, file := range files {
		if file.Kind == authored.Recipe {
			test, found := file.Test()
			if !found {
				untested = append(untested, file.Path)
				continue
			}
			file = test
		}
		if file.Kind == authored.Test && !slices.ContainsFunc(tests, func(t authored.File) bool { return t.Path == file.Path }) {
			tests = append(tests, file)
		}
	}
	return tests, untested
}

func runTest(ctx context.Context, project *app.Project, test authored.File) (recipetest.Report, error) {
	file, err := test.Recipe()
	if err != nil {
		return recipetest.Report{}, err
	}
	recipe, err := app.Checked(file.Load(project))
	if err != nil {
		return recipetest.Report{}, err
	}
	data, err := test.Read()
	if err != nil {
		return recipetest.Report{}, err
	}
	return recipetest.Run(ctx, test.Path, data, recipe.Recipe)
}

func (r *testReport) print(asJSON, verbose bool) error {
	secret.New(nil).Value(r)
	if asJSON {
		return printJSON(r)
	}
	var text strings.Builder
	for _, file := range r.Files {
		_ = file.Write(&text, verbose) // a strings.Builder never fails
	}
	for _, recipe := range r.Untested {
		fmt.Fprintf(&text, "?     %s: no test\n", recipe)
	}
	return printText(text.String())
}
