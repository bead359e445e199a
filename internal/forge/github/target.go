package github

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
)

const (
	publicAPI = "https://api.github.com"
	// maxEventBytes is above the 25 MB at which GitHub caps an event.
	maxEventBytes = 32 << 20
)

// Target is a pull request, and the way to it.
type Target struct {
	APIURL      string
	Owner, Repo string
	Number      int
	Token       string
}

// String names the pull request as OWNER/NAME#N. It also keeps the token out of anything printed.
func (t Target) String() string { return fmt.Sprintf("%s/%s#%d", t.Owner, t.Repo, t.Number) }

// Options is what the person said about where to post. Any field may be empty.
type Options struct {
	// Repo, PR and APIURL are the flags --repo, --pr and --api-url.
	Repo   string
	PR     int
	APIURL string
	// Remote is the URL of the git remote. It can name the repository, but never where the token goes.
	Remote string
}

// FindTarget fills in what the options leave out from the environment of a GitHub Actions job.
func FindTarget(o Options, getenv func(string) string) (Target, error) {
	env := func(name string) string { return strings.TrimSpace(getenv(name)) }
	t := Target{Number: o.PR, Token: cmp.Or(env("GITHUB_TOKEN"), env("GH_TOKEN"))}
	api, err := parseAPI(cmp.Or(o.APIURL, env("GITHUB_API_URL"), publicAPI))
	if err != nil {
		return Target{}, err
	}
	t.APIURL = api.String()
	repo := cmp.Or(o.Repo, env("GITHUB_REPOSITORY"))
	if repo == "" {
		if repo, err = remoteRepo(o.Remote, api.Hostname()); err != nil {
			return Target{}, err
		}
	}
	if !regexp.MustCompile(`^\w[\w-]*/\.*[\w-][\w.-]*$`).MatchString(repo) {
		return Target{}, errors.New("the repository must be written as OWNER/NAME, as in --repo octo/app")
	}
	t.Owner, t.Repo, _ = strings.Cut(repo, "/")
	// The job's pull request says nothing about another repository.
	if t.Number == 0 && strings.EqualFold(repo, cmp.Or(env("GITHUB_REPOSITORY"), repo)) {
		if t.Number, err = jobNumber(env("GITHUB_EVENT_PATH"), env("GITHUB_REF")); err != nil {
			return Target{}, err
		}
	}
	switch {
	case t.Number < 1:
		return Target{}, errors.New("cannot tell which pull request to post to: pass its number as --pr N")
	case t.Token == "":
		return Target{}, errors.New("no GitHub token: set GITHUB_TOKEN or GH_TOKEN to one that can write to pull requests")
	}
	return t, nil
}

// parseAPI takes the address of the API, or that of the site, which is what people remember.
func parseAPI(address string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimRight(address, "/"))
	if err != nil || u.Host == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return nil, errors.New("the address of GitHub's API must look like https://HOST/api/v3: check --api-url and GITHUB_API_URL")
	}
	local := u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()
	switch {
	case u.Scheme != "https" && (u.Scheme != "http" || !local):
		return nil, fmt.Errorf("%s would get the token unencrypted: use https", u.Host)
	case local || u.Path != "" || strings.HasPrefix(u.Host, "api."):
	case u.Host == "github.com" || strings.HasSuffix(u.Host, ".ghe.com"):
		u.Host = "api." + u.Host
	default:
		u.Path = "/api/v3"
	}
	return u, nil
}

// remoteRepo reads OWNER/NAME from a remote on the API's site. Its errors leave out the URL, which may hold a password.
func remoteRepo(remote, apiHost string) (string, error) {
	remote = strings.TrimSpace(remote)
	if !strings.Contains(remote, "://") {
		remote = "ssh://" + strings.Replace(remote, ":", "/", 1)
	}
	u, err := url.Parse(remote)
	if err != nil || u.Host == "" {
		return "", errors.New("cannot tell which repository to post to: pass --repo OWNER/NAME")
	}
	site := strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(u.Hostname()), "ssh."), "www.")
	if !strings.EqualFold(site, strings.TrimPrefix(apiHost, "api.")) {
		return "", fmt.Errorf("the git remote is on %q, and prr would post to %s: pass --api-url for GitHub Enterprise, or --repo OWNER/NAME", site, apiHost)
	}
	return strings.TrimSuffix(strings.Trim(u.Path, "/"), ".git"), nil
}

// jobNumber returns the pull request that a job runs for, or 0.
func jobNumber(eventPath, ref string) (int, error) {
	number, err := eventNumber(eventPath)
	if rest, ok := strings.CutPrefix(ref, "refs/pull/"); ok && number == 0 {
		digits, _, _ := strings.Cut(rest, "/")
		number, _ = strconv.Atoi(digits)
	}
	if number == 0 && err != nil {
		return 0, fmt.Errorf("cannot read GITHUB_EVENT_PATH, so pass --pr N: %w", err)
	}
	return number, nil
}

func eventNumber(path string) (int, error) {
	if path == "" {
		return 0, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	type numbered struct{ Number int }
	var event struct {
		PullRequest numbered `json:"pull_request"`
		Issue       struct {
			Number      int
			PullRequest *struct{} `json:"pull_request"`
		}
		WorkflowRun struct {
			PullRequests []numbered `json:"pull_requests"`
		} `json:"workflow_run"`
	}
	switch err := json.NewDecoder(io.LimitReader(file, maxEventBytes)).Decode(&event); {
	case err != nil:
		return 0, err
	case event.Issue.PullRequest != nil:
		return event.Issue.Number, nil
	case len(event.WorkflowRun.PullRequests) == 1:
		return event.WorkflowRun.PullRequests[0].Number, nil
	}
	return event.PullRequest.Number, nil
}
