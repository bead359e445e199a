package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"example.com/prr/internal/app"
	"example.com/prr/internal/authoring/scaffold"
	"example.com/prr/internal/recipe/library"
)

func newCommand() *cobra.Command {
	var request scaffold.Request
	command := &cobra.Command{
		Use:     "new NAME",
		Short:   "Start a recipe from another, with a test",
		Long:    "Write .prr/recipes/NAME.yaml, which extends another recipe, and a test that passes. Nothing is overwritten.",
		Example: "  prr new merge --from diff\n  prr new attack --from redteam --copy",
		Args:    wantArgs(1, 1),
		RunE: inProject(func(ctx context.Context, project *app.Project, args []string) error {
			request.Name = args[0]
			hides := project.Library().Has(request.Name)
			_, origin, _ := project.Library().Locate(request.From) // New says what is wrong with it
			files, passes, err := scaffold.New(ctx, project, request)
			if err != nil {
				return err
			}
			if hides {
				note("In this repository, the name %s now means your recipe.", request.Name)
			}
			if origin == library.OriginUser && !request.Copy {
				note("It extends your own %s, which others who use this repository do not have; --copy makes a recipe that stands alone.", request.From)
			}
			if !passes {
				note("The test does not pass yet; prr test %s says what to fill in.", request.Name)
			}
			written := slices.DeleteFunc(files, func(file scaffold.File) bool { return file.Kept })
			return printText(describeWritten(project, written) + "\nNext:\n" + table([][]string{
				{"  prr explain " + request.Name, "see its roles, steps and calls"},
				{"  prr lint && prr test", "check your edits, with no model"},
			}))
		}),
	}
	command.Flags().StringVar(&request.From, "from", subjectShorthand, "the name or path of the `RECIPE` to start from")
	command.Flags().BoolVar(&request.Copy, "copy", false, "copy the whole recipe, in place of extending it")
	return command
}
