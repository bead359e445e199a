// Package cli is prr's command line.
package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"example.com/prr/internal/app"
)

// Main runs a command line, and returns its exit code.
func Main(args []string) int {
	paceCollector()
	ctx, stop := untilSignal()
	defer stop()

	root := newRoot()
	args = expandHelp(args, commandNames(root))
	var err error
	if isShorthand(root, args) || meansOwnEval(ctx, args) {
		err = startRun(ctx, args, commandNames(root))
	} else {
		root.SetArgs(prepareCompletion(ctx, root, args))
		err = root.ExecuteContext(ctx)
	}
	exit, explicit := errors.AsType[*exitError](err)
	switch {
	case err == nil:
		return exitPassed
	case explicit:
		printError(exit.cause)
		if exit.code == exitIncomplete && ctx.Err() != nil {
			return exitInterrupted
		}
		return exit.code
	case ctx.Err() != nil:
		return exitInterrupted
	}
	printError(err)
	if errors.Is(err, app.ErrNotSaved) {
		return exitIncomplete
	}
	return exitUsage
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "prr",
		Short: "Peer review by several language models, from recipes",
		Example: `  prr demo                    see a whole review, with no account
  prr redteam PLAN.md         run a recipe; short for prr run redteam PLAN.md
  prr diff --base main        review this branch
  prr "Should we shard?"      review a text, or a file
  prr codex "Is this safe?"   ask one provider`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return flagError(err, cmd.Flags(), cmd.CommandPath()) })
	cobra.EnableCommandSorting = false
	addGroup(root, "Review", runCommand(), listCommand(), demoCommand(), resumeCommand())
	addGroup(root, "After a review", showCommand(), historyCommand(), pickCommand(), refineCommand(), ignoreCommand(), postCommand())
	addGroup(root, "Write recipes", initCommand(), newCommand(), lintCommand(), testCommand(), evalCommand(), explainCommand(), schemaCommand())
	addGroup(root, "Set up", doctorCommand(), trustCommand(), pruneCommand(), mcpCommand(), versionCommand())
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	// Cobra checks the shell's name only in a command that runs.
	completion, _, _ := root.Find([]string{"completion"})
	completion.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

func commandNames(root *cobra.Command) []string {
	var names []string
	for _, command := range root.Commands() {
		names = append(names, command.Name())
	}
	return names
}

func isShorthand(root *cobra.Command, args []string) bool {
	own := append(commandNames(root), "-h", "--help", "--version", cobra.ShellCompRequestCmd, cobra.ShellCompNoDescRequestCmd)
	// Alone, -v is a request for the version, not for a verbose review.
	return len(args) > 0 && !slices.Contains(own, args[0]) && !slices.Equal(args, []string{"-v"})
}
