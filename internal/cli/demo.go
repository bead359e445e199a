package cli

import (
	"github.com/spf13/cobra"

	"example.com/prr/internal/app"
)

func demoCommand() *cobra.Command {
	var v view
	command := &cobra.Command{
		Use:   "demo",
		Short: "See a whole review, from scripted replies; no model is called",
		Args:  wantArgs(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, err := v.check(); err != nil {
				return err
			}
			review, err := v.watch(cmd.Context(), func(ui app.UI) (*app.Review, error) { return app.Demo(cmd.Context(), ui) })
			if err != nil {
				return err
			}
			return v.conclude(review)
		},
	}
	v.addFlags(command.Flags())
	return command
}
