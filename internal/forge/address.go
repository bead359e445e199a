package forge

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// The bounds on requests to any forge.
const (
	PageSize    = 100
	MaxPages    = 100
	MaxAttempts = 3
	// MaxWait is the longest that prr sits out a rate limit.
	MaxWait = 2*time.Minute + time.Second

	requestTimeout   = time.Minute
	maxResponseBytes = 64 << 20
	maxRedirects     = 5
)

// Options is what the user said about which pull request is meant. Any field may be empty.
type Options struct {
	// Repo, PR and APIURL are the flags --repo, --pr and --api-url.
	Repo   string
	PR     int
	APIURL string
	// Remote is the URL of the git remote. It can name the repository, but never where the token goes.
	Remote string
}

// Target is a pull request, and the way to it.
type Target struct {
	APIURL, Repo string
	Number       int
	Token        string
	Job          Job
}

// String names the pull request. It also keeps the token out of anything printed.
func (t Target) String() string { return fmt.Sprintf("%s#%d", t.Repo, t.Number) }

// ParseAPI reads an address that a token may be sent to. The advice says how to write one.
func ParseAPI(address, advice string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimRight(address, "/"))
	if err != nil || u.Host == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return nil, errors.New(advice)
	}
	if u.Scheme != "https" && (u.Scheme != "http" || !IsLocal(u)) {
		return nil, fmt.Errorf("%s would get the token unencrypted: use https", u.Host)
	}
	return u, nil
}

// IsLocal reports whether an address is on this machine.
func IsLocal(u *url.URL) bool {
	return u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()
}

// SplitRemote returns the site and the repository in a git remote's URL, or nothing for a folder.
func SplitRemote(remote string) (site, repo string) {
	remote = strings.TrimSpace(remote)
	// HOST:PATH has a colon before any slash, and more than a drive's letter before that.
	if i := strings.IndexAny(remote, ":/"); i > 1 && remote[i] == ':' && !strings.Contains(remote, "://") {
		remote = "ssh://" + strings.Replace(remote, ":", "/", 1)
	}
	u, err := url.Parse(remote)
	if err != nil || u.Host == "" {
		return "", ""
	}
	site = strings.ToLower(u.Hostname())
	for _, prefix := range []string{"ssh.", "altssh.", "www."} {
		site = strings.TrimPrefix(site, prefix)
	}
	return site, strings.TrimSuffix(strings.Trim(u.Path, "/"), ".git")
}

// Site returns the site of any address, as SplitRemote names it.
func Site(address string) string {
	site, _ := SplitRemote(address)
	return site
}

// HTTPClient returns a client that bounds each answer, and stays on the host that it was sent to.
func HTTPClient() *http.Client {
	return &http.Client{Transport: boundedTransport{}, Timeout: requestTimeout, CheckRedirect: checkRedirect}
}

type boundedTransport struct{}

func (boundedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxResponseBytes)
	}
	return response, err
}

// checkRedirect follows a renamed repository, and nothing that would take the review elsewhere or
// turn a write into a read that seems to succeed.
func checkRedirect(next *http.Request, via []*http.Request) error {
	switch first := via[0]; {
	case next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host:
		return fmt.Errorf("refusing a redirect from %s to another host: check the API's address", first.URL.Host)
	case next.Method != first.Method || len(via) > maxRedirects:
		return errors.New("the repository seems to have moved: give its present name, in --repo or the git remote")
	}
	return nil
}

// AllPages reads a list, given a function that returns a page and the number of the next, or 0.
func AllPages[T any](read func(page int) (items []T, next int, err error)) ([]T, error) {
	var all []T
	page := 0
	for range MaxPages {
		items, next, err := read(page)
		if err != nil {
			return nil, err
		}
		if all, page = append(all, items...), next; page == 0 {
			return all, nil
		}
	}
	return nil, fmt.Errorf("there are more than %d, the most that prr reads", MaxPages*PageSize)
}
