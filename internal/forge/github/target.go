package github

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/prr/internal/base/proc"
	"example.com/prr/internal/forge"
)

const (
	publicAPI = "https://api.github.com"
	// maxEventBytes is above the 25 MB at which GitHub caps an event.
	maxEventBytes = 32 << 20
)

// FindTarget fills in what the options leave out from the environment of a GitHub Actions job.
func FindTarget(o forge.Options, getenv func(string) string) (forge.Target, error) {
	env := func(name string) string { return strings.TrimSpace(getenv(name)) }
	api, err := parseAPI(cmp.Or(o.APIURL, env("GITHUB_API_URL"), publicAPI))
	if err != nil {
		return forge.Target{}, err
	}
	t := forge.Target{APIURL: api.String(), Repo: cmp.Or(o.Repo, env("GITHUB_REPOSITORY")), Number: o.PR, Token: cmp.Or(env("GITHUB_TOKEN"), env("GH_TOKEN"))}
	if t.Repo == "" {
		if t.Repo, err = remoteRepo(o.Remote, forge.Site(t.APIURL)); err != nil {
			return forge.Target{}, err
		}
	}
	if !regexp.MustCompile(`^\w[\w-]*/\.*[\w-][\w.-]*$`).MatchString(t.Repo) {
		return forge.Target{}, errors.New("the repository must be written as OWNER/NAME, as in --repo octo/app")
	}
	name := env("GITHUB_EVENT_NAME")
	t.Job = forge.Job{Privileged: name != "" || proc.InCI(env)}
	// The job's pull request says nothing about another repository.
	if strings.EqualFold(t.Repo, cmp.Or(env("GITHUB_REPOSITORY"), t.Repo)) {
		e, err := readEvent(env("GITHUB_EVENT_PATH"))
		number := cmp.Or(e.number(), refNumber(env("GITHUB_REF")))
		if t.Number = cmp.Or(t.Number, number); t.Number == 0 && err != nil {
			return forge.Target{}, fmt.Errorf("cannot read GITHUB_EVENT_PATH, so pass --pr N: %w", err)
		}
		if t.Number == number {
			t.Job.Head, t.Job.Queued = e.PullRequest.Head.SHA, name == "merge_group"
			// Only these get no secrets for a fork or, in a queue, run code that has been approved.
			// A container may be given a pull request's ref without the event's name.
			if slices.Contains([]string{"pull_request", "pull_request_review", "pull_request_review_comment", "merge_group"}, name) ||
				name == "" && number == refNumber(env("GITHUB_REF")) {
				t.Job.Privileged = false
			}
		}
		if e.PullRequest.Head.SHA == "" && strings.HasPrefix(name, "pull_request") && cmp.Or(number, t.Number) == t.Number {
			t.Job.Unknown = errors.New("cannot tell which commit this job is for: let prr read the file that GITHUB_EVENT_PATH names")
		}
		if branch, ok := strings.CutPrefix(env("GITHUB_REF"), "refs/heads/"); ok && t.Job.Head == "" {
			t.Job.Head, t.Job.Branch = env("GITHUB_SHA"), branch
		}
	}
	switch {
	case t.Number < 1:
		return forge.Target{}, errors.New("cannot tell which pull request is meant: pass its number as --pr N")
	case t.Token == "":
		return forge.Target{}, errors.New("no GitHub token: set GITHUB_TOKEN or GH_TOKEN; to post, it must be able to write to pull requests")
	}
	return t, nil
}

// parseAPI takes the address of the API, or that of the site, which is what people remember.
func parseAPI(address string) (*url.URL, error) {
	u, err := forge.ParseAPI(address, "the address of GitHub's API must look like https://HOST/api/v3: check --api-url and GITHUB_API_URL")
	switch site := forge.Site(address); {
	case err != nil, forge.IsLocal(u), u.Path != "", strings.HasPrefix(u.Host, "api."):
	case site == "github.com" || strings.HasSuffix(site, ".ghe.com"):
		u.Host = "api." + site
	default:
		u.Path = "/api/v3"
	}
	return u, err
}

// remoteRepo reads OWNER/NAME from a remote on the API's site. Its errors leave out the URL, which may hold a password.
func remoteRepo(remote, apiHost string) (string, error) {
	site, repo := forge.SplitRemote(remote)
	switch {
	case site == "":
		return "", errors.New("cannot tell which repository is meant: add a git remote named origin, or set GITHUB_REPOSITORY to OWNER/NAME (prr post also takes --repo)")
	case site != strings.TrimPrefix(apiHost, "api."):
		return "", fmt.Errorf("the git remote is on %q, and prr would go to %s: set GITHUB_API_URL for GitHub Enterprise or GITLAB_HOST for GitLab, "+
			"or pass --api-url to prr post", site, apiHost)
	}
	return repo, nil
}

// event is what prr reads of the event that started a job.
type event struct {
	Repository  struct{ ID int64 }
	PullRequest struct {
		Number int
		Head   struct{ SHA string }
	} `json:"pull_request"`
	Issue struct {
		Number      int
		PullRequest *struct{} `json:"pull_request"`
	}
	WorkflowRun struct {
		PullRequests []struct {
			Number int
			Base   struct{ Repo struct{ ID int64 } }
		} `json:"pull_requests"`
	} `json:"workflow_run"`
}

func readEvent(path string) (e event, err error) {
	if path == "" {
		return e, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return e, err
	}
	defer file.Close()
	err = json.NewDecoder(io.LimitReader(file, maxEventBytes)).Decode(&e)
	return e, err
}

func (e event) number() int {
	if e.Issue.PullRequest != nil {
		return e.Issue.Number
	}
	// A run also lists the pull requests that its branch is the head of in other repositories.
	var own []int
	for _, pull := range e.WorkflowRun.PullRequests {
		if pull.Base.Repo.ID == e.Repository.ID {
			own = append(own, pull.Number)
		}
	}
	if len(own) == 1 {
		return own[0]
	}
	return e.PullRequest.Number
}

// refNumber returns the pull request that a job's ref is for, in a merge queue too, or 0.
func refNumber(ref string) int {
	match := regexp.MustCompile(`^refs/(?:pull/(\d+)/\w+|heads/gh-readonly-queue/.+/pr-(\d+)-[0-9a-f]+)$`).FindStringSubmatch(ref)
	if match == nil {
		return 0
	}
	number, _ := strconv.Atoi(match[1] + match[2])
	return number
}
