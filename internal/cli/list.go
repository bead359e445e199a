package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"example.com/prr/internal/app"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/recipe/library"
)

const maxDescription = 300

func listCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "list",
		Short: "List the recipes, and when to use which",
		Args:  wantArgs(0, 0),
		RunE: inProject(func(_ context.Context, project *app.Project, _ []string) error {
			recipes := project.Recipes()
			secret.New(nil).Value(&recipes)
			if asJSON {
				return printJSON(recipes)
			}
			return printText(listText(recipes))
		}),
	}
	addJSONFlag(command.Flags(), &asJSON)
	return command
}

func listText(recipes []app.Listing) string {
	headings := map[string]string{library.OriginProject: "In this repository", library.OriginUser: "Your own", library.OriginBuiltin: "Built in"}
	var text strings.Builder
	var rows [][]string
	longest := 0
	for _, recipe := range recipes {
		longest = max(longest, len(recipe.Name))
	}
	room := windowWidth(os.Stdout) - longest - len("    ") // with none, nothing is wrapped
	for i, recipe := range recipes {
		description := plaintext.Line(recipe.Description, maxDescription)
		if len(recipe.Aliases) > 0 {
			description += fmt.Sprintf(" (also: %s)", strings.Join(recipe.Aliases, ", "))
		}
		if recipe.Problem != "" {
			description = "(does not load; prr lint " + plaintext.ShellWord(recipe.Name) + " says why)"
		}
		name := "  " + recipe.Name
		for line := range strings.Lines(ansi.Wrap(description+" ", room, "")) {
			rows, name = append(rows, []string{name, strings.TrimSpace(line)}), ""
		}
		if i+1 == len(recipes) || recipes[i+1].Origin != recipe.Origin {
			fmt.Fprintf(&text, "%s:\n%s\n", headings[recipe.Origin], table(rows))
			rows = nil
		}
	}
	return text.String() + "prr run NAME --help shows a recipe's inputs, roles and examples.\n"
}
