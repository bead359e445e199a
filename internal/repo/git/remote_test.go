package git_test

import (
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/repo/git"
	"example.com/prr/internal/testkit/gittest"
)

func TestCompleteFetchesWithAPasswordWhereOriginFails(t *testing.T) {
	origin := gittest.New(t)
	first := origin.Commit("First")
	origin.Git("branch", "topic")
	base := origin.Commit("Later work")
	origin.Git("switch", "-q", "topic")
	head := origin.Commit("The change")
	program, err := exec.LookPath("git")
	require.NoError(t, err)
	backend := &cgi.Handler{Path: program, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + origin.Dir, "GIT_HTTP_EXPORT_ALL=1"}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "bot" || password != "secret" || len(r.Header["Authorization"]) != 1 {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	defer server.Close()
	clone, address := origin.ShallowClone("topic"), server.URL+"/.git"
	clone.Git("remote", "set-url", "origin", address)
	clone.Git("config", "http."+server.URL+"/.extraHeader", "Authorization: Basic expired")
	refs := clone.Git("for-each-ref")

	repo, err := git.Open(t.Context(), clone.Dir)
	require.NoError(t, err)
	assert.ErrorContains(t, repo.Complete(t.Context(), git.Source{URL: address, User: "bot", Password: "wrong"}, base, head), "403")
	assert.ErrorIs(t, repo.Complete(t.Context(), git.Source{}, "--upload-pack=true"), git.ErrUnknownRevision)
	require.NoError(t, repo.Complete(t.Context(), git.Source{URL: address, User: "bot", Password: "secret"}, base, head))
	assert.Equal(t, first, clone.Git("merge-base", base, head))
	assert.Equal(t, refs, clone.Git("for-each-ref"))
	assert.NotContains(t, clone.Read(".git/config"), "Ym90") // the start of the password's header
}
