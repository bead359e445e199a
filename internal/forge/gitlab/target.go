package gitlab

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"example.com/prr/internal/forge"
)

const apiPath = "/api/v4"

// Meant reports whether the options and the environment point at GitLab rather than GitHub.
func Meant(o forge.Options, getenv func(string) string) bool {
	site, _ := forge.SplitRemote(o.Remote)
	// A GitLab job may post to GitHub, where its project is a mirror.
	onlyGitHubToken := getenv("GITLAB_TOKEN") == "" && getenv("GITHUB_TOKEN")+getenv("GH_TOKEN") != ""
	switch {
	case strings.HasSuffix(strings.TrimRight(o.APIURL, "/"), apiPath):
		return true
	case getenv("GITHUB_REPOSITORY") != "" || isGitHubAPI(o.APIURL):
		return false
	case getenv("CI_API_V4_URL") != "" || o.Repo != "" && site == "gitlab.com":
		return !onlyGitHubToken
	}
	host, _ := forge.SplitRemote(withScheme(getenv("GITLAB_HOST")))
	return site == "gitlab.com" || host != "" && (site == host || site == "")
}

func withScheme(host string) string {
	if host = strings.TrimSpace(host); host == "" || strings.Contains(host, "://") {
		return host
	}
	return "https://" + host
}

// FindTarget fills in what the options leave out from the environment of a merge request's pipeline.
func FindTarget(o forge.Options, getenv func(string) string) (forge.Target, error) {
	env := func(name string) string { return strings.TrimSpace(getenv(name)) }
	api, err := forge.ParseAPI(cmp.Or(o.APIURL, env("CI_API_V4_URL"), withScheme(env("GITLAB_HOST")), "https://gitlab.com"),
		"the address of GitLab's API must look like https://HOST/api/v4: check --api-url and GITLAB_HOST")
	if err != nil {
		return forge.Target{}, err
	}
	api.Path = strings.TrimSuffix(api.Path, apiPath) + apiPath
	// In a fork's pipeline, the merge request belongs to another project than the job.
	jobProject := cmp.Or(env("CI_MERGE_REQUEST_PROJECT_ID"), env("CI_PROJECT_ID"))
	t := forge.Target{APIURL: api.String(), Repo: cmp.Or(o.Repo, jobProject), Number: o.PR, Token: env("GITLAB_TOKEN")}
	if t.Repo == "" {
		var site string
		if site, t.Repo = forge.SplitRemote(o.Remote); !strings.EqualFold(site, api.Hostname()) {
			return forge.Target{}, fmt.Errorf("the git remote is not on %s, so prr cannot tell which project is meant: check GITLAB_HOST, or set CI_PROJECT_ID", api.Hostname())
		}
	}
	if !regexp.MustCompile(`^\w[\w.-]*(/\w[\w.-]*)*$`).MatchString(t.Repo) {
		return forge.Target{}, errors.New("the project must be written as GROUP/NAME, or by its id")
	}
	if number, _ := strconv.Atoi(env("CI_MERGE_REQUEST_IID")); number > 0 && t.Repo == jobProject && cmp.Or(t.Number, number) == number {
		// A merged result's pipeline is for a commit of GitLab's own, and names the head apart.
		t.Number, t.Job.Head = number, cmp.Or(env("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"), env("CI_COMMIT_SHA"))
		t.Job.Queued = env("CI_MERGE_REQUEST_EVENT_TYPE") == "merge_train"
	} else {
		t.Job.Privileged = jobProject != "" // a schedule or a trigger, or another merge request's pipeline
	}
	switch {
	case t.Number < 1:
		return forge.Target{}, errors.New("cannot tell which merge request is meant: run in a merge request's pipeline, or pass its number as --pr N")
	case t.Token == "":
		return forge.Target{}, errors.New("no GitLab token: set GITLAB_TOKEN to an access token with the scope api, in a variable that is not protected; CI_JOB_TOKEN cannot comment")
	}
	return t, nil
}

func isGitHubAPI(address string) bool {
	address = strings.ToLower(strings.TrimRight(address, "/"))
	return strings.HasSuffix(address, "github.com") || strings.HasSuffix(address, ".ghe.com") || strings.HasSuffix(address, "/api/v3")
}
