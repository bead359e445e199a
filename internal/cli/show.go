package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/prr/internal/app"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/schema"
)

func showCommand() *cobra.Command {
	var (
		v    view
		name string
	)
	command := &cobra.Command{
		Use:   "show [RUN]",
		Short: "Show a run's report again, in any format",
		Long:  "Show a run's report. RUN is an id, a number from prr history, or last.",
		Example: `  prr show last --output review.html
  prr show 3 --get plan`,
		Args: wantArgs(0, 1),
		RunE: onReview(func(_ context.Context, project *app.Project, review *app.Review, _ []string) error {
			if name != "" {
				if len(v.outputs) > 0 {
					note("warning: --get prints to standard output, so --output writes nothing")
				}
				return printOutput(review.Result, name)
			}
			if err := v.checkFor(project, review.Result.ID); err != nil {
				return err
			}
			if err := v.present(review); err != nil {
				return &exitError{exitIncomplete, err}
			}
			return nil
		}),
	}
	command.Flags().Var(text("OUTPUT", &name), "get", "print one of the recipe's outputs, and nothing else")
	v.addFlags(command.Flags())
	return command
}

func printOutput(result *schema.Result, name string) error {
	value, found := result.Outputs[name]
	switch {
	case !result.Outcome.Finished():
		return fmt.Errorf("run %s is %s, so it has no outputs; go on with: prr resume %[1]s", result.ID, result.Outcome)
	case !found:
		return errors.New(plaintext.Unknown("output", name, slices.Sorted(maps.Keys(result.Outputs))))
	}
	if text, isText := value.(string); isText {
		return printDocument(strings.TrimSuffix(text, "\n") + "\n")
	}
	return printJSON(value)
}
