package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"example.com/prr/internal/app"
	"example.com/prr/internal/policy/secret"
)

func trustCommand() *cobra.Command {
	var revoke bool
	command := &cobra.Command{
		Use:   "trust",
		Short: "Let this repository's policy run commands, write, fetch, set up providers and send ignored files",
		Long:  "Trust the recipes, config and scripts in .prr/ as they are now. Read them first. After an edit, prr asks again.",
		Args:  wantArgs(0, 0),
		RunE: inProject(func(ctx context.Context, project *app.Project, _ []string) error {
			if revoke {
				if err := project.Distrust(); err != nil {
					return err
				}
				return printText("This repository's policy is no longer trusted.\n")
			}
			allowed, err := project.Trust(ctx)
			switch {
			case err != nil:
				return err
			case len(allowed) == 0:
				return printText("Nothing in this repository's policy needs trust.\n")
			}
			return printText("Trusted, until these files change:\n  " + secret.New(nil).Text(strings.Join(allowed, "\n  ")) + "\n")
		}),
	}
	command.Flags().BoolVar(&revoke, "revoke", false, "forget all trust in this repository")
	return command
}
