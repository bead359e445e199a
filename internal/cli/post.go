package cli

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"example.com/prr/internal/app"
	"example.com/prr/internal/forge"
	"example.com/prr/internal/forge/github"
	"example.com/prr/internal/forge/gitlab"
)

func postCommand() *cobra.Command {
	var options forge.Options
	command := &cobra.Command{
		Use:   "post [RUN]",
		Short: "Post a run to a pull request on GitHub or GitLab",
		Long: `Post a run as one summary comment, updated in place, and inline comments.
The token comes from GITHUB_TOKEN, GH_TOKEN or GITLAB_TOKEN. In a pull request's CI job no flag is needed.
To review and post in one step, with a memory of earlier pushes, use prr run RECIPE --pr --post.`,
		Args: wantArgs(0, 1),
		RunE: onReview(func(ctx context.Context, project *app.Project, review *app.Review, _ []string) error {
			site, _, err := findForge(ctx, project, options)
			if err != nil {
				return err
			}
			var parents []string
			if project.Repo != nil {
				parents = project.Repo.Parents(ctx, review.Result.Subject.Head)
			}
			line, err := posted(forge.Post(ctx, site, review.Result, parents))
			if line == "" {
				return err
			}
			return printText(line + "\n")
		}),
	}
	command.Flags().Var(text("OWNER/NAME", &options.Repo), "repo", "the repository, as `OWNER/NAME`")
	command.Flags().IntVar(&options.PR, "pr", 0, "the pull request's `NUMBER`")
	command.Flags().Var(text("URL", &options.APIURL), "api-url", "the `URL` of the API of GitHub Enterprise, or of your own GitLab")
	return command
}

func findForge(ctx context.Context, project *app.Project, options forge.Options) (forge.Forge, forge.Target, error) {
	if project.Repo != nil {
		options.Remote = project.Repo.RemoteURL(ctx)
	}
	find, connect := github.FindTarget, github.New
	if gitlab.Meant(options, os.Getenv) {
		find, connect = gitlab.FindTarget, gitlab.New
	}
	target, err := find(options, os.Getenv)
	if err != nil {
		return nil, target, err
	}
	site, err := connect(target)
	return site, target, err
}

// posted prints the warnings of a post, and returns the line that sums it up, if it took place.
func posted(summary forge.Summary, err error) (string, error) {
	for _, warning := range summary.Warnings {
		note("warning: %s", warning)
	}
	switch {
	case errors.Is(err, forge.ErrFork):
		// A job on a fork's pull request can never post, so that is no reason to fail it.
		// Any other token that cannot write is a mistake in the job, which should be seen.
		note("warning: nothing was posted: %v", err)
		return "", nil
	case err != nil:
		return "", &exitError{exitIncomplete, err}
	}
	return summary.String(), nil
}
