package gitlab

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/prr/internal/base/proc"
	"example.com/prr/internal/forge"
)

const apiPath = "/api/v4"

// Meant reports whether the options and the environment point at GitLab rather than GitHub.
func Meant(o forge.Options, getenv func(string) string) bool {
	site, host := forge.Site(o.Remote), forge.Site(withScheme(getenv("GITLAB_HOST")))
	known := []string{"gitlab.com", host, forge.Site(getenv("CI_API_V4_URL"))}
	// A GitLab job may post to GitHub, where its project is a mirror.
	onlyGitHubToken := getenv("GITLAB_TOKEN") == "" && getenv("GITHUB_TOKEN")+getenv("GH_TOKEN") != ""
	switch api := strings.TrimRight(o.APIURL, "/"); {
	case api != "":
		return strings.HasSuffix(api, apiPath) || !strings.HasSuffix(api, "/api/v3") && slices.Contains(known, forge.Site(withScheme(api)))
	case getenv("GITHUB_REPOSITORY") != "":
		return false
	case getenv("CI_API_V4_URL") != "":
		return !onlyGitHubToken
	case o.Repo != "" && onlyGitHubToken:
		return false
	}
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
	root, server := strings.TrimSuffix(api.Path, apiPath), forge.Site(api.String())
	api.Path = root + apiPath
	// In a fork's pipeline, the merge request belongs to another project than the job.
	jobProject := cmp.Or(env("CI_MERGE_REQUEST_PROJECT_ID"), env("CI_PROJECT_ID"))
	job := forge.Job{Privileged: jobProject != "" || proc.InCI(env)}
	if cmp.Or(forge.Site(env("CI_API_V4_URL")), server) != server {
		jobProject = "" // an id holds only on its own server
	}
	t := forge.Target{Job: job, APIURL: api.String(), Repo: cmp.Or(o.Repo, jobProject), Number: o.PR, Token: env("GITLAB_TOKEN")}
	if t.Repo == "" {
		var site string
		if site, t.Repo = forge.SplitRemote(o.Remote); site != server {
			return forge.Target{}, fmt.Errorf("the git remote is not on %s, so prr cannot tell which project is meant: check GITLAB_HOST, or set CI_PROJECT_ID", api.Hostname())
		}
		if strings.HasPrefix(o.Remote, "http") { // a server under a path has that path in these addresses only
			t.Repo = strings.TrimPrefix(t.Repo, strings.TrimPrefix(root, "/")+"/")
		}
	}
	if !regexp.MustCompile(`^\w[\w.-]*(/\.*[\w-][\w.-]*)*$`).MatchString(t.Repo) {
		return forge.Target{}, errors.New("the project must be written as GROUP/NAME, or by its id")
	}
	own := jobProject != "" && (t.Repo == jobProject || strings.EqualFold(t.Repo, cmp.Or(env("CI_MERGE_REQUEST_PROJECT_PATH"), env("CI_PROJECT_PATH"))))
	if number, _ := strconv.Atoi(env("CI_MERGE_REQUEST_IID")); number > 0 && own && cmp.Or(t.Number, number) == number {
		// A merged result's pipeline is for a commit of GitLab's own, and names the head apart.
		t.Number, t.Job.Head = number, cmp.Or(env("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"), env("CI_COMMIT_SHA"))
		t.Job.Queued, t.Job.Privileged = env("CI_MERGE_REQUEST_EVENT_TYPE") == "merge_train", false
	} else if branch := env("CI_COMMIT_BRANCH"); own && branch != "" {
		t.Job.Head, t.Job.Branch = env("CI_COMMIT_SHA"), branch
	}
	switch {
	case t.Number < 1:
		return forge.Target{}, errors.New("cannot tell which merge request is meant: run in a merge request's pipeline, or pass its number as --pr N")
	case t.Token == "":
		return forge.Target{}, errors.New("no GitLab token: set GITLAB_TOKEN to an access token with the scope api, in a variable that is not protected; CI_JOB_TOKEN cannot comment")
	}
	return t, nil
}
