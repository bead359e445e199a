package github

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/forge"
)

func environment(pairs ...string) func(string) string {
	values := map[string]string{"GH_TOKEN": "secret\n"}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		values[name] = value
	}
	return func(name string) string { return values[name] }
}

func TestFindTarget(t *testing.T) {
	event := func(json string) string {
		path := filepath.Join(t.TempDir(), "event.json")
		require.NoError(t, os.WriteFile(path, []byte(json), 0o600))
		return "GITHUB_EVENT_PATH=" + path
	}
	const job, public = "GITHUB_REPOSITORY=o/r", "https://api.github.com o/r#7"
	for _, c := range []struct {
		options forge.Options
		env     []string
		want    string
	}{
		{forge.Options{Repo: "o/r", PR: 7}, []string{"GITHUB_REPOSITORY=x/y", "GITHUB_REF=refs/pull/1/merge"}, public},
		{forge.Options{}, []string{job, "GITHUB_REF=refs/pull/7/merge", "GITHUB_EVENT_PATH=missing"}, public},
		{forge.Options{}, []string{job, event(`{"pull_request":{"number":7}}`)}, public},
		{forge.Options{}, []string{job, event(`{"issue":{"number":7,"pull_request":{"url":""}}}`)}, public},
		{forge.Options{}, []string{job, event(`{"workflow_run":{"pull_requests":[{"number":7}]}}`)}, public},
		{forge.Options{}, []string{job, "GITHUB_REF=refs/heads/gh-readonly-queue/release/2/pr-7-0a1b2c"}, public},
		{forge.Options{}, []string{job, event(`{"repository":{"id":1},"workflow_run":{"pull_requests":[{"number":7,"base":{"repo":{"id":99}}}]}}`)}, "--pr N"},
		{forge.Options{PR: 7, Remote: "git@github.com:o/r.git\n"}, nil, public},
		{forge.Options{PR: 7, Remote: "https://me:secret@GitHub.com/o/r/"}, nil, public},
		{forge.Options{PR: 7, Remote: "ssh://git@ssh.github.com:443/o/r.git", APIURL: "https://github.com/"}, nil, public},
		{forge.Options{PR: 7, Remote: "git@git.example.com:o/r", APIURL: "https://git.example.com"}, nil, "https://git.example.com/api/v3 o/r#7"},
		{forge.Options{PR: 7}, []string{job, "GITHUB_API_URL=https://git.example.com/api/v3/"}, "https://git.example.com/api/v3 o/r#7"},
		{forge.Options{PR: 7, Repo: "o/.github", APIURL: "https://acme.ghe.com"}, nil, "https://api.acme.ghe.com o/.github#7"},
		{forge.Options{PR: 7, Remote: "https://me:secret@git.example.com/o/r"}, nil, "pass --api-url"},
		{forge.Options{PR: 7, Remote: "/srv/r.git"}, nil, "set GITHUB_REPOSITORY"},
		{forge.Options{PR: 7, Remote: "../r.git"}, nil, "set GITHUB_REPOSITORY"},
		{forge.Options{PR: 7, Remote: "C:/src/r"}, nil, "set GITHUB_REPOSITORY"},
		{forge.Options{PR: 7, Remote: "git@www.example.com:o/r", APIURL: "https://www.example.com"}, nil, "https://www.example.com/api/v3 o/r#7"},
		{forge.Options{PR: 7, Repo: "o/r", APIURL: "https://www.GitHub.com"}, nil, public},
		{forge.Options{PR: 7}, nil, "set GITHUB_REPOSITORY"},
		{forge.Options{PR: 7, Repo: "o/.."}, nil, "OWNER/NAME"},
		{forge.Options{PR: 7, Repo: "o/r?x"}, nil, "OWNER/NAME"},
		{forge.Options{}, []string{job, "GITHUB_REF=refs/heads/main", event(`{"issue":{"number":7}}`)}, "--pr N"},
		{forge.Options{}, []string{job, event(`{`)}, "cannot read GITHUB_EVENT_PATH"},
		{forge.Options{Repo: "x/y"}, []string{job, "GITHUB_REF=refs/pull/7/merge"}, "--pr N"},
		{forge.Options{PR: 7}, []string{job, "GH_TOKEN="}, "set GITHUB_TOKEN"},
		{forge.Options{PR: 7, APIURL: "http://git.example.com"}, []string{job}, "unencrypted"},
		{forge.Options{PR: 7, APIURL: "git.example.com"}, []string{job}, "must look like"},
	} {
		target, err := FindTarget(c.options, environment(c.env...))
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%s %v", target.APIURL, target)
			assert.Equal(t, "secret", target.Token)
		}
		assert.Contains(t, got, c.want)
		assert.NotContains(t, got, "secret")
	}
}

func FuzzRemoteNeverChoosesTheHost(f *testing.F) {
	f.Add("git@github.com:o/r.git")
	f.Add("https://github.com@git.example.com/o/r")
	f.Fuzz(func(t *testing.T, remote string) {
		if target, err := FindTarget(forge.Options{PR: 1, Remote: remote}, environment()); err == nil {
			assert.Equal(t, publicAPI, target.APIURL)
			assert.False(t, strings.ContainsAny(strings.Replace(target.Repo, "/", "", 1), "/?#%"))
		}
	})
}
