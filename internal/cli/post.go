package cli

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"example.com/prr/internal/app"
	"example.com/prr/internal/forge/github"
)

func postCommand() *cobra.Command {
	var options github.Options
	command := &cobra.Command{
		Use:   "post [RUN]",
		Short: "Post a run to a GitHub pull request",
		Long: `Post a run as one summary comment, updated in place, and inline comments.
The token comes from GITHUB_TOKEN or GH_TOKEN. In GitHub Actions no flag is needed.`,
		Args: wantArgs(0, 1),
		RunE: onReview(func(ctx context.Context, project *app.Project, review *app.Review, _ []string) error {
			if project.Repo != nil {
				options.Remote = project.Repo.RemoteURL(ctx)
			}
			target, err := github.FindTarget(options, os.Getenv)
			if err != nil {
				return err
			}
			summary, err := github.Post(ctx, target, review.Result)
			for _, warning := range summary.Warnings {
				note("warning: %s", warning)
			}
			if refused, ok := errors.AsType[*github.ReadOnlyError](err); ok && refused.Fork {
				// A job on a fork's pull request can never post, so that is no reason to fail it.
				// Any other token that cannot write is a mistake in the job, which should be seen.
				note("warning: nothing was posted: %v", err)
				return nil
			}
			if err != nil {
				return &exitError{exitIncomplete, err}
			}
			return printText(summary.String() + "\n")
		}),
	}
	command.Flags().StringVar(&options.Repo, "repo", "", "the repository, as `OWNER/NAME`")
	command.Flags().IntVar(&options.PR, "pr", 0, "the pull request's `NUMBER`")
	command.Flags().StringVar(&options.APIURL, "api-url", "", "the `URL` of a GitHub Enterprise API")
	return command
}
