package cli

import (
	"fmt"
	"os"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"example.com/prr/internal/app"
	"example.com/prr/internal/base/disk"
	"example.com/prr/internal/mcp"
)

func mcpCommand() *cobra.Command {
	var (
		dir     = "."
		policy  app.Policy
		options = mcp.Options{Version: version()}
	)
	command := &cobra.Command{
		Use:   "mcp",
		Short: "Serve reviews to a coding agent, over MCP on standard input and output",
		Args:  wantArgs(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if options.Wait < 0 || options.Wait > mcp.MaxWait {
				return fmt.Errorf("--wait must be from 0s to %s", mcp.MaxWait)
			}
			project, err := app.Open(cmd.Context(), dir)
			if err != nil {
				return err
			}
			if policy.ConfigFile != "" {
				policy.ConfigFile = disk.Absolute(disk.Real("."), policy.ConfigFile) // and not from --dir
			}
			if project, err = project.UsePolicy(cmd.Context(), policy, app.Target{}); err != nil {
				return err
			}
			if isTerminal(os.Stdin) {
				note("Waiting for an MCP client, which would normally start this command itself. Ctrl-C ends it.")
			}
			return mcp.Serve(cmd.Context(), project, &sdk.StdioTransport{}, options)
		},
	}
	flags := command.Flags()
	flags.Var(text("DIR", &dir), "dir", "the project to serve, if not the working folder")
	flags.BoolVar(&options.Allow.Commands, "allow-commands", false, "allow recipes that run commands")
	flags.BoolVar(&options.Allow.Writes, "allow-writes", false, "allow recipes that let a model change files")
	flags.DurationVar(&options.Wait, "wait", mcp.DefaultWait, "the `TIME` after which a call returns while its run goes on; keep it under the client's timeout")
	// There is no --trust: it would cover whatever the agent wrote in .prr/ from then on.
	flags.Var(text("FILE", &policy.ConfigFile), "config", "a config that outranks the repository's and the user's")
	flags.Var(text("REF", &policy.Ref), "policy-ref", "read the policy from this commit, and trust it")
	return command
}
