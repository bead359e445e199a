package scaffold

import (
	"os"

	"example.com/prr/examples/ci"
)

// Forge is where a repository's pull requests are.
type Forge string

// The forges that have a workflow.
const (
	GitHub Forge = "github"
	GitLab Forge = "gitlab"
)

// Gate is the name of the recipe that InitGate writes, which the workflows run.
const Gate = "merge"

// The files of the workflows, from the top of the repository.
const (
	GitHubWorkflow = ".github/workflows/review.yml"
	GitLabJobs     = ".gitlab/prr.yml"
	GitLabPipeline = ".gitlab-ci.yml"
)

// InitGate is Init with a recipe that gates pull requests, and the workflow that runs it.
func InitGate(top string, forge Forge) ([]File, error) {
	workflow := []File{{Path: GitHubWorkflow, Purpose: "runs it on each pull request", text: []byte(ci.GitHub)}}
	if forge == GitLab {
		workflow = []File{
			{Path: GitLabJobs, Purpose: "runs it on each merge request", text: []byte(ci.GitLab)},
			{Path: GitLabPipeline, Purpose: "includes those jobs", text: template("gitlab-ci.yml")},
		}
	}
	return start(top, Gate, "what a change must pass", workflow)
}

// ForgeInUse returns the one forge whose pipelines the repository at top has, or "".
func ForgeInUse(top string) Forge {
	root, err := os.OpenRoot(top)
	if err != nil {
		return ""
	}
	defer root.Close()
	switch github, gitlab := exists(root, ".github/workflows"), exists(root, GitLabPipeline); {
	case github == gitlab:
		return ""
	case github:
		return GitHub
	}
	return GitLab
}
