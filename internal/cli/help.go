package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"example.com/prr/internal/policy/secret"
	"example.com/prr/schema"
)

const subjectHelp = `SUBJECT is files, folders, words, or - for standard input. With none, prr takes
piped input, or else the first changes it finds of those that the recipe lists.
Beside a git flag, paths narrow the diff and words are the reviewers' focus.`

// printRunHelp prints the help of prr run or, given one, of a recipe and the command that runs it.
func printRunHelp(command string, recipe *schema.Recipe, flags *runFlags) error {
	var help strings.Builder
	section := func(title, body string) {
		if body != "" {
			fmt.Fprintf(&help, "\n%s:\n%s\n", title, strings.TrimRight(body, "\n"))
		}
	}
	usages := func(flags *pflag.FlagSet) string { return flags.FlagUsagesWrapped(stdoutWidth()) }
	if recipe == nil {
		help.WriteString("Run a recipe. RECIPE is a path, or a name from prr list.\nprr run RECIPE --help adds that recipe's own flags.\n")
		section("Usage", "  prr run RECIPE [SUBJECT...] [flags]")
	} else {
		fmt.Fprintln(&help, strings.TrimSpace(recipe.Name.Value+": "+recipe.Description))
		section("Usage", "  "+command+" [SUBJECT...] [flags]")
		if len(recipe.Examples) > 0 {
			section("Examples", "  "+strings.Join(recipe.Examples, "\n  "))
		}
		section("Inputs", usages(flags.inputs))
		section("Roles", usages(flags.roles))
	}
	flags.common.String("PROVIDER-model", "", "the `MODEL` to ask a provider for, as in --codex-model")
	common := usages(flags.common)
	for kind, unset := range map[string]string{"REF": defaultBranch, "N": jobsPull} {
		optional := kind + "[=" + unset + "]"
		common = strings.Replace(common, optional, fmt.Sprintf("%-*s", len(optional), "["+kind+"]"), 1)
	}
	section("Flags", common)
	fmt.Fprintf(&help, "\n%s\n", subjectHelp)
	return printText(secret.New(nil).Text(help.String()))
}
