package git

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/prr/internal/base/disk"
)

const fetchTime = 2 * time.Minute

var (
	fullID = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
	// scpLike matches git@example.com:team/policy, and not ext::COMMAND.
	scpLike = regexp.MustCompile(`^(\w[\w.-]*@)?\w[\w.-]*:[\w~./][\w~./+@-]*$`)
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

// AlreadyPinned is Pinned for a commit that the cache holds. It reaches no other repository.
func AlreadyPinned(ctx context.Context, address, commit string) (fs.FS, error) {
	id := strings.ToLower(commit)
	if dir, err := cacheFolder(address, id); err != nil || !fullID.MatchString(id) || !exists(dir) {
		return nil, errors.New("this commit has not been fetched yet; the user can fetch it by running prr lint on the recipe")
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

// bare returns a repository of which only objects are read.
func bare(gitDir string) *Repo { return &Repo{git: runner{dir: gitDir}.with("GIT_DIR=" + gitDir)} }

// cacheFolder goes by the address too, or a wrong one would work on this machine and on no other.
func cacheFolder(address, id string) (string, error) {
	cache, err := disk.CacheDir()
	return filepath.Join(cache, "shared", fmt.Sprintf("%s-%.8x", id, sha256.Sum256([]byte(address)))), err
}

// cached returns a repository that holds one commit. A folder has its final name only once it is whole.
func cached(ctx context.Context, address, id string) (*Repo, error) {
	dir, err := cacheFolder(address, id)
	if err != nil {
		return nil, err
	}
	if exists(dir) {
		if found, _ := bare(dir).commitID(ctx, id); found != id && ctx.Err() == nil {
			return nil, fmt.Errorf("the copy in %s is damaged; remove that folder, and prr will fetch it again", dir)
		}
		return bare(dir), nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), disk.DirMode); err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(dir), ".new-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	if err := fetchCommit(ctx, scratch, address, id); err != nil {
		return nil, err
	}
	if err := os.Rename(scratch, dir); err != nil && !exists(dir) { // another prr may have been quicker
		return nil, err
	}
	return bare(dir), nil
}

func fetchCommit(ctx context.Context, dir, address, id string) error {
	repo, format := bare(dir), "sha1"
	if len(id) == 2*sha256.Size {
		format = "sha256"
	}
	if err := repo.git.do(ctx, "init", "--quiet", "--bare", "--template=", "--object-format="+format); err != nil {
		return err
	}
	git := repo.git.withConfig("fetch.fsckObjects", "true")
	if _, err := git.remote(ctx, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--depth=1", "--", address, id); err != nil {
		return fmt.Errorf("cannot fetch commit %.12s; check that it is pushed, and that your git can read the repository without asking: %w", id, err)
	}
	switch found, err := repo.commitID(ctx, id); {
	case err != nil:
		return err
	case found == "":
		return fmt.Errorf("%.12s is not the id of a commit", id)
	case found != id:
		return fmt.Errorf("%.12s is the id of a tag; write commit: %s", id, found)
	}
	return nil
}

// refuseName says what to write in place of a branch, a tag or a short id.
func refuseName(ctx context.Context, address, name string) error {
	// GIT_DIR keeps git from looking for a repository, whose config would count.
	listed, err := runner{}.with("GIT_DIR="+os.DevNull).remote(ctx, "ls-remote", "--", address)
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

// remote is text for a command that waits for another machine.
func (r runner) remote(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTime)
	defer cancel()
	out, err := r.text(ctx, args...)
	if errors.Is(err, context.DeadlineExceeded) {
		return "", fmt.Errorf("git %s took more than %s", args[0], fetchTime)
	}
	return out, err
}
