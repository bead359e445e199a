package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/prr/internal/app"
	"example.com/prr/internal/authoring/authored"
	"example.com/prr/internal/authoring/scaffold"
	"example.com/prr/internal/base/plaintext"
	"example.com/prr/internal/forge"
	"example.com/prr/internal/policy"
)

func initCommand() *cobra.Command {
	var gate bool
	var forgeName string
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Start a .prr/ folder, with a recipe and its test",
		Long: "Start a .prr/ folder at the top of the repository: config, a page for reviewers, a recipe and its test.\n" +
			"With --gate, the recipe extends hunt, and comes with the workflow that runs it on pull requests.\nA file that is already there is left as it is.",
		Args: wantArgs(0, 0),
		RunE: inProject(func(ctx context.Context, project *app.Project, _ []string) error {
			if gate || forgeName != "" {
				return initGate(ctx, project, forgeName)
			}
			files, err := scaffold.Init(project.Root)
			if err != nil {
				return err
			}
			return printText(describeWritten(project, files) + "\nNext:\n" + table(append(firstSteps(project, scaffold.Starter),
				[]string{"  prr new NAME --from RECIPE", "start from a recipe in prr list"},
				[]string{"  prr init --gate", "gate pull requests with hunt, on GitHub or GitLab"})))
		}),
	}
	cmd.Flags().BoolVar(&gate, "gate", false, "write a policy that gates pull requests, and its workflow")
	cmd.Flags().Var(text("NAME", &forgeName), "forge", "as --gate, for github or gitlab, where the remote does not tell")
	return cmd
}

func firstSteps(project *app.Project, recipe string) [][]string {
	return [][]string{
		{"  edit " + authored.FromTop(project, policy.ArchitectureFile), "tell reviewers about your system"},
		{"  prr lint && prr test", "check your edits, with no model"},
		{"  prr " + recipe + " --dry-run", "see what a review of your changes would send"},
	}
}

func initGate(ctx context.Context, project *app.Project, forgeName string) error {
	site := cmp.Or(scaffold.Forge(strings.ToLower(forgeName)), forgeOfRemote(ctx, project), scaffold.ForgeInUse(project.Root))
	switch site {
	case scaffold.GitHub, scaffold.GitLab:
	case "":
		return errors.New("the remote origin does not tell where this repository's pull requests are; pass --forge github or --forge gitlab")
	default:
		return errors.New(plaintext.Unknown("forge", forgeName, []string{string(scaffold.GitHub), string(scaffold.GitLab)}))
	}
	files, err := scaffold.InitGate(project.Root, site)
	if err != nil {
		return err
	}
	kept := func(path string) bool {
		return slices.ContainsFunc(files, func(f scaffold.File) bool { return f.Path == path && f.Kept })
	}
	next := append(firstSteps(project, scaffold.Gate), []string{"  commit " + authored.FromTop(project, app.PolicyDir) + "/ alone", "merge it before the workflow, since a change is judged by its base's policy"})
	edit := func(path, why string) {
		next = append(next, []string{"  edit " + authored.FromTop(project, path), why})
	}
	switch {
	case site == scaffold.GitLab:
		next = append(next, []string{"  set the CI/CD variables", "they are named at the top of " + scaffold.GitLabJobs})
		if kept(scaffold.GitLabPipeline) {
			edit(scaffold.GitLabPipeline, "it needs include: "+scaffold.GitLabJobs)
		}
		edit(scaffold.GitLabPipeline, "add workflow: rules for merge_request_event, or your other jobs stop blocking merges")
	case kept(scaffold.GitHubWorkflow):
		edit(scaffold.GitHubWorkflow, "it must run prr; for prr's own workflow, rename it and run this again")
	default:
		edit(scaffold.GitHubWorkflow, "name your copy of prr, and add your providers' keys as secrets")
	}
	return printText(describeWritten(project, files) + "\nNext:\n" + table(next))
}

// forgeOfRemote goes by the host's name, which a company's own server often has too. It returns "" if that does not tell.
func forgeOfRemote(ctx context.Context, project *app.Project) scaffold.Forge {
	if project.Repo == nil {
		return ""
	}
	host, _ := forge.SplitRemote(project.Repo.RemoteURL(ctx))
	for _, known := range []scaffold.Forge{scaffold.GitHub, scaffold.GitLab} {
		if strings.Contains(host, string(known)) {
			return known
		}
	}
	return ""
}

func describeWritten(project *app.Project, files []scaffold.File) string {
	var rows [][]string
	for _, file := range files {
		if path := authored.FromTop(project, file.Path); file.Kept {
			rows = append(rows, []string{"kept", path, "it was there already"})
		} else {
			rows = append(rows, []string{"wrote", path, file.Purpose})
		}
	}
	return table(rows)
}
