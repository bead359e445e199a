package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/prr/internal/app"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

// completer offers the words that may come next. It reads files and asks git where the repository
// is; it starts no provider and writes nothing. Errors give no completions.
type completer struct {
	project *app.Project
	config  *app.Config
	// recipe is the one that a run's command line names, if it does.
	recipe *schema.Recipe
}

// prepareCompletion readies the commands for a shell's request, if args is one, and returns the
// arguments to run them with. Cobra does the rest, once a shorthand is spelled out as prr run and
// that command has the flags of its recipe.
func prepareCompletion(ctx context.Context, root *cobra.Command, args []string) []string {
	if len(args) < 2 || args[0] != cobra.ShellCompRequestCmd && args[0] != cobra.ShellCompNoDescRequestCmd {
		return args
	}
	project, err := app.Open(ctx, ".")
	if err != nil {
		return args
	}
	c := &completer{project: project.Offline()}
	if c.config, err = c.project.Config(); err != nil {
		c.config = &app.Config{}
	}
	typed, partial := args[1:len(args)-1], args[len(args)-1]
	var commands []string
	if isShorthand(root, typed) || meansOwnEval(ctx, typed) || len(typed) == 0 && strings.HasPrefix(partial, "-") {
		typed, commands = append([]string{"run"}, typed...), commandNames(root)
	}
	if len(args) == 2 { // nothing stands before the partial word
		run, _, _ := root.Find([]string{"run"})
		run.Flags().Bool("version", false, "version for prr")
	}
	typed = joinPullNumber(joinBranchRef(ctx, project, typed))
	switch command, words, _ := root.Find(typed); command.Name() {
	case "run":
		c.addFlags(ctx, command, func() *runFlags { return newRunFlags() }, words, commands)
	case "explain":
		c.addFlags(ctx, command, func() *runFlags { return newExplainFlags().runFlags }, words, nil)
	case evalName:
		if i := slices.Index(words, "--recipe"); i >= 0 && i+1 < len(words) {
			name, _, _ := strings.Cut(words[i+1], ",")
			c.load(name)
		}
	}
	for _, command := range root.Commands() {
		c.attach(command)
	}
	root.ValidArgsFunction = c.firstWord
	return slices.Concat(args[:1], typed, []string{partial})
}

func (c *completer) load(name string) bool {
	recipe, err := c.project.Load(name)
	if err == nil {
		c.recipe = recipe.Recipe
	}
	return err == nil
}

// addFlags hands cobra the flags of a command that reads its own, with those of the recipe that has been typed.
func (c *completer) addFlags(ctx context.Context, command *cobra.Command, newFlags func() *runFlags, typed, commands []string) {
	first, flags := newFlags(), newFlags()
	first.all.ParseErrorsAllowlist.UnknownFlags = true
	_ = first.all.Parse(typed) // the last flag may still lack its value
	if under, err := c.project.UsePolicy(ctx, first.policy, app.Target{}); err == nil {
		if config, err := under.Config(); err == nil {
			c.project, c.config = under, config
		}
	}
	if choice, err := chooseRecipe(c.project, c.config, first.all.Args(), commands); err == nil && c.load(choice.recipe) {
		flags.addRecipe(c.recipe, c.config.Specs)
	}
	command.DisableFlagParsing = false
	command.Flags().SetNormalizeFunc(flags.all.GetNormalizeFunc())
	flags.all.VisitAll(func(flag *pflag.Flag) {
		flag.Usage = plaintext.Line(flag.Usage, maxHint)
		if isPlainWord(flag.Name) {
			command.Flags().AddFlag(flag)
		}
	})
}

// attach completes a command's first argument and its flags' values, by what its help calls them.
func (c *completer) attach(command *cobra.Command) {
	if command.HasSubCommands() || command.ValidArgsFunction != nil {
		return
	}
	command.ValidArgsFunction = func(_ *cobra.Command, args []string, partial string) ([]string, cobra.ShellCompDirective) {
		names := strings.Fields(strings.NewReplacer("[", "", "]", "", ".", "").Replace(command.Use))[1:]
		switch {
		case len(args) == 0 && slices.Index(names, "RUN") == 0:
			return offer(partial, c.runs()), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
		case len(args) == 0 && slices.Index(names, "RECIPE") == 0:
			return offer(partial, c.recipes()), cobra.ShellCompDirectiveDefault
		case slices.Contains(names, "SUBJECT"), slices.Contains(names, "PATH"), slices.Contains(names, "SUITE"):
			return nil, cobra.ShellCompDirectiveDefault
		}
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		// This fails only for a flag that has its completion already.
		_ = command.RegisterFlagCompletionFunc(flag.Name, func(_ *cobra.Command, args []string, partial string) ([]string, cobra.ShellCompDirective) {
			return c.flagValues(command.Name(), flag, args, partial)
		})
	})
}

// firstWord adds to prr's commands. Where nothing fits, the shell offers files, for prr FILE.
func (c *completer) firstWord(root *cobra.Command, _ []string, partial string) ([]string, cobra.ShellCompDirective) {
	words := c.recipes()
	for _, spec := range c.config.Specs {
		if spec.Missing == "" {
			words = append(words, word{spec.Name, "Ask this provider alone"})
		}
	}
	commands := commandNames(root)
	return offer(partial, slices.DeleteFunc(words, func(w word) bool { return slices.Contains(commands, w.text) })), cobra.ShellCompDirectiveDefault
}
