package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	fullID = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
	// scpLike matches git@example.com:team/policy, and not ext::COMMAND.
	scpLike = regexp.MustCompile(`^(\w[\w.-]*@)?\w[\w.-]*:[\pL\w~./%]\PC*$`)
)

// Pinned returns the files of another repository's commit, given by its full id. It fetches them the
// first time, and afterwards reads the user's cache. Any other name is refused, with the id that it has now.
func Pinned(ctx context.Context, address, commit string) (fs.FS, error) {
	if err := checkAddress(address); err != nil {
		return nil, err
	}
	id := strings.ToLower(commit)
	if !fullID.MatchString(id) {
		return nil, refuseName(ctx, address, commit)
	}
	repo, err := cached(ctx, address, id)
	if err != nil {
		return nil, err
	}
	return repo.FS(ctx, id)
}

// ErrNotFetched is the error of AlreadyPinned for a commit that the cache lacks.
var ErrNotFetched = errors.New("this commit has not been fetched yet")

// AlreadyPinned is Pinned for a commit that the cache holds. It reaches no other repository.
func AlreadyPinned(ctx context.Context, address, commit string) (fs.FS, error) {
	id := strings.ToLower(commit)
	if dir, err := cacheFolder(address, id); err != nil || !fullID.MatchString(id) || !exists(dir) {
		return nil, ErrNotFetched
	}
	return Pinned(ctx, address, commit)
}

// checkAddress admits only the transports that git has built in. Any other form names a program to run.
func checkAddress(address string) error {
	valid := filepath.IsAbs(address) || scpLike.MatchString(address)
	if scheme, _, isURL := strings.Cut(address, "://"); isURL {
		u, err := url.Parse(address)
		valid = err == nil && slices.Contains([]string{"https", "http", "ssh", "git", "file"}, scheme) &&
			!strings.HasPrefix(u.Host, "-") && !strings.HasPrefix(u.User.Username(), "-")
	}
	if !valid {
		return fmt.Errorf("%q is not the address of a repository; write https://HOST/PATH, ssh://HOST/PATH, USER@HOST:PATH or an absolute path", address)
	}
	return nil
}

// refuseName says what to write in place of a branch, a tag or a short id.
func refuseName(ctx context.Context, address, name string) error {
	// GIT_DIR keeps git from looking for a repository, whose config would count.
	listed, err := runner{}.with("GIT_DIR="+os.DevNull).remote(ctx, fetchTime, "ls-remote", "--", address)
	if err != nil {
		return fmt.Errorf("%q is not the full id of a commit, and the repository could not be asked for one: %w", name, err)
	}
	ids := map[string]string{}
	for line := range strings.Lines(listed) {
		if id, ref, _ := strings.Cut(strings.TrimSpace(line), "\t"); fullID.MatchString(id) {
			ids[strings.TrimSuffix(ref, "^{}")] = id // a tag's commit is listed after the tag
		}
	}
	for _, prefix := range []string{"", "refs/tags/", "refs/heads/"} {
		if id := ids[prefix+name]; id != "" {
			return fmt.Errorf("%q can move, and the policy would change unreviewed; write commit: %s", name, id)
		}
	}
	return fmt.Errorf("%q is not the full id of a commit; git rev-parse prints it, in a clone of that repository", name)
}
