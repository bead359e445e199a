package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/prr/internal/app"
)

// wantArgs is cobra's check of the number of arguments, with the usage as its message. With most = -1 there is no upper limit.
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
