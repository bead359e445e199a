package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"example.com/prr/internal/app"
	"example.com/prr/internal/output/pick"
	"example.com/prr/internal/policy"
	"example.com/prr/internal/policy/secret"
	"example.com/prr/internal/review/memory"
)

func ignoreCommand() *cobra.Command {
	var reason, until string
	command := &cobra.Command{
		Use:     "ignore RUN N --reason TEXT",
		Short:   "Record in the repository that a finding does not count",
		Example: `  prr ignore last 3 --reason "Only the nightly import calls this." --until 2030-01-31`,
		Args:    wantArgs(2, -1),
		RunE: onReview(func(_ context.Context, project *app.Project, review *app.Review, numbers []string) error {
			if strings.TrimSpace(reason) == "" {
				return errors.New("say why, with --reason TEXT: the team and the reviewers will read it")
			}
			selection, among := strings.ToLower(strings.Join(numbers, ",")), review.Result.Findings
			if !strings.Contains(selection, "all") && !strings.Contains(selection, "except") {
				among = append(among, review.Result.Dropped...) // which only their numbers select
			}
			findings, err := pick.Select(selection, among)
			if err != nil {
				return err
			}
			commit := review.Result.Subject.Head
			if !memory.IsCommit(commit) {
				commit = ""
			}
			for _, f := range findings {
				warnings, err := policy.AddIgnore(project.Root, review.Result, f, commit, secret.New(nil).Text(reason), until)
				if err != nil {
					return err
				}
				note("Ignored in %s, up to %s severity: %s", policy.IgnoreFile, f.Severity, f.Title)
				for _, warning := range warnings {
					note("Warning: %s", warning)
				}
			}
			return nil
		}),
	}
	command.Flags().StringVar(&reason, "reason", "", "why it does not count")
	command.Flags().StringVar(&until, "until", "", "the last `DATE` on which this holds, as YYYY-MM-DD")
	command.PreRun = func(*cobra.Command, []string) {
		if until == "" && command.Flags().Changed("until") {
			note("warning: --until is empty, so this has no end")
		}
	}
	return command
}
