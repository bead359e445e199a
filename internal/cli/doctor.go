package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"example.com/prr/internal/app"
)

func doctorCommand() *cobra.Command {
	var (
		policy app.Policy
		ping   bool
		asJSON bool
	)
	command := &cobra.Command{
		Use:   "doctor [RECIPE]",
		Short: "Check the providers, and show which seats they would get",
		Long:  "Check each provider, and seat a recipe's roles. No prompt is sent without --ping.\nIt exits 1 if the recipe could not run.",
		Args:  wantArgs(0, 1),
		RunE: inProject(func(ctx context.Context, project *app.Project, args []string) error {
			project, err := project.UsePolicy(ctx, policy, app.Target{})
			if err != nil {
				return err
			}
			checkup, err := project.Checkup(ctx, append(args, subjectShorthand)[0], ping)
			switch {
			case err != nil || ctx.Err() != nil:
				return cmp.Or(ctx.Err(), err)
			case asJSON:
				err = printJSON(checkup)
			default:
				err = printText(describeCheckup(checkup))
			}
			if err == nil && checkup.Problem != "" {
				return &exitError{exitFailed, errors.New(checkup.Problem)}
			}
			return err
		}),
	}
	command.Flags().BoolVar(&ping, "ping", false, "send each available provider one short prompt")
	addJSONFlag(command.Flags(), &asJSON)
	addConfigFlags(command.Flags(), &policy)
	return command
}

func describeCheckup(c *app.Checkup) string {
	var text strings.Builder
	var missing [][]string
	for _, p := range c.Providers {
		if !p.Available {
			missing = append(missing, []string{"  " + p.Name, p.Fix})
			continue
		}
		rows := [][]string{{"  access", strings.Join(p.Access, ", ")}}
		add := func(label string, values ...string) {
			for _, value := range values {
				if value != "" {
					rows = append(rows, []string{"  " + label, value})
				}
			}
		}
		add("at", p.Location)
		add("login", p.Login)
		add("model", cmp.Or(p.Model, "its default"))
		add("seats", strings.Join(p.Seats, ", "))
		add("ping", p.Ping)
		add("note", p.Notes...)
		add("fix", p.Fix)
		fmt.Fprintf(&text, "%s\n%s\n", strings.TrimSpace(p.Name+" "+p.Version), table(rows))
	}
	if len(missing) > 0 {
		fmt.Fprintf(&text, "Not available:\n%s\n", table(missing))
	}
	fmt.Fprintf(&text, "Confinement for proofs: %s\n\n", cmp.Or(c.Confinement, "bubblewrap works"))
	if len(c.Seats) > 0 {
		fmt.Fprintf(&text, "Seats in %s:\n%s", c.Recipe, describeSeats(c.Seats))
	}
	for _, warning := range c.Warnings {
		fmt.Fprintf(&text, "Warning: %s\n", warning)
	}
	return text.String()
}
