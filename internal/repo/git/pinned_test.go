package git

import (
	"context"
	"io"
	"io/fs"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/prr/internal/testkit/gittest"
)

func sharedRepo(t *testing.T) *gittest.Repo {
	r := gittest.New(t)
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	r.Write("pack.yaml", "first")
	return r
}

func TestPinnedFetchesOnceWithTheUsersCredentials(t *testing.T) {
	r := sharedRepo(t)
	first := r.Commit("First")
	r.Git("tag", "-a", "-m", "One", "v1")
	r.Write("pack.yaml", "second")
	second := r.Commit("Second")
	backend := &cgi.Handler{
		Path:   filepath.Join(strings.TrimSpace(r.Git("--exec-path")), "git-http-backend"),
		Env:    []string{"GIT_PROJECT_ROOT=" + r.Dir, "GIT_HTTP_EXPORT_ALL=1"},
		Stderr: io.Discard,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if _, password, _ := request.BasicAuth(); password != "open" {
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, request)
	}))
	defer server.Close()
	t.Setenv("no_proxy", "127.0.0.1")
	address := server.URL + "/.git"

	_, err := Pinned(t.Context(), address, first)
	require.ErrorContains(t, err, "your git can read the repository")
	_, err = cached(t.Context(), strings.Replace(address, "//", "//job:open@", 1), second)
	require.NoError(t, err)
	_, err = cached(t.Context(), strings.Replace(address, "//", "//job:other@", 1), second)
	require.NoError(t, err, "the copy does not go by the password")
	removed, err := PruneFetched(0, false)
	require.NoError(t, err)
	assert.Equal(t, 1, removed)

	r.Git("config", "--global", "credential.helper", `!f() { echo username=me; echo password=open; }; f`)
	for name, want := range map[string]string{
		"main": "write commit: " + second, "HEAD": "write commit: " + second, "v1": "write commit: " + first,
		strings.TrimSpace(r.Git("rev-parse", "v1")): "is the id of a tag; write commit: " + first,
		first[:12]: "is not the full id", "--upload-pack=x": "is not the full id", strings.Repeat("1", 40): "cannot fetch commit 111111111111",
	} {
		_, err := Pinned(t.Context(), address, name)
		assert.ErrorContains(t, err, want, name)
	}

	read := func() {
		if files, err := Pinned(t.Context(), address, strings.ToUpper(first)); assert.NoError(t, err) {
			text, err := fs.ReadFile(files, "pack.yaml")
			assert.NoError(t, err)
			assert.Equal(t, "first", string(text))
		}
	}
	var together sync.WaitGroup
	for range 3 {
		together.Go(read)
	}
	together.Wait()
	server.Close()
	read()
	kept, err := os.ReadDir(filepath.Join(os.Getenv("XDG_CACHE_HOME"), "prr/shared"))
	require.NoError(t, err)
	assert.Len(t, kept, 1, "a failed fetch leaves nothing")
}

func TestNoLinkLeadsOutOfAPinnedCommit(t *testing.T) {
	r := sharedRepo(t)
	require.NoError(t, os.Symlink(r.Path("pack.yaml"), r.Path("absolute")))
	require.NoError(t, os.Symlink("../"+filepath.Base(r.Dir)+"/pack.yaml", r.Path("above")))
	require.NoError(t, os.Symlink("pack.yaml", r.Path("beside")))
	files, err := Pinned(t.Context(), "file://"+r.Dir, r.Commit("Links"))
	require.NoError(t, err)
	for name, readable := range map[string]bool{"absolute": false, "above": false, ".git/config": false, "beside": true} {
		_, err := fs.ReadFile(files, name)
		assert.Equal(t, readable, err == nil, name)
	}
}

func TestAnAddressIsNoOptionOrCommand(t *testing.T) {
	for _, address := range []string{
		"", "ext::true", "ext::a://b", "fd::3", "--upload-pack=true", "-o:a", "helper://a/b", "HTTPS://a/b",
		"ssh://-oX/a", "ssh://-o@a/b", "a:-b", "../policy", "policy", "https://a/b\nc",
	} {
		assert.Error(t, checkAddress(address), address)
	}
	for _, address := range []string{"https://example.com/a/b.git", "git@example.com:a/b.git", "work:~me/b", "git@example.com:v3/My%20Project/régles", "ssh://git@[::1]:22/a", "file:///a", t.TempDir()} {
		assert.NoError(t, checkAddress(address), address)
	}
}

func TestARelativeAddressStartsFromTheRepositorysOwn(t *testing.T) {
	for own, want := range map[string]string{
		"https://me@example.com:8443/acme/shop.git/": "https://me@example.com:8443/acme/policy",
		"git@example.com:acme/shop.git":              "git@example.com:acme/policy",
		"file:///git/shop":                           "file:///git/policy",
		"/git/shop":                                  "/git/policy",
		"":                                           "",
	} {
		assert.Equal(t, want, resolveAddress(own, "../policy"))
	}
}

func TestAFetchStopsAtItsLimit(t *testing.T) {
	for _, goesOn := range []bool{true, false} {
		dir := t.TempDir()
		err := fillUpTo(t.Context(), dir, 1<<20, func(ctx context.Context) error {
			err := os.WriteFile(filepath.Join(dir, "pack"), make([]byte, 2<<20), 0o600)
			if goesOn {
				<-ctx.Done()
			}
			return err
		})
		assert.ErrorContains(t, err, "larger than 1 MiB")
	}
}

func TestASubmoduleIsTriedAgainAfterAFailure(t *testing.T) {
	r, policy := sharedRepo(t), filepath.Join(t.TempDir(), "policy")
	id := r.Commit("First")
	r.Write(".gitmodules", "[submodule \"p\"]\npath = p\nurl = "+filepath.ToSlash(policy))
	r.Git("add", ".gitmodules")
	r.Git("update-index", "--add", "--cacheinfo", "160000,"+id+",p")
	r.Git("commit", "-m", "Submodule")
	repo, err := Open(t.Context(), r.Dir)
	require.NoError(t, err)
	files, err := repo.FSWithSubmodules(t.Context(), "HEAD")
	require.NoError(t, err)
	_, err = fs.Stat(files, "p/pack.yaml")
	require.ErrorIs(t, err, ErrUnreadSubmodule)
	r.Git("clone", ".", policy)
	_, err = fs.Stat(files, "p/pack.yaml")
	assert.NoError(t, err)
}
