package cli

import (
	"context"

	"github.com/spf13/cobra"

	"example.com/prr/internal/app"
)

func resumeCommand() *cobra.Command {
	var (
		v        view
		policy   app.Policy
		settings = newSettings()
	)
	command := &cobra.Command{
		Use:   "resume [RUN]",
		Short: "Go on with a run that paused, failed or was stopped",
		Long:  "Go on with a run, from its stored recipe and subject. No finished call is repeated.",
		Example: `  prr resume last --answer approve=yes
  prr resume 2 --role judge=gemini`,
		Args: wantArgs(0, 1),
		RunE: inProject(func(ctx context.Context, project *app.Project, args []string) error {
			if err := v.checkFor(project, runRef(args)); err != nil {
				return err
			}
			sources := project.SourcesOf(runRef(args))
			review, err := v.watchWithPolicy(ctx, project, policy, func(project *app.Project, ui app.UI) (*app.Review, error) {
				return project.Resume(ctx, runRef(args), settings, ui)
			})
			if err != nil {
				return v.presentUnstarted(sources.Recipe, sources.Previous, err)
			}
			if sources.IsPull {
				note("prr resume posts nothing; to update the pull request, run the recipe again with --pr --post.")
			}
			return v.conclude(review)
		}),
	}
	flags := command.Flags()
	addAnswerFlags(flags, &settings)
	addRoleFlag(flags, &settings)
	addCallFlags(flags, &settings, &policy)
	v.addFlags(flags)
	v.addLiveFlag(flags)
	return command
}

// watchWithPolicy is watch, for a command that takes --config and --trust.
func (v *view) watchWithPolicy(ctx context.Context, project *app.Project, policy app.Policy, run func(*app.Project, app.UI) (*app.Review, error)) (*app.Review, error) {
	project, err := project.UsePolicy(ctx, policy, app.Target{})
	if err != nil {
		return nil, err
	}
	return v.watch(ctx, func(ui app.UI) (*app.Review, error) { return run(project, ui) })
}
