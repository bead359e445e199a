package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/prr/internal/app"
	"example.com/prr/internal/authoring/explain"
	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/review/seating"
)

const (
	formatYAML    = "yaml"
	formatMermaid = "mermaid"

	explainUsage = "prr explain RECIPE [flags]"
	explainHelp  = `Show what a recipe is made of, who would play its roles, the fewest and most calls,
and what it may run or write. Nothing is run or sent.
It also takes the recipe's own input and role flags, as prr run does.`
)

// explainFlags is a command line of prr explain. It has those flags of prr run that shape a run.
type explainFlags struct {
	*runFlags
	format string
}

func newExplainFlags() *explainFlags {
	f := &explainFlags{runFlags: newRunFlags(), format: formatText}
	every := f.all
	f.all = newFlagSet()
	f.all.StringVar(&f.format, "format", formatText, "text, yaml (the resolved recipe), json or mermaid")
	f.all.BoolFunc("mermaid", "the same as --format mermaid", func(string) error {
		f.format = formatMermaid
		return nil
	})
	for _, name := range []string{"set", "role", "provider", "config", "policy-ref", "help"} {
		f.all.AddFlag(every.Lookup(name))
	}
	return f
}

func explainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "explain RECIPE",
		Short: "Show a recipe's roles, steps, calls and effects",
		// The flags depend on the recipe.
		DisableFlagParsing: true,
		RunE:               inProject(explainRecipe),
	}
	command.SetHelpFunc(func(*cobra.Command, []string) { _ = printExplainHelp() })
	return command
}

func printExplainHelp() error {
	return printText(fmt.Sprintf("%s\n\nUsage:\n  %s\n\nFlags:\n%s", explainHelp, explainUsage, newExplainFlags().all.FlagUsagesWrapped(stdoutWidth())))
}

func explainRecipe(ctx context.Context, project *app.Project, args []string) error {
	// Flags are parsed twice: first to find the recipe and its policy, then with the recipe's own flags.
	first := newExplainFlags()
	first.all.ParseErrorsAllowlist.UnknownFlags = true
	switch err := first.all.Parse(args); {
	case err != nil:
		return err
	case first.help:
		return printExplainHelp()
	case first.all.NArg() == 0:
		return fmt.Errorf("usage: %s; prr list shows the recipes", explainUsage)
	}
	project, err := project.UsePolicy(ctx, first.policy, app.Target{})
	if err != nil {
		return err
	}
	recipe, recipeErr := project.Load(first.all.Arg(0))
	config, err := project.Config()
	if err := errors.Join(recipeErr, err); err != nil {
		return err
	}
	flags := newExplainFlags()
	flags.addRecipe(recipe.Recipe, config.Specs)
	if err := flags.all.Parse(args); err != nil {
		return flagError(err, flags.all, "prr explain")
	}
	if flags.all.NArg() != 1 {
		return fmt.Errorf("usage: %s; to see what a subject would cost, add --dry-run to prr run", explainUsage)
	}
	flags.settings.SplitLists(recipe)
	explanation, err := explain.Recipe(recipe, config, flags.settings)
	if err := errors.Join(err, checkFormat(flags.format, formatText, formatYAML, formatJSON, formatMermaid)); err != nil {
		return err
	}
	secret.New(seating.Keys(config.Specs)).Value(explanation)
	return printExplanation(explanation, flags.format)
}

func printExplanation(e *explain.Explanation, format string) error {
	switch format {
	case formatYAML:
		return printDocument(e.Resolved)
	case formatJSON:
		return printJSON(e)
	case formatMermaid:
		return printDocument(e.Mermaid())
	}
	return printText(describeExplanation(e))
}
