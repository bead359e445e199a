// Package cli is prr's command line.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"example.com/prr/internal/app"
	"example.com/prr/internal/markdown"
	"example.com/prr/internal/plaintext"
	"example.com/prr/internal/secret"
	"example.com/prr/internal/yamlfile"
	"example.com/prr/schema"
)

const (
	exitPassed      = 0
	exitFailed      = 1
	exitUsage       = 2
	exitIncomplete  = 3
	exitPaused      = 4
	exitInterrupted = 130
)

// exitError ends a command with a code other than exitUsage. With no cause, all has been said.
type exitError struct {
	code  int
	cause error
}

func (e *exitError) Error() string { return fmt.Sprintf("exit %d: %v", e.code, e.cause) }

func exitFor(outcome schema.Outcome) error {
	code, known := map[schema.Outcome]int{
		schema.Passed: exitPassed, schema.Failed: exitFailed, schema.Paused: exitPaused, schema.Interrupted: exitInterrupted,
	}[outcome]
	if !known {
		code = exitIncomplete
	}
	return &exitError{code: code}
}

// Main runs a command line, and returns its exit code.
func Main(args []string) int {
	paceCollector()
	ctx, stop := untilSignal()
	defer stop()

	root := newRoot()
	args = expandHelp(args, commandNames(root))
	var err error
	if isShorthand(root, args) {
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
		complain(exit.cause)
		return exit.code
	case ctx.Err() != nil:
		return exitInterrupted
	}
	if complain(err); errors.Is(err, app.ErrNotSaved) {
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
	addGroup(root, "Write recipes", initCommand(), newCommand(), lintCommand(), testCommand(), explainCommand(), schemaCommand())
	addGroup(root, "Set up", doctorCommand(), trustCommand(), pruneCommand(), mcpCommand(), versionCommand())
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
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

// complain prints an error. It may quote a file, so it is screened and made safe to print.
func complain(err error) {
	if err != nil {
		fmt.Fprint(os.Stderr, markdown.Defuse(plaintext.Printable(secret.New(nil).Text(errorText(err)))))
	}
}

func errorText(err error) string {
	problems, inFiles := errors.AsType[schema.Problems](err)
	if !inFiles {
		return "prr: " + err.Error() + "\n"
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var text strings.Builder
		for _, each := range joined.Unwrap() {
			text.WriteString(errorText(each))
		}
		return text.String()
	}
	return yamlfile.Format(slices.DeleteFunc(slices.Clone(problems), func(p schema.Problem) bool { return p.Warning }))
}

// note tells the person something that is no part of the result.
func note(format string, args ...any) {
	text := plaintext.Printable(fmt.Sprintf(format, args...))
	fmt.Fprintln(os.Stderr, markdown.Defuse(ansi.Wrap(text, windowWidth(os.Stderr), "")))
}

// wantArgs is cobra's check of the number of arguments, with the usage as its message. A most of -1 is no limit.
func wantArgs(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		return nil
	}
}

// inProject gives a command the project that it was started in.
func inProject(work func(ctx context.Context, project *app.Project, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		project, err := app.Open(cmd.Context(), ".")
		if err != nil {
			return err
		}
		return work(cmd.Context(), project, args)
	}
}

// onReview gives a command the stored run that its first argument names, or the last.
func onReview(work func(ctx context.Context, project *app.Project, review *app.Review, args []string) error) func(*cobra.Command, []string) error {
	return inProject(func(ctx context.Context, project *app.Project, args []string) error {
		review, err := project.Find(runRef(args))
		if err != nil {
			return err
		}
		return work(ctx, project, review, args[min(1, len(args)):])
	})
}

func runRef(args []string) string {
	if len(args) == 0 {
		return "last"
	}
	return args[0]
}
