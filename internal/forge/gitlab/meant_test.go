package gitlab

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/prr/internal/forge"
)

func TestAGitHubAddressGetsNoGitLabToken(t *testing.T) {
	job := map[string]string{"CI_API_V4_URL": "https://gitlab.example/api/v4", "GITLAB_TOKEN": "a", "GITHUB_TOKEN": "b"}
	for address, want := range map[string]bool{
		"https://api.github.com/": false, "https://api.corp.ghe.com": false, "https://git.example/api/v3": false, "https://gitlab.example": true, "": true,
	} {
		assert.Equal(t, want, Meant(forge.Options{APIURL: address, Repo: "o/app"}, func(name string) string { return job[name] }), address)
	}
}
