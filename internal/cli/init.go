package cli

import (
	"context"

	"github.com/spf13/cobra"

	"example.com/prr/internal/app"
	"example.com/prr/internal/authoring/authored"
	"example.com/prr/internal/authoring/scaffold"
	"example.com/prr/internal/policy"
)

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Start a .prr/ folder, with a recipe and its test",
		Long:  "Start a .prr/ folder at the top of the repository: config, a page for reviewers, a recipe and its test.\nA file that is already there is left as it is.",
		Args:  wantArgs(0, 0),
		RunE: inProject(func(_ context.Context, project *app.Project, _ []string) error {
			files, err := scaffold.Init(project.Root)
			if err != nil {
				return err
			}
			return printText(describeWritten(project, files) + "\nNext:\n" + table([][]string{
				{"  edit " + authored.FromTop(project, policy.ArchitectureFile), "tell reviewers about your system"},
				{"  prr lint && prr test", "check your edits, with no model"},
				{"  prr " + scaffold.Starter + " --dry-run", "see what a review of your changes would send"},
				{"  prr new NAME --from RECIPE", "start from a recipe in prr list"},
			}))
		}),
	}
}

func describeWritten(project *app.Project, files []scaffold.File) string {
	var rows [][]string
	for _, file := range files {
		if path := authored.FromTop(project, file.Path); file.Kept {
			rows = append(rows, []string{"kept", path, "it was there already"})
		} else {
			rows = append(rows, []string{"wrote", path, file.Purpose})
		}
	}
	return table(rows)
}
